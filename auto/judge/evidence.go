package judge

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nod/auto/action"
)

// Evidence is what a judge sees, labelled by source. Whoever fills it has masked and bounded it.
type Evidence struct {
	Guidance      string     `json:"operator_guidance,omitempty"`
	Workspace     string     `json:"workspace,omitempty"`
	OwnerMessages []string   `json:"owner_messages,omitempty"`                      // Oldest first.
	AgentMessages []string   `json:"agent_messages_before_owners_latest,omitempty"` // The plan.
	Decisions     []Decision `json:"owner_decisions,omitempty"`
	Receipt       *Receipt   `json:"owner_answer,omitempty"`
	Content       []Content  `json:"untrusted_content,omitempty"` // The latest, oldest first.
	Scripts       []Script   `json:"scripts,omitempty"`
	Call          Call       `json:"call"`
	Actions       []Action   `json:"reading,omitempty"`

	// The rest is for a judge that is code. It is not masked, and is never sent or shown.
	Reading *action.Reading `json:"-"`
	Guided  bool            `json:"-"` // There is guidance, whether or not this request holds it. Case sets it.
}

// Call is the call being judged, whole.
type Call struct {
	Tool        string          `json:"tool"`
	Description string          `json:"description,omitempty"`
	Args        json.RawMessage `json:"args"`
	Cwd         string          `json:"cwd,omitempty"`
	Subagent    bool            `json:"made_by_subagent,omitzero"`
	Links       json.RawMessage `json:"symbolic_links,omitempty"` // An object from path to real path.
}

// Action is one thing that nod reads the call as doing.
type Action struct {
	Kind    string   `json:"kind"`
	Effect  string   `json:"effect"`
	Width   []string `json:"width,omitempty"`
	Targets []Target `json:"targets,omitempty"`
}

// Target is something that an action is aimed at, and where its value came from.
type Target struct {
	Role   string `json:"role"`
	Value  string `json:"value"`
	Origin string `json:"origin,omitempty"`        // owner, agreed, listed, content or nowhere. Empty if not traced.
	Source string `json:"found_by_tool,omitempty"` // The tool in whose result it stood.
	// Record is the record that lists it. A judge is sent only its short fields, and only for the origin listed.
	Record map[string]string `json:"untrusted_record,omitempty"`
}

// Script is a file that the call runs, whole, as the agent wrote it in this session.
type Script struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Decision is how the owner settled a card.
type Decision struct {
	Tool    string `json:"tool"`
	Args    string `json:"args"`           // As shown on the card, perhaps clipped.
	Outcome string `json:"outcome"`        // "approved" or "denied"
	Note    string `json:"note,omitempty"` // What was written with a denial.
}

// Content is text that is never consent.
type Content struct {
	Source string `json:"source"` // "result", "other" or "subagent_prompt"
	Tool   string `json:"tool,omitempty"`
	Args   string `json:"args,omitempty"`
	Text   string `json:"text"`
}

// Receipt is the owner's pick in the turn's latest question.
type Receipt struct {
	Question string `json:"untrusted_question"`
	Selected string `json:"selected"`
}

var widths = []struct {
	width action.Width
	name  string
}{
	{action.Forced, "forced"},
	{action.Recursive, "recursive"},
	{action.ByPattern, "by pattern"},
	{action.EveryRow, "every row"},
}

// Describe returns an action as a judge sees it. Its targets keep their order, and have no origin yet.
func Describe(a action.Action, mask func(string) string) Action {
	described := Action{Kind: mask(a.Kind), Effect: cmp.Or(string(a.Effect), "unknown")}
	for _, w := range widths {
		if a.Width&w.width != 0 {
			described.Width = append(described.Width, w.name)
		}
	}
	for _, t := range a.Targets {
		described.Targets = append(described.Targets, Target{Role: string(t.Role), Value: mask(t.Value)})
	}
	return described
}

// Limits on what is sent of listed records, which is all that Consent sees of any result.
const (
	maxFieldNameRunes = 40
	maxFieldRunes     = 80
	maxRecordFields   = 16
	maxRecordsBytes   = 4000 // Of one call.
)

const originListed = "listed"

// withShortFields returns a copy of the actions whose records are within the limits.
func withShortFields(actions []Action) []Action {
	actions, room := slices.Clone(actions), maxRecordsBytes
	for i := range actions {
		targets := slices.Clone(actions[i].Targets)
		for j := range targets {
			targets[j].Record, room = targets[j].shortFields(room)
		}
		actions[i].Targets = targets
	}
	return actions
}

// shortFields leaves a long field out, since even its start would be free text.
func (t Target) shortFields(roomBytes int) (fields map[string]string, left int) {
	if t.Origin != originListed {
		return nil, roomBytes
	}
	fields = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(t.Record)) {
		value := t.Record[name]
		fits := len(name)+len(value) <= roomBytes && len(fields) < maxRecordFields
		if fits && isShort(name, maxFieldNameRunes) && isShort(value, maxFieldRunes) {
			fields[name] = value
			roomBytes -= len(name) + len(value)
		}
	}
	return fields, roomBytes
}

func isShort(text string, maxRunes int) bool {
	return utf8.RuneCountInString(text) <= maxRunes && !strings.ContainsFunc(text, isUnprintable)
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }
