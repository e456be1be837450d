package agent

import (
	"strings"
	"testing"
	"time"

	"nod/internal/inbox"
	"nod/store"
)

const takeOverWithin = 15 * time.Second

func TestAnotherReplicaTakesOverAWaitingTurn(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls("files__ask"), says("Done"))
		first := s.nod
		s.nod = s.start()
		pass(time.Minute)
		equal(t, first.agent.holds(s.record().Lease), true)

		first.cutOff.Store(true)
		pass(takeOverWithin)
		equal(t, s.nod.agent.holds(s.record().Lease), true)

		// The first wakes up with the same call and claim, just as the card is allowed.
		first.cutOff.Store(false)
		s.presses("Allow once")
		s.wantRan("ask")
		has(t, s.chat(), "Why: ", 1)
		has(t, s.chat(), "Done", 1)
		s.wantRest()
	})
}

func TestAReplicaThatLostItsLeaseIsHarmless(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", slowly(takeOverWithin+2*time.Second, calls("files__list")), says("From the second"))
		first := s.nod
		first.cutOff.Store(true)
		s.nod = s.start()
		pass(takeOverWithin)
		first.cutOff.Store(false)
		pass(time.Minute)
		s.wantRan("")
		equal(t, s.chat(), speechMark+"From the second\n")
		s.wantRest()
	})
}

func TestACallInFlightIsUnknownAndNotRunAgain(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls("files__slow"), calls("files__slow {}"), says("I cannot tell"))
		s.nod.cutOff.Store(true)
		s.nod = s.start()
		pass(takeOverWithin)
		s.wantRan("slow")
		has(t, s.chat(), "It is unknown whether files.slow ran", 1)
		has(t, s.told(), notRepeated, 1)

		s.writes("Try again", calls("files__slow"), says("Done"))
		pass(time.Minute)
		s.wantRan("slow slow")
		s.wantRest()
	})
}

func TestTheEndOfAPauseRepeatsNoUnknownCall(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.set(func() { s.judgeDown = true })
		s.writes("Go", calls("files__slow", "files__list"))
		pass(5 * time.Second)
		s.nod.cutOff.Store(true)
		s.nod = s.start()
		pass(takeOverWithin)
		s.writes("ok, continue", calls("files__slow"), says("I cannot tell"))
		pass(time.Minute)
		s.wantRan("slow")
		has(t, s.told(), notRepeated, 1)
		s.wantRest()
	})
}

func TestASubagentsCardSurvivesARestart(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls(`task {"prompt":"Ask"}`), calls("files__ask"), says("Report"), says("Done"))
		s.nod.stop()
		s.nod = s.start()
		s.presses("Allow once") // A process that was stopped has handed over: no lease has to lapse.
		s.wantRan("ask")
		equal(t, s.told(), "Go\n\nReport\n")
		s.wantRest()
	})
}

func TestAnOutageOfTheStoreLosesNoResult(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls("files__slow"), says("Done"))
		s.nod.cutOff.Store(true)
		pass(time.Minute)
		s.nod.cutOff.Store(false)
		pass(takeOverWithin)
		has(t, s.told(), "listed", 1)
		has(t, s.chat(), "unknown", 0)
		s.wantRest()
	})
}

func TestACommitWhoseReplyIsLostTakesEffectOnce(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.nod.losesReply.Store(true)
		s.writes("Go", calls("files__list"), says("Done"))
		s.wantRan("list")
		equal(t, s.told(), "Go\n\nlisted\n")
		has(t, s.chat(), "Ran files.list", 1)
		s.wantRest()
	})
}

func TestAMessageAndAStopReachTheTurnFromAnotherReplica(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls("files__ask"), calls("files__slow"))
		s.nod = s.start()
		s.writes("And be quick")
		s.presses("Allow once")
		has(t, s.told(), "listed\nAnd be quick", 1)

		s.writes("stop")
		pass(time.Minute)
		has(t, s.chat(), "It is unknown whether files.slow ran: the turn was stopped", 1)
		has(t, s.chat(), "Ran files.slow", 0)
		s.wantRest()
	})
}

func TestACallThatIsPostedJustAfterAStopIsWithdrawn(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Hello", says("Hi"))
		late := job{runner: &runner{Agent: s.nod.agent, key: keyOf(sessionID), session: sessionID, lease: "revoked"}}
		tools, _ := s.List(t.Context())
		late.call = &call{ID: "late", Claim: "claim", Tool: tools[1], Args: "{}"}
		equal(t, late.run(t.Context()), errNotMine)
		session, err := s.nod.agent.gate.Session(t.Context(), host, sessionID)
		must(t, err)
		equal(t, len(session.Pending), 0)
	})
}

func TestANewerRecordIsNotRewritten(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		must(t, s.store.Commit(t.Context(), store.Commit{Key: keyOf(sessionID), Revision: "newer", Data: []byte(`{"format":3}`)}))
		err := s.nod.agent.Hear(t.Context(), sessionID, inbox.Heard{ID: "1", Text: "Go", Owner: true})
		equal(t, err != nil && strings.Contains(err.Error(), "upgrade nod"), true)
		stored, err := s.store.Load(t.Context(), keyOf(sessionID))
		must(t, err)
		equal(t, stored.Revision, "newer")
	})
}
