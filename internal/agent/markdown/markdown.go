// Package markdown turns a model's Markdown into lines that are safe to show.
package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	table "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"nod/cards"
)

const maxIndentBytes = 40

var withTables = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser()))
})

// Lines converts Markdown. HTML is shown as it was written, and a link shows where it leads.
// Nothing in the result is invisible or unmasked, and whatever a platform would link is code.
func Lines(markdown string, mask func(string) string) []cards.Line {
	// Markup can both break up a secret and spell one out, so the text is masked before and after.
	d := document(mask(strings.ReplaceAll(markdown, "\r\n", "\n")))
	lines := d.blocks(withTables().Parse(d), true, 0)
	for i, line := range lines {
		lines[i] = defuse(line, mask)
	}
	return lines
}

// document is the source, into which the parser's nodes point.
type document []byte

func plain(text string) cards.Line { return cards.Line{{Text: text}} }

// blocks converts a node's children. With spaced, an empty line parts them.
func (d document) blocks(parent ast.Node, spaced bool, indent int) (lines []cards.Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		next := d.block(n, indent)
		if spaced && len(lines) > 0 && len(next) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, next...)
	}
	return lines
}

func (d document) block(node ast.Node, indent int) []cards.Line {
	switch n := node.(type) {
	case *ast.Paragraph:
		return breakLines(d.spans(n, cards.Plain))
	case *ast.Heading:
		return breakLines(d.spans(n, cards.Strong))
	case *ast.ThematicBreak:
		return []cards.Line{plain("· · ·")}
	case *ast.Blockquote:
		return hang("> ", "> ", d.blocks(n, true, indent+2), indent)
	case *ast.List:
		return d.list(n, indent)
	case *table.Table:
		return verbatim(d.table(n))
	case *ast.HTMLBlock:
		return verbatim(n.Value.Str(d))
	case *ast.CodeBlock:
		return verbatim(n.Value.Str(d))
	case *ast.LinkReferenceDefinition:
		return verbatim(fmt.Sprintf("[%s]: %s", n.Label.Str(d), strings.TrimSpace(n.Destination.Str(d)+" "+n.Title.Str(d))))
	}
	return nil
}

func verbatim(text string) []cards.Line {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []cards.Line{{{Text: strings.TrimRight(text, "\n"), Style: cards.Block}}}
}

func (d document) list(list *ast.List, indent int) (lines []cards.Line) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprint(number, ". ")
			number++
		}
		inner := d.blocks(item, false, indent+3)
		if len(inner) == 0 || isBlock(inner[0]) {
			inner = slices.Insert(inner, 0, nil)
		}
		lines = append(lines, hang(marker, "   ", inner, indent)...)
	}
	return lines
}

// hang puts first before the first line and rest before the others. A block stays alone on its line.
func hang(first, rest string, lines []cards.Line, indent int) []cards.Line {
	for i, line := range lines {
		if !isBlock(line) && indent < maxIndentBytes {
			lines[i] = slices.Concat(plain(first), line)
		}
		first = rest
	}
	return lines
}

func isBlock(line cards.Line) bool { return len(line) == 1 && line[0].Style == cards.Block }

// table lines its columns up as text, since no platform has tables in a message.
func (d document) table(t *table.Table) string {
	const maxAlignedBytes = 60 // One long cell would pad every row.
	var out bytes.Buffer
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	rows := []ast.Node{t.FirstChild()}
	if body, ok := t.LastChild().(*table.TableBody); ok {
		rows = slices.AppendSeq(rows, body.Children())
	}
	for _, row := range rows {
		var line string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			text := strings.Join(strings.Fields(textOf(d.spans(cell, cards.Plain))), " ")
			if line += text; len(text) > maxAlignedBytes {
				line += "  "
			} else {
				line += "\t"
			}
		}
		_, _ = fmt.Fprintln(columns, strings.TrimRight(line, "\t ")) // A buffer takes everything.
	}
	_ = columns.Flush()
	return out.String()
}

func (d document) spans(parent ast.Node, style cards.Style) (line cards.Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		line = append(line, d.inline(n, style)...)
	}
	return line
}

func (d document) inline(node ast.Node, style cards.Style) cards.Line {
	switch n := node.(type) {
	case *ast.Text:
		text := n.Value.Value(d)
		if n.SoftLineBreak() || n.HardLineBreak() {
			text += "\n" // In a chat, a line break is meant as one.
		}
		return cards.Line{{Text: text, Style: style}}
	case *ast.CodeSpan:
		return cards.Line{{Text: n.Value.Value(d), Style: cards.Code}}
	case *ast.Strong:
		return d.spans(n, cards.Strong)
	case *ast.Emphasis:
		if style != cards.Strong {
			return d.spans(n, cards.Emphasis)
		}
	case *ast.Link:
		return linked(d.spans(n, style), n.Destination.Value(d))
	case *ast.Image:
		return linked(d.spans(n, style), n.Destination.Value(d))
	case *ast.AutoLink:
		return linked(nil, n.Label.Str(d))
	case *ast.RawHTML:
		return cards.Line{{Text: n.Value.Str(d), Style: style}}
	}
	return d.spans(node, style)
}

func linked(label cards.Line, target string) cards.Line {
	address := cards.Line{{Text: target, Style: cards.Code}}
	if shown := textOf(label); shown == "" || shown == target {
		return address
	}
	return slices.Concat(label, plain(" ("), address, plain(")"))
}

func breakLines(spans cards.Line) []cards.Line {
	if len(spans) == 0 {
		return nil
	}
	lines := []cards.Line{nil}
	for _, span := range spans {
		for i, text := range strings.Split(span.Text, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], cards.Span{Text: text, Style: span.Style})
		}
	}
	return lines
}

func textOf(line cards.Line) string { return cards.Card{Lines: []cards.Line{line}}.Text() }
