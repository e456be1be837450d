package session

import (
	"slices"
	"time"

	"nod/presence"
)

const (
	// RetryTTL is how long a call that was allowed on retry may run.
	RetryTTL       = time.Hour
	maxDigestItems = 5
	// After a day with nothing new, a digest is too far up the chat for an edit to be seen.
	digestTTL = 24 * time.Hour
)

// Digest lists the latest calls that were refused because the owner was away.
type Digest struct {
	Items   []DigestItem `json:"items"`
	Earlier int          `json:"earlier,omitempty"` // How many no longer fit.
	GrewAt  time.Time    `json:"grew_at"`
	Closed  bool         `json:"closed,omitempty"`
}

// DigestItem is one such call.
type DigestItem struct {
	Call    string `json:"call"`
	Ref     string `json:"ref"`
	Hash    string `json:"hash"`
	Number  int    `json:"number"`
	Granted bool   `json:"granted,omitempty"`
}

// Rechecking reports whether a flagged call waits to learn where the owner is. If so, Recheck
// must run before the transition ends.
func (t *Tx) Rechecking() bool {
	return slices.ContainsFunc(t.Calls, func(c *Call) bool { return c.Status == Rechecking })
}

// Recheck moves flagged calls on.
func (t *Tx) Recheck(owner presence.State) {
	absent := owner == presence.Away || (owner == presence.Idle && t.Settings.OnAway != "wait")
	for _, c := range t.callsIn(Rechecking) {
		switch {
		case !absent:
			t.ask(c, c.Why)
		case c.Deadline.IsZero():
			c.Deadline = t.now.Add(t.Settings.Recheck)
			t.auditStatus(c)
		case t.passed(c.Deadline):
			t.refuse(c, reasonAway)
			t.addToDigest(c)
		}
	}
}

func (t *Tx) digestPost() *Post {
	for _, p := range t.Posts {
		if p.Kind == DigestPost && !p.Digest.Closed {
			return p
		}
	}
	return nil
}

func (t *Tx) closeDigest() {
	if p := t.digestPost(); p != nil {
		p.Digest.Closed = true
		p.revise()
	}
}

func (t *Tx) addToDigest(c *Call) {
	if p := t.digestPost(); p != nil && t.passed(p.Digest.GrewAt.Add(digestTTL)) {
		t.closeDigest()
	}
	p := t.digestPost()
	if p == nil {
		p = t.addPost(&Post{ID: "d" + c.Ref, Kind: DigestPost, Digest: &Digest{}})
	}
	d := p.Digest
	d.GrewAt = t.now
	if slices.ContainsFunc(d.Items, func(i DigestItem) bool { return i.Hash == c.Profile.Hash && !i.Granted }) {
		return // An agent that keeps trying does not crowd out the other calls.
	}
	t.put(entryName(refEntry, c.Ref), c.ID)
	number := d.Earlier + len(d.Items) + 1
	d.Items = append(d.Items, DigestItem{Call: c.ID, Ref: c.Ref, Hash: c.Profile.Hash, Number: number})
	if len(d.Items) > maxDigestItems {
		d.Items, d.Earlier = d.Items[1:], d.Earlier+1
	}
	p.revise()
}

// allowRetry lets the digest's call with this ref run once, within an hour, if it is submitted
// again. It reports whether it did: each item can be granted only once.
func (t *Tx) allowRetry(ref, by string) bool {
	p := t.digestPost()
	if p == nil {
		return false
	}
	i := slices.IndexFunc(p.Digest.Items, func(i DigestItem) bool { return i.Ref == ref && !i.Granted })
	if i < 0 {
		return false
	}
	c := t.Call(p.Digest.Items[i].Call)
	if c == nil || !c.Retryable {
		return false
	}
	p.Digest.Items[i].Granted = true
	p.revise()
	t.Memory.GrantRetry(c.Profile, t.now.Add(RetryTTL))
	e := c.event("retry_grant")
	e.By = by
	t.audit(e)
	return true
}
