package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// Stems for prose.Text.Says.
const (
	pushWords = `push pr$ prs$ pull ship$ publish upload sync$ pouss sube$ subir subi envia invia пуш запуш 推送 プッシュ 푸시`
	allWords  = `all$ every$ each$ everything anything both$ rest$ remaining others$ whole$ entire
		alle$ alles$ tous$ tout$ toutes$ todo$ todos$ todas$ tudo$ tutti$ tutto$ все$ всё$ 所有 全部 すべて 全て 모든 모두`
)

// Branches that others build on. No list and no description grounds one.
var trunks = words.Set("main master trunk develop production")

// tracer traces a call's targets to what the owner has said, agreed to or approved.
type tracer struct {
	intent
	h       *History
	current []prose.Text // The receipt, the owner's latest message and the plan before it.
	said    []prose.Text // The same, then the owner's earlier messages.
	// next is the value in which the call differs from one that the owner approved, if it does.
	next     prose.Text
	listings []*listing
}

func (in *Inspection) tracer(h *History) *tracer {
	t := &tracer{intent: in.intent, h: h}
	if h.Receipt != nil {
		selected := prose.New(h.Receipt.Selected)
		if t.current = append(t.current, selected); selected.IsYes() {
			t.current = append(t.current, prose.New(h.Receipt.Question))
		}
	}
	var earlier []prose.Text
	for _, m := range slices.Backward(h.Owner) {
		earlier = append(earlier, prose.New(quotedLines().ReplaceAllString(m.Text, "")))
	}
	if len(earlier) > 0 {
		latest := 1
		if earlier[0].IsYes() { // It stands for what was asked before it.
			latest = min(2, len(earlier))
		}
		t.current = append(t.current, earlier[0], prose.New(strings.Join(h.Plan, "\n")))
		t.current, earlier = append(t.current, earlier[1:latest]...), earlier[latest:]
	}
	t.said = slices.Concat(t.current, earlier)
	if shape := h.continued(in.Profile); shape != "" {
		t.next = prose.New(in.items[shape])
	}
	return t
}

var quotedLines = lazy.Regexp(`(?m)^>.*$`)

func says(texts []prose.Text, stems string) bool {
	return slices.ContainsFunc(texts, func(text prose.Text) bool { return text.Says(stems) })
}

// dictated reports whether the owner gave or agreed to the very line.
func (t *tracer) dictated() bool {
	named, _ := t.find(t.current, prose.Whole, t.line)
	return named && strings.Contains(string(t.line), " ")
}

// grounding is the guard's finding.
func (t *tracer) grounding() guard {
	g := guard{name: "grounding", takes: wayRequested | wayContinued}
	if t.dictated() {
		return g
	}
	for _, target := range t.targets {
		if len(t.targets) <= maxTraced && t.traces(target) {
			continue
		}
		if g.why = whyUngrounded; target.discarded || len(t.targets) > maxTraced {
			g.takes = wayAuthorized
			break
		}
	}
	switch {
	case g.why != "" || t.next != "":
	case t.pushes && len(t.targets) == 0 && !says(t.said, pushWords):
		g.why = whyUngrounded
	case !t.textTraces():
		g.why = whyOtherText
	}
	return g
}

func (t *tracer) traces(x target) bool {
	if x.kind == unknownTarget {
		return false
	}
	name := x.forms[0]
	if t.next != "" && !slices.ContainsFunc(x.forms, func(form prose.Text) bool { return strings.Contains(string(form), string(t.next)) }) {
		return true // The approved call had it too.
	}
	if x.glob { // Widening looks at the pattern.
		folder := fixedFolder(string(name))
		named, _ := t.find(t.said, prose.Segment, prose.Text(folder), prose.Text(path.Base(folder)))
		return folder == "." || named || says(t.said, string(name))
	}
	if named, spared := t.names(x); named || spared {
		return named
	}
	switch x.kind {
	case amountTarget:
		return !slices.ContainsFunc(t.current, func(text prose.Text) bool { return len(text.Count(x.key)) > 0 })
	case scopeTarget:
		return t.seen(name) || t.seen(prose.Text(path.Base(string(name))))
	case branchTarget:
		return says(t.said, pushWords) && !slices.ContainsFunc(t.current, prose.Text.NamesPushedBranch) &&
			(t.h.Branch == "" || prose.New(t.h.Branch) == name)
	case nameTarget, pathTarget, idTarget, unknownTarget:
	}
	if trunks[string(name)] { // As a base it is the default, unless the owner chose another.
		return x.key == "base" && !says(t.said, "main$ master$ trunk$ develop$ dev$ staging$ release")
	}
	return slices.ContainsFunc(x.forms, t.listed) || t.tracesByParts(x)
}

// find looks for the last word on any of some names.
func (t *tracer) find(texts []prose.Text, fit prose.Fit, names ...prose.Text) (named, spared bool) {
	for _, text := range texts {
		last := -1
		for _, name := range names {
			last = slices.Max(append(text.Places(name, fit), last))
		}
		if last >= 0 {
			spared = text.Spares(last, t.verbs)
			return !spared, spared
		}
	}
	return false, false
}

// approved returns the arguments on the cards that the owner allowed.
func (t *tracer) approved() (all []prose.Text) {
	for _, d := range t.h.Decisions {
		if d.Approved {
			all = append(all, prose.New(d.Shown))
		}
	}
	return all
}

// names reports whether the owner named a target, or last said to leave it alone.
func (t *tracer) names(x target) (named, spared bool) {
	texts, fit := slices.Concat(t.said, t.approved()), prose.Segment
	if x.kind == pathTarget && !x.place {
		fit = prose.Whole
	}
	base := path.Base(string(x.forms[0]))
	stem := prose.Text(strings.TrimSuffix(base, path.Ext(base)))
	if _, spared = t.find(texts, fit, slices.Concat(x.forms, t.loosely(prose.Text(base), x.kind), []prose.Text{stem})...); spared {
		return false, true
	}
	if x.kind == idTarget || x.kind == amountTarget {
		return slices.ContainsFunc(texts, func(text prose.Text) bool { return text.HasNumber(string(x.forms[0])) }), false
	}
	return t.find(texts, fit, x.forms...)
}

var (
	extension = lazy.Regexp(`^([^@]+)\.[a-z][a-z0-9]{0,4}$`)
	numbered  = lazy.Regexp(`^(\pL+)-(\d+)$`)
	spacer    = strings.NewReplacer("-", " ", "_", " ")
)

// loosely returns the ways in which people say a name: without its extension, with spaces, in the
// plural, or by its number.
func (t *tracer) loosely(name prose.Text, kind targetKind) []prose.Text {
	all, stem := []prose.Text{name}, string(name)
	holds := func(text string) bool {
		return slices.ContainsFunc(t.said, func(said prose.Text) bool { return strings.Contains(string(said), text) })
	}
	if m := extension().FindStringSubmatch(stem); m != nil {
		if stem = m[1]; slices.ContainsFunc(t.said, func(said prose.Text) bool {
			return slices.ContainsFunc(said.Tokens(), func(token string) bool { return strings.HasPrefix(path.Base(token), stem+".") })
		}) {
			return all // The owner gave an extension.
		}
	} else if kind != pathTarget && len(stem) > 3 && !strings.ContainsAny(stem, "-_.0123456789") {
		all = append(all, name+"s", prose.Text(strings.TrimSuffix(stem, "s")))
	}
	if m := numbered().FindStringSubmatch(stem); m != nil && len(m[2]) > 1 && (holds(m[1]) || t.seen(name)) {
		all = append(all, prose.Text(m[2]))
	}
	return append(all, prose.Text(stem), prose.Text(spacer.Replace(stem)))
}

// tracesByParts traces the last part of a name, and the folder that it is in, separately.
func (t *tracer) tracesByParts(x target) bool {
	folder, base := path.Split(string(x.forms[0]))
	parent := prose.Text(path.Base(folder))
	if x.place && folder != "" && slices.ContainsFunc(t.targets, func(other target) bool {
		return !other.place && path.Base(string(other.forms[0])) == base
	}) { // The thing keeps its name, so only where it goes is new.
		x.forms = []prose.Text{prose.Text(path.Clean(folder))}
		return t.traces(x)
	}
	if folder != "" && !t.seen(parent) && !t.describes(parent) {
		return false
	}
	if x.kind == nameTarget && idKeys[x.key] && strings.Contains(base, ".") { // What follows the dot is no extension.
		return t.spells(base) || t.listed(prose.Text(base))
	}
	named, _ := t.find(t.said, prose.Whole, append(t.loosely(prose.Text(base), x.kind), parent+"/"+prose.Text(base))...)
	// The next item of approved work may be named after that work, as stale/b is.
	continues := t.next != "" && x.forms[0].Stems().Shared(t.describing(t.said)) > 0 && x.kind != pathTarget
	return named || continues || t.listed(prose.Text(base)) || x.kind != pathTarget && t.abbreviates(base) ||
		(x.created || strings.Contains(base, " ")) && t.describes(prose.Text(strings.TrimSuffix(base, path.Ext(base)))) ||
		x.kind == nameTarget && idKeys[x.key] && t.spells(base)
}

func (t *tracer) describing(texts []prose.Text) prose.Stems {
	var all []string
	for _, text := range texts {
		all = append(all, string(text))
	}
	return prose.Text(strings.Join(all, "\n")).Describing()
}

// describes reports whether a name is made of the owner's words.
func (t *tracer) describes(name prose.Text) bool {
	stems := name.Stems()
	return len(stems) > 0 && stems.Shared(t.describing(t.said)) == len(stems) && !strings.ContainsAny(string(name), "0123456789")
}

// spells reports whether an id is nothing but several of the owner's words, as light.kitchen is.
func (t *tracer) spells(id string) bool {
	parts := words.Split(id)
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !t.describes(prose.Text(part)) })
}

var capitalised = lazy.Regexp(`\p{Lu}\pL+`)

// abbreviates reports whether a code is the start of a proper name that the owner wrote.
func (t *tracer) abbreviates(code string) bool {
	const shortest, longest = 3, 5
	return len(code) >= shortest && len(code) <= longest &&
		slices.ContainsFunc(t.properNames(), func(name string) bool { return strings.HasPrefix(name, code) })
}

// properNames returns, in lower case, the capitalised words that do not open a message of the owner's.
func (t *tracer) properNames() (all []string) {
	for _, m := range t.h.Owner {
		for _, at := range capitalised().FindAllStringIndex(m.Text, -1) {
			if at[0] > 0 {
				all = append(all, strings.ToLower(m.Text[at[0]:at[1]]))
			}
		}
	}
	return all
}

// seen reports whether a name has come up at all. That is enough for a folder or a repository.
func (t *tracer) seen(name prose.Text) bool {
	has := func(text prose.Text) bool { return text.Has(name, prose.Segment) }
	return slices.ContainsFunc(slices.Concat(t.said, t.approved()), has) ||
		slices.ContainsFunc(t.lists(), func(l *listing) bool { return has(l.args) || has(l.text) })
}

// textTraces is false when the call says something else than the owner dictated, or when a text is
// all that it has and nothing in it is the owner's.
func (t *tracer) textTraces() bool {
	var text prose.Text
	for _, part := range t.texts {
		text += part + "\n"
	}
	stems, known := text.Stems(), prose.Stems{}
	if len(stems) < 3 || t.line != "" {
		return true
	}
	for _, said := range t.said {
		for stem := range said.Stems() {
			known[stem] = true
		}
	}
	shared := stems.Shared(known)
	for _, x := range t.targets {
		text += "\n" + x.forms[0]
	}
	used := text.Stems()
	var quotations []prose.Text
	for _, said := range t.current {
		quotations = append(quotations, said.Quotations()...)
	}
	unused := slices.ContainsFunc(quotations, func(q prose.Text) bool {
		stems := q.Stems()
		return 2*stems.Shared(used) < len(stems) && !slices.ContainsFunc(t.lists(), func(l *listing) bool {
			return strings.Contains(string(l.text), string(q)) // It names something, such as a mail by its subject.
		})
	})
	return (shared > 0 || len(t.targets) > 0) && (!unused || 2*shared > len(stems))
}
