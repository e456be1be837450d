package inert

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestCellsStartNoFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "\t+1": "'+1", "\r\n -2": "'-2", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		"a;=1": "a;'=1", `a; "=1"`: `a;' "=1"`, "a\n=1": "a =1", "\u200b=1": "<U+200B>=1",
		"rm -rf x": "rm -rf x", "": "",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextIsPrintableAndJSONKeepsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\x1b[2J\x7f\u009b\u202e😀"
		if line := Line(text); strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("Line gave %q", line)
		}
		var out bytes.Buffer
		var back string
		if err := JSON(&out, text); err != nil {
			t.Fatal(err)
		}
		line := strings.TrimSuffix(out.String(), "\n")
		if json.Unmarshal(out.Bytes(), &back) != nil || back != text || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Fatalf("JSON gave %q", line)
		}
	})
}
