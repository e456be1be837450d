package gate_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

// await posts a deploy of web, and gives the outcome that the request ends with.
func (w *world) await(ctx context.Context, claim string) <-chan gate.Outcome {
	w.calls["web"] = auto.Call{Tool: "deploy", Args: json.RawMessage(`{"name":"web"}`)}
	submission := gate.Submission{ID: "web", Call: w.calls["web"], Claim: claim, Wait: time.Minute}
	ended := make(chan gate.Outcome, 1)
	go func() {
		outcome, _ := w.gate.Submit(ctx, host, "s", submission)
		ended <- outcome
	}()
	w.pass(time.Second)
	return ended
}

func TestAClickAndItsClaimShareACommit(t *testing.T) {
	for claim, wantCommits := range map[string]int{"mine": 2, "": 3} { // The last notes the card's edit.
		story(t, func(w *world) {
			ended := w.await(context.Background(), claim)
			_, commits := w.cost(func() { w.click(owner, w.sees("name: web"), "Allow once") })
			w.check(commits <= wantCommits, "with the claim %q it took %d commits", claim, commits)
			w.is(<-ended, "allowed owner")
			w.is(w.post(gate.Submission{ID: "web", Claim: "another"}), "refused already_claimed")
		})
	}
}

func TestOfTwoThatWaitForACallOneGetsIt(t *testing.T) {
	story(t, func(w *world) {
		first, second := w.await(context.Background(), "first"), w.await(context.Background(), "second")
		w.click(owner, w.sees("name: web"), "Allow once")
		reasons := (<-first).Reason + " " + (<-second).Reason
		w.check(reasons == "owner already_claimed" || reasons == "already_claimed owner", "they ended as %s", reasons)
	})
}

func TestNothingIsClaimedForARequestThatHasGone(t *testing.T) {
	story(t, func(w *world) {
		ctx, cancel := context.WithCancel(context.Background())
		ended := w.await(ctx, "gone")
		cancel()
		w.click(owner, w.sees("name: web"), "Allow once")
		w.is(<-ended, "pending")
		w.want("web", "allowed owner")
	})
}

func TestAWaitingRequestMeetsTheRulesOfItsClaim(t *testing.T) {
	story(t, func(w *world) {
		ended := w.await(context.Background(), "mine")
		rules := []auto.Rule{{Tool: "deploy", Action: "deny"}}
		w.must(w.gate.Reload(context.Background(), rules, "", w.cfg.Owners, w.cfg.Team))
		w.click(owner, w.sees("name: web"), "Allow once")
		w.is(<-ended, "refused rule")
		w.check(!strings.Contains(w.audit(), "claimed"), "the audit log says that it ran:\n%s", w.audit())
	})
}

func TestAWaitingRequestIsNotReleasedPastAGap(t *testing.T) {
	platform := &patchy{}
	story(t, func(w *world) {
		w.steersByPhone("Deploy web")
		platform.gap(w, "", "wait, leave web alone")
		w.judge.think(askedFor, true)
		ended := w.await(context.Background(), "mine")
		held, judged := w.judge.take(0)
		w.check(judged, "the judge was not asked")
		held.answer <- askedFor
		synctest.Wait()
		w.is(<-ended, "pending")
	}, eager, platform.use)
}

func TestAWaitingRequestOutlastsAFaultyCommit(t *testing.T) {
	for _, f := range []fault{lostReply, lostResult, lostCommit} {
		story(t, func(w *world) {
			first, second := w.await(context.Background(), "first"), w.await(context.Background(), "second")
			card := w.sees("name: web")
			w.store.set(func() { w.store.next = f })
			_, _ = w.tryClick(owner, card, card.data("Allow once"))
			reasons := (<-first).Reason + " " + (<-second).Reason
			if f == lostCommit {
				w.check(reasons == " ", "with no approval they ended as %s", reasons)
			} else {
				w.check(reasons == "owner already_claimed" || reasons == "already_claimed owner", "they ended as %s", reasons)
			}
		})
	}
}

func TestAWaitThatEndsDuringItsClaimLearnsOfIt(t *testing.T) {
	story(t, func(w *world) {
		ended := w.await(context.Background(), "mine")
		card, held := w.sees("name: web"), make(chan struct{})
		w.pass(time.Minute - time.Second - time.Millisecond)
		w.conn.held.Store(&held)
		time.AfterFunc(time.Second, func() { close(held) })
		w.click(owner, card, "Allow once")
		w.is(<-ended, "allowed owner")
	})
}
