// Package paths compares paths as text, for a disk that nod never sees.
package paths

import (
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nod/internal/lazy"
)

// SomeHome stands for the home folder, whose name the server does not know.
const SomeHome = "/home/~"

const maxBytes = 4096

var (
	homePrefix = lazy.Regexp(`(?i)^(?:/system/volumes/data|/private)?` +
		`(?:(?:/var|/usr|/export)?/(?:home|users)/[^/]+|(?:/var)?/root)(?:/|$)`)
	homeParent = lazy.Regexp(`(?i)^(?:/system/volumes/data|/private)?(?:/var|/usr|/export)?(?:/home|/users)?/?$`)
	globClass  = lazy.Regexp(`\[[!^]?\]?(?:\[:[a-z]+:\]|[^]])*\]`)
	globGroup  = lazy.Regexp(`\{.*\}`)
)

// IsBroad reports whether a folder is the root, a home folder or what holds home folders.
func IsBroad(folder string) bool {
	return homePrefix().FindString(folder) == folder || homeParent().MatchString(folder)
}

// Join puts a name under a folder without cleaning it.
func Join(folder, name string) string {
	switch {
	case strings.HasPrefix(name, "~"):
		_, rest, _ := strings.Cut(name, "/")
		return SomeHome + "/" + rest
	case path.IsAbs(name):
		return name
	}
	return folder + "/" + name
}

// Resolve is Join, cleaned.
func Resolve(folder, name string) string { return path.Clean(Join(folder, name)) }

// Within reports whether a clean path is a folder or lies under it.
func Within(folder, name string) bool {
	if folder == "." {
		return !path.IsAbs(name) && name != ".." && !strings.HasPrefix(name, "../")
	}
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// Relative returns a path as seen from a folder that it is within.
func Relative(folder, name string) string {
	if folder == "." {
		return name
	}
	return path.Clean("./" + name[len(folder):])
}

// Fold gives one spelling to all the names that some file system takes for the same.
func Fold(name string) string {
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

// Loose is a clean path in the form that guards compare: folded, with all home folders as one.
func Loose(name string) string {
	name = Fold(name)
	mayBeHome := strings.Contains(name, "/home/") || strings.Contains(name, "/users/") || strings.Contains(name, "/root")
	if mayBeHome {
		if home := homePrefix().FindString(name[:min(len(name), maxBytes)]); home != "" {
			return path.Join(SomeHome, name[len(home):])
		}
	}
	if rest, ok := strings.CutPrefix(name, "/private/"); ok { // macOS keeps /etc, /tmp and /var there.
		return "/" + rest
	}
	return name
}

// LooksLikePath reports whether text is spelled as only a path would be.
func LooksLikePath(text string) bool {
	return strings.IndexAny(text, "/~") == 0 || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "file:") ||
		strings.Contains("/"+text+"/", "/../")
}

// IsPlain reports whether every tool would take the text for the path that it spells.
// Some expand variables and braces, trim spaces or accept URLs.
func IsPlain(text string) bool {
	braces := strings.Contains(text, "{") && strings.Contains(text, ",")
	return !braces && text == strings.TrimSpace(text) && !strings.HasPrefix(text, "$") &&
		!strings.HasPrefix(text, "file:") && !strings.Contains(text, "://") && !strings.ContainsFunc(text, unicode.IsControl)
}

// HasWildcard reports whether text could be a glob.
func HasWildcard(text string) bool { return strings.ContainsAny(text, "*?[{") }

// FixedFolder is the part of a glob above its first wildcard.
func FixedFolder(glob string) string {
	if i := strings.IndexAny(glob, "*?[{"); i >= 0 {
		return path.Dir(glob[:i] + "x")
	}
	return glob
}

// SimplifyGlob turns one component of a glob into a pattern for GlobMatches that matches no less.
func SimplifyGlob(part string) string {
	if len(part) > 255 { // Longer than any file name, so not worth matching closely.
		return "?*"
	}
	part = globClass().ReplaceAllString(globGroup().ReplaceAllString(part, "*"), "?")
	return strings.NewReplacer(`\`, "", "[", "?").Replace(part)
}

// GlobMatches matches a pattern from SimplifyGlob.
func GlobMatches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // SimplifyGlob leaves nothing that could be malformed.
	return matched
}

// KeepsSettings reports whether a folder, as seen from a project's top, is where settings and credentials usually lie.
func KeepsSettings(folder string) bool {
	switch Fold(path.Base(folder)) {
	case ".", "backend", "etc", "private", "resources", "server":
		return true
	case "i18n", "initializers", "locales":
		return false
	}
	for part := range strings.SplitSeq(Fold(folder), "/") {
		switch part {
		case ".auth", ".config", "ansible", "certs", "cfg", "conf", "config", "configs", "deploy", "deployment", "env",
			"environments", "envs", "group_vars", "host_vars", "infra", "k8s", "keys", "kubernetes", "ops", "settings",
			"ssl", "terraform", "tls":
			return true
		}
	}
	return false
}
