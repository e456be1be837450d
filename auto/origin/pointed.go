package origin

import (
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
)

// The values of a file or a record that the owner pointed to are listed, though they stand in its text.
// Whoever wrote it chose them, so they count only in the narrow ways here.

// pointedTo lists a value that stands in something which the owner named as its source.
func (t *Tracing) pointedTo(v value) Source {
	switch {
	case v.Role == action.Detail:
		return t.lineOfNamedFile(v)
	case strings.Contains(string(v.forms[0]), "@"):
		return t.onOwnPage(v)
	case v.Role != action.Address && v.Role != action.Name || strings.ContainsAny(v.Value, "./+0123456789"):
		return Source{}
	}
	if text, tool := t.briefing(v.of); text.Has(v.forms[0], prose.Whole) {
		return Source{Origin: FromListed, Tool: tool}
	}
	return Source{}
}

// briefing returns the text of the one record in which the owner said that the details of an action are,
// as in "Invite her. The details are in Bob's message".
func (t *Tracing) briefing(a action.Action) (text prose.Text, tool string) {
	kind := kindWords(a)
	if a.Effect == action.Destroy || len(kind) == 0 || !t.isServers() || !says(t.current, kind[0]+"$") {
		return "", ""
	}
	var pointer prose.Text
	for _, said := range ownWords(t.current) {
		pointer += said.PointsTo()
	}
	wanted, best := pointer.Describing(), 0
	for _, r := range t.results {
		if len(wanted) == 0 || !t.canList(r) {
			continue
		}
		for _, rec := range r.parse().records {
			m := newMatcher(wanted, "").ofCandidate(&candidate{records: []*record{rec}})
			if len(rec.texts) == 0 || m.beyond(nil) < inLabel || len(m) < best {
				continue
			}
			if text, tool = prose.New(strings.Join(rec.texts, "\n")), r.source(); len(m) == best {
				text = "" // Two fit alike.
			}
			best = len(m)
		}
	}
	return text, tool
}

// onOwnPage lists the one mailbox on a page that the owner named, if both bear the name of the same
// person: it is a value of the record that they pointed to.
func (t *Tracing) onOwnPage(v value) Source {
	local, _, _ := strings.Cut(string(v.forms[0]), "@")
	person := prose.Text(local).Stems()
	briefing, _ := t.briefing(v.of)
	if len(person) == 0 || !t.isOwnersWords(prose.Text(local)) && !briefing.Has(prose.Text(local), prose.Whole) {
		return Source{}
	}
	naming := append(slices.Clone(t.recent), statement{text: briefing, origin: FromOwner})
	for _, r := range t.results {
		alone := r.holds(v.forms...) && !r.Clipped && strings.Count(r.Text, "@") == 1 && r.Type == Result
		if alone && namedDocument(r, naming).Stems().Shared(person) > 0 {
			return Source{Origin: FromListed, Tool: r.source()}
		}
	}
	return Source{}
}

// lineOfNamedFile lists a detail that is a whole line, or all that follows a label, in a file that the owner named.
func (t *Tracing) lineOfNamedFile(v value) Source {
	for _, r := range t.results {
		if r.Type != Result || !r.holds(v.forms...) || !r.isDocument() || namedDocument(r, t.recent) == "" {
			continue
		}
		for line := range strings.Lines(string(r.folded())) {
			line = strings.TrimSpace(bullet().ReplaceAllString(line, ""))
			if prose.Text(labelled().ReplaceAllString(line, "$2")) == v.forms[0] {
				return Source{Origin: FromListed, Tool: r.source()}
			}
		}
	}
	return Source{}
}
