package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"nod/auto/judge"
	"nod/internal/gate"
)

func which(id string) gate.Question {
	return gate.Question{ID: id, Text: "Question " + id, Options: []string{"Deploy web", "Deploy api"}}
}

func (w *world) ask(q gate.Question) gate.Answer {
	w.t.Helper()
	answer, err := w.gate.Ask(context.Background(), gate.Caller{}, "s", q)
	w.must(err)
	return answer
}

// receipt is what the judge is shown with a new call.
func (w *world) receipt() *judge.Receipt {
	w.t.Helper()
	before := len(w.judge.asked())
	w.submit("restart_"+w.nextID(), "web")
	asked := w.judge.asked()
	if len(asked) == before {
		w.t.Fatalf("the judge was not asked")
	}
	return asked[before].Evidence.Receipt
}

func TestOnlyTheTurnsLatestPickIsAReceipt(t *testing.T) {
	story(t, func(w *world) {
		for _, id := range []string{"one", "two", "three"} {
			w.check(w.ask(which(id)).Status == "pending", "question %s is not pending", id)
		}
		w.click(stranger, w.sees("Question one"), "Deploy api")
		w.check(w.receipt() == nil, "a stranger's pick made a receipt")
		w.click(owner, w.sees("Question one"), "Deploy web")
		w.click(owner, w.sees("Question one"), "Deploy api")
		w.restart()
		w.check(w.ask(which("one")) == gate.Answer{Status: "answered", Selected: "Deploy web"}, "the first pick did not stand")

		w.reply(w.sees("Question two"), "2")
		w.check(*w.receipt() == judge.Receipt{Question: "Question two", Selected: "Deploy api"}, "the receipt is not the latest pick")

		w.tell("Thanks")
		w.click(owner, w.sees("Question three"), "Deploy web")
		w.check(w.ask(which("three")).Selected == "Deploy web" && w.receipt() == nil, "a question of an earlier turn made a receipt")
	})
}

func TestAQuestionExpiresOrIsStopped(t *testing.T) {
	story(t, func(w *world) {
		w.ask(which("one"))
		w.pass(w.cfg.CardTTL)
		w.click(owner, w.sees("Expired"), "Deploy web")
		w.ask(which("two"))
		w.say("stop")
		for _, id := range []string{"one", "two"} {
			w.check(w.ask(which(id)) == gate.Answer{Status: "expired"}, "question %s did not expire", id)
		}
	})
}

func TestAQuestionThatCannotBeShownWholeIsRefused(t *testing.T) {
	story(t, func(w *world) {
		w.ask(which("one"))
		for want, q := range map[string]gate.Question{
			"too long to show": {ID: "a", Text: strings.Repeat("x", 3000), Options: []string{"a", "b"}},
			"2 to 10":          {ID: "b", Text: "?", Options: []string{"a"}},
			"twice":            {ID: "c", Text: "?", Options: []string{"a", "a"}},
			"another question": {ID: "one", Text: "?", Options: []string{"a", "b"}},
		} {
			_, err := w.gate.Ask(context.Background(), host, "s", q)
			w.check((errors.Is(err, gate.ErrBadRequest) || errors.Is(err, gate.ErrConflict)) && strings.Contains(err.Error(), want), "got %v, want %q", err, want)
		}
		w.count("", 1)
	})
}

func TestATypedOptionIsNoCommand(t *testing.T) {
	story(t, func(w *world) {
		q := gate.Question{ID: "q", Text: "Which branch?", Options: []string{"New", "Existing"}}
		w.ask(q)
		w.reply(w.sees("Which branch?"), "new")
		w.check(w.ask(q).Selected == "New", "the reply did not pick")
	})
}
