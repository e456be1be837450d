package agent

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"nod/internal/agent/model"
	"nod/store"
)

var token = "ghp_" + strings.Repeat("aB3dE6gH9", 4)

func (s *scene) stored() string {
	s.t.Helper()
	r, err := s.store.Load(s.t.Context(), keyOf(sessionID))
	must(s.t, err)
	return string(r.Data)
}

func (s *scene) restart(sealKey string) {
	s.nod.stop()
	s.sealKey = sealKey
	s.nod = s.start()
}

func TestSecretsAreSealedInTheStoreAndWholeOnTheirWay(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		args, _ := json.Marshal(map[string]string{"text": "first\n" + token})
		s.writes("Keep "+token, replying(model.Message{
			Text: "Keeping " + token, Reasoning: new(token), Details: `["` + token + `"]`, Items: `["` + token + `"]`,
			Calls: []model.Call{{Name: "files__ask", Args: string(args)}},
		}), says(`It is "a\n`+token+`"`))
		has(t, s.stored(), token[4:], 0)
		has(t, s.stored(), "Keep [masked:", 1)

		s.restart("")
		pass(leaseTTL)
		s.presses("Allow once")
		equal(t, strings.Join(s.sent, ""), string(args))
		has(t, s.told(), token, 2)
		equal(t, *s.requests[1].Messages[2].Reasoning, token)
		has(t, s.stored(), token[4:], 0)
		s.wantRest()
	})
}

func TestWithoutTheKeyAConversationOpensMaskedAndNoMaskIsSent(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Keep "+token, calls(`files__ask {"text":"`+token+`"}`), says("I lost it"))
		s.restart("another key")
		pass(leaseTTL)
		has(t, s.told(), "Keep [masked:", 1)
		has(t, s.chat(), "it holds a mask in place of a secret", 1)
		s.writes("Write what you have", calls(`files__slow {"text":"TOKEN=[masked:1a2b3c]"}`), says("No"))
		s.wantRan("")

		s.restart("")
		s.writes("And now?", says("Yes"))
		has(t, s.told(), "Keep "+token, 1)
	})
}

func TestTextThatLooksSealedStaysText(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Keep "+token, says("Kept"))
		stored, err := decodeRecord([]byte(s.stored()))
		must(t, err)
		s.writes("Repeat this", says(stored.Root.Messages[0].Text))
		s.writes("Go on", says("Done"))
		has(t, s.told(), token, 1)
	})
}

func TestAFormat1ConversationIsSealedAtTheStartAndStaysWhole(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		old := `{"format":1,"session":"` + sessionID + `","root":{"messages":[{"role":"user","text":"Keep ` + token +
			`","request":true},{"role":"assistant","text":"Kept","reasoning":"Hmm"}]}}`
		must(t, s.store.Commit(t.Context(), store.Commit{Key: keyOf(sessionID), Revision: "1", Data: []byte(old)}))
		s.restart("")
		pass(time.Second)
		has(t, s.stored(), token[4:], 0)
		s.writes("What was it?", says("That"))
		equal(t, s.told(), "Keep "+token+"\nKept\nWhat was it?\n")
		equal(t, *s.requests[0].Messages[2].Reasoning, "Hmm")
	})
}
