package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"nod/internal/agent"
	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
	"nod/internal/cli/serve"
)

// agent has the chat agent's model make one call, which is not run.
func (d *doctor) agent(ctx context.Context, tools []toolbox.Tool) {
	cfg := d.cfg.Agent
	if !cfg.On() {
		return
	}
	var notes []string
	if names := agent.LeftOut(tools); len(names) > 0 {
		notes = append(notes, fmt.Sprintf("a model takes %d tools, so these are left out: %s; %s",
			model.MaxTools, d.masker.Mask(strings.Join(names, ", ")), agent.HowToChoose))
	}
	switch err := agent.Check(ctx, serve.AgentModel(d.cfg), tools, cfg.ContextTokens); {
	case err == nil:
		d.tell("agent", cfg.Model+" made a call and took its result", notes, nil)
	case errors.Is(err, agent.ErrNoCall), errors.Is(err, agent.ErrPartial):
		d.tell("agent", cfg.Model+" answered", append(notes, err.Error()), nil)
	default:
		d.tell("agent", "", notes, fmt.Errorf("%s: %w; check agent.url, agent.model and agent.api_key", cfg.Model, err))
	}
}
