package gate

import (
	"cmp"

	"nod/auto"
	"nod/auto/action"
	"nod/cards"
	"nod/internal/records"
	"nod/session"
)

const (
	maxPreviewUnits   = 600
	oversizeEndRunes  = 1500
	maxShownPartBytes = 600
)

// read makes the reading of the attempt's call.
func (g *Gate) read(a *attempt, places action.Places) error {
	policy := g.policy.Load()
	in, err := policy.Read(a.Call, places, g.masker)
	if err != nil {
		return badRequest("%v", err)
	}
	shown := cards.Call{Tool: in.Profile.Tool, Args: in.MaskedArgs, Subagent: a.Call.Subagent, Masked: in.Profile.Masked}
	show := func(text string) string { return in.Show(text, maxShownPartBytes) }
	if !in.IsPlainRead() {
		shown.Describe(in.Reading, cards.Sight{Show: show, SawDisk: a.caller.Host && !a.Call.Unchecked})
		shown.Says = show(a.Says)
	}
	preview := cards.Clip(string(in.MaskedArgs), maxPreviewUnits)
	if in.MaskedArgs == nil {
		shown.Oversize = maskedEnds(g.masker, string(in.Canonical), oversizeEndRunes)
		preview = maskedEnds(g.masker, string(in.Canonical), maxPreviewUnits/2)
	}
	cwd := a.Call.Cwd
	if cwd != places.Workspace {
		cwd = g.masker.Mask(cwd)
		shown.Cwd = cwd
	}
	shown.Links = make(map[string]string, len(a.Call.Links))
	for from, to := range a.Call.Links {
		shown.Links[g.masker.Mask(from)] = g.masker.Mask(to)
	}
	a.hash, a.readFor = in.Profile.Hash, places
	a.read = &session.Submission{
		ID: a.ID, Ref: records.NewRef(), Policy: policy, Reading: in, Preview: preview.String(), Shown: shown,
		Cwd: cwd, Batch: a.Batch, AbandonAfter: a.AbandonAfter, Desk: a.Desk,
	}
	return nil
}

// checkSame fails unless the attempt's call is the one that has its id.
func (g *Gate) checkSame(s records.Session, c *session.Call, a *attempt) error {
	if a.hash == c.Profile.Hash {
		return nil
	}
	call := a.Call
	call.Cwd = cmp.Or(call.Cwd, c.Cwd) // The first post fixed it.
	hash, err := auto.Fingerprint(call, s.Workspace, g.masker)
	if err != nil {
		return badRequest("%v", err)
	}
	if hash != c.Profile.Hash {
		return refusal{ErrConflict, "this id belongs to a call with another tool, other arguments or another cwd"}
	}
	a.Call, a.hash = call, hash
	return nil
}

// deniedToday checks the deny rules again for a call that is about to be released.
func (g *Gate) deniedToday(s records.Session, c *session.Call, a *attempt) bool {
	today, groups := g.policy.Load(), s.ExemptGroups()
	justRouted := a.submitted(c) && a.read.Policy == today
	if justRouted {
		return false
	}
	if c.Status == session.Claimed && !c.HasLinks { // A call that ran with no card keeps no links.
		return today.Denies(a.Call, s.Places(), groups)
	}
	// The hash vouches for this post's cwd but not for its links, and the first post's are masked.
	first := a.Call
	first.Links = s.Links(c)
	return today.Denies(first, s.Places(), groups) || (c.HasLinks && today.Denies(a.Call, s.Places(), groups))
}
