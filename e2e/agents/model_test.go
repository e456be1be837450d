package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// step is a tool call that the model makes. With no tool, it ends its turn.
type step struct {
	tool string
	args object
}

// planFile stands for the file that Claude Code names for its plan.
const planFile = "PLAN"

var planPath = regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`)

// says is a step that ends the turn with these words.
func says(text string) step { return step{args: object{"says": text}} }

func (s step) words() string {
	if text, ok := s.args["says"].(string); ok {
		return text
	}
	return "On it."
}

// model answers each request that offers tools with its next step, in any agent's protocol.
type model struct {
	url   string
	mu    sync.Mutex
	steps []step
	heard []string
}

func newModel(t *testing.T) *model {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) script(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = steps
}

// lastHeard is the latest request that offered tools. It holds the whole conversation.
func (m *model) lastHeard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.heard) == 0 {
		return ""
	}
	return m.heard[len(m.heard)-1]
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Tools  []any
		Stream bool
	}
	if json.Unmarshal(body, &request) != nil || strings.Contains(r.URL.Path, "count") {
		http.NotFound(w, r)
		return
	}
	var next step
	m.mu.Lock()
	if len(request.Tools) > 0 || strings.HasSuffix(r.URL.Path, "/responses") { // Codex may list its tools in the input.
		if m.heard = append(m.heard, string(body)); len(m.steps) > 0 {
			next, m.steps = m.steps[0], m.steps[1:]
		}
	}
	if next.args["file_path"] == planFile {
		next.args["file_path"] = planPath.FindString(string(body))
	}
	id := fmt.Sprint("call_", len(m.heard))
	m.mu.Unlock()

	var events []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		events = next.anthropic(id)
	case strings.HasSuffix(path, "/responses"):
		events = next.responses(id)
	case strings.HasSuffix(path, "/chat/completions"):
		events = next.chat(id)
	default:
		events, request.Stream = next.gemini(), strings.Contains(path, "stream")
	}
	if !request.Stream {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, encode(events[0]))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func (s step) anthropic(id string) []object {
	usage := object{"input_tokens": 10, "output_tokens": 5}
	events := []object{{"type": "message_start", "message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
	}}}
	block := func(index int, start, delta object) {
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": start},
			object{"type": "content_block_delta", "index": index, "delta": delta}, object{"type": "content_block_stop", "index": index})
	}
	block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.words()})
	stop := "end_turn"
	if s.tool != "" {
		stop = "tool_use"
		block(1, object{"type": "tool_use", "id": id, "name": s.tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": encode(s.args)})
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage}, object{"type": "message_stop"})
}

func (s step) responses(id string) []object {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": s.words()}}}
	if text, ok := s.args[""]; ok { // A tool that takes free text.
		item = object{"type": "custom_tool_call", "call_id": id, "name": s.tool, "input": text}
	} else if s.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": s.tool, "arguments": encode(s.args)}
	}
	response := object{"id": "resp_" + id, "usage": object{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}

// chat gives one chunk that also reads as a whole answer.
func (s step) chat(id string) []object {
	message, finish := object{"role": "assistant", "content": s.words()}, "stop"
	if s.tool != "" {
		finish = "tool_calls"
		message["tool_calls"] = []object{{"index": 0, "id": id, "type": "function", "function": object{"name": s.tool, "arguments": encode(s.args)}}}
	}
	return []object{{
		"id": "chat_" + id, "object": "chat.completion.chunk", "created": 1, "model": "scripted",
		"choices": []object{{"index": 0, "delta": message, "message": message, "finish_reason": finish}},
	}}
}

func (s step) gemini() []object {
	parts := []object{{"text": s.words()}}
	if s.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": s.tool, "args": s.args}})
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}}}}
}
