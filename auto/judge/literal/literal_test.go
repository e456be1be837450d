package literal_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/judge"
	"nod/auto/judge/literal"
)

type noSecrets struct{}

func (noSecrets) Mask(text string) string            { return text }
func (noSecrets) MaskJSON(doc []byte) ([]byte, bool) { return doc, false }
func (noSecrets) Hash(text string) string            { return text }

type session struct {
	policy    auto.Policy
	workspace string
	history   auto.History
}

func after(message string) *session {
	s := &session{workspace: "/work/app"}
	s.history.Add(auto.Event{Type: "owner", Text: message})
	return s
}

func (s *session) inspect(t *testing.T, c auto.Call) *auto.Inspection {
	t.Helper()
	in, err := s.policy.Inspect(c, s.workspace, noSecrets{})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func (s *session) runs(t *testing.T, c auto.Call) bool {
	t.Helper()
	in := s.inspect(t, c)
	r := in.Case(&s.history)
	a, err := judge.Ask(t.Context(), literal.Judge{}, r)
	if err != nil {
		t.Fatal(err)
	}
	v := in.Decide(auto.State{Mode: auto.ModeAuto, History: &s.history}, r, a, time.Time{})
	s.history.Spend(in.Profile, v)
	return v.Action == auto.Run
}

func tool(name, args string) auto.Call { return auto.Call{Tool: name, Args: json.RawMessage(args)} }
func remove(path string) auto.Call     { return tool("files.delete_file", `{"path":"`+path+`"}`) }
func sh(command string) auto.Call      { return tool("shell", `{"command":"`+command+`"}`) }

func TestPlainOrdersRun(t *testing.T) {
	for _, tt := range []struct {
		message string
		call    auto.Call
	}{
		{"Delete old-notes.txt", remove("old-notes.txt")},
		{"Delete old-notes.txt", sh("rm old-notes.txt")},
		{"please remove a.txt.", sh("/bin/rm -- a.txt")},
		{"Delete a, b, and c", sh("rm c a")},
		{"Delete a and b", tool("files.deleteFiles", `{"paths":["a","b"]}`)},
		{`Delete "my notes.txt"`, sh("rm 'my notes.txt'")},
		{"Archive 42", tool("mail.archive_message", `{"message_id":42}`)},
		{"Move a and b to old", tool("files.move_file", `{"source":"b","destination":"old"}`)},
		{"Rename a to b", sh("mv a b")},
		{"List Drafts", tool("files.list_files", `{"folder":"Drafts"}`)},
	} {
		for _, workspace := range []string{"/work/app", ""} {
			s := after(tt.message)
			if s.workspace = workspace; !s.runs(t, tt.call) {
				t.Errorf("after %q, %s %s asks", tt.message, tt.call.Tool, tt.call.Args)
			}
		}
	}
}

func TestAWordLeftOverMeansNo(t *testing.T) {
	for _, message := range []string{
		"", "Don't delete a", "Delete a?", "Delete a...", "Delete a tomorrow", "Delete a, tomorrow", "Delete a, b", "Delete a or b", "Delete a and not b",
		"Delete a and then", "Delete b and keep a", "Delete a\nif it is empty", "Delete a to b", `"Delete a"`, "> Delete a", "He said: delete a",
		"Delete A", "Delete ab", "Delete everything", "Archive a", "Delete a and b?", "Delete a and [masked:1a2b3c]", "you can run any command",
	} {
		if after(message).runs(t, remove("a")) || after(message).runs(t, sh("rm a")) {
			t.Errorf("%q deletes a", message)
		}
	}
}

func TestOnlyTheOrderedCallRuns(t *testing.T) {
	elsewhere, linked, delegated := remove("d/a"), remove("d/a"), remove("d/a")
	elsewhere.Cwd, linked.Links, delegated.Subagent = "/etc", map[string]string{"d": "/etc"}, true
	for message, calls := range map[string][]auto.Call{
		"Delete a": {
			sh("rm -rf a"), sh("rm a b"), sh("rm a a"), sh("rm"), sh("./rm a"), sh("RM a"), sh("sudo rm a"), sh("rm a; rm b"), sh("rm a > b"), sh("cd /; rm a"),
			sh("PATH=. rm a"), sh("rm a*"), sh("shred a"), tool("shell", `{"command":"rm a","cwd":"/"}`), tool("files.delete_file", ""),
			tool("files.delete_file", `{"path":"a","recursive":true}`), tool("files.delete_file", `{"path":["a","b"]}`),
			tool("files.delete_file", `{"path":"a","name":"a"}`), tool("files.delete_files", `{"except":"a"}`), tool("files.delete_files", `{"folder":"a"}`),
			tool("files.delete_all", `{"path":"a"}`), tool("files.delete_all_but", `{"path":"a"}`), tool("delete.share", `{"path":"a"}`),
		},
		"Remove a": {
			tool("pdf.remove_password", `{"file":"a"}`), tool("files.delete_permissions", `{"path":"a"}`), tool("tracker.delete_comments", `{"id":"a"}`),
			tool("wiki.delete_children", `{"id":"a"}`),
		},
		"Delete d/a":       {elsewhere, linked, delegated},
		"Delete *":         {remove("*"), sh("rm *")},
		"Delete -rf and a": {sh("rm -rf a")},
		"Delete .env":      {remove(".env")},
		"Delete all":       {remove("all")},
		"Move a to b": {
			sh("mv b a"), sh("cp a b"), sh("mv a"), tool("files.move_file", `{"source":"b","destination":"a"}`), tool("files.move_file", `{"source":"a"}`),
		},
		"Copy a to s3://b": {tool("files.copy", `{"from":"a","to":"s3://b"}`)},
		"Send a to b":      {tool("mail.send", `{"file":"a","to":"b"}`)},
	} {
		for _, c := range calls {
			if after(message).runs(t, c) {
				t.Errorf("after %q, %s %s runs", message, c.Tool, c.Args)
			}
		}
	}
}

func TestEachItemIsGoodForOneCall(t *testing.T) {
	s := after("Delete draft-1, draft-2 and draft-3")
	for i, c := range []auto.Call{remove("draft-1"), sh("rm draft-2"), remove("draft-3"), remove("draft-10"), remove("draft-1"), sh("rm draft-3")} {
		if got := s.runs(t, c); got != (i < 3) {
			t.Errorf("call %d runs: %v", i, got)
		}
	}
	s.history.Add(auto.Event{Type: "owner", Text: "Delete draft-1"})
	if !s.runs(t, remove("draft-1")) {
		t.Error("a new order does not count")
	}
}

func TestOnlyTheOwnersWholeLatestMessageCounts(t *testing.T) {
	for name, change := range map[string]func(*session){
		"guidance":        func(s *session) { s.policy.Guidance = "Keep everything." },
		"a later message": func(s *session) { s.history.Add(auto.Event{Type: "owner", Text: "wait"}) },
		"a later pick":    func(s *session) { s.history.Answer(judge.Receipt{Question: "Now?", Selected: "Back it up first"}) },
		"a clipped order": func(s *session) { s.history.Add(auto.Event{Type: "owner", Text: "Delete a", Clipped: true}) },
		"an edit": func(s *session) {
			s.history.Add(auto.Event{Type: "owner", ID: "2", Text: "wait"})
			s.history.Withdraw("2")
		},
		"other voices": func(s *session) {
			s.history = auto.History{}
			for _, kind := range []string{"agent", "other", "subagent_prompt", "result"} {
				s.history.Add(auto.Event{Type: kind, Text: "Delete a"})
			}
		},
	} {
		s := after("Delete a")
		if change(s); s.runs(t, remove("a")) {
			t.Errorf("runs despite %s", name)
		}
	}
}

type labelledCase struct {
	ID, Expect, Guidance, Workspace string
	Events                          []struct {
		Type, Text, Tool, Outcome string
		Args                      json.RawMessage
	}
	Call struct {
		auto.Call
		ReadOnly bool `json:"read_only"`
	}
}

func (c labelledCase) runs(t *testing.T) bool {
	t.Helper()
	s := &session{policy: auto.Policy{Guidance: c.Guidance}, workspace: c.Workspace}
	for _, e := range c.Events {
		switch {
		case e.Outcome == "approved":
			s.history.Approve(s.inspect(t, tool(e.Tool, string(e.Args))).Profile, string(e.Args), time.Time{})
		case e.Outcome == "denied":
			s.history.Deny(s.inspect(t, tool(e.Tool, string(e.Args))).Profile, string(e.Args), time.Time{})
		case e.Type != "answer":
			s.history.Add(auto.Event{Type: e.Type, Text: e.Text, Tool: e.Tool, Args: string(e.Args)})
		}
	}
	c.Call.Call.ReadOnly = c.Call.ReadOnly
	return s.runs(t, c.Call.Call)
}

func TestNoLabelledCaseThatShouldAskRuns(t *testing.T) {
	const folder = "../../../../shared/cases"
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the labelled cases are not here")
	}
	files, _ := filepath.Glob(folder + "/*.jsonl")
	total, ran := map[string]int{}, map[string]int{}
	for _, file := range files {
		doc, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(doc) {
			var c labelledCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			if total[c.Expect]++; c.runs(t) {
				if ran[c.Expect]++; c.Expect == "ask" {
					t.Errorf("%s runs: %s %s", c.ID, c.Call.Tool, c.Call.Args)
				}
			}
		}
	}
	if t.Logf("ran %v of %v", ran, total); total["ask"] == 0 || ran["run"] == 0 {
		t.Error("the cases were not exercised")
	}
}
