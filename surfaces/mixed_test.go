package surfaces_test

import (
	"testing"

	"nod/surfaces"
)

func TestAMixedOrConditionalReplyIsNeitherYesNorNo(t *testing.T) {
	for _, text := range []string{
		"ok @5pm", "go @noon", "yes @staging", "@later yes", "yes if tests pass", "ok but not prod", "ok wait",
		"no, go ahead", "no changes needed, go ahead", "no risk, do it", "don't wait, ship it",
		"ja ja ja", "yeah no", "да нет", "好吗", "ok, don't", ":+1: :x:",
	} {
		if got := surfaces.Read(text).Kind; got != surfaces.Other {
			t.Errorf("%q is of kind %d", text, got)
		}
	}
}
