package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
)

const (
	checkRequest = "This is a test of the connection. Call " + string(compactConversation) +
		" once, then reply with the word OK."
	checkFiller       = "This line stands for a long result. "
	checkFillerTokens = 8
	// maxCheckTokens is over the 4,096 that Ollama has by default.
	maxCheckTokens = 6000
)

// Findings of Check that do not keep the agent from working.
var (
	ErrNoCall  = errors.New("it made no call when it was asked to, so it may be unable to use tools")
	ErrPartial = errors.New("it read only part of a conversation that fits agent.context_tokens: " + moreContext)
)

// Check offers the model the real tools, has it make a call, and sends it a result. Many providers
// refuse only such requests. No tool runs, whatever the model calls.
func Check(ctx context.Context, m Model, tools []toolbox.Tool, contextTokens int) error {
	request := model.Request{Tools: newMenu(tools, false).listed, Messages: []model.Message{
		{Role: model.System, Text: rootRole}, {Role: model.User, Text: checkRequest},
	}}
	reply, err := m.Complete(ctx, request)
	switch {
	case err != nil:
		return fmt.Errorf("a request with its tools failed: %w", err)
	case reply.Partial:
		return ErrPartial
	case len(reply.Calls) == 0:
		return ErrNoCall
	}

	call := reply.Calls[0]
	call.ID = cmp.Or(call.ID, rand.Text()[:modelIDBytes])
	call.Name, call.Args = string(compactConversation), "{}"
	reply.Calls = []model.Call{call}
	result := strings.Repeat(checkFiller, min(contextTokens/4, maxCheckTokens)/checkFillerTokens)
	answer := model.Message{Role: model.Result, CallID: call.ID, Text: result}
	request.Messages = append(request.Messages, reply.Message, answer)
	if reply, err = m.Complete(ctx, request); err != nil {
		return fmt.Errorf("the request with a call's result failed: %w", err)
	} else if reply.Partial {
		return ErrPartial
	}
	return nil
}
