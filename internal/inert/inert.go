// Package inert writes text from calls so that no terminal or spreadsheet acts on it.
package inert

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"unicode"
	"unicode/utf16"

	"nod/cards"
)

// maxUnits is far above any text that nod stores.
const maxUnits = 1 << 20

// Line puts text on one line, and spells out its control and invisible characters as a card does.
func Line(text string) string { return cards.Quote(text, maxUnits).Text }

// formula finds where a spreadsheet would start one. Some split cells at a semicolon, even in quotes.
var formula = regexp.MustCompile(`(^|;)([ "]*[-=+@－＝＋＠])`)

// Cell is Line, with an apostrophe before whatever could start a formula.
func Cell(text string) string { return formula.ReplaceAllString(Line(text), "$1'$2") }

// JSON writes a value on one line of printable ASCII. Nothing of it is lost.
func JSON(w io.Writer, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var line []byte
	for _, r := range string(data) {
		if r < unicode.MaxASCII {
			line = append(line, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
