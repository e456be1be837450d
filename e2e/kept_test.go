package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"nod/internal/testkit/testchat"
)

// kept is what the agent and the owner hold on to while nod's state lies in a store.
type kept struct {
	Calls    map[string]object // The body of each call, by what became of it.
	Question object
	Buttons  map[string]string // The data of buttons that are still live, by label.
	Audit    json.RawMessage   // The events of the session tidy.
	HasLife  bool              // Its approval is bound to one run of Redis.
}

// prepareToKeep is a nod with a chat agent, whose deadlines are as far off as they can be.
func prepareToKeep(t *testing.T, store option) *agentWorld {
	t.Helper()
	a := prepareAgent(t, "telegram", store)
	noOwner(a.world) // The pairing is part of the state.
	for _, name := range []string{"CARD_TTL", "APPROVAL_TTL", "GRANT_TTL", "RETENTION", "PRESENCE_WINDOW"} {
		a.env["NOD_"+name] = "3650d"
	}
	return a
}

// leaveState starts nod, has it store something of every kind, and stops it.
func (a *agentWorld) leaveState() kept {
	a.t.Helper()
	a.serve()
	contains(a.t, a.tell(a.nod.finds(`pairing code.*code=(\w+)`)), "Paired")
	a.requests("My favourite jam is quince")
	a.finishes()

	s := a.open("tidy", "Tidy up")
	calls := map[string]*call{
		"ran": s.shell("ls"), "denied": s.call("mail.send", object{"to": "board"}),
		"approved": s.call("shop.close", object{"day": "monday"}), "pending": s.call("shop.open", object{"day": "tuesday"}),
	}
	calls["ran"].runs("read")
	a.chat.reply(owner, calls["denied"].asks("mail.send"), "Not to the board")
	offer := a.card("no plain yes or no")
	a.chat.click(owner, offer, "Deny with this note")
	a.waitFor("its card to end", func(message) bool { return !a.hasLiveCard() })
	calls["denied"].isRefused("denied")
	calls["always"] = s.call("tracker.assign", object{"name": "a"})
	for label, c := range map[string]*call{
		"Allow for session": s.call("tracker.label", object{"name": "a"}), "Allow work here": s.shell("go vet ./a"),
		"Always allow here": calls["always"],
	} {
		a.chat.click(owner, c.asks(), label)
		c.runs("owner")
		a.waitFor("its card to end", func(message) bool { return !a.hasLiveCard() })
	}
	approved := calls["approved"].asks("shop.close")
	a.chat.click(owner, approved, "Allow once")
	a.ended(approved, "Allowed once")
	pending := calls["pending"].asks("shop.open")
	q := s.question("Which jar?", "The tall one", "The round one")
	q.post(0)
	asked := a.waitFor("a question", func(m message) bool { return m.has("The tall one") })

	k := kept{Calls: map[string]object{}, Question: q.body, Buttons: map[string]string{}, Audit: s.auditItems()}
	k.HasLife = a.redis != nil
	k.Buttons["Allow once"], _ = telegramMessage(pending).Button("Allow once")
	k.Buttons["The tall one"], _ = telegramMessage(asked).Button("The tall one")
	for name, c := range calls {
		k.Calls[name] = c.body
	}
	a.stop()
	return k
}

func (w *world) hasLiveCard() bool {
	for _, m := range w.chat.messages() {
		if m.has("Allow once") {
			return true
		}
	}
	return false
}

func (s *session) auditItems() json.RawMessage {
	s.w.t.Helper()
	var page struct{ Items json.RawMessage }
	s.w.decode(s.auditLog(), &page)
	return page.Items
}

// findsState starts nod and checks that all that leaveState stored is there. After a restore, the
// approval that was unclaimed has ended.
func (a *agentWorld) findsState(k kept, restored bool) {
	a.t.Helper()
	a.serve()
	s := a.session("tidy")
	again := func(name string) *call { return &call{s, k.Calls[name]["id"].(string), k.Calls[name]} }

	var before, now []object
	must(a.t, json.Unmarshal(k.Audit, &before))
	must(a.t, json.Unmarshal(s.auditItems(), &now))
	equal(a.t, "whether the audit log is as long", len(now) >= len(before) && len(before) > 10, true)
	for i, event := range before {
		for field, value := range event { // A later version may add fields.
			was, _ := json.Marshal(value)
			is, _ := json.Marshal(now[i][field])
			equal(a.t, "an audit event's "+field, string(is), string(was))
		}
	}

	again("ran").with("claim", "another attempt").isRefused("already_claimed")
	equal(a.t, "the note", again("denied").isRefused("denied").Note, "Not to the board")
	switch {
	case restored:
		again("approved").isRefused("expired")
	case k.HasLife:
		a.card("shop.open") // Its message is not in this chat to be edited, so it is posted anew.
		a.chat.click(owner, again("approved").asks("shop.close", "store has restarted"), "Allow once")
		fallthrough
	default:
		again("approved").runs("owner")
	}
	s.call("tracker.label", object{"name": "b"}).runs("grant")
	later := a.open("later", "")
	later.shell("go vet ./b").runs("grant")
	if k.Calls["always"] != nil { // In format 1, that was the grant of go vet.
		later.call("tracker.assign", object{"name": "b"}).runs("grant")
	}

	a.requests("Which jam do I like?")
	a.finishes()
	contains(a.t, a.told(), "quince")

	carrier := telegramMessage(a.message(a.lastWords())) // A fixture's own messages are not in this chat.
	press := func(label string) {
		a.telegram().Answer(a.telegram().Press(testchat.TelegramID(owner), carrier, k.Buttons[label]))
	}
	pending := again("pending").waits()
	press("Allow once")
	pending.runs("owner")
	equal(a.t, "the call's history", strings.Join(pending.history(), " "), "pending approved claimed")
	press("The tall one")
	equal(a.t, "the question", (&question{s, k.Question}).post(patience), pick{"answered", "The tall one"})

	s.ownerSays("Send mail to board")
	s.call("mail.send", object{"to": "board"}).asks("mail.send", "denied")
}
