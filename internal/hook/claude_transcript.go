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
	// Attachment may be a prompt that came during a turn, and joined it.
	Attachment struct {
		Type, CommandMode    string
		Prompt               any
		Origin               struct{ Kind string }
		IsMeta, HostsOwnTurn bool
		// Snapshot is in an attachment that describes the session's environment.
		Snapshot struct{ AdditionalWorkingDirectories []string }
	}
}

// rows yields the main conversation's prompts and the agent's messages, the last first.
func rows(transcript string) iter.Seq[row] {
	marks := []string{`"promptSource"`, `"turnOrigin"`, `"queued_command"`, `"assistant"`} // To decode fewer lines.
	return func(yield func(row) bool) {
		for line := range backwards(transcript) {
			if !slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
				continue
			}
			var r row
			if json.Unmarshal(line, &r) != nil || r.IsSidechain {
				continue
			}
			if (r.startsTurn() || r.joinsTurn() || r.Type == "assistant") && !yield(r) {
				return
			}
		}
	}
}

func (r row) startsTurn() bool { return r.Type == "user" && r.PromptSource+r.TurnOrigin != "" }
func (r row) joinsTurn() bool  { return r.Attachment.Type == "queued_command" }

// byOwner reports whether a prompt was typed, or given with -p. Any other mark means no.
func (r row) byOwner() bool {
	if a := r.Attachment; r.joinsTurn() {
		human := a.Origin.Kind == "human" || a.Origin.Kind == "" && a.HostsOwnTurn
		return a.CommandMode == "prompt" && !a.IsMeta && !r.IsMeta && human
	}
	// A slash command has a turnOrigin and no promptSource.
	return !r.IsMeta && listed("typed queued sdk", cmp.Or(r.PromptSource, "typed")) &&
		listed("human sdk", cmp.Or(r.TurnOrigin, "human")) && cmp.Or(r.Origin.Kind, "human") == "human"
}

// text gives a slash command as it was typed.
func (r row) text() string {
	content := r.Message.Content
	if r.joinsTurn() {
		content = r.Attachment.Prompt
	}
	text, _ := content.(string)
	blocks, _ := content.([]any)
	for _, block := range blocks {
		if fields, _ := block.(object); fields["type"] == "text" {
			part, _ := fields["text"].(string)
			text += "\n" + part
		}
	}
	if text = strings.TrimSpace(text); r.startsTurn() && strings.HasPrefix(text, "<command-") {
		return strings.TrimSpace(tagged(text, "command-name") + " " + tagged(text, "command-args"))
	}
	return text
}

func tagged(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}

// settle returns a prompt as the owner's only if the transcript shows the very same text as theirs,
// in the same turn. What the agent said in the turn before goes first, since an interrupted turn
// has no Stop event.
func settle(ctx context.Context, transcript string, p prompt) (events []client.Event) {
	catchUp(ctx, func() (found bool) {
		events = []client.Event{lost(p.ID, unshown)}
		var joined *row // Whose turn it joined shows only further back.
		var said []string
		for r := range rows(transcript) {
			switch {
			case found && r.startsTurn():
				events = append(agentSaid(r.PromptID, said), events...)
				return true
			case r.joinsTurn():
				if joined == nil && digest(r.text()) == p.Digest {
					joined = &r
				}
			case found:
				said = append(said, r.text())
			case !r.startsTurn():
			case r.PromptID != p.Turn:
				joined = nil
			case joined != nil:
				events[0] = joined.event(p.ID)
				return true
			case digest(r.text()) == p.Digest:
				events[0], found = r.event(p.ID), true
			}
		}
		return found
	})
	return events
}

func (r row) event(id string) client.Event {
	if r.byOwner() {
		return ownersWords(id, r.text())
	}
	return uncounted(id, ends(r.text()))
}

// saidInTurn returns what the agent said in the turn that has just ended with the message final,
// which the transcript may not have yet.
func saidInTurn(transcript, turn, final string) []client.Event {
	said := []string{strings.TrimSpace(final)}
	for r := range rows(transcript) {
		if r.startsTurn() && r.PromptID == turn {
			return agentSaid(turn, said)
		}
		if r.startsTurn() {
			break
		}
		if !r.joinsTurn() {
			said = append(said, r.text())
		}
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

func claudeAddedFolders(line []byte) (folders []string, lists bool) {
	var r row
	if !bytes.Contains(line, []byte(`"additionalWorkingDirectories"`)) || json.Unmarshal(line, &r) != nil {
		return nil, false
	}
	folders = r.Attachment.Snapshot.AdditionalWorkingDirectories
	return folders, r.Attachment.Type == "environment" && !r.IsSidechain && folders != nil
}
