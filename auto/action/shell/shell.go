// Package shell says which commands a bash line would start, in which folders and with which words,
// without running it. It knows the shell's own syntax and built-ins, and no program.
package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"nod/internal/lazy"
)

// Past any of these a line is Broken.
const (
	maxLineBytes    = 256 << 10
	maxWordBytes    = 2 * maxLineBytes // Of all its words, with each round of a loop counted.
	maxWords        = 4096
	maxSteps        = 4 * maxWords // Statements walked, with each round of a loop counted.
	maxTreeDepth    = 256
	maxStackFrames  = 4096
	maxShallowBytes = 256 // So short a line cannot nest deep enough to matter.
	maxFolders      = 16
	maxFolderBytes  = 4096
)

// UnknownFolder is a folder that is only known at run time.
const UnknownFolder = "/\x00"

// Line is a parsed line.
type Line struct {
	// Commands are in the order in which they start. A loop over named words gives them once for each word.
	Commands []*Command
	// Broken is true when some of the line was not parsed. Commands holds what came before.
	Broken bool
	// Unusual is true when the line has syntax whose effect is not followed, such as a function or arithmetic.
	Unusual bool
	// Variables are those that the line expands and does not set itself.
	Variables []string
	// Tested are those of which it only asks whether they are empty.
	Tested []string
	// Loose are the words that belong to no command, such as those that a loop goes over.
	Loose []Word
}

// Command is a program and its words, or only assignments and redirects.
type Command struct {
	Words   []Word
	Folders []string // Each one that it may run in, as cd would spell it: not cleaned.
	// Builtin is true when the shell itself does all that the command does, as for cd, set and exit.
	Builtin bool

	Assignments []Assignment
	Input       *Word  // Its here-document or here-string.
	Opens       []Word // The files after <.
	Replaces    []Word // The files after >.
	Appends     []Word // The files after >>.

	PipedFrom   *Command // The command whose output is all of its input, if there is one.
	Fed         bool     // Its input is a pipe, a file or a text.
	MixedOutput bool     // Its errors go to its output, or its output elsewhere.
}

// Assignment gives a variable a value.
type Assignment struct {
	Name  string
	Value Word
	// Exported is true when it is handed to programs. Otherwise it is only if the variable was already.
	Exported bool
}

// oddContinuation finds a backslash at the end of a line that the parser and bash read differently:
// in a comment, in the middle of a word, or at the very end.
var oddContinuation = lazy.Regexp(`(?m)(?:^|[\s;&|()<>\x60])#.*\\$|[^ \t]\\$|\\\z`)

// Parse reads a line as bash would, starting in any of some folders. Its work is bounded.
func Parse(text string, folders ...string) (line Line) {
	if len(text) > maxLineBytes {
		text, line.Broken = text[:maxLineBytes], true
	}
	// The parser takes a carriage return for a space and drops NUL. Shells do neither.
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		line.Broken = true
	}
	if strings.Contains(text, `\`) && oddContinuation().MatchString(text) {
		line.Broken = true
	}
	defer func() {
		if recover() != nil { // A fault in the parser must cost one card, not the server.
			line.Broken = true
		}
	}()
	// A shell runs the statements before a syntax error, so those count. They are walked
	// afterwards, because a here-document is filled in after its statement is handed out.
	var stmts []*syntax.Stmt
	bash := syntax.NewParser(syntax.Variant(syntax.LangBash))
	source := io.Reader(strings.NewReader(text))
	if len(text) > maxShallowBytes {
		source = shallowReader{source}
	}
	for stmt, err := range bash.StmtsSeq(source) {
		if err != nil || len(stmts) > maxWords {
			line.Broken = true
			break
		}
		stmts = append(stmts, stmt)
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	w := walker{line: &line, made: map[*syntax.Stmt]*Command{}}
	w.list(stmts, state{folders: folders})
	line.Broken = line.Broken || w.exhausted()
	return line
}

// shallowReader stops the parser, which recurses without a limit, before it exhausts the stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(b []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.Reader.Read(b)
}

// Enter returns the folders that a change of folder leads to from each of some others.
func Enter(folders []string, to Word) []string {
	switch {
	case to.Unknown || to.Glob || to.Text == "" || to.Text == "-" || len(to.Text) > maxFolderBytes:
		return []string{UnknownFolder}
	case to.Text[0] == '/' || to.Text[0] == '~':
		return []string{to.Text}
	}
	entered := make([]string, len(folders))
	for i, folder := range folders {
		entered[i] = folder + "/" + to.Text
		if len(entered[i]) > maxFolderBytes {
			entered[i] = UnknownFolder
		}
	}
	return entered
}
