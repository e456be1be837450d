package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/auto"
	"nod/internal/lazy"
)

// setting is one key. An error from set continues a sentence that starts with the key's name.
type setting struct {
	key    string
	alias  string // The variable that other programs know it by, if any.
	secret bool
	url    bool // It may hold a password.

	set      func(text string) error    // For a single value.
	add      func(item node) error      // For each item of a list that only nod.yaml can hold.
	addNamed func(item field) error     // The same, for items that have names.
	setWords func(words []string) error // For a list that a variable can hold, with commas.
}

func (s setting) variable() string {
	return "NOD_" + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))
}

const openAIKeyVariable = "OPENAI_API_KEY"

// table lists every setting, bound to where l keeps it.
func (l *loader) table() []setting {
	modes := []auto.Mode{auto.ModeAuto, auto.ModeAsk, auto.ModeShadow, auto.ModeOff}
	settings := []setting{
		{key: "listen", set: listenAddress(&l.Listen)},
		{key: "data_dir", set: anyText(&l.DataDir)},
		{key: "mode", set: oneOf(&l.Mode, modes...)},
		{key: "allow_unchecked", set: boolean(&l.AllowUnchecked)},
		{key: "allow_always", set: boolean(&l.AllowAlways)},
		{key: "console", set: boolean(&l.Console)},
		{key: "api.token", secret: true, set: token(&l.APIToken)},
		{key: "api.tokens", add: l.addToken},
		{key: "owners", add: l.addOwner, setWords: l.setOwners},
		{key: "groups", addNamed: l.addGroup},
		{key: "members.who", setWords: l.setMembers},
		{key: "members.tools", setWords: l.setMemberTools},

		{key: "redis.url", alias: "REDIS_URL", url: true, set: redisURL(&l.Redis.URL)},
		{key: "redis.sentinel_master", set: anyText(&l.Redis.SentinelMaster)},
		{key: "redis.sentinel_addrs", setWords: addresses(&l.Redis.SentinelAddrs)},
		{key: "redis.cluster_addrs", setWords: addresses(&l.Redis.ClusterAddrs)},
		{key: "redis.username", set: anyText(&l.Redis.Username)},
		{key: "redis.password", secret: true, set: anyText(&l.Redis.Password)},
		{key: "redis.prefix", set: redisPrefix(&l.Redis.Prefix)},
		{key: "redis.tls", set: boolean(&l.Redis.TLS)},
		{key: "redis.ca_file", set: anyText(&l.Redis.CAFile)},
		{key: "redis.allow_volatile", set: boolean(&l.Redis.AllowVolatile)},

		{key: "judge.kind", set: oneOf(&l.Judge.Kind, JudgeLiteral, JudgeOpenAI, JudgeDecisions)},
		{key: "judge.url", url: true, set: webURL(&l.Judge.URL)},
		{key: "judge.model", set: anyText(&l.Judge.Model)},
		{key: "judge.api_key", secret: true, set: token(&l.Judge.APIKey)},
		{key: "judge.timeout", set: duration(&l.Judge.Timeout)},
		{key: "judge.on_down", set: oneOf(&l.Judge.OnDown, "pause", "ask")},
		{key: "judge.yes_at", set: probability(&l.Judge.YesAt)},
		{key: "judge.no_at", set: probability(&l.Judge.NoAt)},
		{key: "agent.url", url: true, set: webURL(&l.Agent.URL)},
		{key: "agent.model", set: anyText(&l.Agent.Model)},
		{key: "agent.api_key", secret: true, set: token(&l.Agent.APIKey)},
		{key: "agent.instructions", set: anyText(&l.Agent.Instructions)},
		{key: "agent.timeout", set: duration(&l.Agent.Timeout)},
		{key: "agent.tool_timeout", set: duration(&l.Agent.ToolTimeout)},
		{key: "agent.max_steps", set: wholeNumber(&l.Agent.MaxSteps, 1, 1000)},
		{key: "agent.context_tokens", set: wholeNumber(&l.Agent.ContextTokens, 4000, 250000)},
		{key: "mcp_servers", addNamed: l.addServer},

		{key: "presence.window", set: duration(&l.PresenceWindow)},
		{key: "presence.recheck", set: duration(&l.PresenceRecheck)},
		{key: "presence.on_away", set: oneOf(&l.OnAway, "reject", "wait")},
		{key: "card.ttl", set: duration(&l.CardTTL)},
		{key: "approval.ttl", set: duration(&l.ApprovalTTL)},
		{key: "grant.ttl", set: duration(&l.GrantTTL)},
		{key: "retention", set: duration(&l.Retention)},
		{key: "limits.judge_requests", set: wholeNumber(&l.Limits.JudgeRequests, 1, 100000)},
		{key: "limits.waiting_calls", set: wholeNumber(&l.Limits.WaitingCalls, 1, 1000000)},

		{key: "rules", add: l.addRule},
		{key: "guidance", set: anyText(&l.Guidance)},
		{key: "auto.subagents", set: oneOf(&l.Subagents, "ask", "assess")},
		{key: "auto.steps", set: oneOf(&l.Steps, "ask", "run")},
		{key: "hook.notify_after", set: durationOrNever(&l.NotifyAfter)},
	}
	for i := range l.AllPlatforms {
		settings = append(settings, l.AllPlatforms[i].settings()...)
	}
	return settings
}

func anyText(to *string) func(string) error {
	return func(text string) error {
		*to = text
		return nil
	}
}

// matching accepts text that fits a pattern.
func matching(to *string, pattern *regexp.Regexp, fault string) func(string) error {
	return func(text string) error {
		if !pattern.MatchString(text) {
			return errors.New(fault)
		}
		*to = text
		return nil
	}
}

var (
	tokenForm  = lazy.Regexp(`^[!#-&(-~]+$`)
	prefixForm = lazy.Regexp(`^[^{}\s]+$`)
)

func token(to *string) func(string) error {
	return matching(to, tokenForm(), "must be one word of ASCII, with no spaces or quotes in it")
}

func redisPrefix(to *string) func(string) error {
	return matching(to, prefixForm(), "must hold no spaces or braces")
}

func oneOf[T ~string](to *T, choices ...T) func(string) error {
	return func(text string) error {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			*to = choice
			return nil
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		return fmt.Errorf("must be %s or %s", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
	}
}

func boolean(to *bool) func(string) error {
	return func(text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			*to = true
		case "false", "no", "off", "0":
			*to = false
		default:
			return errors.New("must be true or false")
		}
		return nil
	}
}

func duration(to *time.Duration) func(string) error {
	return func(text string) (err error) {
		*to, err = ParsePositiveDuration(text)
		return err
	}
}

// durationOrNever takes never for zero.
func durationOrNever(to *time.Duration) func(string) error {
	return func(text string) error {
		if strings.EqualFold(text, "never") {
			*to = 0
		} else if err := duration(to)(text); err != nil {
			return fmt.Errorf("%w, or never", err)
		}
		return nil
	}
}

func wholeNumber(to *int, least, most int) func(string) error {
	return func(text string) (err error) {
		if *to, err = strconv.Atoi(text); err == nil && *to >= least && *to <= most {
			return nil
		}
		return fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
}

func probability(to *float64) func(string) error {
	return func(text string) (err error) {
		if *to, err = strconv.ParseFloat(text, 64); err == nil && *to >= 0 && *to <= 1 {
			return nil
		}
		return errors.New("must be a number from 0 to 1, written like 0.8")
	}
}

func splitAddress(text string) (host string, port uint64, ok bool) {
	host, digits, err := net.SplitHostPort(text)
	if err != nil || strings.ContainsAny(host, " /@") {
		return "", 0, false
	}
	port, err = strconv.ParseUint(digits, 10, 16)
	return host, port, err == nil
}

func listenAddress(to *string) func(string) error {
	return func(text string) error {
		if _, _, ok := splitAddress(text); !ok {
			return errors.New("must be HOST:PORT, such as 127.0.0.1:7460")
		}
		*to = text
		return nil
	}
}

func addresses(to *[]string) func([]string) error {
	return func(words []string) error {
		for i, word := range words {
			if host, port, ok := splitAddress(word); !ok || host == "" || port == 0 {
				return fmt.Errorf("must list addresses as HOST:PORT, and item %d is not one", i+1)
			}
		}
		*to = words
		return nil
	}
}

func webURL(to *string) func(string) error {
	return func(text string) error {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			return errors.New("must be a URL that starts with http:// or https://")
		}
		*to = text
		return nil
	}
}

func redisURL(to *string) func(string) error {
	return func(text string) error {
		u, err := url.Parse(text)
		schemes := []string{"redis", "rediss", "unix"}
		if err != nil || !slices.Contains(schemes, u.Scheme) || u.Opaque != "" || u.Fragment != "" {
			return errors.New("must be a URL such as redis://HOST:6379/0, " +
				"with any special character in its password percent-encoded")
		}
		*to = text
		return nil
	}
}
