// Package shell says what a bash line would start, without running it.
// What it does not understand it reports as such, and never as harmless.
package shell

import (
	"errors"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Past any of these a line is not Whole.
const (
	maxLineBytes   = 256 << 10
	maxWords       = 4096
	maxTreeDepth   = 512
	maxScriptDepth = 4
	maxStackFrames = 4096
)

// oddContinuation finds a backslash at the end of a line that the parser and bash read differently:
// in a comment, in the middle of a word, or at the very end.
var oddContinuation = regexp.MustCompile(`(?m)(?:^|[\s;&|()<>\x60])#.*\\$|[^ \t]\\$|\\\z`)

// Line is a parsed line. The zero value is a line that could not be parsed.
type Line struct {
	// Commands are its simple commands in order, those in substitutions and loops included.
	Commands []Command
	// Others are the words outside any command, such as redirect targets and assigned values.
	Others []Word
	// Writes are the files that its output is redirected to.
	Writes []Word
	// Whole is true when all of the line was parsed. If not, the rest holds what came before.
	Whole bool
	// Plain is true when the line is Whole and only joins commands with ; && || and |. It has no
	// assignment, no redirect to or from a file, and no word that is unknown until run time.
	Plain bool
	// Inert is true when the line is Whole and does nothing but run its commands. Unlike a Plain
	// line it may group them, substitute their output and give them a file as input.
	Inert bool
	// Opaque is true when the line starts a command that cannot be named before it runs.
	Opaque bool
}

// Command is a program and its arguments.
type Command struct {
	Words []Word // Never empty.
	Input string // The text of its here-document or here-string.
	// Inner is every command that this one may start in turn, as sudo, xargs and sh -c do.
	Inner []Command
	// At is, for an inner command, the index of the outer command's word at which it starts.
	At int

	inputs     []Word           // The files that it is given with <.
	redirected bool             // It has a redirect that may write a file.
	rewired    bool             // Its input is not the pipe's, or its errors go to its output.
	from       *Command         // The command that is piped into it.
	subs       map[int]*Command // For a word that is one $(...), the last command in it. For <(...), nil.
}

// Parse reads a line as bash would. Its work is linear in the line, and bounded.
func Parse(text string) Line {
	p := parser{line: Line{Whole: true, Plain: true, Inert: true}, bytesLeft: 2 * maxLineBytes, wordsLeft: maxWords}
	if len(text) > maxLineBytes {
		text, p.line.Whole = text[:maxLineBytes], false
	}
	// The parser takes a carriage return for a space and drops NUL. Shells do neither.
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		p.line.Whole = false
	}
	commands := p.script(text, 0)
	p.line.Commands = commands
	p.line.Opaque = p.line.Opaque || !p.line.Whole
	p.line.Plain = p.line.Plain && !p.line.Opaque && len(commands) > 0
	p.line.Inert = p.line.Inert && !p.line.Opaque && len(commands) > 0
	return p.line
}

// All returns the line's commands, each followed by those that it may start.
func (l Line) All() []Command {
	var all []Command
	for _, c := range l.Commands {
		all = append(append(all, c), c.Inner...)
	}
	return all
}

type parser struct {
	line                 Line
	bytesLeft, wordsLeft int
}

// script parses the line itself, or at a greater depth text that the line hands to a shell.
func (p *parser) script(text string, depth int) []Command {
	p.bytesLeft -= len(text)
	if depth > maxScriptDepth || p.bytesLeft < 0 {
		p.line.Whole = false
		return nil
	}
	if oddContinuation.MatchString(text) {
		p.line.Whole = false
	}
	defer func() {
		if recover() != nil { // A fault in the parser must cost one card, not the server.
			p.line.Whole = false
		}
	}()
	w := walker{parser: p, scriptDepth: depth, taken: map[*syntax.Word]bool{}, made: map[*syntax.Stmt]*Command{}}
	bash := syntax.NewParser(syntax.Variant(syntax.LangBash))
	// A shell runs the statements before a syntax error, so those count. They are walked
	// afterwards, because a here-document is filled in after its statement is handed out.
	var stmts []*syntax.Stmt
	for stmt, err := range bash.StmtsSeq(shallowReader{strings.NewReader(text)}) {
		if err != nil {
			p.line.Whole = false
		} else if len(stmts) <= maxWords {
			stmts = append(stmts, stmt)
		}
	}
	if len(stmts) > maxWords {
		p.line.Whole = false
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, w.visit)
	}
	return w.commands
}

// shallowReader stops the parser, which recurses without a limit, before it exhausts the stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(b []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.Reader.Read(b) //nolint:wrapcheck // io.EOF must reach the parser as it is.
}

type walker struct {
	*parser
	scriptDepth, depth int
	taken              map[*syntax.Word]bool // Words that are already part of a command.
	made               map[*syntax.Stmt]*Command
	commands           []Command
}

// command returns a statement's command, which has no words until the walk reaches it, and none
// ever unless it is a simple one.
func (w *walker) command(s *syntax.Stmt) *Command {
	if w.made[s] == nil {
		w.made[s] = &Command{}
	}
	return w.made[s]
}

// last returns the statement whose output is a pipeline's.
func last(s *syntax.Stmt) *syntax.Stmt {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe && len(s.Redirs) == 0 {
		return pipe.Y
	}
	return s
}

func (w *walker) visit(node syntax.Node) bool {
	if node == nil {
		w.depth--
		return true
	}
	if w.depth >= maxTreeDepth || w.wordsLeft < 0 {
		w.line.Whole = false
		return false
	}
	w.depth++
	switch n := node.(type) {
	case *syntax.Stmt:
		w.statement(n)
	case *syntax.Word:
		if !w.taken[n] {
			w.line.Others = append(w.line.Others, w.word(n))
		}
	case *syntax.BinaryCmd:
		if n.Op == syntax.Pipe {
			w.command(n.Y).from = w.command(last(n.X))
		}
	case *syntax.CallExpr, *syntax.Redirect, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
	case *syntax.CmdSubst: // Shells find the end of backquotes, and read escapes in them, each in its own way.
		w.line.Plain, w.line.Inert = false, w.line.Inert && !n.Backquotes && !n.TempFile && !n.ReplyVar
	case *syntax.Subshell, *syntax.Block, *syntax.ProcSubst:
		w.line.Plain = false
	default:
		w.line.Plain, w.line.Inert = false, false
	}
	return true
}

func (w *walker) statement(s *syntax.Stmt) {
	c := w.command(s)
	for _, r := range s.Redirs {
		w.redirect(r, c)
	}
	if s.Background || s.Coprocess || s.Disown {
		w.line.Plain, w.line.Inert = false, false
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	c.subs = map[int]*Command{}
	for i, arg := range call.Args {
		w.taken[arg] = true
		c.Words = append(c.Words, w.word(arg))
		if from, ok := w.substitution(arg.Parts); ok {
			c.subs[i] = from
		}
	}
	c.Inner = w.unwrap(*c, w.scriptDepth)
	for _, started := range append([]Command{*c}, c.Inner...) {
		if first := started.Words[0]; first.Unknown || first.Glob || strings.Contains(first.Text, "{}") {
			w.line.Opaque = true
		}
	}
	w.commands = append(w.commands, *c)
}

// substitution reports whether a word is one substitution and nothing else.
func (w *walker) substitution(parts []syntax.WordPart) (from *Command, ok bool) {
	if len(parts) != 1 {
		return nil, false
	}
	switch p := parts[0].(type) {
	case *syntax.DblQuoted:
		if !p.Dollar {
			return w.substitution(p.Parts)
		}
	case *syntax.ProcSubst:
		return nil, p.Op == syntax.CmdIn
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && !p.TempFile && !p.ReplyVar {
			return w.command(last(p.Stmts[0])), true
		}
	}
	return nil, false
}

func (w *walker) redirect(r *syntax.Redirect, c *Command) {
	target := readWord(r.Word)
	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	c.rewired = c.rewired || r.N == nil || r.N.Value != "2" || target != Word{Text: "/dev/null"}
	switch {
	case r.N != nil && !isNumber(r.N.Value): // {name}>file assigns a variable.
		w.line.Plain, w.line.Inert, c.redirected = false, false, true
		w.line.Writes = append(w.line.Writes, target)
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc:
		w.line.Plain, w.taken[r.Word] = false, true
		if r.Hdoc != nil {
			w.taken[r.Hdoc], target = true, readHereDocument(r.Hdoc)
		}
		// The parser and bash can disagree on where a here-document ends.
		c.Input, w.line.Inert = target.Text, w.line.Inert && r.Op == syntax.WordHdoc && !target.Unknown
	case target == Word{Text: "/dev/null"}, duplicates && slices.Contains([]string{"1", "2", "-"}, target.Text):
		w.taken[r.Word] = true
	case r.Op == syntax.RdrIn:
		w.line.Plain, w.line.Inert, c.inputs = false, w.line.Inert && !target.Unknown, append(c.inputs, target)
	default:
		w.line.Plain, w.line.Inert, c.redirected = false, false, true
		w.line.Writes = append(w.line.Writes, target)
	}
}

func (p *parser) word(w *syntax.Word) Word {
	p.wordsLeft--
	word := readWord(w)
	if word.Unknown {
		p.line.Plain = false
	}
	return word
}

func isNumber(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}
