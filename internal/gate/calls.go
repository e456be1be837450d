package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"nod/auto/action"
	"nod/internal/records"
	"nod/session"
)

const (
	minAbandonAfter = time.Second
	maxAbandonAfter = 24 * time.Hour
	// quickScanBytes of arguments take less time to scan than the session takes to load again.
	quickScanBytes = 1024
)

// attempt is one request to submit or poll a call, and what it has worked out so far.
type attempt struct {
	Submission
	caller Caller
	key    string
	claim  string // Hashed. A request without one gets its own, which no other can repeat.
	hash   string

	read    *session.Submission // Set from when the call seems to be new until that has committed.
	readFor action.Places
	started bool // Whether the work that follows a first post has begun.

	caughtUp caughtUp // As of this post.

	turn  slot // At the judge.
	place slot // Among the waiting.
}

// pass is what one transition found out about a call. One that needs something has committed nothing.
type pass struct {
	needsReading bool // A long scan happens outside the session's turn, on this workspace.
	places       action.Places
	needsTurn    bool     // A call queues for the judge before it is stored, so the wait is not taken from its time.
	needsChats   []string // What nod missed in these is read first.
	people       session.People

	outcome Outcome
	next    records.Next
	consult *session.Consultation
}

// Submit posts a call or polls it, and waits up to s.Wait for its outcome. Judging and cards
// go on without it: when ctx ends, it returns the call as pending and withdraws nothing.
func (g *Gate) Submit(ctx context.Context, c Caller, id string, s Submission) (Outcome, error) {
	if err := checkSubmission(s); err != nil {
		return Outcome{}, err
	}
	s.Call, s.Desk = believed(s.Call, c), s.Desk && c.Host
	a := &attempt{Submission: s, caller: c, key: records.SessionKey(id)}
	a.claim = g.masker.Hash(cmp.Or(s.Claim, rand.Text()))
	a.turn.of, a.place.of = g.judge.turns, g.waiters
	defer g.dismissWaiter(&a.place)

	var outcome Outcome
	err := g.db.Follow(ctx, a.key, s.Wait, func() (records.Next, error) {
		p, err := g.post(ctx, a)
		if err != nil {
			return records.Next{}, err
		}
		outcome = p.outcome
		outcome.ID = s.ID
		if outcome.Status != Pending || outcome.Desk {
			return records.Next{}, nil
		}
		p.next.Claim = g.claimFor(ctx, a)
		return p.next, nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

// claimFor returns what claims the call in the commit that approves it. The request then learns of
// that as of a claim whose reply was lost, so it must have a claim that it can repeat.
func (g *Gate) claimFor(ctx context.Context, a *attempt) func(records.Session) {
	if a.Claim == "" {
		return nil
	}
	waiting := &attempt{Submission: a.Submission, claim: a.claim}
	return func(s records.Session) {
		c := s.Call(waiting.ID)
		if ctx.Err() == nil && c != nil && c.Status == session.Approved && g.chatsToRead(s, c, notChecked) == nil {
			g.claim(s, c, waiting)
		}
	}
}

func checkAbandonAfter(d time.Duration) error {
	if d != 0 && (d < minAbandonAfter || d > maxAbandonAfter) {
		return badRequest("abandon_after must be from 1s to 24h")
	}
	return nil
}

func checkSubmission(s Submission) error {
	return cmp.Or(
		checkAbandonAfter(s.AbandonAfter),
		checkName("id", s.ID, maxIDBytes),
		checkName("tool", s.Call.Tool, maxToolBytes),
		checkSize("claim", s.Claim, maxIDBytes),
		checkSize("description", s.Call.Description, maxDescriptionBytes),
		checkSize("says", s.Says, maxDescriptionBytes),
		checkSize("cwd", s.Call.Cwd, maxPathBytes),
		checkLinks(s.Call.Links),
		checkAbsent(s.Call.Absent),
		checkSize("branch", s.Call.Branch, maxBranchBytes),
	)
}

// post submits or polls the call once, and starts the work that follows.
func (g *Gate) post(ctx context.Context, a *attempt) (pass, error) {
	if !a.started {
		// Until its judging has begun, draining must wait for a call that it let in.
		defer g.tasks.Hold()()
		done, err := g.admitLarge(ctx, a.Call.Args)
		if err != nil {
			return pass{}, err
		}
		defer done()
		if seen := g.sessions.Glimpse(a.key); seen != nil && !seen.IsLive(a.ID) {
			_ = g.read(a, seen.Places) // A failure comes again, if the call is indeed new.
		}
	}
	defer a.turn.release()
	a.caughtUp = notChecked
	p, err := g.makePass(ctx, a)
	if err != nil {
		return p, err
	}
	if a.read != nil && !a.started {
		g.latest.Store(new(a.key))
	}
	a.started, a.read = true, nil // A request that waits need not hold its reading.
	if p.consult != nil {
		turn := a.turn
		a.turn.held = false
		g.tasks.Go(func(ctx context.Context) {
			defer turn.release()
			g.consult(ctx, a.key, p.consult)
		})
	}
	return p, nil
}

// makePass runs the transition until that needs nothing more.
func (g *Gate) makePass(ctx context.Context, a *attempt) (p pass, err error) {
	err = g.run(ctx, a.caller, records.Transition{
		Key: a.key, Brief: true, Entries: func() []string { return session.CallEntries(a.ID, a.hash) },
		Apply: func(s records.Session) (err error) {
			if p, err = g.advance(s, a); p.needsReading || p.needsTurn || p.needsChats != nil {
				s.Discard()
			}
			return err
		},
	})
	switch {
	case err != nil:
	case p.needsReading:
		err = g.read(a, p.places)
	case p.needsChats != nil:
		a.caughtUp = g.catchUp(ctx, a.key, p.people, p.needsChats)
	case !p.needsTurn:
		return p, nil
	case !a.turn.await(ctx, judgeQueueFor):
		err = errJudgeBusy
	}
	if err != nil {
		return p, err
	}
	return g.makePass(ctx, a)
}

// advance submits the call if it is new, and claims it if it is approved.
func (g *Gate) advance(s records.Session, a *attempt) (p pass, err error) {
	c := s.Call(a.ID)
	switch {
	case c != nil:
		err = g.checkSame(s, c, a)
	case g.draining():
		err = errStopping
	case !a.isReadFor(s) && len(a.Call.Args) > quickScanBytes:
		return pass{needsReading: true, places: s.Places()}, nil
	default:
		c, err = g.submit(s, a)
	}
	if err != nil || s.Incomplete() {
		return p, err
	}
	if chats := g.chatsToRead(s, c, a.caughtUp); chats != nil {
		return pass{needsChats: chats, people: s.People}, nil
	}
	if a.submitted(c) && !a.started {
		if c.Status == session.Judging && !a.turn.try() {
			return pass{needsTurn: true}, nil
		}
		p.consult = s.Consult(c, *a.read)
	}
	s.Poll(c)
	released := g.claim(s, c, a)
	if p.outcome = outcomeOf(s, c, released); p.outcome.Status == Pending {
		p.outcome.Desk = a.Desk && c.DeskMayAnswer()
		p.next, err = g.nextPoll(c), g.admitWaiter(&a.place, a.Wait)
	}
	return p, err
}

func (g *Gate) nextPoll(c *session.Call) records.Next {
	next := records.Next{After: g.pollEvery(), Own: c.AbandonAfter / 4}
	if next.Own > 0 {
		next.After = min(next.After, next.Own)
	}
	if c.Status != session.Approved { // What holds up its claim is not in the record.
		next.Call = c.Wait()
	}
	return next
}

// isReadFor reports whether the call has been read for the folders that the session has now.
func (a *attempt) isReadFor(s records.Session) bool {
	return a.read != nil && a.readFor.Equal(s.Places())
}

// submitted reports whether this attempt made the call's first post.
func (a *attempt) submitted(c *session.Call) bool {
	return a.read != nil && a.read.Ref == c.Ref
}

func (g *Gate) submit(s records.Session, a *attempt) (*session.Call, error) {
	if !a.isReadFor(s) {
		if err := g.read(a, s.Places()); err != nil {
			return nil, err
		}
	}
	if s.Served() == session.Unsure {
		return nil, errUnchecked
	}
	a.read.Barred = barred(s, a.Call)
	c, err := s.Submit(*a.read)
	if errors.Is(err, session.ErrFull) {
		return nil, refusal{ErrBusy, err.Error()}
	}
	return c, err
}

// Withdraw cancels a call that has not been claimed, and ends its card.
func (g *Gate) Withdraw(ctx context.Context, caller Caller, id, call string) (Outcome, error) {
	return g.end(ctx, caller, id, call, (*session.Tx).Cancel)
}

func (g *Gate) end(
	ctx context.Context, caller Caller, id, call string, how func(*session.Tx, *session.Call),
) (Outcome, error) {
	var outcome Outcome
	err := g.update(ctx, caller, records.SessionKey(id), func(s records.Session) error {
		c := s.Call(call)
		if c == nil {
			return errNoCall
		}
		how(s.Tx, c)
		outcome = outcomeOf(s, c, false)
		outcome.ID = call
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}
