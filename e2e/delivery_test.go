package e2e

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"nod/internal/testkit/testchat"
)

func TestDelivery(t *testing.T) {
	share(t, []story{
		droppedSocketLosesNoCard,
		redeliveryDecidesNothingTwice,
		passingFaultsDelayACard,
		blockedBotMakesACardUndeliverable,
		threadKeepsItsCardsAndNotices, // Last, since it leaves nod probing the judge.
	})
}

func droppedSocketLosesNoCard(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	before, after := s.deleteFile("a.txt"), s.deleteFile("b.txt")
	card := before.asks("path: a.txt")
	w.chat.platform.Drop()
	w.chat.press(owner, card, "Allow once")
	after.runsOnceAllowed("path: b.txt")
	before.runs("owner")
	equal(t, "the call's history", strings.Join(before.history(), " "), "pending approved claimed")
	w.cardsPosted(2)
}

func redeliveryDecidesNothingTwice(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	first, second := s.deleteFile("a.txt"), s.deleteFile("b.txt")
	first.asks("path: a.txt")
	w.chat.pass(readingTime)
	yes := w.chat.send(owner, "yes")
	first.runs("owner")
	card := second.asks("path: b.txt")
	yes.Redeliver()
	w.chat.room.WaitHandled()
	second.waits()

	click := w.chat.press(owner, card, "Allow for session")
	second.runs("owner")
	w.tell("revoke")
	click.Redeliver()
	contains(t, w.tell("grants"), "Grants: 0")
	equal(t, "the call's history", strings.Join(second.history(), " "), "pending approved claimed")
	w.cardsPosted(2)
}

func passingFaultsDelayACard(t *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	for _, fault := range []testchat.Fault{testchat.TooManyRequests, testchat.BadGateway} {
		w.chat.platform.Fail(testchat.Post, 1, fault)
		w.chat.platform.Fail(testchat.Edit, 1, fault)
		path, began := fmt.Sprint(fault, ".txt"), time.Now()
		c := s.deleteFile(path)
		c.asks(path)
		if waited := time.Since(began); fault == testchat.TooManyRequests && waited < testchat.RetryAfter {
			t.Errorf("posted after %v, sooner than the platform asked", waited)
		}
		c.runsOnceAllowed(path)
	}
	w.cardsPosted(2)
}

func blockedBotMakesACardUndeliverable(t *testing.T, w *world) {
	p, s := w.chat.platform, w.open("tidy", "Tidy up")
	before := len(p.Sent(testchat.Post))
	p.Fail(testchat.Post, 1, testchat.Blocked)
	blocked := s.deleteFile("report.txt")
	cause := map[string]string{"telegram": "blocked by the user", "slack": "not_in_channel", "discord": "Cannot send messages to this user"}
	contains(t, blocked.isRefused("undeliverable").Message, cause[p.Name()])
	equal(t, "attempts", len(p.Sent(testchat.Post))-before, 1)

	s.deleteFile("report.txt").runsOnceAllowed("path: report.txt")
	blocked.isRefused("undeliverable")
}

func threadKeepsItsCardsAndNotices(t *testing.T, w *world) {
	home := w.chat
	w.useChat(home.thread())
	w.tell(w.chat.mention() + " Tidy up")
	s := w.chatSession()
	s.deleteFile("report.txt").runsOnceAllowed("path: report.txt")
	s.pause()
	contains(t, w.tell(w.chat.mention()+" ok, continue"), "Resumed")
	equal(t, "messages outside the thread", len(home.messages()), 0)
}

// startOnAll runs a nod with an owner on each platform, and returns the world as each sees it.
func startOnAll(t *testing.T, options ...option) (views []*world) {
	host := prepare(t, options...)
	var homes []chat
	var owners []string
	for _, platform := range platforms {
		home := host.join(platform)
		homes, owners = append(homes, home), append(owners, home.account(owner))
	}
	host.env["NOD_OWNERS"] = strings.Join(owners, ",")
	host.serve()
	for _, home := range homes {
		w := *host
		w.suffix = "-" + home.platform.Name()
		w.useChat(home)
		views = append(views, &w)
	}
	return views
}

func TestRevokedTokenLeavesTheOtherPlatformsRunning(t *testing.T) {
	t.Parallel()
	for i, platform := range platforms {
		t.Run(platform, func(t *testing.T) {
			views := startOnAll(t)
			revoked := views[i]
			revoked.tell("help")
			revoked.chat.platform.Revoke()
			revoked.nod.finds(`(?i)(cannot receive from )` + platform + `.*token was rejected`)
			for _, w := range views {
				if c := w.open("tidy", "Tidy up").deleteFile("report.txt"); w == revoked {
					c.isRefused("undeliverable")
				} else {
					c.runsOnceAllowed("path: report.txt")
				}
			}
			lacks(t, revoked.nod.output(), revoked.chat.platform.Tokens()...)
		})
	}
}

func TestRateLimitedPlatformHoldsUpNoOther(t *testing.T) {
	views := startOnAll(t)
	for n, slow := range views {
		slow.chat.platform.Fail(testchat.Post, testchat.Always, testchat.TooManyRequests)
		path := fmt.Sprint(n, ".txt")
		held := slow.open("slow", "Tidy up").deleteFile("held-" + path).waits()
		views[(n+1)%len(views)].open("quick", "Tidy up").deleteFile(path).runsOnceAllowed("path: " + path)
		slow.chat.platform.Fail(testchat.Post, 0, testchat.TooManyRequests)
		held.runsOnceAllowed("path: held-" + path)
	}
}

// valve passes connections on to a server, and holds back what they send while it is locked.
type valve struct{ sync.RWMutex }

type heldWriter struct {
	io.Writer
	valve *valve
}

func (h heldWriter) Write(p []byte) (int, error) {
	h.valve.RLock()
	defer h.valve.RUnlock()
	return h.Writer.Write(p)
}

// before returns the address at which the valve stands before a server.
func (v *valve) before(t *testing.T, server string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pipe := func(to io.Writer, from, other net.Conn) {
		_, _ = io.Copy(to, from) // It ends when either side hangs up.
		_ = other.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := net.Dial("tcp", server)
			if err != nil {
				_ = client.Close()
				continue
			}
			go pipe(heldWriter{upstream, v}, client, upstream)
			go pipe(client, upstream, client)
		}
	}()
	return listener.Addr().String()
}

func TestClickIsAcknowledgedInTimeWhileTheStoreIsSlow(t *testing.T) {
	var store valve
	views := startOnAll(t, onRedis, func(w *world) { w.env["REDIS_URL"] = "redis://" + store.before(t, w.redis.Addr()) })
	var calls []*call
	var cards []message
	for _, w := range views {
		w.tell("help") // It is connected.
		c := w.open("tidy", "Tidy up").deleteFile("report.txt")
		calls, cards = append(calls, c), append(cards, c.asks("path: report.txt"))
	}

	store.Lock()
	open := sync.OnceFunc(store.Unlock)
	defer open()
	var clicks []testchat.Click
	began := time.Now()
	for i, w := range views {
		w.chat.send(owner, "status") // The click is stuck behind this, too.
		clicks = append(clicks, w.chat.press(owner, cards[i], "Allow once"))
	}
	for _, click := range clicks {
		click.WaitAcknowledged()
	}
	if waited := time.Since(began); waited > 3*time.Second {
		t.Errorf("acknowledged after %v", waited)
	}
	open()
	for i, c := range calls {
		c.runs("owner")
		c.w.ended(cards[i], "Allowed once")
	}
}
