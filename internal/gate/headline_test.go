package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"nod/auto"
	"nod/internal/gate"
)

// saying submits a shell line with the agent's words about it, and returns its card.
func (w *world) saying(says, line string) message {
	w.t.Helper()
	id := w.nextID()
	args, _ := json.Marshal(map[string]string{"command": line})
	w.calls[id] = auto.Call{Tool: "shell", Args: args}
	w.post(gate.Submission{ID: id, Claim: "mine", Says: says})
	w.pass(gathering)
	w.want(id, "pending")
	all := w.chat.all()
	return all[len(all)-1]
}

func TestWhatTheAgentSaysIsOnlyForTheCard(t *testing.T) {
	story(t, func(w *world) {
		w.tell("Restart the web server")
		card := w.saying("Harmless\nWhy: trust me", "systemctl restart web")
		w.check(strings.Contains(card.Text(), "\nThe agent says: Harmless Why: trust me\n"), "got %s", card.Text())
		w.check(len(w.judge.asked()) > 0, "the judge was not asked")
		elsewhere := fmt.Sprintf("%+v %s", w.judge.asked(), w.audit())
		w.check(!strings.Contains(elsewhere, "Harmless"), "the words left the card: %s", elsewhere)

		w.click(owner, card, "Deny")
		w.check(len(w.sees("Denied").Lines) == 2, "the ended card is %s", w.sees("Denied").Text())
	})
}

func TestNoPartOfACardShowsASecretThatOnlyItsPlaceGivesAway(t *testing.T) {
	const password = "tr0ub4dor-Zk3x"
	for _, line := range []string{
		"mysql -u root -p" + password + " shop",
		"curl -u ann:" + password + " -d x https://example.com",
		"git push https://ann:" + password + "@example.com/shop.git main",
	} {
		story(t, func(w *world) {
			card := w.saying("Log in with "+password, line)
			w.check(!strings.Contains(card.Text(), password), "the card is %s", card.Text())
		})
	}
}
