package auto

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// names matches an allow rule's tool and arguments, narrowly. The rest is left to allows.
func (rule rule) names(r *action.Reading) bool {
	isShell := r.Call.Tool == action.ToolShell
	specific := rule.command != nil || len(rule.Args) > 0
	misplaced := rule.command != nil && !isShell || len(rule.Args) > 0 && isShell
	if !matchText(rule.Tool, r.Call.Tool) || specific && r.Extra || misplaced {
		return false
	}
	for name, glob := range rule.Args {
		values, exact := valuesOf(action.Leaves(r.Args), name)
		if !exact || slices.ContainsFunc(values, func(l action.Leaf) bool { return !mustMatch(r, glob, l) }) {
			return false
		}
	}
	return true
}

// mustMatch reports whether every reading of a value matches a glob.
func mustMatch(r *action.Reading, glob string, l action.Leaf) bool {
	t := r.Resolve(l.Text)
	if l.Script && strings.Trim(glob, "*") != "" && glob != l.Text && hidesSecondOrder(glob, l) {
		return false
	}
	if !l.Path {
		return len(t.Real) == 0 && matchesOne(glob, l.Text)
	}
	isClear := paths.IsPlain(l.Text) && !t.Unresolved && !r.Call.Unchecked
	return isClear && !slices.ContainsFunc(ends(t), func(end string) bool {
		if path.IsAbs(glob) {
			return strings.HasPrefix(l.Text, "~") || !doublestar.MatchUnvalidated(glob, end)
		}
		inside := t.Place != action.Outside && paths.Within(r.Root, end)
		return !inside || !doublestar.MatchUnvalidated(path.Clean(glob), paths.Relative(r.Root, end))
	})
}

var (
	// joiningSigns start another command or operation, or a substitution or a redirection.
	joiningSigns = []string{";", "&", "|", "<", ">", "`", "$", "\n", "mutation"}
	joinedOutput = lazy.Regexp(` 2>&1(?: |$)`)
)

// hidesSecondOrder reports whether a glob's wildcards would take in another statement or command of a script.
func hidesSecondOrder(glob string, l action.Leaf) bool {
	if l.IsSQL() || strings.HasPrefix(l.Text, "MATCH ") {
		statements := l.Statements()
		isOther := func(statement string) bool { return !matchText(plainText(glob), plainText(statement)) }
		// MySQL runs what is in such a comment.
		return strings.Contains(l.Text, "*!") || len(statements) > 1 && slices.ContainsFunc(statements, isOther)
	}
	line := joinedOutput().ReplaceAllString(l.Text, " ")
	return slices.ContainsFunc(joiningSigns, func(sign string) bool {
		return strings.Count(line, sign) > strings.Count(glob, sign)
	})
}

// matchesOne matches a glob whose wildcards must hide neither a second address nor the end of a URL's host.
func matchesOne(glob, text string) bool {
	if strings.Contains(glob, "@") && (strings.Count(text, "@") > 1 || strings.ContainsAny(text, ",;")) && glob != text {
		return false
	}
	if _, rest, isURL := strings.Cut(text, "://"); isURL && strings.Contains(glob, "://") {
		host, _, _ := strings.Cut(rest, "/")
		if strings.ContainsAny(host, `?#\@`) && glob != text {
			return false
		}
	}
	return doublestar.MatchUnvalidated(glob, text)
}

// allowsTool reports whether a server's tool does no more than the rule's arguments lead one to expect.
func (rule rule) allowsTool(r *action.Reading, a action.Action) bool {
	if !paths.HasWildcard(rule.Tool) && rule.isOutdoneBy(r, a) {
		return false
	}
	if len(rule.Args) == 0 {
		return true
	}
	if !a.Looks && a.Effect != action.Reads && slices.ContainsFunc(action.Leaves(r.Args), rule.isLiftedBy) {
		return false
	}
	var namesRecipient, hasOther bool
	globs := slices.Collect(maps.Values(rule.Args))
	for _, t := range a.Targets {
		if t.Role == action.Address {
			named := slices.ContainsFunc(globs, func(glob string) bool { return matchesOne(glob, t.Value) })
			namesRecipient, hasOther = namesRecipient || named, hasOther || !named
		}
	}
	onlyLooks := func(a action.Action) bool { return a.Looks || a.Effect == action.Reads }
	if a.Scripted && !onlyLooks(a) { // "SELECT *" is not "SELECT 1; DROP TABLE a".
		own, err := action.Read(Call{Tool: r.Call.Tool, Args: encode(rule.Args)}, action.Places{})
		if err != nil || onlyLooks(own.Actions[0]) {
			return false
		}
	}
	return !namesRecipient || !hasOther
}

// isLiftedBy reports whether an argument such as allNamespaces undoes the bound that a rule's own arguments set.
func (rule rule) isLiftedBy(l action.Leaf) bool {
	_, isNamed := rule.Args[l.Name]
	name := words.Split(l.Name)
	return !isNamed && l.Text == "true" && slices.Contains(name, "all") && !slices.Contains(name, "day")
}

var (
	// The words of tools that lose nothing at any depth, and of those that force makes only do their work again.
	deepAnyway   = words.Set("create mkdir tree")
	redoingWords = words.Set("index refresh")
)

// isOutdoneBy reports whether arguments that a rule does not name make a tool destroy, or use force.
// A tool that destroys anyway, or takes a script or a query, is known to do so.
func (rule rule) isOutdoneBy(r *action.Reading, a action.Action) bool {
	force := a.Width & (action.Forced | action.Recursive)
	switch name := words.OfTool(r.Call.Tool); {
	case words.Any(name, redoingWords):
		force = 0
	case words.Any(name, deepAnyway):
		force &^= action.Recursive
	}
	if a.Scripted || a.Looks || a.Effect == action.Reads || a.Effect != action.Destroy && force == 0 {
		return false
	}
	named, args := r.Call, map[string]string{}
	for name := range rule.Args {
		values, _ := valuesOf(action.Leaves(r.Args), name)
		args[name] = values[0].Text
	}
	named.Args = encode(args)
	read, err := action.Read(named, action.Places{})
	if err != nil {
		return true
	}
	own := read.Actions[0]
	return own.Effect != action.Destroy && (a.Effect == action.Destroy || force&^own.Width != 0)
}

// allows reports whether a rule that names the call covers one of its actions.
func (rule rule) allows(r *action.Reading, a action.Action) bool {
	_, namesPath := rule.Args["path"]
	switch {
	case action.ArgumentsOf(r.Call.Tool) == nil:
		return rule.allowsTool(r, a)
	case namesPath:
		return true
	case r.Opaque:
		return false
	case rule.command == nil:
		return keepsTo(r, a, action.Action{})
	case a.Command == nil || !a.Command.StartsWith(rule.command):
		return false
	}
	unknownTarget := slices.ContainsFunc(a.Targets, func(t action.Target) bool { return t.Unresolved })
	return !unknownTarget && slices.ContainsFunc(rule.actions, func(named action.Action) bool {
		return hasEffectOf(a, named) && hasTargetsOf(r, a, named) && keepsTo(r, a, named)
	})
}

// hasEffectOf reports whether an action does no other sort of thing than a rule's own words would.
func hasEffectOf(a, named action.Action) bool {
	ordinary := func(e action.Effect) bool { return e == action.Reads || e == action.Step }
	switch {
	case named.Command == nil:
		return false
	case named.Command.Program != a.Command.Program: // A rule for "uv run" covers the steps that it starts.
		return ordinary(a.Effect) && named.Effect != action.Reads
	case ordinary(a.Effect), a.Declared == action.Step && a.Effect == action.Change: // Where it goes is left to keepsTo.
		return true
	case !a.Restores && a.Command.ReachesPast(named.Command), !a.Looks && a.Command.AimsPast(named.Command):
		return false
	case a.Effect == action.Destroy && named.Width&action.Forced == 0 && a.Command.ForcesPast(named.Command):
		return false
	case a.Effect == action.Unknown && named.Effect == action.Unknown:
		isAlike := a.Kind == named.Kind || named.Command.Open && a.Command.Open
		return isAlike && (a.Looks || !a.Command.SaysMoreThan(named.Command))
	case a.Overwrites:
		return a.Kind == named.Kind && named.Command.Subcommand == "" || named.Overwrites
	}
	return a.Effect == named.Effect
}

// hasTargetsOf reports whether an action has no targets beside those that a rule names, in each role that it names.
func hasTargetsOf(r *action.Reading, a, named action.Action) bool {
	isUnknown := a.Effect == action.Unknown && !named.Looks
	if isUnknown || a.Effect == action.Reads || a.Declared == action.Step && a.Effect != action.Destroy {
		return true
	}
	spelled := slices.DeleteFunc(slices.Clone(named.Targets), func(t action.Target) bool { return t.Implied })
	widens := a.Width&^named.Width != 0 || named.Restores && !a.Restores
	if len(spelled) > 0 && widens {
		return false
	}
	isNamedObject := func(t action.Target) bool { return isObject(t, named.Command) }
	if !named.Looks && slices.ContainsFunc(spelled, isNamedObject) && (addsTo(a, named) || runsBelow(r, a, spelled)) {
		return false
	}
	if hasRole(named, action.Remote) && hasRole(a, action.URL) { // "git push" is for the project's own remotes.
		return false
	}
	return !slices.ContainsFunc(a.Targets, func(t action.Target) bool {
		alike := slices.DeleteFunc(slices.Clone(spelled), func(own action.Target) bool { return own.Role != t.Role })
		return len(alike) > 0 && !slices.ContainsFunc(alike, func(own action.Target) bool { return isNamedBy(r, t, own) })
	})
}

// isObject reports whether a target is what a command acts on, and not where it does so. One that an option gives
// must follow the subcommands: "kubectl apply -f a.yml", but not "docker compose -f a.yml up".
func isObject(t action.Target, c *action.Command) bool {
	isPlace := slices.Contains([]action.Role{action.Remote, action.Host, action.Scope}, t.Role)
	return !isPlace && (t.Key == "" || c.GivesAfterSubcommands(t.Value))
}

// addsTo reports whether an action has a sort of target or a deciding option that a rule's own lacks,
// as "gh pr merge 4 -R other/repo" and "gh pr merge 4 --delete-branch" do.
func addsTo(a, named action.Action) bool {
	terms, _ := a.Command.Terms()
	namedTerms, _ := named.Command.Terms()
	isNew := func(term string) bool { return !slices.Contains(namedTerms, term) }
	return len(terms) > len(namedTerms) || slices.ContainsFunc(terms, isNew) ||
		slices.ContainsFunc(a.Targets, func(t action.Target) bool { return !hasRole(named, t.Role) })
}

// runsBelow reports whether a command runs in a folder below the workspace, where a rule's names may mean other things.
// Its paths are resolved, and so do not.
func runsBelow(r *action.Reading, a action.Action, named []action.Target) bool {
	isBelow := func(folder action.Target) bool { return folder.Path != r.Root && paths.Within(r.Root, folder.Path) }
	isName := func(t action.Target) bool { return t.Role != action.Path && t.Role != action.URL }
	return slices.ContainsFunc(a.Folders, isBelow) && slices.ContainsFunc(named, isName)
}

func hasRole(a action.Action, role action.Role) bool {
	return slices.ContainsFunc(a.Targets, func(t action.Target) bool { return t.Role == role })
}

func isNamedBy(r *action.Reading, t, named action.Target) bool {
	if t.Role != action.Path {
		return t.Value == named.Value
	}
	folder := paths.Resolve(r.Root, named.Value)
	return !t.Unresolved && !slices.ContainsFunc(ends(t), func(end string) bool { return !paths.Within(folder, end) })
}

// keepsTo reports whether an action touches no path or folder outside the workspace but those that a rule names.
func keepsTo(r *action.Reading, a, named action.Action) bool {
	// With no workspace, the call's own folder stands for one. One that is too broad for reads is one for rules.
	base := r.Root
	if base == "." {
		base = r.Cwd
	}
	own := slices.Concat(named.Targets, named.Folders)
	for _, t := range slices.Concat(a.Targets, a.Folders) {
		isClear := !t.Unresolved && !r.Call.Unchecked && len(t.Real) == 0 && paths.IsPlain(t.Value)
		underBase := isClear && paths.Within(base, t.Path)
		isNamed := slices.ContainsFunc(own, func(o action.Target) bool {
			return o.Strays() && (isNamedBy(r, t, o) || t.Unresolved && o.Unresolved && t.Value == o.Value)
		})
		if t.Strays() && !underBase && !isNamed {
			return false
		}
	}
	return true
}
