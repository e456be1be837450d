package auto

import (
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/internal/lazy"
)

// match is how surely a deny or ask rule applies to a call.
type match int

const (
	noMatch  match = iota
	mayMatch       // It might, in a part of the call that cannot be made out.
	matches
)

// ruling is a rule that bears on a call. An allow rule does if it names the call's tool and arguments.
type ruling struct {
	rule
	match match
}

type rulings []ruling

func (p *Policy) rulings(r *action.Reading) (all rulings) {
	for _, rule := range p.rules {
		found := noMatch
		if rule.Action != actionAllow {
			found = rule.restricts(r)
		} else if rule.names(r) {
			found = matches
		}
		if found != noMatch {
			all = append(all, ruling{rule, found})
		}
	}
	return all
}

// memberRulings is what the rules say about one person's call.
type memberRulings struct {
	deny, ask match
	approvals []Approval
	allows    []rule
}

func (all rulings) forMemberOf(groups []string) (own memberRulings) {
	for _, r := range all {
		switch {
		case r.exempts(groups):
		case r.Action == actionDeny:
			own.deny = max(own.deny, r.match)
		case r.Action == actionAllow:
			own.allows = append(own.allows, r.rule)
		case r.Approval.Approvers == "":
			own.ask = max(own.ask, r.match)
		case !slices.Contains(own.approvals, r.Approval): // Even if it only might match: the requester must not decide that.
			own.approvals = append(own.approvals, r.Approval)
		}
	}
	return own
}

func (r Rule) exempts(groups []string) bool {
	return r.UnlessIn != "" && slices.Contains(groups, r.UnlessIn)
}

// asks says why the rules want a card, if they do.
func (own memberRulings) asks() (Finding, bool) {
	if own.ask == matches {
		return Finding{Kind: AskRule}, true
	}
	return Finding{Kind: MayMatchRule}, own.ask == mayMatch || own.deny == mayMatch
}

// Denies reports whether a deny rule refuses the call to a member of some groups. Arguments that
// cannot be read are refused.
func (p *Policy) Denies(c Call, places action.Places, groups []string) bool {
	if !slices.ContainsFunc(p.rules, func(r rule) bool { return r.Action == actionDeny }) {
		return false
	}
	read, err := action.Read(c, places)
	return err != nil || p.rulings(read).forMemberOf(groups).deny == matches
}

// Approvals returns the votes that the rules ask for before the call runs for a member of some groups.
func (p *Policy) Approvals(c Call, places action.Places, groups []string) []Approval {
	if !slices.ContainsFunc(p.rules, func(r rule) bool { return r.Approval.Approvers != "" }) {
		return nil
	}
	read, err := action.Read(c, places)
	if err != nil { // Such a call was refused when it was submitted.
		return nil
	}
	return p.rulings(read).forMemberOf(groups).approvals
}

// RefusesTool reports whether a deny rule refuses every call of a tool to a member of some groups.
func (p *Policy) RefusesTool(tool string, groups []string) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool {
		outright := r.Action == actionDeny && r.command == nil && len(r.Args) == 0
		return outright && !r.exempts(groups) && r.restrictsTool(tool)
	})
}

// restrictsTool also takes the name of a server for all its tools.
func (r Rule) restrictsTool(tool string) bool {
	glob, name := paths.Fold(r.Tool), paths.Fold(tool)
	return matchText(glob, name) || action.ArgumentsOf(glob) == nil && strings.HasPrefix(name, glob+".")
}

// restricts matches a deny or ask rule, broadly.
func (rule rule) restricts(r *action.Reading) match {
	if rule.command != nil {
		return rule.restrictsCommands(r)
	}
	found := noMatch
	if rule.restrictsTool(r.Call.Tool) {
		found = matches
		for name, glob := range rule.Args {
			found = min(found, rule.restrictsArgument(r, name, glob))
		}
	}
	return max(found, rule.restrictsFiles(r), rule.restrictsAddresses(r))
}

var (
	unknownHost = lazy.Regexp(`^\w+://(?:[^/]*@)?[^/:]*\*`)
	fixedStart  = lazy.Regexp(`^(?:\w+://)?([^*?{\[]*)`)
)

// mayBecome reports whether a URL that is only partly known may be one that a glob stands for.
func mayBecome(url, glob string) bool {
	start := func(text string) string { return paths.Fold(fixedStart().FindStringSubmatch(text)[1]) }
	return unknownHost().MatchString(url) || start(glob) != "" && overlap(start(glob), start(url))
}

// restrictsAddresses makes a rule on the URL of fetch hold for the commands that ask for it.
func (rule rule) restrictsAddresses(r *action.Reading) (found match) {
	glob, onURL := rule.Args["url"]
	if !onURL || r.Call.Tool != action.ToolShell || !matchText(paths.Fold(rule.Tool), action.ToolFetch) {
		return noMatch
	}
	for _, a := range r.Actions {
		for _, t := range a.Targets {
			if !strings.Contains(t.Value, "://") {
				t.Value = "http://" + t.Value
			}
			if t.Role == action.URL && matchesPart(glob, action.Leaf{Text: t.Value}) {
				return matches
			}
			if t.Role == action.URL && t.Unresolved && mayBecome(t.Value, glob) {
				found = mayMatch
			}
		}
	}
	return found
}

func matchesPart(glob string, value action.Leaf) bool {
	glob = plainText(glob)
	return slices.ContainsFunc(value.Parts(), func(part string) bool { return matchText(glob, plainText(part)) })
}

func (rule rule) restrictsCommands(r *action.Reading) match {
	resembles := func(c *action.Command) bool {
		return c.Resembles(rule.command) || rule.script != nil && c.RunsScript() && c.Resembles(rule.script)
	}
	switch {
	case r.Call.Tool != action.ToolShell && slices.ContainsFunc(r.Line().Commands, resembles):
		return mayMatch
	case r.Call.Tool != action.ToolShell:
		return noMatch
	case slices.ContainsFunc(r.Commands, resembles):
		return matches
	case r.Unreadable || r.Opaque:
		return mayMatch
	case slices.ContainsFunc(r.Commands, func(c *action.Command) bool { return c.MayResemble(rule.command) }):
		return mayMatch
	}
	return noMatch
}

const maxRuledValues = 2000 // Of one argument, that are tried as paths.

func (rule rule) restrictsArgument(r *action.Reading, name, glob string) (found match) {
	leaves := action.Leaves(r.Args)
	values, _ := valuesOf(leaves, name)
	if mayHoldNested(r, leaves, name, glob) || mayBeRenamed(r, leaves, name, glob) {
		found = mayMatch
	}
	if name == "command" || name == "cmd" {
		for _, c := range r.Line().Commands {
			values = append(values, action.Leaf{Text: strings.Join(c.Words(), " "), Prose: true})
		}
	}
	files := withTilde(glob)
	for i, value := range values {
		if matchesPart(glob, value) {
			return matches
		}
		switch {
		case i >= maxRuledValues,
			value.Script && r.Call.Tool != action.ToolShell && matchesPart(glob, value.WithBareNames()):
			found = max(found, mayMatch)
		case value.Path:
			found = max(found, rule.restrictsArgumentsFile(r, files, value.Text))
		case !value.Prose:
			found = max(found, restrictsPath(r, glob, r.Resolve(value.Text)))
		}
	}
	return found
}

var (
	withoutJoints = strings.NewReplacer("_", "", "-", "")
	inShort       = strings.NewReplacer("repository", "repo", "organization", "org", "database", "db",
		"command", "cmd", "environment", "env")
	namingEnd = lazy.Regexp(`([^.])(?:id|key|name|slug)?s?$`)
)

// plainName spells channel, channels and channelId alike.
func plainName(name string) string {
	return "." + inShort.Replace(namingEnd().ReplaceAllString(withoutJoints.Replace(paths.Fold(name)), "$1"))
}

// mayBeRenamed reports whether a server's tool has a rule's value under a like name: deeper down, in another
// spelling or number, or as any path for "path".
func mayBeRenamed(r *action.Reading, leaves []action.Leaf, name, glob string) bool {
	if action.ArgumentsOf(r.Call.Tool) != nil {
		return false
	}
	wanted, wantsQuery := plainName(name), slices.Contains([]string{"query", "sql", "statement"}, name)
	return slices.ContainsFunc(leaves[:min(len(leaves), maxRuledValues)], func(l action.Leaf) bool {
		if name == "path" && l.Path {
			return restrictsFile(r, withTilde(glob), r.Resolve(l.Text)) != noMatch
		}
		isCopy := name == "to" && strings.HasSuffix(paths.Fold(l.Name), "cc")
		return (isCopy || wantsQuery && l.IsSQL() || strings.HasSuffix(plainName(l.Name), wanted)) && matchesPart(glob, l)
	})
}

// mayHoldNested reports whether a document that is given as text, such as a manifest, may hold a name's value.
func mayHoldNested(r *action.Reading, leaves []action.Leaf, name, glob string) bool {
	name, glob = paths.Fold(name), plainText(glob)
	first, _, isDotted := strings.Cut(name, ".")
	key := name[strings.LastIndexByte(name, '.')+1:]
	if !isDotted && action.ArgumentsOf(r.Call.Tool) != nil {
		return false
	}
	return slices.ContainsFunc(leaves, func(l action.Leaf) bool {
		if !isDotted {
			return (!l.Prose || strings.Contains(l.Text, "kind:")) && givesValue(plainText(l.Text), key, glob)
		}
		before, rest, hasKey := strings.Cut(plainText(l.Text), key)
		isInside := strings.HasPrefix(name, paths.Fold(l.Name)+".") || strings.Contains(before, first)
		return hasKey && isInside && matchText("*"+strings.Trim(glob, "*")+"*", rest)
	})
}

// givesValue reports whether a document gives a key, anywhere, a value that a glob matches.
func givesValue(document, key, glob string) bool {
	return slices.ContainsFunc(strings.Split(document, key)[1:], func(rest string) bool {
		rest, isKey := strings.CutPrefix(strings.TrimLeft(rest, `"'`), ":")
		value, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		value, _, _ = strings.Cut(value, ",")
		return isKey && matchText(glob, strings.Trim(value, `"'}`))
	})
}

// plainText folds case, gives every run of white space one spelling, and drops the mark before a channel's name.
func plainText(text string) string {
	return strings.Join(strings.Fields(paths.Fold(strings.TrimPrefix(text, "#"))), " ")
}
