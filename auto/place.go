package auto

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nod/internal/lazy"
)

const (
	// someHome stands for the home folder, whose name the server does not know.
	someHome = "/home/~"
	// nowhere stands for a path that cannot be worked out. It is inside nothing.
	nowhere = "/\x00"

	maxPathBytes  = 4096
	maxComponents = 128
	maxLinks      = 256
)

var (
	homePrefix = lazy.Regexp(`(?i)^(?:/system/volumes/data|/private)?(?:(?:/var|/usr|/export)?/(?:home|users)/[^/]+|(?:/var)?/root)(?:/|$)`)
	homeParent = lazy.Regexp(`(?i)^(?:/system/volumes/data|/private)?(?:/var|/usr|/export)?(?:/home|/users)?/?$`)
)

// place resolves paths as text. It never looks at a disk.
type place struct {
	root      string            // The workspace as it was given.
	workspace string            // The same, or empty when nothing is inside it.
	cwd       string            // Relative, usually ".", when the session has no workspace.
	links     map[string]string // By resolved path.
	folded    map[string]string // The same, for file systems that ignore case.
	ambiguous bool              // Two links give one path different ends.
}

func newPlace(c Call, workspace string) place {
	root := resolve(".", workspace)
	p := place{root: root, cwd: resolve(root, c.Cwd), links: map[string]string{}, folded: map[string]string{}}
	if path.IsAbs(root) && !isBroad(root) && !strings.HasPrefix(workspace, "~") {
		p.workspace = root
	}
	for _, name := range slices.Sorted(maps.Keys(c.Links)) {
		from, to := resolve(p.cwd, name), resolve(p.cwd, c.Links[name])
		if earlier, ok := p.links[from]; ok && earlier != to {
			p.ambiguous = true
		}
		p.links[from], p.folded[fold(from)] = to, to
	}
	return p
}

// isBroad reports whether a folder is the root, a home folder or what holds home folders.
func isBroad(folder string) bool {
	return homePrefix().FindString(folder) == folder || homeParent().MatchString(folder)
}

// join puts a name under a folder without cleaning it.
func join(dir, name string) string {
	switch {
	case strings.HasPrefix(name, "~"):
		_, rest, _ := strings.Cut(name, "/")
		return someHome + "/" + rest
	case path.IsAbs(name):
		return name
	}
	return dir + "/" + name
}

func resolve(dir, name string) string { return path.Clean(join(dir, name)) }

// ends returns every path that a name may mean: first as written, then through any links.
func (p place) ends(dir, name string) []string {
	joined := join(dir, name)
	all := []string{path.Clean(joined)}
	if strings.HasPrefix(name, "~") && !within(someHome, all[0]) {
		all = append(all, nowhere)
	}
	if len(p.links) == 0 {
		return all
	}
	// The system follows a link before a later .., and many tools clean the path first.
	for _, end := range []string{p.follow(joined), p.follow(all[0])} {
		if !slices.Contains(all, end) {
			all = append(all, end)
		}
	}
	return all
}

func (p place) follow(name string) string {
	if len(name) > maxPathBytes || strings.Count(name, "/") > maxComponents {
		return nowhere
	}
	written := "."
	if path.IsAbs(name) {
		written = "/"
	}
	actual, climbed := written, false
	for part := range strings.SplitSeq(name, "/") {
		written, actual = path.Join(written, part), path.Join(actual, part)
		// After a .. the written path no longer names the place that has been reached.
		climbed = climbed || part == ".." && actual != written
		if to, ok := p.link(actual); ok {
			actual = to
		} else if to, ok := p.link(written); ok && part != ".." && !climbed {
			actual = to
		}
	}
	return actual
}

func (p place) link(from string) (to string, ok bool) {
	if to, ok = p.links[from]; !ok {
		to, ok = p.folded[fold(from)]
	}
	return to, ok
}

func (p place) inside(paths ...string) bool {
	return p.workspace != "" && !slices.ContainsFunc(paths, func(name string) bool { return !within(p.workspace, name) })
}

// within reports whether a clean path is a folder or lies under it.
func within(folder, name string) bool {
	if folder == "." {
		return !path.IsAbs(name) && name != ".." && !strings.HasPrefix(name, "../")
	}
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// fold gives one spelling to all the names that some file system takes for the same.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(name)
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFC.String(name))
}

// loose is a clean path in the form that guards compare: folded, with all home folders as one.
func loose(name string) string {
	name = fold(name)
	if strings.Contains(name, "/home/") || strings.Contains(name, "/users/") || strings.Contains(name, "/root") { // Spares most the pattern.
		if home := homePrefix().FindString(name[:min(len(name), maxPathBytes)]); home != "" {
			return path.Join(someHome, name[len(home):])
		}
	}
	if rest, ok := strings.CutPrefix(name, "/private/"); ok { // macOS keeps /etc, /tmp and /var there.
		return "/" + rest
	}
	return name
}

func looksLikePath(text string) bool {
	return strings.IndexAny(text, "/~") == 0 || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "file:") || climbs(text)
}

func climbs(text string) bool { return strings.Contains("/"+text+"/", "/../") }

func hasWildcard(text string) bool { return strings.ContainsAny(text, "*?[{") }

// plainName reports whether every tool would take the text for the path that it spells.
// Some expand variables and braces, trim spaces or accept URLs.
func plainName(text string) bool {
	braces := strings.Contains(text, "{") && strings.Contains(text, ",")
	return !braces && text == strings.TrimSpace(text) && !strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "file:") &&
		!strings.Contains(text, "://") && !strings.ContainsFunc(text, unicode.IsControl)
}
