package markdown

import (
	"strings"
	"testing"
	"unicode"

	"nod/cards"
)

func mask(text string) string { return strings.ReplaceAll(text, "top_secret", "[masked]") }

// marked writes lines with each style in brackets of its own.
func marked(lines []cards.Line) string {
	marks := map[cards.Style]string{cards.Strong: "B", cards.Emphasis: "I", cards.Code: "C", cards.Block: "P"}
	var all []string
	for _, line := range lines {
		var text string
		for _, span := range line {
			if mark := marks[span.Style]; mark != "" {
				span.Text = mark + "{" + span.Text + "}"
			}
			text += span.Text
		}
		all = append(all, text)
	}
	return strings.Join(all, "\n")
}

func TestLines(t *testing.T) {
	for in, want := range map[string]string{
		"# Title\r\n\r\n**a** *b* `c\\*`\nnext": "B{Title}\n\nB{a} I{b} C{c\\*}\nnext",
		"- a\n  - b\n\n3. c\n4. d":              "• a\n   • b\n\n3. c\n4. d",
		"> a\n> b":                              "> a\n> b",
		"- ```\n  x\n  ```":                     "• \nP{x}",
		"```go\n@a **b**\n```":                  "P{@a **b**}",
		"| a | b |\n|-|-|\n| long | `x` |":      "P{a     b\nlong  x}",
		"<!-- hidden -->":                       "P{<!-- hidden -->}",
		"a <br> &amp; \\* ~~d~~ snake_case_id":  "a <br> & * ~~d~~ snake_case_id",
		"[a]: /somewhere":                       "P{[a]: /somewhere}",

		"[bank.com](http://evil.test/x)":    "C{bank.com} (C{http://evil.test/x})",
		"![](http://a.test/i) <tg://user>":  "C{http://a.test/i} C{tg://user}",
		"Hi @all, (@**every**one) /stop.":   "Hi C{@all}, (C{@everyone}) C{/stop}.",
		"&#64;name and/or 1.5, 10.0.0.1":    "C{@name} and/or 1.5, C{10.0.0.1}",
		"a\u202eb &#x200b;c \x1b[2J\u00a0d": "a<U+202E>b <U+200B>c <U+001B>[2J d",
		"⚠\ufe0f 👩\u200d💻 a\u200db":         "⚠ 👩\u200d💻 a<U+200D>b",

		"top_secret":               "[masked]",
		"**top**\\_secret":         "[masked]",
		"top\ufe0f_secret":         "[masked]",
		"|a|\n|-|\n|top\\_secret|": "P{a\n[masked]}",
	} {
		if got := marked(Lines(in, mask)); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", in, got, want)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("# a\n- **@b** `c`\n> [d](e)\n\n|f|\n|-|\n```\ng\u202e")
	f.Fuzz(func(t *testing.T, in string) {
		for _, line := range Lines(in, mask) {
			for _, span := range line {
				hidden := func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
				isCode := span.Style == cards.Code || span.Style == cards.Block
				if strings.ContainsFunc(span.Text, hidden) || !isCode && strings.Contains(span.Text, "@b") || span.Style == cards.Block && len(line) > 1 {
					t.Errorf("%q gives %+v", in, line)
				}
			}
		}
	})
}
