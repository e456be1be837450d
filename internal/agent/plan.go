package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"nod/auto"
	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
	"nod/internal/lazy"
)

const maxBatchCalls = 32

// What an endpoint takes back as a call's id and name.
var (
	idForm   = lazy.Regexp(`^[!-~]{1,256}$`)
	nameForm = lazy.Regexp(`^[\w-]{1,64}$`)
)

// menu is the tools that the model is offered in one step.
type menu struct {
	listed  []model.Tool
	byName  map[string]call // Each with only its Builtin or its Tool set.
	missing []string        // Servers that are not running.
}

// menu gives a subagent no built-in tool: it cannot ask the owner, or start another.
func (a *Agent) menu(ctx context.Context, subagent bool) menu {
	m := menu{byName: map[string]call{}}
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
	var tools []toolbox.Tool
	tools, m.missing = a.tools.List(ctx)
	for _, t := range tools {
		add(model.Tool{Name: t.Alias(), Description: t.Description, Schema: t.Schema}, call{Tool: t})
	}
	return m
}

// batch is a reply, checked.
type batch struct {
	message model.Message // As the model will see it again: an endpoint refuses its own malformed calls.
	calls   []call
	faults  []post
}

func (a *Agent) plan(reply model.Reply, t *thread, menu menu) (b batch) {
	b.message = reply.Message
	b.message.Role, b.message.Calls = model.Assistant, nil
	if len(reply.Calls) > maxBatchCalls {
		b.faults = append(b.faults, aside(fmt.Sprintf("The model made %d calls at once; only the first %d count.", len(reply.Calls), maxBatchCalls)))
	}
	used := t.modelIDs()
	for i, written := range reply.Calls[:min(len(reply.Calls), maxBatchCalls)] {
		c, known := menu.byName[written.Name]
		c.ID, c.Claim, c.ModelID = "agent-"+rand.Text(), rand.Text(), written.ID
		if !idForm().MatchString(c.ModelID) || used[c.ModelID] {
			c.ModelID = rand.Text()[:9] // Mistral takes no other length.
		}
		used[c.ModelID] = true
		args, fault := auto.Canonical([]byte(written.Args))
		c.Args = cmp.Or(string(args), "{}")

		problem := ""
		switch {
		case !known:
			problem = "there is no such tool"
		case reply.Cut && i == len(reply.Calls)-1:
			problem = "the model ran out of room while writing it"
		case fault != nil:
			problem = "its " + fault.Error()
		case c.Builtin != "":
			problem = c.Builtin.check(args)
		}
		switch {
		case problem != "":
			name := written.Name
			if known {
				name = c.name()
			}
			c.finish("Not run: " + problem + ".")
			b.faults = append(b.faults, aside("The model's call of %s was not run: "+problem+".", cmp.Or(a.show(name), "(no name)")))
		case c.Builtin == compactConversation && slices.ContainsFunc(b.calls, func(o call) bool { return o.Builtin == c.Builtin && !o.Done }):
			c.finish(compactsOnce)
		case c.Builtin == "":
			c.Links = a.tools.Links(c.Tool, args)
		}
		if !c.Done {
			c.Shown = a.showCall(&c)
		}
		if !known && !nameForm().MatchString(written.Name) {
			written.Name = "unknown_tool"
		}
		b.calls = append(b.calls, c)
		b.message.Calls = append(b.message.Calls, model.Call{ID: c.ModelID, Name: written.Name, Args: c.Args, Extra: written.Extra})
	}
	return b
}

func (t *thread) modelIDs() map[string]bool {
	used := map[string]bool{}
	for _, m := range t.Messages {
		for _, c := range m.Calls {
			used[c.ID] = true
		}
	}
	return used
}
