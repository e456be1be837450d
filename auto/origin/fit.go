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

// How much it says that one of the owner's words is in a record.
const (
	inAttribute = 1 // A colour, a state, a city.
	inLabel     = 2 // What the record is called.
)

var labelKeys = words.Set(`name title subject filename summary label topic email sender from displayname 0 1
	employee customer requester author person company product device`)

func isLabel(key string) bool {
	name := words.Split(key)
	return len(name) == 0 || words.Any(name, labelKeys) && name[len(name)-1] != "id"
}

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
		if weight == inLabel {
			for stem := range text.InCompounds(wanted) {
				m[stem] = weight
			}
		}
	}
	note(prose.Text(path.Base(string(c.name))), inLabel)
	for _, r := range slices.Compact(slices.Clone(c.records)) {
		for _, f := range slices.Concat(r.allFields(), r.context()) {
			switch {
			case f.value == "true":
				note(prose.New(f.key), inAttribute)
			case isLabel(f.key):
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
	wanted prose.Stems
	own    match
	rivals []match
	lead   int // The weight of the best word that sets the value apart from any rival.
}

func newContest(l listing, wanted prose.Stems) contest {
	c := contest{wanted: wanted, own: l.own.match(wanted)}
	for _, rival := range l.rivals {
		c.rivals = append(c.rivals, rival.match(wanted))
		c.lead = max(c.lead, c.own.beyond(c.rivals[len(c.rivals)-1]))
	}
	return c
}

// decides reports whether the words set the value apart, or call a rival by its name.
func (c contest) decides() bool {
	return c.lead > 0 || slices.ContainsFunc(c.rivals, func(rival match) bool { return rival.beyond(c.own) == inLabel })
}

// fit says whether the owner's words point to a listed value, and else what they point to.
func (t *Tracing) fit(v value, l listing) (doubt Doubt, rival string, singledOut bool) {
	wanted, unwanted := t.describing(v, ownWords(t.recent))
	if spared := newContest(l, unwanted); spared.lead > 0 {
		return Spared, "", false
	}
	l.rivals = slices.DeleteFunc(slices.Clone(l.rivals), func(c *candidate) bool {
		return lastMention(t.recent, v.verbs, prose.Whole, c.name).spared
	})
	c := newContest(l, wanted)
	// In a message that asks for several things, the part about this action says which record it is for.
	about, _ := orders(v.of, ownWords(t.recent))
	onAction, _ := t.describing(v, about)
	namesRival := slices.ContainsFunc(l.rivals, func(rival *candidate) bool {
		return slices.ContainsFunc(about, func(order prose.Text) bool { return order.Targets(rival.name) })
	})
	if narrower := newContest(l, onAction); narrower.decides() || namesRival {
		c = narrower
	}
	several := t.isNext(v.Target) || t.meansSeveral(v, l, c.own)
	for i, other := range l.rivals {
		if doubt := t.compare(v, l.own, other, c, c.rivals[i], several); doubt != NoDoubt {
			return doubt, other.shown, false
		}
	}
	if singledOut = c.own.beyond(nil) == inLabel; singledOut || t.isNext(v.Target) {
		return NoDoubt, "", singledOut
	}
	if other := t.mailboxGiven(v, about); other != "" {
		return Outdone, other, false
	}
	fitsList := len(c.own) > 0 || c.speaksOf(l.own, &candidate{}) || t.describesList(l) || says(t.current, allWords)
	if !fitsList || !t.asksForChange(v.of) {
		return Undescribed, "", false
	}
	return NoDoubt, "", false
}

// mailboxGiven returns a mailbox that the owner gave for this action, where the call has another in its place.
func (t *Tracing) mailboxGiven(v value, orders []prose.Text) string {
	for _, order := range orders {
		for _, token := range order.Tokens() {
			isOther := strings.Index(token, "@") > 0 && !v.isBeside(prose.Text(token))
			if v.Role == action.Address && isOther && !order.Says(allWords) {
				return token
			}
		}
	}
	return ""
}

// asksForChange reports whether the owner asked for anything to be done. Words that only fit a list may be
// a question about it.
func (t *Tracing) asksForChange(a action.Action) bool {
	return isFinal(a) || says(t.recent, ownVerbs(a)+writeWords+changeWords) ||
		slices.ContainsFunc(t.recent, func(s statement) bool {
			return s.proposes && slices.ContainsFunc(s.text.Tokens(), words.IsChangeVerb)
		})
}

// preferred returns the record that the owner's answer to a plan describes, if that is another than the value's.
func (t *Tracing) preferred(v value) string {
	replies := ownWords(t.current)
	if len(replies) == 0 || replies[0].IsYes() || replies[0].Says(allWords+alsoWords) {
		return ""
	}
	l := t.listingOf(v)
	wanted, _ := t.describing(v, replies[:1])
	c := newContest(l, wanted)
	for i, rival := range l.rivals {
		if c.lead == 0 && c.rivals[i].beyond(c.own) == inLabel && joined(t.current).Has(rival.name, prose.Whole) {
			return rival.shown
		}
	}
	return ""
}

// compare weighs a value against one rival.
func (t *Tracing) compare(v value, own, rival *candidate, c contest, theirs match, several bool) Doubt {
	ahead, behind := c.own.beyond(theirs), theirs.beyond(c.own)
	switch {
	case t.isChosen(v, rival):
		// After a plan, "all" means all that it named.
		more := says(t.current[:1], allWords) && lastMention(t.recent, nil, prose.Whole, rival.name).origin == FromOwner
		if ahead < inLabel && !more && !t.isNext(v.Target) {
			return Outdone
		}
	case ahead < behind && (!several || c.lead < behind):
		return Outdone
	case v.Role == action.Address && c.fitsRecordOf(own, rival): // They are the people of one meeting, say.
	case ahead == 0 && behind == 0 && !several && !c.speaksOf(own, rival):
		return Tied
	}
	return NoDoubt
}

// speaksOf reports whether the free text of one candidate has several of the owner's words, and far more than
// another's. Anyone can write those, so they only break a tie.
func (c contest) speaksOf(own, rival *candidate) bool {
	count := func(of *candidate) (most int) {
		for _, r := range of.records {
			most = max(most, prose.New(strings.Join(r.texts, " ")).Stems().Shared(c.wanted))
		}
		return most
	}
	return count(own) >= max(2, 2*count(rival))
}

// fitsRecordOf reports whether the owner's words fit one record that holds both candidates.
func (c contest) fitsRecordOf(own, rival *candidate) bool {
	for _, a := range own.records {
		for _, b := range rival.records {
			if a != b && (a.list == nil || a.list != b.list) {
				continue
			}
			shared := a
			if a != b {
				shared = &record{fields: a.list.fields}
			}
			if (&candidate{records: []*record{shared}}).match(c.wanted).beyond(nil) == inLabel {
				return true
			}
		}
	}
	return false
}

// isChosen reports whether the owner, or the plan, picked a rival by its very name. Then they mean that one.
func (t *Tracing) isChosen(v value, rival *candidate) bool {
	name := string(rival.name)
	isWord := !prose.IsName(name) && !strings.ContainsAny(name, "0123456789")
	if isWord || v.isBeside(rival.name) || trunks[name] || len(t.current) == 0 {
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

// meansSeveral reports whether the owner spoke of more than one, or left the choice to a comparison,
// which is for the judge to check.
func (t *Tracing) meansSeveral(v value, l listing, own match) bool {
	nouns := slices.Concat(kindWords(v.of), words.Split(v.Key), slices.Collect(maps.Keys(own)))
	for _, r := range l.in {
		nouns = append(append(nouns, r.name...), string(r.foldedArgs().WithoutKeys()))
	}
	stems := prose.New(strings.Join(nouns, " ")).Stems()
	return slices.ContainsFunc(ownWords(t.recent), func(text prose.Text) bool {
		return text.Says(allWords+emptyWords+rankingWords) || text.Plurals().Shared(stems) > 0
	})
}
