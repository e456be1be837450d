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
	// Whole is true when all of the line was parsed. If not, the rest holds what came before.
	Whole bool
	// Plain is true when the line is Whole and only joins commands with ; && || and |. It has no
	// assignment, no redirect to or from a file, and no word that is unknown until run time.
	Plain bool
	// Opaque is true when the line starts a command that cannot be named before it runs.
	Opaque bool
}

// Command is a program and its arguments.
type Command struct {
	Words      []Word // Never empty.
	Input      string // The text of its here-document or here-string.
	Redirected bool   // It has a redirect to or from a file.
	// Inner is every command that this one may start in turn, as sudo, xargs and sh -c do.
	Inner []Command
	// At is, for an inner command, the index of the outer command's word at which it starts.
	At int
}

// Parse reads a line as bash would. Its work is linear in the line, and bounded.
func Parse(text string) Line {
	p := parser{line: Line{Whole: true, Plain: true}, bytesLeft: 2 * maxLineBytes, wordsLeft: maxWords}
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
	w := walker{parser: p, scriptDepth: depth, taken: map[*syntax.Word]bool{}}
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
	commands           []Command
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
	case *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Redirect, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
	default:
		w.line.Plain = false
	}
	return true
}

func (w *walker) statement(s *syntax.Stmt) {
	var c Command
	for _, r := range s.Redirs {
		w.redirect(r, &c)
	}
	if s.Background || s.Coprocess || s.Disown {
		w.line.Plain = false
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	for _, arg := range call.Args {
		w.taken[arg] = true
		c.Words = append(c.Words, w.word(arg))
	}
	c.Inner = w.unwrap(c, w.scriptDepth)
	for _, started := range append([]Command{c}, c.Inner...) {
		if first := started.Words[0]; first.Unknown || first.Glob || strings.Contains(first.Text, "{}") {
			w.line.Opaque = true
		}
	}
	w.commands = append(w.commands, c)
}

func (w *walker) redirect(r *syntax.Redirect, c *Command) {
	target := readWord(r.Word)
	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	switch {
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc:
		w.line.Plain, w.taken[r.Word] = false, true
		if r.Hdoc != nil {
			w.taken[r.Hdoc], target = true, readHereDocument(r.Hdoc)
		}
		c.Input = target.Text
	case r.N != nil && !isNumber(r.N.Value): // {name}>file assigns a variable.
		w.line.Plain, c.Redirected = false, true
	case target == Word{Text: "/dev/null"}, duplicates && slices.Contains([]string{"1", "2", "-"}, target.Text):
		w.taken[r.Word] = true
	default:
		w.line.Plain, c.Redirected = false, true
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
