package main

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

	"nod/auto"
	"nod/auto/decisions"
	"nod/auto/literal"
	"nod/auto/openai"
	"nod/internal/agent"
	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
	"nod/internal/api"
	"nod/internal/cli/serve"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/gate"
	"nod/internal/secrets"
	"nod/store"
	"nod/store/bolt"
	"nod/store/redis"
	"nod/surfaces"
	"nod/surfaces/console"
	"nod/surfaces/discord"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

type serveCommand struct {
	settingsFlag
}

func (s *serveCommand) Run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends nod at once.

	source, err := s.source()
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
	state, err := openStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	tokens, err := serve.Tokens(cfg)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		cfg.Secrets = append(cfg.Secrets, token.Value)
	}

	metrics := api.NewMetrics()
	terminal := &client.Terminal{Dir: source.Dir, Environ: config.WithoutSecrets(os.Environ(), cfg.Secrets)}
	parts, err := gateConfig(cfg, address, terminal)
	if err != nil {
		return err
	}
	parts.Store, parts.Meter = state, metrics
	g, services, err := newGate(ctx, parts, cfg.Agent)
	if err != nil {
		return err
	}
	terminal.Gate = g
	if cfg.Console {
		if _, err := terminal.Open(ctx); err != nil && !errors.Is(err, gate.ErrBadRequest) {
			return fmt.Errorf("open the terminal's session: %w", err)
		}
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
	group.Go(func() error { return api.New(g, tokens, metrics, parts.Log).Run(ctx, listener) })
	group.Go(func() error { serve.PaceCollector(ctx); return nil })
	group.Go(func() error { return reloader.Run(ctx, g, cfg, parts.Log, stop) })
	return group.Wait()
}

// service runs until its context ends.
type service func(context.Context) error

// newGate makes the gate and, if it is on, the chat agent with its tool servers.
func newGate(ctx context.Context, parts gate.Config, cfg config.Agent) (*gate.Gate, []service, error) {
	if !cfg.On() {
		g, err := gate.New(ctx, parts)
		return g, []service{g.Run}, err
	}
	chat := agent.New(agent.Config{
		Store: parts.Store, Log: parts.Log, Instructions: cfg.Instructions, MaxSteps: cfg.MaxSteps, ContextTokens: cfg.ContextTokens,
		Model: model.NewOpenAI(model.Options{URL: cfg.URL, Model: cfg.Model, APIKey: cfg.APIKey, Timeout: cfg.Timeout}),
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

func gateConfig(cfg config.Config, address string, terminal *client.Terminal) (gate.Config, error) {
	parts := serve.GateConfig(cfg, address)
	var logs io.Writer = os.Stderr
	if cfg.Console {
		surface := console.New(console.Options{Run: terminal.Run})
		parts.Surfaces[surfaces.Console], logs = surface, surface.Writer(logs)
	}
	parts.Log = slog.New(slog.NewTextHandler(logs, nil))

	err := addPlatforms(parts.Surfaces, cfg, parts.Log)
	if err != nil {
		return parts, err
	}
	if parts.Judge, err = newJudge(cfg.Judge); err != nil {
		return parts, err
	}
	parts.Scanner, err = secrets.NewScanner(cfg.Secrets...)
	return parts, err
}

func addPlatforms(to map[string]surfaces.Surface, cfg config.Config, log *slog.Logger) error {
	var errs [3]error
	if p := cfg.Telegram; p.Token != "" {
		to["telegram"], errs[0] = telegram.New(telegram.Options{Token: p.Token, APIURL: p.APIURL, Log: log})
	}
	if p := cfg.Slack; p.Token != "" {
		to["slack"], errs[1] = slack.New(slack.Options{BotToken: p.Token, AppToken: p.AppToken, APIURL: p.APIURL, Log: log})
	}
	if p := cfg.Discord; p.Token != "" {
		to["discord"], errs[2] = discord.New(discord.Options{Token: p.Token, APIURL: p.APIURL, Log: log})
	}
	return errors.Join(errs[:]...)
}

func openStore(ctx context.Context, cfg config.Config) (store.Store, error) {
	r := cfg.Redis
	if !r.On() {
		return bolt.Open(embeddedPath(cfg))
	}
	return redis.Open(ctx, redis.Options{
		URL: r.URL, SentinelMaster: r.SentinelMaster, SentinelAddrs: r.SentinelAddrs, ClusterAddrs: r.ClusterAddrs,
		Username: r.Username, Password: r.Password, Prefix: r.Prefix,
	})
}

func newJudge(j config.Judge) (auto.Judge, error) {
	switch j.Kind {
	case config.JudgeOpenAI:
		return openai.New(openai.Options{URL: j.URL, Model: j.Model, APIKey: j.APIKey})
	case config.JudgeDecisions:
		return decisions.New(decisions.Options{URL: j.URL, Model: j.Model, APIKey: j.APIKey})
	}
	return literal.Judge{}, nil
}
