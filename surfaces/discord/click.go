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
	"nod/surfaces/internal/inbound"
)

const (
	ackTimeout   = 3 * time.Second // After that, Discord has given up on the click.
	ackWait      = 100 * time.Millisecond
	quickTimeout = 5 * time.Second
	maxTries     = 3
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

func (b *receiver) clicked(i *interaction) {
	from := cmp.Or(i.Member.User, i.User)
	if i.Type != discordgo.InteractionMessageComponent || i.ID == "" || !from.isPerson() {
		return
	}
	data, _, _ := strings.Cut(i.Data.CustomID, twinMark)
	c := surfaces.Click{ID: i.ID, From: prefix + from.ID, Data: data}
	if i.Channel != "" {
		c.Chat, c.Message = i.chat(from), i.Message.ID
		b.learn(c.Chat, i.Channel)
	}
	queued := b.queue.Click(prefix+i.Channel, c)
	b.queue.Go(func(ctx context.Context) { b.respond(ctx, i, queued) })
}

// respond acknowledges the click at once, and later shows its answer to the clicker alone.
// A click that cannot be acknowledged, such as one from while the socket was down, still counts:
// the card's edit tells the outcome.
func (b *receiver) respond(ctx context.Context, i *interaction, c *inbound.Click) {
	tries, err := b.persist(ctx, ackTimeout, request{
		url: discordgo.EndpointInteractionResponse(i.ID, i.Token), interaction: i.Token,
		body: discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate},
	})
	// If the first try finds it acknowledged, an earlier delivery or another replica answers it.
	if ours := tries > 1 && refusalOf(err).code == codeAlreadyAcknowledged; err != nil && !ours {
		b.log.Debug("Could not acknowledge a Discord click", "error", err)
		return
	}

	answer, _ := c.Answer()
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
func (b *receiver) persist(ctx context.Context, timeout time.Duration, r request) (tries int, err error) {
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
