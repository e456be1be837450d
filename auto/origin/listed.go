package origin

import (
	"maps"
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// candidate is a value that results list, with all that they say about it.
type candidate struct {
	name    prose.Text
	shown   string
	records []*record
}

const maxRecordsOfValue = 32

// standsIn adds a record that holds the candidate.
func (c *candidate) standsIn(r *record) {
	if len(c.records) < maxRecordsOfValue && !slices.Contains(c.records, r) {
		c.records = append(c.records, r)
	}
}

// listing is a target among the other values of its columns.
type listing struct {
	own    *candidate
	rivals []*candidate
	in     []*result // Those that list it, and were not given it.
	verbs  string    // Stems for what is done to it.
}

// listed looks for a value among the short fields of records. It returns no origin if there is none.
func (t *Tracing) listed(v value) Source {
	if words.IsMainBranch(string(v.forms[0])) && v.Role != action.Detail { // No list stands for what others build on.
		return Source{}
	}
	l := t.listingOf(v)
	if len(l.in) == 0 {
		return t.pointedTo(v)
	}
	s := Source{Origin: FromListed, Tool: l.in[0].source(), Record: map[string]string{}}
	for _, r := range l.own.records {
		for _, f := range r.allFields() {
			if _, taken := s.Record[f.key]; !taken && !f.loose && !f.asksFor(l.verbs) {
				s.Record[f.key] = f.shown
			}
		}
	}
	switch {
	case v.Role == action.Scope, v.Role == action.URL && v.of.Looks: // Any that a server knows will do.
	case v.Role == action.Detail, v.Role == action.Amount:
		if !t.describesList(l) {
			s.Doubt = Undescribed
		}
	default:
		s.Doubt, s.Rival, s.singledOut = t.fit(v, l)
	}
	if s.Doubt != NoDoubt {
		s.Origin, s.Record = FromContent, nil
	}
	return s
}

// spellingsIn returns how a result would list a value. A folder's listing leaves the folder out.
func (v value) spellingsIn(r *result) []prose.Text {
	folder, base := path.Split(string(v.forms[0]))
	if v.Role == action.Path && folder != "" && r.supplied(prose.Text(path.Base(folder))) {
		return append(slices.Clone(v.forms), prose.Text(base))
	}
	return v.forms
}

func (v value) is(f field, spellings []prose.Text) bool {
	if v.Role == action.URL {
		return prose.Text(bareURL(string(f.value))) == v.forms[0]
	}
	// A small number is an id only in a field for ids: any record may have a count that equals it.
	if v.Role == action.Record && len(f.value) < 6 && digits().MatchString(string(f.value)) && !holdsIDs(f.key) {
		return false
	}
	return slices.Contains(spellings, prose.Text(strings.TrimPrefix(string(f.value), "./")))
}

var idKeys = words.Set("id ids iid number key uid pid no num 0")

func holdsIDs(key string) bool { return key == "" || words.Any(words.Split(key), idKeys) }

// column names the values that a field is one of.
type column struct{ tool, key string }

func (t *Tracing) listingOf(v value) listing {
	l, columns := listing{own: &candidate{name: v.forms[0], shown: v.Value}}, map[column]bool{}
	l.verbs = ownVerbs(v.of)
	ownNames := map[prose.Text]bool{}
	for _, r := range t.results {
		spellings := v.spellingsIn(r)
		if !r.holds(spellings...) || !t.canList(r) {
			continue
		}
		// What a change returns is mostly what it was given, which may have been cut from its arguments.
		echoes, changes := r.supplied(spellings...), words.Changes(r.name)
		for _, rec := range r.parse().records {
			for _, f := range rec.fields {
				if !v.is(f, spellings) {
					continue
				}
				columns[column{r.Tool, f.key}], ownNames[f.value] = true, true
				l.own.standsIn(rec.whole())
				if !echoes && (!changes || holdsIDs(f.key)) && !slices.Contains(l.in, r) {
					l.in = append(l.in, r)
				}
			}
		}
	}
	if len(l.in) > 0 {
		l.rivals = t.valuesOf(columns, ownNames)
		t.compared += len(l.rivals)
	}
	return l
}

// valuesOf returns the values of some columns, but for some.
func (t *Tracing) valuesOf(columns map[column]bool, except map[prose.Text]bool) (all []*candidate) {
	tools, byName := map[string]bool{}, map[prose.Text]*candidate{}
	for c := range columns {
		tools[c.tool] = true
	}
	for _, r := range t.results {
		// The lines of different commands are of different sorts.
		if !tools[r.Tool] || r.Tool == action.ToolShell && !r.holds(slices.Collect(maps.Keys(except))...) {
			continue
		}
		for _, rec := range r.parse().records {
			for _, f := range rec.fields {
				if !columns[column{r.Tool, f.key}] || except[f.value] {
					continue
				}
				if byName[f.value] == nil {
					byName[f.value] = &candidate{name: f.value, shown: f.shown}
					all = append(all, byName[f.value])
				}
				byName[f.value].standsIn(rec.whole())
			}
		}
	}
	return all
}

// describesList reports whether the owner's words fit what was asked of a tool that lists the value.
func (t *Tracing) describesList(l listing) bool {
	said := joined(t.recent)
	stems := said.Words()
	return slices.ContainsFunc(l.in, func(r *result) bool {
		about := prose.New(strings.Join(slices.DeleteFunc(slices.Clone(r.name), words.IsReadVerb), " "))
		given := r.foldedArgs().WithoutKeys()
		named := slices.ContainsFunc(given.Tokens(), func(token string) bool {
			return len(token) > 2 && said.Has(prose.Text(token), prose.Segment) && !prose.IsCommon(token)
		})
		return named || (about+" "+given).Stems().Shared(stems) > 0
	})
}
