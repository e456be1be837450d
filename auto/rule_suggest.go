package auto

import (
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/words"
)

var (
	markingVerbs = words.Set("append bookmark flag label log note pin ping record remember star tag track")
	// A later call of a tool with one of these in its name may be given a URL, or a file to write.
	placeTakingVerbs = words.Set("browse contents download fetch open screenshot snapshot")
)

// NarrowRule returns an allow rule for the call that runs no more than a grant for it would, if there is one.
func (p *Policy) NarrowRule(r *Reading) (rule Rule, ok bool) {
	open := slices.DeleteFunc(slices.Clone(r.Actions), action.Action.ProvesRead)
	g := p.offer(r, ModeAsk)
	if g == nil || len(open) != 1 || g.Folder != "" || g.Width != 0 {
		return Rule{}, false
	}
	a := open[0]
	rule = Rule{Tool: r.Call.Tool, Action: actionAllow}
	if a.Command == nil {
		// A rule for a tool takes any arguments, so the tool's name must tell all that it can do.
		name := words.OfTool(r.Call.Tool)
		onlyMarks := len(name) == 1 && markingVerbs[name[0]] && (a.Effect == action.Unknown || a.Effect == action.Change)
		takesAnyPlace := words.Any(name, placeTakingVerbs)
		return rule, !r.isFixedTool() && !takesAnyPlace && len(g.Pins) == 0 && (a.Looks || onlyMarks) && !a.MayWiden
	}
	isReplaced := func(t action.Target) bool { return t.Use == action.Replaces && a.Command.Subcommand == "" }
	switch {
	case a.Effect == action.Unknown: // More words could follow, and change what it does.
	case a.Effect == action.Step && slices.ContainsFunc(a.Targets, isReplaced): // The rule would replace any file.
	case a.Effect == action.Step:
		rule.Command = a.Kind
	case len(g.Pins) > 0 && !slices.ContainsFunc(a.Targets, func(t action.Target) bool { return t.Implied }):
		rule.Command = strings.Join(a.Command.Words(), " ")
	}
	compiled, err := rule.compile()
	if a.Effect == action.Step && slices.ContainsFunc(compiled.actions, doesHarm) {
		return Rule{}, false // "chmod +x a" is a step, but a rule for "chmod" would run its changes too.
	}
	return rule, err == nil && rule.Command != "" && compiled.allows(r.Reading, a)
}

func doesHarm(a action.Action) bool {
	return a.Effect != action.Step && a.Effect != action.Reads && a.Effect != action.Unknown
}
