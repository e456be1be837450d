package gate

import (
	"log/slog"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/internal/inbox"
	"nod/internal/secrets"
	"nod/internal/team"
	"nod/store"
	"nod/surfaces"
)

// Config is all that a gate needs. It has no defaults: the settings supply them.
type Config struct {
	Store    store.Store
	Surfaces surfaces.Set
	Scanner  *secrets.Scanner
	Log      *slog.Logger

	Policy       auto.Settings
	Judge        judge.Judge
	JudgeName    string        // For status, such as "openai (qwen3)".
	JudgeTimeout time.Duration // For each attempt.

	Agent inbox.Agent // Nil when the chat agent is off.

	Owners         []team.Owner // With none, the terminal's user or the paired account is the owner.
	Team           team.Settings
	Mode           auto.Mode
	AllowUnchecked bool   // Whether a chat may set the modes off and shadow.
	AllowAlways    bool   // Whether cards may offer "Always allow here".
	OnAway         string // "reject" or "wait"
	OnDown         string // "pause" or "ask"

	PresenceWindow  time.Duration
	PresenceRecheck time.Duration
	CardTTL         time.Duration
	ApprovalTTL     time.Duration
	GrantTTL        time.Duration
	NotifyAfter     time.Duration // Zero for never.

	// Zero means no limit.
	Retention     time.Duration
	JudgeRequests int // At once, from this process.
	WaitingCalls  int // Requests that this process holds open for an outcome.

	// Replicated says that other processes may share the store. Of the surfaces in Exclusive, one
	// process at a time then receives; all of them post.
	Replicated bool
	Exclusive  []string

	Meter Meter // Optional.
}
