package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"nod/auto"
	"nod/cards"
	"nod/session"
)

const (
	minAbandonAfter  = time.Second
	maxAbandonAfter  = 24 * time.Hour
	maxPreviewUnits  = 600
	oversizeEndRunes = 1500
	refChars         = 16 // 80 bits
	// quickScanBytes of arguments take less time to scan than the session takes to load again.
	quickScanBytes = 1024
)

var (
	errUninspected = errors.New("the call is new and has not been inspected")
	errLoadAgain   = errors.New("an entry was not loaded")
)

// attempt is one request to submit or poll a call, and what it has worked out so far.
type attempt struct {
	Submission
	caller Caller
	key    string
	claim  string // Hashed. A request without one gets its own, which no other can repeat.
	hash   string

	first   *session.Submission // Set during the pass that finds the call to be new.
	terms   *terms              // Those under which it was inspected.
	started bool                // Whether the work that follows a first post has begun.

	turn  slot // At the judge.
	place slot // Among the waiting.
}

// Submit posts a call or polls it, and waits up to s.Wait for its outcome. Judging and cards
// go on without it: when ctx ends, it returns the call as pending and withdraws nothing.
func (g *Gate) Submit(ctx context.Context, c Caller, id string, s Submission) (Outcome, error) {
	if err := checkSubmission(s); err != nil {
		return Outcome{}, err
	}
	s.Call = believed(s.Call, c)
	a := &attempt{Submission: s, caller: c, key: sessionKey(id), claim: g.masker.Hash(cmp.Or(s.Claim, rand.Text()))}
	a.turn.of, a.place.of = g.judges, g.waiters
	defer g.dismissWaiter(&a.place)

	var outcome Outcome
	err := g.await(ctx, a.key, s.Wait, func() (time.Duration, error) {
		latest, poll, err := g.post(ctx, a)
		if err != nil {
			return 0, err
		}
		if outcome = latest; outcome.Status != Pending {
			return 0, nil
		}
		return poll, nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

func checkSubmission(s Submission) error {
	if s.AbandonAfter != 0 && (s.AbandonAfter < minAbandonAfter || s.AbandonAfter > maxAbandonAfter) {
		return badRequest("abandon_after must be from 1s to 24h")
	}
	return cmp.Or(
		checkName("id", s.ID, maxIDBytes),
		checkName("tool", s.Call.Tool, maxToolBytes),
		checkSize("claim", s.Claim, maxIDBytes),
		checkSize("description", s.Call.Description, maxDescriptionBytes),
		checkSize("cwd", s.Call.Cwd, maxPathBytes),
		checkLinks(s.Call.Links),
		checkAbsent(s.Call.Absent),
		checkSize("branch", s.Call.Branch, maxBranchBytes),
	)
}

// post makes one pass at the call, and says how soon to make the next without a hint.
func (g *Gate) post(ctx context.Context, a *attempt) (Outcome, time.Duration, error) {
	var (
		outcome   Outcome
		poll      = g.pollEvery()
		workspace string
		follow    func(context.Context)
	)
	if !a.started {
		// Until its judging has been spawned, draining must wait for a call that it let in.
		g.busy.Add(1)
		defer g.busy.Add(-1)
	}
	defer a.turn.release()
	tr := transition{key: a.key, entries: session.CallEntries(a.ID, a.hash), apply: func(s scene) error {
		workspace, follow = s.Workspace, nil
		c, err := g.findOrSubmit(ctx, s, a)
		if err != nil {
			return err
		}
		if a.first != nil && c.Ref == a.first.Ref && !a.started {
			if c.Status == session.Judging && !a.turn.try() {
				return errNeedsTurn
			}
			follow = g.followUp(s, c, a.first.Inspection)
		}
		if c.AbandonAfter > 0 {
			poll = min(poll, c.AbandonAfter/4)
		}
		s.Poll(c)
		if outcome = outcomeOf(s, c, s.Claim(c, a.claim, g.deniedToday(s, c, a))); outcome.Status == Pending {
			return g.admitWaiter(&a.place, a.Wait)
		}
		return nil
	}}
	err := g.run(ctx, tr)
	if errors.Is(err, errUninspected) {
		// A long scan happens outside the session's turn.
		if err = g.inspect(a, workspace); err == nil {
			tr.entries = session.CallEntries(a.ID, a.hash)
			err = g.run(ctx, tr)
		}
	}
	if errors.Is(err, errNeedsTurn) {
		// It queues before it is stored, so the wait costs it none of its time to be judged.
		if err = errJudgeBusy; a.turn.await(ctx, judgeQueueFor) {
			err = g.run(ctx, tr)
		}
	}
	if err != nil {
		return Outcome{}, 0, err
	}
	if a.first != nil && !a.started {
		g.latest.Store(new(a.key))
	}
	a.started, a.first = true, nil // A request that waits need not hold its inspection.
	if follow != nil {
		turn := a.turn
		a.turn = slot{of: g.judges}
		g.spawn(func(ctx context.Context) { defer turn.release(); follow(ctx) })
	}
	return outcome, poll, nil
}

// findOrSubmit returns the call with the attempt's id, if it is the same call, or submits it.
func (g *Gate) findOrSubmit(ctx context.Context, s scene, a *attempt) (*session.Call, error) {
	if err := s.admits(a.caller); err != nil {
		return nil, err
	}
	c := s.Call(a.ID)
	if c == nil && g.draining() {
		return nil, errStopping
	}
	if c == nil && a.first == nil {
		if len(a.Call.Args) > quickScanBytes {
			return nil, errUninspected
		}
		if err := g.inspect(a, s.Workspace); err != nil {
			return nil, err
		}
	}
	if c == nil {
		return g.submit(ctx, s, *a.first)
	}
	if a.hash == "" {
		a.Call.Cwd = cmp.Or(a.Call.Cwd, c.Cwd) // The first post fixed it.
		hash, err := auto.Fingerprint(a.Call, s.Workspace, g.masker)
		if err != nil {
			return nil, badRequest("%v", err)
		}
		a.hash = hash
	}
	if a.hash != c.Profile.Hash {
		return nil, refusal{ErrConflict, "this id belongs to a call with another tool, other arguments or another cwd"}
	}
	return c, nil
}

func (g *Gate) submit(ctx context.Context, s scene, first session.Submission) (c *session.Call, err error) {
	in := first.Inspection
	state, runs := s.Prospect(in)
	if len(s.Missing()) > 0 {
		return nil, errLoadAgain
	}
	// Standing grants are a record of their own: read it only for a call that needs one.
	if !runs {
		if first.Standing, err = g.standing(ctx, s); err != nil {
			return nil, err
		}
	}
	state.Standing = first.Standing
	if err := s.trace(first.ID, Trace{Steps: stepsOf(in, state)}); err != nil {
		return nil, err
	}
	if c, err = s.Submit(first); errors.Is(err, session.ErrFull) {
		err = refusal{ErrBusy, err.Error()}
	}
	return c, err
}

// deniedToday checks the deny rules again for a call that is about to be released.
func (g *Gate) deniedToday(s scene, c *session.Call, a *attempt) bool {
	today := g.terms.Load()
	justRouted := a.first != nil && a.first.Ref == c.Ref && a.terms == today
	if justRouted || (c.Status != session.Approved && c.Status != session.Claimed) {
		return false
	}
	// The hash vouches for this post's cwd but not for its links, and the first post's are masked.
	first := a.Call
	first.Links = s.Links(c)
	return today.policy.Denies(first, s.Workspace) || (c.HasLinks && today.policy.Denies(a.Call, s.Workspace))
}

func (g *Gate) inspect(a *attempt, workspace string) error {
	a.terms = g.terms.Load()
	in, err := a.terms.policy.Inspect(a.Call, workspace, g.masker)
	if err != nil {
		return badRequest("%v", err)
	}
	shown := cards.Call{Tool: in.Profile.Tool, Args: in.Args, Subagent: a.Call.Subagent, Masked: in.Profile.Masked}
	preview := cards.Clip(string(in.Args), maxPreviewUnits)
	if in.Args == nil {
		args, err := auto.Canonical(a.Call.Args)
		if err != nil {
			return badRequest("%v", err)
		}
		shown.Oversize = g.maskedEnds(string(args), oversizeEndRunes)
		preview = g.maskedEnds(string(args), maxPreviewUnits/2)
	}
	cwd := a.Call.Cwd
	if cwd != workspace {
		cwd = g.masker.Mask(cwd)
		shown.Cwd = cwd
	}
	shown.Links = make(map[string]string, len(a.Call.Links))
	for from, to := range a.Call.Links {
		shown.Links[g.masker.Mask(from)] = g.masker.Mask(to)
	}
	a.hash = in.Profile.Hash
	a.first = &session.Submission{
		ID: a.ID, Ref: rand.Text()[:refChars], Inspection: in, Preview: preview.String(), Shown: shown,
		Cwd: cwd, Links: shown.Links, Batch: a.Batch, AbandonAfter: a.AbandonAfter,
	}
	return nil
}

// followUp returns the work, if any, that a call needs once its first post has committed.
func (g *Gate) followUp(s scene, c *session.Call, in *auto.Inspection) func(context.Context) {
	switch {
	case c.Status == session.Judging:
		consultation := s.Consult(c, in)
		return func(ctx context.Context) { g.judge(ctx, s.key, c, in, consultation) }
	case c.Reason == "unchecked" && s.Mode() == auto.ModeShadow:
		state := s.State(c.Profile)
		return func(ctx context.Context) { g.shadow(ctx, s.key, c, in, state) }
	}
	return nil
}

// Withdraw cancels a call that has not been claimed, and ends its card.
func (g *Gate) Withdraw(ctx context.Context, caller Caller, id, call string) (Outcome, error) {
	var outcome Outcome
	err := g.update(ctx, sessionKey(id), func(s scene) error {
		if err := s.admits(caller); err != nil {
			return err
		}
		c := s.Call(call)
		if c == nil {
			return refusal{ErrNotFound, "the session has no such call"}
		}
		s.Cancel(c)
		outcome = outcomeOf(s, c, false)
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}
