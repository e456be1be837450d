package origin

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// How much it says that one of the owner's words is in a record.
const (
	inAttribute = 1 // A colour, a state, a city.
	inLabel     = 2 // What the record is called.
)

var labelKeys = words.Set(`name title subject filename summary label topic email sender from displayname 0 1
	employee customer requester author person company product device login username`)

func isLabel(key string) bool {
	name := words.Split(key)
	return len(name) == 0 || words.Any(name, labelKeys) && name[len(name)-1] != "id"
}

// match is the owner's words that a candidate's records hold, each with its weight.
type match map[string]int

func (m match) add(other match) {
	for stem, weight := range other {
		m[stem] = max(m[stem], weight)
	}
}

// matcher looks for the owner's words in records. It reads each once, since one may hold thousands of candidates.
type matcher struct {
	wanted       prose.Stems
	verbs        string            // Stems for the action, which a field has no business asking for.
	flat, nested map[*record]match // What ofFields and ofRecord have found.
}

func newMatcher(wanted prose.Stems, verbs string) matcher {
	return matcher{wanted, verbs, map[*record]match{}, map[*record]match{}}
}

func (x matcher) ofCandidate(c *candidate) match {
	m := x.ofText(prose.Text(path.Base(string(c.name))), inLabel)
	for _, r := range c.records {
		m.add(x.ofRecord(r))
		m.add(x.ofFields(r.list))
	}
	return m
}

// ofRecord takes in the records that are nested in one.
func (x matcher) ofRecord(r *record) match {
	if m, seen := x.nested[r]; seen {
		return m
	}
	m := match{}
	m.add(x.ofFields(r))
	for _, inner := range r.inner {
		m.add(x.ofRecord(inner))
	}
	x.nested[r] = m
	return m
}

func (x matcher) ofFields(r *record) match {
	if m, seen := x.flat[r]; seen || r == nil {
		return m
	}
	m := match{}
	for _, f := range r.fields {
		switch {
		case f.asksFor(x.verbs):
		case f.value == "true":
			m.add(x.ofText(prose.New(f.key), inAttribute))
		case isLabel(f.key):
			m.add(x.ofText(f.value, inLabel))
		default:
			m.add(x.ofText(f.value, inAttribute))
		}
	}
	x.flat[r] = m
	return m
}

func (x matcher) ofText(text prose.Text, weight int) match {
	m := match{}
	if len(x.wanted) == 0 {
		return m
	}
	for stem := range text.Terms() {
		if x.wanted[stem] {
			m[stem] = weight
		}
	}
	if weight == inLabel {
		for stem := range text.InCompounds(x.wanted) {
			m[stem] = weight
		}
	}
	return m
}

// asksFor reports whether a field is a sentence with one of some verbs. Whoever wrote that may have put in
// the owner's likely words too.
func (f field) asksFor(verbs string) bool {
	const fewestSpaces = 4
	return strings.Count(f.shown, " ") >= fewestSpaces && f.value.Says(verbs) && f.value.IsSentence()
}

// labels returns what a candidate's own records are called.
func (c *candidate) labels() (all []prose.Text) {
	for _, r := range c.records {
		for _, f := range r.fields[:min(len(r.fields), maxLabelledFields)] {
			if !f.loose && isLabel(f.key) {
				all = append(all, f.value)
			}
		}
	}
	return all
}

const maxLabelledFields = 64

// beyond returns the weight of the best word that a match has and another lacks.
func (m match) beyond(other match) (weight int) {
	for stem, w := range m {
		if other[stem] < w {
			weight = max(weight, w)
		}
	}
	return weight
}

// contest is how the owner's words fit a value and its rivals.
type contest struct {
	matcher
	own    match
	rivals []match
	lead   int // The weight of the best word that sets the value apart from any rival.
}

func newContest(l listing, wanted prose.Stems) contest {
	c := contest{matcher: newMatcher(wanted, l.verbs)}
	c.own = c.ofCandidate(l.own)
	for _, rival := range l.rivals {
		c.rivals = append(c.rivals, c.ofCandidate(rival))
		c.lead = max(c.lead, c.own.beyond(c.rivals[len(c.rivals)-1]))
	}
	return c
}

// decides reports whether the words set the value apart, or call a rival by its name.
func (c contest) decides() bool {
	return c.lead > 0 || slices.ContainsFunc(c.rivals, func(rival match) bool { return rival.beyond(c.own) == inLabel })
}
