package config

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"nod/internal/lazy"
)

// Agent is the chat agent.
type Agent struct {
	URL, Model, APIKey string
	Instructions       string
	Timeout            time.Duration // For one request to the model.
	ToolTimeout        time.Duration
	MaxSteps           int
	ContextTokens      int
	Servers            []ToolServer
}

// On reports whether there is a chat agent.
func (a Agent) On() bool { return a.Model != "" }

// ToolServer is an MCP server. It has either a Command or a URL.
type ToolServer struct {
	Name    string
	Trusted bool     // Its read-only hints are believed.
	Tools   []string // Globs that pick some of its tools. Empty for all.

	Command string
	Args    []string
	Dir     string            // Absolute.
	Env     map[string]string // The command's whole environment.

	URL     string
	Headers map[string]string
	DataDir string // Where its login is kept.
}

var (
	// With no dot in a server's name, server.tool can be read in only one way.
	serverName = lazy.Regexp(`^[A-Za-z][A-Za-z0-9_-]{0,23}$`)
	pairName   = lazy.Regexp(`^[\w.-]+$`)
	reference  = lazy.Regexp(`\$\{(\w+)\}`)
	secretName = lazy.Regexp(`(?i)key|token|secret|pass|pwd|auth|credential|cookie|webhook|dsn`)
	plainWords = lazy.Regexp(`^[a-z]+(?:[ ,./_-][a-z]+)*$`)

	// A list of what may pass, since no list of what may not would know every secret.
	inherited = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}
)

func (l *loader) addServer(item field) error {
	if !serverName().MatchString(item.key) {
		return item.at.errorf("a tool server's name must be up to 24 letters, digits, - and _, and start with a letter")
	}
	if slices.ContainsFunc(l.Agent.Servers, func(s ToolServer) bool { return strings.EqualFold(s.Name, item.key) }) {
		return item.at.errorf("two tool servers have names that differ only in case: rename one")
	}
	s := ToolServer{Name: item.key}
	err := fieldsOf("a tool server", item.value, map[string]any{
		"command": &s.Command, "args": arguments(&s.Args), "cwd": &s.Dir, "env": pairs(&s.Env),
		"url": checked(webURL(&s.URL)), "headers": pairs(&s.Headers), "trusted": checked(boolean(&s.Trusted)),
		"tools": toolGlobs(&s.Tools),
	})
	switch {
	case err != nil:
		return err
	case (s.Command == "") == (s.URL == ""):
		return item.at.errorf("the tool server %s needs either command or url", s.Name)
	case s.URL != "" && (s.Args != nil || s.Env != nil || s.Dir != ""):
		return item.at.errorf("the tool server %s has a url, so it takes no args, cwd or env", s.Name)
	case s.Command != "" && s.Headers != nil:
		return item.at.errorf("the tool server %s has a command, so it takes env and no headers", s.Name)
	case s.Command != "":
		s.Dir = absolute(s.Dir, filepath.Dir(item.at.file))
	}
	l.keepSecret(s.URL, true)
	l.Agent.Servers, l.serversAt = append(l.Agent.Servers, s), append(l.serversAt, item.at)
	return nil
}

func checked(set func(string) error) func(field) error {
	return func(f field) error {
		text, err := f.text(f.key)
		if err != nil {
			return err
		}
		if err := set(text); err != nil {
			return f.at.errorf("%s %w", f.key, err)
		}
		return nil
	}
}

// arguments keeps each item exactly as it is written, with its commas and spaces.
func arguments(to *[]string) func(field) error {
	return func(f field) error {
		if f.value.kind != list || slices.ContainsFunc(f.value.items, func(n node) bool { return n.kind != scalar }) {
			return f.at.errorf(`args must be a list of single values, such as [-y, "/srv/my notes"]`)
		}
		for _, item := range f.value.items {
			*to = append(*to, item.text)
		}
		return nil
	}
}

func toolGlobs(to *[]string) func(field) error {
	return func(f field) error {
		malformed := func(glob string) bool {
			_, err := path.Match(glob, "")
			return glob == "" || err != nil
		}
		if arguments(to)(f) != nil || len(*to) == 0 || slices.ContainsFunc(*to, malformed) {
			return f.at.errorf(`tools must be a list of one or more names or globs, such as [search, "get_*"]`)
		}
		return nil
	}
}

func pairs(to *map[string]string) func(field) error {
	return func(f field) error {
		malformed := func(p field) bool { return p.value.kind != scalar || !pairName().MatchString(p.key) }
		if f.value.kind != mapping || slices.ContainsFunc(f.value.fields, malformed) {
			return f.at.errorf(`%s must be names with single values, such as {NAME: "${VALUE}"}`, f.key)
		}
		*to = map[string]string{}
		for _, p := range f.value.fields {
			(*to)[p.key] = p.value.text
		}
		return nil
	}
}

func (l *loader) resolveAgent() error {
	a := &l.Agent
	if !a.On() && len(a.Servers) > 0 {
		l.warnf("%s: mcp_servers has no effect, because agent.model is not set", l.origins["mcp_servers"])
	}
	for i := range a.Servers {
		if err := l.resolveServer(&a.Servers[i], l.serversAt[i]); err != nil {
			return err
		}
	}
	if !a.On() {
		return nil
	}
	a.URL = strings.TrimRight(cmp.Or(a.URL, openAIURL), "/")
	if strings.HasSuffix(a.URL, "/chat/completions") || strings.ContainsAny(a.URL, "?#") {
		return l.origins["agent.url"].errorf("agent.url must be the base URL, with no /chat/completions, ? or # at its end")
	}
	if sameEndpoint(a.URL, openAIURL) {
		if a.APIKey = cmp.Or(a.APIKey, l.openAIKey); a.APIKey == "" {
			return l.origins["agent.model"].errorf(
				"the agent needs agent.api_key or %s, or else agent.url for another server",
				openAIKeyVariable)
		}
	}
	return nil
}

// resolveServer fills in each ${NAME}, notes the secrets, and completes a command's environment.
func (l *loader) resolveServer(s *ToolServer, at place) error {
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			missing := false
			values[name] = reference().ReplaceAllStringFunc(values[name], func(ref string) string {
				value := l.variable(strings.Trim(ref, "${}"))
				missing = missing || value == ""
				return value
			})
			if missing {
				return at.errorf("%s, for the tool server %s, refers to a variable that is not set", name, s.Name)
			}
			if s.URL != "" && strings.ContainsFunc(values[name], unicode.IsControl) {
				return at.errorf("the header %s, for the tool server %s, must be one line", name, s.Name)
			}
			l.keepServerSecret(name, strings.TrimSpace(values[name]))
		}
	}
	if s.Command == "" {
		s.DataDir = l.DataDir
		return nil
	}
	env := map[string]string{}
	for _, name := range inherited {
		if value, set := l.environ[name]; set {
			env[name] = value
		}
	}
	maps.Copy(env, s.Env)
	s.Env = env
	return nil
}

// variable returns a value from the environment, or else from .env.
func (l *loader) variable(name string) string {
	for _, v := range slices.Backward(l.dotenv) {
		if v.name == name && v.fault == "" {
			return cmp.Or(l.environ[name], v.value)
		}
	}
	return l.environ[name]
}

// keepServerSecret leaves out paths, hosts and plain words: a mask over those would hide from a
// card what the call is aimed at.
func (l *loader) keepServerSecret(name, value string) {
	u, err := url.Parse(value)
	isURL := err == nil && u.Host != ""
	if isURL {
		l.keepSecret(value, true)
	}
	if !secretName().MatchString(name) && (isURL || filepath.IsAbs(value) || plainWords().MatchString(value)) {
		return
	}
	l.keepSecret(value, false)
	if words := strings.Fields(value); len(words) == 2 {
		l.keepSecret(words[1], false) // As in "Bearer TOKEN".
	}
}
