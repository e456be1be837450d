package auto

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/internal/lazy"
)

var (
	// What coding agents call the fixed tools.
	agentToolNames = map[string]string{
		"bash": action.ToolShell, "exec_command": action.ToolShell, "run_shell_command": action.ToolShell,
		"grep": action.ToolSearch, "glob": action.ToolSearch, "webfetch": action.ToolFetch, "web_fetch": action.ToolFetch,
		"multiedit": action.ToolEdit, "notebookedit": action.ToolEdit, "apply_patch": action.ToolEdit,
	}
	capitals = lazy.Regexp(`^[A-Z]+$`)
	// What a regular expression has, and a glob seldom does.
	regexpSyntax = lazy.Regexp(`^\^|\$$|^\(\?i\)|\\[bdsw][+*]|\\\.|^\.\*\w|[ _]\.[*+]|\w\|\w`)
	// The same for SQL's LIKE, a comparison, a negation, a variable, /pattern/i, and a list with blanks.
	otherSyntax = lazy.Regexp(`^%[A-Za-z][^*]*%$|^[A-Za-z][\w ]*[A-Za-z_ ]%$|^[<>=]=? ?\d|^!|^\$\{?[A-Z]|^/[^/]+/[gi]+$|` +
		`\{[^}]*, `)
	// A server and its tool, as other programs join them.
	otherJoint = lazy.Regexp(`^([\w-]+?)(?:[:/]+|__)([^.]+)$`)
	// What JSONPath has, and a dotted name does not.
	jsonPathSyntax = lazy.Regexp(`^\$?[./]|\[.*\]|\*`)
)

// Doubt says why a valid rule may not match what its writer meant, or nothing.
func (r Rule) Doubt() string {
	return cmp.Or(r.doubtOfTool(), r.doubtOfSyntax(), r.doubtOfReach(), r.nearMiss())
}

func (r Rule) doubtOfTool() string {
	tool := paths.Fold(r.Tool)
	if meant, named := agentToolNames[tool]; named {
		return fmt.Sprintf("coding agents' hooks report %q as %q", r.Tool, meant)
	}
	if parts := otherJoint().FindStringSubmatch(strings.TrimPrefix(r.Tool, "mcp__")); parts != nil {
		return fmt.Sprintf("nod knows a server's tool %q as %q", r.Tool, parts[1]+"."+parts[2])
	}
	if server, found := strings.CutPrefix(r.Tool, "mcp__"); found {
		return fmt.Sprintf("nod knows a server's tools as %q", server+".*")
	}
	if strings.Contains(r.Tool, " ") || action.ArgumentsOf(tool) == nil && action.IsProgram(tool) {
		return fmt.Sprintf(`%q is taken for a tool: for a command, write {tool: shell, command: %[1]q}`, r.Tool)
	}
	return ""
}

func (r Rule) doubtOfSyntax() string {
	for _, glob := range append(slices.Sorted(maps.Values(r.Args)), r.Tool) {
		if regexpSyntax().MatchString(glob) || otherSyntax().MatchString(withTilde(glob)) {
			return fmt.Sprintf("%q is read as a glob: * is any text, {a,b} is a or b, and the rest must match as it is", glob)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Args)) {
		if jsonPathSyntax().MatchString(name) {
			return fmt.Sprintf(`%q is read as it is: for a nested argument, write a dotted name such as "items.name"`, name)
		}
	}
	if regexpSyntax().MatchString(r.Command) {
		return fmt.Sprintf("%q is read as the leading words of a command, not a regular expression", r.Command)
	}
	if program, _, _ := strings.Cut(r.Command, " "); len(program) > 2 && capitals().MatchString(program) {
		return fmt.Sprintf(`%q is taken for a program: for words anywhere in a line, use args: {command: "*%s*"}`,
			program, r.Command)
	}
	return ""
}

// doubtOfReach is for an allow rule that covers less than it seems to.
func (r Rule) doubtOfReach() string {
	glob := withTilde(r.Args["path"])
	switch {
	case r.Action != actionAllow:
	case strings.HasPrefix(glob, "~") || strings.HasPrefix(glob, "../"):
		return fmt.Sprintf("an allow rule reaches beyond the workspace only by an absolute path, not by %q", glob)
	case strings.HasSuffix(r.Args["url"], "/*"):
		return fmt.Sprintf("in an allow rule * stops at a slash: for all pages below, write %q", r.Args["url"]+"*")
	}
	return ""
}

// nearMiss is for a tool that is spelled almost as a fixed one.
func (r Rule) nearMiss() string {
	tool := paths.Fold(r.Tool)
	exact := r.Action != actionAllow && action.ArgumentsOf(tool) != nil || action.ArgumentsOf(r.Tool) != nil
	if exact || paths.HasWildcard(tool) {
		return ""
	}
	for _, fixed := range action.FixedTools() {
		if levenshtein.ComputeDistance(tool, fixed) <= 1 || slices.Equal(sortedLetters(tool), sortedLetters(fixed)) {
			return fmt.Sprintf("nod has no tool %q of its own: did you mean %q?", r.Tool, fixed)
		}
	}
	return ""
}

func sortedLetters(name string) []rune { return slices.Sorted(slices.Values([]rune(name))) }
