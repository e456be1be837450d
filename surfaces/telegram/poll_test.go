package telegram

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nod/internal/testkit/faketelegram"
	"nod/surfaces"
)

const offsetName = "telegram:4242"

func (s *scene) wantMessages(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if m := next(s.t, s.messages); m.Text != text {
			s.t.Fatalf("got message %q, want %q", m.Text, text)
		}
	}
	s.tg.WaitHandled()
	if len(s.messages) > 0 {
		s.t.Errorf("one message too many: %+v", <-s.messages)
	}
}

func TestAnUnhandledMessageIsLeftForTheNextRun(t *testing.T) {
	s := newScene(t)
	stop := s.start()
	s.home.Send(owner, "one")
	s.wantMessages("one")
	s.down.Store(true)
	s.home.Send(owner, "two")
	next(t, s.waits)
	next(t, s.waits)
	stop()

	s.down.Store(false)
	s.start()
	s.wantMessages("two")
}

func TestAnotherChatsProgressConfirmsNoUnhandledMessage(t *testing.T) {
	s := newScene(t)
	s.failIn.Store("telegram:1001")
	s.home.Send(owner, "stuck")
	s.tg.Chat("telegram:1002").Send(1002, "elsewhere")
	stop := s.start()
	next(t, s.messages)
	s.tg.WaitRequests("getUpdates", 3)
	stop()

	s.failIn.Store("")
	s.start()
	if texts := next(t, s.messages).Text + next(t, s.messages).Text; !strings.Contains(texts, "stuck") {
		t.Errorf("the next run got %q", texts)
	}
}

func TestTheSavedOffsetSkipsWhatWasHandledButNotConfirmed(t *testing.T) {
	s := newScene(t)
	handled := s.home.Send(owner, "one")
	s.offsets.Store(offsetName, encode(offset{Next: int64(handled.ID) + 1, Unix: time.Now().Unix()}))
	last := s.home.Send(owner, "two")
	stop := s.start()
	s.wantMessages("two")
	stop()
	if saved, _ := s.offsets.Load(offsetName); !strings.Contains(saved.(string), fmt.Sprint(last.ID+1)) {
		t.Errorf("saved %v after update %d", saved, last.ID)
	}
}

func TestAnOldOffsetSwallowsNothingAfterIDsRestart(t *testing.T) {
	s := newScene(t)
	s.offsets.Store(offsetName, encode(offset{Next: 900_000, Unix: time.Now().AddDate(0, 0, -8).Unix()}))
	s.tg.RestartIDs(5)
	s.home.Send(owner, "one")
	s.start()
	s.wantMessages("one")
	s.home.Send(owner, "two")
	s.wantMessages("two")
}

func TestTroubleAtStartIsRetriedWithGrowingWaits(t *testing.T) {
	s := newScene(t)
	s.tg.Fail("getMe", 8, faketelegram.BadGateway)
	s.tg.Fail("setMyCommands", faketelegram.Always, faketelegram.BadGateway)
	s.tg.Fail("getUpdates", 1, faketelegram.Failure{Code: 429, Description: "Too Many Requests", RetryAfter: 40})
	s.home.Send(owner, "hi")
	s.start()
	s.wantMessages("hi")
	for _, want := range []time.Duration{250, 500, 1000, 2000, 4000, 8000, 16000, 30000, 40000} {
		if got := next(t, s.waits); got != want*time.Millisecond {
			t.Errorf("waited %s, want %d ms", got, want)
		}
	}
	if n := strings.Count(s.logs(), "getMe: HTTP 502"); n != 1 {
		t.Errorf("the same trouble was logged %d times", n)
	}
}

func TestRunWaitsForTheSavedOffset(t *testing.T) {
	s := newScene(t)
	s.down.Store(true)
	s.home.Send(owner, "hi")
	s.start()
	s.tg.WaitRequests("getMe", 2)
	if polls := s.tg.Requests("getUpdates"); len(polls) != 0 {
		t.Errorf("polled without the offset: %v", polls)
	}
	s.down.Store(false)
	s.wantMessages("hi")
}

func TestAConflictIsExplainedAndOutlasted(t *testing.T) {
	s := newScene(t)
	s.tg.Fail("getUpdates", 3, faketelegram.WebhookSet)
	s.home.Send(owner, "hi")
	s.start()
	s.wantMessages("hi")
	if !strings.Contains(s.logs(), "another program polls") {
		t.Errorf("log: %s", s.logs())
	}
}

func TestARejectedTokenIsExplainedAndOutlasted(t *testing.T) {
	s := newScene(t)
	s.tg.Fail("getUpdates", 2, faketelegram.Unauthorized)
	s.home.Send(owner, "hi")
	s.start()
	s.wantMessages("hi")
	if strings.Count(s.logs(), "BotFather") != 1 {
		t.Errorf("logged %s", s.logs())
	}
}

func TestNothingCountsAsHeardWhileAMessageFromBeforeWaits(t *testing.T) {
	s := newScene(t)
	s.failIn.Store("telegram:1001")
	s.home.Send(owner, "revoke")
	s.start()
	s.tg.WaitRequests("getUpdates", 2)
	if since := s.HeardSince(); !since.IsZero() {
		t.Errorf("heard since %v", since)
	}
}

// Some stand-ins for Telegram hand each update out once, never hold a poll open, answer with
// null, and date what the bot sends in milliseconds.
func TestALooseServer(t *testing.T) {
	var updates atomic.Value
	updates.Store("[]")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var result any = "null"
		switch path.Base(r.URL.Path) {
		case "getMe":
			result = `{"id":666,"username":"LooseBot"}`
		case "sendMessage":
			result = `{"message_id":3,"date":1800000000500,"chat":{"id":1}}`
		case "getUpdates":
			result = updates.Swap("[]")
		}
		_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
	}))
	t.Cleanup(server.Close)
	s := sceneAt(t, "sample-token", server.URL+"/")
	if posted := s.post("telegram:1", approval("ls")); posted != (surfaces.Posted{ID: "3", At: time.UnixMilli(1_800_000_000_500)}) {
		t.Errorf("posted %+v", posted)
	}
	s.edit("telegram:1", "3", note("Denied"))

	s.start()
	next(t, s.waits) // An empty poll is followed by a pause.
	s.down.Store(true)
	updates.Store(`[{"update_id":1,"message":{"message_id":4,"date":1,"from":{"id":1},"chat":{"id":1},"text":"hi"}}]`)
	for !strings.Contains(s.logs(), "held") {
		next(t, s.waits)
	}
	s.down.Store(false)
	if m := next(t, s.messages); m.Text != "hi" {
		t.Errorf("got %+v", m)
	}
}
