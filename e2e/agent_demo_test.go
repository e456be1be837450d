package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// startDemo runs `nod demo`, which is all that `make demo` does after the build, with no setting.
func startDemo(t *testing.T) (term terminal, temp string) {
	t.Helper()
	w := emptyWorld(t)
	keyboard, tty, err := pty.Open()
	must(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	p := command(t, w.folder, map[string]string{"TMPDIR": w.home}, binary, "demo")
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, tty, tty
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	go func() { _, _ = io.Copy(&p.stdout, keyboard) }() // It ends with an error when nod does.
	p.start()
	must(t, tty.Close())
	return terminal{p, keyboard}, w.home
}

func leavesNothing(t *testing.T, temp string) {
	t.Helper()
	left, err := os.ReadDir(temp)
	must(t, err)
	equal(t, "files left behind", len(left), 0)
}

func TestDemoTakesANewcomerThrough(t *testing.T) {
	term, temp := startDemo(t)
	term.prints("The agent and the judge are scripted")
	folder := term.finds(`The files are in (.*)\.\n`)
	goesOn := func(line string) {
		term.prints("Press Enter to send: " + line)
		term.types("")
	}
	answers := func(card int, label string) {
		term.types(term.finds(fmt.Sprintf(`(%d[a-z]) %s`, card, label)))
	}

	term.prints("Press Enter")
	equal(t, "the file is on disk", exists(t, folder+"/notes/old-notes.txt"), true)
	term.types("Write me a poem")
	term.prints("I am scripted")
	goesOn("Delete old-notes.txt")
	term.prints("Files in notes now: todo.txt\n")
	equal(t, "the file is on disk", exists(t, folder+"/notes/old-notes.txt"), false)

	goesOn("Pay invoice")
	answers(1, "Allow once")
	term.prints("Files in bills now: INV-11.paid")

	goesOn("Delete draft-1")
	answers(2, "Deny")
	term.prints("Files in drafts now: draft-10\n")

	goesOn("Can you free")
	goesOn("yeah go ahead")
	term.prints("Card 3")
	term.types("stop")
	term.prints("Files in logs now: thesis.pdf\n")

	goesOn("Delete a.txt")
	goesOn("ok, continue")
	answers(5, "Allow all")

	term.prints("Press Enter to give it a task")
	term.types("")
	answers(6, "30 minutes")
	answers(7, "Approve plan")
	answers(8, "Allow work here")
	term.prints("Push to ")
	answers(9, "Allow once")
	goesOn("#10 Note the fix")
	term.exits(0)
	eventually(t, "the last words", func() bool { return strings.Contains(term.output(), "That is the tour") })
	contains(t, term.output(), "Files in outage now: none")
	contains(t, term.output(), "Files in shop now: CHANGELOG.md, session.go, session_test.go")
	equal(t, "notices", strings.Count(term.output(), "Paused: the judge is down"), 1)
	leavesNothing(t, temp)
}

func TestDemoCanBeLeft(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"interrupt": "\x03", "end of input": "\x04"} {
		t.Run(name, func(t *testing.T) {
			term, temp := startDemo(t)
			term.prints("Press Enter")
			term.presses(key)
			term.exits(0)
			leavesNothing(t, temp)
		})
	}
}
