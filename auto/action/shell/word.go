package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraceWords  = 64
	maxBraceGroups = 16
	maxValueBytes  = 4096 // A longer value of a variable counts as unknown, so that copies cannot multiply.
)

// Word is one word with its quotes removed, its braces expanded and the line's own variables filled in.
type Word struct {
	// Text has * for each part that is unknown until run time, and ~ for a leading $HOME.
	Text    string
	Glob    bool     // It stands for the names of files that match it.
	Deep    bool     // As a Glob it also matches hidden files, and those in the folders below.
	Unknown bool     // Some of it is only known at run time.
	Splits  bool     // What it stands for may be cut into several words at its spaces.
	Pipe    bool     // It is a <(...), the name of a pipe.
	Output  *Command // If it is one $(...) and nothing else: the command whose output it is.
	Lead    *Command // If a $(...) starts it or its option's value, and the rest is known: the command in that.
}

var unknownWord = Word{Text: "*", Unknown: true}

// Join returns the words' texts with a space between each two.
func Join(words []Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return strings.Join(texts, " ")
}

// expand returns the words that an argument becomes.
func (w *walker) expand(word *syntax.Word, s state) (words []Word) {
	braced := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if countBraces(word) > maxBraceGroups {
		w.line.Broken, braced = true, word
	} else if !syntax.SplitBraces(braced) {
		braced = word
	}
	for each, err := range expand.BracesSeq(nil, braced) {
		if err != nil || len(words) == maxBraceWords {
			w.line.Broken = true
			break
		}
		w.words++
		b := wordBuilder{walker: w, state: s}
		b.parts(each.Parts, false)
		if built := b.word(); built.Text != "" || b.hasQuotes { // The shell drops an empty word that has no quotes.
			words = append(words, built)
		}
	}
	return words
}

func countBraces(word *syntax.Word) (count int) {
	for _, part := range word.Parts {
		if bare, ok := part.(*syntax.Lit); ok {
			count += strings.Count(bare.Value, "{")
		}
	}
	return count
}

// value reads a word where the shell neither splits it nor matches it against files.
func (w *walker) value(word *syntax.Word, s state) Word {
	w.words++
	b := wordBuilder{walker: w, state: s}
	b.parts(word.Parts, false)
	value := b.word()
	value.Splits = false
	return value
}

type wordBuilder struct {
	*walker
	state state

	text      strings.Builder
	bare      strings.Builder // The characters that are neither quoted nor escaped.
	built     Word
	pieces    int
	hasQuotes bool
}

func (b *wordBuilder) word() Word {
	word, bare := b.built, b.bare.String()
	_, bracket, opened := strings.Cut(bare, "[")
	word.Text = b.text.String()
	word.Glob = word.Glob || strings.ContainsAny(bare, "*?") || opened && strings.Contains(bracket, "]")
	if b.pieces != 1 {
		word.Output, word.Pipe = nil, false
	}
	return word
}

func (b *wordBuilder) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		if inner, ok := part.(*syntax.DblQuoted); ok {
			b.hasQuotes = true
			b.built.Unknown = b.built.Unknown || inner.Dollar // $"..." is translated.
			b.parts(inner.Parts, true)
			continue
		}
		if b.wordBytes > maxWordBytes {
			b.gap(quoted)
			return
		}
		written := b.text.Len()
		b.part(part, quoted)
		b.pieces, b.wordBytes = b.pieces+1, b.wordBytes+1+b.text.Len()-written
	}
}

func (b *wordBuilder) part(part syntax.WordPart, quoted bool) {
	switch p := part.(type) {
	case *syntax.Lit:
		b.literal(p.Value, quoted)
	case *syntax.SglQuoted:
		b.hasQuotes = true
		if p.Dollar {
			b.escapes(p.Value)
		} else {
			b.text.WriteString(p.Value)
		}
	case *syntax.ParamExp:
		b.variable(p, quoted)
	case *syntax.CmdSubst:
		b.substitution(p, quoted)
	case *syntax.ProcSubst:
		b.list(p.Stmts, b.state)
		b.gap(true)
		b.built.Pipe = true
	default:
		b.unusual(part, b.state)
		b.gap(quoted)
	}
}

func (b *wordBuilder) gap(quoted bool) {
	b.built.Unknown, b.built.Lead = true, nil
	b.built.Splits = b.built.Splits || !quoted
	b.text.WriteByte('*')
}

func (b *wordBuilder) currentFolder(quoted bool) {
	if folders := b.state.reached(); len(folders) == 1 && path.IsAbs(folders[0]) && folders[0] != UnknownFolder {
		b.fill(Word{Text: path.Clean(folders[0])}, quoted)
	} else {
		b.gap(quoted)
	}
}

func (b *wordBuilder) literal(s string, quoted bool) {
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		} else if !quoted {
			b.bare.WriteByte(s[i])
		}
		b.text.WriteByte(s[i])
	}
}

// escapes reads the inside of $'...'. Shells differ on the rarer escapes, so those are unknown.
func (b *wordBuilder) escapes(s string) {
	const written, meant = `ntr\'"`, "\n\t\r\\'\""
	for {
		before, after, found := strings.Cut(s, `\`)
		b.text.WriteString(before)
		if !found {
			return
		}
		if after == "" || !strings.Contains(written, after[:1]) {
			b.gap(true)
			return
		}
		b.text.WriteByte(meant[strings.Index(written, after[:1])])
		s = after[1:]
	}
}

func (b *wordBuilder) variable(p *syntax.ParamExp, quoted bool) {
	if !b.onlyExpands(p) {
		b.unusual(p, b.state)
		b.gap(quoted)
		return
	}
	name := p.Param.Value
	value, set := b.state.variables[name]
	whole := !p.Length && p.Index == nil && p.Repl == nil && p.Exp == nil
	first := b.text.Len() == 0
	switch {
	case set && whole:
		b.fill(value, quoted)
	case name == "HOME" && whole && first:
		b.text.WriteByte('~')
	case name == "PWD" && whole && first:
		b.currentFolder(quoted)
	case name == "?" && whole:
		b.gap(true)
	case set || p.Length || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull):
		b.gap(quoted) // It shows nothing of the environment but a length, or whether it is set.
	default:
		b.line.Variables = append(b.line.Variables, name)
		b.gap(quoted)
	}
}

// onlyExpands reports whether an expansion neither assigns nor evaluates anything, and follows the words in it.
func (b *wordBuilder) onlyExpands(p *syntax.ParamExp) bool {
	if p.Param == nil || p.Excl || p.Slice != nil || p.Names != 0 {
		return false
	}
	if index, isWord := p.Index.(*syntax.Word); p.Index != nil && (!isWord || !isNumber(index.Lit())) {
		return false
	}
	var inner []*syntax.Word
	if p.Repl != nil {
		inner = append(inner, p.Repl.Orig, p.Repl.With)
	}
	if p.Exp != nil {
		if op := p.Exp.Op; op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull || op == syntax.OtherParamOps {
			return false
		}
		inner = append(inner, p.Exp.Word)
	}
	for _, word := range inner {
		if word != nil {
			b.line.Loose = append(b.line.Loose, b.value(word, b.state))
		}
	}
	return true
}

// fill puts in the value of one of the line's own variables.
func (b *wordBuilder) fill(value Word, quoted bool) {
	if len(value.Text) > maxValueBytes {
		value = unknownWord
	}
	// Without quotes, bash splits a value and matches it against files, and zsh does neither.
	literal := !value.Glob && !value.Unknown
	b.built.Unknown = b.built.Unknown || value.Unknown || !quoted && strings.ContainsAny(value.Text, " \t\n")
	b.built.Glob = b.built.Glob || value.Glob || !quoted && literal && strings.ContainsAny(value.Text, "*?[")
	b.built.Splits = b.built.Splits || value.Splits || !quoted && (!literal || strings.ContainsAny(value.Text, " \t\n"))
	b.built.Output = value.Output
	if b.text.Len() == 0 {
		b.built.Lead = value.Lead
	} else if value.Unknown || strings.ContainsAny(value.Text, " \t\n") {
		b.built.Lead = nil
	}
	b.text.WriteString(value.Text)
}

func (b *wordBuilder) substitution(p *syntax.CmdSubst, quoted bool) {
	// Shells find the end of backquotes, and read escapes in them, each in its own way.
	b.line.Unusual = b.line.Unusual || p.Backquotes || p.TempFile || p.ReplyVar
	b.substitutions++
	b.list(p.Stmts, b.state)
	b.substitutions--

	var source *Command
	if len(p.Stmts) == 1 {
		source = b.made[lastOfPipe(p.Stmts[0])]
	}
	switch {
	case source == nil || source.MixedOutput:
		b.gap(quoted)
	case Join(source.Words) == "pwd" && b.text.Len() == 0:
		b.currentFolder(quoted)
	case Join(source.Words) == "cat" && source.Input != nil && len(source.Opens) == 0 && quoted:
		b.text.WriteString(strings.TrimRight(source.Input.Text, "\n"))
		b.built.Unknown, b.built.Lead = b.built.Unknown || source.Input.Unknown, nil
	default:
		afterOption := strings.HasPrefix(b.text.String(), "-") && !b.built.Unknown
		b.gap(quoted)
		b.built.Output = source
		if b.text.Len() == 1 || afterOption {
			b.built.Lead = source
		}
	}
}
