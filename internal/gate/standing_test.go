package gate_test

import (
	"context"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
)

// elsewhere submits a deploy in a new session.
func (w *world) elsewhere(ownerName, workspace string) gate.Outcome {
	id := w.nextID()
	_, err := w.gate.Open(context.Background(), host, id, gate.SessionOptions{Owner: &ownerName, Workspace: &workspace, OnAway: new("wait")})
	w.must(err)
	o, err := w.gate.Submit(context.Background(), host, id, gate.Submission{ID: "c", Call: auto.Call{Tool: "deploy"}})
	w.must(err)
	return o
}

func TestAlwaysAllowHereIsKeptForThisOwnerAndWorkspaceUntilItIsEnded(t *testing.T) {
	for name, end := range map[string]func(w *world, other message){
		"a denial":     func(w *world, other message) { w.click(owner, other, "Deny") },
		"revoke":       func(w *world, other message) { w.reply(other, "revoke") },
		"the operator": func(w *world, _ message) { w.cfg.AllowAlways = false; w.restart() },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				card, other := w.asks("deploy", "web"), w.asks("deploy", "db")
				w.store.set(func() { w.store.next = lostResult })
				_, err := w.tryClick(owner, card, card.data("Always allow here"))
				w.check(err != nil, "the store's error was hidden")
				w.click(owner, card, "Always allow here")
				w.pass(5 * time.Second)
				w.sees("Always allowed here by dev")
				w.restart()
				w.pass(2 * w.cfg.GrantTTL)
				w.is(w.elsewhere("dev", "/work/shop"), "allowed grant")
				w.is(w.elsewhere("dev", "/work/other"), "pending")
				w.is(w.elsewhere("ops", "/work/shop"), "pending")
				w.reply(other, "grants")
				w.sees("deploy, always in this workspace")

				end(w, other)
				w.click(owner, card, "Always allow here") // An old button gives nothing again.
				w.is(w.elsewhere("dev", "/work/shop"), "pending")
			}, func(c *gate.Config) { c.CardTTL = 10 * c.GrantTTL; c.GrantTTL /= 60 })
		})
	}
}

func TestADenialBetweenTheClickAndTheSavingOfItsGrantWins(t *testing.T) {
	story(t, func(w *world) {
		card, other := w.asks("deploy", "web"), w.asks("deploy", "db")
		w.store.set(func() { w.store.next = lostResult })
		_, err := w.tryClick(owner, card, card.data("Always allow here"))
		w.check(err != nil, "the store's error was hidden")
		w.click(owner, other, "Deny")
		w.click(owner, card, "Always allow here")
		w.is(w.elsewhere("dev", "/work/shop"), "pending")
	})
}
