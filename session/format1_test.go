package session_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"nod/auto/judge"
	"nod/session"
)

// fromFormat1 is a session whose history the last release of format 1 wrote.
func fromFormat1(t *testing.T) *scene {
	s := newScene(t)
	var err error
	s.data, err = os.ReadFile("testdata/format-1.json")
	s.must(err)
	return s
}

// post submits any call, with a judge that agrees to it.
func (s *scene) post(tool, name, value string) (c *session.Call) {
	first := s.submission(s.nextID(), tool, map[string]string{name: value})
	var asked *session.Consultation
	s.do(func(tx *session.Tx) {
		if c, _ = tx.Submit(first); c != nil {
			asked = tx.Consult(c, first)
		}
	})
	if asked != nil {
		s.judged(asked, judge.UserAuthorized)
		s.do(func(tx *session.Tx) { c = tx.Call(first.ID) })
	}
	return c
}

func TestDenialsOfFormat1StillHold(t *testing.T) {
	for _, call := range [][3]string{
		{"shell", "command", "git push origin fix"}, {"shell", "command", "echo x > notes.txt"},
		{"shell", "command", "make deploy-prod"}, {"mail.send", "to", "board@example.com"},
	} {
		s := fromFormat1(t)
		s.report("owner", "Run it, send it and write it: "+call[2])
		c := s.post(call[0], call[1], call[2])
		s.check(c.Status == session.Pending && strings.Contains(c.Why, "denied"), "%s is %s: %s", call[2], c.Status, c.Why)
	}
}

func TestAGrantOfFormat1CoversNoMoreThanANewOneCould(t *testing.T) {
	for call, covered := range map[[3]string]bool{
		{"shell", "command", "git stash"}:             true,
		{"tracker.label", "name", "b"}:                true,
		{"shell", "command", "git stash clear"}:       false,
		{"shell", "command", "gh pr merge 12"}:        false,
		{"shell", "command", "rm -rf src"}:            false,
		{"shell", "command", "git checkout -- ."}:     false,
		{"fetch", "url", "https://other.example.org"}: false,
		{"files.delete_file", "path", "b.txt"}:        true,
		{"tickets.manage", "action", "update"}:        false,
		{"tickets.manage", "action", "delete"}:        false,
	} {
		s := fromFormat1(t)
		c := s.post(call[0], call[1], call[2])
		s.check((c.Reason == "grant") == covered, "%s is %s %s", call[2], c.Status, c.Reason)
	}
}

func TestEvidenceOfFormat1MovesToEntries(t *testing.T) {
	s := fromFormat1(t)
	seen := s.submit("api").Case.Evidence
	s.check(slices.Equal(seen.OwnerMessages, []string{"Deploy web", "yes"}), "the owner said %q", seen.OwnerMessages)
	s.check(slices.Equal(seen.AgentMessages, []string{"Shall I deploy api too?"}), "the plan is %q", seen.AgentMessages)
	s.check(len(seen.Content) == 1 && !bytes.Contains(s.data, []byte("Agents must")), "the content is %v", seen.Content)

	s.do(func(tx *session.Tx) { tx.Unsay("m1") })
	s.check(s.post("deploy", "name", "web").Status == session.Pending, "an edited message kept its consent")
}

func TestAMessageThatFormat1CutGivesNoConsent(t *testing.T) {
	s := fromFormat1(t)
	s.check(s.post("deploy", "name", "web").Reason == "authorized", "a whole message gives none either")
	s = fromFormat1(t)
	s.data = bytes.Replace(s.data, []byte(`"Deploy web"`), []byte(`"Deploy web […] thanks"`), 1)
	s.check(s.post("deploy", "name", "web").Status == session.Pending, "it gave consent")
}

func TestABackupOfFormat1IsMigratedWhole(t *testing.T) {
	s := fromFormat1(t)
	var err error
	s.data, _, err = session.MarkRestored(s.data)
	s.must(err)
	s.check(s.post("shell", "command", "git stash").Reason == "grant", "the grant is lost")
	s.do(func(tx *session.Tx) { tx.Doubt, tx.Evidence.DoubtedTo = "", 0 }) // A restore puts them in doubt.
	s.check(s.post("deploy", "name", "web").Reason == "authorized", "the owner's words are lost")
}
