package inbound

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"nod/surfaces"
)

// scene is a queue on a fake clock, and its inbox.
type scene struct {
	surfaces.Inbox // The queue needs no offsets and no reposts.
	t              *testing.T
	queue          *Queue

	mu        sync.Mutex
	downUntil time.Time
	handled   []string
}

func tell(t *testing.T, story func(*scene)) {
	synctest.Test(t, func(t *testing.T) {
		s := &scene{t: t}
		s.queue = Start(t.Context(), Options{Inbox: s, Hearing: new(Hearing), Log: slog.New(slog.DiscardHandler), Sleep: Sleep})
		defer s.queue.Stop()
		story(s)
	})
}

// take lasts as long as what says, if it is a duration.
func (s *scene) take(ctx context.Context, what string) error {
	if d, err := time.ParseDuration(what); err == nil {
		Sleep(ctx, d)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil || time.Now().Before(s.downUntil) {
		return errors.New("the store is down")
	}
	s.handled = append(s.handled, what)
	return nil
}

func (s *scene) Message(ctx context.Context, m surfaces.Message) error { return s.take(ctx, m.Text) }

func (s *scene) Click(ctx context.Context, c surfaces.Click) (string, error) {
	return "Noted.", s.take(ctx, c.Data)
}

func (s *scene) downFor(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.downUntil = time.Now().Add(d)
}

func (s *scene) say(text string) bool {
	return s.queue.Message("home", surfaces.Message{Text: text}, s.Message)
}

func (s *scene) click(data string) *Click { return s.queue.Click("home", surfaces.Click{Data: data}) }

func (s *scene) wantAnswer(c *Click, want string, after time.Duration) {
	s.t.Helper()
	began := time.Now()
	if got, taken := c.Answer(); got != want || taken != (want != TryAgain) || time.Since(began) != after {
		s.t.Errorf("answered %q, %t after %v; want %q after %v", got, taken, time.Since(began), want, after)
	}
}

func (s *scene) wantHandled(want ...string) {
	s.t.Helper()
	time.Sleep(time.Hour)
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.handled, " "); got != strings.Join(want, " ") {
		s.t.Errorf("handled %q, want %q", got, want)
	}
}

func TestClickIsTriedAgainAndThenTurnedAway(t *testing.T) {
	tell(t, func(s *scene) {
		s.downFor(3 * FirstWait)
		s.wantAnswer(s.click("first"), "Noted.", 3*FirstWait)
		s.downFor(3*FirstWait + 1)
		s.wantAnswer(s.click("second"), TryAgain, 3*FirstWait)
		s.wantHandled("first")
	})
}

func TestClickThatWaitsTooLongNeverCounts(t *testing.T) {
	tell(t, func(s *scene) {
		s.say("25s")
		s.wantAnswer(s.click("behind"), TryAgain, clickLife)
		s.wantAnswer(s.click("1m"), TryAgain, clickLife)
		s.wantHandled("25s")
	})
}

func TestClickOutwaitsABriefFailureOfTheMessageBeforeIt(t *testing.T) {
	tell(t, func(s *scene) {
		s.downFor(FirstWait)
		s.say("stop")
		s.wantAnswer(s.click("allow"), "Noted.", FirstWait)
		s.wantHandled("stop", "allow")
	})
}

func TestFullLaneKeepsRoomForEditsAndOtherChats(t *testing.T) {
	tell(t, func(s *scene) {
		want := []string{"elsewhere", "10s"}
		s.say("10s")
		synctest.Wait()
		for i := range MaxLaneItems {
			want = append(want, fmt.Sprint("#", i))
			s.say(fmt.Sprint("#", i))
		}
		if s.say("extra") {
			s.t.Error("a full lane took a message")
		}
		s.wantAnswer(s.click("allow"), TryAgain, 0)
		s.queue.Message("home", surfaces.Message{Text: "edited", Edited: true}, s.Message)
		s.queue.Message("group", surfaces.Message{Text: "elsewhere"}, s.Message)
		s.wantHandled(append(want, "edited")...)
	})
}

func TestStopFinishesWhatIsQuickAndGivesUpTheRest(t *testing.T) {
	tell(t, func(s *scene) {
		s.say("1s")
		s.say("1m")
		waiting, began := s.click("allow"), time.Now()
		if s.queue.Stop(); time.Since(began) != stopGrace {
			s.t.Errorf("stopped after %v", time.Since(began))
		}
		s.wantAnswer(waiting, TryAgain, 0)
		s.wantHandled("1s")
	})
}

func TestNothingOvertakesAMessageThatIsGivenUp(t *testing.T) {
	tell(t, func(s *scene) {
		s.queue.Message("home", surfaces.Message{Text: "stop"}, func(context.Context, surfaces.Message) error { return errors.New("no") })
		s.say("yes")
		waiting := s.click("allow")
		s.queue.Stop()
		s.wantAnswer(waiting, TryAgain, 0)
		s.wantHandled()
	})
}
