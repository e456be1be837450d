package agent

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"

	"nod/auto/action"
	"nod/internal/agent/model"
	"nod/internal/lazy"
)

const (
	maxBatchCalls = 32
	modelIDBytes  = 9 // Mistral takes no other length.
)

// What an endpoint takes back as a call's id and name.
var (
	idForm   = lazy.Regexp(`^[!-~]{1,256}$`)
	nameForm = lazy.Regexp(`^[\w-]{1,64}$`)
)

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
		tooMany := fmt.Sprintf("The model made %d calls at once; only the first %d count.", len(reply.Calls), maxBatchCalls)
		b.faults = append(b.faults, aside(tooMany))
	}
	used := t.modelIDs()
	for i, written := range reply.Calls[:min(len(reply.Calls), maxBatchCalls)] {
		c, known := menu.byName[written.Name]
		c.ID, c.Claim, c.ModelID = "agent-"+rand.Text(), rand.Text(), written.ID
		if !idForm().MatchString(c.ModelID) || used[c.ModelID] {
			c.ModelID = rand.Text()[:modelIDBytes]
		}
		used[c.ModelID] = true
		args, fault := action.Canonical([]byte(written.Args))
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
			name = cmp.Or(a.show(name), "(no name)")
			b.faults = append(b.faults, aside("The model's call of %s was not run: "+problem+".", name))
		case c.Builtin == compactConversation && slices.ContainsFunc(b.calls, call.compacts):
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
		written.ID, written.Args = c.ModelID, c.Args
		b.message.Calls = append(b.message.Calls, written)
	}
	return b
}

func (c call) compacts() bool { return c.Builtin == compactConversation && !c.Done }

func (t *thread) modelIDs() map[string]bool {
	used := map[string]bool{}
	for _, m := range t.Messages {
		for _, c := range m.Calls {
			used[c.ID] = true
		}
	}
	return used
}
