package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	sessionCount = 96
	// The first sessions have cards that expire within seconds.
	hastySessions = 8
	pollWait      = 2 * time.Second
)

type object = map[string]any

// call is the plan for one call, and what the run has seen of it.
type call struct {
	subject
	session int
	tool    string
	claims  []string // One for each agent that competes for it. An empty one sends no claim.
	answers []act    // What happens, all at once, when its card appears.

	cards  chan card // Its first, and then one for each time that it asks again.
	latest card      // Only watchChats sets it.
	again  bool      // It has asked again.

	playing atomic.Bool // From its first post on.
}

func (w *world) plan(n int) *call {
	id := fmt.Sprint("call-", n)
	dice := w.dice(id)
	session := w.dice(fmt.Sprint("pair-", n/2)).IntN(sessionCount) // Calls come in pairs, so that some share a card.
	c := &call{subject: subject{id: id}, session: session, claims: []string{"a", "b"}, cards: make(chan card, maxFaults)}
	c.mayExpire = c.session < hastySessions
	switch throw := dice.IntN(100); {
	case throw < 3:
		c.route, c.tool = forbidden, "forbidden.wipe"
	case throw < 15:
		c.route, c.tool = permitted, "permitted.build"
	case throw < 30:
		c.route, c.tool = routine, routineTool
	case throw < 45:
		c.tool = "stock.inspect" // The judge sees it, and finds no consent.
	case throw < 65:
		c.route, c.tool = voted, fmt.Sprint("voted", session%groupCount, ".refund")
	default:
		c.tool = "asking.deploy"
	}
	if dice.IntN(3) == 0 {
		c.claims = append(c.claims, "")
	}
	answers := [][]verb{{allow}, {allow, allow}, {deny}, {deny}, {allow, deny}, {allow, deny}, {allow, deny}, {allow, withdraw}, {withdraw}}
	for _, v := range answers[dice.IntN(len(answers))] {
		c.answers = append(c.answers, act{verb: v})
	}
	if c.route == voted {
		c.answers = planVotes(dice)
	}
	if c.mayExpire && dice.IntN(3) == 0 {
		c.answers = nil
	}
	w.calls[id] = c
	return c
}

func sessionID(n int) string   { return fmt.Sprint("session-", n) }
func sessionPath(n int) string { return "/v1/sessions/" + sessionID(n) }

func (w *world) openSessions() {
	dice := w.dice("sessions")
	for n := range sessionCount {
		session := object{"owner": account(n % ownerCount), "on_away": "wait", "on_down": "ask"}
		if n < hastySessions {
			session["card_ttl"] = "2s"
		}
		w.insist(w.ctx, dice, http.MethodPut, sessionPath(n), session, nil)
		w.insist(w.ctx, dice, http.MethodPost, sessionPath(n)+"/events", object{"id": "first", "type": "owner", "text": "What is in stock?"}, nil)
	}
}

// play runs one call to its end: agents compete to claim it, while its owner answers its card.
func (w *world) play(c *call) {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	c.playing.Store(true)
	var agents, answers sync.WaitGroup
	ended := make(chan struct{})
	for _, value := range c.claims {
		agents.Go(func() {
			dice := w.dice(c.id + "/claim/" + value)
			if w.claim(ctx, dice, c, value).status == "allowed" {
				w.count("calls released", 1)
				if value != "" && dice.IntN(4) == 0 {
					w.claim(ctx, dice, c, value)
				}
			}
		})
	}
	answers.Go(func() {
		for round, acts := 0, c.answers; ; round, acts = round+1, c.approval() {
			select {
			case k := <-c.cards:
				for i, a := range acts {
					answers.Go(func() { w.answer(ctx, w.dice(fmt.Sprint(c.id, "/answer/", round, "/", i)), c, k, a) })
				}
			case <-ended:
				return
			}
		}
	})
	agents.Wait()
	close(ended)
	if ctx.Err() != nil {
		w.giveUp(fmt.Errorf("%s did not end within %s", c.id, patience))
	}
	answers.Wait()
	if ctx.Err() != nil {
		w.giveUp(fmt.Errorf("%s ended, but an answer to its card was not acknowledged within %s", c.id, patience))
	}
}

// claim posts a call to any replica, again and again, until it has a final answer.
func (w *world) claim(ctx context.Context, dice *rand.Rand, c *call, value string) reply {
	body := object{"id": c.id, "tool": c.tool, "args": object{"target": c.id}}
	if value != "" {
		body["claim"] = c.id + "/" + value
	}
	first, blind := w.history.now(), false
	for ctx.Err() == nil {
		var out struct{ Status, Reason string }
		began := w.history.now()
		switch ok := w.send(ctx, dice, http.MethodPost, sessionPath(c.session)+"/calls?wait="+pollWait.String(), body, &out); {
		case !ok && value == "" && !blind:
			// At most one such post can take effect, so the first stands for them all.
			blind = true
			w.history.add(request{c.subject, blindClaim, ""}, reply{}, began, never)
		case !ok:
		case out.Status == "pending":
			w.history.add(request{c.subject, poll, value}, reply{out.Status, out.Reason}, began, w.history.now())
		default:
			if value != "" {
				began = first // Any post with this value may be the one that took the approval.
			}
			w.history.add(request{c.subject, claim, value}, reply{out.Status, out.Reason}, began, w.history.now())
			return reply{out.Status, out.Reason}
		}
	}
	return reply{}
}

func (w *world) withdraw(ctx context.Context, dice *rand.Rand, c *call) {
	var out struct{ Status, Reason string }
	began := w.history.now()
	if w.insist(ctx, dice, http.MethodDelete, sessionPath(c.session)+"/calls/"+c.id, nil, &out) {
		w.history.add(request{c.subject, withdraw, ""}, reply{out.Status, out.Reason}, began, w.history.now())
	}
}

// insist repeats a request until it is answered or ctx ends.
func (w *world) insist(ctx context.Context, dice *rand.Rand, method, path string, body object, into any) bool {
	for ctx.Err() == nil {
		if w.send(ctx, dice, method, path, body, into) {
			return true
		}
	}
	return false
}

// send makes one request to any replica, and reports whether it was answered. If not, it pauses.
// A fault excuses only silence, 429 and 503.
func (w *world) send(ctx context.Context, dice *rand.Rand, method, path string, body object, into any) bool {
	status, answer := w.exchange(ctx, method, "http://"+w.replicas[dice.IntN(replicaCount)].api.addr+path, body)
	switch status {
	case http.StatusOK:
		if err := json.Unmarshal(answer, &into); err != nil {
			w.giveUp(fmt.Errorf("%s %s: %w", method, path, err))
		}
		return true
	case 0:
		w.count("requests with no answer", 1)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.count(fmt.Sprint("requests answered ", status), 1)
	default:
		w.giveUp(fmt.Errorf("%s %s was answered %d: %s", method, path, status, answer))
	}
	sleep(ctx, upTo(dice, 300*time.Millisecond))
	return false
}

func (w *world) exchange(ctx context.Context, method, url string, body object) (status int, answer []byte) {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // It holds only strings.
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(encoded))
	if err != nil {
		w.giveUp(err)
		return 0, nil
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := w.client.Do(request)
	if err != nil {
		return 0, nil
	}
	defer func() { _ = response.Body.Close() }()
	if answer, err = io.ReadAll(response.Body); err != nil {
		return 0, nil
	}
	return response.StatusCode, answer
}
