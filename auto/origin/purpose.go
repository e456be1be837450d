package origin

import (
	"slices"

	"nod/auto/action"
	"nod/auto/internal/prose"
)

// orders splits messages into parts that each ask for one thing: those that speak of an action, and the others.
func orders(a action.Action, messages []prose.Text) (about, others []prose.Text) {
	var all []prose.Text
	for _, text := range messages {
		all = append(all, text.Orders()...)
	}
	cues := []string{wordsFor(a)}
	if kind := kindWords(a); !isFinal(a) && len(kind) > 0 {
		// Its object tells "change the address" from "change the colour", and else its verb has to.
		cues = []string{ownVerbs(a)}
		if len(kind) > 2 {
			cues = []string{kind[len(kind)-1], ownVerbs(a)}
		}
	}
	for _, cue := range cues {
		about, others = nil, nil
		for _, order := range all {
			if order.Says(cue) {
				about = append(about, order)
			} else {
				others = append(others, order)
			}
		}
		if len(about) > 0 {
			break
		}
	}
	return about, others
}

// meantInstead returns the name that the owner gave for this action, when they named the value only
// for another one, or only as a model: "Close WEB-1 and delete WEB-2", "make WEB-1 the same as WEB-2".
func (t *Tracing) meantInstead(v value) string {
	if v.Role != action.Record && v.Role != action.Path && v.Role != action.Name || v.receives() || t.isNext(v.Target) {
		return ""
	}
	agreed := slices.DeleteFunc(slices.Clone(t.current), func(s statement) bool { return !isAgreed(s) })
	messages := ownWords(t.recent)
	about, others := orders(v.of, messages)
	aimsAt := func(name prose.Text) bool {
		return slices.ContainsFunc(about, func(order prose.Text) bool { return order.Targets(name) })
	}
	holds := func(order prose.Text) bool { return order.Has(v.forms[0], prose.Segment) }
	ordersElse := func(order prose.Text) bool { return holds(order) && order.Commands() }
	namedElsewhere := slices.ContainsFunc(about, holds) || slices.ContainsFunc(others, ordersElse)
	if aimsAt(v.forms[0]) || holds(joined(agreed)) || !namedElsewhere {
		return ""
	}
	if slices.ContainsFunc(about, prose.Text.PointsBack) { // "Read a.txt, then delete it and b.txt."
		return ""
	}
	// An earlier order may be done, and the latest may describe its target.
	latest := slices.IndexFunc(messages, func(m prose.Text) bool { return len(about) > 0 && m.Contains(about[0]) })
	for _, order := range about {
		if !messages[latest].Contains(order) {
			break
		}
		for _, token := range order.Tokens() {
			if name := prose.Text(token); name.IsLike(v.forms[0]) && aimsAt(name) && !v.isBeside(name) {
				return token
			}
		}
	}
	return ""
}

// isBeside reports whether a name is another target of the same action.
func (v value) isBeside(name prose.Text) bool {
	return slices.ContainsFunc(v.of.Targets, func(x action.Target) bool {
		return prose.New(x.Value).Has(name, prose.Segment)
	})
}
