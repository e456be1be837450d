package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/auto"
	"nod/cards"
)

// Status is how far a call has come.
//
//	judging    -> approved | rechecking | pending | refused
//	rechecking -> pending | refused
//	pending    -> approved | refused
//	approved   -> claimed | pending | refused
type Status string

// The statuses. Claimed and Refused are final.
const (
	Judging    Status = "judging"
	Rechecking Status = "rechecking"
	Pending    Status = "pending"
	Approved   Status = "approved"
	Claimed    Status = "claimed"
	Refused    Status = "refused"
)

// The reasons that sessions give, beside those of a verdict.
const (
	reasonOwner         = "owner"
	reasonRule          = "rule"
	reasonDenied        = "denied"
	reasonExpired       = "expired"
	reasonAway          = "away"
	reasonModelDown     = "model_down"
	reasonCancelled     = "cancelled"
	reasonUndeliverable = "undeliverable"
)

const maxLiveCalls = 128

// ErrFull refuses a call for which the session has no room.
var ErrFull = fmt.Errorf("a session holds at most %d live calls", maxLiveCalls)

var errSubmitted = errors.New("the call was submitted before")

// Call is what the session keeps of a call: hashes and masked text, never its raw arguments.
type Call struct {
	ID string `json:"id"`
	// Ref is random. Buttons carry it, so that none can come to mean another call, even after a
	// store has lost commits.
	Ref        string       `json:"ref"`
	Profile    auto.Profile `json:"profile"`
	Preview    string       `json:"preview"`
	Cwd        string       `json:"cwd,omitempty"`
	Batch      string       `json:"batch,omitempty"` // Calls of one batch share a card.
	HasOutline bool         `json:"has_outline,omitempty"`
	HasLinks   bool         `json:"has_links,omitempty"`
	Desk       bool         `json:"desk,omitempty"` // The agent can show its own prompt beside a card.

	SubmittedAt time.Time `json:"submitted_at,omitzero"`

	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Deadline ends the present status. For a claimed call, it ends the repeating of its answer.
	Deadline time.Time `json:"deadline,omitzero"`
	Claim    string    `json:"claim,omitempty"`

	AbandonAfter time.Duration `json:"abandon_after,omitempty"`
	AbandonAt    time.Time     `json:"abandon_at,omitzero"`

	Card      string             `json:"card,omitempty"` // The id of its post.
	Uncounted bool               `json:"uncounted,omitempty"`
	Why       string             `json:"why,omitempty"`
	Answers   map[string]float64 `json:"answers,omitempty"`
	Model     string             `json:"model,omitempty"`
	Request   string             `json:"request,omitempty"` // The owner's latest, when the card was made.
	CardTTL   time.Duration      `json:"card_ttl,omitempty"`
	Offer     *auto.Grant        `json:"offer,omitempty"`
	Retryable bool               `json:"retryable,omitempty"`
	Restored  bool               `json:"restored,omitempty"` // It comes from a backup, and may have run since.

	Allowed bool  `json:"allowed,omitempty"` // By a person.
	Reach   Reach `json:"reach,omitempty"`
	// MaybeAnswered is true once the store has restarted while it waited. Its card may have shown as ended.
	MaybeAnswered bool `json:"maybe_answered,omitempty"`
	// TypedYes is the id of the message that allowed it, if no button did.
	TypedYes string `json:"typed_yes,omitempty"`
	// Ends is how often the workspace's standing grants had been cut back when Always was chosen.
	Ends  uint64 `json:"ends,omitempty"`
	By    string `json:"by,omitempty"`
	Note  string `json:"note,omitempty"`
	Fault string `json:"fault,omitempty"` // Why its card could not be delivered.

	Referral *Referral `json:"referral,omitempty"` // Set when approvers decide it.
	Link     string    `json:"link,omitempty"`     // To its card.

	Trace json.RawMessage `json:"trace,omitempty"` // Of a call that ended as it came. Others have an entry.
	isNew bool            // This transition added it.
}

func (t *Tx) addCall(s Submission, profile auto.Profile) *Call {
	c := &Call{
		ID: StoredID(s.ID, t.Settings.Mask), Ref: s.Ref, Profile: profile, Preview: s.Preview, SubmittedAt: t.now,
		Cwd: s.Cwd, Batch: s.Batch, HasLinks: len(s.Shown.Links) > 0, AbandonAfter: s.AbandonAfter, Desk: s.Desk,
	}
	c.isNew = true
	t.Calls, t.LastCall = append(t.Calls, c), c.ID
	t.put(entryName(shownEntry, c.ID), s.Shown)
	t.Poll(c)
	return c
}

// Call returns the call with this id, live or ended, or nil.
func (t *Tx) Call(id string) *Call {
	if i := slices.IndexFunc(t.Calls, func(c *Call) bool { return sameID(c.ID, id) }); i >= 0 {
		return t.Calls[i]
	}
	var ended Call
	if t.get(entryName(callEntry, id), &ended) {
		return &ended
	}
	return nil
}

// ByRef returns the call with this ref, if it ever had a card or a place in a digest, or nil.
func (t *Tx) ByRef(ref string) *Call {
	if i := slices.IndexFunc(t.Calls, func(c *Call) bool { return c.Ref == ref && c.Card != "" }); i >= 0 {
		return t.Calls[i]
	}
	var id string
	if t.get(entryName(refEntry, ref), &id) {
		if c := t.Call(id); c != nil && c.Ref == ref {
			return c
		}
	}
	return nil
}

// Shown returns the call as cards show it.
func (t *Tx) Shown(c *Call) (shown cards.Call) {
	t.get(entryName(shownEntry, c.ID), &shown)
	return shown
}

// Links returns the symbolic links of the call's first post, masked.
func (t *Tx) Links(c *Call) map[string]string {
	if !c.HasLinks {
		return nil
	}
	return t.Shown(c).Links
}

// Undecided returns the calls that have no outcome yet.
func (s *Session) Undecided() []*Call {
	return slices.DeleteFunc(slices.Clone(s.Calls), func(c *Call) bool { return c.Status == Approved })
}

// Poll notes that someone still waits for the call. The deadline is set a quarter late, so that
// most polls change nothing.
func (t *Tx) Poll(c *Call) {
	if c.AbandonAfter > 0 && c.live() && c.AbandonAt.Before(t.now.Add(c.AbandonAfter)) {
		c.AbandonAt = t.now.Add(c.AbandonAfter + c.AbandonAfter/4)
	}
}

// Claim binds an approved call to one attempt to run it, and reports whether that attempt may
// run it. denied says that a deny rule matches the call today.
func (t *Tx) Claim(c *Call, claim string, denied bool) bool {
	switch {
	case claim == "":
		return false
	case c.Status == Claimed:
		// The first reply may have been lost.
		return c.Claim == claim && t.now.Before(c.Deadline) && !denied
	case c.Status != Approved:
		return false
	case denied:
		t.refuse(c, reasonRule)
		return false
	}
	c.Status, c.Claim = Claimed, claim
	if c.HasOutline {
		t.noteRan(t.outline(c))
	}
	t.end(c)
	return true
}

// Cancel refuses a call that has not been claimed.
func (t *Tx) Cancel(c *Call) {
	if c.live() {
		t.refuse(c, reasonCancelled)
	}
}

func (c *Call) live() bool {
	return c.Status != Claimed && c.Status != Refused
}

func (c *Call) pending() bool {
	return c.Status == Pending
}

// asking is the last time that an exact call asked.
type asking struct {
	Turn    uint64 `json:"turn"`
	NoOffer bool   `json:"no_offer,omitempty"`
}

func (t *Tx) markAsked(c *Call) {
	t.put(entryName(askedEntry, c.Profile.Hash), asking{t.Turn, c.Offer == nil})
}

func (t *Tx) lastAsked(hash string) (last asking, asked bool) {
	asked = t.get(entryName(askedEntry, hash), &last)
	return last, asked
}

// ask gives the call a card.
func (t *Tx) ask(c *Call, why string) {
	if c.Restored {
		why = cards.WhyRestored
	}
	if c.Referral != nil {
		t.askAfresh(c, why)
		return
	}
	c.Request = t.Request
	c.Status, c.Reason, c.Why, c.Card, c.Uncounted = Pending, "", why, c.Ref, t.Uncounted
	c.CardTTL, c.Deadline = t.Settings.CardTTL, t.now.Add(t.Settings.CardTTL)
	t.markAsked(c)
	t.auditStatus(c)
	t.put(entryName(refEntry, c.Ref), c.ID)
	p := t.addPost(&Post{ID: c.Card, Kind: CardPost, Calls: []string{c.ID}, GatherUntil: t.now.Add(gatherFor)})
	if len(p.Copies) == 0 {
		c.Fault = "the session's owner has no chat that nod serves"
		t.refuse(c, reasonUndeliverable)
	}
}

func (t *Tx) approve(c *Call, reason string) {
	t.decided(c, reason)
	c.Status, c.Reason, c.Deadline = Approved, reason, t.now.Add(t.Settings.ApprovalTTL)
	t.reviseCard(c)
	t.auditStatus(c)
}

func (t *Tx) refuse(c *Call, reason string) {
	t.decided(c, reason)
	c.Status, c.Reason, c.Deadline = Refused, reason, time.Time{}
	t.reviseCard(c)
	t.end(c)
}

func (t *Tx) decided(c *Call, reason string) {
	if c.Status != Approved {
		t.decisions = append(t.decisions, Decision{reason, max(0, t.now.Sub(c.SubmittedAt))})
	}
}

// callsIn returns the live calls with this status, in a slice that ending them leaves alone.
func (t *Tx) callsIn(status Status) []*Call {
	return slices.DeleteFunc(slices.Clone(t.Calls), func(c *Call) bool { return c.Status != status })
}
