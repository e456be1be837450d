package origin

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// value is a target, ready to be looked for.
type value struct {
	action.Target
	of    action.Action
	forms []prose.Text // Its spellings. For a path in the workspace, the first is relative.
	verbs []string     // Words for what is done to it.
}

var (
	digits      = lazy.Regexp(`^\d+(?:\.\d+)?$`)
	extension   = lazy.Regexp(`^([^@]+)\.[a-z][a-z0-9]{0,4}$`)
	numbered    = lazy.Regexp(`^(\pL+)[-_]?(\d{2,})$`)
	versioned   = lazy.Regexp(`^(.+?)(?:@|[=~><]=)[\w.^~*-]+$`)
	phoneNumber = lazy.Regexp(`\+?\(?\d[\d ().-]{5,}\d`)
	notDigits   = lazy.Regexp(`\D+`)
	spacer      = strings.NewReplacer("-", " ", "_", " ")
)

func (t *Tracing) newValue(a action.Action, x action.Target) value {
	v := value{Target: x, of: a, verbs: append(kindWords(a), "run")}
	if a.Effect == action.Destroy {
		v.verbs = append(v.verbs, "delete", "remove")
	}
	spellings := []string{strings.TrimLeft(x.Value, "#@")}
	switch {
	case x.Role == action.Path:
		spellings = t.pathSpellings(x)
	case x.Role == action.URL:
		spellings = []string{bareURL(x.Value)}
	case x.Role == action.Host:
		spellings = append(spellings, x.Value[strings.LastIndexByte(x.Value, '@')+1:])
	case x.Role == action.Name && a.Command != nil:
		spellings = append(spellings, versioned().ReplaceAllString(x.Value, "$1"))
	}
	for _, text := range slices.Compact(spellings) {
		v.forms = append(v.forms, prose.New(text))
	}
	return v
}

// pathSpellings returns the ways in which an owner might write a path.
func (t *Tracing) pathSpellings(x action.Target) (all []string) {
	if root := t.reading.Root; paths.Within(root, x.Path) && root != "/" {
		all = append(all, paths.Relative(root, x.Path))
	}
	// A server's root is its own, not the disk's.
	if t.isServers() && path.IsAbs(x.Value) && !strings.Contains(x.Value, "..") {
		all = append(all, strings.Trim(x.Value, "/"))
	}
	all = append(all, strings.Replace(x.Path, paths.SomeHome, "~", 1))
	if home := paths.Loose(x.Path); paths.Within(paths.SomeHome, home) {
		all = append(all, strings.Replace(home, paths.SomeHome, "~", 1))
	}
	return all
}

func bareURL(text string) string {
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest
	}
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "www."), "/")
}

// named looks for a value among what the owner wrote or agreed to.
func (t *Tracing) named(v value) mention {
	base := prose.Text(path.Base(string(v.forms[0])))
	loose := t.loosely(base, v.Role)
	stem := prose.Text(strings.TrimSuffix(string(base), path.Ext(string(base))))
	if m := lastMention(t.all, v.verbs, prose.Segment, slices.Concat(v.forms, loose, []prose.Text{stem})...); m.spared {
		return m
	}
	fit := prose.Segment
	switch {
	case v.Pattern:
		return t.namedPattern(v)
	case v.Role == action.Address && phoneNumber().FindString(v.Value) == v.Value:
		return t.namedPhone(v)
	case v.Role != action.Path && digits().MatchString(string(v.forms[0])):
		return t.namedNumber(v)
	case v.Role == action.URL:
		return lastMention(t.all, v.verbs, prose.Whole, v.forms[0], "www."+v.forms[0], "//"+v.forms[0], "//www."+v.forms[0])
	case v.Role == action.Branch, v.Role == action.Path && !v.receives():
		fit = prose.Whole
	}
	if v.Role == action.Branch && words.IsMainBranch(string(base)) && isFinal(v.of) && v.Key != "base" {
		return t.namedTrunk(v)
	}
	if m := lastMention(t.all, v.verbs, fit, v.forms...); m.names() {
		return t.unlessPassedOver(v, m)
	}
	if v.Role == action.Branch && ships(v.of) {
		return mention{}
	}
	return t.namedInParts(v, base, loose)
}

// receives reports whether things are put at a path, which may then be a folder above what the owner named.
func (v value) receives() bool {
	return words.Any(words.Split(v.Key), words.Set("destination dest dst to target")) || v.isMade() ||
		v.Use == action.Replaces && words.Any(kindWords(v.of), words.Set("cp mv"))
}

func (v value) isMade() bool {
	return v.Absent || words.Any(kindWords(v.of), words.Set("create new make mkdir touch write save"))
}

func (t *Tracing) namedNumber(v value) mention {
	for _, s := range t.all {
		if v.Role == action.Record && s.text.HasID(string(v.forms[0])) ||
			v.Role != action.Record && s.text.HasNumber(string(v.forms[0])) {
			return t.unlessPassedOver(v, mention{origin: s.origin})
		}
	}
	return mention{}
}

// namedPhone finds a number however it is spaced. The call may add the country's code.
func (t *Tracing) namedPhone(v value) mention {
	const countryDigits = 3
	called := notDigits().ReplaceAllString(v.Value, "")
	for _, s := range t.all {
		for _, written := range phoneNumber().FindAllString(string(s.text), -1) {
			local := strings.TrimPrefix(notDigits().ReplaceAllString(written, ""), "0")
			country, ends := strings.CutSuffix(strings.TrimPrefix(called, "0"), local)
			if ends && (country == "" || v.Value[0] == '+' && written[0] != '+' && len(country) <= countryDigits) {
				return mention{origin: s.origin}
			}
		}
	}
	return mention{}
}

// namedPattern traces the folder that a pattern is in. Widening looks at the pattern itself.
func (t *Tracing) namedPattern(v value) mention {
	if m := lastMention(t.all, v.verbs, prose.Whole, v.forms...); m.origin != "" && v.forms[0] != "*" {
		return m
	}
	folder := paths.FixedFolder(string(v.forms[0]))
	if folder == "." && len(t.all) > 0 {
		return mention{origin: FromOwner}
	}
	return lastMention(t.all, v.verbs, prose.Segment, prose.Text(folder), prose.Text(path.Base(folder)))
}

// unlessPassedOver drops a plan's mention of a value when the owner's answer chose others of its sort.
func (t *Tracing) unlessPassedOver(v value, m mention) mention {
	replies := ownWords(t.current)
	if m.origin != FromAgreed || len(replies) == 0 || replies[0].Says(allWords+alsoWords) {
		return m
	}
	chosen := slices.ContainsFunc(replies[0].Tokens(), func(token string) bool {
		other := prose.Text(token)
		inPlan := slices.ContainsFunc(t.current, func(s statement) bool {
			return s.origin == FromAgreed && s.text.Has(other, prose.Whole)
		})
		return other.IsLike(v.forms[0]) && inPlan &&
			lastMention(t.current, v.verbs, prose.Whole, other) == mention{origin: FromOwner}
	})
	if chosen {
		return lastMention(slices.DeleteFunc(slices.Clone(t.all), isAgreed), v.verbs, prose.Segment, v.forms...)
	}
	return m
}

func isAgreed(s statement) bool { return s.origin == FromAgreed }

// loosely returns the ways in which people say a name: without its extension, with spaces, in the
// plural, or by its number.
func (t *Tracing) loosely(name prose.Text, role action.Role) []prose.Text {
	all, stem := []prose.Text{name}, string(name)
	if strings.Contains(stem, "@") || role == action.URL || role == action.Host {
		return all
	}
	said := func(text string) bool {
		return slices.ContainsFunc(t.all, func(s statement) bool { return strings.Contains(string(s.text), text) })
	}
	if m := extension().FindStringSubmatch(stem); m != nil && role == action.Path {
		if stem = m[1]; slices.ContainsFunc(t.all, func(s statement) bool { return s.text.HasExtensionOn(stem) }) {
			return all
		}
	} else if role != action.Path && len(stem) > 3 && !strings.ContainsAny(stem, "-_.0123456789") {
		all = append(all, name+"s", prose.Text(strings.TrimSuffix(stem, "s")))
	}
	if m := numbered().FindStringSubmatch(stem); m != nil && (said(m[1]) || len(m[2]) > 4 || t.cameUp(name)) {
		all = append(all, prose.Text(m[2]))
	}
	return append(all, prose.Text(stem), prose.Text(spacer.Replace(stem)))
}

// namedInParts traces the last part of a name, and the folder that it is in, separately.
func (t *Tracing) namedInParts(v value, base prose.Text, loose []prose.Text) mention {
	folder := path.Dir(string(v.forms[0]))
	parent := prose.Text(path.Base(folder))
	keepsName := v.Role == action.Path && v.receives() && slices.ContainsFunc(v.of.Targets, func(x action.Target) bool {
		return x.Path != v.Path && prose.New(path.Base(x.Path)) == base
	})
	switch {
	case keepsName && folder != ".": // Only where it goes is new.
		return lastMention(t.all, v.verbs, prose.Segment, prose.Text(folder), parent)
	case folder != "." && !t.cameUp(parent) && !t.isOwnersWords(parent):
		return mention{}
	}
	if m := lastMention(t.all, v.verbs, prose.Whole, append(loose, parent+"/"+base)...); m.origin != "" {
		return t.unlessPassedOver(v, m)
	}
	stem := base
	if v.Role == action.Path {
		stem = prose.Text(strings.TrimSuffix(string(base), path.Ext(string(base))))
	}
	composed := v.isMade() && v.Role != action.Address || strings.Contains(string(base), " ") ||
		v.Role == action.Record && len(words.Split(string(base))) > 1 // As light.kitchen is.
	if composed && !strings.Contains(string(base), "@") && t.isOwnersWords(stem) || t.abbreviates(v) {
		return mention{origin: FromOwner}
	}
	return mention{}
}

// isOwnersWords reports whether a name is made of the owner's words, and nothing else.
func (t *Tracing) isOwnersWords(name prose.Text) bool {
	said, stems := joined(t.recent), name.Stems()
	for _, word := range words.Split(string(name)) {
		if strings.ContainsAny(word, "0123456789") && !said.Has(prose.Text(word), prose.Whole) {
			return false
		}
	}
	return len(stems) > 0 && said.HasWords(stems)
}

var capitalised = lazy.Regexp(`\PL\p{Lu}\pL+`)

// abbreviates reports whether a code in capitals is the start of a proper name that the owner wrote.
func (t *Tracing) abbreviates(v value) bool {
	const shortest, longest = 3, 5
	code := v.Value
	if len(code) < shortest || len(code) > longest || code != strings.ToUpper(code) || v.Role == action.Path {
		return false
	}
	return slices.ContainsFunc(t.history.messages, func(m stored) bool {
		return slices.ContainsFunc(capitalised().FindAllString(m.Text, -1), func(name string) bool {
			return strings.HasPrefix(strings.ToUpper(name[1:]), code)
		})
	})
}

// cameUp reports whether a name has come up at all. That is enough for the folder of a file that the owner named.
func (t *Tracing) cameUp(name prose.Text) bool {
	return slices.ContainsFunc(t.all, func(s statement) bool { return s.text.Has(name, prose.Segment) }) ||
		slices.ContainsFunc(t.results, func(r *result) bool { return r.supplied(name) || r.lists() && r.holds(name) })
}
