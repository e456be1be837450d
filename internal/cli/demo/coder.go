package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nod/auto/action"
	"nod/cards"
	"nod/internal/gate"
)

const (
	coderSession = "coder"
	coderBranch  = "fix/login"
	coderTask    = "Fix the login test"
	coderNext    = "Note the fix in CHANGELOG.md"
	pollFor      = 30 * time.Second
)

var host = gate.Caller{Host: true}

// errStopped ends the coding agent's story early, as a refusal would end a real agent's turn.
var errStopped = errors.New("the owner did not go along")

// coder is a scripted coding agent. It asks the gate all that a hooked one does. It writes its
// files, and runs no command.
type coder struct {
	gate   *gate.Gate
	folder string
	say    func(format string, args ...any)
}

func (c coder) work(ctx context.Context) error {
	for _, step := range []func(context.Context) error{c.begin, c.plan, c.fix, c.finish} {
		if err := step(ctx); errors.Is(err, errStopped) {
			c.say("The agent stops here.")
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c coder) begin(ctx context.Context) error {
	title := "Coding agent on laptop, in " + filepath.Base(c.folder) + " (" + coderBranch + ")"
	_, err := c.gate.Open(ctx, host, coderSession, gate.SessionOptions{Title: &title, Workspace: &c.folder})
	if err != nil {
		return err
	}
	return c.gate.Record(ctx, host, coderSession, gate.Event{Type: "owner", Text: coderTask})
}

func (c coder) plan(ctx context.Context) error {
	fault, err := c.ask(ctx, gate.Question{
		Text:    "The test expects a 30 minute session, and the code gives 15. Which is right?",
		Options: []string{"30 minutes", "15 minutes"},
	})
	if err != nil {
		return err
	}
	plan := fmt.Sprintf("Make both say %s\nThen run the tests, and commit.", fault)
	verdict, err := c.ask(ctx, gate.Question{Text: plan, Plan: true})
	if err == nil && verdict != cards.ApprovePlan {
		return errStopped
	}
	return err
}

func (c coder) fix(ctx context.Context) error {
	for _, name := range []string{"session.go", "session_test.go"} {
		if err := c.write(ctx, name, "const sessionMinutes = agreedMinutes\n"); err != nil {
			return err
		}
	}
	for _, step := range []struct{ command, says string }{
		{"go test ./...", "Run the tests"},
		{"git commit -am 'Fix the login test'", "Commit the fix"},
	} {
		if err := c.run(ctx, step.command, step.says); err != nil {
			return err
		}
	}
	return nil
}

// finish pushes if it may, reports, and does what the owner replies.
func (c coder) finish(ctx context.Context) error {
	report := "The login test passes, and the fix is pushed to main."
	if err := c.run(ctx, "git push origin main", "Push the fix"); errors.Is(err, errStopped) {
		report = "The login test passes. The fix is committed, and not pushed."
	} else if err != nil {
		return err
	}
	replies, err := c.awaitReply(ctx, gate.Notice{ID: "done", Text: report})
	if err != nil {
		return err
	}
	if _, err := c.gate.WithdrawNotice(ctx, host, coderSession, "done", replies.Next); err != nil {
		return err
	}
	if !slices.Equal(words(replies.Items[0].Text), words(coderNext)) {
		c.say("The agent got your reply. It is scripted, and knows only this one: %s", coderNext)
		return nil
	}
	return c.write(ctx, "CHANGELOG.md", "- The login test passes again.\n")
}

// awaitReply posts a notice, and listens until it has a reply or is dismissed.
func (c coder) awaitReply(ctx context.Context, n gate.Notice) (gate.Page[gate.Reply], error) {
	// The first look does not wait, so that the notice says from the start that the agent listens.
	for wait := time.Duration(0); ; wait = time.Second {
		replies, err := c.gate.Replies(ctx, host, coderSession, "", wait)
		if err != nil || len(replies.Items) > 0 {
			return replies, err
		}
		notice, err := c.gate.Notify(ctx, host, coderSession, n) // Only the first time posts it.
		if err != nil {
			return replies, err
		}
		if notice.Status == "ended" {
			return replies, errStopped
		}
	}
}

// ask returns the option that the owner picks.
func (c coder) ask(ctx context.Context, q gate.Question) (string, error) {
	q.ID, q.Wait = rand.Text(), pollFor
	for {
		answer, err := c.gate.Ask(ctx, host, coderSession, q)
		switch {
		case err != nil:
			return "", err
		case answer.Selected != "":
			return answer.Selected, nil
		case answer.Status != gate.Pending:
			return "", errStopped
		}
	}
}

func (c coder) write(ctx context.Context, name, content string) error {
	path := filepath.Join(c.folder, name)
	call := action.Call{Tool: action.ToolWrite, Args: arguments("path", name, "content", content)}
	if _, err := os.Stat(path); err != nil {
		call.Absent = []string{path}
	}
	if err := c.submit(ctx, "write "+name, gate.Submission{Call: call}); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

func (c coder) run(ctx context.Context, command, says string) error {
	call := action.Call{Tool: action.ToolShell, Args: arguments("command", command), Branch: coderBranch}
	return c.submit(ctx, command, gate.Submission{Call: call, Says: says})
}

// submit returns nil once the call is allowed.
func (c coder) submit(ctx context.Context, name string, s gate.Submission) error {
	s.ID, s.Claim, s.Wait = rand.Text(), rand.Text(), pollFor
	for {
		outcome, err := c.gate.Submit(ctx, host, coderSession, s)
		switch {
		case err != nil:
			return err
		case outcome.Status == gate.Refused:
			return errStopped
		case outcome.Status != gate.Allowed:
			continue
		case outcome.Reason != "owner":
			c.say("Allowed with no card: %s", name)
		}
		return nil
	}
}

// arguments makes a JSON object of names and values.
func arguments(pairs ...string) json.RawMessage {
	object := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		object[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(object) // It holds only strings.
	return encoded
}
