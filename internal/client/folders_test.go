package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// furnish writes files under a new folder, for which ROOT stands. A text that starts with -> makes a link.
func furnish(t *testing.T, files map[string]string) string {
	root := realTempDir(t)
	t.Setenv("HOME", root+"/home")
	for name, text := range files {
		path, text := filepath.Join(root, name), strings.ReplaceAll(text, "ROOT", root)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, ok := strings.CutPrefix(text, "->"); ok {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	return root
}

func repository(t *testing.T) string {
	files := map[string]string{
		"main/.git/HEAD": "ref: refs/heads/fix/login\n",
		// Only one side names the other.
		"main/.git/worktrees/claimed/gitdir": "ROOT/diary/.git\n", "diary/.git/HEAD": "ref: refs/heads/main\n",
		"joiner/.git": "gitdir: ROOT/main/.git/worktrees/tree\n",
		"linker/.git": "->ROOT/main/.git",
	}
	for name, top := range map[string]string{
		"tree": "tree", "inner": "main/.claude/worktrees/a", "home": "home", "ssh": "home/.ssh", "its": "home/.codex/worktrees/a",
	} {
		files["main/.git/worktrees/"+name+"/gitdir"] = "ROOT/" + top + "/.git\n"
		files["main/.git/worktrees/"+name+"/HEAD"] = "0123456789abcdef\n"
		files[top+"/.git"] = "gitdir: ROOT/main/.git/worktrees/" + name + "\n"
	}
	return furnish(t, files)
}

func TestOnlyAWorktreeThatNamesItsRepositoryBackCounts(t *testing.T) {
	root := repository(t)
	for workspace, want := range map[string]string{
		"/main":     "/home/.codex/worktrees/a /tree",
		"/main/app": "/home/.codex/worktrees/a/app /main/.claude/worktrees/a/app /tree/app",
		"/tree":     "/home/.codex/worktrees/a /main /main/.claude/worktrees/a",
		"/joiner":   "",
		"/linker":   "",
	} {
		folders := FurtherFolders(root+workspace, root+workspace, nil)
		slices.Sort(folders)
		if got := strings.ReplaceAll(strings.Join(folders, " "), root, ""); got != want {
			t.Errorf("%s: got %q, want %q", workspace, got, want)
		}
	}
}

func TestAnAddedFolderIsNeverBroad(t *testing.T) {
	root := furnish(t, nil)
	added := []string{"/", "/etc", root, root + "/home", root + "/home/.config/git", root + "/app/sub", root + "/home/lib"}
	if got := FurtherFolders(root+"/app", root+"/app", added); !slices.Equal(got, added[6:]) {
		t.Errorf("got %q", got)
	}
}

func TestBranches(t *testing.T) {
	root := repository(t)
	for folder, want := range map[string]string{"/main": "fix/login", "/main/sub": "fix/login", "/tree": ""} {
		if got := Branch(root + folder); got != want {
			t.Errorf("%s: got %q, want %q", folder, got, want)
		}
	}
}
