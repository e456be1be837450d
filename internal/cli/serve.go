package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"

	"nod/internal/agent"
	"nod/internal/agent/toolbox"
	"nod/internal/api"
	"nod/internal/cli/backup"
	"nod/internal/cli/serve"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/surfaces"
)

type serveCommand struct {
	settingsFlag
}

func (s *serveCommand) Run(built Parts) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends nod at once.

	source, err := s.source(built)
	if err != nil {
		return err
	}
	reloader := serve.NewReloader(source)
	cfg, err := config.Load(source)
	if err != nil {
		return err
	}
	listener, address, err := serve.Listen(ctx, cfg.Listen)
	if err != nil {
		return err
	}
	data := datadir.Dir(cfg.DataDir)
	if err := data.Create(); err != nil {
		return err
	}
	state, err := built.OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	if err := serve.CheckDurable(ctx, state); err != nil {
		return err
	}
	tokens, err := serve.Tokens(cfg)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		cfg.Secrets = append(cfg.Secrets, token.Value)
	}

	metrics := api.NewMetrics()
	environ := config.WithoutSecrets(os.Environ(), cfg.Secrets, built.Platforms)
	terminal := &client.Terminal{Dir: source.Dir, Environ: environ}
	parts, err := built.gateConfig(cfg, address, terminal)
	if err != nil {
		return err
	}
	parts.Store, parts.Meter = state, metrics
	g, services, err := newGate(ctx, parts, cfg)
	if err != nil {
		return err
	}
	terminal.Gate = g
	if cfg.Console {
		if _, err := terminal.Open(ctx); err != nil && !errors.Is(err, gate.ErrBadRequest) {
			return fmt.Errorf("open the terminal's session: %w", err)
		}
	}

	server := api.New(g, tokens, metrics, parts.Log)
	if !cfg.Redis.On() {
		data.RemoveBackups()
		server.OfferBackups(func(ctx context.Context) (any, error) { return backup.Leave(ctx, state, data) })
	}

	retract, err := data.Announce("http://" + address)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, retract()) }()
	fmt.Print(serve.Welcome(cfg, address, source.Dir))

	// After a signal, all goes on running until the gate has drained.
	signalled := ctx
	running, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	group, ctx := errgroup.WithContext(running)
	group.Go(func() error {
		defer end()
		select {
		case <-signalled.Done():
			g.Drain(ctx)
		case <-ctx.Done():
		}
		return nil
	})
	for _, run := range services {
		group.Go(func() error { return run(ctx) })
	}
	group.Go(func() error { return server.Run(ctx, listener) })
	group.Go(func() error { serve.PaceCollector(ctx); return nil })
	group.Go(func() error { return reloader.Run(ctx, g, cfg, parts.Log, stop) })
	return group.Wait()
}

// service runs until its context ends.
type service func(context.Context) error

// newGate makes the gate and, if it is on, the chat agent with its tool servers.
func newGate(ctx context.Context, parts gate.Config, all config.Config) (*gate.Gate, []service, error) {
	cfg := all.Agent
	if !cfg.On() {
		g, err := gate.New(ctx, parts)
		return g, []service{g.Run}, err
	}
	sealer, err := serve.Sealer(all, parts.Scanner)
	if err != nil {
		return nil, nil, err
	}
	chat := agent.New(agent.Config{
		Store: parts.Store, Log: parts.Log, Instructions: cfg.Instructions,
		MaxSteps: cfg.MaxSteps, ContextTokens: cfg.ContextTokens,
		Model: serve.AgentModel(all), Sealer: sealer,
	})
	parts.Agent = chat
	g, err := gate.New(ctx, parts)
	if err != nil {
		return nil, nil, err
	}
	tools := toolbox.New(toolbox.Options{
		Servers: cfg.Servers, Timeout: cfg.ToolTimeout, OwnPaths: parts.Policy.OwnPaths, Log: parts.Log, Mask: g.Mask,
	})
	chat.Attach(g, tools)
	return g, []service{g.Run, chat.Run, tools.Run}, nil
}

func (p Parts) gateConfig(cfg config.Config, address string, terminal *client.Terminal) (gate.Config, error) {
	parts := serve.GateConfig(cfg, address)
	parts.Policy.Agents = p.protectedAgents()
	var logs io.Writer = os.Stderr
	if cfg.Console {
		surface := p.NewTerminal(os.Stdin, terminal.Run)
		parts.Surfaces[surfaces.Console], logs = surface, surface.Writer(logs)
	}
	parts.Log = slog.New(slog.NewTextHandler(logs, nil))

	var err error
	for _, platform := range cfg.Platforms() {
		if parts.Surfaces[platform.Name], err = platform.New(platform.Access, parts.Log); err != nil {
			return parts, err
		}
	}
	if parts.Judge, err = p.NewJudge(cfg.Judge, cfg.Secrets...); err != nil {
		return parts, err
	}
	parts.Scanner, err = secrets.NewScanner(cfg.Secrets...)
	return parts, err
}
