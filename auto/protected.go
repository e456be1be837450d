package auto

import (
	"net"
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
)

var (
	protectedNames = newNames(`nod.yaml
		.git .gitconfig .config/git .githooks .husky
		.claude .claude.json .codex .gemini .deepagents .copilot .cursor/hooks.json .github/hooks .opencode .config/opencode
		opencode.json opencode.jsonc .mcp.json .cursor/mcp.json .vscode/mcp.json claude_desktop_config.json
		etc/claude-code managed-settings.json
		.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
		.kshrc .cshrc .tcshrc .config/fish etc/profile etc/profile.d etc/bash.bashrc etc/bashrc etc/zsh etc/zshrc etc/zshenv
		etc/zprofile etc/environment`)

	// Programs that can hand an agent a prompt, which would pass for the owner's, or change its settings.
	agentPrograms = words.Set(`claude claude-code codex gemini gemini-cli opencode opencode-ai deepagents dcode copilot
		cursor-agent`)
	// Programs that can start or stop nod, given its name.
	processPrograms = words.Set("pkill killall systemctl launchctl service")
)

// ownParts is nod's own files and address, in the form in which calls are compared with them.
type ownParts struct {
	paths names
	// Those of the agents that nod has a hook for.
	agentFolders  nameIndex
	agentPrograms []string

	host string
	port string
	// These find the port after a colon, and anywhere.
	afterColon, bare *regexp.Regexp
}

func newOwnParts(s Settings) ownParts {
	var own ownParts
	var folders []string
	for _, agent := range s.Agents {
		own.agentPrograms, folders = append(own.agentPrograms, agent.Program), append(folders, agent.Folders...)
	}
	own.agentFolders = newNames(paths.Fold(strings.Join(folders, " ")))
	for _, name := range s.OwnPaths {
		if name == "" {
			continue
		}
		name = paths.Loose(path.Clean(name))
		own.paths = append(own.paths, strings.Split(name, "/"))
		// As it would be spelled from a home folder that is not in a usual place.
		for _, marker := range []string{"/.", "/library/"} {
			if i := strings.LastIndex(name, marker); i >= 0 {
				own.paths = append(own.paths, strings.Split(paths.SomeHome+name[i:], "/"))
			}
		}
	}
	if host, port, err := net.SplitHostPort(s.OwnAddress); err == nil {
		own.host, own.port = strings.ToLower(host), port
		own.afterColon = regexp.MustCompile(`:0*` + regexp.QuoteMeta(port) + `(?:\D|$)`)
		own.bare = regexp.MustCompile(`(?:^|\D)0*` + regexp.QuoteMeta(port) + `(?:\D|$)`)
	}
	return own
}

// touchedBy finds a secret file or something protected among what a call touches.
func (own ownParts) touchedBy(r *action.Reading) Finding {
	for _, t := range r.Mentions {
		for _, end := range ends(t) {
			if !t.Listed && isSecretFile(t, end, r.Root) {
				return Finding{Kind: SecretFile, Value: t.Value}
			}
			if own.protects(t, end) {
				return Finding{Kind: Protected, Value: t.Value}
			}
		}
	}
	if i := slices.IndexFunc(r.Commands, own.isControlledBy); i >= 0 {
		return Finding{Kind: Protected, Value: r.Commands[i].Program}
	}
	if slices.ContainsFunc(r.Actions, own.isSweptBy) || own.isAddressedBy(r) {
		return Finding{Kind: Protected}
	}
	return Finding{}
}

func (own ownParts) protects(t action.Target, end string) bool {
	c := split(end, t.Pattern || t.Unresolved)
	if slices.ContainsFunc(own.paths, func(name []string) bool { return c.meets(name, false) }) {
		return true
	}
	// The agent's plans, memory and saved results lie beside its settings.
	agentsOwn := t.Place == action.InPlans || t.Place == action.InMemory ||
		t.Place == action.InLibrary && t.Use == action.Opens
	return !agentsOwn && !t.Listed && (c.holdAny(protectedNames) || c.holdAny(own.agentFolders))
}

// isSweptBy reports whether an action takes in a whole folder that holds some of nod's files.
func (own ownParts) isSweptBy(a action.Action) bool {
	return slices.ContainsFunc(a.Targets, func(t action.Target) bool {
		whole := a.Effect != action.Reads && a.Effect != action.Step && !a.Looks ||
			a.Width&action.Recursive != 0 && t.Strays()
		return t.Role == action.Path && whole && slices.ContainsFunc(ends(t), func(end string) bool {
			c := split(end, t.Pattern || t.Unresolved)
			return slices.ContainsFunc(own.paths, func(name []string) bool { return c.meets(name, true) })
		})
	})
}

// meets reports whether the path lies in another, or with orAbove whether it holds it.
func (c components) meets(other []string, orAbove bool) bool {
	for i, name := range other {
		if i == len(c.parts) {
			return orAbove
		}
		hidden := c.globs[i] && strings.HasPrefix(name, ".") && strings.HasPrefix(c.parts[i], "*")
		if hidden || !c.matches(i, name) {
			return false
		}
	}
	return true
}

func (own ownParts) isControlledBy(c *action.Command) bool {
	program, _, _ := strings.Cut(c.Program, "@")
	given := c.Words()[1:]
	if agentPrograms[program] || slices.Contains(own.agentPrograms, program) {
		return !slices.Equal(given, []string{"--version"}) && !slices.Equal(given, []string{"--help"})
	}
	namesNod := slices.ContainsFunc(given, func(word string) bool {
		return strings.TrimSuffix(path.Base(paths.Fold(word)), ".service") == "nod"
	})
	return program == "nod" || namesNod && (processPrograms[program] || program == "go" && c.Subcommand == "run")
}

// isAddressedBy reports whether a call names nod's address or its clients' settings.
// One machine has too many names to list, so nod's port on any host counts.
func (own ownParts) isAddressedBy(r *action.Reading) bool {
	if slices.Contains([]string{action.ToolEdit, action.ToolWrite, action.ToolSearch}, r.Call.Tool) && !r.Extra {
		return false
	}
	var texts []string
	for _, l := range action.Leaves(r.Args) {
		if !l.Prose {
			texts = append(texts, l.Text)
		}
	}
	for _, c := range r.Commands {
		texts = append(texts, c.Words()...)
	}
	all := strings.ToLower(strings.Join(texts, " "))
	if strings.Contains(all, "nod_api_token") || strings.Contains(all, "nod_url") {
		return true
	}
	if own.port == "" || !strings.Contains(all, own.port) {
		return false
	}
	namesThisMachine := slices.ContainsFunc([]string{"localhost", "127.", "::1", own.host}, func(host string) bool {
		return host != "" && strings.Contains(all, host)
	})
	return own.afterColon.MatchString(all) || namesThisMachine && own.bare.MatchString(all) // nc localhost PORT
}
