package readme

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	// patience bounds a wait for nod, and buildPatience one for a command that may fill an empty
	// build cache on a busy machine. Only a test that fails uses them up.
	patience      = time.Minute
	buildPatience = 9 * time.Minute
	// prompt matches the shell's prompt, which holds the last exit status.
	prompt = `\[status (\d+)\] `
)

var terminalCodes = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]|\r`)

// terminal is a shell in a pseudo-terminal.
type terminal struct {
	t        *testing.T
	keyboard *os.File
	patience time.Duration
	read     int // How much of the screen the user has read.

	mu     sync.Mutex
	output []byte
}

func (u *user) openTerminal() *terminal {
	u.t.Helper()
	shell := exec.Command("bash", "--norc")
	shell.Dir, shell.Env = u.folder, slices.Concat(u.environ, []string{"TERM=xterm", "HISTFILE=", "PS1=[status $?] ", "PROMPT=[status %?] "})
	keyboard, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: 300})
	must(u.t, err)
	term := &terminal{t: u.t, keyboard: keyboard, patience: patience}
	go term.watch()
	u.t.Cleanup(func() {
		_ = shell.Process.Kill() // What it runs then gets a hang-up.
		_ = keyboard.Close()
		_ = shell.Wait()
		if u.t.Failed() {
			u.t.Logf("a terminal showed:\n%s", term.screen())
		}
	})
	term.exits(0)
	for _, line := range u.startUp {
		term.runs(line)
	}
	return term
}

func (term *terminal) watch() {
	for chunk := make([]byte, 4096); ; {
		n, err := term.keyboard.Read(chunk)
		if err != nil {
			return // The shell has ended.
		}
		term.mu.Lock()
		term.output = append(term.output, chunk[:n]...)
		term.mu.Unlock()
	}
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return terminalCodes.ReplaceAllString(string(term.output), "")
}

func (term *terminal) presses(keys string) {
	term.t.Helper()
	_, err := term.keyboard.WriteString(keys)
	must(term.t, err)
}

func (term *terminal) types(line string) {
	term.t.Helper()
	if term.patience = patience; strings.HasPrefix(line, "make ") {
		term.patience = buildPatience
	}
	term.presses(line + "\r")
}

func (term *terminal) until(what string, holds func() bool) {
	term.t.Helper()
	for deadline := time.Now().Add(term.patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// shows reads on to a match and returns its last group. A prompt ends the wait: no more will come.
func (term *terminal) shows(pattern string) (group string) {
	term.t.Helper()
	wanted, ended := regexp.MustCompile(pattern), regexp.MustCompile(`\n.*`+prompt)
	term.until(pattern, func() bool {
		term.t.Helper()
		unread := term.screen()[term.read:]
		at := wanted.FindStringSubmatchIndex(unread)
		if at == nil && ended.MatchString(unread) {
			term.t.Fatalf("the command ended without showing %s", pattern)
		}
		if at != nil {
			group = unread[at[len(at)-2]:at[len(at)-1]]
			term.read += at[1]
		}
		return at != nil
	})
	return group
}

func (term *terminal) exits(status int) {
	term.t.Helper()
	if got := term.shows(prompt); got != strconv.Itoa(status) {
		term.t.Fatalf("exit status %s, want %d", got, status)
	}
}

// runs types a line that must succeed, and returns what the terminal showed meanwhile.
func (term *terminal) runs(line string) string {
	term.t.Helper()
	start := term.read
	term.types(line)
	term.exits(0)
	return term.screen()[start:term.read]
}

func (term *terminal) folder() string {
	term.t.Helper()
	term.types("pwd")
	defer term.exits(0)
	return term.shows(`(?m)^(/.*)\n`)
}

// card waits for a card that shows text, and returns what to type for one of its buttons.
func (term *terminal) card(text, button string) string {
	term.t.Helper()
	return term.shows(`(?s)── Card \d+ ──[^─]*` + regexp.QuoteMeta(text) + `[^─]*?(\d+[a-z]) ` + button)
}
