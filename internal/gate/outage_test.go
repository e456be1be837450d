package gate_test

import (
	"slices"
	"testing"
	"time"

	"nod/internal/gate"
)

func (w *world) pause() message {
	w.t.Helper()
	w.judge.think(judgeDown, false)
	first, second := w.submitNow("deploy", "one"), w.submitNow("deploy", "two")
	w.pass(time.Second)
	w.want(first, "refused model_down")
	w.want(second, "refused model_down")
	return w.sees("Paused: the judge is down (it answered 503)")
}

func TestAPauseLastsUntilTheOwnerResumesAndAutoComesBackByItself(t *testing.T) {
	for name, resume := range map[string]func(*world, message){
		"typed":         func(w *world, _ message) { w.say("OK continue.") },
		"the button":    func(w *world, notice message) { w.click(owner, notice, "Continue") },
		"from the API":  func(w *world, _ message) { w.tell("ok, continue") },
		"a mode change": func(w *world, _ message) { w.say("mode auto") },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				notice := w.pause()
				w.judge.think(askedFor, false)
				w.click(stranger, notice, "Continue")
				w.tell("hello?")
				w.pass(time.Minute)
				w.want(w.submit("deploy", "web"), "refused paused")

				w.judge.think(judgeDown, false)
				resume(w, notice)
				w.pass(time.Minute)
				w.want("one", "refused model_down")
				w.asks("deploy", "one")

				w.judge.think(askedFor, false)
				w.pass(time.Minute)
				w.check(w.sees("Auto is back").id == notice.id, "recovery made a second notice")
				w.want(w.submit("deploy", "api"), "allowed authorized")
			})
		})
	}
}

func TestOKContinueIsNeverConsentEvenWhenRepeated(t *testing.T) {
	story(t, func(w *world) {
		w.asks("restart", "db")
		w.pause()
		w.judge.think(notAsked, false)
		for range 3 {
			w.tell("ok, continue")
			w.say("ok, continue")
			w.pass(10 * time.Second)
		}
		w.want("db", "pending")
		w.asks("deploy", "web")
		asked := w.judge.asked()
		heard := asked[len(asked)-1].Evidence.OwnerMessages
		w.check(slices.Equal(heard, []string{everyTarget, "Tidy things up"}), "the judge was shown %q", heard)
	})
}

func TestPendingCardsStayLiveInAPause(t *testing.T) {
	story(t, func(w *world) {
		card := w.asks("restart", "db")
		w.pause()
		w.click(owner, card, "Allow once")
		w.want("db", "allowed owner")
	})
}

func TestOnDownAskGivesOneNoticeAndPlainCards(t *testing.T) {
	story(t, func(w *world) {
		w.open("s", gate.SessionOptions{OnDown: new("ask")})
		w.say("away")
		w.judge.think(judgeDown, false)
		w.submit("deploy", "web")
		w.submit("restart", "api")
		w.pass(time.Second)
		w.sees("Auto is suspended: the judge is down")
		w.count("Waiting for you", 2)
		w.say("status")
		w.sees("could not be reached")
	}, noDelegate)
}

func TestOneFailureIsRetriedAndAMalformedAnswerIsNoOutage(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(judgeDown, false)
		w.submitNow("deploy", "web")
		w.judge.think(askedFor, false)
		w.pass(time.Second)
		w.want("web", "allowed authorized")

		w.judge.think(gibberish, false)
		w.asks("deploy", "api")
		w.sees("malformed")
		w.count("down", 0)
	})
}
