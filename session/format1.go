package session

import (
	"regexp"
	"strings"

	"nod/auto/origin"
)

const (
	// format1Cut stands where format 1 left text out.
	format1Cut = "[…]"
	// format1Words is the id of the latest migrated message. Their own ids are lost, so any edit withdraws them all.
	format1Words = "format-1"
)

// plainSubcommand is the label of a program and a subcommand that both formats read alike.
var plainSubcommand = regexp.MustCompile(`^\S+ [a-z]+$`)

// format1History is the evidence that format 1 kept in the record, beside grants and denials.
type format1History struct {
	Owner          []struct{ Text string }
	Plan, Since    []string // The agent's words before and after the owner's latest.
	Content, Lists []struct{ Source, Tool, Args, Text string }
	Decisions      []struct {
		Tool, Shown string
		Approved    bool
	}
	Receipt *struct {
		Question string `json:"untrusted_question"`
		Selected string
	}
}

// migrate brings a record of format 1 up to date. Its entries are read as they are.
func (t *Tx) migrate() {
	if t.Format == format {
		return
	}
	t.Format = format
	t.maskIDs()
	for _, e := range t.format1.events() {
		t.keepEvidence(e)
		if e.Type == origin.Owner {
			t.putRequest(e.Text)
			t.HasFormat1Words = true
		}
	}
	for i := range t.Memory.Denied {
		d := &t.Memory.Denied[i]
		d.Key = carriedKey(d.Key, d.Of)
	}
	for _, c := range t.Calls {
		for i := range c.Profile.Kinds {
			kind := &c.Profile.Kinds[i]
			kind.Key = carriedKey(kind.Key, kind.Label)
		}
	}
	// Nobody knows whether work was denied or stopped since the owner's last message.
	t.Memory.WorkSuspended = len(t.Memory.Denied) > 0 || t.Doubt != ""
}

// events puts the evidence in order. Format 1 did not keep when content and decisions came, so
// approvals count as early and denials as late.
func (h format1History) events() (all []Evidence) {
	add := func(e Evidence) {
		e.Clipped = strings.Contains(e.Text, format1Cut)
		all = append(all, e)
	}
	addDecisions := func(kind origin.Type) {
		for _, d := range h.Decisions {
			if d.Approved == (kind == origin.Approved) {
				add(Evidence{Type: kind, Tool: d.Tool, Args: d.Shown})
			}
		}
	}
	addDecisions(origin.Approved)
	for _, c := range append(h.Lists, h.Content...) {
		add(Evidence{Type: origin.Type(c.Source), Tool: c.Tool, Args: c.Args, Text: c.Text})
	}
	for i, m := range h.Owner {
		message := Evidence{Type: origin.Owner, Text: m.Text}
		if i == len(h.Owner)-1 {
			message.ID = format1Words
			for _, text := range h.Plan {
				add(Evidence{Type: origin.Agent, Text: text})
			}
		}
		add(message)
	}
	for _, text := range h.Since {
		add(Evidence{Type: origin.Agent, Text: text})
	}
	if h.Receipt != nil {
		add(Evidence{Type: origin.Pick, Question: h.Receipt.Question, Text: h.Receipt.Selected})
	}
	addDecisions(origin.Denied)
	return all
}

// carriedKey widens the denial of a subcommand to its program, where today's reading may see another subcommand.
func carriedKey(key, label string) string {
	const tagChars = 16 // A key is the tags of a family, a program and a subcommand.
	if len(key) == 3*tagChars && !plainSubcommand.MatchString(label) {
		return key[:2*tagChars]
	}
	return key
}

// maskIDs gives a stand-in to each id that holds a secret.
func (t *Tx) maskIDs() {
	mask := func(id *string) { *id = StoredID(*id, t.Settings.Mask) }
	if t.Chat == "" { // The chat agent finds its conversation by the id, which nod made.
		mask(&t.ID)
	}
	mask(&t.LastCall)
	for _, c := range t.Calls {
		mask(&c.ID)
	}
	for _, q := range t.Questions {
		mask(&q.ID)
	}
	for _, p := range t.Posts {
		for i := range p.Calls {
			mask(&p.Calls[i])
		}
		if p.Digest != nil {
			for i := range p.Digest.Items {
				mask(&p.Digest.Items[i].Call)
			}
		}
	}
}
