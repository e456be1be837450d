package gate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/session"
)

func (w *world) explain(call string) (e gate.Explanation, settledBy string) {
	w.t.Helper()
	e, err := w.gate.Explain(context.Background(), host, "s", call, 0)
	w.must(err)
	i := slices.IndexFunc(e.Steps, func(s session.Step) bool { return s.Settles })
	w.check(i >= 0, "no step settles the call: %+v", e)
	return e, e.Steps[i].Name
}

func TestStepsAndAnswersSurviveARestartAndTheJudgesInputDoesNot(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(leaks, false)
		w.asks("deploy", "web")
		e, step := w.explain("web")
		w.check(step == "judge" && e.Judge.Answers["sends_private_data"] == 1 && e.Judge.NoAt == 0.2, "it says %+v", e)
		w.check(fmt.Sprint(e.Input.Evidence) == fmt.Sprint(w.judge.asked()[0].Evidence), "the judge saw %+v", e.Input)
		for _, record := range w.store.records {
			w.check(!strings.Contains(fmt.Sprintf("%s %s %s", record.Data, record.Entries, record.events), "owner_messages"), "the input was stored")
		}

		w.tell("Deploy web") // What comes later does not rewrite what happened.
		w.restart()
		after, _ := w.explain("web")
		w.check(after.Input == nil && slices.Equal(after.Steps, e.Steps) && after.Judge.Answers["sends_private_data"] == 1, "it says %+v", after)
	})
}

func TestOnlyTheLatestInputsAreRemembered(t *testing.T) {
	story(t, func(w *world) {
		w.names(series("web%d", 65))
		for i := range 65 {
			w.submitNow("deploy", fmt.Sprint("web", i))
		}
		first, _ := w.explain("web0")
		second, _ := w.explain("web1")
		w.check(first.Input == nil && first.Judge != nil && second.Input != nil, "they say %+v and %+v", first, second)
	})
}

func TestExplainNamesTheGuardAndTheJudgesFailure(t *testing.T) {
	story(t, func(w *world) {
		w.asks("pay", "INV-1")
		e, step := w.explain("")
		w.check(step == "money" && e.Call == "INV-1" && e.Judge == nil && e.Input == nil, "it says %+v", e)

		w.judge.think(gibberish, false)
		w.asks("deploy", "web")
		e, _ = w.explain("")
		w.check(strings.Contains(e.Judge.Failure, "malformed"), "it says %+v", e.Judge)
	})
}

func TestExplainTellsWhatAutoWouldHaveDoneInShadow(t *testing.T) {
	story(t, func(w *world) {
		w.submit("deploy", "web")
		e, step := w.explain("web")
		w.check(e.Reason == "unchecked" && step == "judge" && !e.Shadow.Runs && e.Judge != nil && e.Input != nil, "it says %+v", e)
	}, func(c *gate.Config) { c.Mode = auto.ModeShadow })
}

func TestExplainFindsTheLatestCallForItsOwnerOnly(t *testing.T) {
	story(t, func(w *world) {
		ctx := context.Background()
		_, err := w.gate.Explain(ctx, host, "", "", 0)
		w.check(errors.Is(err, gate.ErrNotFound), "before any call: %v", err)

		w.judge.think(leaks, true)
		w.submit("deploy", "web")
		e, err := w.gate.Explain(ctx, host, "", "", time.Minute) // The judge times out meanwhile.
		w.check(err == nil && e.Session == "s" && e.Reason == "model_down", "it says %+v, %v", e, err)
		_, err = w.gate.Explain(ctx, gate.Caller{Owner: "ops"}, "", "", 0)
		w.check(errors.Is(err, gate.ErrForbidden), "for another owner: %v", err)
		_, err = w.gate.Explain(ctx, host, "s", "other", 0)
		w.check(errors.Is(err, gate.ErrNotFound), "for another call: %v", err)
	})
}
