package hook

import (
	"context"
	"errors"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
)

// lookEvery is how soon a hook that waits notices what has happened at the keyboard.
const lookEvery = 250 * time.Millisecond

var errSettled = errors.New("it was settled at the keyboard")

// desk is how an agent shows its own prompt while a card waits.
type desk struct {
	// ready reports whether someone could answer that prompt, and nothing else would.
	ready func(exchange) bool
	ask   func(reason string) object
	// answered reports whether the prompt for a call has been answered, and how.
	answered func(transcript, toolUseID string) (answered, yes bool)
}

// until returns a context that ends, with errSettled, once done holds for the session's state.
func (x exchange) until(ctx context.Context, done func(state) bool) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(lookEvery):
				if done(x.memory.peek()) {
					cancel(errSettled)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil); <-stopped }
}

// whileAgentAsks returns a context that ends when the agent's own prompt for a call has been
// answered. After a yes there, the agent leaves the hook running.
func (x exchange) whileAgentAsks(ctx context.Context, a attempt) (context.Context, func()) {
	setCarded := func(carded bool) {
		_, _ = x.remember(func(s *state) { // At worst the owner gets a notice beside the card.
			if kept := s.attempt(a.ID); kept != nil {
				kept.Carded = carded
			}
		})
	}
	if a.ToolUseID == "" || !x.agent.asksAgain() {
		return ctx, func() {}
	}
	setCarded(true)
	ctx, stop := x.until(ctx, func(s state) bool {
		answered, _ := x.deskAnswer(a)
		return answered || s.Workspace != "" && s.attempt(a.ID) == nil
	})
	return ctx, func() { stop(); setCarded(false) }
}

func (x exchange) deskAnswer(a attempt) (answered, yes bool) {
	if x.agent.desk.answered == nil {
		return false, false
	}
	return x.agent.desk.answered(x.transcript, a.ToolUseID)
}

// awaitBesideDesk waits for a call's card while the agent's own prompt shows. The first answer wins.
func (x exchange) awaitBesideDesk(ctx context.Context, s state, a attempt, c call) (gate.Outcome, error) {
	waiting, stop := x.whileAgentAsks(ctx, a)
	defer stop()
	session := x.sessionOf(s)
	outcome, err := x.api.Await(waiting, session, nil, c.Call, x.tell)
	if err == nil {
		return outcome, nil
	}
	switch answered, yes := x.deskAnswer(a); {
	case yes:
		x.api.SettleAtDesk(ctx, session, c.ID, "yes")
	case answered || errors.Is(context.Cause(waiting), errInterrupted): // As when its prompt is dismissed.
		x.api.SettleAtDesk(ctx, session, c.ID, "no")
	default:
		x.api.Withdraw(ctx, session, c.ID)
	}
	if errors.Is(context.Cause(waiting), errSettled) {
		err = errSettled
	}
	return outcome, err
}

// settleAtDesk is for a call that has run. Unless nod released it, that was on a yes at the agent's own prompt.
func (x exchange) settleAtDesk(ctx context.Context, a attempt) {
	if a.AtDesk {
		x.api.SettleAtDesk(ctx, client.Session{ID: x.sessionID()}, a.ID, "yes")
	}
}
