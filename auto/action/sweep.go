package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/paths"
)

// Sweep is a folder whose files a call takes at any depth, without naming them.
type Sweep struct {
	Folder Target
	Only   []string // Globs for the names of the files. With none, it takes all.
	Except []string // Globs for the names that it passes over. One that ends with a slash is for folders.

	Without []string // Resolved paths that it leaves out, with all below them.
	Blind   bool     // It only writes them.
}

// untracked is what projects keep out of git, and so out of a search that leaves out what git does.
var untracked = []string{".env*", "*.env", "*.key", "*.pem"}

// sweep notes those of some targets that may be folders.
func (r *reader) sweep(targets []Target, only, except []string) {
	for _, t := range targets {
		if t.Role == Path && !isFileName(t.Path) {
			r.Sweeps = append(r.Sweeps, Sweep{Folder: t, Only: only, Except: except})
		}
	}
}

// sweepMatches notes a glob that stands for files in the folders below its own too.
func (r *reader) sweepMatches(t Target, except []string) {
	only := []string{path.Base(t.Path)}
	t.Path = path.Dir(t.Path)
	r.sweep([]Target{t}, only, except)
}

// sweepOperands is for a command that takes whole folders.
func (u *usage) sweepOperands() {
	var except []string
	for _, g := range u.options {
		if g.role == "excluded" {
			except = append(except, eitherKind(g.word.Text)...)
		}
	}
	isResult := func(t Target) bool { return t.Use == Replaces }
	u.line.sweep(slices.DeleteFunc(slices.Clone(u.action.Targets), isResult), nil, except)
}

// eitherKind returns a Sweep's globs for files and folders of a name.
func eitherKind(glob string) []string {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/"), "*/")
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, "/**"), "/*"), "/")
	return []string{name, name + "/"}
}

// isFileName reports whether a name's ending is that of a file. Any other may be a folder's, as in api.v2.
func isFileName(name string) bool {
	ending := strings.TrimPrefix(path.Ext(name), ".")
	return isSourceEndings(ending) || fileEndings[ending]
}

// printsAnyFile reports whether an operand is a glob that takes whichever files of settings a folder has, and
// the folder is one where credentials are kept.
func (u *usage) printsAnyFile() bool {
	return slices.ContainsFunc(u.action.Targets, func(t Target) bool {
		if !t.Pattern || t.Role != Path || t.Place == InLibrary {
			return false
		}
		folder, name := path.Split(u.line.ownWords(t.Path))
		folder = path.Clean(folder)
		switch {
		case isFileName(folder) || !takesAnySettings(name):
			return false
		case u.line.inSource(t): // There a bare * stands for source code.
			return paths.KeepsSettings(folder) && name != "*"
		}
		isAnyProject := strings.Trim(path.Base(folder), "*") == "" &&
			slices.Contains([]string{".", "apps", "packages", "services"}, path.Dir(folder))
		return t.Deep || isAnyProject || paths.KeepsSettings(folder)
	})
}

// countsInput is for wc, which shows nothing of the files that it is fed.
func countsInput(u *usage) {
	for i, a := range u.line.Actions {
		if a.printer != nil && a.printer == u.source.PipedFrom {
			u.line.Actions[i].ShowsSecret = false
		}
	}
}

// takesAnySettings reports whether a glob picks files by no more than an ending that settings have.
func takesAnySettings(glob string) bool {
	stem, ending, _ := strings.Cut(glob, ".")
	if strings.Trim(stem, "*?") != "" {
		return false
	}
	isOneOf := func(pattern string) bool {
		return slices.ContainsFunc(settingsEndings, func(known string) bool {
			return paths.GlobMatches(paths.SimplifyGlob(pattern), known)
		})
	}
	return ending == "" || slices.ContainsFunc(strings.Split(strings.Trim(ending, "{}"), ","), isOneOf)
}

var settingsEndings = []string{"cfg", "conf", "ini", "json", "properties", "toml", "yaml", "yml"}

// deepGlob is a word for the names that a program finds under a folder.
func deepGlob(text string) shell.Word {
	return shell.Word{Text: text, Glob: true, Deep: true, Splits: true}
}

// sweepWritten is for a command that writes whichever files its input names, as a patch or an archive does.
func (u *usage) sweepWritten() {
	into := shell.Word{Text: "."}
	for _, g := range u.named("-C -d") {
		into = g.word
	}
	for _, t := range u.line.resolve(into, Alters, u.folders, u.elsewhere) {
		t.Deep = true
		u.line.Sweeps = append(u.line.Sweeps, Sweep{Folder: t, Blind: true})
	}
}
