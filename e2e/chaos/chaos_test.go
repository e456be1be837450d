// Package chaos runs three nod processes on Redis under faults, and checks all that agents
// and owners were told. Run it with `make chaos`; docs/replicas.md has the method.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/testkit/faketelegram"
)

var (
	callCount = flag.Int("calls", 0, "how many calls the chaos run makes; with none it is skipped")
	atOnce    = flag.Int("at-once", 64, "how many calls are under way at a time")
	onCluster = flag.Bool("cluster", false, "run on a Redis Cluster of three masters")
	seedFlag  = flag.Uint64("seed", 0, "fixes the calls, clicks and faults, though not their timing; 0 picks one")
)

const (
	callsPerFault = 250
	maxFaults     = 40
	spreadOver    = 320 * time.Millisecond
	// settleFor outlasts a dead sender's lease and the wait before another replica sends for it.
	settleFor = 45 * time.Second
	maxShown  = 5
)

func TestChaos(t *testing.T) {
	if *callCount <= 0 {
		t.Skip("run it with make chaos")
	}
	seed := *seedFlag
	if seed == 0 {
		seed = 1 + rand.Uint64N(1e6)
	}
	t.Logf("make chaos CALLS=%d SEED=%d AT_ONCE=%d", *callCount, seed, *atOnce)
	w := newWorld(t, seed)
	calls := make([]*call, *callCount)
	for n := range calls {
		calls[n] = w.plan(n)
	}
	w.openSessions()
	var watcher sync.WaitGroup
	watcher.Go(w.watchChats)
	defer func() { w.giveUp(nil); watcher.Wait() }()

	w.storm(calls)
	final := w.claimAgain(calls)
	w.report("histories are illegal", w.history.violations())
	must(t, context.Cause(w.ctx))
	w.report("calls have a wrong audit log", w.auditFaults(final))
	w.report("cards are wrong", w.cardFaults(final))
	must(t, context.Cause(w.ctx))
	w.printFigures(final)
}

// storm plays the calls in rounds. In the midst of each, a fault strikes.
func (w *world) storm(calls []*call) {
	w.toRedis.setRate(usualLoss)
	w.toNod.setRate(usualLoss)
	var playing errgroup.Group
	playing.SetLimit(*atOnce)
	start := func(calls []*call) {
		for _, c := range calls {
			playing.Go(func() error { w.play(c); return nil })
			sleep(w.ctx, spreadOver/time.Duration(*atOnce)) // Spread out, they are at every stage when the fault comes.
		}
	}
	dice, rounds := w.dice("faults"), min(max(len(faults), len(calls)/callsPerFault), maxFaults)
	for i, f := range schedule(dice, rounds) {
		round := calls[i*len(calls)/rounds : (i+1)*len(calls)/rounds]
		before := int(float64(len(round)) * (0.4 + 0.4*dice.Float64()))
		if start(round[:before]); w.ctx.Err() != nil {
			break
		}
		var rest sync.WaitGroup
		rest.Go(func() { start(round[before:]) })
		w.t.Logf("%s: %s", time.Now().Format(time.TimeOnly), f.name)
		f.strike(w, dice)
		w.count("faults: "+f.name, 1)
		rest.Wait()
	}
	w.toRedis.setRate(0)
	w.toNod.setRate(0)
	_ = playing.Wait() // Failures end w.ctx.
}

// claimAgain has a new agent post every call once more, and returns the reason that each was given.
func (w *world) claimAgain(calls []*call) map[string]string {
	ctx, cancel := context.WithTimeout(w.ctx, patience+time.Duration(len(calls))*10*time.Millisecond)
	defer cancel()
	dice, final := w.dice("last"), map[string]string{}
	for _, c := range calls {
		final[c.id] = w.claim(ctx, dice, c, "last").reason
	}
	if ctx.Err() != nil {
		w.giveUp(fmt.Errorf("post every call once more: %w", ctx.Err()))
	}
	return final
}

// auditFaults checks that the log ends each call once, and as its agents were told.
func (w *world) auditFaults(final map[string]string) (found []string) {
	dice, logged := w.dice("audit"), map[string][]string{}
	for n := range sessionCount {
		for cursor, more := "", true; more; more = cursor != "" {
			var page struct {
				Items []struct{ Type, Call, Status, Reason string }
				Next  string
			}
			w.insist(w.ctx, dice, http.MethodGet, sessionPath(n)+"/audit?cursor="+url.QueryEscape(cursor), nil, &page)
			for _, e := range page.Items {
				if end, ok := map[string]string{"claimed": alreadyClaimed.reason, "refused": e.Reason}[e.Status]; ok && e.Type == "call" {
					logged[e.Call] = append(logged[e.Call], end)
				}
			}
			cursor = page.Next
		}
	}
	for id, reason := range final {
		if !slices.Equal(logged[id], []string{reason}) {
			found = append(found, fmt.Sprintf("%s ended as %q, and the log has %q", id, reason, logged[id]))
		}
	}
	return found
}

// cardFaults waits for every message to say how its calls ended. Only an orphan gets a click to help it.
func (w *world) cardFaults(final map[string]string) (found []string) {
	ctx, cancel := context.WithTimeout(w.ctx, settleFor)
	defer cancel()
	clicked := map[[2]int]bool{}
	for waiting := true; waiting; waiting = len(found) > 0 && sleep(ctx, 250*time.Millisecond) {
		found = nil
		for owner, chat := range w.chats {
			for _, m := range chat.Messages() {
				if w.isSuperseded(owner, m) {
					continue
				}
				if fault := w.faultOf(m, final); fault != "" {
					found = append(found, fault)
				}
				if key := [2]int{owner, m.ID}; orphaned(m, w.halts) && !clicked[key] {
					clicked[key] = true
					w.click(ctx, card{Message: m, owner: owner}, 0, m.Buttons[0].Data)
				}
			}
		}
	}
	w.count("cards orphaned by a kill or freeze, and ended by a click", len(clicked))
	return found
}

// faultOf is untrue, but for the line that tells a requester whom a call waits for. That has no button
// by which an orphan could be mended.
func (w *world) faultOf(m faketelegram.Message, final map[string]string) string {
	switch {
	case !strings.HasPrefix(m.Text, "voted") || callID.MatchString(m.Text):
		return untrue(m, final)
	case len(endingsIn(m.Text)) == 0 && !postedAtAHalt(m, w.halts):
		return "a requester was not told how a call ended:\n" + m.Text
	}
	return ""
}

func (w *world) report(what string, found []string) {
	if len(found) > 0 {
		w.t.Errorf("%d %s", len(found), what)
	}
	for _, fault := range found[:min(len(found), maxShown)] {
		w.t.Log(fault)
	}
}

func (w *world) printFigures(final map[string]string) {
	for id, reason := range final {
		w.count("calls ended: "+reason, 1)
		w.count("operations checked", len(w.history.calls[id]))
	}
	for _, chat := range w.chats {
		w.count("cards", len(chat.Messages()))
	}
	w.count("replies lost from Redis", int(w.toRedis.lost.Load()))
	w.count("replies lost from nod", int(w.toNod.lost.Load()))
	for _, what := range slices.Sorted(maps.Keys(w.counts)) {
		w.t.Logf("%7d %s", w.counts[what], what)
	}
	w.t.Logf("%d takeovers took %.1f to %.1f s", len(w.takeovers), slices.Min(w.takeovers).Seconds(), slices.Max(w.takeovers).Seconds())
}
