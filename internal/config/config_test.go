package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"nod/auto"
	"nod/internal/team"
	"nod/surfaces"
	"nod/surfaces/discord"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

// secret is built at run time, so that no scanner sees a key here.
var secret = "s3cr3t" + "-9f8e7d6c5b4a"

var platforms = []surfaces.Platform{telegram.Platform, slack.Platform, discord.Platform}

// scene is the user's config folder, their home folder and a current folder.
type scene struct {
	t                  *testing.T
	dir, home, current string
}

func newScene(t *testing.T) scene {
	home := t.TempDir()
	return scene{t: t, dir: home + "/config/nod", home: home, current: t.TempDir()}
}

func (s scene) write(path, text string) string {
	s.t.Helper()
	path = absolute(path, s.dir)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s scene) try(path string, environ ...string) (Config, error) {
	base := []string{"HOME=" + s.home, "XDG_CONFIG_HOME=" + s.home + "/config", "XDG_STATE_HOME=" + s.home + "/state"}
	return Load(Source{Path: path, Dir: s.current, Environ: append(base, environ...), Platforms: platforms})
}

func (s scene) load(environ ...string) Config {
	s.t.Helper()
	cfg, err := s.try("", environ...)
	if err != nil {
		s.t.Fatal(err)
	}
	return cfg
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantWarning(t *testing.T, cfg Config, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(cfg.Warnings, "\n"), part) {
		t.Errorf("no warning says %q: %q", part, cfg.Warnings)
	}
}

func TestEverythingHasADefault(t *testing.T) {
	s := newScene(t)
	got := s.load()
	got.Places, got.AllPlatforms = nil, nil
	equal(t, got, Config{
		Listen: "127.0.0.1:7460", DataDir: s.home + "/state/nod", Mode: auto.ModeAuto, AllowUnchecked: true, AllowAlways: true, Console: true,
		Judge: Judge{Kind: "literal", Timeout: 10 * time.Second, OnDown: "pause", YesAt: 0.8, NoAt: 0.2},
		Agent: Agent{Timeout: 2 * time.Minute, ToolTimeout: time.Minute, MaxSteps: 30, ContextTokens: 32000},
		Steps: "ask", NotifyAfter: 2 * time.Minute,
		Subagents: "ask", OnAway: "reject", PresenceWindow: 10 * time.Minute, PresenceRecheck: 15 * time.Second,
		CardTTL: 10 * time.Minute, ApprovalTTL: 5 * time.Minute, GrantTTL: 8 * time.Hour,
		Retention: 30 * 24 * time.Hour, Limits: Limits{JudgeRequests: 256, WaitingCalls: 20000},
	})
}

func TestAWholeFile(t *testing.T) {
	s := newScene(t)
	s.write("nod.yaml", `---
listen: :0
data_dir: data
mode: off
console: yes
telegram: {bot_token: "1:`+secret+`"}
redis:
  sentinel_master: main
  sentinel_addrs: [a:26379, "b:26379"]
  password: 0123
api:
  tokens:
    - {token: agent-`+secret+`, scope: agent, owner: first}
owners:
  - name: first
    accounts: [Telegram:1001, slack:U0123]
    home: telegram:-100200:2493
    delegates: [second, telegram:1003]
  - {name: second, accounts: telegram:1002}
  - telegram:1004
presence: {window: 10 min, on_away: Wait}
grant.ttl: 2d
card:
auto: {subagents: assess}
guidance: |
  Ask before production.
rules:
  - &push {tool: shell, command: git push, action: deny}
  - <<: *push
    action: Ask
  - {tool: edit, args: {path: "docs/**"}, action: allow}
`)
	cfg := s.load()
	equal(t, []any{cfg.Listen, cfg.DataDir, cfg.Mode, cfg.Console}, []any{":0", s.dir + "/data", auto.ModeOff, true})
	equal(t, []any{cfg.PresenceWindow, cfg.OnAway, cfg.GrantTTL}, []any{10 * time.Minute, "wait", 48 * time.Hour})
	equal(t, []string{cfg.Subagents, cfg.Guidance}, []string{"assess", "Ask before production."})
	equal(t, cfg.Redis, Redis{SentinelMaster: "main", SentinelAddrs: []string{"a:26379", "b:26379"}, Password: "0123"})
	equal(t, cfg.Tokens, []Token{{Value: "agent-" + secret, Scope: ScopeAgent, Owner: "first"}})
	equal(t, cfg.Owners, []team.Owner{
		{Name: "first", Accounts: []string{"telegram:1001", "slack:U0123"}, Home: "telegram:-100200:2493", Delegates: []string{"second", "telegram:1003"}},
		{Name: "second", Accounts: []string{"telegram:1002"}},
		{Name: "telegram:1004", Accounts: []string{"telegram:1004"}},
	})
	equal(t, cfg.Rules, []auto.Rule{
		{Tool: "shell", Command: "git push", Action: "deny"},
		{Tool: "shell", Command: "git push", Action: "ask"},
		{Tool: "edit", Args: map[string]string{"path": "docs/**"}, Action: "allow"},
	})
	equal(t, cfg.Secrets, []string{"1:" + secret, "0123", "agent-" + secret})
	wantWarning(t, cfg, "every call runs unchecked")
}

func TestLaterLayersWin(t *testing.T) {
	s := newScene(t)
	s.write("nod.yaml", "mode: ask\ncard: {ttl: 1m}\ngrant: {ttl: 1m}\nowners: [telegram:1]\n")
	s.write(".env", "NOD_CARD_TTL=2m\nNOD_GRANT_TTL=2m\nTELEGRAM_BOT_TOKEN=1:"+secret+"\n")
	cfg := s.load("NOD_GRANT_TTL=3m", "NOD_MODE=", "NOD_OWNERS=telegram:1001, slack:U0123")
	equal(t, []any{cfg.Mode, cfg.CardTTL, cfg.GrantTTL, cfg.Console}, []any{auto.ModeAsk, 2 * time.Minute, 3 * time.Minute, false})
	equal(t, cfg.Owners, []team.Owner{
		{Name: "telegram:1001", Accounts: []string{"telegram:1001"}},
		{Name: "slack:U0123", Accounts: []string{"slack:U0123"}},
	})
	equal(t, cfg.Files, []string{s.dir + "/nod.yaml", s.dir + "/.env"})
	if os.Getenv("NOD_CARD_TTL") != "" {
		t.Error(".env entered the process's environment")
	}
}

func TestOneDocumentWithItsMarkers(t *testing.T) {
	for _, text := range []string{"%YAML 1.2\n---\nmode: ask\n...\n", "# top\n---\nmode: ask\n---\n# end\n", "{\"mode\": \"ask\"}"} {
		s := newScene(t)
		s.write("nod.yaml", text)
		equal(t, s.load().Mode, auto.ModeAsk)
	}
}

func TestAFolderNamedDotenvIsSkipped(t *testing.T) {
	s := newScene(t)
	s.write(".env/pyvenv.cfg", "")
	equal(t, s.load().Files, nil)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"BOM":             func(text string) string { return "\ufeff" + text },
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"trailing spaces": strings.NewReplacer("\n", " \t\n").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.write("nod.yaml", save("mode: ask\ncard:\n  ttl: 1m\n"))
			s.write(".env", save("NOD_GUIDANCE=café\nNOD_GRANT_TTL='2m'\n"))
			cfg := s.load()
			equal(t, []any{cfg.Mode, cfg.CardTTL, cfg.Guidance, cfg.GrantTTL}, []any{auto.ModeAsk, time.Minute, "café", 2 * time.Minute})
		})
	}
}

func TestDotenvValues(t *testing.T) {
	t.Setenv("OUTER", "y")
	for written, want := range map[string]string{
		`export NOD_GUIDANCE = a b # one # two`: "a b",
		`NOD_GUIDANCE= # fill this in`:          "",
		`NOD_GUIDANCE=a$c=d\n`:                  `a$c=d\n`,
		`NOD_GUIDANCE="a #b" # costs $5`:        "a #b",
		`NOD_GUIDANCE=a # costs $5`:             "a",
		"NOD_GUIDANCE=\nNOD_GUIDANCE=a":         "a",
		"A='\nNOD_GUIDANCE=inside\n'":           "",
		`NOD_GUIDANCE='a\b#c$1'`:                `a\b#c$1`,
		`NOD_GUIDANCE='$A "b" # c' # d`:         `$A "b" # c`,
		`NOD_GUIDANCE="say \"\$A\"\nthen"`:      "say \"$A\"\nthen",
		"NOD_GUIDANCE=\"one\ntwo\"":             "one\ntwo",
		"A=x\nNOD_GUIDANCE=${A}-$OUTER":         "x-y",
		"\u00a0NOD_GUIDANCE\u00a0=a\u00a0# b":   "a",
		"OTHER=$UNSET\nNOD_GUIDANCE=a":          "a",
	} {
		s := newScene(t)
		s.write(".env", written)
		equal(t, s.load("OUTER=y").Guidance, want)
	}
}

func TestBadSettings(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"nod.yaml", "mode: ask\nlistn: x", `line 2: unknown setting "listn"; the nearest known one is "listen"`},
		{"nod.yaml", "judge:\n  apikey: SECRET", `line 2: unknown setting "judge.apikey"; the nearest known one is "judge.api_key"`},
		{"nod.yaml", "jugde:\n  kind: openai", `nearest known one is "judge"`},
		{"nod.yaml", "on_away: wait", `"presence.on_away"`},
		{"nod.yaml", "Mode: ask", `"mode"`},
		{"nod.yaml", "REDIS_URL: redis://u:SECRET@h", `"redis.url"`},
		{"nod.yaml", "SECRET: x", "line 1: unknown setting;"},
		{"nod.yaml", "api:\n  token: \"SECRET\nmode: ask", "line 2: this is not valid YAML"},
		{"nod.yaml", "api: {token: *SECRET}", "must be in quotes"},
		{"nod.yaml", "api:\n  token: !SECRET x", "line 2: YAML tags"},
		{"nod.yaml", "api: SECRET", "api must hold settings"},
		{"nod.yaml", "api: {token: SECRET x}", "api.token must be one word"},
		{"nod.yaml", "SECRET", "key: value"},
		{"nod.yaml", "mode: ask\nmode: off", "line 2: this key was already set on line 1"},
		{"nod.yaml", "card.ttl: 1m\ncard: {ttl: 2m}", "line 2: card.ttl was already set on line 1"},
		{"nod.yaml", "mode: ask\n---\nrules: []", "line 3: a second YAML document"},
		{"nod.yaml", "mode: ask\n---\n---\nrules: []", "a second YAML document"},
		{"nod.yaml", "---\n---\nmode: ask", "line 3: a second YAML document"},
		{"nod.yaml", "mode:\u00a0ask\nconsole: true", "line 1 has a no-break space"},
		{"nod.yaml", "rules: [{tool: shell, command: “git push”, action: deny}]", "curly quote"},
		{"nod.yaml", "rules: [{tool: shell, command: git\u00a0push, action: deny}]", "would not match"},
		{"nod.yaml", "mode: false", "mode must be auto, ask, shadow or off"},
		{"nod.yaml", "mode: [ask]", "mode must be a single value"},
		{".env", "SLACK_BOT_TOKEN=xoxb-1", "line 1: Slack needs both"},
		{"nod.yaml", "allow_unchecked: false\nmode: shadow", "line 2: mode shadow runs calls unchecked"},
		{"nod.yaml", "console: maybe", "true or false"},
		{"nod.yaml", "listen: 7460", "HOST:PORT"},
		{"nod.yaml", "listen: localhost:70000", "HOST:PORT"},
		{"nod.yaml", "card: {ttl: 10}", "with its unit"},
		{"nod.yaml", "card: {ttl: 0s}", "longer than zero"},
		{"nod.yaml", "judge: {yes_at: 80}", "from 0 to 1"},
		{"nod.yaml", "judge: {no_at: NaN}", "from 0 to 1"},
		{"nod.yaml", "judge: {yes_at: 0.2}", "must be below"},
		{"nod.yaml", "judge: {kind: openai}", "needs judge.model"},
		{"nod.yaml", "judge: {api_key: SECRET}", "needs judge.model"},
		{"nod.yaml", "judge: {model: m}", "needs judge.api_key"},
		{"nod.yaml", "judge: {kind: decisions, model: m}", "needs judge.url"},
		{"nod.yaml", "judge: {model: m, url: 'u:SECRET@localhost'}", "http://"},
		{"nod.yaml", "judge: {model: m, url: 'http://localhost/v1/chat/completions'}", "base URL"},
		{"nod.yaml", "redis: {sentinel_master: m}", "needs both"},
		{"nod.yaml", "redis: {url: 'redis://h', cluster_addrs: ['h:1']}", "keep one"},
		{"nod.yaml", "redis: {cluster_addrs: [h]}", "item 1"},
		{"nod.yaml", "rules: {tool: shell}", "must be a list"},
		{"nod.yaml", "rules:\n- {tool: shell, comand: ls, action: allow}", `line 2: in a rule: unknown key "comand"; the nearest known one is "command"`},
		{"nod.yaml", "rules:\n- tool: shell\n  command:\n  action: allow", "line 3: a rule's command is empty"},
		{"nod.yaml", "rules:\n- {tool: edit, args: {}, action: allow}", "names and patterns"},
		{"nod.yaml", "rules:\n- {tool: a, action: ask}\n- {tool: b, action: maybe}", "line 3: rule 2"},
		{"nod.yaml", "owners: [{name: a}]", "accounts is missing"},
		{"nod.yaml", "owners: ['telegram:@name']", "numeric id"},
		{"nod.yaml", "owners:\n- name: a\n  accounts:\n  - telegram: 1", "line 4: each item of accounts"},
		{"nod.yaml", "owners:\n- telegram:1\n- telegram:1", "line 3: owners, item 2: telegram:1 is already"},
		{"nod.yaml", "owners: [{name: a, accounts: 'telegram:1'}, {name: A, accounts: 'telegram:2'}]", "same name"},
		{"nod.yaml", "owners: [{name: 'telegram:2', accounts: 'telegram:1'}]", "no colon"},
		{"nod.yaml", "owners: [{accounts: 'telegram:1', home: '-100200'}]", "home must be a chat"},
		{"nod.yaml", "owners: [{accounts: 'telegram:1', delegates: [b]}]", "delegate 1"},
		{"nod.yaml", "api: {tokens: [{token: SECRET}]}", "needs a scope"},
		{"nod.yaml", "api: {tokens: [{scope: host}]}", "needs a token"},
		{"nod.yaml", "api: {tokens: [{token: SECRET, scope: host, owner: ''}]}", "owner is empty"},
		{"nod.yaml", "api: {tokens: [{token: SECRET, scope: host, owner: b}]}", "neither the name nor an account"},
		{"nod.yaml", "api: {token: SECRET, tokens: [{token: SECRET, scope: agent}]}", "used twice"},
		{"nod.yaml", "mode: ask\nguidance: caf\xe9", "line 2: this is not UTF-8"},
		{"nod.yaml", strings.Repeat("#", maxFileBytes+1), "larger than 1 MiB"},
		{".env", "A=1\nNOD_API_TOKN=SECRET", `line 2: unknown variable "NOD_API_TOKN"; the nearest known one is "NOD_API_TOKEN"`},
		{".env", "nod_mode=ask", `"NOD_MODE"`},
		{".env", "telegram_bot_token=SECRET", `"TELEGRAM_BOT_TOKEN"`},
		{".env", "A='1\n2'\nSECRET", "line 3: expected NAME=value"},
		{".env", "NOD_API_TOKEN=\"SECRET", "closing quote"},
		{".env", "NOD_REDIS_PASSWORD=SECRET$XY", "single quotes"},
		{".env", "NOD_REDIS_PASSWORD=SECRET$1x", "single quotes"},
		{".env", "NOD_REDIS_PASSWORD=SECRET#x", "single quotes"},
		{".env", "NOD_REDIS_PASSWORD=#SECRET", "single quotes"},
		{".env", `NOD_REDIS_PASSWORD="SECRET\x"`, "single quotes"},
		{".env", `NOD_REDIS_PASSWORD="SECRET" # was "x"`, "no comment after it"},
		{".env", "NOD_GUIDANCE=\"SECRET\n$XY\"", "single quotes"},
		{".env", "NOD_MODE=ask\nNOD_MODE=", "line 2: NOD_MODE is set above"},
		{"nod.yaml", "", "is empty"},
		{"nod.yaml", "---\n", "is empty"},
		{"nod.yaml", "null\n", "is empty"},
		{"nod.yaml", "\ufeff \r\n", "is empty"},
		{"nod.yaml", "m\x00o\x00", "line 1: this is not UTF-8"},
		{"nod.yaml", "auto.steps: always", "must be ask or run"},
		{"nod.yaml", "hook.notify_after: 0", "or never"},
		{"nod.yaml", "redis: {url: 'redis://h', tls: false, ca_file: ca.pem}", "needs TLS"},
		{".env", "NOD_MODE=ask\nNOD_MODE=off", "line 2: NOD_MODE was already set on line 1"},
		{".env", "REDIS_URL=redis://a\nNOD_REDIS_URL=redis://b", "same setting"},
		{".env", "REDIS_URL=redis://u:SECRET/x@h", "REDIS_URL must be a URL"},
		{".env", "NOD_RULES=[]", "must be a list in nod.yaml"},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := newScene(t)
			path := s.write(c.file, strings.ReplaceAll(c.text, "SECRET", secret))
			_, err := s.try("")
			if err == nil {
				t.Fatal("accepted")
			}
			if text := err.Error(); !strings.HasPrefix(text, path) || !strings.Contains(text, c.want) || strings.Contains(text, secret) {
				t.Errorf("got: %s", text)
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	s := newScene(t)
	equal(t, s.load("NOD_URL=http://127.0.0.1:1", "NODE_ENV=test").Warnings, nil)
	s.write("nod.yaml", "mcp_servers: {files: {command: x}}")
	s.write(".env", "NOD_URL=http://127.0.0.1:1\nTELEGRAM_BOT_TOKN=x")
	cfg := s.load("NOD_MOED=ask", "NOD_API_TOKEN=short", "NOD_REDIS_PREFIX=p")
	for _, part := range []string{
		"mcp_servers has no effect, because agent.model is not set",
		`"NOD_MODE"`, `"TELEGRAM_BOT_TOKEN"`, "NOD_URL has no effect", "easy to guess", "redis.prefix has no effect",
	} {
		wantWarning(t, cfg, part)
	}
	equal(t, cfg.Console, true)
}

func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	const local, other = "http://localhost:1/v1", "http://localhost:2/v1"
	for _, c := range []struct{ environ, want string }{
		{"NOD_AGENT_MODEL=a", "openai " + openAIURL + " a shared"},
		{"NOD_JUDGE_MODEL=j NOD_JUDGE_API_KEY=own", "openai " + openAIURL + " j own"},
		{"NOD_AGENT_MODEL=a NOD_AGENT_URL=" + local, "openai " + local + " a "},
		{"NOD_AGENT_MODEL=a NOD_AGENT_API_KEY=agent NOD_AGENT_URL=" + local + "/", "openai " + local + " a agent"},
		{"NOD_AGENT_API_KEY=agent NOD_AGENT_URL=" + local + " NOD_JUDGE_MODEL=j NOD_JUDGE_URL=" + other, "openai " + other + " j "},
		{"NOD_AGENT_API_KEY=agent NOD_AGENT_URL=" + local + " NOD_JUDGE_MODEL=j NOD_JUDGE_URL=" + openAIURL, "openai " + openAIURL + " j shared"},
		{"NOD_JUDGE_MODEL=j NOD_JUDGE_URL=https://api.openai.com.example/v1", "openai https://api.openai.com.example/v1 j "},
		{"NOD_JUDGE_MODEL=j NOD_JUDGE_URL=http://api.openai.com/v1", "openai http://api.openai.com/v1 j "},
		{"NOD_AGENT_API_KEY=agent NOD_JUDGE_KIND=decisions NOD_JUDGE_MODEL=j NOD_JUDGE_URL=" + local, "decisions " + local + " j "},
		{"NOD_AGENT_MODEL=a NOD_JUDGE_KIND=literal", "literal   "},
	} {
		j := newScene(t).load(strings.Fields("OPENAI_API_KEY=shared " + c.environ)...).Judge
		equal(t, strings.Join([]string{j.Kind, j.URL, j.Model, j.APIKey}, " "), c.want)
	}
}

func TestAPasswordInAURLIsASecret(t *testing.T) {
	equal(t, newScene(t).load("REDIS_URL=redis://:a%2Fb@localhost").Secrets, []string{"a%2Fb", "a/b"})
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "30d": 720 * time.Hour, "10 min": 10 * time.Minute, "1h30m": 90 * time.Minute,
		"1 Hour 30 minutes": 90 * time.Minute, "1.5s": 1500 * time.Millisecond, "200ms": 200 * time.Millisecond,
	} {
		got, err := ParseDuration(text)
		equal(t, []any{got, err}, []any{want, nil})
	}
	for _, text := range []string{"", "10", "1h30", "-1s", "1,5h", "1M", "1 month", "s", "99999999999999999999d", "3000d 3000d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestClientSettings(t *testing.T) {
	got, err := LoadClient([]string{"HOME=/home/u", "NOD_DATA_DIR=~/d", "NOD_URL=http://127.0.0.1:1/", "NOD_API_TOKEN=t\n", "NOD_MODE=broken"})
	equal(t, []any{got, err}, []any{Client{URL: "http://127.0.0.1:1", Token: "t", DataDir: "/home/u/d"}, nil})
	for _, bad := range []string{"NOD_URL=127.0.0.1:1", "NOD_DATA_DIR=data"} {
		if _, err := LoadClient([]string{bad}); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestWithoutSecrets(t *testing.T) {
	kept := []string{"PATH=/redis/bin", "NOD_URL=u", "OPENAI_API_KEY=another", "EMPTY="}
	environ := append([]string{
		"NOD_API_TOKEN=a", "TELEGRAM_BOT_TOKEN=b", "SLACK_APP_TOKEN=c", "NOD_JUDGE_API_KEY=d", "NOD_REDIS_PASSWORD=e",
		"NOD_REDIS_URL=f", "COPY=Bearer " + secret,
	}, kept...)
	equal(t, WithoutSecrets(environ, []string{secret, "redis", ""}, platforms), kept)
}
