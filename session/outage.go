package session

import (
	"time"

	"nod/cards"
)

// The wait between probes grows with the outage, from the first of these to the second.
const (
	minProbeWait = 5 * time.Second
	maxProbeWait = time.Minute
)

// Outage is the judge being down. Auto is suspended for as long as it lasts.
type Outage struct {
	Notice  string    `json:"notice"` // The id of its post.
	Paused  bool      `json:"paused,omitempty"`
	Since   time.Time `json:"since"`             // When probing began.
	ProbeAt time.Time `json:"probe_at,omitzero"` // Zero while paused: only the owner ends a pause.
}

// Paused reports whether the session waits for "ok, continue".
func (s *Session) Paused() bool {
	return s.Outage != nil && s.Outage.Paused
}

func (t *Tx) judgeDown(c *Call, cause string) {
	t.Outage = &Outage{Notice: "n" + c.Ref, Paused: t.Settings.OnDown != "ask"}
	t.addPost(&Post{ID: t.Outage.Notice, Kind: NoticePost, Cause: cause})
	if !t.Outage.Paused {
		t.startProbing()
		t.audit(Event{Type: "suspend", Why: cause})
		t.ask(c, cards.WhyJudgeDown)
		return
	}
	t.WasPaused = true
	t.audit(Event{Type: "pause", Why: cause})
	for _, judging := range t.callsIn(Judging) {
		t.refuse(judging, reasonModelDown)
	}
}

// resume ends a pause and reports whether there was one. Auto stays suspended until Recover.
func (t *Tx) resume(by string) bool {
	if !t.Paused() {
		return false
	}
	t.Outage.Paused = false
	t.startProbing()
	t.Post(t.Outage.Notice).revise()
	t.audit(Event{Type: "resume", By: by})
	return true
}

func (t *Tx) startProbing() {
	t.Outage.Since, t.Outage.ProbeAt = t.now, t.now.Add(minProbeWait)
}

// TakeProbe reports whether it is time to see if the judge is back, and if so sets the next time.
func (t *Tx) TakeProbe() bool {
	if t.Outage == nil || t.Outage.Paused || !t.passed(t.Outage.ProbeAt) {
		return false
	}
	t.Outage.ProbeAt = t.now.Add(min(max(t.now.Sub(t.Outage.Since)/10, minProbeWait), maxProbeWait))
	return true
}

// Recover brings Auto back, unless the session is paused.
func (t *Tx) Recover() {
	if t.Outage == nil || t.Outage.Paused {
		return
	}
	t.Post(t.Outage.Notice).revise()
	t.Outage = nil
	t.audit(Event{Type: "recover"})
}
