package shell_test

import (
	"slices"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"nod/auto/action/shell"
)

func TestQuotedWordsComeBackAsTheyWere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("ab /'\"\\$`*?[]{},;&|<>#!=\n\té"))).Draw(t, "word")
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			t.Fatal(err)
		}
		line := shell.Parse("echo " + quoted)
		if line.Broken || len(line.Commands) != 1 || !slices.Equal(line.Commands[0].Words[1:], []shell.Word{{Text: word}}) {
			t.Fatalf("%s gives %+v", quoted, line)
		}
	})
}
