package slack

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"nod/cards"
	"nod/internal/lazy"
	"nod/surfaces"
)

const prefix = "slack:"

var (
	chatForm      = lazy.Regexp(`^slack:(?:([UW][A-Z0-9]+)|([CG][A-Z0-9]+))(?::(\d+\.\d{6}))?$`)
	timestampForm = lazy.Regexp(`^(\d{1,12})\.(\d{6})$`)
)

// place is a chat in Slack's own terms, in which a direct chat is a channel too.
type place struct {
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
}

func (p place) direct() bool { return strings.HasPrefix(p.Channel, "D") }

// chat is nod's name for the place where user did something.
func (p place) chat(user string) string {
	name := prefix + p.Channel
	if p.direct() {
		name = prefix + user
	}
	if p.Thread != "" {
		name += ":" + p.Thread
	}
	return name
}

func (p place) inThread() slack.MsgOption {
	if p.Thread == "" {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionTS(p.Thread)
}

// under puts a card in the thread of its ReplyTo, unless the chat is a thread already. A thread
// notifies only those who follow it and hides what it holds, so all but a quiet note shows in the chat too.
func (p place) under(c cards.Card) slack.MsgOption {
	switch {
	case p.Thread != "" || c.ReplyTo == "":
		return p.inThread()
	case c.Quiet && len(c.Buttons) == 0:
		return slack.MsgOptionTS(c.ReplyTo)
	}
	return slack.MsgOptionCompose(slack.MsgOptionTS(c.ReplyTo), slack.MsgOptionBroadcast())
}

// parseChat returns either a user or a channel.
func parseChat(chat string) (user, channel, thread string, err error) {
	parts := chatForm().FindStringSubmatch(chat)
	if parts == nil {
		return "", "", "", fmt.Errorf("%w: %q is not of the form slack:U0123, slack:C0123 or "+
			"slack:C0123:1700000000.000100", surfaces.ErrPermanent, chat)
	}
	return parts[1], parts[2], parts[3], nil
}

func (s *surface) locate(ctx context.Context, chat string) (place, error) {
	user, channel, thread, err := parseChat(chat)
	if user != "" {
		channel, err = s.api.directChannel(ctx, user)
	}
	return place{channel, thread}, err
}

// timeOf reads a message's timestamp, which is also its id. A malformed one gives the zero time.
func timeOf(ts string) time.Time {
	parts := timestampForm().FindStringSubmatch(ts)
	if parts == nil {
		return time.Time{}
	}
	micros, _ := strconv.ParseInt(parts[1]+parts[2], 10, 64) // At most 18 digits.
	return time.UnixMicro(micros)
}
