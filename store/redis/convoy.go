package redis

import (
	"context"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

const (
	maxConvoys       = 4 // Under way at once. One that hangs holds up only its own commands.
	maxConvoyScripts = 64
)

// convoys sends the scripts that have to wait for a connection as one pipeline, which spares nod and
// Redis a write and a read for each. A lone script waits for nothing.
type convoys struct {
	client *goredis.Client

	mu       sync.Mutex
	underWay int
	waiting  []*convoy // Oldest first.
}

type convoy struct {
	pipe goredis.Pipeliner
	done chan struct{}
}

// evalSha is the script's own, but for how it travels.
func (cs *convoys) evalSha(ctx context.Context, script *goredis.Script, keys []string, args []any) *goredis.Cmd {
	cs.mu.Lock()
	if cs.underWay < maxConvoys {
		cs.underWay++
		cs.mu.Unlock()
		defer func() {
			if c := cs.next(); c != nil {
				go cs.send(c)
			}
		}()
		return script.EvalSha(ctx, cs.client, keys, args...)
	}
	if n := len(cs.waiting); n == 0 || cs.waiting[n-1].pipe.Len() == maxConvoyScripts {
		cs.waiting = append(cs.waiting, &convoy{cs.client.Pipeline(), make(chan struct{})})
	}
	c := cs.waiting[len(cs.waiting)-1]
	reply := script.EvalSha(ctx, c.pipe, keys, args...)
	cs.mu.Unlock()
	select {
	case <-c.done:
		return reply
	case <-ctx.Done():
		return goredis.NewCmdResult(nil, ctx.Err())
	}
}

// next takes the convoy that has waited longest or, if there is none, frees a place.
func (cs *convoys) next() (c *convoy) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.waiting) == 0 {
		cs.underWay--
		return nil
	}
	c, cs.waiting = cs.waiting[0], cs.waiting[1:]
	return c
}

func (cs *convoys) send(c *convoy) {
	for ; c != nil; c = cs.next() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		_, _ = c.pipe.Exec(ctx) // Each reply has its own error.
		cancel()
		close(c.done)
	}
}
