package console

import (
	"strings"
	"testing"

	"nod/cards"
)

func TestTheCodesOfAllowAndDenyHaveColours(t *testing.T) {
	card := cards.Card{Buttons: [][]cards.Button{{
		{Label: "Allow", Data: "a", Style: cards.Primary}, {Label: "Deny", Data: "d", Style: cards.Danger},
	}}}
	shown := style{colour: true}.card(card, &entry{number: "1", letters: map[string]string{"a": "a", "d": "d"}})
	if !strings.Contains(shown, "\x1b[1;32m1a") || !strings.Contains(shown, "\x1b[1;31m1d") {
		t.Errorf("shown as %q", shown)
	}
}
