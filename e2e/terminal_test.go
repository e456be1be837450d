package e2e

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"nod/internal/testkit/faketelegram"
)

// terminal is a person at the pseudo-terminal in which nod runs.
type terminal struct {
	*process
	keyboard *os.File
}

// serveInTerminal starts nod in a terminal. All that it shows goes to the process's stdout.
func (w *world) serveInTerminal() terminal {
	w.t.Helper()
	keyboard, tty, err := pty.Open()
	must(w.t, err)
	w.t.Cleanup(func() { _ = keyboard.Close() })
	must(w.t, pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80}))

	p := w.serveCommand()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, tty, tty
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	go func() { _, _ = io.Copy(&p.stdout, keyboard) }() // It ends with an error when nod does.
	w.launch(p)
	must(w.t, tty.Close())
	return terminal{p, keyboard}
}

func (t terminal) types(line string) {
	t.t.Helper()
	t.presses(line + "\r")
}

func (t terminal) presses(keys string) {
	t.t.Helper()
	_, err := t.keyboard.WriteString(keys)
	must(t.t, err)
}

// allowCode waits for a card that shows text, and returns what to type for Allow once.
func (t terminal) allowCode(text string) string {
	t.t.Helper()
	return t.finds(`(?s)── Card \d+ ──[^─]*` + regexp.QuoteMeta(text) + `[^─]*?(\d+[a-z]) Allow once`)
}

func TestNewcomerFollowsTheWelcome(t *testing.T) {
	w := emptyWorld(t)
	writeFile(t, w.folder, "only-in-the-listing.md", "")
	term := w.serveInTerminal()

	term.types(term.finds(`(run .*?) +a read runs by itself`))
	term.prints("only-in-the-listing.md")
	lacks(t, term.output(), "Card")

	remove := term.finds(`(run .*?) +a delete gets a card`)
	words := strings.Fields(remove)
	file := writeFile(t, w.folder, words[len(words)-1], "")
	term.types(remove)
	code := term.allowCode(strings.TrimPrefix(remove, "run "))
	equal(t, "the file exists", exists(t, file), true)
	term.types(code)
	term.prints("Card 1: Allowed once")
	eventually(t, "the file to go", func() bool { return !exists(t, file) })

	term.types("help")
	term.prints("run COMMAND")
	term.presses("\x03")
	term.exits(0)
}

func TestNewcomerTriesAnotherTerminal(t *testing.T) {
	w := emptyWorld(t)
	term := w.serveInTerminal()
	line := term.finds(`another terminal:\n +(.*)\n`)
	dir, words := t.TempDir(), strings.Fields(line)
	file := writeFile(t, dir, words[len(words)-1], "")

	other := command(t, dir, map[string]string{"HOME": w.home}, "/bin/sh", "-c", line).start()
	other.prints("in the terminal where nod is running")
	term.types(term.allowCode("rm "))
	other.exits(0)
	equal(t, "the file exists", exists(t, file), false)
}

func TestTerminalLogsNeverBreakIntoACard(t *testing.T) {
	const cards = 10
	w := prepare(t, setting("NOD_CONSOLE", "true"), setting("NOD_MODE", "ask"))
	// Each card that Telegram refuses is logged while the next ones are printed.
	w.telegram().Fail("sendMessage", faketelegram.Always, faketelegram.Blocked)
	term := w.serveInTerminal()
	for n := range cards {
		w.open(fmt.Sprint("tidy-", n), "").shell(strings.Repeat(fmt.Sprintf("touch %d.txt\n", n), 40)).waits()
	}
	whole := regexp.MustCompile(`(?s)── Card \d+ ──.*?your words"\.\n`)
	term.waitUntil("every card and its log line", func() bool {
		screen := term.output()
		return len(whole.FindAllString(screen, -1)) == cards && strings.Count(screen, "blocked by the user") == cards
	})
	for _, card := range whole.FindAllString(term.output(), -1) {
		lacks(t, card, "level=", "blocked")
	}
}

func TestTerminalWithNoInputCannotTakeACard(t *testing.T) {
	w := emptyWorld(t)
	w.serve()
	s := w.open("tidy", "Tidy up")
	s.shell("ls").runs("read")
	contains(t, s.deleteFile("report.txt").isRefused("undeliverable").Message, "standard input is closed")
}

func TestTerminalClosedUnderACardRefusesIt(t *testing.T) {
	w := emptyWorld(t)
	term := w.serveInTerminal()
	c := w.open("tidy", "Tidy up").deleteFile("report.txt").waits()
	term.allowCode("report.txt")
	term.presses("\x04")
	c.isRefused("undeliverable")
}

func TestTerminalShowsAPendingCardAgainAfterARestart(t *testing.T) {
	w := emptyWorld(t)
	term := w.serveInTerminal()
	c := w.open("tidy", "Tidy up").deleteFile("report.txt").waits()
	term.allowCode("report.txt")
	term.types("status") // Its answer comes after the card is on record as shown.
	term.prints("1 waiting")
	term.kill()

	term = w.serveInTerminal()
	code := term.allowCode("report.txt")
	c.waits()
	term.types(code)
	c.runs("owner")
}

func TestTerminalSaysWhichCardFromBeforeARestartHasEnded(t *testing.T) {
	w := prepare(t, settingsFile("console: true"))
	term := w.serveInTerminal()
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	term.allowCode("report.txt")
	term.types("status") // Its answer comes after the card is on record as shown.
	term.prints("1 waiting")
	term.kill()
	w.chat.press(owner, card, "Deny")

	// Whether or not the card is shown again first, its ending must say which it is.
	term = w.serveInTerminal()
	c.isRefused("denied")
	term.types("status")
	// A card that ends before this terminal has shown it again is not shown at all.
	shown := term.finds(`(?s)Type here:(.*)tidy: mode auto, 0 waiting`)
	before, _, ended := strings.Cut(shown, "Denied by")
	equal(t, "the ending names its call", !ended || strings.Contains(before, "report.txt"), true)
}

func TestTerminalBesideAChatTakesTheFirstAnswer(t *testing.T) {
	w := prepare(t, settingsFile("console: true"))
	term := w.serveInTerminal()
	s := w.open("tidy", "Tidy up")

	a := s.deleteFile("a.txt")
	card := a.asks("path: a.txt")
	term.types(term.allowCode("path: a.txt"))
	w.ended(card, "Allowed once by the terminal")
	contains(t, w.chat.click(owner, card, "Deny"), "has ended")
	a.runs("owner")

	b := s.deleteFile("b.txt")
	card = b.asks("path: b.txt")
	late := term.allowCode("path: b.txt")
	w.chat.click(owner, card, "Deny")
	term.prints("Card 2: Denied by " + w.chat.account(owner))
	term.types(late)
	term.prints("has ended")
	b.isRefused("denied")
}
