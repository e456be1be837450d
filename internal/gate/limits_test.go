package gate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

func (w *world) prepare(id string) string {
	w.calls[id] = auto.Call{Tool: "deploy", Args: json.RawMessage(`{"name":"` + id + `"}`)}
	return id
}

func (w *world) wantBusy(s gate.Submission, setting string) {
	w.t.Helper()
	_, err := w.try(s)
	w.check(errors.Is(err, gate.ErrBusy) && strings.Contains(err.Error(), setting), "got %v, want busy for %s", err, setting)
	w.check(!strings.Contains(w.audit(), s.ID), "the call was stored")
}

func TestAFullJudgeTurnsCallsAwayAndIsNoOutage(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(notAsked, true)
		w.submitNow("deploy", "first")
		w.wantBusy(gate.Submission{ID: w.prepare("second")}, "limits.judge_requests")
		w.calls["read"] = auto.Call{Tool: "read", Args: json.RawMessage(`{"path":"README.md"}`)}
		w.want("read", "allowed read")

		held, _ := w.judge.take(0)
		held.answer <- notAsked
		w.judge.think(notAsked, false)
		w.want("second", "pending")
		w.check(len(w.judge.asked()) == 2 && !strings.Contains(w.audit(), "pause"), "the second call was not judged:\n%s", w.audit())
	}, func(c *gate.Config) { c.JudgeRequests = 1 })
}

func TestABurstQueuesForTheJudge(t *testing.T) {
	const burst, limit = 128, 16
	story(t, func(w *world) {
		w.judge.think(notAsked, true)
		w.names(series("v%d", burst))
		w.names(series("v%d", burst))
		for i := range burst {
			w.prepare(fmt.Sprint("v", i))
		}
		var callers sync.WaitGroup
		errs := make([]error, burst)
		for i := range burst {
			callers.Go(func() { _, errs[i] = w.try(gate.Submission{ID: fmt.Sprint("v", i)}) })
		}
		for round := 1; round <= burst/limit; round++ {
			w.pass(200 * time.Millisecond)
			w.check(len(w.judge.asked()) == round*limit, "the judge has had %d requests in round %d", len(w.judge.asked()), round)
			for range limit {
				held, _ := w.judge.take(0)
				held.answer <- notAsked
			}
		}
		callers.Wait()
		w.must(errors.Join(errs...))
	}, func(c *gate.Config) { c.JudgeRequests = limit })
}

func TestWaitingCallsAreLimited(t *testing.T) {
	story(t, func(w *world) {
		w.prepare("second")
		w.calls["read"] = auto.Call{Tool: "read", Args: json.RawMessage(`{"path":"README.md"}`)}
		card, answered := w.asks("deploy", "first"), make(chan gate.Outcome)
		go func() {
			outcome, _ := w.try(gate.Submission{ID: "first", Wait: time.Minute})
			answered <- outcome
		}()
		w.pass(time.Second)
		began := time.Now()
		w.wantBusy(gate.Submission{ID: "second", Wait: time.Minute}, "limits.waiting_calls")
		w.check(time.Since(began) == 0, "the refusal waited")
		w.is(w.post(gate.Submission{ID: "read", Wait: time.Minute}), "allowed read")

		w.click(owner, card, "Allow once")
		w.is(<-answered, "allowed owner")
		w.is(w.post(gate.Submission{ID: "second", Wait: time.Second}), "pending")
	}, func(c *gate.Config) { c.WaitingCalls = 1 })
}

// tally is a gate.Meter that keeps what it is told as text.
type tally struct {
	sync.Mutex
	lines            []string
	waiting, backlog []int
}

func (m *tally) note(words ...any) {
	m.Lock()
	defer m.Unlock()
	m.lines = append(m.lines, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (m *tally) Ended(status, reason string)               { m.note("ended", status, reason) }
func (m *tally) Decided(reason string, took time.Duration) { m.note("decided", reason, took) }
func (m *tally) Judged(result string, took time.Duration)  { m.note("judged", result, took) }
func (m *tally) Receiving(string, bool)                    {}
func (m *tally) Waiting(n int)                             { m.Lock(); defer m.Unlock(); m.waiting = append(m.waiting, n) }
func (m *tally) Backlog(n int)                             { m.Lock(); defer m.Unlock(); m.backlog = append(m.backlog, n) }

func TestTheMeterFollowsACall(t *testing.T) {
	var m tally
	story(t, func(w *world) {
		w.judge.think(gibberish, false)
		w.post(gate.Submission{ID: w.prepare("v1"), Wait: 7 * time.Second})
		w.click(owner, w.sees("v1"), "Allow once")
		w.want("v1", "allowed owner")
		got := strings.Join(m.lines, "; ")
		w.check(got == "judged malformed 0s; decided owner 7s; ended allowed owner", "the meter heard: %s", got)
		for _, deltas := range [][]int{m.waiting, m.backlog} {
			sum := 0
			for _, n := range deltas {
				sum += n
			}
			w.check(len(deltas) > 0 && sum == 0, "a gauge moved by %v", deltas)
		}
	}, func(c *gate.Config) { c.Meter = &m })
}
