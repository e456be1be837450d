package agents

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
)

func (w *world) hookCommand(agent string, payload object, flags ...string) *exec.Cmd {
	cmd := w.command(append([]string{binary, "hook", agent}, flags...)...)
	cmd.Stdin = strings.NewReader(encode(payload))
	return cmd
}

// hook starts the hook on one payload.
func (w *world) hook(agent string, payload object, flags ...string) *process {
	w.t.Helper()
	return w.start(w.hookCommand(agent, payload, flags...))
}

// decision returns allow, deny or none, in whichever agent's form a hook gave it.
func (p *process) decision() string {
	p.t.Helper()
	var answer struct {
		Decision           string
		HookSpecificOutput struct {
			PermissionDecision string
			Decision           struct{ Behavior string }
		}
	}
	must(p.t, json.Unmarshal(p.succeeds().stdout.Bytes(), &answer))
	if all := answer.Decision + answer.HookSpecificOutput.PermissionDecision + answer.HookSpecificOutput.Decision.Behavior; all != "" {
		return all
	}
	return "none"
}

func (p *process) decides(want string, parts ...string) {
	p.t.Helper()
	if got := p.decision(); got != want {
		p.t.Fatalf("got %s, want %s:\n%s", got, want, p.output())
	}
	contains(p.t, p.stdout.String(), parts...)
}

// window is a session of an agent whose payloads are like Claude Code's.
type window struct {
	*world
	agent, transcript, rows string
	turns, calls            int
}

func (w *world) open(agent string) *window {
	s := &window{world: w, agent: agent}
	if agent == "claude" {
		s.transcript = w.write(w.home+"/transcript.jsonl", "")
	}
	return s
}

func (s *window) event(name string, fields object) object {
	payload := object{"hook_event_name": name, "session_id": "s", "cwd": s.project, "transcript_path": s.transcript, "prompt_id": fmt.Sprint("turn-", s.turns)}
	maps.Copy(payload, fields)
	return payload
}

// types submits a prompt, which then shows in the transcript as typed.
func (s *window) types(text string) {
	s.t.Helper()
	s.turns++
	s.hook(s.agent, s.event("UserPromptSubmit", object{"prompt": text})).decides("none")
	if s.transcript != "" {
		s.rows += encode(object{"type": "user", "promptId": fmt.Sprint("turn-", s.turns), "promptSource": "typed", "message": object{"content": text}}) + "\n"
		s.write(s.transcript, s.rows)
	}
}

func (s *window) call(tool string, input object) object {
	s.calls++
	return s.event("PreToolUse", object{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call-", s.calls)})
}

func (s *window) bash(line string) object { return s.call("Bash", object{"command": line}) }

func (s *window) ask(payload object, flags ...string) *process {
	s.t.Helper()
	return s.hook(s.agent, payload, flags...)
}

// as is another event about the same call.
func as(name string, call, fields object) object {
	payload := maps.Clone(call)
	payload["hook_event_name"] = name
	if name == "PermissionRequest" {
		delete(payload, "tool_use_id")
	}
	maps.Copy(payload, fields)
	return payload
}

// countRequests puts a proxy between the hooks and nod.
func (w *world) countRequests() *atomic.Int64 {
	address, err := url.Parse(w.read(w.data + "/address"))
	must(w.t, err)
	var count atomic.Int64
	forward := httputil.NewSingleHostReverseProxy(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		count.Add(1)
		forward.ServeHTTP(rw, r)
	}))
	w.t.Cleanup(proxy.Close)
	w.env = append(w.env, "NOD_URL="+proxy.URL, "NOD_API_TOKEN="+w.read(w.data+"/host.token"))
	return &count
}

func (w *world) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(path)
	must(w.t, err)
	return strings.TrimSpace(string(data))
}
