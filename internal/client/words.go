package client

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"nod/auto/shell"
)

var (
	globSpecial = regexp.MustCompile(`[*?[\\]`)
	plainWord   = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)
	// keywords are the plain words that a shell does not read as a program's name.
	keywords = strings.Fields(`case coproc declare do done elif else esac export fi for function if in
		let local nameref readonly select then time typeset until while @test`)
)

// Quote returns a shell line that parses back to exactly these words.
func Quote(argv ...string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		special := i == 0 && (strings.ContainsAny(word, "=%") || slices.Contains(keywords, word))
		if special || !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// maxFolders bounds the folders that a line may be in. The server asks about a line with more.
const maxFolders = 32

// foldersOf returns each folder that a line may be in. A cd can fail, so those before it stay.
func foldersOf(cwd string, commands []shell.Command) []string {
	folders := []string{cwd}
	for _, command := range commands {
		if program := command.Program(); program != "cd" && program != "pushd" {
			continue
		}
		for _, from := range folders {
			to := Under(from, command.Words[len(command.Words)-1].Text)
			// A shell takes .. in a cd as text, unless it is told otherwise.
			for _, folder := range []string{filepath.Clean(to), RealPath(to)} {
				if len(folders) < maxFolders && !slices.Contains(folders, folder) {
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
	var paths []string
	for _, folder := range foldersOf(cwd, commands) {
		for _, word := range words {
			for _, path := range pathsIn(word.Text) {
				paths = append(paths, Under(folder, path))
			}
			if word.Glob {
				// A malformed pattern matches nothing.
				matches, _ := filepath.Glob(filepath.Clean(Under(globSpecial.ReplaceAllString(folder, `\$0`), word.Text)))
				paths = append(paths, matches...)
			}
		}
	}
	return Links(cwd, paths)
}

// Links maps each path to where it really leads, when that is elsewhere. cwd holds no symbolic link.
func Links(cwd string, paths []string) map[string]string {
	links := map[string]string{}
	for _, path := range paths {
		path = Under(cwd, path)
		if slices.Contains(strings.Split(path, "/"), "..") {
			// Cleaned, it would name another file, so report each link on its way.
			note := func(link string) { links[link] = RealPath(link) }
			realPath(path, note)
			realPath(filepath.Clean(path), note) // Many tools clean it all the same.
		} else if target := RealPath(path); target != filepath.Clean(path) {
			links[filepath.Clean(path)] = target
		}
	}
	return links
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
