package agents

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nod/internal/testkit/faketelegram"
)

// keyPause keeps an agent from taking typed text and the Enter after it for one paste.
const keyPause = 700 * time.Millisecond

// terminal is an agent's own interface, in tmux.
type terminal struct {
	desk
	socket string
}

func (d desk) open(args ...string) terminal {
	t := terminal{d, filepath.Join(d.t.TempDir(), "tmux")}
	d.t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", t.socket, "kill-server").Run() //nolint:noctx // The test's has ended.
		time.Sleep(2 * time.Second)                                   // The agent writes files as it ends.
	})
	d.env = append(d.env, "LANG=C.UTF-8")
	start := []string{"new-session", "-d", "-x", "140", "-y", "50", "env", "-u", "TMUX", "TERM=xterm-256color", d.argv[0]}
	t.tmux(slices.Concat(start, args)...)
	return t
}

func (t terminal) tmux(args ...string) string {
	t.t.Helper()
	output, err := t.world.command(append([]string{"tmux", "-S", t.socket}, args...)...).CombinedOutput()
	if err != nil {
		t.t.Fatalf("tmux %s: %v: %s", args[0], err, output)
	}
	return string(output)
}

func (t terminal) screen() string {
	if t.socket == "" {
		return "(none)"
	}
	return t.tmux("capture-pane", "-p")
}

func (t terminal) press(keys ...string) {
	for _, key := range keys {
		time.Sleep(keyPause)
		t.tmux("send-keys", key)
	}
}

func (t terminal) types(text string) {
	time.Sleep(keyPause)
	t.tmux("send-keys", "-l", text)
	t.press("Enter")
}

func (t terminal) until(what string, holds func() bool) {
	t.t.Helper()
	for end := time.Now().Add(45 * time.Second); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			var chat []string
			for _, m := range t.chat.Messages() {
				chat = append(chat, m.Text)
			}
			t.t.Fatalf("no %s. The screen:\n%s\nThe chat:\n%s", what, t.screen(), strings.Join(chat, "\n--\n"))
		}
	}
}

func (t terminal) shows(text string) {
	t.t.Helper()
	t.until(text+" on the screen", func() bool { return strings.Contains(t.screen(), text) })
}

func (t terminal) hears(text string) {
	t.t.Helper()
	t.until(text+" for the model", func() bool { return strings.Contains(t.model.lastHeard(), text) })
}

// phone waits for a message in the chat that holds all the parts.
func (t terminal) phone(parts ...string) faketelegram.Message {
	t.t.Helper()
	t.until(strings.Join(parts, ", ")+" in the chat", func() bool {
		return slices.ContainsFunc(t.chat.Messages(), holding(parts...))
	})
	return t.onPhone(parts...)
}
