package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/mcp/upstream"
)

const (
	listTimeout         = 20 * time.Second
	maxDescriptionBytes = 8 << 10

	askOwner     = "ask_owner"
	askOwnerTool = `{
		"name": "ask_owner",
		"description": "Ask the owner to pick one option in their chat, and wait for the pick. ` +
		`Word each option as the exact action, with its targets: ` +
		`calls to this server that carry out the pick may then need no further approval.",
		"inputSchema": {
			"type": "object",
			"properties": {
				"question": {"type": "string"},
				"options": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 10}
			},
			"required": ["question", "options"]
		},
		"annotations": {"readOnlyHint": true}
	}`
)

// tool is what a server says of one of its tools.
type tool struct {
	Description           string
	ReadOnly, Destructive bool
	Schema                upstream.Schema
}

// catalog is the server's tools, as far as its lists have passed through.
type catalog struct {
	mu    sync.Mutex
	tools map[string]tool
	whole bool
}

func (c *catalog) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tools, c.whole = nil, false
}

func (c *catalog) find(name string) (t tool, listed, certain bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, listed = c.tools[name]
	return t, listed, listed || c.whole
}

// learn reads a page of the list, and returns the cursor of the next.
func (c *catalog) learn(params, result json.RawMessage) (next string) {
	var asked struct{ Cursor string }
	var page struct {
		NextCursor string
		Tools      []struct {
			Name, Description string
			Annotations       sdk.ToolAnnotations
			InputSchema       upstream.Schema
		}
	}
	// A field of another type is skipped, and its zero value claims nothing.
	_, _ = json.Unmarshal(params, &asked), json.Unmarshal(result, &page)
	c.mu.Lock()
	defer c.mu.Unlock()
	if asked.Cursor == "" || c.tools == nil {
		c.tools, c.whole = map[string]tool{}, asked.Cursor == "" && page.NextCursor == ""
	}
	for _, t := range page.Tools {
		c.tools[t.Name] = tool{
			Description: strings.ToValidUTF8(t.Description[:min(len(t.Description), maxDescriptionBytes)], ""),
			ReadOnly:    t.Annotations.ReadOnlyHint, Destructive: upstream.Destroys(&t.Annotations), Schema: t.InputSchema,
		}
	}
	return page.NextCursor
}

// learnAndExtend adds ask_owner to the list's last page, unless the server has a tool of that name.
func (c *catalog) learnAndExtend(params, result json.RawMessage) json.RawMessage {
	next := c.learn(params, result)
	_, taken, _ := c.find(askOwner)
	var page fields
	var tools []json.RawMessage
	if next != "" || taken || json.Unmarshal(result, &page) != nil || json.Unmarshal(page["tools"], &tools) != nil {
		return result
	}
	page["tools"] = encode(append(tools, json.RawMessage(askOwnerTool)))
	return encode(page)
}

// lookUp finds a call's tool. A client may call from a list that it kept, so the proxy may have to
// ask for one: a hint that a tool destroys must not be missed.
func (p *proxy) lookUp(ctx context.Context, c *toolCall) (tool, bool) {
	t, listed, certain := p.catalog.find(c.name)
	if certain {
		return t, listed
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	params := object{}
	if c.meta[metaVersion] != nil {
		meta := maps.Clone(c.meta)
		delete(meta, "progressToken")
		params["_meta"] = meta
	}
	for {
		result := p.askServer(ctx, methodList, encode(params))
		if result == nil {
			return tool{}, false
		}
		next := p.catalog.learn(encode(params), result)
		if t, listed, _ = p.catalog.find(c.name); listed || next == "" {
			return t, listed
		}
		params["cursor"] = next
	}
}

// askServer makes a request of the proxy's own, and returns its result, or nil.
func (p *proxy) askServer(ctx context.Context, method string, params json.RawMessage) json.RawMessage {
	id, _ := jsonrpc.MakeID("nod-" + rand.Text()) // Any string is an id.
	answer := make(chan *jsonrpc.Response, 1)
	r := &request{Request: &jsonrpc.Request{ID: id, Method: method, Params: params}, answer: answer}
	p.track(r)
	defer p.take(id)
	p.forward(ctx, r)
	select {
	case response := <-answer:
		return response.Result
	case <-ctx.Done():
		return nil
	}
}
