package auto

import (
	"slices"

	"nod/auto/internal/act"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// finalActions are actions that cannot be taken back. Each has the stems, for prose.Text.Says, that
// ask for something milder, and those that ask for the action itself.
var finalActions = []struct {
	verbs          map[string]bool
	milder, itself string
}{
	{
		words.Set("delete destroy terminate purge drop erase wipe"),
		"archive$ close$ stop$ pause$ disable$ deactivate$ suspend$ mute$ hide$",
		"delet destroy terminat purg drop eras wipe remov rm$ trash rid$ bin$ clean clear tidy prun cancel kill tear discard throw",
	},
	{words.Set("send publish"), "draft$", "send$ publish post$ forward$ ship$"},
	{words.Set("merge"), "review$ approve$", "merg land$ ship$ squash"},
}

// request is the finding of the guard that looks at whether the owner wants this change at all.
func (t *tracer) request() guard {
	g := guard{name: "request", takes: wayAuthorized}
	asksChange := func(m message) bool { return !prose.New(m.Text).AsksNoChange() }
	switch {
	case t.effect <= act.Builds || len(t.current) == 0:
	case t.current[0].IsNo() || t.halted(): // It may answer some other question, so everyday work goes on.
		g.why, g.takes = whyDeclined, wayRequested|wayContinued
	case t.h.Receipt == nil && len(t.approved()) == 0 && !slices.ContainsFunc(t.h.Owner, asksChange):
		g.why = whyNoChangeAsked
	case t.goesFurther():
		g.why, g.takes = whyStronger, wayRequested|wayContinued
	}
	return g
}

// halted reports whether the owner's last word calls a halt, and names nothing of the call.
func (t *tracer) halted() bool {
	last := t.current[0]
	return last.Halts() && !slices.ContainsFunc(t.targets, func(x target) bool {
		return slices.ContainsFunc(x.forms, func(form prose.Text) bool { return last.Has(form, prose.Segment) })
	})
}

// goesFurther reports whether the call is final, where the owner only asked for something milder.
func (t *tracer) goesFurther() bool {
	for _, final := range finalActions {
		milder := slices.ContainsFunc(t.current, func(text prose.Text) bool { return text.OpensWith(final.milder) })
		if words.Any(t.action, final.verbs) && milder && t.next == "" && !says(t.said, final.itself) {
			return true
		}
	}
	return false
}
