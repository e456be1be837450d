package discord

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	ackTimeout   = 3 * time.Second // After that, Discord has given up on the click.
	quickTimeout = 5 * time.Second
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
	tries, err := b.persist(ctx, ackTimeout, i, func(d *discordgo.Session) error {
		ack := &discordgo.InteractionResponse{Type: discordgo.InteractionResponseDeferredMessageUpdate}
		return d.InteractionRespond(&discordgo.Interaction{ID: i.ID, Token: i.Token}, ack)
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
	followUp := raw(http.MethodPost, discordgo.EndpointFollowupMessage(i.Application, i.Token), body, nil)
	if _, err := b.persist(ctx, quickTimeout, i, followUp); err != nil {
		b.log.Debug("Could not answer a Discord click", "error", err)
	}
}

// persist tries r a few times within timeout. It makes one try even when nod is stopping.
func (b *receiver) persist(ctx context.Context, timeout time.Duration, i *interaction, r request) (int, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	surely, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	tries := 0
	err := inbound.Try(limited, b.sleep, func() error {
		tries++
		_, err := b.api.try(surely, i.Token, r)
		return err
	})
	return tries, err
}
