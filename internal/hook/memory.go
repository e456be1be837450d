package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	keepFor     = 24 * time.Hour // After a session's last event. It outlasts the longest card.
	maxAttempts = 128            // As many as a session can have live calls.
	maxPrompts  = 6              // With what the agent said before each, they fit in one request.
	maxTurns    = 32
	maxLaunched = 128
)

// state is what one run of the hook leaves for the next. Nothing in it allows a call: each answer
// comes from the server.
type state struct {
	Workspace string     `json:"workspace,omitempty"`
	Turns     []string   `json:"turns,omitempty"`   // Those whose prompt came to the hook.
	Prompts   []prompt   `json:"prompts,omitempty"` // Those that the server has not got yet.
	Attempts  []attempt  `json:"attempts,omitempty"`
	Released  []released `json:"released,omitempty"`
	Subagents []string   `json:"subagents,omitempty"` // Those at work, where calls do not say.
	Launched  []string   `json:"launched,omitempty"`  // Digests of the ids and names of local subagents.

	Notice  string `json:"notice,omitempty"`  // The id of the one that is live.
	Relayed string `json:"relayed,omitempty"` // The cursor of a reply that is on its way to the agent.
	// Answered is true when nod has answered the question or plan that has yet to return.
	Answered bool `json:"answered,omitempty"`

	Added    []addedFolder `json:"added,omitempty"`
	Followed int64         `json:"followed,omitempty"` // How much of the transcript was read for those.
}

func (s *state) attempt(id string) *attempt {
	if i := slices.IndexFunc(s.Attempts, func(a attempt) bool { return a.ID == id }); i >= 0 {
		return &s.Attempts[i]
	}
	return nil
}

// attempt is a call that has not returned yet, so that the agent may ask about it again.
type attempt struct {
	Of        string    `json:"of"` // A digest of the call.
	ToolUseID string    `json:"tool_use_id"`
	ID        string    `json:"id"`
	Claim     string    `json:"claim"`
	AllowedAt time.Time `json:"allowed_at,omitzero"`
	Facts     string    `json:"facts,omitempty"`   // A digest of what nod was told of the disk.
	AtDesk    bool      `json:"at_desk,omitempty"` // Its card waits, and the agent was told to ask too.
	Carded    bool      `json:"carded,omitempty"`  // A hook waits for the owner beside the agent's own prompt.
}

// memory is the path of a session's state, or empty when there is no data folder.
type memory string

func memoryOf(dataDir, session string) memory {
	if dataDir == "" {
		return ""
	}
	return memory(filepath.Join(dataDir, "hooks", digest(session)))
}

// change applies edit while no other hook does, and returns the result. When the state cannot be
// read or kept, the result is still good for this one run.
func (m memory) change(edit func(*state)) (s state, err error) {
	file, err := m.open()
	if err != nil {
		edit(&s)
		return s, fmt.Errorf("keep the hook's state (NOD_DATA_DIR moves it): %w", err)
	}
	before, err := io.ReadAll(file)
	if err != nil || json.Unmarshal(before, &s) != nil {
		s = state{}
	}
	edit(&s)
	s.Turns, s.Prompts = last(s.Turns, maxTurns), latestPrompts(s.Prompts)
	s.Attempts, s.Launched = last(s.Attempts, maxAttempts), last(s.Launched, maxLaunched)
	after, err := json.Marshal(s)
	if err == nil {
		_, err = file.WriteAt(after, 0)
	}
	if err = errors.Join(err, file.Truncate(int64(len(after))), file.Close()); err != nil {
		return s, fmt.Errorf("keep the hook's state: %w", err)
	}
	return s, nil
}

// peek returns the state as it is, or the zero state.
func (m memory) peek() (s state) {
	file, err := m.open()
	if err != nil {
		return s
	}
	defer func() { _ = file.Close() }()
	if json.NewDecoder(file).Decode(&s) != nil {
		return state{}
	}
	return s
}

func (m memory) open() (*os.File, error) {
	if m == "" {
		return nil, errors.New("there is no home folder")
	}
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(string(m), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// sweep removes the state of sessions that have gone quiet. What fails is left for the next sweep.
func (m memory) sweep() {
	if m == "" {
		return
	}
	dir := filepath.Dir(string(m))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
