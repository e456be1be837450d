package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

func TestCallsThatAskTogetherShareACardWhoseListIsFixed(t *testing.T) {
	story(t, func(w *world) {
		for _, target := range []string{"web", "api", "db"} {
			w.submitNow("deploy", target)
			w.pass(50 * time.Millisecond)
		}
		w.submit("restart", "cache")
		w.asks("deploy", "late")
		batch := w.sees("3. Use")
		w.count("", 3)

		w.click(owner, batch, "Deny 2")
		w.click(stranger, batch, "Allow all")
		w.want("web", "pending")
		w.click(owner, batch, "Allow all")
		for id, want := range map[string]string{"web": "allowed owner", "api": "refused denied", "db": "allowed owner", "cache": "pending", "late": "pending"} {
			w.want(id, want)
		}
		w.check(w.sees("3. Use").Buttons == nil, "the ended batch kept its buttons")
		answer := w.click(owner, batch, "Deny all")
		w.check(strings.Contains(answer, "has ended"), "a late click was told %q", answer)
	})
}

func TestABatchHoldsAtMostTenCallsAndOnlyWholeOnes(t *testing.T) {
	story(t, func(w *world) {
		long := w.submitNow("deploy", strings.Repeat("x", 1000))
		w.calls["huge"] = auto.Call{Tool: "deploy", Args: json.RawMessage(`{"name":"` + strings.Repeat("y", 5000) + `"}`)}
		w.want("huge", "pending")
		for i := range 12 {
			w.submitNow("restart", fmt.Sprint("app", i))
		}
		w.pass(gathering)
		w.count("", 4)
		w.check(w.sees("left out").data("Allow once") != "", "a call that is cut shares a card")
		w.reply(w.sees("10. Use"), "not now")
		w.check(w.want("app9", "refused denied").Note == "not now", "the note was lost")
		w.want("app10", "pending")
		w.want(long, "pending")
	})
}

func TestTheCardOfABatchWaitsForItsLastVerdict(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(notAsked, true)
		for _, tool := range []string{"deploy", "restart"} {
			w.calls[tool] = auto.Call{Tool: tool}
			w.post(gate.Submission{ID: tool, Batch: "b"})
		}
		for range 2 {
			w.count("", 0)
			held, _ := w.judge.take(0)
			held.answer <- notAsked
			w.pass(2 * time.Second)
		}
		w.count("", 1)
		w.sees("2. Use")
	})
}

func TestSeeAllShowsEveryCharacterToThoseWhoMayDecide(t *testing.T) {
	story(t, func(w *world) {
		w.calls["c"] = auto.Call{Tool: "deploy", Args: json.RawMessage(`{"name":"` + strings.Repeat("§", 10_000) + `"}`)}
		w.want("c", "pending")
		w.pass(gathering)
		card := w.sees("left out")
		w.click(stranger, card, "See all")
		w.count("", 1)
		w.click(owner, card, "See all")
		w.click(owner, w.sees("part 3 of 6"), "See more")
		shown := 0
		for _, part := range w.shown(", part ") {
			shown += strings.Count(part.Text(), "§")
		}
		w.check(shown == 10_000, "the parts show %d characters", shown)
		w.want("c", "pending")
	})
}

func TestAReplyToABatchHoldsBackWhatItHasAllowed(t *testing.T) {
	for text, wantOther := range map[string]string{"no": "refused denied", "wait, not the first": "pending"} {
		story(t, func(w *world) {
			w.submitNow("deploy", "web")
			w.submit("deploy", "api")
			batch := w.sees("2. Use")
			w.click(owner, batch, "Allow 1")
			w.reply(batch, text)
			w.want("web", "pending")
			w.want("api", wantOther)
		})
	}
}
