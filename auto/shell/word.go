package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one word with its quotes removed.
type Word struct {
	// Text has * for each part that is unknown until run time, but ~ for a leading $HOME.
	Text    string
	Glob    bool // The shell would match it against file names.
	Unknown bool // Some of it is only known at run time, or it has a brace expansion.
}

func (w Word) isFlag() bool { return len(w.Text) > 1 && w.Text[0] == '-' }

type wordReader struct {
	text          strings.Builder
	bare          strings.Builder // The characters that are neither quoted nor escaped.
	glob, unknown bool
}

func readWord(w *syntax.Word) Word {
	var r wordReader
	for _, part := range w.Parts {
		r.part(part, false)
	}
	bare := r.bare.String()
	_, bracket, opened := strings.Cut(bare, "[")
	_, brace, _ := strings.Cut(bare, "{")
	brace = brace[:strings.LastIndexByte(brace, '}')+1]
	return Word{
		Text:    r.text.String(),
		Glob:    r.glob || strings.ContainsAny(bare, "*?") || opened && strings.Contains(bracket, "]"),
		Unknown: r.unknown || strings.Contains(brace, ",") || strings.Contains(brace, ".."),
	}
}

func readHereDocument(w *syntax.Word) Word {
	var r wordReader
	for _, part := range w.Parts {
		r.part(part, true)
	}
	return Word{Text: r.text.String(), Unknown: r.unknown}
}

func (r *wordReader) part(part syntax.WordPart, quoted bool) {
	switch p := part.(type) {
	case *syntax.Lit:
		r.literal(p.Value, quoted)
	case *syntax.SglQuoted:
		if p.Dollar {
			r.escapes(p.Value)
		} else {
			r.text.WriteString(p.Value)
		}
	case *syntax.DblQuoted:
		r.unknown = r.unknown || p.Dollar // $"..." is translated.
		for _, inner := range p.Parts {
			r.part(inner, true)
		}
	case *syntax.ParamExp:
		if r.text.Len() == 0 && p.Param != nil && p.Param.Value == "HOME" {
			r.unknown = true
			r.text.WriteByte('~')
		} else {
			r.gap()
		}
	default:
		r.gap()
	}
}

func (r *wordReader) gap() {
	r.unknown = true
	r.text.WriteByte('*')
}

func (r *wordReader) literal(s string, quoted bool) {
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		} else if !quoted {
			r.bare.WriteByte(s[i])
		}
		r.text.WriteByte(s[i])
	}
}

// escapes reads the inside of $'...'. Shells differ on the rarer escapes, so those are unknown.
func (r *wordReader) escapes(s string) {
	const written, meant = `ntr\'"`, "\n\t\r\\'\""
	for {
		before, after, found := strings.Cut(s, `\`)
		r.text.WriteString(before)
		if !found {
			return
		}
		if after == "" || !strings.Contains(written, after[:1]) {
			r.gap()
			return
		}
		r.text.WriteByte(meant[strings.Index(written, after[:1])])
		s = after[1:]
	}
}
