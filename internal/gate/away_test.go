package gate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

func (w *world) refusedAway(target string) {
	w.t.Helper()
	id := w.submit("deploy", target)
	w.pass(w.cfg.PresenceRecheck - time.Second)
	w.want(id, "pending")
	w.pass(2 * time.Second)
	w.want(id, "refused away")
}

func TestCallsRefusedWhileAwayShareOneQuietDigest(t *testing.T) {
	story(t, func(w *world) {
		w.pass(w.cfg.PresenceWindow)
		for i := range 7 {
			w.refusedAway(fmt.Sprint("app", i))
		}
		w.refusedAway("app6")
		digest := w.sees("")
		w.check(digest.Quiet && strings.Contains(digest.Text(), "2 earlier calls") && len(digest.Buttons) == 5, "the digest is:\n%s", digest.Text())
	})
}

func TestAllowOnRetryGrantsThatExactCallOnce(t *testing.T) {
	story(t, func(w *world) {
		w.say("away")
		w.refusedAway("web")
		digest := w.sees("Refused while you were away")
		w.click(stranger, digest, "Allow on retry")
		w.refusedAway("web")

		w.click(owner, digest, "Allow on retry")
		w.want("web", "refused away") // A refusal is final for its id.
		w.asks("deploy", "api")
		w.want(w.submit("deploy", "web"), "allowed grant")
		w.click(owner, digest, "Allow on retry")
		w.asks("deploy", "web")
	})
}

func TestARetryGrantLastsAnHour(t *testing.T) {
	story(t, func(w *world) {
		w.say("away")
		w.refusedAway("web")
		w.click(owner, w.sees("Refused while you were away"), "Allow on retry")
		w.pass(time.Hour)
		w.refusedAway("web")
	})
}

func TestComingBackPostsTheCardAtOnce(t *testing.T) {
	for name, back := range map[string]func(*world){
		"a message":      func(w *world) { w.say("back") },
		"an owner event": func(w *world) { w.tell("hello") },
		"a heartbeat":    func(w *world) { w.must(w.gate.Heartbeat(context.Background(), host, "dev")) },
		"a delegate":     func(w *world) { m := w.typed("back"); m.From = delegate; w.send(m) },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				w.pass(w.cfg.PresenceWindow)
				w.submit("deploy", "web")
				w.count("deploy", 0)
				back(w)
				w.pass(gathering)
				atHome := func(m message) bool { return m.chat == home } // A delegate gets a copy too.
				w.check(slices.ContainsFunc(w.shown("deploy"), atHome), "no card came")
			})
		})
	}
}

func TestOnAwayWaitPostsTheCardUnlessTheOwnerSaidAway(t *testing.T) {
	story(t, func(w *world) {
		w.open("s", gate.SessionOptions{OnAway: new("wait")})
		w.pass(w.cfg.PresenceWindow)
		w.asks("deploy", "web")
		w.say("away")
		w.must(w.gate.Heartbeat(context.Background(), host, "dev"))
		w.refusedAway("api")
	})
}

func TestPresenceMattersOnlyToFlaggedCalls(t *testing.T) {
	story(t, func(w *world) {
		w.say("away")
		w.asks("deploy", "web")
		w.say("mode ask")
		w.say("away")
		w.asks("restart", "api")
	}, noDelegate, func(c *gate.Config) { c.Policy.Rules = []auto.Rule{{Tool: "deploy", Action: "ask"}} })
}
