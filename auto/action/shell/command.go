package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"nod/internal/lazy"
)

var (
	variableName  = lazy.Regexp(`^[A-Za-z_]\w*$`)
	emptinessTest = lazy.Regexp(`^(?:test|\[) -[nz] "\$(?:\w+|\{\w+(?::?-)?\})"(?: \])?$`)
	// Options of set that only make a line stop sooner.
	strictOptions = lazy.Regexp(`^(?: [-+][eu]+| [-+][eu]*o (?:pipefail|errexit|nounset))+$`)
)

func (w *walker) call(call *syntax.CallExpr, c *Command, s state) outcome {
	expanded := len(w.line.Variables)
	for _, arg := range call.Args {
		c.Words = append(c.Words, w.expand(arg, s)...)
	}
	if testsIfSet(call) {
		w.line.Tested = append(w.line.Tested, w.line.Variables[expanded:]...)
		w.line.Variables = w.line.Variables[:expanded]
	}
	assigned := s
	for _, assign := range call.Assigns {
		assigned = w.assign(assign, len(call.Args) > 0, c, assigned)
	}
	w.line.Commands = append(w.line.Commands, c)
	if len(c.Words) == 0 {
		return always(assigned)
	}
	if c.Words[0].Unknown || c.Words[0].Glob {
		return always(s.forgetting())
	}
	return c.builtin(s)
}

// testsIfSet reports whether a command is like [ -n "$NAME" ], which shows nothing of the value.
func testsIfSet(call *syntax.CallExpr) bool {
	if len(call.Args) < 3 || call.Args[0].Lit() != "test" && call.Args[0].Lit() != "[" {
		return false
	}
	var text strings.Builder
	return syntax.NewPrinter().Print(&text, call) == nil && emptinessTest().MatchString(text.String())
}

func (w *walker) assign(a *syntax.Assign, exported bool, c *Command, s state) state {
	if a.Name == nil || a.Index != nil || a.Array != nil {
		w.unusual(a, s)
		return s.forgetting()
	}
	value := Word{}
	if a.Value != nil {
		value = w.value(a.Value, s)
	}
	if a.Append || a.Naked {
		w.line.Variables = append(w.line.Variables, a.Name.Value)
		value = unknownWord
	}
	c.Assignments = append(c.Assignments, Assignment{a.Name.Value, value, exported})
	return s.with(a.Name.Value, value)
}

func (w *walker) declare(n *syntax.DeclClause, s state) state {
	c := &Command{Words: []Word{{Text: n.Variant.Value}}, Folders: s.reached()}
	c.Builtin = n.Variant.Value == "export" && len(n.Args) > 0
	for _, a := range n.Args {
		switch {
		case a.Name == nil && a.Value != nil:
			c.Words, c.Builtin = append(c.Words, w.value(a.Value, s)), false
		case n.Variant.Value != "export" && a.Naked:
			c.Words = append(c.Words, Word{Text: a.Name.Value})
		default:
			s = w.assign(a, true, c, s)
		}
	}
	w.line.Commands = append(w.line.Commands, c)
	if !c.Builtin {
		return s.forgetting()
	}
	return s
}

// builtin follows what a command does to the shell itself.
func (c *Command) builtin(s state) outcome {
	args := c.Words[1:]
	switch c.Words[0].Text {
	case "popd":
		c.Builtin = len(args) == 0
		return always(state{[]string{UnknownFolder}, s.variables})
	case "cd", "pushd":
		to := Word{Text: "~"}
		if len(args) > 0 {
			to = args[len(args)-1]
		}
		if len(args) > 1 || len(args) == 0 && c.Words[0].Text == "pushd" || strings.IndexAny(to.Text, "-+") == 0 {
			to = unknownWord
		}
		c.Builtin, c.Opens = true, append(c.Opens, to)
		return outcome{state{Enter(s.reached(), to), s.variables}, s}
	case "exit":
		c.Builtin = len(args) == 0 || len(args) == 1 && isNumber(args[0].Text)
		if c.Builtin && len(c.Opens)+len(c.Replaces)+len(c.Appends) == 0 {
			return outcome{}
		}
	case "break", "continue", "wait":
		c.Builtin = len(args) == 0
	case "set":
		c.Builtin = strictOptions().MatchString(" " + Join(args))
	case "read":
		return always(c.read(s))
	case "eval", "source", ".", "unset", "mapfile", "readarray", "getopts", "builtin":
		return always(s.forgetting())
	}
	return always(s)
}

func (c *Command) read(s state) state {
	names := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(w Word) bool { return w.Text == "-r" })
	if len(names) == 0 || slices.ContainsFunc(names, func(w Word) bool { return !variableName().MatchString(w.Text) }) {
		return s.forgetting()
	}
	// In "IFS= read", the assignment is for read alone.
	c.Assignments = slices.DeleteFunc(c.Assignments, func(a Assignment) bool { return a.Name == "IFS" })
	for _, name := range names {
		c.Assignments = append(c.Assignments, Assignment{Name: name.Text, Value: unknownWord})
		s = s.with(name.Text, unknownWord)
	}
	c.Builtin = true
	return s
}

func (w *walker) redirect(r *syntax.Redirect, c *Command, s state) {
	if r.N != nil && !isNumber(r.N.Value) { // {name}>file assigns a variable.
		w.line.Unusual = true
	}
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		c.Input, c.Fed = new(w.hereDocument(r, s)), true
		return
	}
	if r.Op == syntax.WordHdoc {
		c.Input, c.Fed = new(w.value(r.Word, s)), true
		return
	}
	for _, file := range w.expand(r.Word, s) {
		c.redirectTo(r, file)
	}
}

func (c *Command) redirectTo(r *syntax.Redirect, file Word) {
	reads := r.Op == syntax.RdrIn || r.Op == syntax.DplIn || r.Op == syntax.RdrInOut
	silencesErrors := r.N != nil && r.N.Value == "2" && file == Word{Text: "/dev/null"}
	c.Fed = c.Fed || reads
	c.MixedOutput = c.MixedOutput || !reads && !silencesErrors

	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	switch {
	case duplicates && slices.Contains([]string{"1", "2", "-"}, file.Text):
	case slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, file.Text), file.Pipe:
	case r.Op == syntax.RdrIn:
		c.Opens = append(c.Opens, file)
	case r.Op == syntax.AppOut || r.Op == syntax.AppAll:
		c.Appends = append(c.Appends, file)
	default:
		c.Replaces = append(c.Replaces, file)
	}
}

func (w *walker) hereDocument(r *syntax.Redirect, s state) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	delimiter := w.value(r.Word, s).Text
	b := wordBuilder{walker: w, state: s}
	if r.Word.Lit() != delimiter { // A quoted delimiter makes all of it text.
		b.text.WriteString(r.Hdoc.Lit())
		w.wordBytes += b.text.Len()
	} else {
		b.parts(r.Hdoc.Parts, true)
	}
	body := b.word()
	if w.substitutions > 0 && mayEndEarly(body.Text, delimiter) {
		w.line.Broken = true
	}
	return body
}

// mayEndEarly reports whether some shell would end a here-document inside $(...) before the parser
// does, and run the rest. Bash ends it at a line that starts with the delimiter and has a ")", and
// the bash of macOS at any ")" that closes nothing.
func mayEndEarly(body, delimiter string) bool {
	for line := range strings.Lines(body) {
		if strings.HasPrefix(strings.TrimLeft(line, "\t"), delimiter) && strings.Contains(line, ")") {
			return true
		}
	}
	open := 0
	for i, r := range body {
		switch r {
		case '(':
			open++
		case ')':
			open--
		}
		if open < 0 {
			return strings.ContainsAny(body[i:], "\"$`")
		}
	}
	return false
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}
