package client

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"nod/auto/shell"
)

// maxLineFolders bounds the folders that a line may be in. The server asks about a line with more.
const maxLineFolders = 32

// foldersOf returns each folder that a line may be in. A cd can fail, so those before it stay.
func foldersOf(cwd string, commands []shell.Command) []string {
	folders := []string{cwd}
	for _, command := range commands {
		if program := command.Program(); program != "cd" && program != "pushd" {
			continue
		}
		for _, from := range folders {
			to := locate(from, command.Words[len(command.Words)-1].Text)
			// A shell takes .. in a cd as text, unless it is told otherwise.
			for _, folder := range []string{filepath.Clean(to), RealPath(ExpandHome(to))} {
				if len(folders) < maxLineFolders && !slices.Contains(folders, folder) {
					folders = append(folders, folder)
				}
			}
		}
	}
	return folders
}

// LineLinks is Links for each path that a shell line may name: its words, inside wrappers too, and
// the files that its globs match.
func LineLinks(cwd, line string) map[string]string {
	parsed := shell.Parse(line)
	words, commands := parsed.Others, parsed.All()
	for _, command := range commands {
		words = append(words, command.Words...)
	}
	var paths, globs []string
	for _, folder := range foldersOf(cwd, commands) {
		for _, word := range words {
			for _, path := range pathsIn(word.Text) {
				paths = append(paths, locate(folder, path))
			}
			if word.Glob {
				globs = append(globs, locate(folder, word.Text))
			}
		}
	}
	return Links(cwd, paths, globs)
}

// Links maps each path, and each file that a glob may match, to where it really leads, when that
// is elsewhere. cwd holds no symbolic link.
func Links(cwd string, paths, globs []string) map[string]string {
	links := map[string]string{}
	for _, glob := range globs {
		matches, all := mayMatch(locate(cwd, glob))
		if paths = slices.Concat(paths, matches); !all {
			links[filepath.Clean(locate(cwd, glob))] = "/" // It may lead anywhere.
		}
	}
	for _, written := range paths {
		written = locate(cwd, written)
		path := ExpandHome(written)
		note := func(link string) {
			// The server does not know which folder ~ is.
			if home := ExpandHome("~"); path != written && strings.HasPrefix(link, home+"/") {
				links["~"+link[len(home):]] = RealPath(link)
			} else {
				links[link] = RealPath(link)
			}
		}
		if slices.Contains(strings.Split(path, "/"), "..") {
			// Cleaned, it would name another file, so report each link on its way.
			realPath(path, note)
			realPath(filepath.Clean(path), note) // Many tools clean it all the same.
		} else if RealPath(path) != filepath.Clean(path) {
			note(filepath.Clean(path))
		}
	}
	return links
}

// ExpandHome puts the real path of the user's home folder in place of a leading ~.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) && inHome(path) {
		return RealPath(home) + path[1:]
	}
	return path
}

func inHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// locate is Under for a path that may start at the home folder.
func locate(folder, path string) string {
	if inHome(path) {
		return path
	}
	return Under(folder, path)
}

// Under puts a relative path under a folder. It does not clean it: after a link, .. is the parent
// of its target.
func Under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
}

// pathsIn returns the word, and the value in forms such as --file=PATH, -fPATH and @PATH.
func pathsIn(word string) []string {
	paths := []string{word}
	if _, value, ok := strings.Cut(word, "="); ok {
		paths = append(paths, value)
	}
	if _, value, ok := strings.Cut(word, "@"); ok {
		paths = append(paths, value)
	}
	if len(word) > 2 && word[0] == '-' && word[1] != '-' {
		paths = append(paths, word[2:])
	}
	return paths
}

const maxPathBytes = 4096

// maxLinks is how many symbolic links Linux follows in one path; macOS follows fewer.
const maxLinks = 40

// RealPath is filepath.EvalSymlinks for an absolute path whose end, or whose link's target, may not
// exist yet: a command can write through it all the same.
func RealPath(path string) string { return realPath(path, func(string) {}) }

func realPath(path string, through func(link string)) string {
	resolved, rest := "/", strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		switch {
		case err == nil && followed < maxLinks:
			through(next)
			if followed++; filepath.IsAbs(target) {
				resolved = "/"
			}
			rest = append(strings.Split(target, "/"), rest...)
		case err != nil && !errors.Is(err, syscall.EINVAL) && !slices.Contains(rest, ".."):
			return filepath.Join(next, strings.Join(rest, "/")) // Nothing below it exists.
		default:
			resolved = next
		}
	}
	return resolved
}
