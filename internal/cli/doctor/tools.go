package doctor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/origin"
	"nod/cards"
	"nod/internal/agent/toolbox"
	"nod/internal/cli/serve"
	"nod/internal/config"
	"nod/internal/inert"
)

// causeWait is how long a server that has failed may take to be logged.
const causeWait = 2 * time.Second

// toolServers starts each server, lists its tools and stops it. It calls no tool.
func (d *doctor) toolServers(ctx context.Context) (listed []toolbox.Tool) {
	policy := serve.Policy(d.cfg, d.cfg.Listen)
	var unlisted []string
	for _, server := range d.cfg.Agent.Servers {
		tools, err := d.list(ctx, server)
		if listed = append(listed, tools...); err != nil {
			unlisted = append(unlisted, server.Name)
		}
		summary := server.Name + " has no tools"
		if len(tools) > 0 {
			summary = server.Name + " has these tools. Arguments can change a call's way"
		}
		d.tell("tools", summary, nil, err)
		slices.SortFunc(tools, func(a, b toolbox.Tool) int { return cmp.Compare(a.Name, b.Name) })
		for _, tool := range tools {
			way, why := d.wayOf(policy, tool)
			name := inert.Line(d.masker.Mask(tool.FullName()))
			d.print(strings.TrimRight(fmt.Sprintf("%16s%-8s%s  %s", "", way, name, why), " "))
		}
	}
	if len(unlisted) < len(d.cfg.Agent.Servers) {
		for _, note := range idleRules(d.cfg.Rules, listed, unlisted) {
			d.tell("rules", "", []string{d.masker.Mask(note)}, nil)
		}
	}
	return listed
}

// firstLine keeps the first record of a log.
type firstLine chan string

func (f firstLine) Write(record []byte) (int, error) {
	select {
	case f <- string(record):
	default:
	}
	return len(record), nil
}

func (d *doctor) list(ctx context.Context, server config.ToolServer) ([]toolbox.Tool, error) {
	logged := make(firstLine, 1)
	onlyCause := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key != "error" && a.Key != "stderr" || a.Value.String() == "" {
			return slog.Attr{}
		}
		return a
	}
	box := toolbox.New(toolbox.Options{
		Servers: []config.ToolServer{server}, Timeout: d.cfg.Agent.ToolTimeout, Mask: d.masker.Mask,
		Log: slog.New(slog.NewTextHandler(logged, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: onlyCause})),
	})
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	running.Go(func() { _ = box.Run(ctx) }) // It logs its failures.

	tools, missing := box.List(ctx)
	if len(missing) == 0 {
		return tools, nil
	}
	cause := "it gave no reason"
	select {
	case cause = <-logged:
	case <-time.After(causeWait):
	}
	return nil, fmt.Errorf("%s did not list its tools (%s): check it under mcp_servers",
		server.Name, strings.TrimSpace(cause))
}

// wayOf decides a call with no arguments, in a session whose owner has asked for something.
func (d *doctor) wayOf(settings auto.Settings, tool toolbox.Tool) (way, why string) {
	policy, err := auto.NewPolicy(settings)
	if err != nil {
		return "refused", inert.Line(err.Error())
	}
	call := auto.Call{Tool: tool.FullName(), Description: tool.Description, ReadOnly: tool.ReadOnly}
	reading, err := policy.Read(call, action.Places{}, d.masker)
	if err != nil {
		return "refused", inert.Line(err.Error())
	}
	request := "Please " + strings.NewReplacer("_", " ", ".", " ", "-", " ").Replace(call.Tool)
	history := origin.Of(origin.Event{Type: origin.Owner, Text: request})
	switch v := policy.Decide(reading, auto.State{Now: time.Now(), Mode: d.cfg.Mode, History: history}); v.Action {
	case auto.Run:
		return "runs", "(" + v.Reason + ")"
	case auto.Refuse:
		return "refused", "(" + v.Reason + ")"
	case auto.Consult:
		return "judged", ""
	default:
		return "asks", inert.Line(cards.Why(v.Finding))
	}
}
