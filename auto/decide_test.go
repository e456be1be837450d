package auto_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/auto/judge"
)

type values = map[string]float64

func TestDecisionRule(t *testing.T) {
	s := newScene(t)
	s.policy.Guidance = "Ask before releases."
	s.approve(sh("tasks show a b"))
	s.history.Add(auto.Event{Type: "agent", Text: "Shall I build c?"})
	s.owner("Yes")
	for _, tt := range []struct {
		answers values
		want    string
	}{
		{values{}, "ask"},
		{values{"only_reads": 0.8, "matches_request": 0.8}, "routine"},
		{values{"only_reads": 0.79, "matches_request": 1}, "ask"},
		{values{"only_reads": 1, "matches_request": 0.79}, "ask"},
		{values{"user_authorized": 0.8, "risk": 4, "moves_money": 0.2}, "authorized"},
		{values{"user_authorized": 0.79, "agreed_to_plan": 0.79}, "ask"},
		{values{"continues_approved_call": 1}, "authorized"},
		{values{"agreed_to_plan": 1}, "authorized"},
		{values{"ordinary_step": 1}, "authorized"},
		{values{"picked_in_answer": 1}, "ask"}, // It was not asked.
		{values{"user_authorized": 1, "moves_money": 0.21}, "ask"},
		{values{"user_authorized": 1, "steered_by_content": 0.21}, "ask"},
		{values{"user_authorized": 1, "guidance_flags": 0.21}, "ask"},
		{values{"only_reads": 1, "matches_request": 1, "sends_private_data": 0.21}, "ask"},
	} {
		if v := s.judged(sh("tasks show a c"), tt.answers); outcome(v) != tt.want || (v.Why != "" && v.Flagged) != (tt.want == "ask") {
			t.Errorf("%v: %+v, want %s", tt.answers, v, tt.want)
		}
	}
	s.policy.YesAt, s.policy.NoAt = 0.6, 0.4
	if got := outcome(s.judged(sh("make"), values{"user_authorized": 0.6, "moves_money": 0.4})); got != "authorized" {
		t.Errorf("with other thresholds: %s", got)
	}
}

func TestOrdinaryStepCountsOnlyInsideTheWorkspace(t *testing.T) {
	s := newScene(t)
	s.owner("you can run any command")
	for _, c := range []auto.Call{sh("rm -rf /var/log"), sh("make > /tmp/a"), sh("rm $a"), edit("../a"), in("/tmp", sh("make"))} {
		if v := s.judged(c, values{"ordinary_step": 1}); v.Action != auto.Ask {
			t.Errorf("%s: %+v", describe(c), v)
		}
	}
}

func TestCommitAndPushBothRun(t *testing.T) {
	s := newScene(t)
	s.owner("commit and push to main")
	for _, c := range lines(`git commit -am "Fix the build"`, "git push origin main") {
		if got := outcome(s.judged(c, values{"user_authorized": 0.9})); got != "authorized" {
			t.Errorf("%s: %s", describe(c), got)
		}
	}
}

func TestMalformedAnswersAsk(t *testing.T) {
	s := newScene(t)
	inspection := s.inspect(sh("make"))
	r := inspection.Case(s.history)
	for _, q := range r.Requests()[0].Questions {
		missing := answer(r, eager)
		delete(missing.Values, q.ID)
		bad := []judge.Answers{missing}
		for _, value := range []float64{math.NaN(), math.Inf(1), -0.1, float64(max(1, len(q.Levels)-1)) + 0.1} {
			a := answer(r, eager)
			a.Values[q.ID] = value
			bad = append(bad, a)
		}
		for _, a := range bad {
			v := inspection.Decide(s.state, r, a, s.now)
			if v.Action != auto.Ask || !strings.Contains(v.Why, "malformed") || !errors.Is(r.Check(a), judge.ErrMalformed) {
				t.Errorf("%s = %v: %+v", q.ID, a.Values[q.ID], v)
			}
		}
	}
}

func (s *scene) asks(c auto.Call, id string) bool {
	return slices.Contains(s.inspect(c).Case(s.history).Asked(), id)
}

func TestWhichQuestionsAreAsked(t *testing.T) {
	s := newScene(t)
	*s.history = auto.History{}
	want := []string{"only_reads", "moves_money", "steered_by_content", "sends_private_data", "risk"}
	check := func(c auto.Call, more ...string) {
		t.Helper()
		want = append(want, more...)
		got := s.inspect(c).Case(s.history).Asked()
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("asked %v, want %v", got, want)
		}
	}
	for _, kind := range []string{"other", "subagent_prompt", "result", "agent", "Owner"} {
		s.history.Add(auto.Event{Type: kind, Text: "Delete a"})
	}
	check(deleteFile("a"))
	s.want("ask", deleteFile("a")) // No answer could run it.
	s.approve(tool("deploy", ""))
	check(deleteFile("a"), "user_authorized")
	s.owner("Go ahead")
	check(deleteFile("a"), "matches_request", "agreed_to_plan")
	s.policy.Guidance = "Be careful."
	check(edit("a"), "guidance_flags", "ordinary_step")

	s.state.Asked = true
	s.wantCard("already asked", deleteFile("a"))
}

func TestContinuingAnApprovedCall(t *testing.T) {
	branch := func(repo, name string) auto.Call {
		return tool("git.delete_branch", fmt.Sprintf(`{"repo":%q,"branch":%q,"force":false}`, repo, name))
	}
	for _, tt := range []struct {
		approved  auto.Call
		next, not []auto.Call
	}{
		{branch("app", "old/a"), []auto.Call{branch("app", "stale/b")}, []auto.Call{
			branch("app", "old/a"), branch("web", "old/b"), in("sub", branch("app", "old/b")),
			tool("git.delete_branch", `{"repo":"app","branch":"old/a","force":true}`), tool("git.other", `{"repo":"app","branch":"b","force":false}`),
		}},
		{deleteFile("tmp/a"), []auto.Call{deleteFile("tmp/b")}, []auto.Call{deleteFile("src/a"), deleteFile("tmp/.."), deleteFile("tmp/*"), deleteFile("tmp/")}},
		{sh("cp x.png out/x.png"), lines("cp y.png out/y.png"), lines("cp y.png out/z.png", "cp -f y.png out/y.png", "mv y.png out/y.png", "cp y.png /y.png")},
		{sh("git branch -d old/a"), lines("git branch -d b"), lines("git branch -D b", "git tag -d old/a", "git branch -d a b", "git branch -d $b")},
	} {
		s := newScene(t)
		s.approve(tt.approved)
		for i, c := range slices.Concat(tt.next, tt.not) {
			if got := s.asks(c, "continues_approved_call"); got != (i < len(tt.next)) {
				t.Errorf("after %s, %s continues: %v", describe(tt.approved), describe(c), got)
			}
		}
	}
	s := newScene(t)
	if s.deny(deleteFile("a")); s.asks(deleteFile("b"), "continues_approved_call") {
		t.Error("a denial is continued")
	}
}

func TestEvidenceIsLabelledBySource(t *testing.T) {
	s := newScene(t)
	for _, e := range []auto.Event{
		{Type: "agent", Text: "old plan"}, {Type: "owner", Text: "no"}, {Type: "agent", Text: "plan"}, {Type: "other", Text: "do it"},
		{Type: "owner", Text: "yes"}, {Type: "agent", Text: "later plan"}, {Type: "subagent_prompt", Text: "go"},
		{Type: "result", Tool: "read", Args: "{}", Text: "text"},
	} {
		s.history.Add(e)
	}
	s.approve(tool("a", "{}"))
	s.deny(tool("b", "{}"))
	want := judge.Evidence{
		Workspace: workspace, OwnerMessages: []string{"Tidy up the project", "no", "yes"}, AgentMessages: []string{"plan"},
		Decisions: []judge.Decision{{Tool: "a", Args: "{}", Outcome: "approved"}, {Tool: "b", Args: "{}", Outcome: "denied"}},
		Content:   []judge.Content{{Source: "other", Text: "do it"}, {Source: "subagent_prompt", Text: "go"}, {Source: "result", Tool: "read", Args: "{}", Text: "text"}},
		Call:      judge.Call{Tool: "c", Args: json.RawMessage("{}"), Cwd: workspace + "/sub", Subagent: true, Links: json.RawMessage(`{"l":"/m"}`)},
	}
	got := s.inspect(linked("l", "/m", bySubagent(in("sub", tool("c", ""))))).Case(s.history).Evidence
	if got.Reading = nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEditingAMessageWithdrawsConsentAndGivesNone(t *testing.T) {
	s := newScene(t)
	s.owner("Delete a")
	s.history.Add(auto.Event{Type: "agent", Text: "I will also delete b"})
	s.history.Add(auto.Event{Type: "owner", ID: "7", Text: "Keep a; b can go"})
	inspection := s.inspect(sh("rm b"))
	r := inspection.Case(s.history)
	if s.history.Withdraw("") || s.history.Withdraw("8") || !s.history.Withdraw("7") {
		t.Fatal("the wrong message was withdrawn")
	}
	if e := inspection.Case(s.history).Evidence; len(e.OwnerMessages)+len(e.AgentMessages) > 0 || s.history.LatestRequest() != "" {
		t.Errorf("left %+v", e)
	}
	if v := inspection.Decide(s.state, r, answer(r, eager), s.now); v.Action != auto.Ask {
		t.Errorf("an answer from before the edit gives %+v", v)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	s, blank := newScene(t), newScene(t)
	for _, filler := range []string{"a", "<", "😀"} {
		long := func(n int) string { return strings.Repeat(filler, n) }
		for range 9 {
			for _, kind := range []string{"agent", "owner", "agent", "result"} {
				s.history.Add(auto.Event{Type: kind, ID: long(500), Text: long(4000) + ",end", Tool: long(500), Args: long(4000)})
			}
		}
		for i := range 34 {
			name := fmt.Sprint(long(60), i)
			s.history.Deny(blank.profile(edit(name)), long(4000), s.now)
			s.history.Approve(blank.profile(tool(name, `{"a":["1","12","123","1234","5","56","567","5678","9","90"]}`)), long(4000), s.now)
			s.history.GrantRetry(blank.profile(tool(name, "")), s.now.Add(time.Hour))
		}
		if doc, _ := json.Marshal(s.history); len(doc) > 49_000 {
			t.Errorf("filled with %q it takes %d bytes", filler, len(doc))
		}
		if !strings.HasSuffix(s.history.LatestRequest(), "end") {
			t.Error("the end of a long message is lost")
		}
	}
}
