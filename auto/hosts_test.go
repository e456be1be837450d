package auto_test

import (
	"testing"

	"nod/auto"
	"nod/auto/origin"
)

func ownState(c auto.Call) auto.Call {
	c.OwnState = true
	return c
}

func TestAToolThatKeepsToItselfPassesUnlessARuleNamesIt(t *testing.T) {
	s := newScene(t, auto.Rule{Tool: "agent.Plan", Action: "ask"})
	s.settings.Guidance = "Deletes need a click."
	s.want("read", ownState(with("agent.TodoWrite", "todo", ".env")), ownState(bySubagent(with("task", "prompt", "look around"))))
	s.want("ask", ownState(with("agent.Plan", "plan", "x")), ownState(with("agent.TodoWrite", "todo", secret)))
	s.wantNot("read", ownState(sh("rm a")), ownState(edit("a")), ownState(with("fetch", "url", "https://example.com")))
}

func TestEveryPathOfAPatchMustPass(t *testing.T) {
	patch := func(paths string) auto.Call { return tool("edit", `{"patch":"@@","paths":[`+paths+`]}`) }
	s := newScene(t,
		auto.Rule{Tool: "edit", Args: map[string]string{"path": "docs/**"}, Action: "allow"},
		auto.Rule{Tool: "edit", Args: map[string]string{"path": "prod/**"}, Action: "deny"})
	s.want("rule", patch(`"docs/a","docs/b"`))
	s.want("refused rule", patch(`"docs/a","prod/b"`))
	s.wantNot("rule", patch(`"docs/a","src/b"`), patch(`"docs/a","docs/.env"`), patch(``), patch(`"docs/a",1`),
		tool("edit", `{"path":"src/a","paths":["docs/a"]}`))
	s.deny(edit("src/b"))
	s.owner("go on")
	s.wantCard("denied", patch(`"src/a","src/b"`))
}

func TestAParentAfterALinkLeavesTheWorkspace(t *testing.T) {
	c := sh("cat a/../x")
	c.Links = map[string]string{"a": "/srv/data", "x": workspace + "/y"}
	newScene(t).wantNot("read", c)
}

func TestAReceiptLastsForItsTurn(t *testing.T) {
	s, picked := newScene(t), map[string]float64{"picked_in_answer": 1}
	s.add(origin.Event{Type: origin.Pick, Question: "Which?", Text: "Delete a.txt"})
	if v := s.judged(deleteFile("a.txt"), picked); v.Action != auto.Run {
		t.Errorf("the pick asks: %s", why(v))
	}
	s.owner("Thanks")
	if v := s.judged(deleteFile("a.txt"), picked); v.Action != auto.Ask {
		t.Error("the pick counts a turn later")
	}
}
