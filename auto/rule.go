package auto

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// Rule settles the calls that match all of its parts. The strictest rule that matches wins.
type Rule struct {
	Tool    string            // A glob. It may be left out when Command is set.
	Command string            // For shell: a program and some of its words.
	Args    map[string]string // A glob for each named argument. Paths are relative to the workspace.
	Action  string            // allow, ask or deny

	Approval Approval // For ask: who must agree, if not the owner.
	UnlessIn string   // A group that the rule does not apply to.
}

// Approval is the votes that a rule asks for.
type Approval struct {
	Approvers     string // A group.
	Quorum        int
	SelfApprove   bool
	EscalateAfter time.Duration
	EscalateTo    string // A group.
}

const (
	actionAllow = "allow"
	actionAsk   = "ask"
	actionDeny  = "deny"
)

// rule is a valid Rule.
type rule struct {
	Rule
	command *action.Command
	script  *action.Command // The script that its command runs, as a command of its own. It may be nil.
	actions []action.Action // What its command does by itself.

	serverFolders map[string][]string
}

var (
	// Arguments that coding agents add to fixed tools, and that their hooks pass on.
	passedArguments = words.Set(`dangerouslydisablesandbox sandbox_permissions justification shell tty script glob
		no_ignore prompt isolation on_another_machine`)
	homeVariable = lazy.Regexp(`^\$(?:HOME|\{HOME\})/`)
)

// Validate says what is wrong with a rule, and so why it could never match as it is meant to.
func (r Rule) Validate() error {
	_, err := r.compile()
	return err
}

func withTilde(glob string) string { return homeVariable().ReplaceAllString(glob, "~/") }

func (r Rule) compile() (rule, error) {
	if r.Tool == "" && r.Command != "" {
		r.Tool = action.ToolShell
	}
	if err := r.checkParts(); err != nil {
		return rule{}, err
	}
	if err := r.checkArgs(); err != nil || r.Command == "" {
		return rule{Rule: r}, err
	}
	call := Call{Tool: action.ToolShell, Args: encode(map[string]string{"command": r.Command})}
	read, err := action.Read(call, action.Places{Workspace: ruleWorkspace})
	if err != nil || read.Unreadable || len(read.Commands) == 0 || !isPlainCommand(r.Command, read.Commands[0]) {
		const hint = `must be the plain leading words of one command, such as "git push", with no wildcard`
		return rule{}, fmt.Errorf("command %q %s", r.Command, hint)
	}
	command := read.Commands[0]
	for _, next := range read.Commands[1:] {
		if r.Action != actionAllow && command.Launches(next) { // The program is meant, however it is started.
			command = next
		}
	}
	return rule{Rule: r, command: command, script: command.Script(), actions: read.Actions}, nil
}

// ruleWorkspace is where a rule's command is read. It stands for any workspace.
const ruleWorkspace = "/any/work/space"

// isPlainCommand reports whether a text holds nothing but a command's words and their quotes.
func isPlainCommand(text string, c *action.Command) bool {
	bare := strings.NewReplacer(" ", "", "\t", "", "\n", "", `"`, "", "'", "", `\`, "")
	return c.Literal() && bare.Replace(text) == bare.Replace(strings.Join(c.Words(), ""))
}

func (r Rule) checkParts() error {
	switch {
	case r.Action != actionAllow && r.Action != actionAsk && r.Action != actionDeny:
		return fmt.Errorf("action is %q: use allow, ask or deny", r.Action)
	case r.Approval != Approval{} && r.Action != actionAsk:
		return errors.New("only a rule with action: ask has approvers")
	case r.Tool == "":
		return errors.New(`tool is missing: name one, or use "*" for all`)
	case !doublestar.ValidatePattern(r.Tool):
		return fmt.Errorf("tool %q is not a valid glob", r.Tool)
	case strings.ContainsAny(r.Tool, "()\t\n") || r.Tool != strings.TrimSpace(r.Tool) || r.namesFixedToolAndMore():
		const hint = `put the rest in command or args, as in {tool: shell, command: "rm"}`
		return fmt.Errorf("tool %q is no tool's name: %s", r.Tool, hint)
	case r.listsToolsAmiss():
		return fmt.Errorf(`tool %q is no tool's name: list several as in "{edit,write}"`, r.Tool)
	case r.Command != "" && !matchText(r.Tool, action.ToolShell):
		return fmt.Errorf("command only applies to the tool shell, not to %q", r.Tool)
	case strings.HasPrefix(strings.TrimSpace(r.Command), "-"):
		return fmt.Errorf(`command %q must start with its program, as in "git push --force"`, r.Command)
	case strings.HasPrefix(r.Args["path"], "!"):
		return fmt.Errorf("args.path: %q matches no path: a glob cannot be negated, so list what is meant", r.Args["path"])
	case strings.HasPrefix(r.Args["url"], "domain:"):
		return fmt.Errorf(`args.url: %q matches no URL: write it as in "https://example.com/**"`, r.Args["url"])
	case len(r.Args) > 0 && (r.Command != "" || r.Tool == action.ToolShell && r.Action == actionAllow):
		return errors.New("match a shell line with command alone: a glob in args cannot tell where one command ends")
	}
	return nil
}

// namesFixedToolAndMore finds a tool such as "shell rm", "shell:rm" or "rm -rf".
func (r Rule) namesFixedToolAndMore() bool {
	end := strings.IndexAny(r.Tool, " :")
	return end > 0 && (paths.Fold(r.Tool[:end]) == action.ToolShell || strings.Contains(r.Tool, " -"))
}

// listsToolsAmiss finds a tool such as "edit|write" or "edit, write".
func (r Rule) listsToolsAmiss() bool {
	hasBareComma := strings.Contains(r.Tool, ",") && !strings.Contains(r.Tool, "{")
	return hasBareComma || strings.Contains(r.Tool, "|") || strings.Contains(r.Tool, ", ")
}

func (r Rule) checkArgs() error {
	known := action.ArgumentsOf(paths.Fold(r.Tool))
	for _, name := range slices.Sorted(maps.Keys(r.Args)) {
		folded := paths.Fold(name)
		switch {
		case name == "" || r.Args[name] == "" || !doublestar.ValidatePattern(r.Args[name]):
			return fmt.Errorf("args.%s: %q is not a valid glob", name, r.Args[name])
		case known != nil && !slices.Contains(known, folded) && !passedArguments[folded]:
			return fmt.Errorf("args.%s: the tool %s has no such argument; it has %s", name, r.Tool, strings.Join(known, ", "))
		}
	}
	return nil
}

// matchText matches a glob against text that is no path, so that * also matches a slash.
func matchText(glob, text string) bool {
	return doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
}

// valuesOf returns the values at or under a dotted name, in any case, since some tools ignore it.
// exact is true when one of them is spelled as the name is.
func valuesOf(leaves []action.Leaf, name string) (values []action.Leaf, exact bool) {
	// The items of a list share its name.
	isIndex := func(part string) bool { return strings.Trim(part, "0123456789") == "" }
	parts := slices.DeleteFunc(strings.Split(name, "."), isIndex)
	names := []string{name, strings.Join(parts, ".")}
	if name == "path" {
		names = append(names, "paths")
	}
	for _, l := range leaves {
		for _, wanted := range names {
			startsAlike := len(l.Name) >= len(wanted) && strings.EqualFold(l.Name[:len(wanted)], wanted)
			if startsAlike && (l.Name + ".")[len(wanted)] == '.' {
				values, exact = append(values, l), exact || strings.HasPrefix(l.Name, wanted)
				break
			}
		}
	}
	return values, exact
}
