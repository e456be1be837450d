package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nod/internal/client"
	"nod/internal/gate"
)

const (
	// replyWait stays well within the time for which nod takes a poll for a sign of life.
	replyWait = 25 * time.Second
	// pollPause is the least time between polls, as while nod is down. The agent is idle, so the hook never gives up.
	pollPause      = 2 * time.Second
	maxNoticeBytes = 250 << 10
)

// relay is how an idle agent is given its next prompt, without holding up its keyboard.
type relay struct {
	// ready reports whether this session can take one.
	ready func(exchange) bool
	send  func(ctx context.Context, x exchange, prompt string) (response, error)
	// twin is true when the end of a turn runs the hook twice, and only once with --listen.
	twin bool
}

// finish reports the end of a turn and tells the owner. With --listen, it then waits for their reply.
func (x exchange) finish(ctx context.Context) (response, error) {
	if x.subagent != "" {
		return response{}, nil
	}
	ready := x.agent.relay.ready != nil && x.agent.relay.ready(x)
	listens, leftToTwin := x.listens && ready, x.agent.relay.twin && x.listens != ready
	reporting, cancel := context.WithTimeout(ctx, reportPatience)
	defer cancel()
	if err := x.report(reporting); err != nil || leftToTwin {
		return response{}, err
	}
	notice, err := x.notify(reporting, client.Notice{Text: x.text}, listens)
	if err != nil || notice == "" || !listens {
		return response{}, err
	}
	prompt, err := x.listen(ctx, notice)
	if err != nil || prompt == "" {
		x.endNotice(ctx, notice, "")
		return response{}, nil //nolint:nilerr // An error would show in an idle agent, and the notice says that it has ended.
	}
	return x.agent.relay.send(ctx, x, prompt)
}

// notify returns the notice's id, or "" if there is to be none.
func (x exchange) notify(ctx context.Context, n client.Notice, listens bool) (string, error) {
	n.ID, n.IfAway, n.Text = rand.Text(), true, endsOf(strings.TrimSpace(n.Text), maxNoticeBytes/2)
	wanted := true
	s, err := x.remember(func(s *state) {
		turn := slices.Index(s.Turns, x.turn)
		overtaken := x.turn != "" && turn >= 0 && s.Turns[len(s.Turns)-1] != x.turn
		told := n.Stuck && (s.Notice != "" || slices.ContainsFunc(s.Attempts, func(a attempt) bool { return a.Carded }))
		if wanted = !overtaken && !told; wanted {
			s.Notice = n.ID
		}
	})
	if err != nil || !wanted {
		return "", err
	}
	session := x.sessionOf(s)
	err = x.api.Open(ctx, session)
	if err == nil && listens { // So that the notice says from the start that the agent listens.
		_, err = x.api.Replies(ctx, session, "", 0)
	}
	live := false
	if err == nil {
		live, err = x.api.Notify(ctx, session, n)
	}
	if !live {
		_, failed := x.remember(func(s *state) { s.dropNotice(n.ID) })
		return "", errors.Join(err, failed)
	}
	return n.ID, nil
}

// tellStuck never fails a call: what the agent waits for shows at the keyboard anyway.
func (x exchange) tellStuck(ctx context.Context, text string) {
	ctx, cancel := context.WithTimeout(ctx, reportPatience)
	defer cancel()
	_, _ = x.notify(ctx, client.Notice{Text: text, Stuck: true}, false)
}

func (s *state) dropNotice(id string) {
	if s.Notice == id {
		s.Notice, s.Relayed = "", ""
	}
}

func (x exchange) endNotice(ctx context.Context, id, confirmed string) {
	_, _ = x.remember(func(s *state) { s.dropNotice(id) }) // At worst it is withdrawn twice.
	x.api.WithdrawNotice(ctx, client.Session{ID: x.sessionID()}, id, confirmed)
}

// listen waits for replies until the session goes on in some other way, and returns them as one prompt.
func (x exchange) listen(ctx context.Context, notice string) (string, error) {
	ctx, stop := x.until(ctx, func(s state) bool { return s.Notice != notice })
	defer stop()
	for {
		soonest := time.After(pollPause)
		page, err := x.api.Replies(ctx, client.Session{ID: x.sessionID()}, "", replyWait)
		switch {
		case len(page.Items) > 0:
			_, err := x.remember(func(s *state) { s.Relayed = page.Next })
			return relayed(page), err
		case err != nil && !errors.Is(err, client.ErrUnreachable):
			return "", err
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-soonest:
		}
	}
}

func relayMark(cursor string) string {
	return fmt.Sprintf("The user's next instruction, which they sent from their chat with nod (reply %s):", cursor)
}

func relayed(page gate.Page[gate.Reply]) string {
	parts := []string{relayMark(page.Next)}
	for _, reply := range page.Items {
		parts = append(parts, reply.Text)
	}
	return strings.Join(parts, "\n\n")
}

// goesOn ends the notice of an agent that is at work again. It reports whether the event is the
// prompt that the hook itself gave: nod has recorded that already, so whoever copies its mark gains nothing.
func (x exchange) goesOn(ctx context.Context) (ownPrompt bool) {
	s := x.memory.peek()
	if s.Notice == "" || x.subagent != "" {
		return false
	}
	confirmed := ""
	if x.kind == prompted && s.Relayed != "" && strings.Contains(x.text, relayMark(s.Relayed)) {
		confirmed = s.Relayed
	}
	x.endNotice(ctx, s.Notice, confirmed)
	return confirmed != ""
}
