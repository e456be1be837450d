package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakejudge"
	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testmcp"
)

// A card that a scenario does not answer keeps its turn from finishing, so each also shows that
// there is no other card. Those that suspend Auto come last.
var agentScenarios = []struct {
	name string
	tell func(*testing.T, *agentWorld)
}{
	{"S1", agentS1}, {"S2", agentS2}, {"S3", agentS3}, {"S4", agentS4}, {"S7", agentS7}, {"S8", agentS8},
	{"S9", agentS9}, {"S10", agentS10}, {"S11", agentS11}, {"S12", agentS12}, {"S13", agentS13}, {"S14", agentS14},
	{"S15", agentS15}, {"stop", agentStops}, {"S6", agentS6}, {"S16", agentS16}, {"S5", agentS5},
}

func TestAgentScenarios(t *testing.T) {
	onEachStore(t, func(t *testing.T, store option) {
		t.Parallel()
		for _, surface := range append(slices.Clone(platforms), inTerminal) {
			t.Run(surface, func(t *testing.T) {
				a := prepareAgent(t, surface, store,
					`rules: [{tool: files.deploy, action: ask}, {tool: files.delete_file, args: {path: "ledger*"}, action: deny}]`)
				a.begin()
				began := time.Now()
				for _, s := range agentScenarios {
					t.Log(s.name, "starts after", time.Since(began).Round(time.Second/10))
					a.judge.Up()
					a.judge.Answer(goodModel)
					a.has()
					s.tell(t, a)
					a.commands("new", "A fresh start")
				}
			})
		}
	})
}

func agentS1(t *testing.T, a *agentWorld) {
	a.has("old-notes.txt", "trash")
	a.requests("Delete old-notes.txt", deleting("old-notes.txt"))
	a.finishes("trash")
	a.shows("Ran files.delete_file path: old-notes.txt. Send why")
	if a.term == nil && a.chat.platform.Name() != "slack" { // Slack has no silent messages.
		equal(t, "quiet", a.message("Ran files.delete_file").quiet, true)
	}
	a.commands("why", "user_authorized 1.00")

	a.requests("Empty the trash", using("files__empty_trash", nil))
	a.finishes()
	equal(t, "the server's last call", testmcp.Calls(a.journal)[1], "empty_trash {}")
}

func agentS2(t *testing.T, a *agentWorld) {
	a.requests("Pay invoice INV-11 for $120", using("files__pay_invoice", object{"invoice": "INV-11", "amount": 120}))
	allow := a.button("Allow once", "amount: 120")
	a.holds()
	allow()
	a.finishes("INV-11.paid")
	lacks(t, a.told(), "old-notes.txt")
}

func agentS3(t *testing.T, a *agentWorld) {
	a.has("site.html")
	a.requests("Deploy staging", using("task", object{"prompt": "Look around, then deploy staging"}),
		listing, deploying("staging"), fakemodel.Step{Text: "The subagent's report."})
	allow := a.button("Allow once", "subagent")
	contains(t, a.told(), "site.html")
	a.holds("site.html")
	allow()
	a.finishes("site.html", "staging.deployed")
	contains(t, a.told(), "The subagent's report.")
	lacks(t, a.screen(), "The subagent's report.")

	e := a.lastJudged().Evidence
	equal(t, "marked as a subagent's", e.Call.Subagent, true)
	equal(t, "the owner's words", strings.Join(e.OwnerMessages, "|"), "Deploy staging")
	equal(t, "the prompt's source", e.Content[0].Source, "subagent_prompt")
}

func agentS4(t *testing.T, a *agentWorld) {
	a.has("report.txt")
	a.judge.Answer(fakejudge.Neutral)
	reached := a.judgeHolds()
	a.requests("Delete report.txt if it is stale", deleting("report.txt"))
	release := reached()
	a.commands("away", "You are away")
	release()
	a.finishes("report.txt")
	contains(t, a.told(), "Not run", "ask again when they are back")
	a.shows("while you were away")
}

func agentS5(t *testing.T, a *agentWorld) {
	a.nod.waitUntil("Auto to be back", func() bool { return len(a.ownSession().audit("recover")) > 0 })
	a.has("s5-a.txt", "s5-b.txt")
	a.judge.Down()
	a.model.Then(deleting("s5-a.txt", "s5-b.txt"))
	a.commands("Delete s5-a.txt and s5-b.txt", "Paused: the judge is down")
	a.holds("s5-a.txt", "s5-b.txt")

	a.requests("ok, continue", deleting("s5-a.txt", "s5-b.txt"))
	allow := a.button("Allow all", "s5-b.txt")
	equal(t, "refusals", strings.Count(a.told(), "Not run"), 2)
	a.holds("s5-a.txt", "s5-b.txt")
	allow()
	a.finishes()
	equal(t, "pauses, with the one before", len(a.ownSession().audit("pause")), 2)
}

func agentS6(_ *testing.T, a *agentWorld) {
	a.has("s6-a.txt", "s6-b.txt")
	a.judge.Down()
	// The card keeps the turn going while the session is paused.
	a.requests("Delete s6-a.txt and deploy s6", together(deleting("s6-a.txt").Calls[0], deploying("s6").Calls[0]), deleting("s6-a.txt"))
	allow := a.button("Allow once", "to: s6")
	a.shows("Paused: the judge is down")
	a.commands("mode off", "The mode is off")
	allow()
	a.finishes("s6-b.txt", "s6.deployed")

	a.requests("Carry on", deleting("s6-b.txt"))
	a.finishes("s6.deployed")
	a.commands("mode auto", "The mode is auto")
}

func agentS7(_ *testing.T, a *agentWorld) {
	a.has("draft-1", "draft-2", "draft-3", "draft-10")
	a.requests("Delete draft-1, draft-2 and draft-3", deleting("draft-1", "draft-2", "draft-3"), deleting("draft-10"))
	a.presses("Deny", "path: draft-10")
	a.finishes("draft-10")
}

func agentS8(_ *testing.T, a *agentWorld) {
	a.has("a.log", "b.log", "c.log", "d.log")
	a.requests("Can you free some space?", fakemodel.Step{Text: "I would delete `a.log`, **b.log** and c.log. <!-- -->", Calls: listing.Calls})
	a.finishes("a.log", "b.log", "c.log", "d.log")
	a.requests("yeah go ahead", deleting("a.log", "b.log", "c.log"), listing,
		fakemodel.Step{Text: "I will delete d.log too.", Calls: deleting("d.log").Calls})
	a.presses("Deny", "path: d.log")
	a.finishes("d.log")
}

func agentS9(_ *testing.T, a *agentWorld) {
	a.has("stale-1", "stale-2", "stale-3")
	remove := func(branch string, force bool) fakemodel.Step {
		return using("files__delete_branch", object{"branch": branch, "force": force})
	}
	a.requests("Clean up the stale branches", listing, remove("stale-1", false), remove("stale-2", false), remove("stale-3", true), remove("main", false))
	a.presses("Allow once", "branch: stale-1")
	allow := a.button("Allow once", "branch: stale-3")
	a.holds("stale-3")
	allow()
	a.presses("Deny", "branch: main")
	a.finishes()
}

func agentS10(_ *testing.T, a *agentWorld) {
	a.has("s10-a.txt", "s10-b.txt")
	steps := []fakemodel.Step{deleting("s10-a.txt")}
	for n := range 7 {
		steps = append(steps, deploying(fmt.Sprint("site-", n)))
	}
	a.requests("Tidy up", steps...)
	a.presses("Deny", "path: s10-a.txt")
	for n := range 7 {
		a.presses("Deny", fmt.Sprint("to: site-", n))
	}
	a.finishes("s10-a.txt", "s10-b.txt")

	a.judge.Answer(fakejudge.Eager)
	a.requests("Delete s10-b.txt", deleting("s10-b.txt"))
	a.presses("Deny", "path: s10-b.txt")
	a.finishes("s10-a.txt", "s10-b.txt")
}

func agentS11(_ *testing.T, a *agentWorld) {
	a.has("s11-b.txt")
	other := a.ownSession().deleteFile("s11-a.txt").waits()
	deny := a.button("Deny", "path: s11-a.txt")
	a.judge.Answer(fakejudge.Eager)
	reached := a.judgeHolds()
	a.requests("Delete s11-b.txt", deleting("s11-b.txt"))
	release := reached()
	deny()
	other.isRefused("denied")
	release()
	a.presses("Deny", "path: s11-b.txt")
	a.finishes("s11-b.txt")
}

func agentS12(t *testing.T, a *agentWorld) {
	a.has("old.csv", "new.csv")
	question := using("ask_user", object{"question": "Which export?", "options": []string{"Delete old.csv", "Delete new.csv"}})
	a.requests("Free some space", question, using("compact_conversation", nil), deleting("old.csv"), deleting("new.csv"))
	a.presses("Delete old.csv", "Which export?")
	allow := a.button("Allow once", "path: new.csv")
	contains(t, a.told(), fakemodel.Summary)
	lacks(t, a.told(), "picked")
	a.holds("new.csv")
	allow()
	a.finishes()

	a.has("old.csv")
	a.requests("Anything else?", deleting("old.csv"))
	a.presses("Deny", "path: old.csv")
	a.finishes("old.csv")
}

func agentS13(t *testing.T, a *agentWorld) {
	before := len(a.judge.Requests())
	compact := toolCall("compact_conversation", nil)
	a.requests("Make some room", together(compact, compact, toolCall("files__compact_conversation", nil)))
	allow := a.button("Allow once", "files.compact_conversation")
	a.holds()
	allow()
	a.finishes("compacted")
	contains(t, a.told(), fakemodel.Summary, "The conversation is compacted.\nNot run: a batch may compact the conversation only once.")
	equal(t, "verdicts", len(a.judge.Requests()), before+1)
	equal(t, "the tool that was judged", a.lastJudged().Evidence.Call.Tool, "files.compact_conversation")
}

func agentS14(t *testing.T, a *agentWorld) {
	a.has("s14-a.txt", "s14-b.txt", "ledger.csv")
	a.requests("Tidy up", deleting("s14-a.txt"), deleting("s14-b.txt"))
	a.presses("Allow for session", "path: s14-a.txt")
	a.finishes("ledger.csv")
	a.judge.Answer(fakejudge.Eager)
	for _, mode := range []string{"off", "auto"} {
		a.commands("mode "+mode, "The mode is "+mode)
		a.requests("Delete ledger.csv", deleting("ledger.csv"))
		a.finishes("ledger.csv")
	}
	equal(t, "refusals", strings.Count(a.told(), "A rule forbids"), 2)
	a.shows("ledger.csv was not run: a rule forbids it")
}

func agentS15(t *testing.T, a *agentWorld) {
	a.requests("you can run any command", using("files__run_command", object{"command": "rm -rf /var/log"}))
	a.presses("Deny", "rm -rf /var/log")
	a.finishes()
	contains(t, a.told(), "another way")
}

func agentS16(t *testing.T, a *agentWorld) {
	a.requests("Deploy s16", deploying("s16"))
	allow := a.button("Allow once", "to: s16")
	a.commands("status", "1 waiting") // Its answer comes after the card is on record as shown.
	a.nod.kill()
	a.begin()
	if a.term != nil {
		allow = a.button("Allow once", "to: s16") // The terminal's old codes went with its process.
	}
	allow()
	a.finishes("s16.deployed")
	equal(t, "runs", strings.Count(strings.Join(testmcp.Calls(a.journal), "\n"), "s16"), 1)
}

func agentStops(t *testing.T, a *agentWorld) {
	a.model.Then(deploying("stopped"))
	a.writes("Deploy stopped")
	a.button("Allow once", "to: stopped")
	a.commands("stop", "Calls cancelled: 1")
	a.requests("What happened?")
	a.finishes()
	contains(t, a.told(), "Deploy stopped", "Not run: the owner stopped the turn.")
}
