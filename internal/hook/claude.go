package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"nod/internal/client"
)

const (
	maxSaid = 8 // Messages of one turn: as many as the server keeps.
	unshown = "(A prompt that the agent's transcript does not show.)"
)

// row is a line of Claude Code's transcript.
type row struct {
	Type, PromptID           string
	PromptSource, TurnOrigin string
	Origin                   struct{ Kind string }
	IsMeta, IsSidechain      bool
	Message                  struct{ Content any }
}

// rows yields the main conversation's prompts and the agent's messages, the last first.
func rows(transcript string) iter.Seq[row] {
	return func(yield func(row) bool) {
		for line := range backwards(transcript) {
			if !bytes.Contains(line, []byte(`"promptSource"`)) && !bytes.Contains(line, []byte(`"assistant"`)) {
				continue
			}
			var r row
			if json.Unmarshal(line, &r) == nil && !r.IsSidechain && (r.isPrompt() || r.Type == "assistant") && !yield(r) {
				return
			}
		}
	}
}

func (r row) isPrompt() bool { return r.Type == "user" && r.PromptSource != "" }

// byOwner reports whether a prompt was typed, or given with -p. Any other mark means no.
func (r row) byOwner() bool {
	return !r.IsMeta && listed("typed queued sdk", r.PromptSource) &&
		listed("human sdk", cmp.Or(r.TurnOrigin, "human")) && cmp.Or(r.Origin.Kind, "human") == "human"
}

func (r row) text() string {
	text, _ := r.Message.Content.(string)
	blocks, _ := r.Message.Content.([]any)
	for _, block := range blocks {
		if fields, _ := block.(object); fields["type"] == "text" {
			part, _ := fields["text"].(string)
			text += "\n" + part
		}
	}
	return strings.TrimSpace(text)
}

// settle returns a prompt as the owner's only if the transcript shows the very same text as theirs.
// What the agent said in the turn before goes first, since an interrupted turn has no Stop event.
func settle(ctx context.Context, transcript string, p prompt) (events []client.Event) {
	catchUp(ctx, func() (found bool) {
		events = []client.Event{uncounted(p.ID, unshown)}
		var said []string
		for r := range rows(transcript) {
			switch {
			case found && r.isPrompt():
				events = append(agentSaid(r.PromptID, said), events...)
				return true
			case found:
				said = append(said, r.text())
			case r.isPrompt() && r.PromptID == p.Turn && r.text() != "":
				events[0].Text = ends(r.text())
				if found = digest(r.text()) == p.Digest; found && r.byOwner() {
					events[0].Type, events[0].Uncounted = "owner", false
				}
			}
		}
		return found
	})
	return events
}

// saidInTurn returns what the agent said in the turn that has just ended with the message final,
// which the transcript may not have yet.
func saidInTurn(transcript, turn, final string) []client.Event {
	said := []string{strings.TrimSpace(final)}
	for r := range rows(transcript) {
		if r.isPrompt() && r.PromptID == turn {
			return agentSaid(turn, said)
		}
		if r.isPrompt() {
			break
		}
		said = append(said, r.text())
	}
	return agentSaid(turn, said[:1])
}

// agentSaid takes a turn's messages, the last first, and returns them in order.
func agentSaid(turn string, said []string) (events []client.Event) {
	said = slices.Compact(slices.DeleteFunc(said, func(text string) bool { return text == "" }))
	for _, text := range slices.Backward(said[:min(len(said), maxSaid)]) {
		events = append(events, client.Event{ID: digest("said", turn, text), Type: "agent", Text: ends(text)})
	}
	return events
}
