package gate_test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nod/auto/judge"
	"nod/cards"
	"nod/internal/gate"
	"nod/surfaces"
)

type brokenJudge struct{}

func (brokenJudge) Judge(context.Context, judge.Request) (judge.Answers, error) {
	panic("cannot judge web")
}

func TestAPanicInTheJudgeCostsACard(t *testing.T) {
	var log strings.Builder
	story(t, func(w *world) {
		w.tell("Deploy web")
		w.asks("deploy", "web")
		w.check(strings.Contains(log.String(), "panicked") && !strings.Contains(log.String(), "judge web"), "%s", &log)
	}, func(cfg *gate.Config) { cfg.Judge, cfg.Log = brokenJudge{}, slog.New(slog.NewTextHandler(&log, nil)) })
}

// brittle is a platform whose first post meets a bug.
type brittle struct {
	*memSurface
	broke atomic.Bool
}

func (b *brittle) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	if !b.broke.Swap(true) {
		panic(c)
	}
	return b.memSurface.Post(ctx, chat, c)
}

func TestAPanicWhileSendingDoesNotStopTheChatsQueue(t *testing.T) {
	story(t, func(w *world) {
		w.cfg.Surfaces = surfaces.Set{"telegram": &brittle{memSurface: w.chat}}
		w.restart()
		w.submit("deploy", "web")
		w.pass(time.Minute)
		w.click(owner, w.sees("web"), "Allow once")
		w.want("web", "allowed owner")
	})
}
