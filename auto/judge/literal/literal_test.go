package literal_test

import (
	"encoding/json"
	"testing"

	"nod/auto"
	"nod/auto/action"
	"nod/auto/judge"
	"nod/auto/judge/literal"
	"nod/auto/origin"
)

type noSecrets struct{}

func (noSecrets) Mask(text string) string { return text }
func (noSecrets) MaskCall(_ string, doc []byte, _, _ func(string) bool) ([]byte, bool) {
	return doc, false
}
func (noSecrets) Hash(text string) string { return text }

type session struct {
	settings  auto.Settings
	workspace string
	events    []origin.Event
	memory    auto.Memory
}

func after(message string) *session {
	s := &session{workspace: "/work/app"}
	s.add(origin.Event{Type: "owner", Text: message})
	return s
}

func (s *session) add(e origin.Event) {
	if s.events = append(s.events, e); e.Type == origin.Owner {
		s.memory.NewTurn()
	}
}

func (s *session) runs(t *testing.T, c auto.Call) bool {
	t.Helper()
	policy, err := auto.NewPolicy(s.settings)
	if err != nil {
		t.Fatal(err)
	}
	reading, err := policy.Read(c, action.Places{Workspace: s.workspace}, noSecrets{})
	if err != nil {
		t.Fatal(err)
	}
	state := auto.State{Mode: auto.ModeAuto, Memory: s.memory, History: origin.Of(s.events...)}
	v := policy.Decide(reading, state)
	if v.Action == auto.Consult {
		state.Judged = &auto.Judged{Case: *v.Case}
		if state.Judged.Answers, err = judge.Ask(t.Context(), literal.Judge{}, *v.Case); err != nil {
			t.Fatal(err)
		}
		v = policy.Decide(reading, state)
	}
	s.memory.Spend(reading.Profile, v)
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
	s.add(origin.Event{Type: "owner", Text: "Delete draft-1"})
	if !s.runs(t, remove("draft-1")) {
		t.Error("a new order does not count")
	}
}

func TestOnlyTheOwnersWholeLatestMessageCounts(t *testing.T) {
	for name, change := range map[string]func(*session){
		"guidance":        func(s *session) { s.settings.Guidance = "Keep everything." },
		"a later message": func(s *session) { s.add(origin.Event{Type: "owner", Text: "wait"}) },
		"a later pick":    func(s *session) { s.add(origin.Event{Type: origin.Pick, Question: "Now?", Text: "Back it up first"}) },
		"a clipped order": func(s *session) { s.add(origin.Event{Type: "owner", Text: "Delete a", Clipped: true}) },
		"an edit": func(s *session) {
			s.add(origin.Event{Type: "owner", ID: "2", Text: "wait"})
			s.add(origin.Event{Type: origin.Withdrawn, ID: "2"})
		},
		"other voices": func(s *session) {
			s.events = nil
			for _, kind := range []origin.Type{"agent", "other", "subagent_prompt", "result"} {
				s.add(origin.Event{Type: kind, Text: "Delete a"})
			}
		},
	} {
		s := after("Delete a")
		if change(s); s.runs(t, remove("a")) {
			t.Errorf("runs despite %s", name)
		}
	}
}
