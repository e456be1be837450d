package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"nod/internal/testkit/faketelegram"
)

const (
	glance = 25 * time.Millisecond
	// clickPatience is how long an owner waits for the answer to a click before clicking again.
	clickPatience = 8 * time.Second
)

// card is a message as its owner first saw it. They go on clicking that version.
type card struct {
	faketelegram.Message
	owner int
	calls []string
	place int // Of one call among them.
}

// watchChats hands each call the first card that shows it, until the run ends.
func (w *world) watchChats() {
	read, shown := make([]int, ownerCount), map[string]bool{}
	for sleep(w.ctx, glance) {
		for owner, chat := range w.chats {
			messages := chat.Messages()
			for _, m := range messages[read[owner]:] {
				ids := callsOn(m.Text)
				for place, id := range ids {
					if k := (card{m, owner, ids, place}); !shown[id] && k.button(allow, false) != "" {
						shown[id], w.calls[id].card = true, k
						close(w.calls[id].posted)
					}
				}
			}
			read[owner] = len(messages)
		}
	}
}

// button returns the data of the button for the card's own call, or for all of its calls.
func (k card) button(v verb, all bool) string {
	label := map[verb]string{allow: "Allow", deny: "Deny"}[v]
	switch {
	case all:
		label += " all"
	case len(k.calls) > 1:
		label += fmt.Sprint(" ", k.place+1)
	case v == allow:
		label += " once"
	}
	data, _ := k.Button(label)
	return data
}

// answer does one thing about a call whose card has appeared.
func (w *world) answer(ctx context.Context, dice *rand.Rand, c *call, v verb) {
	sleep(ctx, upTo(dice, 100*time.Millisecond))
	if v == withdraw {
		w.withdraw(ctx, dice, c)
		return
	}
	all, ids := dice.IntN(25) == 0 && len(c.card.calls) > 1, []string{c.id}
	if all {
		ids = c.card.calls
	}
	began := w.history.now()
	if ending := w.click(ctx, c.card, c.card.button(v, all)); ending != "" {
		if all {
			ending = unspecified // The answer is about those calls that were still pending.
		}
		for _, id := range ids {
			w.history.add(request{w.calls[id].subject, v, ""}, reply{status: ending}, began, w.history.now())
		}
	}
}

// click presses a button until nod acknowledges that, and returns how it says that the call ended.
func (w *world) click(ctx context.Context, k card, data string) string {
	for ctx.Err() == nil {
		press := w.telegram.Press(int64(firstAccount+k.owner), k.Message, data)
		w.count("clicks", 1)
		answer, answered := "", false
		for until := time.Now().Add(clickPatience); !answered && time.Now().Before(until) && sleep(ctx, glance); {
			answer, answered = w.telegram.Answered(press)
		}
		if endings := endingsIn(answer); len(endings) > 0 {
			return endings[0]
		}
		if answered && !strings.Contains(answer, "try again") {
			w.giveUp(fmt.Errorf("a click on the card of %s was answered %q", k.calls, answer))
		}
		w.count("clicks not acknowledged", 1)
		sleep(ctx, time.Second)
	}
	return ""
}
