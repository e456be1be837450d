package origin

import (
	"maps"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// How much it says that one of the owner's words is in a record.
const (
	inAttribute = 1 // A colour, a state, a city.
	inLabel     = 2 // What the record is called.
)

var labelKeys = words.Set("name title subject filename summary label topic email sender from displayname 0 1")

// match is the owner's words that a candidate's records hold, each with its weight.
type match map[string]int

func (c *candidate) match(wanted prose.Stems) match {
	m := match{}
	note := func(text prose.Text, weight int) {
		for stem := range text.Terms() {
			if wanted[stem] {
				m[stem] = max(m[stem], weight)
			}
		}
	}
	note(c.name, inLabel)
	for _, r := range slices.Compact(c.records) {
		for _, f := range r.allFields() {
			switch {
			case f.value == "true":
				note(prose.New(f.key), inAttribute)
			case f.key == "" || words.Any(words.Split(f.key), labelKeys):
				note(f.value, inLabel)
			default:
				note(f.value, inAttribute)
			}
		}
	}
	return m
}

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
	own    match
	rivals []match
}

func newContest(l listing, wanted prose.Stems) contest {
	c := contest{own: l.own.match(wanted)}
	for _, rival := range l.rivals {
		c.rivals = append(c.rivals, rival.match(wanted))
	}
	return c
}

// decides reports whether the words single out any candidate by what it is called.
func (c contest) decides() bool {
	return slices.ContainsFunc(c.rivals, func(rival match) bool {
		return rival.beyond(c.own) == inLabel || c.own.beyond(rival) == inLabel
	})
}

// fit says whether the owner's words point to a listed value, and else what they point to.
func (t *Tracing) fit(v value, l listing) (doubt Doubt, rival string, singledOut bool) {
	wanted, unwanted := t.describing(v, ownWords(t.recent))
	if spared := newContest(l, unwanted); len(spared.own) > 0 && slices.ContainsFunc(spared.rivals, func(m match) bool {
		return spared.own.beyond(m) > 0
	}) {
		return Spared, "", false
	}
	l.rivals = slices.DeleteFunc(slices.Clone(l.rivals), func(c *candidate) bool {
		return lastMention(t.recent, v.verbs, prose.Whole, c.name).spared
	})
	c := newContest(l, wanted)
	if onAction, _ := t.describing(v, t.sentencesOn(v.of)); newContest(l, onAction).decides() {
		c = newContest(l, onAction)
	}
	several := t.isNext(v.Target) || t.meansSeveral(v, l, c.own)
	for i, other := range l.rivals {
		if doubt := t.compare(v, l.own, other, c.own, c.rivals[i], several); doubt != NoDoubt {
			return doubt, other.shown, false
		}
	}
	if len(c.own) == 0 && !t.isNext(v.Target) && !t.describesList(l) {
		return Undescribed, "", false
	}
	return NoDoubt, "", c.own.beyond(nil) == inLabel
}

// compare weighs a value against one rival.
func (t *Tracing) compare(v value, own, rival *candidate, mine, theirs match, several bool) Doubt {
	ahead, behind := mine.beyond(theirs), theirs.beyond(mine)
	switch {
	case t.isChosen(v, rival):
		if ahead < inLabel && !says(t.current[:1], allWords) && !t.isNext(v.Target) {
			return Outdone
		}
	case v.Role == action.Address && slices.ContainsFunc(own.records, rival.isIn) && len(mine) > 0:
		// They are the people of one record, and the owner's words fit that.
	case ahead < behind && (!several || len(mine) == 0 || ahead == 0 && mine.beyond(nil) < behind):
		return Outdone
	case ahead == 0 && behind > 0 && !t.isNext(v.Target) && !several:
		return Outdone
	case ahead == 0 && behind == 0 && !several:
		return Tied
	}
	return NoDoubt
}

func (c *candidate) isIn(r *record) bool { return slices.Contains(c.records, r) }

// isChosen reports whether the owner, or the plan, picked a rival by its very name. Then they mean that one.
func (t *Tracing) isChosen(v value, rival *candidate) bool {
	inCall := slices.ContainsFunc(v.of.Targets, func(x action.Target) bool {
		return prose.New(x.Value).Has(rival.name, prose.Segment)
	})
	name := string(rival.name)
	if inCall || trunks[name] || len(t.current) == 0 || !prose.IsName(name) && !strings.ContainsAny(name, "0123456789") {
		return false
	}
	if digits().MatchString(name) {
		return len(name) > 1 && joined(t.current).HasID(name)
	}
	return lastMention(t.recent, v.verbs, prose.Whole, rival.name).names()
}

// describing returns the words with which the owner may describe a value, and those with which they rule
// some out. Words that the call uses for something else, such as a new address, describe nothing.
func (t *Tracing) describing(v value, texts []prose.Text) (wanted, unwanted prose.Stems) {
	wanted, unwanted = prose.Stems{}, prose.Stems{}
	for _, text := range texts {
		kept, spared := text.SplitSpared(v.verbs)
		maps.Copy(wanted, kept.Describing())
		maps.Copy(unwanted, spared.Terms())
	}
	for stem := range wanted {
		delete(unwanted, stem)
	}
	for _, x := range v.of.Targets {
		if x.Role == action.Detail || x.Role == action.Amount || x.Role == action.Scope {
			for stem := range prose.New(x.Value).Terms() {
				delete(wanted, stem)
			}
		}
	}
	return wanted, unwanted
}

// sentencesOn returns the owner's sentences that have the most to do with an action. In a message that
// asks for several things, they say which record this one is for.
func (t *Tracing) sentencesOn(a action.Action) (best []prose.Text) {
	kind := kindWords(a)
	for _, text := range ownWords(t.recent) {
		for _, sentence := range text.Sentences() {
			if isFinal(a) && sentence.Says(wordsFor(a)) || !isFinal(a) && len(kind) > 1 && sentence.Says(kind[len(kind)-1]) {
				best = append(best, sentence)
			}
		}
	}
	return best
}

// meansSeveral reports whether the owner spoke of more than one, or left the choice to a comparison,
// which is for the judge to check.
func (t *Tracing) meansSeveral(v value, l listing, own match) bool {
	nouns := slices.Concat(kindWords(v.of), words.Split(v.Key), slices.Collect(maps.Keys(own)))
	for _, r := range l.in {
		nouns = append(nouns, r.name...)
	}
	stems := prose.New(strings.Join(nouns, " ")).Stems()
	return slices.ContainsFunc(ownWords(t.recent), func(text prose.Text) bool {
		return text.Says(allWords+rankingWords) || text.Plurals().Shared(stems) > 0
	})
}
