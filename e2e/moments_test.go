package e2e

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"nod/internal/testkit/fakediscord"
	"nod/internal/testkit/testchat"
)

// isHeldBack waits until the call has a card, or has been cancelled by a stop that was read after it came.
func (c *call) isHeldBack() {
	c.w.t.Helper()
	eventually(c.w.t, "the call to be held back", func() bool {
		o := c.post(0)
		equal(c.w.t, "whether the call ran", o.Status == "allowed", false)
		return o.Reason == "cancelled" || slices.Contains(c.history(), "pending")
	})
}

func TestATakeBackWrittenWhileNodWasStopped(t *testing.T) {
	t.Parallel()
	for name, tell := range map[string]story{
		"stop, for a request from the keyboard": func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			whileStopped(w, "stop")
			s.deleteFile("a.txt").isHeldBack()
		},
		"mode auto, after mode off": func(_ *testing.T, w *world) {
			s := tidyingAfterACard(w)
			w.tell("mode off")
			whileStopped(w, "mode auto")
			s.deleteFile("b.txt").asks("path: b.txt")
		},
		"stop, for an unclaimed approval": func(_ *testing.T, w *world) {
			s, c := tidyingWithACard(w)
			w.chat.click(owner, s.card, "Allow once")
			w.ended(s.card, "Allowed once")
			whileStopped(w, "stop")
			c.isRefused("cancelled")
		},
		"a no to a card, for that tool's grant": func(_ *testing.T, w *world) {
			s := granted(w)
			card := s.deleteFile("/etc/hosts").asks("path: /etc/hosts")
			replyWhileStopped(w, card, "no")
			s.inDoubt()
		},
	} {
		t.Run(name, func(t *testing.T) { onEachPlatform(t, tell) })
	}
}

func TestARevokeThatWaitedForTheStoreComesBeforeAGrant(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s := granted(w)
		w.redis.Stop()
		w.chat.send(owner, "revoke")
		w.nod.prints("A message is held")
		w.redis.Restart()
		w.untilReady()
		s.inDoubt()
	}, onRedis)
}

func (w *world) untilReady() {
	w.nod.waitUntil("nod to be ready", func() bool { return w.request("GET", "/readyz", nil).status == 200 })
}

// sleep stops nod as closing a laptop does, for longer than nod takes for a mere stall.
func (w *world) sleep(meanwhile func()) {
	w.nod.signal(syscall.SIGSTOP)
	meanwhile()
	time.Sleep(6 * time.Second)
	w.nod.signal(syscall.SIGCONT)
}

func TestARevokeWrittenWhileTheLaptopSleptHolds(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s := granted(w)
		w.sleep(func() {
			if discord, is := w.chat.platform.(testchat.Discord); is {
				// As after a real sleep, nothing says that the socket is dead.
				discord.After(fakediscord.Silence, func() { w.chat.send(owner, "revoke") })
			} else {
				unheard(w, func() { w.chat.send(owner, "revoke") })
			}
		})
		s.inDoubt()
	})
}

func TestAnApprovalAsksAgainAfterRedisIsKilled(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		s, c := tidyingWithACard(w)
		w.chat.reply(owner, s.card, "yes")
		w.ended(s.card, "Allowed once")
		w.redis.Restart()
		w.untilReady()
		again := c.asks("store has restarted")
		w.chat.click(owner, s.card, "Allow once")
		c.waits()
		w.chat.click(owner, again, "Allow once")
		c.runs("owner")
	}, onRedis)
}

func TestARestoreBringsBackNoConsentThatMayHaveEnded(t *testing.T) {
	t.Parallel()
	for name, texts := range map[string][2]string{
		"a request": {"status", "stop"}, "mode off": {"mode off", "mode ask"}, "a grant": {"status", "revoke"},
		"mode auto": {"status", "mode ask"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			var s *session
			if name == "a grant" {
				s = granted(w)
			} else {
				s = tidyingAfterACard(w).session
			}
			w.tell(texts[0])
			w.ops("backup", "nod.backup").exits(0)
			w.tell(texts[1])
			w.stop()
			w.ops("restore", "--force", "nod.backup").exits(0)
			w.serve()
			if name == "mode auto" {
				s.ownerSays("Delete a.txt")
			}
			s.inDoubt()
		})
	}
}
