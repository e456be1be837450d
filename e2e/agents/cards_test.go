package agents

import (
	"strings"
	"testing"
)

func TestACardBeginsWithWhatWouldHappen(t *testing.T) {
	s := parallelWorld(t).serve("mode: ask").open("claude")
	s.write("old.txt", "Keep this")
	s.types("Tidy up")
	for _, row := range []struct {
		tool       string
		input      object
		first, has string
	}{
		{"Write", object{"file_path": s.project + "/old.txt", "content": "x"}, "Overwrite old.txt", "+ x"},
		{"Write", object{"file_path": s.project + "/new.txt", "content": "y"}, "Create new.txt", "+ y"},
		{
			"Bash", object{"command": "git push origin main", "description": "Push the fix"},
			"Push to origin/main", "\nThe agent says: Push the fix\n",
		},
	} {
		hook := s.ask(s.call(row.tool, row.input))
		card := s.card(hook)
		if first, _, _ := strings.Cut(card.Text, "\n"); first != row.first {
			t.Errorf("the first line is %q, want %q", first, row.first)
		}
		contains(t, card.Text, row.has)
		s.deny(card, "no, not now")
		hook.decides("deny")
	}
}
