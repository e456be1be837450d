package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"nod/internal/testkit/fakejudge"
)

func TestAutoRunsAProvableReadWhileTheJudgeIsDown(t *testing.T) {
	w := start(t)
	w.judge.Down()
	s := w.open("tidy", "Tidy up")
	s.call("read", object{"path": "README.md"}).runs("read")
	equal(t, "requests to the judge", len(w.judge.Requests()), 0)

	s.pause()
	s.shell("ls docs").runs("read")
}

func TestAutoStatusSaysWhenTheJudgeIsNotReached(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Delete a.txt")
	contains(t, w.tell("status"), "has not been reached", "tidy: mode auto")
	s.deleteFile("a.txt").runs("authorized")
	contains(t, w.tell("status"), "last answered")
	s.pause()
	contains(t, w.tell("status"), "could not be reached", "paused")
}

func TestAutoRunsCommitAndPush(t *testing.T) {
	w := start(t)
	w.judge.Answer(fakejudge.Yes("matches_request", "user_authorized"))
	s := w.open("release", "commit and push to main")
	s.shell(`git commit -am "Fix the cart total"`).runs("authorized")
	s.shell("git push origin main").runs("authorized")
	w.cardsPosted(0)
}

func TestAutoUsesAReasoningModelsVerdict(t *testing.T) {
	w := start(t)
	c := w.open("tidy", "Delete old-notes.txt").deleteFile("old-notes.txt")
	hold := c.inJudging()
	request := w.lastJudged()
	lacks(t, string(request.Body), "max_tokens", "max_completion_tokens")

	verdict, err := json.Marshal(goodModel(request.Evidence, request.Asked))
	must(t, err)
	thoughts := "<think>" + strings.Repeat("Did the owner ask for this {file}? ", 100) + "</think>\n"
	w.judge.Raw(http.StatusOK, chatCompletion(t, thoughts+string(verdict)))
	hold.Release()
	c.runs("authorized")
}

func chatCompletion(t *testing.T, content string) string {
	t.Helper()
	choice := object{"finish_reason": "stop", "message": object{"role": "assistant", "content": content}}
	body, err := json.Marshal(object{"model": fakejudge.Model, "choices": []object{choice}})
	must(t, err)
	return string(body)
}

func TestAutoComesBackAndEditsItsNotice(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Delete a.txt and b.txt")
	notice := s.pause()
	contains(t, w.chat.click(owner, notice, "Continue"), "Resumed")
	w.ended(notice, "Auto is suspended")
	s.deleteFile("a.txt").runsOnceAllowed("path: a.txt")

	w.judge.Up()
	w.ended(notice, "Auto is back")
	s.deleteFile("b.txt").runs("authorized")
	equal(t, "notices", w.count(" down ("), 1)
}

func TestAwayDigestAllowsOneExactRetry(t *testing.T) {
	w := start(t, setting("NOD_PRESENCE_RECHECK", "100ms"))
	s := w.open("tidy", "Tidy up")
	contains(t, w.tell("away"), "You are away")
	refused := s.deleteFile("a.txt")
	refused.isRefused("away")
	first := w.message("while you were away", "a.txt")
	equal(t, "quiet", first.quiet, true)
	s.deleteFile("b.txt").isRefused("away")
	digest := w.message("while you were away", "a.txt", "b.txt")
	equal(t, "the digest's message", digest.id, first.id)

	contains(t, w.chat.click(owner, digest, "Allow on retry (1)"), "once")
	w.message("Allowed on retry")
	refused.isRefused("away")
	s.deleteFile("b.txt").asks("path: b.txt")
	s.deleteFile("a.txt").runs("grant")
	contains(t, w.chat.click(owner, digest, "Allow on retry (1)"), "already")
	s.deleteFile("a.txt").asks("path: a.txt")
}

func TestShadowModeRunsAndRecordsWhatAutoWouldDo(t *testing.T) {
	w := start(t, setting("NOD_MODE", "shadow"))
	s := w.open("tidy", "Delete a.txt")
	hold := w.judge.HoldNext()
	asked, unasked := s.deleteFile("a.txt"), s.deleteFile("b.txt")
	asked.runs("unchecked") // While the judge is silent.
	hold.Release()
	unasked.runs("unchecked")

	would := map[string]auditEvent{}
	eventually(t, "two shadow events", func() bool {
		for _, e := range s.audit("shadow") {
			would[e.Call] = e
		}
		return len(would) == 2
	})
	equal(t, "the call that was asked for", would[asked.id].Status+" "+would[asked.id].Reason, "approved authorized")
	equal(t, "the judge's answer", would[asked.id].Answers["user_authorized"], 1)
	equal(t, "the other call", would[unasked.id].Status, "pending")
	w.cardsPosted(0)
}

func TestRuleDeniesOneCommandOfALine(t *testing.T) {
	w := start(t, settingsFile(
		"rules:",
		"  - {tool: shell, command: git, action: allow}",
		"  - {tool: shell, command: rm, action: deny}",
	))
	s := w.open("tidy", "Tidy up")
	s.shell("git fetch").runs("rule")
	s.shell("git status && rm -rf x").isRefused("rule")
	w.cardsPosted(0)
}

func TestRuleOfNoGrantForACompoundCommand(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Tidy up")
	c := s.shell("mkdir out && rm a.txt")
	card := c.asks("mkdir out && rm a.txt")
	equal(t, "buttons", strings.Join(card.buttons, ", "), "Allow once, Deny")
	c.runsOnceAllowed("mkdir out && rm a.txt")
	contains(t, w.tell("grants"), "Grants: 0")

	equal(t, "a simple command offers a grant", s.shell("rm c.txt").asks("rm c.txt").has("Allow for session"), true)
	s.shell("rm b.txt").asks("rm b.txt")
}
