package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/internal/testkit/faketelegram"
)

const (
	glance = 25 * time.Millisecond
	// clickPatience is how long an owner waits for the answer to a click, in pauses between clicks.
	clickPatience = 8
)

// card is a message as its owner first saw it. They go on clicking that version.
type card struct {
	faketelegram.Message
	owner int // Numbers its chat. The groups' follow the owners'.
	calls []string
	place int // Of one call among them.
}

// watchChats hands each call its cards, but for those that were posted twice, until the run ends.
func (w *world) watchChats() {
	read, shown := make([]int, len(w.chats)), map[string]bool{}
	for sleep(w.ctx, glance) {
		for owner, chat := range w.chats {
			messages := chat.MessagesAfter(read[owner])
			for _, m := range messages {
				ids := callsOn(m.Text)
				for place, id := range ids {
					k := card{m, owner, ids, place}
					if data := k.button(allow, false); data != "" && !shown[data] {
						shown[data] = true
						w.show(w.calls[id], k)
					}
				}
			}
			read[owner] += len(messages)
		}
	}
}

func (w *world) show(c *call, k card) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.again, c.latest = c.latest.calls != nil, k; c.again {
		w.counts["calls that asked again after a restart of Redis"]++
	}
	c.cards <- k
}

// isSuperseded reports whether a call on a message has asked again since, on another.
func (w *world) isSuperseded(owner int, m faketelegram.Message) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(callID.FindAllString(m.Text, -1), func(id string) bool {
		c := w.calls[id]
		return c.again && (c.latest.owner != owner || c.latest.ID != m.ID)
	})
}

// button returns the data of the button for the card's own call, or for all of its calls.
func (k card) button(v verb, all bool) string {
	label := map[verb]string{allow: "Allow", vote: "Allow", deny: "Deny"}[v]
	switch {
	case all:
		label += " all"
	case len(k.calls) > 1:
		label += fmt.Sprint(" ", k.place+1)
	case v != deny:
		label += " once"
	}
	data, _ := k.Button(label)
	return data
}

// answer does one thing about a call whose card has appeared.
func (w *world) answer(ctx context.Context, dice *rand.Rand, c *call, k card, a act) {
	sleep(ctx, upTo(dice, 100*time.Millisecond))
	if a.verb == withdraw {
		w.withdraw(ctx, dice, c)
		return
	}
	all, ids := dice.IntN(25) == 0 && len(k.calls) > 1, []string{c.id}
	if all {
		ids = k.calls
	}
	began := w.history.now()
	ending, lastPress := w.click(ctx, k, a.voter, k.button(a.verb, all))
	for _, id := range ids {
		in, now := request{w.calls[id].subject, a.verb, strconv.Itoa(a.voter)}, w.history.now()
		switch {
		case ending == superseded && lastPress == 0:
		case ending == superseded, ending == "": // A press that was never acknowledged may have counted.
			w.history.add(in, reply{status: unspecified}, began, never)
		case all: // The answer is about those calls that were still pending.
			w.history.add(in, reply{status: unspecified}, began, now)
		case lastPress > 0: // An earlier press may have counted, and others since.
			w.history.add(in, reply{status: unspecified}, began, now)
			w.history.add(in, reply{status: ending}, lastPress, now)
		default:
			w.history.add(in, reply{status: ending}, began, now)
		}
	}
	if a.verb == vote {
		w.count("votes", 1)
	}
}

// click presses a button until nod acknowledges that, and returns what it says of the call. If that took
// several presses, it also returns when the last began.
func (w *world) click(ctx context.Context, k card, voter int, data string) (ending string, lastPress time.Duration) {
	from := firstAccount + k.owner
	if k.owner >= ownerCount {
		from = firstVoter + voter
	}
	// Owners who all press again at a fixed pace would keep the queue of clicks too long for any to be answered in time.
	for pause := time.Second; ctx.Err() == nil; pause *= 2 {
		press := w.telegram.Press(int64(from), k.Message, data)
		w.count("clicks", 1)
		answer, answered := "", false
		for until := time.Now().Add(clickPatience * pause); !answered && time.Now().Before(until) && sleep(ctx, glance); {
			answer, answered = w.telegram.Answered(press)
		}
		switch endings := endingsIn(answer); {
		case len(endings) > 0:
			return endings[0], lastPress
		case strings.Contains(answer, "is counted"):
			return counted, lastPress
		case strings.Contains(answer, "does not know this button") && w.restarted.Load():
			return superseded, lastPress
		case answered && !strings.Contains(answer, "try again"):
			w.giveUp(fmt.Errorf("a click on the card of %s was answered %q", k.calls, answer))
		}
		w.count("clicks not acknowledged", 1)
		sleep(ctx, pause)
		lastPress = w.history.now()
	}
	return "", 0
}
