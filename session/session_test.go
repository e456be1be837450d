package session_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"nod/auto/judge"
	"nod/cards"
	"nod/session"
)

func TestOnlyTheOwnerAndDelegatesVote(t *testing.T) {
	s := newScene(t)
	c := s.pending("web")
	voted := s.vote(stranger, session.AllowOnce, c)
	s.check(voted.Answer == cards.NotYoursToDecide && !voted.Fresh, "a stranger got %+v", voted)
	s.want("web", "pending")
	s.vote(delegate, session.AllowOnce, c)
	s.check(s.want("web", "approved owner").By == "kim", "the delegate is not named")
	voted = s.vote(owner, session.Deny, c)
	s.check(strings.HasPrefix(voted.Answer, cards.ThisCardEnded), "a second vote got %q", voted.Answer)
}

func TestAnApprovalIsClaimedByOneAttemptInTime(t *testing.T) {
	s := newScene(t)
	s.vote(owner, session.AllowOnce, s.pending("web"))
	s.vote(owner, session.AllowOnce, s.pending("api"))
	s.check(s.claim("web", "a"), "the claimer was refused")
	s.check(s.claim("web", "a"), "the claimer could not repeat a lost answer")
	s.check(!s.claim("web", "b") && !s.claim("api", ""), "another attempt was released")
	s.now = s.now.Add(time.Minute)
	s.check(!s.claim("web", "a") && !s.claim("api", "a"), "a call was released after its deadline")
	s.want("api", "refused expired")
}

func TestADenialTakesBackAnUnclaimedApproval(t *testing.T) {
	s := newScene(t)
	s.report("owner", "Deploy web and api")
	asked := s.pending("web")
	s.autoApproved("api")
	s.vote(owner, session.Deny, asked)
	s.want("api", "pending")
}

func TestAVerdictFromBeforeTheOwnersMessageIsAskedAgain(t *testing.T) {
	s := newScene(t)
	s.report("owner", "Deploy web")
	asked := s.submit("web")
	s.report("owner", "Deploy web with care")
	again := s.judged(asked, judge.UserAuthorized)
	s.want("web", "judging")
	s.report("owner", "Deploy web slowly")
	s.check(s.judged(again, judge.UserAuthorized) == nil, "it is judged a third time")
	s.want("web", "pending")
}

func TestAStandingGrantIsNotKeptAcrossARevoke(t *testing.T) {
	s := newScene(t)
	voted := s.vote(owner, session.AllowAlways, s.pending("web"))
	s.handle(session.Message{From: owner}, session.OnRevoke)
	s.check(!s.standing.Keep(voted.Always), "the grant outlasted the revoke")

	voted = s.vote(owner, session.AllowAlways, s.pending("api"))
	s.check(s.standing.Keep(voted.Always), "a later grant was not kept")
	s.submit("db")
	s.want("db", "approved grant")
}

func TestAReplyDecidesOnlyWithAPlainYesOrNo(t *testing.T) {
	for stance, want := range map[session.Stance]string{
		session.Yes: "approved owner", session.No: "refused denied", session.Asking: "pending", session.Unclear: "pending",
	} {
		s := newScene(t)
		reply := session.Message{ID: "m", From: owner, Stance: stance, Post: s.pending("web").Card, PostKind: session.CardPost}
		answer := s.handle(reply, session.OnReply)
		s.want("web", want)
		s.check((answer.Clarify != nil) == (stance == session.Unclear), "stance %d got %+v", stance, answer)
		s.check(s.handle(reply, session.OnReply).Repeat, "it was handled twice")
	}
}

func TestOnlyTheOwnersOwnWordsToNodAreConsent(t *testing.T) {
	for name, m := range map[string]session.Message{
		"the owner's": {From: owner, ForNod: true}, "a delegate's": {From: delegate, ForNod: true},
		"a forward": {From: owner, Relayed: true}, "for a colleague": {From: owner},
	} {
		s := newScene(t)
		var consent bool
		s.do(func(tx *session.Tx) { consent = tx.Hear(m, session.Evidence{Text: "Deploy web"}, nil) })
		judged := s.submit("web") != nil
		s.check(consent == (name == "the owner's") && judged == consent, "%s: consent %v, judged %v", name, consent, judged)
	}
}

// read submits and claims a read in one transition. It returns the bytes that stay beside the record.
func (s *scene) read(id, path string) (left int) {
	first := s.submission(id, "read", map[string]string{"path": path})
	s.do(func(tx *session.Tx) {
		if c, _ := tx.Submit(first); c != nil {
			tx.Claim(c, plainSecrets{}.Hash(id), false)
		}
	})
	for name, entry := range s.last.Entries {
		left += len(name) + len(entry)
	}
	for _, e := range s.last.Events {
		line, _ := json.Marshal(e)
		left += len(line)
	}
	return left
}

func TestAnEndedReadLeavesLittleWhateverItsSize(t *testing.T) {
	const maxBytes, storeOverhead = 1500, 150
	for _, path := range []string{"cart/total.go", strings.Repeat("cart/", 700) + "a.go", strings.Repeat("<日本>", 300)} {
		s := newScene(t)
		id := "toolu_01A09q90qw90lq917835lq9abc"
		left := s.read(id, path)
		s.Logf("%d bytes of path leave %d", len(path), left)
		s.check(left <= maxBytes-storeOverhead, "a read of %d bytes leaves %d", len(path), left)

		c := s.want(id, "claimed read")
		s.check(!s.claim(id, "another"), "it ran twice")
		s.check(strings.Contains(c.Preview, path) == (len(path) < 100), "its preview is %s", c.Preview)
		var trace session.Trace
		s.do(func(tx *session.Tx) { trace = tx.Trace(c) })
		s.check(trace.Steps[len(trace.Steps)-1].Settles, "its steps are %+v", trace.Steps)
	}
}

func TestAReadInALongSessionWritesAtMost2KB(t *testing.T) {
	s := newScene(t)
	for range 25 {
		s.report("owner", strings.Repeat("Please fix the failing test in the cart module. ", 10))
		s.report("agent", strings.Repeat("I will look at cart/total.go first. ", 10))
		s.report("result", strings.Repeat("func total(items []Item) int { return 0 }\n", 50))
	}
	written := s.read("toolu_01A09q90qw90lq917835lq9abc", "cart/total.go") + len(s.last.Data)
	s.Logf("it writes %d bytes, of which the record has %d", written, len(s.last.Data))
	s.check(written <= 2000, "the read wrote %d bytes: %s", written, s.last.Data)
}

func TestACallThatNobodySawKeepsNoArguments(t *testing.T) {
	s := newScene(t)
	s.report("owner", "Deploy web")
	s.autoApproved("web")
	s.claim("web", "a")
	c := s.want("web", "claimed authorized")
	var shown cards.Call
	s.do(func(tx *session.Tx) { shown = tx.Shown(c) })
	s.check(shown.Args == nil && c.Answers[judge.UserAuthorized] == 1, "it keeps %s and %v", shown.Args, c.Answers)
}

func TestFormat1IsMigratedAndALaterFormatRefused(t *testing.T) {
	s := newScene(t)
	s.data = []byte(`{"format":1,"id":"run-SECRET","owner":"dev","last_call":"c-SECRET",
		"calls":[{"id":"c-SECRET","ref":"R","card":"R","status":"pending","deadline":"2036-01-01T00:00:00Z"}],
		"posts":[{"id":"R","kind":"card","version":1,"copies":{},"calls":["c-SECRET"]}]}`)
	s.vote(owner, session.AllowAll, &session.Call{Ref: "R"})
	s.check(bytes.Contains(s.data, []byte(`"format":2`)) && !bytes.Contains(s.data, []byte(secret)), "it is now %s", s.data)
	s.check(s.claim("c-SECRET", "a"), "the call is lost")

	_, err := session.Decode([]byte(`{"format":3,"calls":{}}`))
	s.check(err != nil && strings.Contains(err.Error(), "upgrade nod"), "format 3 gave %v", err)
}

func TestTheFirstLifeOfAStoreTakesNoApprovalBack(t *testing.T) {
	s := newScene(t)
	s.vote(owner, session.AllowOnce, s.pending("web"))
	for _, s.life = range []string{"first", "", "first"} {
		s.want("web", "approved owner")
	}
	s.life = "second"
	s.want("web", "pending")
}
