package client

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// As the API has them.
const (
	maxFolders     = 32
	maxFolderBytes = 1024
	maxBranchBytes = 256
)

// FurtherFolders returns what counts as the workspace besides itself: the folders that were added,
// and the repository's other worktrees. The one that holds cwd is never left out for want of room.
func FurtherFolders(workspace, cwd string, added []string) []string {
	var folders []string
	for _, folder := range slices.Concat(added, worktreesOf(workspace)) {
		switch {
		case isOffLimits(folder) || slices.Contains(folders, folder):
		case Within(workspace, folder) && !IsHome(workspace):
		case Within(folder, cwd):
			folders = slices.Insert(folders, 0, folder)
		default:
			folders = append(folders, folder)
		}
	}
	return Reportable(folders)
}

// Reportable returns those folders that the API takes. It is never nil.
func Reportable(folders []string) []string {
	kept := []string{}
	for _, folder := range folders {
		if filepath.IsAbs(folder) && folder != "/" && len(folder) <= maxFolderBytes && len(kept) < maxFolders {
			kept = append(kept, folder)
		}
	}
	return kept
}

// isOffLimits reports whether a folder holds the home folder, or is where programs keep their
// settings. Agents keep worktrees among theirs.
func isOffLimits(folder string) bool {
	home := ExpandHome("~")
	if Within(folder, home) || filepath.Dir(folder) == "/" {
		return true
	}
	rest, inHome := strings.CutPrefix(folder, home+"/")
	amongSettings := inHome && (strings.HasPrefix(rest, ".") || Within("Library", rest))
	return amongSettings && !strings.Contains(filepath.Dir(rest), "/worktree")
}

// Within reports whether a clean path is a folder or lies below it.
func Within(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// checkout is a folder that git works in. Its files are read: to run git would cost more than the
// rest of the hook.
type checkout struct {
	top string
	git string // Where its HEAD is.
}

func checkoutOf(folder string) (checkout, bool) {
	for ; filepath.IsAbs(folder); folder = filepath.Dir(folder) {
		git := filepath.Join(folder, ".git")
		if elsewhere, ok := strings.CutPrefix(firstLine(git), "gitdir: "); ok { // A worktree or a submodule.
			git = RealPath(Under(folder, elsewhere))
		}
		if firstLine(git+"/HEAD") != "" {
			return checkout{top: folder, git: git}, true
		}
		if folder == "/" {
			break
		}
	}
	return checkout{}, false
}

// Branch returns git's current branch in a folder, or "" if there is none.
func Branch(folder string) string {
	c, ok := checkoutOf(folder)
	if !ok {
		return ""
	}
	branch, onBranch := strings.CutPrefix(firstLine(c.git+"/HEAD"), "ref: refs/heads/")
	// A repository that keeps its refs in a table has this name in HEAD.
	if !onBranch || branch == ".invalid" || len(branch) > maxBranchBytes {
		return ""
	}
	return branch
}

// worktreesOf returns the workspace's counterpart in each worktree of its repository. A worktree
// counts only if it and the repository name each other, so that nothing which is written on one
// side alone can claim a folder.
func worktreesOf(workspace string) (folders []string) {
	c, ok := checkoutOf(workspace)
	if !ok {
		return nil
	}
	var tops []string
	shared := c.git
	if c.git != filepath.Join(c.top, ".git") {
		shared = filepath.Dir(filepath.Dir(c.git))
		if filepath.Base(filepath.Dir(c.git)) != "worktrees" || linkedWorktree(c.git) != c.top {
			return nil
		}
		if filepath.Base(shared) == ".git" {
			tops = append(tops, filepath.Dir(shared))
		}
	}
	if RealPath(shared+"/worktrees") != shared+"/worktrees" {
		return nil
	}
	entries, _ := os.ReadDir(shared + "/worktrees") // Most repositories have none.
	for _, entry := range entries {
		if top := linkedWorktree(shared + "/worktrees/" + entry.Name()); top != "" {
			tops = append(tops, top)
		}
	}
	for _, top := range tops {
		if !isOffLimits(top) {
			folders = append(folders, top+strings.TrimPrefix(workspace, c.top))
		}
	}
	return folders
}

// linkedWorktree returns the folder that a repository's entry for a worktree names, if that names it back.
func linkedWorktree(entry string) string {
	top := RealPath(filepath.Dir(Under(entry, firstLine(entry+"/gitdir"))))
	back, ok := strings.CutPrefix(firstLine(top+"/.git"), "gitdir: ")
	if !ok || RealPath(Under(top, back)) != entry {
		return ""
	}
	return top
}

// firstLine reads only a plain file. A pipe in its place would never answer.
func firstLine(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(file, maxPathBytes)) // What cannot be read names nothing.
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
