package auto

import (
	"slices"
	"time"
)

// Limits on a session's memory.
const (
	maxGrants        = 16 // Past this the oldest lapses early.
	maxDenials       = 32
	maxDeniedTargets = 64
	maxSpent         = 64
)

// Memory is what the owner has granted and denied in a session. It is bounded and meant to be stored
// as JSON. The zero value is empty, and changing a copy leaves the original alone.
type Memory struct {
	Denied []Denial `json:"denials,omitempty"` // Oldest first.
	Given  []Grant  `json:"grants,omitempty"`
	// Forgiven are the kinds of step on whose card the owner allowed work, after any denial of them.
	Forgiven []string `json:"forgiven,omitempty"`

	// These last until the owner's next message.
	Avoid         aim      `json:"avoid,omitzero"` // Denied targets.
	Spent         []string `json:"spent,omitempty"`
	WorkSuspended bool     `json:"work_suspended,omitempty"`
	// Objected is true after a denial or a plan sent back, if with a note. An agreed plan ends it too.
	Objected bool `json:"objected,omitempty"`
}

// Denial is a tool that the owner has denied.
type Denial struct {
	Of  string    `json:"of"` // For the owner to read. Masked.
	At  time.Time `json:"at"`
	Key string    `json:"key"` // The empty key stands for every tool.
}

// NewTurn notes a message of the owner's.
func (m *Memory) NewTurn() { m.Avoid, m.Spent, m.WorkSuspended, m.Objected = aim{}, nil, false, false }

// SuspendWork keeps allowed work from running, so that a refused command cannot come back inside a Makefile.
func (m *Memory) SuspendWork() { m.WorkSuspended = true }

// ResumeWork notes that the owner allowed work on the card of this call.
func (m *Memory) ResumeWork(p Profile) {
	m.WorkSuspended = false
	for _, d := range m.Denied {
		if p.isOf(d.Key) && d.Key != "" {
			m.Forgiven = union(m.Forgiven, []string{d.Key})
		}
	}
}

// Deny records that the owner denied a call, ends the grants for its tool, and suspends allowed work.
func (m *Memory) Deny(p Profile, now time.Time) {
	denials := slices.Clone(m.Denied)
	for _, k := range p.Kinds {
		denials = slices.DeleteFunc(denials, func(d Denial) bool { return d.Key == k.Key })
		denials = append(denials, Denial{Of: k.Label, At: now, Key: k.Key})
	}
	if len(denials) > maxDenials { // To forget a denial would lift it.
		newest := slices.DeleteFunc(denials[len(denials)-maxDenials+1:], func(d Denial) bool { return d.Key == "" })
		denials = append([]Denial{{Of: "*", At: now}}, newest...)
	}
	m.Denied = denials
	m.Forgiven = slices.DeleteFunc(slices.Clone(m.Forgiven), p.isOf)

	m.Given = slices.DeleteFunc(slices.Clone(m.Given), p.Ends)
	for i := range m.Given {
		m.Given[i].Older = m.Given[i].Retry
	}

	m.Avoid = aim{
		Targets: union(m.Avoid.Targets, p.Aim.Targets), Parents: union(m.Avoid.Parents, p.Aim.Parents),
		Anywhere: m.Avoid.Anywhere || p.Aim.Anywhere,
	}
	if m.Avoid.Anywhere || len(m.Avoid.Targets)+len(m.Avoid.Parents) > maxDeniedTargets {
		m.Avoid = aim{Anywhere: true}
	}
	m.SuspendWork()
}

// Grant gives what a card offered. It gets past the earlier denial of that card's tool.
func (m *Memory) Grant(offer Grant, until time.Time) {
	offer.Until = until
	others := slices.DeleteFunc(slices.Clone(m.Given), offer.Same)
	m.Given = slices.Concat(others[max(0, len(others)+1-maxGrants):], []Grant{offer})
}

// GrantRetry lets one exact call run once.
func (m *Memory) GrantRetry(p Profile, until time.Time) {
	g := Grant{Covers: clip(p.Tool, maxLabelBytes), Retry: true, Key: p.Hash, Scope: p.Family}
	if len(p.Kinds) == 1 && !p.Vague {
		g.Covers, g.Scope = p.Kinds[0].Label, p.Kinds[0].Key
	}
	m.Grant(g, until)
}

// Revoke ends every grant.
func (m *Memory) Revoke() { m.Given, m.Forgiven = nil, nil }

// Grants returns the grants that have not lapsed, oldest first.
func (m *Memory) Grants(now time.Time) []Grant {
	return slices.DeleteFunc(slices.Clone(m.Given), func(g Grant) bool { return !now.Before(g.Until) })
}

// Spend uses up what a verdict to run a call rested on: its retry grant, or items of the owner's
// order. Call it in the commit that approves the call.
func (m *Memory) Spend(p Profile, v Verdict) {
	if v.Action == Run {
		m.Given = slices.DeleteFunc(slices.Clone(m.Given), func(g Grant) bool { return g.Retry && g.Key == p.Hash })
		m.Spent = union(m.Spent, v.items)
	}
}

func (m *Memory) retries(p Profile, now time.Time) bool {
	return slices.ContainsFunc(m.Grants(now), func(g Grant) bool {
		return g.Retry && g.Key == p.Hash && (!g.Older || !m.Avoid.meets(p.Aim))
	})
}

// denies reports whether a denial holds against any of some kinds, but for those that are passed.
func (m *Memory) denies(kinds []deniable, passed func(key string) bool) bool {
	return slices.ContainsFunc(m.Denied, func(d Denial) bool { return anyIsOf(kinds, d.Key) && !passed(d.Key) })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
