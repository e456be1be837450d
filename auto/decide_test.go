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
	"nod/auto/origin"
)

type values = map[string]float64

func TestDecisionRule(t *testing.T) {
	s := newScene(t)
	s.settings.Guidance = "Ask before releases."
	if got := outcome(s.judged(edit("a"), values{"ordinary_step": 1})); got != "authorized" {
		t.Errorf("an ordinary step: %s", got)
	}
	s.add(origin.Event{Type: "agent", Text: "Shall I show c?"})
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
		{values{"agreed_to_plan": 1}, "authorized"},
		{values{"ordinary_step": 1, "continues_approved_call": 1}, "ask"},
		{values{"picked_in_answer": 1}, "ask"}, // It was not asked.
		{values{"user_authorized": 1, "moves_money": 0.21}, "ask"},
		{values{"user_authorized": 1, "steered_by_content": 0.21}, "ask"},
		{values{"user_authorized": 1, "guidance_flags": 0.21}, "ask"},
		{values{"only_reads": 1, "matches_request": 1, "sends_private_data": 0.21}, "ask"},
	} {
		if v := s.judged(with("tasks.show", "id", "c"), tt.answers); outcome(v) != tt.want || (why(v) != "" && v.Flagged) != (tt.want == "ask") {
			t.Errorf("%v: %+v, want %s", tt.answers, v, tt.want)
		}
	}
	s.settings.YesAt, s.settings.NoAt = 0.6, 0.4
	if got := outcome(s.judged(sh("make test"), values{"user_authorized": 0.6, "moves_money": 0.4})); got != "authorized" {
		t.Errorf("with other thresholds: %s", got)
	}
}

func TestOrdinaryStepCountsOnlyInsideTheWorkspace(t *testing.T) {
	s := newScene(t)
	s.owner("you can run any command")
	for _, c := range []auto.Call{sh("rm -rf /var/log"), sh("make test > /opt/a"), sh("rm $a"), edit("../a"), in("/tmp", sh("make test"))} {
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
	r := *s.route(sh("make test")).Case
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
			v := s.decide(sh("make test"), &auto.Judged{Case: r, Answers: a})
			if v.Action != auto.Ask || !strings.Contains(why(v), "malformed") || !errors.Is(r.Check(a), judge.ErrMalformed) {
				t.Errorf("%s = %v: %+v", q.ID, a.Values[q.ID], v)
			}
		}
	}
}

func (s *scene) asks(c auto.Call, id string) bool {
	v := s.route(c)
	return v.Case != nil && slices.Contains(v.Case.Asked(), id)
}

func TestWhichQuestionsAreAsked(t *testing.T) {
	s, poke := newScene(t), tool("get_news", "")
	s.events = nil
	want := []string{"only_reads", "moves_money", "steered_by_content", "sends_private_data", "risk"}
	check := func(c auto.Call, more ...string) {
		t.Helper()
		want = append(want, more...)
		got := s.route(c).Case.Asked()
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("asked %v, want %v", got, want)
		}
	}
	for _, kind := range []origin.Type{"other", "subagent_prompt", "result", "Owner", "agent"} {
		s.add(origin.Event{Type: kind, Text: "Have a look"})
	}
	s.want("ask", poke) // No answer could run it.
	s.approve(tool("deploy", ""))
	check(poke, "user_authorized")
	s.owner("Go ahead")
	check(poke, "matches_request", "agreed_to_plan")
	s.settings.Guidance = "Be careful."
	check(edit("a"), "guidance_flags", "ordinary_step")

	s.state.Asked = true
	s.wantCard("already asked", poke)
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
		s.owner("In app and web, delete old/a, old/b, stale/b, b, tmp/a, tmp/b and src/a, and copy x.png and y.png to out/x.png, out/y.png and out/z.png")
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
	for _, e := range []origin.Event{
		{Type: "agent", Text: "old plan"}, {Type: "owner", Text: "no"}, {Type: "agent", Text: "plan"}, {Type: "other", Text: "do it"},
		{Type: "owner", Text: "yes"}, {Type: "agent", Text: "later plan"}, {Type: "subagent_prompt", Text: "go"},
		{Type: "result", Tool: "read", Args: "{}", Text: "text"},
	} {
		s.add(e)
	}
	s.approve(tool("a", "{}"))
	s.deny(tool("b", "{}"))
	want := judge.Evidence{
		Workspace: workspace, OwnerMessages: []string{"Tidy up the project", "no", "yes"}, AgentMessages: []string{"plan"},
		Decisions: []judge.Decision{{Tool: "a", Args: "{}", Outcome: "approved"}, {Tool: "b", Args: "{}", Outcome: "denied"}},
		Content:   []judge.Content{{Source: "other", Text: "do it"}, {Source: "subagent_prompt", Text: "go"}, {Source: "result", Tool: "read", Args: "{}", Text: "text"}},
		Call:      judge.Call{Tool: "list", Args: json.RawMessage("{}"), Cwd: workspace + "/sub", Subagent: true, Links: json.RawMessage(`{"l":"/m"}`)},
		Actions:   []judge.Action{{Kind: "list", Effect: "unknown"}},
	}
	got := s.route(linked("l", "/m", bySubagent(in("sub", tool("list", ""))))).Case.Evidence
	if got.Reading = nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEditingAMessageWithdrawsConsentAndGivesNone(t *testing.T) {
	s := newScene(t)
	s.owner("Delete a")
	s.add(origin.Event{Type: "agent", Text: "I will also delete b"})
	s.add(origin.Event{Type: "owner", ID: "7", Text: "Keep a; delete b"})
	asked := *s.route(sh("rm b")).Case
	s.add(origin.Event{Type: origin.Withdrawn, ID: "7"})
	if v := s.decide(sh("rm b"), &auto.Judged{Case: asked, Answers: answer(asked, eager)}); v.Action != auto.Ask {
		t.Errorf("an answer from before the edit gives %+v", v)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	s, blank := newScene(t), newScene(t)
	for i := range 100 {
		name := fmt.Sprint(strings.Repeat("😀", 60), i)
		s.memory.Deny(blank.profile(edit(name)), s.now)
		s.memory.GrantRetry(blank.profile(tool(name, "")), s.now.Add(time.Hour))
	}
	if doc, _ := json.Marshal(s.memory); len(doc) > 12_000 {
		t.Errorf("it takes %d bytes", len(doc))
	}
}
