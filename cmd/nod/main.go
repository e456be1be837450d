// Command nod stands between an AI agent and its tools.
package main

import (
	"context"
	"io"

	"nod/auto/judge"
	"nod/auto/judge/decisions"
	"nod/auto/judge/literal"
	"nod/auto/judge/openai"
	"nod/internal/cli"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/hook"
	"nod/store"
	"nod/store/bolt"
	"nod/store/redis"
	"nod/surfaces"
	"nod/surfaces/console"
	"nod/surfaces/discord"
	"nod/surfaces/slack"
	"nod/surfaces/telegram"
)

// version is set by the linker, to what git describe says.
var version string

func main() {
	cli.Main(cli.Parts{
		Version:   version,
		OpenStore: openStore,
		NewJudge:  newJudge,
		Platforms: []surfaces.Platform{
			telegram.Platform,
			slack.Platform,
			discord.Platform,
		},
		Agents: []hook.Agent{
			hook.Claude,
			hook.Codex,
			hook.Gemini,
			hook.Opencode,
			hook.DeepAgents,
		},
		NewTerminal: newTerminal,
	})
}

func openStore(ctx context.Context, cfg config.Config) (store.Store, error) {
	r := cfg.Redis
	if !r.On() {
		return bolt.Open(datadir.Dir(cfg.DataDir).Path(datadir.Store))
	}
	return redis.Open(ctx, redis.Options{
		URL: r.URL, SentinelMaster: r.SentinelMaster, SentinelAddrs: r.SentinelAddrs, ClusterAddrs: r.ClusterAddrs,
		Username: r.Username, Password: r.Password, Prefix: r.Prefix,
		TLS: r.TLS, CAFile: r.CAFile, AllowVolatile: r.AllowVolatile,
	})
}

func newJudge(j config.Judge, secrets ...string) (judge.Judge, error) {
	switch j.Kind {
	case config.JudgeOpenAI:
		return openai.New(openai.Options{URL: j.URL, Model: j.Model, APIKey: j.APIKey, Secrets: secrets})
	case config.JudgeDecisions:
		return decisions.New(decisions.Options{URL: j.URL, Model: j.Model, APIKey: j.APIKey, Secrets: secrets})
	}
	return literal.Judge{}, nil
}

func newTerminal(in io.Reader, run func(context.Context, string, io.Writer)) cli.Terminal {
	return console.New(console.Options{In: in, Run: run})
}
