package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

// cost returns how many loads, and how many commits of sessions, some work takes.
func (w *world) cost(work func()) (loads, commits int) {
	w.store.set(func() { loads, commits = -w.store.loads, -w.store.commits })
	work()
	synctest.Wait()
	w.store.set(func() { loads, commits = loads+w.store.loads, commits+w.store.commits })
	return loads, commits
}

func (w *world) addRead(id, path string) string {
	w.calls[id] = auto.Call{Tool: "read", Args: json.RawMessage(`{"path":"` + path + `"}`)}
	return id
}

func TestANewReadIsOneRoundTrip(t *testing.T) {
	story(t, func(w *world) {
		loads, commits := w.cost(func() { w.want(w.addRead("r", "a.go"), "allowed read") })
		w.check(loads == 0 && commits == 1, "it took %d loads and %d commits", loads, commits)
	})
}

func TestAnIdThatTheCopyHasForgottenDoesNotRunAgain(t *testing.T) {
	story(t, func(w *world) {
		w.want(w.addRead("r", "a.go"), "allowed read")
		w.is(w.post(gate.Submission{ID: "r", Claim: "another"}), "refused already_claimed")
		_, err := w.try(gate.Submission{ID: w.addRead("r", "b.go")})
		w.check(errors.Is(err, gate.ErrConflict), "other arguments got %v", err)
	})
}

func TestARepeatedPostMayLeaveOutItsFolder(t *testing.T) {
	story(t, func(w *world) {
		call := w.calls[w.addRead("r", "a.go")]
		w.calls["r"] = auto.Call{Tool: call.Tool, Args: call.Args, Cwd: "/work/shop/web"}
		w.want("r", "allowed read")
		w.calls["r"] = call
		w.want("r", "allowed read")
	})
}

func TestAStaleCopyAnswersNothing(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "v1")
		other := w.replica()
		_, err := other.gate.Withdraw(context.Background(), host, "s", "v1")
		w.must(err)
		w.want("v1", "refused cancelled")
	})
}

func TestACallIsReadForTheFoldersThatAnotherReplicaSet(t *testing.T) {
	story(t, func(w *world) {
		w.open("s", gate.SessionOptions{Folders: &[]string{"/work/other"}})
		w.want(w.addRead("inside", "/work/other/a.go"), "allowed read")
		w.replica().open("s", gate.SessionOptions{Folders: &[]string{}})
		outcome := w.post(gate.Submission{ID: w.addRead("outside", "/work/other/b.go"), Claim: "mine"})
		w.check(outcome.Status == gate.Pending, "a read outside the session's folders is %+v", outcome)
	})
}

func TestWaitingCallsShareTheirPollsAndWakeAlone(t *testing.T) {
	story(t, func(w *world) {
		var waiters sync.WaitGroup
		defer waiters.Wait()
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		outcomes := make(chan gate.Outcome, 50)
		for n := range cap(outcomes) {
			call := auto.Call{Tool: fmt.Sprint("deploy", n), Args: json.RawMessage(`{}`)}
			waiters.Go(func() {
				outcome, _ := w.gate.Submit(ctx, host, "s", gate.Submission{ID: call.Tool, Call: call, Wait: time.Minute})
				outcomes <- outcome
			})
		}
		w.pass(time.Second)
		loads, _ := w.cost(func() { w.pass(10 * time.Second) })
		w.check(loads <= 12, "ten seconds of waiting took %d loads", loads)

		loads, _ = w.cost(func() { w.click(owner, w.sees("Use deploy49"), "Allow once") })
		w.check(loads <= 5 && len(outcomes) == 1, "a click took %d loads, and ended %d waits", loads, len(outcomes))
		w.is(<-outcomes, "allowed owner")

		_, err := w.replica().gate.Withdraw(ctx, host, "s", "deploy7")
		w.must(err)
		w.pass(time.Second) // This store gives no hints.
		w.check(len(outcomes) == 1, "another replica's commit ended %d waits", len(outcomes))
		w.is(<-outcomes, "refused cancelled")
	})
}

func TestCallsThatWaitForTheirSessionShareACommit(t *testing.T) {
	story(t, func(w *world) {
		w.want(w.addRead("taken", "a.go"), "allowed read")
		ids := []string{"taken"}
		for n := range 20 {
			ids = append(ids, w.addRead(fmt.Sprint("r", n), "a.go"))
		}
		ids[0], ids[10] = ids[10], ids[0]
		outcomes, release := make([]gate.Outcome, len(ids)), make(chan struct{})
		w.conn.held.Store(&release)
		_, commits := w.cost(func() {
			for i, id := range ids {
				go func() { outcomes[i], _ = w.try(gate.Submission{ID: id, Claim: "later"}) }()
				synctest.Wait()
			}
			close(release)
		})
		w.check(commits == 2, "they took %d commits", commits)
		for i, id := range ids {
			if id == "taken" {
				w.is(outcomes[i], "refused already_claimed")
			} else {
				w.is(outcomes[i], "allowed read")
			}
		}
	})
}
