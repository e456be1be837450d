package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"nod/auto/action"
)

// maxPayloadBytes leaves room for a result that holds images. The server's limit on a call is lower.
const maxPayloadBytes = 64 << 20

type kind int

const (
	unknown kind = iota // The payload does not say. It may be a call.
	ignored
	prompted
	called
	askedAgain // The agent's own permission check is about to prompt.
	returned
	spoke
	finished   // The turn has ended, with these words.
	stuck      // The agent waits at the keyboard.
	questioned // Its dialog for a question shows, and the hook may answer too.
	folderAdded
)

func (k kind) gates() bool { return k == called || k == askedAgain }

// event is one payload, whichever agent sent it.
type event struct {
	kind                           kind
	session, turn, cwd, transcript string
	subagent                       string // Its id, when a subagent acts.
	mode                           string // The agent's own permission mode.

	tool, toolUseID string
	serverTool      string // server.tool, for a tool server's.
	input           object

	ending   ending
	response any    // A result, as the agent has it.
	text     string // A prompt, what the agent said, a result, or an added folder.
	attached string // What the agent added to a prompt, such as a file that it names.
	notice   bool   // The agent marks the prompt as its own.
}

// payload has the fields of every agent's payloads.
type payload struct {
	SessionID  string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	PromptID   string `json:"prompt_id"`
	TurnID     string `json:"turn_id"`
	AgentID    string `json:"agent_id"`
	Mode       string `json:"permission_mode"`

	ToolName  string          `json:"tool_name"`
	ToolUseID string          `json:"tool_use_id"`
	ToolInput json.RawMessage `json:"tool_input"`
	Response  any             `json:"tool_response"`
	Error     any             `json:"error"`
	Remote    bool            `json:"tool_target_is_remote"`
	MCP       struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`

	Prompt       string `json:"prompt"`
	Source       string `json:"source"`
	LastMessage  string `json:"last_assistant_message"`
	TurnResponse string `json:"prompt_response"`
	Directory    string `json:"directory"`
	Message      string `json:"message"`
	Notification string `json:"notification_type"`
	attached     string

	// The plugin passes on the two arguments of opencode's hook.
	RootSessionID string `json:"root_session_id"`
	Input         struct {
		Tool, SessionID string
		Args            json.RawMessage
	}
	Output struct {
		Args            json.RawMessage
		Text            string
		Output, Content any
		Metadata        struct{ Exit, Answers any }
		Parts           []struct {
			Type, Text string
			Synthetic  bool
		}
	}
}

// read returns the event's kind even with an error, if the payload says it.
func (a Agent) read(stdin io.Reader) (e event, err error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxPayloadBytes+1))
	if err != nil {
		return e, fmt.Errorf("read the hook's payload: %w", err)
	}
	if len(data) > maxPayloadBytes {
		return e, fmt.Errorf("the hook's payload is over %d MiB", maxPayloadBytes>>20)
	}
	if e.kind, err = a.kindOf(data); err == nil && e.kind != ignored {
		err = a.decode(data, &e)
	}
	if err != nil {
		return e, fmt.Errorf("bad hook payload: %w", err)
	}
	return e, nil
}

func (a Agent) kindOf(data []byte) (kind, error) {
	var head struct {
		Name string `json:"hook_event_name"`
		Tool string `json:"tool_name"`
	}
	err := json.Unmarshal(data, &head)
	switch i := slices.IndexFunc(a.Events, func(e Event) bool { return e.Name == head.Name }); {
	case i >= 0:
		return a.Events[i].kind, nil
	case err != nil:
		return unknown, err
	case head.Name == "":
		return unknown, errors.New("hook_event_name is missing")
	case head.Tool != "": // Most likely this hook is in another agent's settings.
		return unknown, fmt.Errorf("%s has no tool event %.40q", a.Title, head.Name)
	}
	return ignored, nil
}

func (a Agent) decode(data []byte, e *event) (err error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return err
	}
	if a.adapt != nil {
		a.adapt(&p)
	}
	e.session, e.turn, e.cwd, e.transcript = p.SessionID, cmp.Or(p.PromptID, p.TurnID), p.Cwd, p.Transcript
	e.subagent, e.mode = p.AgentID, p.Mode
	e.tool, e.toolUseID, e.serverTool = p.ToolName, p.ToolUseID, p.serverTool()
	switch {
	case e.session == "":
		return errors.New("the session's id is missing")
	case !filepath.IsAbs(e.cwd):
		return errors.New("cwd is not an absolute path")
	case e.kind == prompted:
		e.text, e.attached = p.Prompt, p.attached
		e.notice = p.Source != "" && p.Source != "user" && p.Source != "sdk"
		return nil
	case e.kind == spoke || e.kind == finished:
		e.text = p.LastMessage
		return nil
	case e.kind == stuck:
		if p.Notification != "" && !listed("permission_prompt elicitation_dialog ToolPermission", p.Notification) {
			e.kind = ignored
		}
		e.text = cmp.Or(p.LastMessage, p.Message, textOf(p.Error))
		return nil
	case e.kind == folderAdded:
		e.text = p.Directory
		return nil
	case e.tool == "":
		return errors.New("the tool's name is missing")
	case e.kind == returned:
		e.response, e.text = p.Response, textOf([]any{p.Response, p.Error})
		e.ending = a.endingOf(p)
	case !utf8.Valid(data):
		return errors.New("it is not valid UTF-8, so a card could not show it exactly")
	}
	if e.input, err = decodeInput(p.ToolInput); err == nil && p.Remote {
		e.input["on_another_machine"] = true // Its paths are not the workspace's.
	}
	return err
}

func (p *payload) serverTool() string {
	server, tool := p.MCP.Server, p.MCP.Tool
	if rest, ok := strings.CutPrefix(p.ToolName, "mcp__"); ok {
		server, tool, _ = strings.Cut(rest, "__")
	}
	if server == "" || tool == "" {
		return ""
	}
	return server + "." + tool
}

// decodeInput keeps numbers as they were written, and refuses what two parsers could read differently.
func decodeInput(raw json.RawMessage) (input object, err error) {
	if len(raw) == 0 {
		return nil, errors.New("the tool's input is missing")
	}
	if raw[0] == '"' { // A tool that takes free text.
		raw = fmt.Appendf(nil, `{"input":%s}`, raw)
	}
	if raw, err = action.Canonical(raw); err != nil {
		return nil, fmt.Errorf("the tool's input: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return input, decoder.Decode(&input)
}
