package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"nod/internal/client"
)

// hold takes a tool call through the gate, and then forwards or answers it. ctx ends if the client cancels.
func (p *proxy) hold(ctx context.Context, r *request, release context.CancelFunc) {
	defer release()
	c := r.call
	progress := p.startProgress(ctx, c)
	tool, listed := p.lookUp(ctx, c)
	var answer string
	var err error
	switch {
	case c.name == askOwner && !listed:
		answer, err = p.askOwner(ctx, c, progress.tell)
	case c.isRepeat:
		c.gateID, err = p.repeats.take(c)
	default:
		c.gateID, err = p.consent(ctx, c, tool, progress.tell)
	}
	sent := progress.stop()
	switch {
	case err != nil:
		p.reply(ctx, r, "Not run: "+err.Error(), true)
	case answer != "":
		p.reply(ctx, r, answer, false)
	default:
		p.offsets.set(c, sent)
		if c.meta[metaVersion] != nil {
			r.Extra = tool.Schema
		}
		p.forward(ctx, r)
	}
}

// consent returns the call's id at the gate, only if it is allowed.
func (p *proxy) consent(ctx context.Context, c *toolCall, t tool, tell func(string)) (string, error) {
	ownPaths := []string{client.RealPath(p.target.DataDir)}
	call := client.Call{
		Tool: p.target.Name + "." + c.name, Args: c.argsForGate(),
		Sight:       client.Sight{Links: p.target.Links(c.rawArgs, ownPaths)},
		Description: t.Description, ReadOnly: p.target.Trusted && t.ReadOnly, Destructive: t.Destructive,
	}
	outcome, err := p.session.ask(ctx, c, call, tell)
	if err != nil {
		return "", err
	}
	return outcome.ID, client.Consent(outcome, call.Links, p.target.Links(c.rawArgs, ownPaths))
}

func (p *proxy) askOwner(ctx context.Context, c *toolCall, tell func(string)) (string, error) {
	var q client.Question
	if json.Unmarshal(c.args["question"], &q.Text) != nil || json.Unmarshal(c.args["options"], &q.Options) != nil {
		return "", errors.New("it takes a question, and options as a list of texts")
	}
	picked, err := p.session.pick(ctx, c, q, tell)
	if err == nil && picked == "" {
		err = errors.New("the owner did not answer in time")
	}
	return "The owner picked: " + picked, err
}

// reply answers a call in the server's place, unless the client has cancelled it.
func (p *proxy) reply(ctx context.Context, r *request, text string, failed bool) {
	if ctx.Err() != nil || p.take(r.ID) == nil {
		return
	}
	if r.call.asTask && failed { // Its client takes nothing but a task for a result.
		p.reject(r.ID, jsonrpc.CodeInvalidRequest, text)
		return
	}
	p.send(&jsonrpc.Response{ID: r.ID, Result: r.call.result(text, failed)})
}

// toolResult is what nod reads in a call's result.
type toolResult struct {
	Type    string `json:"resultType"`
	State   string `json:"requestState"`
	Task    any    `json:"task"`
	Failed  bool   `json:"isError"`
	Content []struct {
		Text, URI string
		Resource  struct{ Text string }
	}
	Structured json.RawMessage `json:"structuredContent"`
}

// finish takes note of a call's response, before the client can act on it.
func (p *proxy) finish(c *toolCall, response *jsonrpc.Response) {
	var result toolResult
	_ = json.Unmarshal(response.Result, &result) // Whatever fits is read.
	if result.Type != "task" && result.Task == nil {
		p.offsets.set(c, 0)
	}
	switch {
	case result.Type == "input_required":
		p.repeats.expect(c, result.State)
	case response.Error != nil:
		p.session.report(c, response.Error.Error(), true)
	default:
		p.session.report(c, result.text(), result.Failed)
	}
}

func (r toolResult) text() string {
	var parts []string
	for _, content := range r.Content {
		parts = append(parts, content.Text+content.URI+content.Resource.Text)
	}
	text := strings.Join(parts, "\n")
	// Structured content mostly repeats the text, but may stand beside a line of summary.
	if len(r.Structured) > 2*len(text) {
		return strings.TrimSpace(text + "\n" + string(r.Structured))
	}
	return text
}
