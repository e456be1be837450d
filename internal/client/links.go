package client

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"nod/internal/lazy"
)

// maxEffort bounds the work of one call's globs, counted in the entries of folders. To list a
// folder or to follow a path costs as much as stepEffort of them.
const maxEffort, stepEffort = 200_000, 25

// linkFinder maps the paths of one call to where they really lead, when that is elsewhere.
type linkFinder struct {
	links  map[string]string
	bytes  int
	effort int
	gaveUp bool
}

// follow takes a path that is absolute or starts with ~.
func (f *linkFinder) follow(written string) {
	name := ExpandHome(written)
	if len(name) > maxPathBytes || !filepath.IsAbs(name) {
		return
	}
	note := func(link string) { f.note(link, name != written) }
	if slices.Contains(strings.Split(name, "/"), "..") {
		// Cleaned, it would name another file, so report each link on its way.
		realPath(name, note)
		realPath(filepath.Clean(name), note) // Many tools clean it all the same.
	} else if RealPath(name) != filepath.Clean(name) {
		note(filepath.Clean(name))
	}
}

func (f *linkFinder) note(link string, fromHome bool) {
	target := RealPath(link)
	// The server does not know which folder ~ is.
	if rest, ok := strings.CutPrefix(link, ExpandHome("~")+"/"); ok && fromHome {
		link = "~/" + rest
	}
	if f.links[link] != "" {
		return
	}
	f.bytes += len(link) + len(target)
	if len(f.links) == maxReportedPaths || f.bytes > maxReportedBytes || max(len(link), len(target)) > maxPathBytes {
		f.gaveUp = true
		return
	}
	f.links[link] = target
}

// unsure is what shells and tools read in different ways, or what quotes may have made literal.
var unsure = lazy.Regexp(`[[{(].*[]})]|[[\\]`)

// expand follows every link that some shell or tool could meet in expanding a glob, and perhaps more.
func (f *linkFinder) expand(glob string) {
	parts := strings.Split(glob, "/")
	f.walk(parts[0], parts[1:])
}

// walk keeps each .., which after a link is the parent of its target.
func (f *linkFinder) walk(folder string, parts []string) {
	if len(parts) == 0 {
		return
	}
	if f.effort += stepEffort; f.gaveUp || f.effort > maxEffort {
		f.gaveUp = true
		return
	}
	pattern := unsure().ReplaceAllString(parts[0], "*")
	if !strings.ContainsAny(pattern, "*?") {
		f.follow(folder + "/" + parts[0])
		f.walk(folder+"/"+parts[0], parts[1:])
		return
	}
	deep := parts[0] == "**"
	if deep {
		f.walk(folder, parts[1:])
	}
	entries, _ := os.ReadDir(ExpandHome(folder) + "/") // What cannot be listed matches nothing.
	f.effort += len(entries)
	for _, entry := range entries {
		next := folder + "/" + entry.Name()
		switch matches, _ := path.Match(pattern, entry.Name()); {
		case f.gaveUp || !matches || entry.Type().IsRegular():
		case deep && entry.IsDir():
			f.walk(next, parts)
		case entry.IsDir():
			f.walk(next, parts[1:])
		default:
			f.follow(next)
			f.walk(next, parts[1:])
		}
	}
}

// ExpandHome puts the real path of the user's home folder in place of a leading ~.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) && inHome(path) {
		return RealPath(home) + path[1:]
	}
	return path
}

func inHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// Under puts a relative path under a folder. It does not clean it: after a link, .. is the parent
// of its target.
func Under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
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
