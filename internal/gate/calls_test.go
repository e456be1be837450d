package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/gate"
	"nod/surfaces"
)

func TestAnApprovalIsClaimedByOneAttempt(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Allow once")
		w.want("web", "allowed owner")
		w.restart()
		w.want("web", "allowed owner") // The first reply may have been lost.
		w.is(w.post(gate.Submission{ID: "web", Claim: "theirs"}), "refused already_claimed")
		w.is(w.post(gate.Submission{ID: "web"}), "refused already_claimed")
		w.pass(w.cfg.ApprovalTTL)
		w.want("web", "refused already_claimed")
		w.asks("deploy", "web") // The same call under a new id has no approval.
	})
}

func TestWithNoClaimAllowedIsAnsweredOnceEvenWhenTheStoresReplyIsLost(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Allow once")
		w.store.set(func() { w.store.next = lostReply })
		w.is(w.post(gate.Submission{ID: "web"}), "allowed owner")
		w.is(w.post(gate.Submission{ID: "web"}), "refused already_claimed")
	})
}

func TestAnIDIsForOneExactCall(t *testing.T) {
	story(t, func(w *world) {
		first := auto.Call{Tool: "deploy", Args: json.RawMessage(`{"a":1,"b":2}`), Cwd: "/work/shop/api"}
		w.calls["c"] = first
		w.want("c", "pending")
		w.pass(gathering)
		w.click(owner, w.sees("deploy"), "Allow once")
		for _, other := range []auto.Call{
			{Tool: "destroy", Args: first.Args},
			{Tool: "deploy", Args: json.RawMessage(`{"a":1.0,"b":2}`)},
			{Tool: "deploy", Args: first.Args, Cwd: "/work/shop"},
		} {
			w.calls["c"] = other
			_, err := w.try(gate.Submission{ID: "c"})
			w.check(errors.Is(err, gate.ErrConflict), "%+v: got %v, want a conflict", other, err)
		}
		w.calls["c"] = auto.Call{Tool: "deploy", Args: json.RawMessage(`{ "b":2, "a":1 }`)}
		w.want("c", "allowed owner")
	})
}

func TestAnUnclaimedApprovalExpiresAndItsCardSaysSo(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Allow once")
		w.pass(w.cfg.ApprovalTTL + time.Second)
		w.sees("Allowed once by dev, but never run")
		w.want("web", "refused expired")
	})
}

func TestExpiryNeedsNoTimerAndIsNoDenial(t *testing.T) {
	story(t, func(w *world) {
		w.pass(100 * time.Millisecond) // The deadline now falls between two sweeps.
		card := w.asks("deploy", "web")
		w.pass(w.cfg.CardTTL - gathering)
		answer := w.click(owner, card, "Allow once")
		w.check(strings.Contains(answer, "Expired"), "the late click was told %q", answer)
		w.want("web", "refused expired")
		w.check(w.sees("Expired").Buttons == nil, "the expired card kept its buttons")

		w.judge.think(askedFor, false)
		w.want(w.submit("deploy", "api"), "allowed authorized")
		w.check(len(w.judge.asked()[1].Evidence.Decisions) == 0, "the judge was shown an expiry as a decision")
	})
}

func TestADenyRuleIsCheckedAgainAtTheClaim(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "web"), "Allow once")
		w.cfg.Policy.Rules = []auto.Rule{{Tool: "deploy", Action: "deny"}}
		w.restart()
		w.want("web", "refused rule")
		w.sees("never run: a deny rule")
	})
}

func TestWhatTakesBackAnUnclaimedApproval(t *testing.T) {
	for name, tc := range map[string]struct {
		act  func(w *world, card message)
		want string
	}{
		"a denial": {func(w *world, card message) { w.click(owner, card, "Deny") }, "pending"},
		"mode ask": {func(w *world, _ message) { w.say("mode ask") }, "pending"},
		"stop":     {func(w *world, _ message) { w.say("stop") }, "refused cancelled"},
		"new":      {func(w *world, _ message) { w.say("/new") }, "refused cancelled"},
		"revoke":   {func(w *world, _ message) { w.say("revoke") }, "allowed authorized"},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				card := w.asks("deploy", "web")
				w.judge.think(askedFor, false)
				early := w.submit("deploy", "api")
				tc.act(w, card)
				w.want(early, tc.want)
			})
		})
	}
}

func TestADenialLeavesWhatThePersonAllowed(t *testing.T) {
	story(t, func(w *world) {
		web, api := w.asks("deploy", "web"), w.asks("deploy", "api")
		w.click(owner, web, "Allow once")
		w.click(owner, api, "Deny")
		w.want("web", "allowed owner")
	})
}

func TestWhatEndsAGrant(t *testing.T) {
	for name, end := range map[string]func(w *world, other message){
		"a denial": func(w *world, other message) { w.click(owner, other, "Deny") },
		"revoke":   func(w *world, _ message) { w.say("revoke") },
		"new":      func(w *world, _ message) { w.say("new") },
		"time":     func(w *world, _ message) { w.pass(w.cfg.GrantTTL); w.say("back") },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, func(w *world) {
				card, other := w.asks("deploy", "web"), w.asks("deploy", "db")
				w.click(owner, card, "Allow for session")
				w.want(w.submit("deploy", "api"), "allowed grant")
				w.want("db", "pending") // A grant settles no other card.
				end(w, other)
				w.asks("deploy", "docs")
			})
		})
	}
}

func TestAMadeUpButtonGivesNoGrantThatTheCardLeftOut(t *testing.T) {
	story(t, func(w *world) {
		card := w.asks("billing.pay_invoice", "INV-1")
		w.check(card.data("Allow for session") == "", "a payment's card offers a grant")
		_, err := w.tryClick(owner, card, strings.TrimSuffix(card.data("Allow once"), "o")+"s")
		w.must(err)
		w.want("INV-1", "pending")
	})
}

func TestOnlyTodaysOwnerAndDelegatesDecide(t *testing.T) {
	story(t, func(w *world) {
		web, api := w.asks("deploy", "web"), w.asks("deploy", "api")
		for _, who := range []string{stranger, rival} {
			w.click(who, web, "Allow once")
			w.click(who, web, "Deny")
			w.want("web", "pending")
		}
		w.click(delegate, web, "Allow once")
		w.want("web", "allowed owner")
		w.sees("Allowed once by " + delegate)

		w.cfg.Owners = w.cfg.Owners[1:]
		w.restart()
		w.click(owner, api, "Allow once")
		w.click(rival, api, "Allow once")
		w.want("api", "pending")
	})
}

func TestAStaleVerdictIsJudgedOnceMoreAndThenAsks(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(askedFor, true)
		w.submit("deploy", "web")
		for _, words := range []string{"use the new build", "and be quick"} {
			w.tell(words)
			w.store.set(func() { w.store.next = lostReply })
			held, ok := w.judge.take(0)
			w.check(ok, "the judge was not asked")
			held.answer <- askedFor
			w.pass(0)
			w.want("web", "pending")
		}
		w.pass(gathering)
		w.sees("kept changing")
		w.check(len(w.judge.asked()) == 2, "the judge was asked %d times", len(w.judge.asked()))
	})
}

func TestACallThatAskedIsNotJudgedAgainBeforeTheOwnerWrites(t *testing.T) {
	story(t, func(w *world) {
		w.asks("deploy", "web")
		w.judge.think(askedFor, false)
		w.asks("deploy", "web")
		w.tell("Deploy web")
		w.want(w.submit("deploy", "web"), "allowed authorized")
	})
}

func TestJudgingThatDiedWithItsProcessGetsACard(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(askedFor, true)
		w.submit("deploy", "web")
		w.restart()
		w.pass(30 * time.Second)
		w.sees("interrupted")
		w.want("web", "pending")
	})
}

func TestAbandonAfterCountsOnlyUnpolledTimeWhileNodIsUp(t *testing.T) {
	story(t, func(w *world) {
		w.calls["c"] = auto.Call{Tool: "deploy"}
		w.is(w.post(gate.Submission{ID: "c", AbandonAfter: 4 * time.Second, Wait: 20 * time.Second}), "pending")
		w.kill()
		w.pass(30 * time.Second)
		w.start()
		w.pass(3 * time.Second)
		w.want("c", "pending")
		w.pass(6 * time.Second)
		w.sees("Cancelled")
		w.want("c", "refused cancelled")
	}, func(c *gate.Config) { c.CardTTL = time.Hour })
}

func TestAClosedConnectionWithdrawsAndClaimsNothing(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(askedFor, true)
		w.calls["c"] = auto.Call{Tool: "deploy"}
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		o, err := w.gate.Submit(ctx, host, "s", gate.Submission{ID: "c", Call: w.calls["c"], Wait: time.Minute})
		w.must(err)
		w.is(o, "pending")
		held, _ := w.judge.take(0)
		held.answer <- askedFor
		w.pass(0)
		w.want("c", "allowed authorized")
	})
}

func TestAReadIsOneCommitAndTheRecordStaysSmall(t *testing.T) {
	story(t, func(w *world) {
		size := func() (n int) {
			for _, r := range w.store.records {
				n += len(r.Data)
			}
			return n
		}
		before, commits := size(), w.store.commits
		for i := range 200 {
			id := fmt.Sprint(i)
			w.calls[id] = auto.Call{Tool: "read", Args: json.RawMessage(`{"path":"a.go"}`)}
			w.want(id, "allowed read")
			w.want(id, "allowed read")
		}
		w.check(w.store.commits-commits == 200, "200 reads and their polls took %d commits", w.store.commits-commits)
		w.check(size()-before < 300, "the records grew by %d bytes", size()-before)
	})
}

func TestReadOnlyIsBelievedOnlyFromAHost(t *testing.T) {
	story(t, func(w *world) {
		s := gate.Submission{ID: "a", Call: auto.Call{Tool: "crm.lookup", ReadOnly: true}}
		o, err := w.gate.Submit(context.Background(), gate.Caller{}, "s", s)
		w.must(err)
		w.is(o, "pending")
		w.calls["b"] = s.Call
		w.want("b", "allowed read")
	})
}

func TestATiedTokenReachesNoOtherOwner(t *testing.T) {
	story(t, func(w *world) {
		ctx, tied := context.Background(), gate.Caller{Owner: "ops", Host: true}
		w.asks("deploy", "web")
		_, open := w.gate.Open(ctx, tied, "s", gate.SessionOptions{})
		_, create := w.gate.Open(ctx, tied, "new", gate.SessionOptions{Owner: new("dev")})
		_, get := w.gate.Session(ctx, tied, "s")
		_, submit := w.gate.Submit(ctx, tied, "s", gate.Submission{ID: "web", Call: w.calls["web"]})
		_, withdraw := w.gate.Withdraw(ctx, tied, "s", "web")
		_, audit := w.gate.Audit(ctx, tied, "s", "", 10)
		record := w.gate.Record(ctx, tied, "s", gate.Event{Type: "owner", Text: "Deploy"})
		for i, err := range []error{open, create, get, submit, withdraw, audit, record, w.gate.Heartbeat(ctx, tied, owner)} {
			w.check(errors.Is(err, gate.ErrForbidden), "request %d: got %v", i, err)
		}
		page, err := w.gate.Sessions(ctx, tied, "", 10)
		w.must(err)
		w.check(len(page.Items) == 0, "it listed %v", page.Items)
	})
}

func TestARecordFromANewerVersionIsLeftAlone(t *testing.T) {
	story(t, func(w *world) {
		w.store.set(func() {
			for key, r := range w.store.records {
				if strings.HasPrefix(key, "session/") {
					r.Data = []byte(strings.Replace(string(r.Data), `"format":2`, `"format":3`, 1))
					r.Revision = "by the newer version"
				}
			}
		})
		commits := w.store.commits
		w.calls["c"] = auto.Call{Tool: "read", Args: json.RawMessage(`{"path":"a.go"}`)}
		_, err := w.try(gate.Submission{ID: "c"})
		w.check(err != nil && strings.Contains(err.Error(), "upgrade nod") && w.store.commits == commits, "got %v", err)
	})
}

func TestACardOutlastsAPlatformOutageAndARestart(t *testing.T) {
	story(t, func(w *world) {
		w.chat.fail(errGone)
		w.submit("deploy", "web")
		w.pass(20 * time.Second)
		w.restart()
		w.chat.fail(nil)
		w.pass(10 * time.Second)
		card := w.sees("deploy")

		w.chat.fail(errGone)
		w.click(owner, card, "Deny")
		w.pass(time.Minute)
		w.chat.fail(nil)
		w.pass(10 * time.Second)
		w.sees("Denied by dev")
	})
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	story(t, func(w *world) {
		w.chat.fail(surfaces.RateLimitError{RetryAfter: 30 * time.Second})
		w.submit("deploy", "web")
		w.submit("deploy", "api")
		w.chat.fail(nil)
		w.pass(28 * time.Second)
		w.check(w.chat.tried() == 1, "nod tried %d times within the wait", w.chat.tried())
		w.pass(3 * time.Second)
		w.check(w.sees("web").id == "0" && w.sees("api").id == "1", "the cards changed places")
	})
}

func TestACardThatCannotBeDeliveredRefusesItsCall(t *testing.T) {
	story(t, func(w *world) {
		w.chat.fail(fmt.Errorf("the bot was blocked: %w", surfaces.ErrPermanent))
		o := w.want(w.submit("deploy", "web"), "refused undeliverable")
		w.check(strings.Contains(o.Message, "the bot was blocked"), "the agent was told %q", o.Message)

		w.chat.fail(errGone)
		w.submit("deploy", "api")
		w.pass(w.cfg.CardTTL)
		w.want("api", "refused undeliverable")
	})
}

func TestRepeatingACallGetsNoGrantThatItsFirstCardWithheld(t *testing.T) {
	story(t, func(w *world) {
		w.judge.think(leaks, false)
		for range 2 {
			w.check(w.asks("deploy", "web").data("Allow for session") == "", "the card offers a grant")
		}
	})
}

func TestAVerdictThatADenialOvertookStillWithholdsTheGrant(t *testing.T) {
	story(t, func(w *world) {
		card := w.asks("deploy", "web")
		w.judge.think(leaks, true)
		w.submit("deploy", "api")
		w.click(owner, card, "Deny")
		held, _ := w.judge.take(0)
		held.answer <- leaks
		w.pass(gathering)
		w.check(w.sees("name: api").data("Allow for session") == "", "the card offers a grant")
	})
}

func TestAReloadedDenyRuleStopsACallThatIsAlreadyWaiting(t *testing.T) {
	story(t, func(w *world) {
		w.calls["c"] = auto.Call{Tool: "deploy"}
		outcome := make(chan gate.Outcome)
		go func() {
			o, _ := w.try(gate.Submission{ID: "c", Wait: time.Minute})
			outcome <- o
		}()
		w.pass(time.Second)
		w.must(w.gate.Reload(context.Background(), []auto.Rule{{Tool: "deploy", Action: "deny"}}, "", w.cfg.Owners, w.cfg.Team))
		w.click(owner, w.sees("deploy"), "Allow once")
		w.is(<-outcome, "refused rule")
	})
}
