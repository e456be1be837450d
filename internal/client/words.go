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

// wordsIn returns the words of a line, inside wrappers too, and the files that its globs match.
func wordsIn(cwd, line string) []string {
	parsed := shell.Parse(line)
	words := parsed.Others
	for _, command := range parsed.All() {
		words = append(words, command.Words...)
	}
	var texts []string
	for _, word := range words {
		texts = append(texts, word.Text)
		if word.Glob {
			pattern := word.Text
			if !filepath.IsAbs(pattern) {
				pattern = filepath.Join(globSpecial.ReplaceAllString(cwd, `\$0`), pattern)
			}
			matches, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
			texts = append(texts, matches...)
		}
	}
	return texts
}

// findLinks maps each path that a line may name to where it really leads, when that is elsewhere.
// cwd holds no symbolic link.
func findLinks(cwd, line string) map[string]string {
	links := map[string]string{}
	for _, word := range wordsIn(cwd, line) {
		for _, path := range pathsIn(word) {
			if !filepath.IsAbs(path) {
				path = cwd + "/" + path // Not cleaned: after a link, .. is the parent of its target.
			}
			if slices.Contains(strings.Split(path, "/"), "..") {
				// Cleaned, it would name another file, so report each link on its way.
				realPath(path, func(link string) { links[link] = realPath(link, nil) })
			} else if target := realPath(path, nil); target != filepath.Clean(path) {
				links[filepath.Clean(path)] = target
			}
		}
	}
	return links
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

// realPath is filepath.EvalSymlinks for a path whose end, or whose link's target, may not exist
// yet: a command can write through it all the same. through, if set, is told of each link.
func realPath(path string, through func(link string)) string {
	resolved, rest := "/", strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		switch {
		case err == nil && followed < maxLinks:
			if through != nil {
				through(next)
			}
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
