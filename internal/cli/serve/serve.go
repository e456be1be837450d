// Package serve holds what `nod serve` does around the gate: its address, its tokens and its
// first words.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"nod/auto"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/gate"
	"nod/store"
	"nod/surfaces"
)

// Listen opens the API's port. It also returns the HOST:PORT at which local clients reach it.
func Listen(ctx context.Context, address string) (net.Listener, string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, "", fmt.Errorf(
			"%s is already in use: stop the other process, or set listen (NOD_LISTEN) to another port", address)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w: check the setting listen", err)
	}
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && bound.IP.IsUnspecified() {
		return listener, net.JoinHostPort("127.0.0.1", strconv.Itoa(bound.Port)), nil
	}
	return listener, listener.Addr().String(), nil
}

// CheckDurable refuses a store that says that a restart would make it forget.
func CheckDurable(ctx context.Context, s store.Store) error {
	if checked, ok := s.(interface{ CheckDurable(context.Context) error }); ok {
		return checked.CheckDurable(ctx)
	}
	return nil
}

// Tokens returns every token that the API accepts. Without api.token, two are kept in the data folder.
func Tokens(cfg config.Config) ([]config.Token, error) {
	tokens := slices.Clone(cfg.Tokens)
	if cfg.APIToken != "" {
		return append(tokens, config.Token{Value: cfg.APIToken, Scope: config.ScopeAdmin}), nil
	}
	scopes := map[string]config.Scope{datadir.HostToken: config.ScopeHost, datadir.AdminToken: config.ScopeAdmin}
	for name, scope := range scopes {
		value, err := datadir.Dir(cfg.DataDir).Token(name)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, config.Token{Value: value, Scope: scope})
	}
	return tokens, nil
}

// Policy is the settings' policy, which also protects nod's own files, binary and address.
func Policy(cfg config.Config, address string) auto.Settings {
	paths := append([]string{cfg.DataDir}, cfg.Places...)
	if binary, err := os.Executable(); err == nil {
		paths = append(paths, binary)
	}
	for _, path := range paths {
		paths = append(paths, realPath(path))
	}
	slices.Sort(paths)
	return auto.Settings{
		Rules: cfg.Rules, Guidance: cfg.Guidance, AssessSubagents: cfg.Subagents == "assess",
		RunSteps: cfg.Steps == "run", YesAt: cfg.Judge.YesAt, NoAt: cfg.Judge.NoAt,
		OwnPaths: slices.Compact(paths), OwnAddress: address, ServerFolders: serverFolders(cfg.Agent.Servers),
	}
}

// serverFolders takes a local server's own folder, and any that it is given, for where its paths may start.
func serverFolders(servers []config.ToolServer) map[string][]string {
	folders := map[string][]string{}
	for _, s := range servers {
		for _, word := range append([]string{"."}, s.Args...) {
			folder := word[strings.IndexByte(word, '=')+1:]
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(s.Dir, folder)
			}
			if info, err := os.Stat(folder); s.Dir != "" && err == nil && info.IsDir() {
				folders[s.Name] = append(folders[s.Name], folder)
			}
		}
	}
	return folders
}

// GateConfig is the part of a gate's configuration that the settings alone supply.
func GateConfig(cfg config.Config, address string) gate.Config {
	var exclusive []string
	for _, p := range cfg.Platforms() {
		if p.Exclusive {
			exclusive = append(exclusive, p.Name)
		}
	}
	return gate.Config{
		Surfaces: map[string]surfaces.Surface{},
		Policy:   Policy(cfg, address), JudgeName: cfg.Judge.Name(), JudgeTimeout: cfg.Judge.Timeout,
		Owners: cfg.Owners, Team: cfg.Team,
		Mode: cfg.Mode, AllowUnchecked: cfg.AllowUnchecked, AllowAlways: cfg.AllowAlways,
		OnAway: cfg.OnAway, OnDown: cfg.Judge.OnDown,
		PresenceWindow: cfg.PresenceWindow, PresenceRecheck: cfg.PresenceRecheck,
		CardTTL: cfg.CardTTL, ApprovalTTL: cfg.ApprovalTTL, GrantTTL: cfg.GrantTTL, NotifyAfter: cfg.NotifyAfter,
		Retention: cfg.Retention, JudgeRequests: cfg.Limits.JudgeRequests, WaitingCalls: cfg.Limits.WaitingCalls,
		Replicated: cfg.Redis.On(), Exclusive: exclusive,
	}
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
