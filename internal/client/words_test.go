package client

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nod/auto/shell"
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
		if !line.Whole && (argv[0] == "time" || strings.Contains(Quote(argv...), "\\\n")) {
			return // The gate asks: it reads what follows time as a line, and distrusts a continued one.
		}
		if !line.Whole || len(line.Commands) == 0 {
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

func TestLinks(t *testing.T) {
	dir, outside := realTempDir(t), realTempDir(t)
	must(t, os.Mkdir(outside+"/deep", 0o700))
	must(t, os.WriteFile(dir+"/plain", nil, 0o600))
	must(t, os.MkdirAll(dir+"/a/b", 0o700))
	t.Setenv("HOME", dir)
	for link, target := range map[string]string{"a/b/far": outside, "out": outside + "/deep", "dangling": outside + "/new", "chain": "out", "loop": "loop"} {
		must(t, os.Symlink(target, dir+"/"+link))
	}
	out := map[string]string{dir + "/out": outside + "/deep"}
	for line, want := range map[string]map[string]string{
		"cat plain missing/file ../x loop -n ''": {},
		"ls out":                                 out,
		"ls " + Quote(dir+"/out/"):               out,
		"ls --dir=out":                           out,
		"tar -Cout":                              out,
		"sh -c 'ls out'":                         out,
		"ls ou*":                                 out,
		"ls [!a]ut":                              out,
		"ls [[:alpha:]]ut":                       out,
		"cat o*/../plain":                        out,
		"cat a/**/f*":                            {dir + "/a/b/far": outside},
		"ls ~/out":                               {"~/out": outside + "/deep"},
		"ls $HOME/ou*":                           {"~/out": outside + "/deep"},
		"cat ~/plain":                            {},
		"ls 'ou*'":                               {},
		"touch chain/new/file":                   {dir + "/chain/new/file": outside + "/deep/new/file"},
		"echo > dangling":                        {dir + "/dangling": outside + "/new"},
		"cat out/../plain":                       out,
	} {
		if got := LineLinks(dir, line); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}
