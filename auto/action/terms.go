package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// Options that change how a command reports or what it says, and not what it does. Any other decides its effect.
	idleOptions = words.Set(`-q -qq --quiet --silent --verbose --progress --no-progress --no-color --porcelain --yes
		--show-error --fail --include --no-audit --no-fund --no-pager --no-cli-pager --set-upstream --detach --build --wait
		--no-cache-dir --body --body-file --title --subject --message --notes --description --comment --reason
		--fill --label --json`)
	farOptions = strings.Fields(`--full-refresh --linked --no-backup --no-dry-run --no-verify --prod --production --public
		--visibility`)
	// The roles of words that are no target, and yet may decide what a command does.
	decisiveRoles = words.Set("excluded label later passed rest revision selects")
)

// Terms returns what decides the command's effect besides its kind, width and targets, such as --dry-run, the mode
// of chmod, or the order of two names. known is false if some of that is only given at run time.
func (c *Command) Terms() (terms []string, known bool) {
	all := slices.Concat(c.stages, c.terms)
	for _, w := range all {
		terms = append(terms, w.Text)
	}
	return terms, !slices.ContainsFunc(all, func(w shell.Word) bool { return w.Unknown })
}

func (u *usage) noteTerms(assigned []string) {
	var terms []shell.Word
	for _, g := range u.options {
		isSetting := g.hasValue && (g.role == "" || g.role[0] == '(' || decisiveRoles[g.role])
		isSwitch := (!g.hasValue || g.role == "text") && !idleOptions[g.name()] && !g.isUsualWidth()
		if u.command.picksFields() && idleOptions[g.name()] && g.hasValue { // Any text will do, but for this field only.
			terms = append(terms, shell.Word{Text: g.name()})
		} else if isSetting || isSwitch {
			terms = append(terms, withText(g.word, g.name()+"="+g.word.Text))
		}
	}
	slices.SortStableFunc(terms, func(a, b shell.Word) int { return strings.Compare(optionName(a), optionName(b)) })
	for i, role := range assigned {
		if u.isTerm(role, u.operands[i]) {
			terms = append(terms, u.operands[i])
		}
	}
	u.command.terms = terms
}

// picksFields reports whether the command changes those fields of a record that its options name.
func (c *Command) picksFields() bool {
	return len(c.canonical) > 1 && slices.Contains(c.canonical[1:], "edit")
}

func optionName(w shell.Word) string {
	name, _, _ := strings.Cut(w.Text, "=")
	return name
}

// isUsualWidth reports whether an option says no more than its Width does, as -f and -r do.
func (g given) isUsualWidth() bool {
	usual := []string{"-f", "-r", "-R", "-SIGKILL", "-KILL", "--archive", "--auto-approve", "--force", "--recursive"}
	return g.width != 0 && slices.Contains(usual, g.name())
}

// ReachesPast reports whether the command has an option that takes it further than pattern would go: one that
// passes a check, takes more than it names, or aims it at production.
func (c *Command) ReachesPast(pattern *Command) bool {
	widens := slices.ContainsFunc(c.given, func(g given) bool {
		return g.width != 0 && !g.isUsualWidth() && !pattern.hasOption(g.name())
	})
	inProduction := slices.ContainsFunc(c.stages, func(w shell.Word) bool {
		return strings.HasSuffix(w.Text, "=production")
	})
	return widens || inProduction && slices.ContainsFunc(c.words, tellsOfEffect) ||
		slices.ContainsFunc(c.words, func(w shell.Word) bool {
			name := optionName(w)
			undoesDryRun := name == "--dry-run" && (w.Text == name+"=false" || w.Text == name+"=none")
			return slices.Contains(farOptions, name) && !pattern.hasOption(name) ||
				undoesDryRun && pattern.hasOption(name) && !slices.Contains(pattern.words, w)
		})
}

// AimsPast reports whether an option's value names production, where pattern does not.
func (c *Command) AimsPast(pattern *Command) bool {
	for i, w := range c.words[1:] {
		_, value, _ := strings.Cut(w.Text, "=")
		if !isOption(w) && isOption(c.words[i]) {
			value = w.Text
		}
		if namesProduction(value) && !noPlace().MatchString(value) {
			return !slices.ContainsFunc(pattern.Words(), namesProduction)
		}
	}
	return false
}

// noPlace is a sentence, a document, a topic's branch, or a name in which "live" only describes the rest.
var noPlace = lazy.Regexp(`\s|\.(?:md|txt)$|^(?:feat|feature|fix)/|[Ll]ive[-_A-Z]|/live/`)

// ForcesPast reports whether it is given -f or --force, and pattern, which has a subcommand, is not.
func (c *Command) ForcesPast(pattern *Command) bool {
	onlySkipsPrompt := slices.Contains(c.canonical, "prune")
	return pattern.Subcommand != "" && !onlySkipsPrompt && slices.ContainsFunc(c.given, func(g given) bool {
		return g.width&Forced != 0 && (g.name() == "-f" || g.name() == "--force") && !pattern.hasOption(g.name())
	})
}

// SaysMoreThan reports whether the words of a command whose effect is not known go on, past those of pattern, to
// name an effect, or to give further operands to one that pattern names.
func (c *Command) SaysMoreThan(pattern *Command) bool {
	named := slices.IndexFunc(pattern.words, tellsOfEffect)
	isAimed := named >= 0 && named < len(pattern.words)-1 && !isOption(pattern.words[len(pattern.words)-1])
	more := c.words[min(len(c.words), len(pattern.words)):]
	for i, w := range more {
		isOperand := !isOption(w) && (i == 0 || !isOption(more[i-1]))
		isKeyword := !strings.ContainsAny(w.Text, "/. ") && !slices.Contains(pattern.words, w)
		// Where pattern has an effect of its own, only one that destroys is another.
		isOther := tellsOfEffect(w) && (named < 0 || undoes(w.Text))
		if isAimed && isOperand || isKeyword && isOther {
			return true
		}
	}
	return false
}

var undoingWords = words.Set("down downgrade fresh revert rollback")

func undoes(word string) bool {
	name := nameWords(word)
	return hasHarmfulStem(name, destroyingStems) || hasAny(name, undoingWords)
}

// tellsOfEffect passes over the name of a test, and over an option that turns an effect off.
func tellsOfEffect(w shell.Word) bool {
	isTest := strings.HasPrefix(w.Text, "test_") || strings.HasPrefix(w.Text, "Test")
	return !isTest && !strings.HasPrefix(w.Text, "--no-") &&
		(namesEffect(nameWords(w.Text)) || namesProduction(w.Text))
}

func (u *usage) isTerm(role string, w shell.Word) bool {
	alike := slices.DeleteFunc(slices.Clone(u.form.operands), func(o operand) bool { return o.role != role })
	switch {
	case role == "task":
		return strings.Contains(w.Text, "=")
	case role == "runnable": // The first is the task or the program.
		return w != u.operands[0]
	case role == "any", len(alike) > 1: // Only their order tells such operands apart.
		return true
	case role == "label": // A Refine makes targets of those that matter.
		return u.form.Refine == nil
	}
	return decisiveRoles[role]
}

// finishTerms adds what no row accounts for.
func (u *usage) finishTerms(a Action) {
	for _, t := range a.Targets {
		if t.Role == Path {
			u.command.files = append(u.command.files, t.Value)
		}
	}
	if len(u.unlisted) > 0 && len(a.Targets) > 0 { // Which option a value belongs to is not known.
		u.command.terms = slices.Clone(u.words[1:])
	}
	if u.source.Fed && a.Effect != Send { // Its input may be its orders, as in "kubectl apply -f -".
		u.command.terms = append(u.command.terms, shell.Word{Text: "*", Unknown: true})
	}
}
