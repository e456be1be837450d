package config

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"nod/auto"
)

const openAIURL = "https://api.openai.com/v1"

// firstSet returns the first of keys that was set, and where.
func (l *loader) firstSet(keys ...string) (string, place) {
	for _, key := range keys {
		if at, ok := l.origins[key]; ok {
			return key, at
		}
	}
	return "", place{}
}

func (l *loader) resolveDataDir() (err error) {
	if l.DataDir != "" {
		l.DataDir, err = l.resolvePath("data_dir", l.DataDir)
		return err
	}
	if l.DataDir = l.defaultDataDir(); l.DataDir == "" {
		return errors.New("there is no home folder to keep data in: set NOD_DATA_DIR")
	}
	return nil
}

// resolvePath makes a setting's path absolute. A relative path in a file starts at that file.
func (l *loader) resolvePath(key, path string) (string, error) {
	at, home := l.origins[key], l.environ["HOME"]
	switch {
	case path[0] == '~':
		if path != "~" && path[1] != '/' || !filepath.IsAbs(home) {
			return "", at.errorf("the ~ in %s cannot be resolved: write the full path", key)
		}
		return filepath.Join(home, path[1:]), nil
	case at.file != "":
		return absolute(path, filepath.Dir(at.file)), nil
	}
	return absolute(path, l.dir), nil
}

func (l *loader) defaultDataDir() string {
	return userFolder(l.environ, "XDG_STATE_HOME", filepath.Join(".local", "state"))
}

func (l *loader) resolveJudge() error {
	j := &l.Judge
	if j.NoAt >= j.YesAt {
		_, at := l.firstSet("judge.no_at", "judge.yes_at")
		return at.errorf("judge.no_at (%g) must be below judge.yes_at (%g)", j.NoAt, j.YesAt)
	}
	key, at := l.firstSet("judge.model", "judge.url", "judge.api_key")
	if j.Kind == "" {
		j.Kind = JudgeLiteral
		if key != "" || l.Agent.Model != "" {
			j.Kind = JudgeOpenAI
		}
	}
	if _, set := l.origins["judge.timeout"]; !set && isLocal(cmp.Or(j.URL, l.Agent.URL)) {
		j.Timeout = localJudgeTimeout
	}
	switch j.Kind {
	case JudgeOpenAI:
		return l.resolveOpenAI()
	case JudgeDecisions:
		if j.URL == "" || j.Model == "" {
			return l.origins["judge.kind"].errorf("the decisions judge needs judge.url (the full endpoint) and judge.model")
		}
	case JudgeLiteral:
		if key != "" {
			l.warnf("%s: %s has no effect, because judge.kind is literal", at, key)
		}
	}
	return nil
}

// resolveOpenAI lends the judge a key only where that key belongs.
func (l *loader) resolveOpenAI() error {
	j := &l.Judge
	urlKey, urlAt := l.firstSet("judge.url", "agent.url")
	agentURL := cmp.Or(l.Agent.URL, openAIURL)
	j.URL = strings.TrimRight(cmp.Or(j.URL, agentURL), "/")
	if strings.HasSuffix(j.URL, "/chat/completions") {
		return urlAt.errorf("%s must be the base URL: remove /chat/completions from its end", urlKey)
	}
	if sameEndpoint(j.URL, agentURL) {
		j.Model, j.APIKey = cmp.Or(j.Model, l.Agent.Model), cmp.Or(j.APIKey, l.Agent.APIKey)
	}
	_, at := l.firstSet("judge.kind", "judge.model", "judge.url", "judge.api_key", "agent.model")
	if j.Model == "" {
		return at.errorf("the openai judge needs judge.model")
	}
	if sameEndpoint(j.URL, openAIURL) {
		if j.APIKey = cmp.Or(j.APIKey, l.openAIKey); j.APIKey == "" {
			return at.errorf("the openai judge needs judge.api_key or %s, or else judge.url for another server",
				openAIKeyVariable)
		}
	}
	return nil
}

func sameEndpoint(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return errX == nil && errY == nil && x.Scheme == y.Scheme && strings.EqualFold(x.Host, y.Host) &&
		strings.TrimRight(x.Path, "/") == strings.TrimRight(y.Path, "/")
}

func (l *loader) checkMode() error {
	if l.Mode != auto.ModeOff && l.Mode != auto.ModeShadow {
		return nil
	}
	if !l.AllowUnchecked {
		return l.origins["mode"].errorf("mode %s runs calls unchecked, which allow_unchecked: false forbids (%s)",
			l.Mode, l.origins["allow_unchecked"])
	}
	l.warnf("mode is %s: every call runs unchecked, unless a deny rule matches it", l.Mode)
	return nil
}

func (l *loader) resolveRedis() (err error) {
	r := &l.Redis
	if r.CAFile != "" {
		if _, set := l.origins["redis.tls"]; set && !r.TLS {
			return l.origins["redis.ca_file"].errorf("redis.ca_file needs TLS, which redis.tls turns off: keep one")
		}
		r.TLS = true
		if r.CAFile, err = l.resolvePath("redis.ca_file", r.CAFile); err != nil {
			return err
		}
	}
	if (r.SentinelMaster == "") != (len(r.SentinelAddrs) == 0) {
		_, at := l.firstSet("redis.sentinel_master", "redis.sentinel_addrs")
		return at.errorf("Sentinel needs both redis.sentinel_master and redis.sentinel_addrs")
	}
	var ways []string
	for way, set := range map[string]bool{
		"redis.url": r.URL != "", "redis.sentinel_addrs": len(r.SentinelAddrs) > 0,
		"redis.cluster_addrs": len(r.ClusterAddrs) > 0,
	} {
		if set {
			ways = append(ways, way)
		}
	}
	if slices.Sort(ways); len(ways) > 1 {
		return l.origins[ways[0]].errorf("%s cannot be used with %s (%s): keep one", ways[0], ways[1], l.origins[ways[1]])
	}
	key, at := l.firstSet("redis.username", "redis.password", "redis.prefix", "redis.tls", "redis.ca_file")
	if key != "" && !r.On() {
		l.warnf("%s: %s has no effect, because REDIS_URL is not set", at, key)
	}
	return nil
}
