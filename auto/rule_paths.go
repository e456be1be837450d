package auto

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
)

// restrictsFiles makes a rule on a file tool's path hold for whatever else reads or writes that file.
func (rule rule) restrictsFiles(r *action.Reading) (found match) {
	glob, onPath := rule.Args["path"]
	if !onPath || len(rule.Args) > 1 {
		return noMatch
	}
	glob = withTilde(glob)
	isFor := func(tools ...string) bool {
		return slices.ContainsFunc(tools, func(tool string) bool { return matchText(paths.Fold(rule.Tool), tool) })
	}
	reads, writes := isFor(action.ToolRead, action.ToolSearch), isFor(action.ToolEdit, action.ToolWrite)
	if action.ArgumentsOf(r.Call.Tool) == nil {
		if reads || writes && slices.ContainsFunc(r.Actions, func(a action.Action) bool { return !a.Looks }) {
			return rule.mayRestrictServersFiles(r, glob)
		}
		return noMatch
	}
	onlyReads := !slices.ContainsFunc(r.Actions, isNoRead)
	isMove := func(c *action.Command) bool { return c.Program == "mv" || c.Subcommand == "mv" }
	moves := slices.ContainsFunc(r.Commands, isMove)
	for _, t := range r.Mentions {
		switch {
		case t.Use == action.Mentioned || t.Use == action.Touches:
			if reads || writes && !onlyReads {
				found = max(found, min(mayMatch, restrictsFile(r, glob, t)))
			}
		case t.Use == action.Opens && reads, t.Use != action.Opens && writes:
			found = max(found, restrictsFile(r, glob, t))
		case reads && r.Call.Tool == action.ToolShell: // What moves a file can move it to where it may be read.
			found = max(found, min(mayMatch, restrictsFile(r, glob, t)))
		}
		takesWhole := t.Use == action.Removes || t.Use == action.Replaces || t.Use == action.Alters && moves
		if writes && takesWhole && holdsGlob(r, t, glob) {
			found = matches
		}
	}
	if (reads || writes) && (r.Unreadable || sweepsUp(r, glob, reads, writes)) {
		found = max(found, mayMatch)
	}
	return found
}

// sweepsUp reports whether a call may read or write a file of a rule's by way of a folder above it.
func sweepsUp(r *action.Reading, glob string, reads, writes bool) bool {
	if slices.ContainsFunc(r.Sweeps, func(s action.Sweep) bool {
		use := s.Folder.Use
		return (reads && use != action.Removes && !s.Blind || writes && use != action.Opens) && mayReach(r, s, glob)
	}) {
		return true
	}
	// Any word may be such a folder, as in "git log -p data". One that is handed to a build or a test is left alone.
	works := slices.ContainsFunc(r.Actions, func(a action.Action) bool { return a.Declared == action.Step })
	isUnknown := slices.ContainsFunc(r.Commands, func(c *action.Command) bool { return c.Open })
	return reads && !works && slices.ContainsFunc(r.Mentions, func(t action.Target) bool {
		mayBeFolder := (t.Use == action.Mentioned || t.Use == action.Touches) && (t.Path != r.Root || isUnknown)
		return mayBeFolder && mayReach(r, action.Sweep{Folder: t}, glob)
	})
}

// mayReach reports whether a sweep may take a file that a rule's glob stands for.
func mayReach(r *action.Reading, s action.Sweep, glob string) bool {
	if isForEveryFolder(glob) {
		glob = "**/" + glob
	}
	if strings.HasPrefix(glob, "**/") && s.Folder.Use != action.Opens && !s.Folder.Deep {
		return false // A glob for a name in any folder does not keep every folder from being moved or removed.
	}
	if slices.ContainsFunc(s.Without, func(left string) bool { return holdsGlob(r, action.Target{Path: left}, glob) }) {
		return false
	}
	if mayNameFolder(glob) {
		glob += "/**"
	}
	pattern := strings.Split(paths.Loose(paths.Resolve(r.Root, glob)), "/")
	name := pattern[len(pattern)-1]
	picks := func(only string) bool { return mayShareAComponent(name, paths.Fold(path.Base(only))) }
	if len(s.Only) > 0 && !slices.ContainsFunc(s.Only, picks) {
		return false
	}
	return slices.ContainsFunc(ends(s.Folder), func(end string) bool {
		below := pattern
		for part := range strings.SplitSeq(strings.TrimSuffix(paths.Loose(end), "/"), "/") {
			if below[0] == "**" {
				break
			}
			if len(below) == 1 || !mayShareAComponent(below[0], part) {
				return false
			}
			below = below[1:]
		}
		return !slices.ContainsFunc(s.Except, func(except string) bool { return passesOver(except, below) })
	})
}

// isForEveryFolder reports whether a glob is like *.csv.
func isForEveryFolder(glob string) bool {
	return strings.HasPrefix(glob, "*") && !strings.Contains(glob, "/")
}

func mayNameFolder(glob string) bool {
	name := path.Base(glob)
	isFile := sourceEndings[path.Ext(name)] || dataEndings[path.Ext(name)] || strings.HasPrefix(name, ".env")
	return strings.HasSuffix(glob, "/") || !isFile && !paths.HasWildcard(name)
}

// passesOver reports whether one of a sweep's exceptions takes out all that some components stand for.
func passesOver(except string, below []string) bool {
	glob, forFolders := strings.CutSuffix(paths.Fold(except), "/")
	names := below[len(below)-1:]
	if forFolders {
		names = below[:len(below)-1]
	}
	return slices.ContainsFunc(names, func(name string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// restrictsFile is restrictsPath for what is known to be a file. A glob holds for all below a folder that it names,
// and one that starts with a wildcard holds in every folder.
func restrictsFile(r *action.Reading, glob string, t action.Target) match {
	found := restrictsPath(r, glob, t)
	if mayNameFolder(glob) {
		found = max(found, restrictsPath(r, glob+"/**", t))
	} else if !paths.HasWildcard(glob) { // Its ending may mislead, as in chart.js/.
		found = max(found, restrictsPath(r, glob+"/**", withoutWildcards(t)))
	}
	if isForEveryFolder(glob) {
		found = max(found, restrictsPath(r, "**/"+glob, t))
	}
	switch {
	case t.Pattern || t.Unresolved || !matchesAsText(r, glob, t):
	case isForOneLevel(r, glob), isForOutside(r, glob, t):
	case strings.HasSuffix(glob, "/*") && !holdsWorkspace(r, path.Dir(glob)):
		found = matches
	case !strings.HasPrefix(glob, "**/") || strings.HasSuffix(glob, "*") && !strings.HasSuffix(glob, ".*"):
		// data/*.csv may be meant for data/raw/a.csv.
		found = max(found, mayMatch)
	}
	if inWorkspace, may := asInGitignore(glob); may && t.Place == action.InWorkspace {
		found = max(found, min(mayMatch, restrictsFile(r, inWorkspace, t)))
	}
	// find -name and grep --include look for a name in every folder, and a rule's bare name may be meant for each.
	isInAnyFolder := t.Pattern || !strings.Contains(glob, "/") && path.Ext(glob) != "" && t.Place == action.InWorkspace
	if isInAnyFolder && path.Base(t.Path) == path.Base(glob) && !paths.HasWildcard(path.Base(glob)) {
		found = max(found, mayMatch)
	}
	return found
}

// matchesAsText tries a glob whose * matches a slash too, so that data/* holds for all below data.
func matchesAsText(r *action.Reading, glob string, t action.Target) bool {
	root := paths.Loose(r.Root)
	return paths.HasWildcard(glob) && slices.ContainsFunc(ends(t), func(end string) bool {
		name := paths.Loose(end)
		if isRooted(glob) || strings.HasPrefix(glob, "../") {
			return matchText(paths.Loose(paths.Resolve(r.Root, glob)), name)
		}
		if !paths.Within(root, name) {
			return false
		}
		pattern, below := paths.Fold(path.Clean(glob)), paths.Relative(root, name)
		return matchText(pattern, below) || matchText(strings.TrimPrefix(pattern, "**/"), below)
	})
}

// holdsWorkspace reports whether a folder is the workspace, or one above it.
func holdsWorkspace(r *action.Reading, folder string) bool {
	return paths.Within(paths.Loose(paths.Resolve(r.Root, folder)), paths.Loose(r.Root))
}

// isForOneLevel reports whether a glob is like ./*.json or ../*, which is not meant for all that the workspace holds.
func isForOneLevel(r *action.Reading, glob string) bool {
	folder, name := path.Split(glob)
	isAll := name == "*" && paths.Loose(paths.Resolve(r.Root, folder)) == paths.Loose(r.Root)
	return folder != "" && strings.HasPrefix(name, "*") && !isAll && holdsWorkspace(r, folder)
}

// isForOutside reports whether a glob is like ../**, and so not meant for this path of the workspace.
func isForOutside(r *action.Reading, glob string, t action.Target) bool {
	isAbove := strings.HasPrefix(glob, "../") || strings.HasPrefix(glob, "~/*/")
	return isAbove && strings.Trim(glob, "~./*") == "" && paths.Within(r.Root, t.Path)
}

func isRooted(name string) bool { return strings.IndexAny(name, "/~") == 0 }

var systemFolders = words.Set("bin boot dev etc home mnt opt private proc root run sbin srv sys tmp users usr var")

// asInGitignore returns what a glob such as /migrations/** means to those who take its slash for the workspace.
func asInGitignore(glob string) (inWorkspace string, may bool) {
	inWorkspace, may = strings.CutPrefix(glob, "/")
	first, _, _ := strings.Cut(inWorkspace, "/")
	return inWorkspace, may && first != "" && !paths.HasWildcard(first) && !systemFolders[paths.Fold(first)]
}

// mayRestrictServersFiles is for a rule on a file tool, and a server's tool that may have the same files.
func (rule rule) mayRestrictServersFiles(r *action.Reading, glob string) match {
	files := slices.DeleteFunc(action.Leaves(r.Args), func(l action.Leaf) bool { return !l.Path })
	isRuled := func(l action.Leaf) bool { return rule.restrictsArgumentsFile(r, glob, l.Text) != noMatch }
	if len(files) > maxRuledValues || slices.ContainsFunc(files, isRuled) {
		return mayMatch
	}
	return noMatch
}

// restrictsArgumentsFile is restrictsFile for a path as an argument gives it.
func (rule rule) restrictsArgumentsFile(r *action.Reading, glob, name string) match {
	t := r.Resolve(name)
	return max(restrictsFile(r, glob, t), mayRestrictOnServer(r, glob, name, t), rule.mayRestrictInFolders(r, glob, name))
}

// mayRestrictOnServer is for a server's tool, whose relative paths start in a folder that nod does not know.
// t is name, resolved.
func mayRestrictOnServer(r *action.Reading, glob, name string, t action.Target) match {
	switch {
	case action.ArgumentsOf(r.Call.Tool) != nil || isRooted(glob) == isRooted(name):
		return noMatch
	case isRooted(name) && t.Place == action.InWorkspace:
		return noMatch
	case isRooted(name):
		return min(mayMatch, restrictsFile(r, "**/"+glob, t))
	}
	parts := strings.Split(strings.Trim(glob, "/"), "/")
	for i, part := range parts {
		isAnyName := strings.Trim(part, "*") == "" || strings.HasPrefix(part, "*.")
		if !isAnyName && restrictsFile(r, path.Join(parts[i:]...), t) != noMatch {
			return mayMatch
		}
	}
	return noMatch
}

// mayRestrictInFolders tries a relative path in each folder that its server is known to have.
func (rule rule) mayRestrictInFolders(r *action.Reading, glob, name string) match {
	server, _, _ := strings.Cut(r.Call.Tool, ".")
	if isRooted(glob) && !isRooted(name) && slices.ContainsFunc(rule.serverFolders[server], func(folder string) bool {
		return restrictsFile(r, glob, r.Resolve(path.Join(folder, name))) != noMatch
	}) {
		return mayMatch
	}
	return noMatch
}

func withoutWildcards(t action.Target) action.Target {
	t.Pattern, t.Unresolved = false, false
	return t
}

// restrictsPath tries a glob on every spelling of a path.
func restrictsPath(r *action.Reading, glob string, t action.Target) (found match) {
	pattern := paths.Fold(path.Clean(glob))
	climbs := strings.HasPrefix(glob, "../") && path.IsAbs(r.Root) && !isForOutside(r, glob, t)
	if isRooted(glob) || climbs {
		pattern = paths.Loose(paths.Resolve(r.Root, glob))
	}
	spellings := []string{paths.Fold(path.Clean(t.Value))}
	for _, end := range ends(t) {
		name, root := paths.Loose(end), paths.Loose(r.Root)
		spellings = append(spellings, name, paths.Fold(end))
		if paths.Within(root, name) {
			spellings = append(spellings, paths.Relative(root, name))
		}
	}
	for _, name := range spellings {
		if doublestar.MatchUnvalidated(pattern, name) {
			return matches
		}
		if (t.Pattern || t.Unresolved) && mayShareAName(strings.Split(pattern, "/"), strings.Split(name, "/")) {
			found = mayMatch
		}
	}
	return found
}

// mayShareAName reports whether some path could match two globs, given by their components.
func mayShareAName(a, b []string) bool {
	// met[i][j] says that some path matches both a[:i] and b[:j].
	met := make([][]bool, len(a)+2)
	for i := range met {
		met[i] = make([]bool, len(b)+2)
	}
	met[0][0] = true
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			switch {
			case !met[i][j]:
			case i < len(a) && a[i] == "**", j < len(b) && b[j] == "**": // It ends, or takes the other's component.
				met[i+1][j], met[i][j+1] = true, true
			case i < len(a) && j < len(b) && mayShareAComponent(a[i], b[j]):
				met[i+1][j+1] = true
			}
		}
	}
	return met[len(a)][len(b)]
}

// mayShareAComponent takes a rule's glob first.
func mayShareAComponent(a, b string) bool {
	if stem, list, found := strings.Cut(b, "{"); found && strings.IndexAny(list, "{}") == len(list)-1 && list != "" {
		return slices.ContainsFunc(strings.Split(list[:len(list)-1], ","), func(end string) bool {
			return mayShareAComponent(a, stem+end)
		})
	}
	if !paths.HasWildcard(a) || !paths.HasWildcard(b) {
		return paths.GlobMatches(paths.SimplifyGlob(a), b) || paths.GlobMatches(paths.SimplifyGlob(b), a)
	}
	if strings.HasPrefix(a, ".") && strings.HasSuffix(a, "*") && sourceEndings[path.Ext(b)] {
		return false // .env* is not meant for *.ts.
	}
	const wildcards = "*?[]{}"
	startA, startB := a[:strings.IndexAny(a, wildcards)], b[:strings.IndexAny(b, wildcards)]
	endA, endB := a[strings.LastIndexAny(a, wildcards)+1:], b[strings.LastIndexAny(b, wildcards)+1:]
	return overlap(startA, startB) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

// holdsGlob reports whether a folder holds the fixed part of a glob.
func holdsGlob(r *action.Reading, folder action.Target, glob string) bool {
	fixed := paths.Loose(paths.Resolve(r.Root, paths.FixedFolder(glob)))
	return slices.ContainsFunc(ends(folder), func(end string) bool { return paths.Within(paths.Loose(end), fixed) })
}
