package shell_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto/shell"
)

// reads returns the paths of a line that only reads.
func reads(text string) (paths []shell.Word, ok bool) {
	line := shell.Parse(text)
	for _, c := range line.Commands {
		opens, reads := c.Reads()
		if !reads {
			return nil, false
		}
		paths = append(paths, opens...)
	}
	return append(paths, line.Others...), line.Inert
}

var readLines = []string{
	"cut -d/ -f1 a | sort -t , -k2n | uniq -c", "uniq a", "wc -l < a", "(ls; cat a) | tail -1", "diff <(sort a) <(sort b)", "tr a b <<< abc",
	"sed -n '1,3p;/a/Id' a", "sed -E -e 's|[^/]*$||g' -e '$!{N;y/a/b/}' a", "sed ':a;N;$!ba;s/[/]/w/' a", "sed '1i w x' a",
	"awk -F: '$1 > 2 || /a/ {print $2}' a", "awk -v n=1 'NR==n' a", "jq -r .env a", `printf '%s\n' a`, "test -f a && cat a",
	"find . -name *.txt -newer a -printf '%p'", "find ./* -prune", `find . -type f -exec grep -l x {} \; -print`, "find . -exec sed -n 1p {} +",
	"find . -execdir wc {} +", "find . -print0 | sort -z | xargs -0 sort", "find d | grep -v x | head -3 | xargs -n 1 cat", "ls | xargs -I% du -s %",
	"grep -rl x . | xargs wc -l", "wc -l $(git ls-files | grep go)", "cat a | xargs", "cat a | xargs -i echo {}.x", "git stash list", "git grep -n x", "tree -L 2",
}

var otherLines = []string{
	"sed -i p a", "sed -ni p a", "sed p a -i", "sed 'w x' a", "sed -n '1{p;w x\n}' a", "sed s/a/b/wx a", "sed 's/a/b/ w x' a", "sed 's/a/touch x/e' a", "sed '1e touch x' a",
	"sed 'r b' a", "sed -e p -e 'W x' a", "sed 'w x' -e p a", "sed -e 'a x' -e 'w x' a", `sed 's/[\]/]/w x/' a`, "sed 's/[/]/x/w x' a", "sed ':a w x' a", "sed -f a", "sed ./* a",
	`awk '{print > "x"}' a`, `awk '{printf "" | "touch x"}' a`, `awk 'BEGIN{system("touch x")}'`, `awk 'BEGIN{"touch x" | getline}'`, `awk 'BEGIN{ARGV[1]="b"} 1' a`, "awk -f a",
	`test -- -a -v 'a[$(touch x)]'`, `test ! -- -o -v 'a[$(touch x)]'`, "cd +1",
	"jq -n env", "jq -n '$ENV'", "printf %n a", "printf -v a b", "uniq a x", "uniq a -c", "uniq ./*", "xxd a x", "xxd -r a", "tree -o x", "tree -Lo 1 x", "file -C", "strings @a", "shuf -o x a",
	"find . -name * -print", "find . -name [.-]delete", "find . -fls x", "find . -exec touch {} +", `find . -exec cat {} \; -delete`, `find . -exec echo + \; -exec rm {} \;`,
	`find . -exec sort -o x {} \;`, "find . -exec uniq {} +", `find . -exec {} \;`, `find . -exec sed {} a \;`, `find . -exec cat {}/../../a \;`, `find . -execdir cat ../a \;`,
	`find . -ok cat {} \;`, "find . -exec cat {}", "find $(ls)",
	"ls | xargs sort", "find . | xargs sort", "find . -print0 | tail -1 | xargs -0 sort", "ls | xargs rm", "xargs cat", "cat a | xargs cat", "echo a | xargs cat", "ls -a | xargs grep -r x",
	"find . -printf /a | xargs cat", "find . | sed s/.// | xargs cat", "find . | tail -c 9 | xargs cat", "find . | grep -o /.* | xargs cat", "find . | xargs -d . cat",
	"find . | xargs -a a cat", "find . | xargs cat < a", "find . | sort a | xargs cat", "ls 'a /b' | xargs cat", "ls x 2>&1 | xargs cat", "ls |& xargs cat", "ls | xargs -Iw sed 'w' a",
	"ls | xargs -I cat cat", "sort $(ls)", "cat $(cat a)", "cat /$(ls)", "cat $(ls; echo a)", "cat `ls`", "cat <(touch x)", "ls > >(cat)", "cat < $f", "cat <> x", "(ls) > x",
	"{ ls; } &", "cat <<E\n$(touch x)\nE", "cat <<< $(touch x)", "echo ${a:=b}", "echo $((a=1))", "A=b ls", "for a in b; do ls; done", "git tag x", "git remote add a b", "git grep -Otouch x",
}

func TestReadsAcrossALine(t *testing.T) {
	for _, text := range slices.Concat(readLines, otherLines) {
		if _, got := reads(text); got != slices.Contains(readLines, text) {
			t.Errorf("%q is a read: %v", text, got)
		}
	}
}

// staysPut reports whether a read names nothing outside its folder.
func staysPut(text string, paths []shell.Word) bool {
	return !strings.Contains(text, "..") && !strings.Contains(text, "~") &&
		!slices.ContainsFunc(paths, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "/") })
}

func snapshot(t *testing.T, dir string) (all []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			all = append(all, fmt.Sprint(name, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// changesItsFolder runs a line in a folder whose files are named like options, where only programs
// that the line could be mistaken for are on the PATH.
func changesItsFolder(t *testing.T, bin, text string) bool {
	t.Helper()
	dir, past := t.TempDir(), time.Unix(1e9, 0)
	for _, name := range []string{"a", "b", "a.txt", "-ox", "-i", "-delete", "w x", "d/c -oy", "d/e\n-oz"} {
		name = filepath.Join(dir, name)
		for _, err := range []error{os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("b\na\n"), 0o600), os.Chtimes(name, past, past)} {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	before := snapshot(t, dir)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	bash := exec.CommandContext(ctx, filepath.Join(bin, "bash"), "-c", "ulimit -t 1; "+text) //nolint:gosec // Running the line is the test.
	bash.Dir, bash.Env = dir, []string{"PATH=" + bin, "HOME=" + dir}
	_ = bash.Run() // Only the folder matters, and many lines fail.
	return !slices.Equal(before, snapshot(t, dir))
}

func programs(tb testing.TB) (bin string) {
	tb.Helper()
	bin = tb.TempDir()
	for name := range strings.FieldsSeq("bash awk cat cut diff du file find grep head jq ls sed shuf sort tail touch tr tree uniq wc xargs xxd") {
		found, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(found, filepath.Join(bin, name))
		}
		if err != nil && name == "bash" {
			tb.Skip("no bash:", err)
		}
	}
	return bin
}

func TestBashShowsAWrite(t *testing.T) {
	bin := programs(t)
	for _, text := range []string{"sed 'w x' a", "find . -name a -delete", "echo > a"} {
		if !changesItsFolder(t, bin, text) {
			t.Errorf("%q seems to change nothing", text)
		}
	}
}

func FuzzReadsChangeNothing(f *testing.F) {
	for _, seed := range slices.Concat(readLines, otherLines) {
		f.Add(seed)
	}
	bin := programs(f)
	f.Fuzz(func(t *testing.T, text string) {
		if paths, ok := reads(text); ok && staysPut(text, paths) && changesItsFolder(t, bin, text) {
			t.Errorf("%q counts as a read, and bash changed its folder", text)
		}
	})
}

// FuzzScripts spends all its mutations inside the scripts of sed and awk.
func FuzzScripts(f *testing.F) {
	for _, seed := range []string{"s/[/]/w x/;p", `/a\/w x/d`, "y/w/x/;:w;b x", `s|[^\|]w|w x|g`, "1{p};$a w x", `$1>"x"{print "w"}`} {
		f.Add(seed)
	}
	bin := programs(f)
	f.Fuzz(func(t *testing.T, script string) {
		for _, program := range []string{"sed", "awk"} {
			text := program + " '" + strings.ReplaceAll(script, "'", "") + "' a"
			if paths, ok := reads(text); ok && staysPut(text, paths) && changesItsFolder(t, bin, text) {
				t.Errorf("%q counts as a read, and bash changed its folder", text)
			}
		}
	})
}
