package action

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/paths"
	"nod/internal/lazy"
)

const (
	maxPathBytes  = 4096
	maxComponents = 128
	// maxWork bounds the bytes of paths that are examined for one call. Every name is tried in
	// every folder and against every link, which would otherwise multiply.
	maxWork = 4 << 20
	nowhere = shell.UnknownFolder
)

var (
	// Where package managers and toolchains keep source, in the form that paths.Loose gives.
	libraryFolder = lazy.Regexp(`^(?:/home/~/sdk/go[^/]*|.*/(?:go/pkg/mod|\.cargo/(?:registry|git/checkouts)|` +
		`\.rustup/toolchains|` +
		`\.m2/repository|\.gradle/caches|\.(?:pyenv|rbenv)/versions|\.nvm/versions|\.rvm/gems|\.gem/ruby|\.asdf/installs|` +
		`\.sdkman/candidates|\.bun/install/cache|\.local/share/(?:mise/installs|uv/python|pnpm/store))|` +
		`/usr/(?:local/)?(?:go|include|lib/(?:node_modules|python[\d.]*|go[\d.-]*|ruby|jvm))|` +
		`/opt/homebrew/(?:cellar|include|lib/node_modules)|.*/lib/python[\d.]+/(?:site|dist)-packages)(?:/|$)`)
	plainBraces   = lazy.Regexp(`(\*\.|/)\{\w[\w,-]*\}`)
	temporaryFile = lazy.Regexp(`^(?:/var)?/tmp/[^./]|^/var/folders/[^/]+/[^/]+/t/[^./]`)
)

// resolver resolves paths as text. It never looks at a disk.
type resolver struct {
	root, cwd string
	work      []string // The workspace and the further folders, but for those that are too broad.
	agent     []agentFolder
	absent    map[string]bool
	links     map[string]string // By resolved path.
	folded    map[string]string // The same, for file systems that ignore case.
	unchecked bool
	spent     int
}

type agentFolder struct {
	path  string
	place Place
}

func newResolver(c Call, places Places) (*resolver, error) {
	root := paths.Resolve(".", places.Workspace)
	r := &resolver{
		root: root, cwd: paths.Resolve(root, c.Cwd), unchecked: c.Unchecked,
		absent: map[string]bool{}, links: map[string]string{}, folded: map[string]string{},
	}
	for _, folder := range append([]string{places.Workspace}, places.Folders...) {
		if isNarrow(folder) {
			r.work = append(r.work, path.Clean(folder))
		}
	}
	a := places.Agent
	byPlace := [][]string{InLibrary: a.Library, InPlans: a.Plans, InMemory: a.Memory, InScratch: a.Scratch}
	for place, folders := range byPlace {
		for _, folder := range folders {
			if isNarrow(folder) {
				r.agent = append(r.agent, agentFolder{path.Clean(folder), Place(place)})
			}
		}
	}
	slices.SortFunc(r.agent, func(a, b agentFolder) int { return len(b.path) - len(a.path) })
	for _, name := range c.Absent {
		r.absent[paths.Resolve(r.cwd, name)] = true
	}
	for _, name := range slices.Sorted(maps.Keys(c.Links)) {
		from, to := paths.Resolve(r.cwd, name), paths.Resolve(r.cwd, c.Links[name])
		if earlier, ok := r.links[from]; ok && earlier != to {
			return nil, errors.New("links give one path two different real paths")
		}
		r.links[from], r.folded[paths.Fold(from)] = to, to
	}
	return r, nil
}

func isNarrow(folder string) bool { return path.IsAbs(folder) && !paths.IsBroad(path.Clean(folder)) }

func (r *resolver) overworked() bool { return r.spent > maxWork }

// target resolves a name in one folder.
func (r *resolver) target(w shell.Word, use Use, folder string) Target {
	t := Target{Role: Path, Value: w.Text, Use: use, Pattern: w.Glob, Deep: w.Deep, Unresolved: w.Unknown, Path: nowhere}
	r.spent += (len(folder) + len(w.Text) + 32) * (1 + min(len(r.links), strings.Count(folder+w.Text, "/")))
	if r.overworked() {
		return t
	}
	if folder == "." {
		folder = r.cwd
	}
	joined := paths.Join(paths.Join(".", folder), w.Text)
	t.Path, t.Joined = path.Clean(joined), joined
	t.Absent = r.absent[t.Path] && !w.Glob && !w.Unknown
	t.Real = r.otherEnds(joined, w.Glob)
	fromHome := strings.HasPrefix(joined, paths.SomeHome)
	lost := w.Unknown || strings.HasPrefix(joined, nowhere) || fromHome && !paths.Within(paths.SomeHome, t.Path) ||
		w.Glob && slices.ContainsFunc(strings.Split(w.Text, "/"), mayBeParent)
	t.Unresolved = t.Unresolved || lost
	if lost || r.unchecked {
		return t
	}
	t.Place = r.placeOf(t.Path, t)
	for _, end := range t.Real {
		if place := r.placeOf(end, t); place != t.Place && (place != InLibrary || t.Place != InWorkspace) {
			t.Place = Outside
		} else {
			t.Place = place
		}
	}
	return t
}

// argument resolves the value of a tool's argument, as a lenient tool would.
func (r *resolver) argument(name string, use Use) Target {
	lenient := strings.TrimPrefix(strings.TrimSpace(name), "file://")
	// Brackets are more often part of a name, as in app/[id]/page.tsx, than a glob.
	t := r.target(shell.Word{Text: lenient, Glob: strings.ContainsAny(lenient, "*?{")}, use, ".")
	if t.Value = name; !paths.IsPlain(name) && !isPlainGlob(name) {
		t.Place = Outside
	}
	return t
}

// isPlainGlob reports whether a name's braces only list endings or names, as in src/*.{ts,tsx}.
func isPlainGlob(name string) bool {
	return paths.IsPlain(plainBraces().ReplaceAllString(name, "${1}x"))
}

func (r *resolver) placeOf(name string, t Target) Place {
	for _, folder := range r.agent {
		if paths.Within(folder.path, name) {
			return folder.place
		}
	}
	if slices.ContainsFunc(r.work, func(folder string) bool { return paths.Within(folder, name) }) {
		return InWorkspace
	}
	loose := paths.Loose(name)
	switch {
	case len(r.work) == 0:
	case libraryFolder().MatchString(loose):
		return InLibrary
	// Where projects lie among the temporary files, a neighbour of the workspace is no scratch file.
	case !t.Pattern && temporaryFile().MatchString(loose) && !temporaryFile().MatchString(paths.Loose(r.root)):
		return InTemp
	}
	return Outside
}

// otherEnds returns where symbolic links may lead a path.
func (r *resolver) otherEnds(joined string, glob bool) (ends []string) {
	if len(r.links) == 0 {
		return nil
	}
	// The system follows a link before a later .., and many tools clean the path first.
	written := path.Clean(joined)
	ends = []string{r.follow(joined), r.follow(written)}
	if glob {
		r.spent += len(r.folded)
		for _, end := range append([]string{written}, ends...) {
			folder := paths.Fold(paths.FixedFolder(end))
			for from, to := range r.folded {
				if paths.Within(folder, from) {
					ends = append(ends, to)
				}
			}
		}
	}
	slices.Sort(ends)
	for _, end := range ends {
		r.spent += len(end)
	}
	return slices.DeleteFunc(slices.Compact(ends), func(end string) bool { return end == written })
}

func (r *resolver) follow(name string) string {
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
		if to, ok := r.link(actual); ok {
			actual = to
		} else if to, ok := r.link(written); ok && part != ".." && !climbed {
			actual = to
		}
	}
	return actual
}

func (r *resolver) link(from string) (to string, ok bool) {
	if to, ok = r.links[from]; !ok {
		to, ok = r.folded[paths.Fold(from)]
	}
	return to, ok
}

func mayBeParent(part string) bool {
	return strings.HasPrefix(part, ".") && hasWildcard(part) && paths.GlobMatches(paths.SimplifyGlob(part), "..")
}

func hasWildcard(text string) bool { return paths.HasWildcard(text) }

func looksLikePath(text string) bool { return paths.LooksLikePath(text) }
