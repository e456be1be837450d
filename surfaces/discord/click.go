package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
)

const (
	ackTimeout   = 3 * time.Second // After that, Discord has given up on the click.
	ackWait      = 100 * time.Millisecond
	quickTimeout = 5 * time.Second
	clickExpiry  = 30 * time.Second // A click that is not handled by then never is.

	tryAgain = "nod could not take that click. Please try again in a moment."
)

type interaction struct {
	place
	ID          string                    `json:"id"`
	Application string                    `json:"application_id"`
	Type        discordgo.InteractionType `json:"type"`
	Token       string                    `json:"token"`
	User        user                      `json:"user"` // In a direct chat.
	Member      struct {
		User user `json:"user"`
	} `json:"member"`
	Message struct {
		ID string `json:"id"`
	} `json:"message"`
	Data struct {
		CustomID string `json:"custom_id"`
	} `json:"data"`
}

// click is a press on its way to the inbox.
type click struct {
	surfaces.Click
	ctx    context.Context // Ends once the click is handled, turned away or expired.
	end    context.CancelFunc
	answer chan string // Holds the inbox's answer before ctx ends, if it gave one.
}

func (b *inbound) clicked(ctx context.Context, i *interaction) {
	from := cmp.Or(i.Member.User, i.User)
	if i.Type != discordgo.InteractionMessageComponent || i.ID == "" || !from.isPerson() {
		return
	}
	data, _, _ := strings.Cut(i.Data.CustomID, twinMark)
	c := &click{answer: make(chan string, 1), Click: surfaces.Click{ID: i.ID, From: prefix + from.ID, Data: data}}
	if i.Channel != "" {
		c.Chat, c.Message = i.chat(from), i.Message.ID
		b.learn(c.Chat, i.Channel)
	}
	c.ctx, c.end = context.WithTimeout(ctx, b.clickExpiry)
	b.children.Go(func() { b.respond(ctx, i, c) })
	if !b.enqueue(ctx, i.Channel, event{click: c}) {
		c.end()
	}
}

func (b *inbound) handClick(c *click) {
	defer c.end()
	for tries := 1; c.ctx.Err() == nil; tries++ {
		answer, err := b.in.Click(c.ctx, c.Click)
		if err == nil {
			c.answer <- answer
			return
		}
		if tries == maxTries {
			b.log.Warn("Could not record a Discord click; asked for another", "error", err)
			return
		}
		b.sleep(c.ctx, time.Duration(tries)*firstWait)
	}
}

// respond acknowledges the click at once, and later shows its answer to the clicker alone.
// A click that cannot be acknowledged, such as one from while the socket was down, still counts:
// the card's edit tells the outcome.
func (b *inbound) respond(ctx context.Context, i *interaction, c *click) {
	tries, err := b.persist(ctx, ackTimeout, request{
		url: discordgo.EndpointInteractionResponse(i.ID, i.Token), interaction: i.Token,
		body: discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate},
	})
	<-c.ctx.Done()
	// If the first try finds it acknowledged, an earlier delivery or another replica answers it.
	if ours := tries > 1 && refusalOf(err).code == codeAlreadyAcknowledged; err != nil && !ours {
		b.log.Debug("Could not acknowledge a Discord click", "error", err)
		return
	}

	answer := tryAgain
	select {
	case answer = <-c.answer:
	default:
	}
	if answer == "" {
		return
	}
	body := harmless(escape(answer))
	body.Flags |= discordgo.MessageFlagsEphemeral
	followUp := request{url: discordgo.EndpointFollowupMessage(i.Application, i.Token), interaction: i.Token, body: body}
	if _, err := b.persist(ctx, quickTimeout, followUp); err != nil {
		b.log.Debug("Could not answer a Discord click", "error", err)
	}
}

// persist posts r up to maxTries times within timeout. It makes one try even when nod is stopping.
func (b *inbound) persist(ctx context.Context, timeout time.Duration, r request) (tries int, err error) {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	r.method = http.MethodPost
	for tries = 1; ; tries++ {
		err = b.api.call(limited, r, nil)
		if err == nil || errors.Is(err, surfaces.ErrPermanent) || tries == maxTries || ctx.Err() != nil {
			return tries, err
		}
		b.sleep(limited, max(ackWait, retryAfter(err)))
	}
}
