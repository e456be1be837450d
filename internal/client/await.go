package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"nod/internal/gate"
)

const (
	// A poll returns early only with an outcome, so its wait is how late a new message can be shown.
	checkingWait = 200 * time.Millisecond
	cardWait     = 2 * time.Second

	pollPause  = 20 * time.Millisecond // A server that is stopping answers at once.
	retryPause = 250 * time.Millisecond
	// maxOutage is how long nod may be gone while a call waits.
	maxOutage = time.Minute
)

// post submits one call, always with the same id and claim, and waits up to wait.
type post func(ctx context.Context, wait time.Duration) (gate.Outcome, error)

// await posts a call until it is allowed or refused. It tells each new message once.
func await(ctx context.Context, id string, post post, tell func(message string)) (gate.Outcome, error) {
	var wait time.Duration
	var outage time.Duration
	told := map[string]bool{"": true}
	tellOnce := func(message string) {
		if !told[message] {
			told[message] = true
			tell(message)
		}
	}
	for {
		began := time.Now()
		outcome, err := post(ctx, wait)
		pause := pollPause
		switch {
		case ctx.Err() != nil:
			return gate.Outcome{}, ctx.Err()
		case errors.Is(err, ErrUnreachable) && wait != 0 && outage < maxOutage:
			// A request that took longer than it may was held up by a machine that slept.
			outage += min(time.Since(began), wait+answerTimeout) + retryPause
			tellOnce("The server cannot be reached. Trying again for up to a minute.")
			pause = retryPause
		case err != nil:
			return gate.Outcome{}, err
		case outcome.ID != id:
			return gate.Outcome{}, errors.New("the server's answer is not about this call")
		case outcome.Status == gate.Allowed || outcome.Status == gate.Refused || outcome.Desk:
			return outcome, nil
		case outcome.Status != gate.Pending:
			return gate.Outcome{}, errors.New("the server's answer has an unknown status")
		case strings.Contains(outcome.Message, "being checked"):
			if wait != 0 { // Most checks are over before they are worth a line.
				tellOnce(outcome.Message)
			}
			outage, wait = 0, checkingWait
		default:
			tellOnce(outcome.Message)
			outage, wait = 0, cardWait
		}
		select {
		case <-ctx.Done():
			return gate.Outcome{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// refusal says why a call was refused.
func refusal(outcome gate.Outcome) string {
	text := fmt.Sprintf("refused (%s). %s", outcome.Reason, outcome.Message)
	if outcome.Note != "" && !strings.Contains(outcome.Message, outcome.Note) {
		text += " The owner's note: " + outcome.Note
	}
	return text
}

// Printable keeps someone else's text from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
