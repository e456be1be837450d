package client

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nod/auto/action/shell"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

var awkward = append([]string{
	"", " ", "a b", "it's", `"`, `\`, "$HOME", "`x`", "$(x)", "*", "~", "{a,b}", "#", "!", "[[", ";", ">", "\n", "A=b", "a+=b", "%1", "-", "é", "2",
}, keywords...)

func TestTheGateReadsBackTheSameWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringMatching(`[ -~\n\té]{0,8}`))
		argv := rapid.SliceOfN(word, 1, 4).Draw(t, "argv")
		line := shell.Parse(Quote(argv...))
		if line.Broken && (argv[0] == "time" || strings.Contains(Quote(argv...), "\\\n")) {
			return // The gate asks: it reads what follows time as a line, and distrusts a continued one.
		}
		if line.Broken || len(line.Commands) == 0 {
			t.Fatalf("%s was not parsed", Quote(argv...))
		}
		var got []string
		for _, word := range line.Commands[0].Words {
			if got = append(got, word.Text); word.Glob || word.Unknown {
				t.Fatalf("%s is not literal", Quote(argv...))
			}
		}
		if !slices.Equal(got, argv) {
			t.Fatalf("%s was read as %q", Quote(argv...), got)
		}
	})
}

func TestAShellReadsBackTheSameWords(t *testing.T) {
	out, err := exec.Command("/bin/sh", "-c", Quote(append([]string{"printf", `%s\0`}, awkward...)...)).Output()
	must(t, err)
	if want := strings.Join(awkward, "\x00") + "\x00"; string(out) != want {
		t.Errorf("got %q", out)
	}
}
