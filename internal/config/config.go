// Package config reads nod's settings: nod.yaml, then .env, then the environment.
//
// Errors and warnings say where a value is and not what it is, since it may be a misplaced secret.
package config

import (
	"net/url"
	"slices"
	"time"

	"nod/auto"
	"nod/internal/team"
)

// Config is every setting, checked, with defaults filled in.
type Config struct {
	Listen         string
	DataDir        string // Absolute.
	Mode           auto.Mode
	AllowUnchecked bool
	AllowAlways    bool
	Console        bool // Whether the terminal is a surface: asked for, or no platform is on.

	APIToken string // An admin token. Without one, the server keeps its own in DataDir.
	Tokens   []Token
	Owners   []team.Owner
	Team     team.Settings

	Redis        Redis
	AllPlatforms []Platform // Those that are off, too.
	Judge        Judge
	Agent        Agent

	Rules     []auto.Rule
	Guidance  string
	Subagents string // "ask" or "assess"
	Steps     string // "ask" or "run"

	NotifyAfter time.Duration // For a hooked agent's notices. Zero is never.

	OnAway          string
	PresenceWindow  time.Duration
	PresenceRecheck time.Duration
	CardTTL         time.Duration
	ApprovalTTL     time.Duration
	GrantTTL        time.Duration
	Retention       time.Duration
	Limits          Limits

	Files    []string // The settings files that were read, but for a blank .env.
	Places   []string // Every path that a settings file could have been read from.
	Secrets  []string // Every token, key and password that was set, in use or not.
	Warnings []string // To show at start-up.
	NotRead  []string // Those of Warnings that are about the current folder's files.
}

// Limits bounds what one process takes on at once.
type Limits struct {
	JudgeRequests, WaitingCalls int
}

// Scope is how much a token may do. Each scope includes those before it.
type Scope int

// The scopes. The zero value may do nothing.
const (
	ScopeAgent Scope = iota + 1
	ScopeHost
	ScopeAdmin
)

var scopeNames = []string{"none", "agent", "host", "admin"}

func (s Scope) String() string { return scopeNames[s] }

// Token is a bearer token of the HTTP API.
type Token struct {
	Value string
	Scope Scope
	Owner string // The one owner, by name or account, that it may act for; empty for any.
}

// Redis says where Redis is.
type Redis struct {
	URL                        string
	SentinelMaster             string
	SentinelAddrs              []string
	ClusterAddrs               []string
	Username, Password, Prefix string
	TLS                        bool
	CAFile                     string // Absolute.
	AllowVolatile              bool
}

// On reports whether state is kept in Redis.
func (r Redis) On() bool {
	return r.URL != "" || len(r.SentinelAddrs) > 0 || len(r.ClusterAddrs) > 0
}

// The kinds of judge.
const (
	JudgeLiteral   = "literal"
	JudgeOpenAI    = "openai"
	JudgeDecisions = "decisions"
)

// Judge is the judge, with what it takes from the agent's settings filled in.
type Judge struct {
	Kind, URL, Model, APIKey string
	Timeout                  time.Duration
	OnDown                   string
	YesAt, NoAt              float64
}

// Name says which judge this is, such as "openai (qwen3)".
func (j Judge) Name() string {
	if j.Kind == JudgeLiteral {
		return j.Kind
	}
	return j.Kind + " (" + j.Model + ")"
}

func defaults() Config {
	return Config{
		Listen:          "127.0.0.1:7460",
		Mode:            auto.ModeAuto,
		AllowUnchecked:  true,
		AllowAlways:     true,
		Judge:           Judge{Timeout: 10 * time.Second, OnDown: "pause", YesAt: 0.8, NoAt: 0.2},
		Agent:           Agent{Timeout: 2 * time.Minute, ToolTimeout: time.Minute, MaxSteps: 30, ContextTokens: 32000},
		Subagents:       "ask",
		Steps:           "ask",
		NotifyAfter:     2 * time.Minute,
		OnAway:          "reject",
		PresenceWindow:  10 * time.Minute,
		PresenceRecheck: 15 * time.Second,
		CardTTL:         10 * time.Minute,
		ApprovalTTL:     5 * time.Minute,
		GrantTTL:        8 * time.Hour,
		Retention:       30 * 24 * time.Hour,
		Limits:          Limits{JudgeRequests: 256, WaitingCalls: 20000},
	}
}

// keepSecret adds a value to Secrets. Of a URL, only the password is secret.
func (c *Config) keepSecret(value string, isURL bool) {
	if isURL {
		u, err := url.Parse(value)
		if err != nil {
			return
		}
		if value, _ = u.User.Password(); value != "" {
			c.keepSecret(url.UserPassword("", value).String()[1:], false) // As it is spelled in a URL.
		}
	}
	if value != "" && !slices.Contains(c.Secrets, value) {
		c.Secrets = append(c.Secrets, value)
	}
}
