package agents

import (
	"strings"
	"testing"
	"time"
)

func claudeInTerminal(t *testing.T, mode string) terminal {
	d := realAgents[0].sit(t, false)
	d.env = append(d.env, "ANTHROPIC_API_KEY=", "ANTHROPIC_AUTH_TOKEN=dummy", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false")
	d.write(d.home+"/.claude.json", encode(object{
		"hasCompletedOnboarding": true, "projects": object{d.project: object{"hasTrustDialogAccepted": true}},
	}))
	d.serve("hook: {notify_after: 1s}")
	d.repository()
	term := d.open("--permission-mode=" + mode)
	term.shows("❯")
	return term
}

// repository makes the project one, on a branch, with a remote to push to.
func (d desk) repository() {
	d.write(d.home+"/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
	d.write("Makefile", "test:\n\ttouch tested.txt\n")
	for _, args := range [][]string{
		{"init", "--bare", d.home + "/shop.git"}, {"init", "-b", "fix"}, {"remote", "add", "origin", d.home + "/shop.git"},
	} {
		d.start(d.world.command(append([]string{"git"}, args...)...)).succeeds()
	}
}

func whichFix(more object) object {
	q := object{"question": "Which fix?", "header": "Fix", "options": []object{
		{"label": "Round", "description": "Round the total"}, {"label": "Floor", "description": "Cut it off"},
	}}
	for name, value := range more {
		q[name] = value
	}
	return object{"questions": []object{q}}
}

var (
	askUserQuestion = step{"AskUserQuestion", whichFix(object{"multiSelect": false})}
	exitPlanMode    = step{"ExitPlanMode", object{}}
)

func writesPlan(text string) step {
	return step{"Write", object{"file_path": planFile, "content": text}}
}

// takesTheNextTask replies to the notice of a turn that has ended with these words.
func (t terminal) takesTheNextTask(words string) {
	t.t.Helper()
	notice := t.phone("Finished", words, "It is listening")
	t.write("old-notes.txt", "")
	t.model.script(t.runs("rm old-notes.txt"), says("The notes are gone."))
	t.replyTo(notice, "Delete old-notes.txt")
	t.phone(words, "has got the reply")
	t.phone("Finished", "The notes are gone.")
	t.has("old-notes.txt", false) // With no card: the reply was the owner's consent.
}

func claudeIsRunFromThePhone(t *testing.T) {
	term := claudeInTerminal(t, "plan")
	const plan = "Round the total in cart.txt, test it and commit."
	term.model.script(
		askUserQuestion,
		writesPlan(plan), exitPlanMode,
		step{"Write", object{"file_path": term.project + "/cart.txt", "content": "rounded\n"}},
		step{"Edit", object{"file_path": term.project + "/cart.txt", "old_string": "rounded", "new_string": "round", "replace_all": true}},
		term.runs("make test"), term.runs("git add -A && git commit -m 'Round the total'"), term.runs("git push origin fix"),
		says("The fix is pushed."),
	)
	term.types("Fix the total")

	term.telegram.Click(owner, term.phone("Which fix?"), "Floor: Cut it off")
	term.telegram.Click(owner, term.phone(plan), "Approve plan")
	term.hears(`\"Which fix?\"=\"Floor\"`)
	term.telegram.Click(owner, term.phone("Allow work here"), "Allow work here")
	push := term.phone("git push origin fix")
	term.has("tested.txt", true)
	term.allow(push)
	term.takesTheNextTask("The fix is pushed.")
	if !exists(term.home + "/shop.git/refs/heads/fix") {
		t.Error("nothing was pushed")
	}
	term.wantCards(2)
	if log := term.audit(); strings.Contains(log, "the keyboard") {
		t.Errorf("nod's own answer passed for the keyboard's:\n%s", log)
	}
}

// The phone is never touched.
func claudeNeverKeepsTheKeyboardWaiting(t *testing.T) {
	term := claudeInTerminal(t, "plan")
	term.model.script(
		askUserQuestion, writesPlan("Make two files."), exitPlanMode,
		term.runs("chmod 600 Makefile; touch first.txt; sleep 15; touch late.txt"), says("One is made."),
	)
	term.types("Make some files")
	term.phone("Which fix?")
	term.shows("Round the total")
	term.press("Enter")
	term.phone("Which fix?", "Withdrawn")
	term.phone("Make two files.")
	term.press("Enter")
	term.phone("Make two files.", "Withdrawn")

	term.phone("touch first.txt")
	term.shows("nod asks")
	term.press("Enter")
	term.phone("Settled at the keyboard")
	term.has("late.txt", false) // The card ended while the command still ran.

	notice := term.phone("One is made.", "It is listening")
	term.model.script(term.runs("dd if=Makefile of=../second.txt"))
	term.types("And another")
	term.phone("One is made.", "no longer listens")
	term.phone("second.txt")
	term.shows("nod asks")
	term.press("2")
	term.phone("Denied", "the keyboard")
	term.replyTo(notice, "Are you there")
	term.phone("has not got your reply")
	if answers := strings.Count(term.audit(), `"type":"question","status":"approved"`); answers != 2 {
		t.Errorf("%d answers came from the keyboard:\n%s", answers, term.audit())
	}

	term.model.script(says("Nothing more."))
	term.types("Anything else?")
	term.phone("Nothing more.", "It is listening")
	term.types("/exit")
	term.phone("Nothing more.", "no longer listens")
}

func codexIsRunFromThePhone(t *testing.T) {
	d := realAgents[1].sit(t, false)
	d.serve("hook: {notify_after: 1s}")
	d.write(d.home+"/.codex/config.toml", d.read(d.home+"/.codex/config.toml")+"\n"+
		`projects."`+d.project+`".trust_level="trusted"`)
	term := d.open("--dangerously-bypass-hook-trust")
	term.shows("scripted")
	term.model.script(says("Nothing to do."))
	term.types("Look around")
	term.takesTheNextTask("Nothing to do.")
	term.keyboardIsFree("The notes are gone.")

	term.model.script(step{"request_user_input", whichFix(object{"id": "fix"})}, says("Round it is."))
	term.types("/plan")
	term.types("Fix the total")
	term.answersAtTheKeyboard()
}

// keyboardIsFree types a prompt while the hook waits for a reply.
func (t terminal) keyboardIsFree(words string) {
	t.t.Helper()
	t.phone(words, "It is listening")
	t.model.script(says("Still here."))
	t.types("Are you there")
	t.shows("Still here.")
	t.phone(words, "no longer listens")
	t.wantCards(0)
}

func (t terminal) answersAtTheKeyboard() {
	t.t.Helper()
	t.phone("Waiting at the keyboard", "Which fix?", "not listening")
	t.shows("Round the total")
	t.press("Enter")
	t.phone("Finished", "Round it is.")
	contains(t.t, t.audit(), `"note":"Round","by":"the keyboard"`)
}

func opencodeIsRunFromThePhone(t *testing.T) {
	d := realAgents[3].sit(t, false)
	d.serve("hook: {notify_after: 1s}")
	term := d.open()
	term.shows("Ask anything")
	time.Sleep(2 * time.Second) // It draws its prompt before it reads keys.
	question := step{"question", whichFix(nil)}
	term.model.script(question, says("Floor it is."))
	term.types("Fix the total")
	term.telegram.Click(owner, term.phone("Which fix?"), "Floor: Cut it off")
	term.hears(`\"Which fix?\"=\"Floor\"`)
	term.takesTheNextTask("Floor it is.")
	term.keyboardIsFree("The notes are gone.")

	term.model.script(question, says("Round it is."))
	term.types("Once more")
	term.phone("Which fix?", "Waiting for you")
	term.press("Enter")
	term.phone("Which fix?", "Withdrawn")
	term.phone("Round it is.")
	if log := term.audit(); strings.Count(log, "the keyboard") != 1 {
		t.Errorf("one answer came from the keyboard, but the log has:\n%s", log)
	}
}

func geminiTellsThePhone(t *testing.T) {
	d := realAgents[2].sit(t, false)
	d.serve("hook: {notify_after: 1s}")
	term := d.open("--approval-mode=yolo")
	term.shows("Type your message")
	term.model.script(step{"ask_user", whichFix(object{"type": "choice"})}, says("Round it is."))
	term.types("Fix the total")
	term.answersAtTheKeyboard()
}

// A headless run cannot take a reply, and must not wait for one.
func (a realAgent) endsWithoutWaiting(t *testing.T) {
	d := a.sit(t, false)
	d.serve("hook: {notify_after: 1s}")
	d.run("Look around", says("All is well.")).succeeds()
	terminal{desk: d}.phone("Finished", "All is well.", "not listening")
}
