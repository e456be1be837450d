package action_test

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
)

// isRead reports whether a line is a provable read that names nothing outside its folder.
func isRead(t *testing.T, text string) bool {
	t.Helper()
	staysPut := !strings.Contains(text, "..") && !strings.Contains(text, "~") && !strings.Contains(text, workspace)
	return staysPut && worst(readLine(t, text)) == "read"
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
		if isRead(t, text) && changesItsFolder(t, bin, text) {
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
			if isRead(t, text) && changesItsFolder(t, bin, text) {
				t.Errorf("%q counts as a read, and bash changed its folder", text)
			}
		}
	})
}
