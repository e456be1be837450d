package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
)

func TestATakeBackBesideTheChatAgentReachesTheSessionThatPosted(t *testing.T) {
	for name, tell := range map[string]story{
		"revoke": func(_ *testing.T, w *world) {
			s := granted(w)
			w.tell("revoke")
			s.inDoubt()
		},
		"stop": func(_ *testing.T, w *world) {
			s := w.open("tidy", "Tidy up")
			vet := s.shell("go vet ./a")
			w.chat.click(owner, vet.asks("go vet"), "Allow work here")
			vet.runs("owner")
			w.tell("stop")
			s.shell("go vet ./b").asks("go vet ./b")
		},
		"other words": func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.chat.say(owner, "changed my mind about a.txt")
			s.inDoubt()
		},
	} {
		t.Run(name, func(t *testing.T) { onEachPlatform(t, tell, withChatAgent(fakemodel.Step{Text: "Fine."})) })
	}
}

func TestRevokeAllReachesAGrantBehindManySessions(t *testing.T) {
	w := start(t)
	s := granted(w)
	for n := range 25 {
		w.open(fmt.Sprint("short", n), "Hello")
	}
	anotherPosts(w)
	w.tell("revoke all")
	s.inDoubt()
}

func TestRevokeEndsAStandingGrantWhoseSessionIsGone(t *testing.T) {
	w := start(t, setting("NOD_RETENTION", "2s"))
	s := w.open("tidy", "Tidy up")
	first := s.deleteFile("a.txt")
	w.chat.click(owner, first.asks("path: a.txt"), "Always allow here")
	first.runs("owner")
	w.untilNoSession()
	contains(t, w.tell("revoke"), "workspace")
	w.open("next", "Tidy up").inDoubt()
}

func TestModeAutoOverShadowOutlastsTheSession(t *testing.T) {
	for name, forget := range map[string]func(*world){
		"retention": func(w *world) {
			w.tell("mode auto")
			w.untilNoSession()
		},
		"a restore": func(w *world) {
			w.ops("backup", "nod.backup").exits(0)
			w.tell("mode auto")
			w.stop()
			w.ops("restore", "--force", "nod.backup").exits(0)
			w.serve()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, setting("NOD_MODE", "shadow"), setting("NOD_RETENTION", "3s"))
			w.tell("hello")
			forget(w)
			w.chat.say(owner, "Tidy up")
			w.chatSession().inDoubt()
		})
	}
}

func (w *world) sessionIDs() (ids []string) {
	var page struct{ Items []struct{ ID string } }
	w.decode(w.request(http.MethodGet, "/v1/sessions", nil), &page)
	for _, item := range page.Items {
		ids = append(ids, item.ID)
	}
	return ids
}

func (w *world) untilNoSession() {
	eventually(w.t, "the sessions are gone", func() bool { return len(w.sessionIDs()) == 0 })
}

func (w *world) promptCodex(text string) {
	payload, err := json.Marshal(object{
		"hook_event_name": "UserPromptSubmit", "session_id": "abc", "cwd": w.folder, "turn_id": text[:5], "prompt": text,
	})
	must(w.t, err)
	hook := command(w.t, w.folder, w.env, binary, "hook", "codex")
	hook.cmd.Stdin = strings.NewReader(string(payload))
	hook.start().exitStatus()
}

func TestAPromptThatTheHookCannotPassOnMayTakeBackARequest(t *testing.T) {
	for name, takeBack := range map[string]func(*world){
		"too many while nod is down": func(w *world) {
			w.stop()
			w.promptCodex("changed my mind, keep it")
			for n := range 6 {
				w.promptCodex(fmt.Sprint(n, " try again"))
			}
			w.serve()
		},
		"too long": func(w *world) {
			log := strings.Repeat("INFO worker finished its job\n", 5000)
			w.promptCodex(log + "changed my mind, keep it\n" + log)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.promptCodex("Delete a.txt")
			takeBack(w)
			w.promptCodex("also run the tests")
			w.session(w.sessionIDs()[0]).inDoubt()
		})
	}
}

func TestARuleOnAServersFolderHoldsForARelativePath(t *testing.T) {
	a := prepareAgent(t, "telegram", embedded)
	rule := fmt.Sprintf("rules: [{tool: files.delete_file, args: {path: %q}, action: deny}]\n", a.files+"/**")
	writeFile(t, a.usersFile(""), "nod.yaml", opsRead(t, a.usersFile("nod.yaml"))+rule)
	a.begin()
	a.has("a.txt")
	a.requests("Delete a.txt", deleting("a.txt"))
	a.card("a rule might apply")
	a.holds("a.txt")
}

func TestARegretAfterThanksEndsTheGrant(t *testing.T) {
	w := start(t)
	s := granted(w)
	w.chat.say(owner, "thanks")
	w.tell("grants")
	w.chat.say(owner, "oops, I meant only once")
	s.inDoubt()
}

func TestRevokeInADirectChatReachesAGrantFromAGroup(t *testing.T) {
	w := start(t, homeInAGroup)
	s := granted(w)
	w.from(w.chat.direct(owner)).tell("revoke")
	s.inDoubt()
}

func TestARestoreKeepsTheStricterOfTwoModes(t *testing.T) {
	w := start(t, setting("NOD_MODE", "shadow"), setting("NOD_RETENTION", "2s"))
	w.tell("hello")
	w.tell("mode auto")
	w.untilNoSession()
	w.stop()
	w.env["NOD_RETENTION"] = "24h"
	w.serve()
	w.ops("backup", "nod.backup").exits(0)
	w.tell("hello")
	w.tell("mode ask")
	w.stop()
	w.ops("restore", "--force", "nod.backup").exits(0)
	w.serve()
	w.chat.say(owner, "Delete a.txt")
	w.chatSession().inDoubt()
}

func TestModeAskBeforeAnySessionHasPosted(t *testing.T) {
	for name, tell := range map[string]story{
		"holds for the chat's own": func(t *testing.T, w *world) {
			contains(t, w.tell("mode ask"), "ask")
			w.chat.say(owner, "Delete a.txt")
			w.chatSession().inDoubt()
		},
		"reaches one that works in silence": func(t *testing.T, w *world) {
			s := w.open("tidy", "Delete a.txt")
			w.tell("mode")
			contains(t, w.tell("mode ask"), "ask")
			s.inDoubt()
		},
	} {
		t.Run(name, func(t *testing.T) { onEachPlatform(t, tell) })
	}
}

func TestAModeThatOutlastedItsSessionCanBeSeenAndChanged(t *testing.T) {
	w := start(t, setting("NOD_RETENTION", "2s"))
	w.tell("mode ask")
	w.untilNoSession()
	contains(t, w.tell("mode"), "All but reads")
	contains(t, w.tell("mode auto"), "What you asked for runs")
}
