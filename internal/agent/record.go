package agent

import (
	"crypto/rand"
	"slices"
	"time"

	"nod/cards"
	"nod/internal/agent/toolbox"
)

const (
	maxHeardIDs = 64
	maxOutbox   = 256
)

// record is a session's conversation and turn. Root is not masked, and so is sealed in the store.
type record struct {
	Format  int      `json:"format"`
	Session string   `json:"session"`
	Edits   []string `json:"edits,omitempty"` // The ids of the latest commits.
	Heard   []string `json:"heard,omitempty"` // The ids of the latest messages.

	Lease  string    `json:"lease,omitempty"`  // Names the one runner that may work on it.
	WakeAt time.Time `json:"wake_at,omitzero"` // When the lease lapses, or a pause is next checked.

	Root   thread `json:"root"`
	Turn   *turn  `json:"turn,omitempty"`
	Paused bool   `json:"paused,omitempty"` // A pause ended a turn, which Resume goes on with.
	Outbox []post `json:"outbox,omitempty"`
	// Unknown holds the fingerprints of calls that may have run. None is made again until the owner's
	// message starts a turn, which the end of a pause is not.
	Unknown []string `json:"unknown,omitempty"`
	// ToldLeftOut stands for the set of left-out tools that the chat has been told of.
	ToldLeftOut string `json:"told_left_out,omitempty"`

	storedAs map[string]string // The stored form of each text that was loaded.
}

type turn struct {
	Steps       int      `json:"steps"`
	Called      bool     `json:"called,omitempty"` // The model has yet to see what started or extended the turn.
	Ran         ranCalls `json:"ran,omitzero"`
	ToldPartial bool     `json:"told_partial,omitempty"`
}

// post is something that the chat has yet to be told. It is masked.
type post struct {
	ID    string       `json:"id"`
	Lines []cards.Line `json:"lines"`
	Quiet bool         `json:"quiet,omitempty"`
	// Agent marks the model's words, which count as a plan once they are delivered. The rest is nod's.
	Agent bool `json:"agent,omitempty"`
}

// call is one call of a batch.
type call struct {
	ID      string `json:"id"` // Towards the gate.
	Claim   string `json:"claim"`
	ModelID string `json:"model_id"`

	// Builtin is a built-in tool's identity. It is never taken from a server's tool, whatever its name.
	Builtin builtin           `json:"builtin,omitempty"`
	Tool    toolbox.Tool      `json:"tool,omitzero"`
	Args    string            `json:"args,omitempty"` // Canonical: what is judged is what is sent.
	Links   map[string]string `json:"links,omitempty"`
	Shown   string            `json:"shown,omitempty"` // Its name and arguments for the chat, masked.

	InFlight bool    `json:"in_flight,omitempty"`
	Sub      *thread `json:"sub,omitempty"` // A task's subagent, while it works.
	Done     bool    `json:"done,omitempty"`
	Result   string  `json:"result,omitempty"`
	Refusal  string  `json:"refusal,omitempty"` // The gate's reason.
}

func (c *call) name() string {
	if c.Builtin != "" {
		return string(c.Builtin)
	}
	return c.Tool.FullName()
}

func (c *call) fingerprint() string { return digest(c.name() + "\n" + c.Args) }

func (c *call) finish(result string) {
	c.Done, c.Result, c.InFlight, c.Sub = true, result, false, nil
}

// calls lists the calls under way, the subagents' included.
func (r *record) calls() []*call {
	all := slices.Clone(r.Root.Batch)
	for _, c := range r.Root.Batch {
		if c.Sub != nil {
			all = append(all, c.Sub.Batch...)
		}
	}
	return all
}

func (r *record) call(id string) *call {
	all := r.calls()
	return all[slices.IndexFunc(all, func(c *call) bool { return c.ID == id })]
}

// thread returns the root's conversation for "", or else a task's. It is nil once that has ended.
func (r *record) thread(task string) *thread {
	switch {
	case r.Turn == nil:
		return nil
	case task == "":
		return &r.Root
	}
	return r.call(task).Sub
}

func (r *record) tell(p post) {
	p.ID = rand.Text()
	r.Outbox = lastOf(append(r.Outbox, p), maxOutbox)
}

func (r *record) begin() {
	if r.Turn == nil {
		r.Turn = &turn{}
	}
	r.Turn.Called = true
}

// end ends a subagent with a result for its caller, or the turn, unless the owner has written since
// its last step.
func (r *record) end(task, result string) {
	if task != "" {
		r.call(task).finish(result)
		return
	}
	if r.tellRan(); !r.Turn.Called {
		r.Turn = nil
	}
}

func (r *record) resume() {
	if r.Paused {
		r.Paused = false
		r.Root.note(pauseEnded)
		r.begin()
	}
}

func (r *record) stop() {
	if r.Turn != nil {
		r.tellRan()
		r.loseTrack("the turn was stopped")
		for _, c := range r.Root.Batch {
			if c.Sub != nil {
				c.finish(subagentStopped)
			} else if !c.Done {
				c.finish(callStopped)
			}
		}
		r.Root.closeBatch()
		r.Root.note(turnStopped)
	}
	r.Outbox = slices.DeleteFunc(r.Outbox, func(p post) bool { return p.Agent })
	r.Turn, r.Paused = nil, false
	r.release()
}

// takeOver gives the record to a new runner. What the last one had in flight is never run again.
func (r *record) takeOver(lease string) {
	r.Lease, r.WakeAt = lease, after(leaseTTL)
	r.loseTrack("nod stopped while it was running")
}

func (r *record) release() {
	if r.Lease, r.WakeAt = "", (time.Time{}); r.Paused {
		r.WakeAt = after(0) // The pause may have ended before the turn did.
	}
}

func (r *record) loseTrack(cause string) {
	for _, c := range r.calls() {
		if c.InFlight {
			r.unknown(c, cause)
		}
	}
}

// unknown ends a call that may or may not have run.
func (r *record) unknown(c *call, cause string) {
	c.finish("The outcome of this call is unknown: " + cause + ". " + mayHaveRun)
	if !c.Tool.ReadOnly {
		r.Unknown = append(r.Unknown, c.fingerprint())
	}
	r.tell(warning("It is unknown whether %s ran: "+cause+". nod will not run it again by itself.", c.Shown))
}
