package auto

import (
	"net"
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
	"nod/internal/lazy"
)

// names are runs of whole path components, in lower case. A path that holds one anywhere matches.
type names [][]string

func newNames(list string) (all names) {
	for run := range strings.FieldsSeq(list) {
		all = append(all, strings.Split(run, "/"))
	}
	return all
}

var (
	secretNames = newNames(`.env .env.local .env.production .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd
		.git-credentials .vault-token .ssh .aws .azure .gnupg .kube .password-store .docker/config.json .config/gcloud
		.config/gh .cargo/credentials .cargo/credentials.toml library/keychains etc/shadow etc/gshadow run/secrets
		id_rsa id_dsa id_ecdsa id_ed25519 kubeconfig credentials.json secrets.json secrets.yaml secrets.yml secrets.toml
		.bash_history .zsh_history`)
	secretExtensions = strings.Fields(".env .pem .key .p12 .pfx .ppk .jks .keystore .kdbx .tfstate .tfvars")
	// A name that starts with one of these is a variant of a secret file, unless it is a template.
	secretStems      = strings.Fields(".env. .env- .env_ .envrc. id_rsa id_dsa id_ecdsa id_ed25519")
	copySuffix       = lazy.Regexp(`(?:~|\.(?:bak|backup|old|orig|save))+$`)
	templateSuffixes = words.Set(".example .sample .template .dist .pub")

	protectedNames = newNames(`nod.yaml
		.git .gitconfig .config/git .githooks .husky
		.claude .claude.json .codex .gemini .deepagents .copilot .cursor/hooks.json .github/hooks .opencode .config/opencode
		opencode.json opencode.jsonc .mcp.json etc/claude-code managed-settings.json
		.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
		.kshrc .cshrc .tcshrc .config/fish etc/profile etc/profile.d etc/bash.bashrc etc/bashrc etc/zsh etc/zshrc etc/zshenv
		etc/zprofile etc/environment`)

	// Globs that are aimed at no file in particular.
	generalGlobs = words.Set("* ** *.json *.jsonc *.yaml *.yml *.toml")
	// Programs that act on all that a folder holds, and those that can stop nod.
	treePrograms    = words.Set("rm mv cp chmod chown ln rsync scp tar zip")
	processPrograms = words.Set("pkill killall systemctl launchctl service")

	globClass = lazy.Regexp(`\[[!^]?\]?(?:\[:[a-z]+:\]|[^]])*\]`)
	globGroup = lazy.Regexp(`\{.*\}`)
)

// simplifyGlob turns one component of a glob into a pattern for globMatches that matches no less.
func simplifyGlob(part string) string {
	if len(part) > 255 { // Longer than any file name, so not worth matching closely.
		return "?*"
	}
	part = globClass().ReplaceAllString(globGroup().ReplaceAllString(part, "*"), "?")
	return strings.NewReplacer(`\`, "", "[", "?").Replace(part)
}

func globMatches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // simplifyGlob leaves nothing that could be malformed.
	return matched
}

// components is a spot in the form that the guards compare.
type components struct {
	parts []string
	globs []bool
}

func split(s spot) components {
	// An agent's worktrees are ordinary projects, though they are kept beside its settings.
	parts := strings.Split(strings.ReplaceAll(loose(s.path), "/.claude/worktrees/", "/"), "/")
	c := components{parts, make([]bool, len(parts))}
	for i, part := range parts {
		if s.glob && (hasWildcard(part) || strings.Contains(part, `\`)) {
			c.parts[i], c.globs[i] = simplifyGlob(part), true
		}
	}
	return c
}

func (c components) matches(i int, name string) bool {
	return c.parts[i] == name || c.globs[i] && globMatches(c.parts[i], name)
}

func (c components) holdAny(all names) bool {
	for start := range c.parts {
		for _, run := range all {
			n, aimed := 0, false
			for n < len(run) && start+n < len(c.parts) && c.matches(start+n, run[n]) {
				aimed = aimed || !generalGlobs[c.parts[start+n]]
				n++
			}
			if n == len(run) && aimed {
				return true
			}
		}
	}
	return false
}

func (c components) secret() bool {
	last := len(c.parts) - 1
	if original := copySuffix().ReplaceAllString(c.parts[last], ""); original != c.parts[last] && strings.Trim(original, "*?") != "" &&
		(components{append(c.parts[:last:last], original), c.globs}).secret() {
		return true
	}
	name := strings.Replace(c.parts[last], ".tfvars.json", ".tfvars", 1)
	extension := path.Ext(name)
	variant := slices.ContainsFunc(secretStems, func(stem string) bool {
		return strings.HasPrefix(name, stem) || c.globs[last] && aimsAtStem(name, stem)
	})
	environment := last > 1 && c.parts[1] == "proc" && c.matches(last, "environ")
	return variant && !templateSuffixes[extension] || environment || c.holdAny(secretNames) ||
		slices.ContainsFunc(secretExtensions, func(secret string) bool {
			return extension == secret || c.globs[last] && extension != ".*" && globMatches(extension, secret)
		})
}

// aimsAtStem reports whether a glob spells the start of a stem, and may match the rest of it.
func aimsAtStem(glob, stem string) bool {
	const spelled = 2 // With fewer characters, as in i*.go, it is aimed at no file in particular.
	for end := min(len(glob), len(stem)); end > spelled && glob[:spelled] == stem[:spelled]; end-- {
		if globMatches(glob[:end], stem) {
			return true
		}
	}
	return false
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

// ownComponents returns nod's own paths, each also as it would be spelled from a home folder
// that is not in a usual place.
func (p Policy) ownComponents() (own names) {
	for _, name := range p.OwnPaths {
		if name == "" {
			continue
		}
		name = loose(path.Clean(name))
		own = append(own, strings.Split(name, "/"))
		for _, marker := range []string{"/.", "/library/"} {
			if i := strings.LastIndex(name, marker); i >= 0 {
				own = append(own, strings.Split(someHome+name[i:], "/"))
			}
		}
	}
	return own
}

// touches returns why the steps may not run without the owner, or nothing.
func (p Policy) touches(steps []step) string {
	own := p.ownComponents()
	type check struct {
		spot
		tree bool
	}
	checked := map[check]bool{}
	for _, s := range steps {
		tree := slices.ContainsFunc(s.started(), func(c shell.Command) bool { return treePrograms[c.Program()] })
		for _, guarded := range s.guarded {
			if checked[check{guarded, tree}] {
				continue
			}
			checked[check{guarded, tree}] = true
			c := split(guarded)
			if c.secret() {
				return whySecretFile
			}
			if c.holdAny(protectedNames) || slices.ContainsFunc(own, func(o []string) bool { return c.meets(o, false) }) {
				return whyProtected
			}
		}
		if tree && holdsAny(s.targets, own) || slices.ContainsFunc(s.started(), controlsNod) {
			return whyProtected
		}
	}
	return ""
}

// holdsAny reports whether some target is a folder with one of the paths in it.
func holdsAny(targets []spot, own names) bool {
	return slices.ContainsFunc(targets, func(s spot) bool {
		c := split(s)
		return slices.ContainsFunc(own, func(o []string) bool { return c.meets(o, true) })
	})
}

func controlsNod(c shell.Command) bool {
	program := c.Program()
	if program == "nod" {
		return true
	}
	sub, _ := c.Subcommand()
	fromSource := program == "go" && sub > 0 && c.Words[sub].Text == "run"
	return (fromSource || processPrograms[program]) && slices.ContainsFunc(c.Words, func(w shell.Word) bool {
		return strings.TrimSuffix(path.Base(fold(w.Text)), ".service") == "nod"
	})
}

// addressed reports whether any of the texts names nod's address or its clients' settings.
// One machine has too many names to list, so nod's port on any host counts.
func (p Policy) addressed(texts []string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	if strings.Contains(all, "nod_api_token") || strings.Contains(all, "nod_url") {
		return true
	}
	host, port, err := net.SplitHostPort(p.OwnAddress)
	if err != nil || !strings.Contains(all, port) {
		return false
	}
	before := `:`
	if strings.Contains(all, "localhost") || strings.Contains(all, "127.") || strings.Contains(all, "::1") ||
		host != "" && strings.Contains(all, strings.ToLower(host)) {
		before = `(?:^|\D)` // nc localhost PORT
	}
	found, err := regexp.MatchString(before+`0*`+regexp.QuoteMeta(port)+`(?:\D|$)`, all)
	return found || err != nil
}

// started returns the step's command and those that it may start, or nothing for another tool.
func (s step) started() []shell.Command {
	if len(s.command.Words) == 0 {
		return nil
	}
	return append([]shell.Command{s.command}, s.command.Inner...)
}
