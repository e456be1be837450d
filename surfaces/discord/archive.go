package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
)

const (
	pageMessages = 100 // The most that Discord lists at once.
	maxPages     = 3   // Without a bound, a channel whose text is withheld would be read to its start.
)

// Earlier leaves out messages whose text Discord withholds.
func (s *surface) Earlier(ctx context.Context, chat, before string, limit int) ([]surfaces.Message, error) {
	found, err := s.earlier(ctx, chat, before, limit)
	if err != nil {
		return nil, fmt.Errorf("read earlier messages in %s: %w", chat, err)
	}
	slices.Reverse(found)
	return found, nil
}

// earlier lists the newest first, as Discord does.
func (s *surface) earlier(ctx context.Context, chat, before string, limit int) (found []surfaces.Message, _ error) {
	if !snowflake().MatchString(before) {
		return nil, errNoMessageID
	}
	channel, err := s.channelOf(ctx, chat)
	if err != nil {
		return nil, err
	}
	bot, err := s.botID(ctx)
	if err != nil {
		return nil, err
	}
	for pages := 0; pages < maxPages && len(found) < limit; pages++ {
		var page []message
		url := fmt.Sprintf("%s?before=%s&limit=%d", discordgo.EndpointChannelMessages(channel), before, pageMessages)
		if err := s.api.call(ctx, request{method: http.MethodGet, url: url, bucket: "list/" + channel}, &page); err != nil {
			return nil, err
		}
		for _, m := range page {
			before = m.ID
			if m.Type == discordgo.MessageTypeThreadStarterMessage && m.Parent != nil {
				m = *m.Parent // What the thread was started on.
			}
			out := m.read(chat, bot, chat != prefix+channel)
			if !m.isFromPerson() { // Alerts often have all their text in embeds.
				for _, e := range m.Embeds {
					out.Text = strings.TrimSpace(strings.Join([]string{out.Text, e.Title, e.Description}, "\n"))
				}
			}
			written := m.isWritten() || !m.isFromPerson() // A bot's answer to a command has a type of its own.
			if written && m.Author.ID != bot && out.Text != "" && len(found) < limit {
				found = append(found, out)
			}
		}
		if len(page) < pageMessages {
			break
		}
	}
	return found, nil
}

func (s *surface) botID(ctx context.Context) (string, error) {
	if id := s.bot.Load(); id != nil {
		return *id, nil
	}
	var me user
	if err := s.api.call(ctx, request{method: http.MethodGet, url: discordgo.EndpointUser("@me"), bucket: "me"}, &me); err != nil {
		return "", err
	}
	if me.ID == "" {
		return "", errors.New("the answer names no bot")
	}
	s.bot.Store(&me.ID)
	return me.ID, nil
}
