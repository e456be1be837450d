package config

import (
	"path/filepath"
	"strings"
	"testing"
)

const localAgent = "agent: {url: 'http://127.0.0.1:1/v1/', model: m}\n"

func TestToolServers(t *testing.T) {
	s := newScene(t)
	s.write(".env", "FROM_FILE=file-"+secret)
	s.write("nod.yaml", localAgent+`mcp_servers:
  files:
    command: npx
    args: [-y, "a, b", 0123]
    cwd: notes
    trusted: true
    env:
      A: "${FROM_FILE}"
      DB_PASSWORD: lowercase
      NODE_ENV: production
      ROOT: /srv/notes
      SITE: "http://me:in-`+secret+`@127.0.0.1/"
  web:
    url: http://127.0.0.1:2/mcp
    headers: {Authorization: "Bearer ${FROM_ENV}"}`)
	cfg := s.load("FROM_ENV=env-"+secret, "PATH=/bin", "REDIS_URL=redis://127.0.0.1:3", "UNRELATED=x")

	equal(t, cfg.Agent.URL, "http://127.0.0.1:1/v1")
	equal(t, cfg.Agent.Servers, []ToolServer{
		{
			Name: "files", Trusted: true, Command: "npx", Args: []string{"-y", "a, b", "0123"}, Dir: filepath.Join(s.dir, "notes"),
			Env: map[string]string{
				"HOME": s.home, "PATH": "/bin", "A": "file-" + secret, "DB_PASSWORD": "lowercase", "NODE_ENV": "production",
				"ROOT": "/srv/notes", "SITE": "http://me:in-" + secret + "@127.0.0.1/",
			},
		},
		{Name: "web", URL: "http://127.0.0.1:2/mcp", DataDir: cfg.DataDir, Headers: map[string]string{"Authorization": "Bearer env-" + secret}},
	})
	equal(t, cfg.Secrets, []string{"file-" + secret, "lowercase", "in-" + secret, "Bearer env-" + secret, "env-" + secret})
}

func TestTheSharedKeyGoesOnlyToOpenAI(t *testing.T) {
	s := newScene(t)
	equal(t, s.load("NOD_AGENT_MODEL=m", "OPENAI_API_KEY=shared").Agent.APIKey, "shared")
	equal(t, s.load("NOD_AGENT_MODEL=m", "OPENAI_API_KEY=shared", "NOD_AGENT_URL=http://127.0.0.1:1").Agent.APIKey, "")
}

func TestBadAgentSettings(t *testing.T) {
	for yaml, want := range map[string]string{
		"mcp_servers: [a]":                                                "with each item's name as a key",
		"mcp_servers: {a.b: {command: x}}":                                "a tool server's name must be",
		"mcp_servers: {a: {command: x}, A: {command: x}}":                 "differ only in case",
		"mcp_servers: {a: {trusted: true}}":                               "needs either command or url",
		"mcp_servers: {a: {command: x, url: 'http://h'}}":                 "needs either command or url",
		"mcp_servers: {a: {command: x, trustd: true}}":                    "trusted",
		"mcp_servers: {a: {command: x, trusted: maybe}}":                  "trusted must be true or false",
		"mcp_servers: {a: {command: x, tools: []}}":                       "tools must be a list",
		"mcp_servers: {a: {command: x, tools: ['get_[']}}":                "tools must be a list",
		"mcp_servers: {a: {command: x, args: SECRET}}":                    "args must be a list",
		"mcp_servers: {a: {command: x, env: [SECRET]}}":                   "env must be names",
		"mcp_servers: {a: {command: x, env: {K: 'SECRET${UNSET}'}}}":      "K, for the tool server a, refers to a variable that is not set",
		"mcp_servers: {a: {command: x, headers: {K: SECRET}}}":            "no headers",
		"mcp_servers: {a: {url: 'http://h', env: {K: SECRET}}}":           "no args, cwd or env",
		`mcp_servers: {a: {url: 'http://h', headers: {K: "a\nb"}}}`:       "must be one line",
		"agent: {max_steps: 0}":                                           "from 1 to 1000",
		"agent: {model: m}\njudge.kind: literal":                          "the agent needs agent.api_key",
		"agent: {model: m, url: 'http://h/?SECRET'}\njudge.kind: literal": "must be the base URL",
	} {
		s := newScene(t)
		s.write("nod.yaml", strings.ReplaceAll(yaml, "SECRET", secret))
		_, err := s.try("")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 1") || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v, want %q", yaml, err, want)
		}
	}
}
