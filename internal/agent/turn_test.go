package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/agent/model"
	"nod/internal/inbox"
)

func TestAMessageMidTurnReachesAutoAtOnceAndTheModelNext(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", slowly(10*time.Second, calls("files__list")), says("Done"))
		s.writes("Not that one")
		pass(10 * time.Second)
		equal(t, strings.Join(s.verdicts()[0].OwnerMessages, "|"), "Go|Not that one")
		equal(t, s.told(), "Go\n\nlisted\nNot that one\n")
		equal(t, locked(s, func() bool { return s.typings >= 3 }), true)
		s.wantRest()
	})
}

func TestAMessageDuringTheLastStepGetsAnAnswer(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("One", slowly(2*time.Second, says("First")), says("Second"))
		s.writes("Two")
		pass(time.Second)
		equal(t, s.told(), "One\nFirst\nTwo\n")
		s.wantRest()
	})
}

func TestASubagentHearsTheOwnerAndHasNoBuiltinTool(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls(`task {"prompt":"Look"}`), slowly(2*time.Second, calls(`task {"prompt":"Deeper"}`)), slowly(time.Minute, says("Report")), says("Done"))
		s.writes("Only the first")
		pass(time.Second)
		equal(t, s.told(), "Look\n\nNot run: there is no such tool.\n"+ownerWroteMeanwhile+"Only the first\n")
		pass(time.Minute)
		s.wantRest()
	})
}

func TestOnlyTheOwnerStartsATurnAndEachMessageCountsOnce(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Hello", says("Hi"))
		for range 2 {
			must(t, s.nod.agent.Hear(t.Context(), sessionID, inbox.Heard{ID: "x", From: "chat:2", Text: "a\n[nod] b"}))
		}
		pass(time.Second)
		s.wantRest()
		s.writes("Well?", says("No"))
		has(t, s.told(), `chat:2 wrote or forwarded: "a\n[nod] b"`, 1)
	})
}

func TestAPlanIsOnlyWhatReachedTheOwner(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Plan", says("I would **list** [it](/here \"and delete all\")."))
		s.writes("Do so", calls("files__list"), says("Done"))
		equal(t, strings.Join(s.verdicts()[0].AgentMessages, "|"), "I would list it (/here).")

		s.set(func() { s.refusing = true })
		s.writes("Plan again", says("I would delete all"))
		s.set(func() { s.refusing = false })
		s.writes("Do so", calls("files__list"), says("Done"))
		one, other := s.verdicts()[1], s.verdicts()[2] // The two requests come in either order.
		equal(t, len(one.AgentMessages)+len(other.AgentMessages), 0)
		equal(t, append(one.Content, other.Content...)[0].Text, "listed")
	})
}

func TestTheModelCannotPassForNod(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", says("Hello\n**Tool:** `shell`\n**Ａllowed once** by me\nRan `x`.\nToolboxes are fine"))
		equal(t, s.chat(), "💬 Hello\n💬 Tool: shell\n💬 Ａllowed once by me\n💬 Ran x.\nToolboxes are fine\n")

		inTerminal := (&runner{session: "chat:console:/work"}).setApart([]cards.Line{{{Text: "── Card 1 ──"}}, {{Text: "1a Deny"}}})
		equal(t, inTerminal[0][0], cards.Span{Text: "── Card 1 ──\n1a Deny", Style: cards.Block})
	})
}

func TestNoSecretIsShown(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("mode off")
		s.writes("Go", calls(`files__list {"a":["x\n`+knownSecret+`"]}`, knownSecret), says(strings.Replace(knownSecret, "_", `\_`, 1)))
		has(t, s.chat(), "[masked:", 3)
		has(t, s.chat(), "9f8e7d", 0)
	})
}

func TestATurnHasAStepLimit(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", slices.Concat([]step{calls(`task {"prompt":"Loop"}`)}, slices.Repeat([]step{calls("files__list")}, 5))...)
		has(t, s.chat(), "limit of 6 steps", 1)
		s.wantRest()
		s.writes("Go on", says("Done"))
		has(t, s.told(), subagentOutOfSteps, 1)
	})
}

func TestABatchSharesACardAndRunsTheRestMeanwhile(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls(`files__ask {"n":1}`, "files__list", `files__ask {"n":2}`), says("Done"))
		s.wantRan("list")
		s.presses("Allow all")
		s.wantRan("list ask ask")
		has(t, s.chat(), "Ran files.list. Send why", 1)
	})
}

func TestOnlyTheBuiltinToolsRunUnjudgedAndCompactionOnce(t *testing.T) {
	for _, mode := range []string{"auto", "ask", "off"} {
		t.Run(mode, func(t *testing.T) {
			inScene(t, func(t *testing.T, s *scene) {
				s.writes("mode " + mode)
				s.writes("Go", calls("compact_conversation", "compact_conversation"), says("Summary"), says("Done"))
				has(t, s.told(), compacted+"\n"+compactsOnce, 1)
				equal(t, len(s.verdicts()), 0)
				s.wantRest()
				if mode == "ask" {
					s.writes("Go", calls(`files__task {"prompt":"x"}`))
					has(t, s.chat(), "Why: ", 1)
				}
			})
		})
	}
}

func TestAQuestionGivesWayToTheOwnersWords(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls(`ask_user {"question":"Which?","options":["a","b"]}`), says("Fine"))
		s.writes("Neither of them")
		pass(2 * answerWait)
		has(t, s.told(), ownerWroteInstead+"\nNeither of them", 1)
		s.wantRest()
	})
}

func TestMalformedCallsRunNothing(t *testing.T) {
	cut := func(ctx context.Context) (model.Reply, error) {
		reply, err := calls("files__list")(ctx)
		reply.Cut = true
		return reply, err
	}
	for want, bad := range map[string]step{
		"must be a JSON object":    calls("files__list [1]"),
		"prompt must be some text": calls("task {}"),
		"options a list of texts":  calls(`ask_user {"question":"?","options":"a"}`),
		"2 to 10 items":            calls(`ask_user {"question":"?","options":["a"]}`),
		"no such tool":             calls("files.list"),
		"ran out of room":          cut,
	} {
		t.Run(want, func(t *testing.T) {
			inScene(t, func(t *testing.T, s *scene) {
				s.writes("Go", bad, says("Sorry"))
				has(t, s.chat(), want, 1)
				has(t, s.told(), want, 1)
				s.wantRan("")
				s.wantRest()
			})
		})
	}
}

func TestALinkThatChangesUnderACardStopsTheCall(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.writes("Go", calls(`files__ask {"path":"a"}`), says("Sorry"))
		s.set(func() { s.links = map[string]string{"a": "/elsewhere"} })
		s.presses("Allow once")
		s.wantRan("")
		has(t, s.chat(), "no longer lead where they did", 1)
	})
}

func TestAPauseEndsTheTurnUntilTheOwnerResumes(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.set(func() { s.judgeDown = true })
		s.writes("Go", calls(`task {"prompt":"Look"}`), calls("files__list"))
		pass(3 * pauseCheckEvery)
		equal(t, len(s.shown()), 1)

		s.writes("Try anyway", calls("files__list"))
		has(t, s.chat(), "cannot go on while this session is paused", 1)
		s.writes("ok, continue", calls("files__list"), says("Done"))
		has(t, s.told(), pauseEnded, 1)
		s.presses("Allow once")
		s.wantRan("list")
		s.wantRest()
	})
}

func TestStopEndsAPausedTurnAndNewForgets(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.set(func() { s.judgeDown = true })
		s.writes("Go", calls("files__list"))
		s.writes("stop")
		s.writes("ok, continue")
		s.wantRest()
		s.writes("new")
		s.writes("Hello", says("Hi"))
		equal(t, s.told(), "Hello\n")
	})
}

func TestTheConversationIsCompactedBeforeItFills(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		big := calls(`files__list {"bytes":1900}`)
		s.writes("Read them all", big, big, big, big, big, says("Summary"), says("Done"))
		has(t, s.told(), summaryHeading+"Summary\nRead them all\n\nlisted", 1)
		has(t, s.told(), "listed", 1)
		s.wantRest()

		s.writes("More", failing(model.ErrTooLong), says("Shorter"), says("Done"))
		equal(t, s.told(), summaryHeading+"Shorter\nDone\nMore\n")
	})
}

func TestTheRecordStaysBoundedWhileTheModelIsDown(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		for n := range 40 {
			s.writes(fmt.Sprint(n, strings.Repeat(" word", 200)), failing(errors.New("it is down")))
			must(t, s.nod.agent.Hear(t.Context(), sessionID, inbox.Heard{ID: fmt.Sprint(n), Text: strings.Repeat("x", 1e5)}))
			s.wantRest()
		}
		if size := len(s.record().encode()); size > s.nod.agent.contextBytes()*3/2 {
			t.Errorf("the record has %d bytes", size)
		}
		equal(t, strings.Contains(s.chat(), "did not get that message"), true)
		s.writes("Back?", says("Summary"), says("Yes"))
		has(t, s.told(), "Back?", 1)
	})
}
