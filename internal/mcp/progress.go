package mcp

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// progressEvery is well within the shortest time-out that progress resets.
const progressEvery = 5 * time.Second

// progress tells the client what a call waits for, if it has asked to be told.
type progress struct {
	proxy *proxy
	ctx   context.Context
	token json.RawMessage

	mu      sync.Mutex
	sent    int
	timer   *time.Timer
	stopped bool
}

func (p *proxy) startProgress(ctx context.Context, c *toolCall) *progress {
	return &progress{proxy: p, ctx: ctx, token: c.meta["progressToken"]}
}

// tell sends a message, and again and again until there is another.
func (p *progress) tell(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isSet(p.token) || p.stopped || p.ctx.Err() != nil {
		return
	}
	p.sent++
	params := object{"progressToken": p.token, "progress": p.sent, "message": message}
	p.proxy.send(&jsonrpc.Request{Method: methodProgress, Params: encode(params)})
	if p.timer != nil {
		p.timer.Stop()
	}
	p.timer = time.AfterFunc(progressEvery, func() { p.tell(message) })
}

// stop returns how far the progress has come.
func (p *progress) stop() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	return p.sent
}

// offsets keeps progress rising when the server's own follows nod's.
type offsets struct{ byToken sync.Map }

func tokenKey(token json.RawMessage) string {
	var value any
	_ = json.Unmarshal(token, &value) // A missing one is null.
	return string(encode(value))
}

func (o *offsets) set(c *toolCall, sent int) {
	key := tokenKey(c.meta["progressToken"])
	if sent == 0 {
		o.byToken.Delete(key)
	} else {
		o.byToken.Store(key, float64(sent+1)) // The server's may start at 0.
	}
}

func (o *offsets) apply(params json.RawMessage) json.RawMessage {
	var all fields
	_ = json.Unmarshal(params, &all) // Whatever is malformed passes as it is.
	stored, _ := o.byToken.Load(tokenKey(all["progressToken"]))
	offset, ok := stored.(float64)
	if !ok {
		return params
	}
	for _, key := range []string{"progress", "total"} {
		var n float64
		if isSet(all[key]) && json.Unmarshal(all[key], &n) == nil {
			all[key] = encode(n + offset)
		}
	}
	return encode(all)
}
