package session

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"nod/auto"
	"nod/cards"
)

// MarkRestored notes in a stored record, of any format, that it comes from a backup. It reports
// whether something in the record is live, so that it needs a transition soon.
func MarkRestored(data []byte) (marked []byte, live bool, err error) {
	s, err := Decode(data)
	var fields map[string]json.RawMessage
	if err = cmp.Or(err, json.Unmarshal(data, &fields)); err != nil {
		return nil, false, err
	}
	fields["restored"] = json.RawMessage("true")
	marked, err = json.Marshal(fields)
	return marked, len(s.Calls) > 0, err
}

// Consent sums up what a stored record lets run unasked.
type Consent struct {
	Grants string    `json:"grants"`         // A hash of them.
	Mode   auto.Mode `json:"mode,omitempty"` // Auto or ask, if the owner has set either.
	// RevokedAll is for an owner's list of workspaces.
	RevokedAll bool `json:"revoked_all,omitempty"`
}

// ConsentIn reads a stored record.
func ConsentIn(data []byte) (Consent, error) {
	s, err := Decode(data)
	if err != nil {
		return Consent{}, err
	}
	if s.GrantsStale {
		s.Memory.Revoke()
	}
	return Consent{Grants: hashGrants(s.Memory.Given), Mode: s.Checked}, nil
}

// Consent sums up the standing grants.
func (s *Standing) Consent() Consent {
	return Consent{Grants: hashGrants(s.Grants)}
}

func hashGrants(grants []auto.Grant) string {
	encoded, _ := json.Marshal(grants) // They always encode.
	return HashID(string(encoded))
}

// Narrow makes a record from a backup let no more run than a later one of its session did.
func (later Consent) Narrow(data []byte) ([]byte, error) {
	then, err := ConsentIn(data)
	var fields map[string]json.RawMessage
	if err = cmp.Or(err, json.Unmarshal(data, &fields)); err != nil {
		return nil, err
	}
	if then.Grants != later.Grants {
		fields["grants_stale"] = json.RawMessage("true")
	}
	if later.Mode != "" && then.Mode != auto.ModeAsk {
		fields["checked"], _ = json.Marshal(later.Mode) // It always encodes.
	}
	return json.Marshal(fields)
}

// restore is for a record that is put back from a backup, since when anything in it may have
// happened. Retry grants, unchecked modes and trust in the owner's words go, and
// unclaimed approvals expire at the next transition. A waiting card
// keeps its buttons, which it has lost if it was answered, and takes no typed answer.
func (t *Tx) restore() {
	s := t.Session
	if !s.Restored {
		return
	}
	for _, c := range slices.Clone(s.Calls) {
		c.Restored, c.Why = true, cards.WhyRestored
		if c.Status == Approved {
			c.Deadline = time.Time{}
		} else if c.Referral != nil {
			t.askAfresh(c, c.Why)
		}
	}
	for _, q := range s.Questions {
		q.Restored = true
	}
	for _, r := range slices.Clone(s.Replies) {
		r.Collected = true // The agent may have got it since.
		t.loseReply(r)
	}
	if s.GrantsStale {
		s.Memory.Revoke()
	}
	s.Restored, s.GrantsStale, s.Life = false, false, ""
	s.Doubt, s.DoubtUntil = cards.WhyRestoredWords, ""
	s.Evidence.Doubt()
	s.Memory.SuspendWork() // A stop or a denial may have done so since.
	t.endUnchecked()
	s.endRetryGrants()
}

// TakenBack tells whether a record holds all that the owner took back.
type TakenBack struct {
	Life  string
	Count uint64    // It grows with whatever may take consent back.
	Mode  auto.Mode // As in Consent.
}

// TakenBack is zero in a store that has no lives, and so loses nothing.
func (t *Tx) TakenBack() TakenBack {
	if t.Life == "" {
		return TakenBack{}
	}
	return TakenBack{Life: t.Life, Count: t.Epoch, Mode: t.Checked}
}

// checkLoss notices that the store has lost a commit which may have taken consent back, and takes back all.
func (t *Tx) checkLoss() {
	seen := t.given.TakenBack
	if seen.Life == t.Life || t.Epoch >= seen.Count {
		return
	}
	t.Epoch = seen.Count
	t.Memory.Revoke()
	t.Memory.SuspendWork()
	t.takeBack(cards.WhyStoreLost, approvedFor("grant"))
	t.distrust(cards.WhyStoreLost)
	t.endUnchecked()
	if IsStricter(seen.Mode, t.Mode()) {
		t.Checked = seen.Mode
		t.modeChanged("")
	}
}

// checkLife notices a store that has restarted or failed over. It may have lost the commit that
// claimed an approval, so each one asks again. A card that waits may show as ended, so it is drawn again.
func (t *Tx) checkLife() {
	before := t.Life
	t.Life = cmp.Or(t.given.Life, before)
	if before == "" || before == t.Life {
		return
	}
	t.endRetryGrants()
	for _, c := range t.callsIn(Pending) {
		c.Why = strings.TrimSuffix(c.Why, cards.WhyMaybeAnswered) + cards.WhyMaybeAnswered
		c.MaybeAnswered = true
		t.reviseCard(c)
	}
	for _, c := range t.callsIn(Approved) {
		t.askAnew(c, cards.WhyStoreRestarted, t.Life)
	}
}

// askAnew takes back a call's approval, even a person's. The old card's buttons must not answer the
// new one, so occasion gives the call another ref.
func (t *Tx) askAnew(c *Call, why, occasion string) {
	old := c.Card
	c.Ref = HashID(c.Ref + occasion)[:len(c.Ref)]
	c.Allowed, c.Reach, c.By, c.Offer, c.TypedYes, c.MaybeAnswered = false, Once, "", nil, "", false
	t.ask(c, why)
	if p := t.Post(old); p != nil && len(t.Card(old)) == 0 {
		t.Posts = slices.DeleteFunc(t.Posts, func(other *Post) bool { return other == p })
	}
}

func (s *Session) endRetryGrants() {
	s.Memory.Given = slices.DeleteFunc(slices.Clone(s.Memory.Given), func(g auto.Grant) bool { return g.Retry })
}

func anyRestored(calls []*Call) bool {
	return slices.ContainsFunc(calls, func(c *Call) bool { return c.Restored && c.pending() })
}
