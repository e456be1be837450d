package agent

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"nod/internal/agent/model"
	"nod/internal/gate"
)

// builtin is one of the agent's own tools, which touch nothing but its own state.
type builtin string

const (
	askUser             builtin = "ask_user"
	compactConversation builtin = "compact_conversation"
	startTask           builtin = "task"
)

// answerWait is how soon a question notices that the owner has written instead.
const answerWait = time.Second

var builtins = []model.Tool{
	{
		Name: string(askUser),
		Description: "Ask the owner to pick one option, with buttons. Only the picked option counts as their consent, so " +
			"let each spell out its action and its exact targets.",
		Schema: json.RawMessage(`{"type":"object","required":["question","options"],` +
			`"properties":{"question":{"type":"string"},` +
			`"options":{"type":"array","items":{"type":"string"},"minItems":2,"maxItems":10}}}`),
	},
	{
		Name:        string(compactConversation),
		Description: "Replace the conversation so far with a summary, to free room. At most once in a batch of calls.",
		Schema:      json.RawMessage(`{"type":"object","properties":{}}`),
	},
	{
		Name: string(startTask),
		Description: "Hand a self-contained piece of work, such as a long search, to a subagent, and get its report. " +
			"It sees only the prompt. The prompt is not the owner's consent, so make changes yourself.",
		Schema: json.RawMessage(`{"type":"object","required":["prompt"],"properties":{"prompt":{"type":"string"}}}`),
	},
}

type builtinArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options"`
	Prompt   string   `json:"prompt"`
}

// check says what is wrong with the arguments, if anything. The gate checks a question further.
func (b builtin) check(args []byte) string {
	var a builtinArgs
	switch err := json.Unmarshal(args, &a); {
	case b == askUser && err != nil:
		return "question must be text, and options a list of texts"
	case b == startTask && (err != nil || strings.TrimSpace(a.Prompt) == ""):
		return "prompt must be some text"
	}
	return ""
}

func (j job) runBuiltin(ctx context.Context) error {
	var args builtinArgs
	_ = json.Unmarshal([]byte(j.call.Args), &args) // They were checked when the call was planned.
	switch j.call.Builtin {
	case askUser:
		return j.askOwner(ctx, gate.Question{ID: j.call.ID, Text: args.Question, Options: args.Options, Wait: answerWait})
	case startTask:
		return j.delegate(ctx, args.Prompt)
	default:
		return j.update(ctx, func(rec *record, c *call) {
			rec.Root.Compact = true
			c.finish(compacted)
		})
	}
}

// askOwner only passes the answer on. The receipt is the gate's.
func (j job) askOwner(ctx context.Context, q gate.Question) error {
	result := ""
	for result == "" {
		rec, err := j.look(ctx)
		if err != nil {
			return err
		}
		var answer gate.Answer
		err = j.persist(ctx, func() (err error) {
			answer, err = j.gate.Ask(ctx, host, j.session, q)
			return err
		})
		switch {
		case isRefusal(err):
			return j.notRun(ctx, err.Error())
		case err != nil:
			return err
		case answer.Status == "answered":
			result = "The owner picked: " + answer.Selected
		case answer.Status != gate.Pending:
			result = unanswered
		case rec.Turn.Called:
			result = ownerWroteInstead
		}
	}
	return j.update(ctx, func(_ *record, c *call) { c.finish(result) })
}

func (j job) delegate(ctx context.Context, prompt string) error {
	if err := j.evidence(ctx, gate.Event{ID: "prompt/" + j.call.ID, Type: "subagent_prompt", Text: prompt}); err != nil {
		return err
	}
	start := func(_ *record, c *call) { c.Sub = &thread{Messages: []message{userMessage(prompt, true)}} }
	if err := j.update(ctx, start); err != nil {
		return err
	}
	return j.converse(ctx, j.call.ID)
}

// report ends a task with the subagent's last words, which to Auto are a result like any other.
func (r *runner) report(ctx context.Context, task, text string) error {
	text = clip(text, r.resultBytes(1))
	event := gate.Event{ID: "result/" + task, Type: "result", Tool: string(startTask), Text: text}
	if err := r.evidence(ctx, event); err != nil {
		return err
	}
	_, err := r.edit(ctx, func(rec *record) { rec.end(task, text) })
	return err
}
