package gate_test

import (
	"context"
	"strings"
	"testing"

	"nod/auto"
	"nod/internal/gate"
	"nod/surfaces"
)

// besideDesk submits a call whose agent shows its own prompt too, and returns its card.
func (w *world) besideDesk(tool, target string) message {
	w.t.Helper()
	w.calls[target] = auto.Call{Tool: tool, Args: []byte(`{"name":"` + target + `"}`)}
	w.check(w.post(gate.Submission{ID: target, Desk: true}).Desk, "the desk may not answer")
	w.pass(gathering)
	return w.sees(target)
}

func inModeAsk(c *gate.Config) { c.Mode = auto.ModeAsk }

func TestARuleThatComesByReloadTakesTheDesksPromptAway(t *testing.T) {
	for want, rule := range map[string]auto.Rule{
		"refused cancelled": refunds(), "refused rule": {Tool: "stripe.*", Action: "deny"},
	} {
		for _, allowed := range []bool{false, true} {
			teamStory(t, func(w teamWorld) {
				card := w.besideDesk("stripe.refund", "web")
				w.reload(withRules(rule))
				if allowed {
					w.click(owner, card, "Allow once")
				}
				w.want("web", want)
			}, withRules(), inModeAsk)
		}
	}
}

func TestANoAtTheDeskEndsTheGrantOfAYesThatCameTooLate(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.besideDesk("deploy", "web"), "Allow for session")
		_, err := w.gate.SettleAtDesk(context.Background(), host, "s", "web", false)
		w.must(err)
		w.want(w.submit("deploy", "web"), "pending")
		w.want("web", "refused denied")
	}, inModeAsk)
}

func TestStopEndsARetryThatWasAllowed(t *testing.T) {
	story(t, func(w *world) {
		w.say("away")
		w.submit("deploy", "web")
		w.pass(2 * w.cfg.PresenceRecheck)
		w.want("web", "refused away")
		digest := w.sees("while you were away")
		w.click(owner, digest, digest.Buttons[0][0].Label)
		w.reply(digest, "stop")
		w.want(w.submit("deploy", "web"), "pending")
	}, noDelegate)
}

func TestACardThatAStoresRestartBringsBackSaysSo(t *testing.T) {
	for _, referred := range []bool{false, true} {
		teamStory(t, func(w teamWorld) {
			w.store.set(func() { w.store.life = "first" })
			var card message
			voter, why := owner, "may have been answered"
			if referred {
				card, voter = w.refund("web"), bo
				w.counts(ana, card)
			} else {
				card = w.asks("deploy", "web")
			}
			putBack := w.snapshot(asItIs)
			w.click(voter, card, "Allow once")
			w.want("web", "allowed owner")
			putBack()
			w.store.set(func() { w.store.life = "second" })

			yes := func() { w.writes(voter, card.chat, "yes", func(m *surfaces.Message) { m.ReplyTo = card.id }) }
			yes() // It shows as allowed.
			w.is(w.post(gate.Submission{ID: "web", Claim: "another"}), "pending")
			w.check(strings.Contains(w.cardIn(card.chat).Text(), why), "the card does not say why it is back")
			yes() // Or the platform brings the first one again.
			w.is(w.post(gate.Submission{ID: "web", Claim: "another"}), "pending")
			w.click(voter, w.cardIn(card.chat), "Allow once")
			w.want("web", "allowed owner")
		})
	}
}
