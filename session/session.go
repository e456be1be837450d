// Package session is one session's record and its transitions. Transitions are pure: they do no
// I/O, take the time from their Tx, and are safe to run again on a fresh load. What they need from
// elsewhere is Given, and what they want done they return.
package session

import (
	"time"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/origin"
)

// Session is the stored record. It is bounded: what has ended lives in entries beside it.
type Session struct {
	Format    int    `json:"format"`
	ID        string `json:"id"`
	Owner     string `json:"owner"`
	Title     string `json:"title,omitempty"`
	HasTopic  bool   `json:"has_topic,omitempty"` // See NameAfter.
	Workspace string `json:"workspace,omitempty"`
	Chat      string `json:"chat,omitempty"`      // Set when the session is a chat's own.
	CardChat  string `json:"card_chat,omitempty"` // Where its host wants its cards.
	Member    bool   `json:"member,omitempty"`    // Its owner began it as a member.

	// The further places that the host last reported.
	Folders      []string            `json:"folders,omitempty"`
	AgentFolders action.AgentFolders `json:"agent_folders,omitzero"`

	// Overrides of the operator's settings; zero means none.
	OnAway  string        `json:"on_away,omitempty"`
	OnDown  string        `json:"on_down,omitempty"`
	CardTTL time.Duration `json:"card_ttl,omitempty"`

	// The modes set in chat. Unchecked (off or shadow) lies over Checked (auto or ask) until it lapses.
	Checked        auto.Mode `json:"checked,omitempty"`
	Unchecked      auto.Mode `json:"unchecked,omitempty"`
	UncheckedUntil time.Time `json:"unchecked_until,omitzero"`
	ModeMessage    string    `json:"mode_message,omitempty"` // The id of the one that last set either.

	Seq      uint64    `json:"seq"`   // Counts audit events.
	Turn     uint64    `json:"turn"`  // Counts the owner's messages.
	Epoch    uint64    `json:"epoch"` // Counts whatever makes a verdict stale.
	ActiveAt time.Time `json:"active_at,omitzero"`
	Life     string    `json:"life,omitempty"` // The store's, at the last commit.
	// Restored is set in a record from a backup, until its next transition.
	Restored    bool `json:"restored,omitempty"`
	GrantsStale bool `json:"grants_stale,omitempty"` // Its grants have changed since the backup.

	Memory    auto.Memory  `json:"history,omitzero"`
	Request   string       `json:"request,omitempty"` // The start of the owner's latest message, for cards.
	Evidence  origin.Index `json:"evidence,omitzero"`
	Calls     []*Call      `json:"calls,omitempty"`     // Live calls, oldest first.
	Questions []*Question  `json:"questions,omitempty"` // Those that wait for an answer.
	LastCall  string       `json:"last_call,omitempty"`
	Posts     []*Post      `json:"posts,omitempty"` // Open or unsent, oldest first.
	Outage    *Outage      `json:"outage,omitempty"`

	Notice      *Notice   `json:"notice,omitempty"`
	Replies     []*Reply  `json:"replies,omitempty"` // To notices, oldest first.
	ReplyCursor int64     `json:"reply_cursor,omitempty"`
	ListenUntil time.Time `json:"listen_until,omitzero"`
	TypedAt     time.Time `json:"typed_at,omitzero"` // When the owner was last at the agent's keyboard.

	// Uncounted is true when the agent's latest prompt was not known to be the owner's.
	Uncounted bool `json:"uncounted,omitempty"`
	// Doubt, until the owner's next message, is why their words so far may no longer hold. Meanwhile
	// no call runs on a judge's answer.
	Doubt string `json:"doubt,omitempty"`
	// DoubtUntil, if set, is the id of a post whose answer ends the doubt too.
	DoubtUntil string `json:"doubt_until,omitempty"`
	// OrderedAt is when the latest mode or stop command was sent, by its platform's clock.
	OrderedAt time.Time `json:"ordered_at,omitzero"`
	// WasPaused holds from a pause until the owner's first message after the outage. Meanwhile
	// "ok, continue" is about the pause, and never consent.
	WasPaused bool `json:"was_paused,omitempty"`

	HasFormat1Words bool           `json:"has_format_1_words,omitempty"` // See format1Words.
	format1         format1History // Until it is migrated.
}

// New returns the record of a session that has just begun.
func New(id, owner string, now time.Time) *Session {
	return &Session{Format: format, ID: id, Owner: owner, ActiveAt: now.UTC()}
}

// Places returns the folders that the session works in.
func (s *Session) Places() action.Places {
	return action.Places{Workspace: s.Workspace, Folders: s.Folders, Agent: s.AgentFolders}
}
