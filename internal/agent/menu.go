package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
)

const (
	maxServerNotesBytes = 8 << 10 // Of all servers together.
	maxNamedLeftOut     = 20

	// HowToChoose says what to do about tools that are left out.
	HowToChoose = "name the tools that you need in each server's tools, under mcp_servers"
)

// menu is the tools that the model is offered in one step.
type menu struct {
	listed  []model.Tool
	byName  map[string]call // Each with only its Builtin or its Tool set.
	leftOut []string        // Tools past the model's limit.
	missing []string        // Servers that are not running.
	notes   string          // What the servers say about their tools, for the system prompt.
}

// menu leaves out the tools that the gate would refuse to this session whatever their arguments.
func (r *runner) menu(ctx context.Context, subagent bool) (menu, error) {
	var offers func(tool string) bool
	err := r.persist(ctx, func() (err error) {
		offers, err = r.gate.Offers(ctx, r.session)
		return err
	})
	if err != nil {
		return menu{}, err
	}
	tools, missing := r.tools.List(ctx)
	offered := slices.DeleteFunc(slices.Clone(tools), func(t toolbox.Tool) bool { return !offers(t.FullName()) })
	m := newMenu(offered, subagent)
	instructions := maps.Clone(r.tools.Instructions())
	for _, t := range tools {
		if _, taken := m.byName[t.Alias()]; taken || offers(t.FullName()) {
			continue
		}
		m.byName[t.Alias()] = call{Tool: t} // A call of it still meets the gate, and so the audit log.
		if !slices.ContainsFunc(offered, func(other toolbox.Tool) bool { return other.Server == t.Server }) {
			delete(instructions, t.Server)
		}
	}
	m.missing, m.notes = missing, serverNotes(instructions, min(maxServerNotesBytes, r.contextBytes()/12))
	return m, nil
}

// newMenu gives a subagent no built-in tool: it cannot ask the owner, or start another.
func newMenu(tools []toolbox.Tool, subagent bool) menu {
	m := menu{byName: map[string]call{}, leftOut: LeftOut(tools)}
	add := func(t model.Tool, c call) {
		if _, taken := m.byName[t.Name]; !taken {
			m.listed, m.byName[t.Name] = append(m.listed, t), c
		}
	}
	if !subagent {
		for _, t := range builtins {
			add(t, call{Builtin: builtin(t.Name)})
		}
	}
	for _, t := range tools[:len(tools)-len(m.leftOut)] {
		add(model.Tool{Name: t.Alias(), Description: t.Description, Schema: model.Flatten(t.Schema)}, call{Tool: t})
	}
	return m
}

// LeftOut names the tools that the model is not offered: the last ones, when there are too many.
func LeftOut(tools []toolbox.Tool) (names []string) {
	for _, t := range tools[min(len(tools), model.MaxTools-len(builtins)):] {
		names = append(names, t.FullName())
	}
	return names
}

func (a *Agent) logLeftOut(ctx context.Context) {
	tools, _ := a.tools.List(ctx)
	if names := LeftOut(tools); len(names) > 0 {
		a.cfg.Log.Warn(fmt.Sprintf("a model takes %d tools, so some are left out: %s", model.MaxTools, HowToChoose),
			"left_out", a.gate.Mask(strings.Join(names, " ")))
	}
}

// tellLeftOut tells a conversation once of each set of tools that is left out.
func (a *Agent) tellLeftOut(rec *record, names []string) {
	set := digest(strings.Join(names, " "))
	if len(names) == 0 || rec.ToldLeftOut == set {
		return
	}
	rec.ToldLeftOut = set
	shown := a.show(strings.Join(names[:min(len(names), maxNamedLeftOut)], ", "))
	rec.tell(aside(fmt.Sprintf("A model takes %d tools, so the agent lacks %d: %%s. nod doctor lists them; %s.",
		model.MaxTools, len(names), HowToChoose), shown))
}

// serverNotes quotes each server's instructions, so that none can pass for nod's or the operator's.
func serverNotes(instructions map[string]string, maxBytes int) string {
	if len(instructions) == 0 {
		return ""
	}
	lines := []string{serverNotesHeading}
	for _, server := range slices.Sorted(maps.Keys(instructions)) {
		lines = append(lines, fmt.Sprintf("%s: %q", server, clip(instructions[server], maxBytes/len(instructions))))
	}
	return strings.Join(lines, "\n")
}
