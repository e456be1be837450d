package fakediscord

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Entity is a part of a message that markdown changed.
type Entity struct {
	// Type is bold, italic, code or pre; or language, underline, strikethrough, spoiler, heading,
	// subtext, blockquote, list, link, invite, mention, emoji or timestamp.
	Type string
	Text string
}

type rule struct {
	kind      string
	pattern   *regexp.Regexp // Its first group that matches is the text.
	lineStart bool
	nests     bool
}

func at(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?s:` + pattern + `)`) }

// rules are tried in order at each position. Where Discord's clients might differ, they see markup.
var rules = []rule{
	{"blockquote", at(` *>>> (.*)| *> ([^\n]*)`), true, true},
	{"heading", at(` *#{1,3} +([^\n]+)`), true, true},
	{"subtext", at(` *-# +([^\n]+)`), true, true},
	{"list", at(` *(?:[*-]|\d+\.) +([^\n]+)`), true, true},
	{"link", at(`\[((?:\\.|[^\]\\])+)\]\(\s*<?[^\s)]+\)`), false, true},
	{"link", at(`<([^ :>]+:/[^ >]+)>|<([^ @>]+@[^ >]+)>|((?:https?|steam)://[^\s<]+)`), false, false},
	{"invite", at(`(?i)(discord(?:app)?\.(?:gg|gift|com/invite)/\w+)`), false, false},
	{"mention", at(`(@everyone|@here|<(?:@[!&]?|#)\d+>|</[^:>]+:\d+>|<id:\w+>)`), false, false},
	{"emoji", at(`(<a?:\w+:\d+>|:[\w+-]+:)`), false, false},
	{"timestamp", at(`(<t:-?\d+(?::\w)?>)`), false, false},
	{"spoiler", at(`\|\|(.+?)\|\|`), false, true},
	{"strikethrough", at(`~~(.+?)~~`), false, true},
	{"underline", at(`__((?:\\.|[^\\])+?)__`), false, true},
	{"italic", at(`_((?:\\.|[^\\_])+?)_\b`), false, true},
}

var (
	escaped = at(`\\([^0-9A-Za-z\s])`)
	fenced  = at("```(?:([\\w+.#-]+?)\n)?\n*([^\n].*?)\n*```|```(\n+)```")
	// Each has a last group for the character after it, since Go's patterns cannot look ahead.
	bold   = at(`\*\*((?:\\.|[^\\])+?)\*\*([^*]|$)`)
	italic = at(`\*((?:\*\*|\\.|[^\s*\\])(?:\*\*|\s*\\.|\s*[^\s*\\]|\s+\*\*)*?)\*([^*]|$)`)
)

// Render reads content as Discord's clients do, and returns what a person sees.
func Render(content string) (string, []Entity) {
	var r renderer
	return r.text(content), r.entities
}

type renderer struct{ entities []Entity }

func (r *renderer) text(source string) string {
	var b strings.Builder
	for i := 0; i < len(source); {
		shown, used := r.next(source[i:], i == 0 || source[i-1] == '\n')
		b.WriteString(shown)
		i += used
	}
	return b.String()
}

func (r *renderer) note(kind, text string) string {
	r.entities = append(r.entities, Entity{kind, text})
	return text
}

// next reads one piece of markup, or else one character.
func (r *renderer) next(source string, lineStart bool) (shown string, used int) {
	if m := escaped.FindStringSubmatch(source); m != nil {
		return m[1], len(m[0])
	}
	if m := fenced.FindStringSubmatch(source); m != nil {
		if m[1] != "" {
			r.note("language", m[1])
		}
		// A zero-width space is the only way to part backticks here, and nobody sees it.
		return r.note("pre", strings.ReplaceAll(m[2], "`\u200b", "`")), len(m[0])
	}
	if text, used := inlineCode(source); used > 0 {
		return r.note("code", text), used
	}
	if m := bold.FindStringSubmatch(source); m != nil {
		return r.note("bold", r.text(m[1])), len(m[0]) - len(m[2])
	}
	if m := italic.FindStringSubmatch(source); m != nil {
		return r.note("italic", r.text(m[1])), len(m[0]) - len(m[2])
	}
	for _, rule := range rules {
		if m := rule.pattern.FindStringSubmatch(source); m != nil && (lineStart || !rule.lineStart) {
			text := strings.Join(m[1:], "")
			if rule.nests {
				text = r.text(text)
			}
			return r.note(rule.kind, text), len(m[0])
		}
	}
	_, used = utf8.DecodeRuneInString(source)
	return source[:used], used
}

// inlineCode reads from a run of backticks to the next run of the same length.
func inlineCode(source string) (text string, used int) {
	run := func(at int) int { return len(source[at:]) - len(strings.TrimLeft(source[at:], "`")) }
	for open := run(0); open > 0; open-- {
		for i := run(0); i < len(source); i += max(run(i), 1) {
			if run(i) == open {
				return source[open:i], i + open
			}
		}
	}
	return "", 0
}
