package config

import (
	"path/filepath"
	"slices"
	"strings"

	"nod/surfaces"
)

const urlVariable = "NOD_URL"

// Client is what a client command takes from its environment. It reads no settings file: an agent
// can write to the current folder.
type Client struct {
	URL, Token string // Either may be empty.
	DataDir    string // Where a local server leaves its address and tokens; empty if unknown.
}

// LoadClient reads NOD_URL, NOD_API_TOKEN and NOD_DATA_DIR.
func LoadClient(environ []string) (Client, error) {
	l := newLoader(environ, nil)
	var c Client
	for _, s := range []setting{
		{key: urlVariable, set: webURL(&c.URL)},
		{key: "NOD_API_TOKEN", set: token(&c.Token)},
		{key: "NOD_DATA_DIR", set: anyText(&l.DataDir)},
	} {
		if err := l.apply(s, s.key, place{}, node{kind: scalar, text: l.environ[s.key]}); err != nil {
			return Client{}, err
		}
	}
	if l.DataDir != "" || l.defaultDataDir() != "" {
		if err := l.resolveDataDir(); err != nil {
			return Client{}, err
		}
		if !filepath.IsAbs(l.DataDir) {
			return Client{}, place{}.errorf(
				"NOD_DATA_DIR must be a full path: a client never takes its server from the current folder")
		}
	}
	c.URL, c.DataDir = strings.TrimRight(c.URL, "/"), l.DataDir
	return c, nil
}

// WithoutSecrets returns environ without nod's tokens and keys, for a command that nod starts.
// Variables that other programs share, such as REDIS_URL and OPENAI_API_KEY, stay unless they
// hold one of secrets.
func WithoutSecrets(environ, secrets []string, platforms []surfaces.Platform) []string {
	own := map[string]bool{}
	for _, s := range newLoader(nil, platforms).settings {
		own[s.variable()] = s.secret || s.url
		own[s.alias] = s.secret
	}
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return own[name] || slices.ContainsFunc(secrets, func(secret string) bool {
			// A short secret may well be part of an unrelated value, such as PATH.
			return secret != "" && value == secret || len(secret) >= minTokenBytes && strings.Contains(value, secret)
		})
	})
}
