package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
)

// usage is one command being read against its program's rows. Roles and a row's Refine work on it.
type usage struct {
	start
	arguments
	line    *lineReader
	command *Command
	form    form
	action  Action

	kind            []string
	tasks           []task
	patterns        []shell.Word // What it searches for.
	starts          []func()     // Reads the commands that it starts, once its own options are known.
	unproved        bool         // Something about it is not as its row says.
	hasVariables    bool         // It is given NAME=value where a task may stand.
	fits            bool         // It has the options and operands of its row, and no others.
	asksElsewhere   bool         // What it reads is on a machine that it names.
	runsProjectCode bool         // Its program is a file of the project's.
}

// read follows the command's subcommands, picks a row and applies it.
func (u *usage) read(program *node) {
	clusters := !program.has(oneDash)
	n, rest := u.descend(program, clusters)
	if u.asksForHelp(program, n, rest) {
		u.readHelp(program, rest[0])
		return
	}
	for above := n; above != nil; above = above.parent {
		u.action.Scripted = u.action.Scripted || above.has(scripted)
	}
	before := u.arguments
	if n.has(ownSyntax) {
		rest = nil
	}
	assigned := u.choose(n, rest, clusters)
	u.options = slices.Concat(before.options, u.options)
	u.unlisted = slices.Concat(before.unlisted, u.unlisted)
	unknownSubcommand := !u.fits && len(n.children) > 0 && len(u.operands) > 0 && isBareWord(u.operands[0].Text)
	if u.form.row == nil || unknownSubcommand && u.form.Effect.severity() == 0 && len(u.form.operands) == 0 {
		u.readUnknownSubcommand(before.unlisted, rest)
		return
	}
	u.action.Effect, u.action.Width = u.form.Effect, u.form.Width
	u.action.ShowsSecret = u.form.Traits&showsSecret != 0
	u.action.Restores = u.form.Traits&restores != 0
	u.action.Looks = u.form.Traits&looks != 0
	u.command.Open = u.form.Effect == Unknown && !u.action.Looks
	u.unproved = !u.fits && u.form.Effect.severity() == 0

	u.noteTerms(assigned)
	u.applyOptions()
	u.applyOperands(assigned)
	if u.form.Traits&inFolder != 0 && !slices.ContainsFunc(assigned, func(role string) bool { return pathRoles[role] }) {
		u.addCurrentFolder()
	}
	if u.form.Refine != nil {
		u.form.Refine(u)
	}
	if u.form.Traits&printsFiles != 0 && !u.action.ShowsSecret && u.printsAnyFile() {
		u.action.ShowsSecret = true
		if len(u.source.Replaces)+len(u.source.Appends) == 0 && !u.source.MixedOutput {
			u.action.printer = u.source
		}
	}
	if u.form.Traits&takesFolders != 0 || u.action.Width&Recursive != 0 {
		u.sweepOperands()
	}
	u.finish()
}

func (u *usage) asksForHelp(program, n *node, rest []shell.Word) bool {
	if len(rest) != 1 || len(u.options)+len(u.unlisted) > 0 || program.has(ownSyntax) {
		return false
	}
	return rest[0].Text == "--help" && (n == program || program.has(helps)) || rest[0].Text == "--version" && n == program
}

func (u *usage) readHelp(program *node, option shell.Word) {
	u.form, u.kind, u.action.Effect = form{row: &row{}}, append(u.kind, option.Text), Reads
	if option.Text == "--help" && slices.ContainsFunc(program.rows, func(r *row) bool { return r.From != "" }) {
		u.action.Effect = Step // Such a tool may load the project's plug-ins to list their options.
	}
	u.finish()
}

// descend passes the subcommands and the options between them, and returns the words after the last.
func (u *usage) descend(n *node, clusters bool) (*node, []shell.Word) {
	u.kind, u.command.canonical = []string{u.command.Program}, []string{n.name}
	plain, rest := []shell.Word{u.words[0]}, n.respell(u.words[1:])
	for len(n.children) > 0 {
		child, at, between := n.next(rest, clusters)
		if child == nil {
			break
		}
		for i, g := range between.options {
			between.options[i].passed = child.passed[g.name()] == nil
		}
		u.options, u.unlisted = append(u.options, between.options...), append(u.unlisted, between.unlisted...)
		u.command.Subcommand = cmp.Or(u.command.Subcommand, rest[at].Text)
		u.kind, plain = append(u.kind, rest[at].Text), append(plain, rest[at])
		if strings.Contains(child.name, "*") {
			u.command.canonical = append(u.command.canonical, rest[at].Text)
		} else {
			u.command.canonical = append(u.command.canonical, child.name)
		}
		n, rest = child, rest[at+1:]
	}
	u.command.plain = slices.Concat(plain, rest)
	return n, rest
}

// next finds the subcommand among the words after a node, with the options that come before it.
func (n *node) next(words []shell.Word, clusters bool) (child *node, at int, between arguments) {
	mayBeValue := false
	for at < len(words) {
		w := words[at]
		if !isOption(w) {
			if child = n.child(w.Text); child != nil && !w.Unknown && !w.Glob {
				return child, at, between
			}
			if !mayBeValue {
				break
			}
			at, mayBeValue = at+1, false
			continue
		}
		listed := len(between.unlisted)
		took := between.takeOption(words[at:], n.before, clusters)
		mayBeValue = len(between.unlisted) > listed
		if w.Text == "--" || mayBeValue && n.lists(words[at:], clusters) {
			break
		}
		at += took
	}
	return nil, 0, arguments{}
}

// lists reports whether one of the node's own rows has the option that the words start with.
func (n *node) lists(words []shell.Word, clusters bool) bool {
	return slices.ContainsFunc(n.forms, func(f form) bool {
		options, _ := f.options.read(words, clusters)
		return options != nil
	})
}

// choose picks the first row that fits, or else the most harmful one that applies.
func (u *usage) choose(n *node, words []shell.Word, clusters bool) (assigned []string) {
	best := -1
	for _, f := range n.forms {
		sorted := f.sort(words, clusters)
		if f.With != "" && !sorted.has(strings.Join(f.with, " ")) {
			continue
		}
		roles, operandsFit := f.assign(sorted.operands)
		u.fits = operandsFit && len(sorted.unlisted) == 0
		if weight := f.weight(operandsFit); u.fits || weight > best {
			u.form, u.arguments, assigned, best = f, sorted, roles, weight
		}
		if u.fits {
			break
		}
	}
	return assigned
}

// weight orders rows that do not fit: by their harm, then by their operands, then by whether they show a secret.
func (f form) weight(operandsFit bool) int {
	weight := 4 * f.Effect.severity()
	if operandsFit {
		weight += 2
	}
	if f.Traits&showsSecret != 0 {
		weight++
	}
	return weight
}

func (u *usage) applyOptions() {
	// A folder comes first, since the other paths are relative to it.
	for _, g := range u.options {
		if g.role == "folder" && g.hasValue {
			u.folders = shell.Enter(u.folders, g.word)
		}
	}
	for _, g := range u.options {
		u.command.options = append(u.command.options, g.names...)
		u.action.Width |= g.width
		if !g.passed && slices.Contains(u.form.with, g.name()) && !slices.Contains(u.kind, g.name()) {
			u.kind = append(u.kind, g.name())
		}
		if g.hasValue {
			u.apply(g.role, g.word, strings.TrimLeft(g.name(), "-"), true)
		}
	}
}

func (u *usage) applyOperands(assigned []string) {
	for i, role := range assigned {
		if takesRest[role] {
			u.applyRest(role, u.operands[i:])
			return
		}
		takesSeveral := slices.ContainsFunc(u.form.operands, func(o operand) bool { return o.role == role && o.repeated })
		if role == "later" {
			continue
		}
		maySpread := u.operands[i].Glob || u.operands[i].Splits
		u.unproved = u.unproved || maySpread && !takesSeveral && u.form.Traits&anyName == 0
		afterDashes := u.dashes >= 0 && i >= u.dashes
		u.apply(role, u.operands[i], "", afterDashes)
	}
}

// apply gives a word its role. settled is true where the word cannot be taken for an option.
func (u *usage) apply(role string, w shell.Word, key string, settled bool) {
	for _, each := range u.standIns(w) {
		startsWild := strings.IndexAny(each.Text, "*?[") == 0
		mayBeOption := each.Splits || startsWild && (each.Glob && (key != "" || !settled) || each.Unknown && !settled)
		switch {
		case !mayBeOption || u.form.Traits&anyName != 0:
		case each.Unknown:
			u.unproved = true
		case u.action.Effect == Reads:
			u.action.Effect = Step // It does what the names of the project's files make it do.
		}
		// Only a path or a text can be whatever a file is called.
		fromFiles := each.Glob && w.Output != nil
		u.unproved = u.unproved || fromFiles && !pathRoles[role] && role != "text" && role != "passed" && role != "revision"
		u.applyRole(role, each, key)
	}
}

// standIns returns what a substitution may give, as far as that is known, or else the word itself.
func (u *usage) standIns(w shell.Word) []shell.Word {
	if w.Pipe {
		return []shell.Word{{Text: "-", Pipe: true}}
	}
	if names := u.line.handedNames(w.Output, u.folders); names != nil {
		return names
	}
	return []shell.Word{w}
}

// finish adds the command's actions to the line's, and then reads the commands that it starts.
func (u *usage) finish() {
	a := u.action
	a.Command, a.Folders = u.command, u.line.folderTargets(u.folders, u.elsewhere)
	if u.form.Traits&global != 0 {
		a.Folders = append(a.Folders, u.line.folderTargets([]string{shell.UnknownFolder}, false)...)
	}
	if u.runsProjectCode {
		program := u.line.paths(u.words[0], Opens, u.source.Folders, u.elsewhere)
		a.Folders = append(a.Folders, program...)
	}
	u.qualify(&a)
	u.finishTerms(a)
	u.noteSpellings(a)
	u.readUnlisted(&a)
	if a.Effect == Unknown || a.Effect.severity() > 0 {
		u.mentionAll()
	}
	a.Kind = strings.Join(u.kind, " ")
	a.Local = a.Local && !u.unproved && !u.wordsShowEffect()
	u.command.wrapper = len(u.starts) > 0
	u.command.harmless = (a.Effect == Reads || a.Effect == Step) && len(u.starts)+len(u.tasks) == 0

	transparent := u.command.wrapper && u.form.Traits&wraps != 0 && a.Effect == Reads && len(a.Targets) == 0
	if len(u.tasks) > 0 {
		u.addTasks(a)
	} else if !transparent {
		u.line.add(a)
	}
	for _, read := range u.starts {
		read()
	}
}

// noteSpellings tells rules what the command means by its words.
func (u *usage) noteSpellings(a Action) {
	u.command.runsScript, u.command.given = a.Script != "", u.options
	u.command.launcher = u.form.Fetches != "" || len(u.command.canonical) > 1 && u.form.proves() ||
		u.command.Program == "docker-compose"
	for _, word := range u.kind {
		if verb, isOption := strings.CutPrefix(word, "-"); isOption { // terraform apply -destroy is terraform destroy.
			u.command.meant = append(u.command.meant, shell.Word{Text: strings.TrimPrefix(verb, "-")})
		}
	}
	for _, t := range a.Targets {
		below, inside := strings.CutPrefix(t.Path, u.line.Root+"/")
		switch {
		case t.Role == Path && inside && below != t.Value:
			u.command.meant = append(u.command.meant, shell.Word{Text: below})
		case t.Role != Path && t.Implied:
			u.command.meant = append(u.command.meant, shell.Word{Text: t.Value})
			u.command.vague = u.command.vague || t.Value == "HEAD"
		}
	}
}

// qualify takes from an action what its row promised and the command as a whole does not keep.
func (u *usage) qualify(a *Action) {
	if a.Effect == Reads && (u.runsProjectCode || u.registry == "npm") { // npx installs what it does not find.
		a.Effect = Step
	}
	if a.Effect == Reads && u.asksElsewhere {
		a.Effect, a.Looks = Unknown, true
	}
	if input := u.source.Input; a.Effect == Send && input != nil {
		a.Texts = append(a.Texts, input.Text)
	}
	u.unproved = u.unproved || u.hasVariables && len(u.tasks) == 0 // It runs its default task.
	proved := u.fits && !u.unproved && len(u.unlisted) == 0
	spelledOut := !slices.ContainsFunc(u.words, func(w shell.Word) bool { return w.Unknown })
	a.Looks = a.Looks && proved && spelledOut && a.Effect == Unknown
	a.Restores = a.Restores && proved && a.Stays()
}

// readUnlisted makes the command Unknown, or also Unknown, if it has more than its row lists.
func (u *usage) readUnlisted(a *Action) {
	var names []string
	for _, w := range u.unlisted {
		name, value, attached := strings.Cut(w.Text, "=")
		names, a.Width = append(names, name), a.Width|widthOf(name)
		if attached {
			a.Targets = append(a.Targets, u.guess(withText(w, value), strings.TrimLeft(name, "-"))...)
		} else if len(name) > 2 && name[1] != '-' && spellsPath(name[2:]) { // As in -o/srv/www.
			a.Targets = append(a.Targets, u.guess(withText(w, name[2:]), name[1:2])...)
		}
	}
	slices.Sort(names)
	kind := slices.Concat(u.kind, slices.Compact(names))
	tolerated := u.form.Traits&anyOption != 0
	switch {
	case len(names) == 0 && !u.unproved:
	case a.Effect.severity() == 0:
		delete(u.line.printed, u.source)
		u.unproved = u.unproved || !u.command.Open
		a.Effect, u.kind = Unknown, kind
	case tolerated && !u.unproved:
		u.kind = kind
	default:
		u.line.add(Action{Kind: strings.Join(kind, " "), Command: u.command, Folders: a.Folders, Targets: a.Targets})
	}
	if len(u.starts) > 0 && len(names) > 0 { // An option's value may have been taken for the program.
		u.line.Opaque = true
	}
}

// mentionAll guards every word of a command that is not proved harmless, but for its texts.
func (u *usage) mentionAll() {
	if len(u.starts) > 0 && len(u.unlisted) == 0 {
		return
	}
	for _, w := range u.words[1:] {
		says := func(text string) bool { return text != "" && strings.HasSuffix(w.Text, text) }
		if !slices.ContainsFunc(u.action.Texts, says) && u.action.Code != w.Text+"\n" {
			u.line.mentionWord(w, u.folders)
		}
	}
}

// startCommand notes a command that this one starts.
func (u *usage) startCommand(words []shell.Word) {
	if len(words) > 0 {
		u.starts = append(u.starts, func() { u.line.readCommand(u.inner(words)) })
	}
}

// startLine notes a shell line that this command runs.
func (u *usage) startLine(script shell.Word) {
	u.starts = append(u.starts, func() {
		if script.Unknown || script.Glob {
			u.line.opaque(u.inner([]shell.Word{script}))
		}
		if u.depth >= maxNesting {
			u.line.Unreadable = true
			return
		}
		u.line.readLine(script.Text, u.inner(nil))
	})
}

func (u *usage) inner(words []shell.Word) start {
	return start{
		words: words, folders: u.folders, source: u.source, by: u.command, depth: u.depth + 1,
		elsewhere: u.elsewhere || u.form.Traits&elsewhere != 0, registry: u.form.Fetches,
	}
}
