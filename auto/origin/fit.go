package origin

import (
	"maps"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// fit says whether the owner's words point to a listed value, and else what they point to.
func (t *Tracing) fit(v value, l listing) (doubt Doubt, rival string, singledOut bool) {
	wanted, unwanted := t.describing(v, ownWords(t.recent))
	if spared := newContest(l, unwanted); spared.lead > 0 {
		return Spared, "", false
	}
	l.rivals = slices.DeleteFunc(slices.Clone(l.rivals), func(c *candidate) bool {
		return lastMention(t.recent, v.verbs, prose.Whole, c.name).spared
	})
	if chosen := t.chosenByLabel(v, l); slices.Contains(chosen, l.own) {
		return NoDoubt, "", true
	} else if len(chosen) > 0 && !t.isNext(v.Target) && !says(t.current, allWords) {
		return Outdone, chosen[0].shown, false
	}
	c := newContest(l, wanted)
	// In a message that asks for several things, the part about this action says which record it is for.
	about, others := orders(v.of, ownWords(t.recent))
	onAction, _ := t.describing(v, about)
	namesRival := slices.ContainsFunc(l.rivals, func(rival *candidate) bool {
		return slices.ContainsFunc(about, func(order prose.Text) bool { return order.Targets(rival.name) })
	})
	if narrower := newContest(l, onAction); narrower.decides() || namesRival {
		c = narrower
	}
	several := t.isNext(v.Target) || t.meansSeveral(v, l, c.own) || ordersSeveral(v, about, others)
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

// chosenByLabel returns the candidates that a pick or an accepted plan calls by a label which no other has.
// People are shown titles, not ids. If the owner's own words of this turn point to some, those decide.
func (t *Tracing) chosenByLabel(v value, l listing) (chosen []*candidate) {
	accepted := slices.DeleteFunc(slices.Clone(t.current), func(s statement) bool { return !s.accepted })
	if len(accepted) == 0 || v.Role == action.Address { // A sender can call themselves by any words of a plan.
		return nil
	}
	replies := ownWords(t.current)
	if wanted, _ := t.describing(v, replies[:min(1, len(replies))]); newContest(l, wanted).decides() {
		return nil
	}
	all := append([]*candidate{l.own}, l.rivals...)
	bearer := map[prose.Text]*candidate{} // Nil for a label that several have.
	for _, c := range all {
		for _, label := range c.labels() {
			if first, taken := bearer[label]; taken && first != c {
				bearer[label] = nil
			} else {
				bearer[label] = c
			}
		}
	}
	return slices.DeleteFunc(all, func(c *candidate) bool {
		return !slices.ContainsFunc(c.labels(), func(label prose.Text) bool {
			return bearer[label] == c && len(label.Describing()) > 0 &&
				lastMention(accepted, v.verbs, prose.Whole, label).names()
		})
	})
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
			if c.ofFields(a.list).beyond(nil) == inLabel || a == b && c.ofRecord(a).beyond(nil) == inLabel {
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
	if isWord || v.isBeside(rival.name) || words.IsMainBranch(name) || len(t.current) == 0 {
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

// ordersSeveral reports whether the order for an action, or else the only one, has a plural for its object.
// That says nothing of who is to get it.
func ordersSeveral(v value, about, others []prose.Text) bool {
	others = slices.DeleteFunc(others, func(order prose.Text) bool { return order == "" })
	if len(about) == 0 && len(others) == 1 {
		about = others
	}
	return v.Role != action.Address && slices.ContainsFunc(about, prose.Text.ActsOnSeveral)
}

// meansSeveral reports whether the owner spoke of more than one, or left the choice to a comparison,
// which is for the judge to check.
func (t *Tracing) meansSeveral(v value, l listing, own match) bool {
	nouns := slices.Concat(kindWords(v.of), words.Split(v.Key), slices.Collect(maps.Keys(own)))
	for _, r := range l.in {
		nouns = append(append(nouns, r.name...), string(r.foldedArgs().WithoutKeys()))
	}
	stems := prose.New(strings.Join(nouns, " ")).Stems()
	var names prose.Text
	for _, label := range l.own.labels() {
		names += label + "\n"
	}
	return slices.ContainsFunc(ownWords(t.recent), func(text prose.Text) bool {
		return text.Says(allWords+emptyWords+rankingWords) || text.Plurals(names).Shared(stems) > 0
	})
}
