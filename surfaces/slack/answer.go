package slack

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"nod/cards"
	"nod/surfaces/internal/inbound"
)

// editWait is how long a click's answer waits to see whether the card's edit says the same.
const editWait = time.Second

// editWatch shows the edits that this process makes to those who wait for them.
type editWatch struct {
	watchers sync.Map // From a chan cards.Card to the message that it watches.
}

func (w *editWatch) watch(chat, message string) (edits <-chan cards.Card, unwatch func()) {
	c := make(chan cards.Card, 1)
	w.watchers.Store(c, chat+"/"+message)
	return c, func() { w.watchers.Delete(c) }
}

func (w *editWatch) announce(chat, message string, c cards.Card) {
	for watcher, watched := range w.watchers.Range {
		if watched == chat+"/"+message {
			select {
			case watcher.(chan cards.Card) <- c:
			default:
			}
		}
	}
}

// editSays reports whether the card's next edit comes soon and tells what answer does.
func (r *receiver) editSays(ctx context.Context, edits <-chan cards.Card, answer string) bool {
	select {
	case c := <-edits:
		return c.Summary == answer || slices.ContainsFunc(c.Lines, func(line cards.Line) bool {
			return cards.Card{Lines: []cards.Line{line}}.Text() == answer
		})
	case <-time.After(r.editWait):
	case <-ctx.Done():
	}
	return false
}

func note(text string) cards.Card { return cards.Card{Lines: []cards.Line{{{Text: text}}}} }

// turnDown asks for the click again, and hands back the note so that it need not be typed twice.
func (r *receiver) turnDown(ctx context.Context, c *click) {
	answer := note(inbound.TryAgain)
	if c.note != "" {
		answer.Lines = append(answer.Lines,
			cards.Line{{Text: "Your note was:"}}, cards.Line{{Text: c.note, Style: cards.Block}})
	}
	r.tell(ctx, c, answer)
}

// tell shows the answer to the clicker alone.
func (r *receiver) tell(ctx context.Context, c *click, answer cards.Card) {
	toClicker := slack.MsgOptionPostEphemeral(c.user)
	err := inbound.Try(ctx, r.sleep, func() error {
		_, err := r.send(ctx, "chat.postEphemeral", c.Channel, answer, toClicker, c.inThread())
		return classify(err)
	})
	if err != nil {
		r.log.Warn("Could not answer a Slack click", "error", err)
	}
}
