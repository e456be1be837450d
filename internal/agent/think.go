package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"nod/cards"
	"nod/internal/agent/model"
)

const moreContext = "give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower agent.context_tokens"

var errEmpty = errors.New("its reply was empty")

// think takes one step: it asks the model, and commits what it says and the calls that it wants.
func (r *runner) think(ctx context.Context, task string, t *thread) error {
	defer r.working()()
	menu, err := r.menu(ctx, task != "")
	if err != nil {
		return err
	}
	if room := r.room(menu); t.Compact || sizeOf(t.Messages...)+sizeOf(t.Inbox...) > room {
		if err := r.compact(ctx, task, t, room); err != nil {
			return r.fail(ctx, task, err, true)
		}
	}
	var stepped bool
	rec, err := r.edit(ctx, func(rec *record) { stepped = r.beginStep(rec, task, menu) })
	if err != nil || !stepped {
		return err
	}
	t = rec.thread(task)
	reply, err := r.ask(ctx, task, t, menu)
	if errors.Is(err, model.ErrTooLong) {
		// The estimate was wrong, or the setting is.
		if err = r.compact(ctx, task, t, sizeOf(t.Messages...)/2); err == nil {
			reply, err = r.ask(ctx, task, t, menu)
		}
	}
	if err != nil {
		return r.fail(ctx, task, err, false)
	}
	return r.accept(ctx, task, t, reply, menu)
}

// beginStep hands the model what has arrived, and reports whether the turn has a step left.
func (r *runner) beginStep(rec *record, task string, menu menu) bool {
	if task == "" && rec.Turn.Called {
		rec.Turn.Called, rec.Turn.Steps = false, 0
		for _, server := range menu.missing {
			rec.tell(aside("The tool server %s is not running, so the agent lacks its tools. nod's log says why.", server))
		}
		r.tellLeftOut(rec, menu.leftOut)
	}
	if rec.Turn.Steps >= r.cfg.MaxSteps {
		if task == "" {
			rec.tellRan()
			limit := fmt.Sprintf("The agent has reached its limit of %d steps.", r.cfg.MaxSteps)
			rec.tell(warning(limit + " Write again to let it go on."))
		}
		rec.end(task, subagentOutOfSteps)
		return false
	}
	rec.Turn.Steps++
	t := rec.thread(task)
	t.Messages, t.Inbox = append(t.Messages, t.Inbox...), nil
	return true
}

// modelFailure is an error of the model's, as opposed to one that ends the runner.
type modelFailure struct{ error }

func (f modelFailure) Unwrap() error { return f.error }

// line quotes the endpoint's own words, so that they cannot ping anyone or pass for nod's.
func (f modelFailure) line() post {
	cause := cards.Line{{Text: f.Error()}}
	if refused, ok := errors.AsType[*model.Refused](f.error); ok && refused.Reason != "" {
		cause = cards.Line{{Text: refused.Cause + ": "}, {Text: refused.Reason, Style: cards.Code}}
	}
	opening := cards.Line{{Text: "The agent's model failed ("}}
	closing := cards.Line{{Text: "). The conversation is kept: write again to go on."}}
	return post{Lines: []cards.Line{slices.Concat(opening, cause, closing)}}
}

func (r *runner) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := r.cfg.Model.Complete(ctx, request)
	switch {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil:
		return reply, modelFailure{err}
	case reply.Text == "" && len(reply.Calls) == 0:
		return reply, modelFailure{errEmpty}
	}
	return reply, nil
}

func (r *runner) ask(ctx context.Context, task string, t *thread, menu menu) (model.Reply, error) {
	system := model.Message{Role: model.System, Text: r.systemPrompt(task != "", menu.notes)}
	request := model.Request{Tools: menu.listed, Messages: []model.Message{system}}
	for _, m := range t.Messages {
		request.Messages = append(request.Messages, m.Message)
	}
	return r.complete(ctx, request)
}

// fail ends a thread whose model has failed, and keeps its conversation. Other errors pass through.
// With unread, the step had not begun, and the messages that wait must not start it again for ever.
func (r *runner) fail(ctx context.Context, task string, err error, unread bool) error {
	failure, ok := errors.AsType[modelFailure](err)
	if !ok {
		return err
	}
	r.cfg.Log.Warn("the agent's model failed", "error", failure.error)
	_, err = r.edit(ctx, func(rec *record) {
		if task == "" {
			rec.Turn.Called = rec.Turn.Called && !unread
			rec.tellRan()
			rec.tell(failure.line())
		}
		rec.end(task, "The subagent's model failed ("+failure.Error()+"). Some of its calls may have run.")
	})
	return err
}

// accept commits a reply. A subagent's words go to its caller, never to the chat.
func (r *runner) accept(ctx context.Context, task string, t *thread, reply model.Reply, menu menu) error {
	batch := r.plan(reply, t, menu)
	var said []post
	if task == "" {
		if words, shows := r.words(reply.Text, len(batch.calls) > 0); shows {
			said = append(said, words)
		} else if len(batch.calls) == 0 {
			return r.fail(ctx, task, modelFailure{errEmpty}, false)
		}
		if reply.Cut && len(batch.calls) == 0 {
			said = append(said, aside("The model ran out of room before it finished that reply."))
		}
	} else if len(batch.calls) == 0 {
		return r.report(ctx, task, reply.Text)
	}
	_, err := r.edit(ctx, func(rec *record) {
		t := rec.thread(task)
		t.Messages = append(t.Messages, message{Message: batch.message})
		if task == "" && len(batch.calls) == 0 {
			rec.tellRan()
		}
		if reply.Partial && !rec.Turn.ToldPartial {
			rec.Turn.ToldPartial = true
			rec.tell(warning("The agent's model read only part of this conversation: " + moreContext + "."))
		}
		for _, p := range slices.Concat(said, batch.faults) {
			rec.tell(p)
		}
		for _, c := range batch.calls {
			t.Batch = append(t.Batch, rec.admit(c))
		}
		if len(t.Batch) == 0 {
			rec.end(task, "")
		}
	})
	return err
}

// admit ends at once a call that the turn so far rules out.
func (r *record) admit(c call) *call {
	switch {
	case c.Done:
	case slices.Contains(r.Unknown, c.fingerprint()):
		c.finish(notRepeated)
	case c.Builtin == askUser && r.Turn.Called:
		c.finish(ownerWroteInstead)
	}
	return &c
}
