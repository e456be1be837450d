package discord

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/internal/lazy"
	"nod/surfaces"
)

const (
	prefix = "discord:"
	// unknownLife is how long an id that leads nowhere is not asked about again. Too many refused
	// requests get an address banned.
	unknownLife = time.Minute
)

var (
	snowflake      = lazy.Regexp(`^[1-9][0-9]{0,19}$`)
	errNoMessageID = fmt.Errorf("%w: that is not the id of a Discord message", surfaces.ErrPermanent)
)

// destination is the channel behind a chat, or why there is none.
type destination struct {
	channel string
	err     error
}

// channelOf finds the channel to write to. An id does not show whether it is a user's or a channel's.
func (s *surface) channelOf(ctx context.Context, chat string) (string, error) {
	id, ours := strings.CutPrefix(chat, prefix)
	if !ours || !snowflake().MatchString(id) {
		return "", fmt.Errorf("%w: %q is not of the form discord:USERID or discord:CHANNELID",
			surfaces.ErrPermanent, chat)
	}
	if known := s.channels.get(chat, s.now()); known.channel != "" || known.err != nil {
		return known.channel, known.err
	}
	found, err := s.resolve(ctx, id)
	switch {
	case err == nil:
		s.learn(chat, found)
	case errors.Is(err, surfaces.ErrPermanent):
		s.channels.put(chat, destination{err: err}, s.now().Add(unknownLife))
	}
	return found, err
}

// resolve tries the channel first: that changes nothing, and a 404 does not count toward a ban.
func (s *surface) resolve(ctx context.Context, id string) (string, error) {
	c, err := s.lookUp(ctx, id)
	switch {
	case err == nil && c.Type == discordgo.ChannelTypeDM:
		// Replies there would arrive under the user's id, and would not find their cards.
		return "", fmt.Errorf("%w: a direct chat goes by the id of its user, not of its channel", surfaces.ErrPermanent)
	case err == nil:
		return id, nil
	case !isNotFound(err):
		return "", fmt.Errorf("look up the channel: %w", err)
	}
	err = s.api.call(ctx, "open", func(d *discordgo.Session) (err error) {
		c, err = d.UserChannelCreate(id)
		return err
	})
	if err == nil && (c == nil || !snowflake().MatchString(c.ID)) {
		err = errors.New("the answer names no channel")
	}
	if err != nil {
		return "", fmt.Errorf("no channel has that id, and no direct chat could be opened with it: %w", err)
	}
	return c.ID, nil
}

func (s *surface) lookUp(ctx context.Context, id string) (c *discordgo.Channel, err error) {
	err = s.api.call(ctx, "channel/"+id, func(d *discordgo.Session) (err error) {
		c, err = d.Channel(id)
		return err
	})
	if err == nil && c == nil {
		err = errors.New("the answer names no channel")
	}
	return c, err
}

// describe looks up the channel behind a chat.
func (s *surface) describe(ctx context.Context, chat string) (*discordgo.Channel, error) {
	id, err := s.channelOf(ctx, chat)
	if err != nil {
		return nil, err
	}
	return s.lookUp(ctx, id)
}

func (s *surface) learn(chat, channel string) {
	s.channels.put(chat, destination{channel: channel}, forever)
	if chat != prefix+channel {
		s.directs.put(channel, chat, forever)
	}
}

// place is where an event happened. A direct chat is in no guild.
type place struct {
	Channel string `json:"channel_id"`
	Guild   string `json:"guild_id"`
}

// chat names the place where this user did something.
func (p place) chat(u user) string {
	if p.Guild == "" {
		return prefix + u.ID
	}
	return prefix + p.Channel
}

// directChat names a direct channel, for an event that names no user.
func (s *surface) directChat(ctx context.Context, id string) (string, error) {
	if chat := s.directs.get(id, s.now()); chat != "" {
		return chat, nil
	}
	c, err := s.lookUp(ctx, id)
	if err == nil && len(c.Recipients) != 1 {
		err = fmt.Errorf("%w: it is no direct chat", surfaces.ErrPermanent)
	}
	if err != nil {
		return "", fmt.Errorf("look up channel %s: %w", id, err)
	}
	chat := prefix + c.Recipients[0].ID
	s.learn(chat, id)
	return chat, nil
}
