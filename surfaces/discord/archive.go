package discord

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	pageMessages = 100 // The most that Discord lists at once.
	// Without a bound, a channel whose text is withheld would be read to its start.
	maxEarlierPages = 3
	maxMissedPages  = 20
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
	for pages := 0; pages < maxEarlierPages && len(found) < limit; pages++ {
		page, err := s.list(ctx, channel, before)
		if err != nil {
			return nil, err
		}
		for _, m := range page {
			before = m.ID
			if out, ok := m.asBackground(chat, bot, chat != prefix+channel); ok && len(found) < limit {
				found = append(found, out)
			}
		}
		if len(page) < pageMessages {
			break
		}
	}
	return found, nil
}

// asBackground reads what anyone but nod wrote.
func (m *message) asBackground(chat, bot string, direct bool) (surfaces.Message, bool) {
	if m.Type == discordgo.MessageTypeThreadStarterMessage && m.Parent != nil {
		m = m.Parent // What the thread was started on.
	}
	out := m.read(chat, bot, direct)
	if !m.isFromPerson() { // Alerts often have all their text in embeds.
		for _, preview := range m.previews() {
			out.Text = strings.TrimSpace(out.Text + "\n" + preview.Text)
		}
	}
	written := m.isWritten() || !m.isFromPerson() // A bot's answer to a command has a type of its own.
	return out, written && m.Author.ID != bot && out.Text != ""
}

// Missed finds edits only in what it reads: back to since, and the rest of that page.
func (s *surface) Missed(ctx context.Context, chat string, since time.Time) ([]surfaces.Message, error) {
	missed, err := s.missed(ctx, chat, since)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", chat, err)
	}
	slices.Reverse(missed)
	return missed, nil
}

func (s *surface) missed(ctx context.Context, chat string, since time.Time) (missed []surfaces.Message, _ error) {
	channel, err := s.channelOf(ctx, chat)
	if err != nil {
		return nil, err
	}
	bot, err := s.botID(ctx)
	if err != nil {
		return nil, err
	}
	before := ""
	for range maxMissedPages {
		page, err := s.list(ctx, channel, before)
		if err != nil {
			return nil, err
		}
		if len(page) == 0 && before == "" { // That is also Discord's answer to a bot that may not read.
			return nil, s.CheckChat(ctx, chat)
		}
		for _, m := range page {
			before = m.ID
			out := m.received(chat, bot, chat != prefix+channel, !m.EditedAt.IsZero())
			switch {
			case out.At.Before(since):
			case m.isFromPerson() && m.isWritten():
				missed = append(missed, out)
			case m.interjects(bot) && !out.Direct:
				missed = append(missed, out.Interjection())
			}
		}
		if len(page) < pageMessages || page[len(page)-1].Timestamp.Before(since) {
			return missed, nil
		}
	}
	return nil, fmt.Errorf("%w: over %d messages were written", surfaces.ErrPermanent, maxMissedPages*pageMessages)
}

// list returns a page of a channel's messages, the newest first. With no before, it is the latest.
func (s *surface) list(ctx context.Context, channel, before string) (page []message, err error) {
	address := fmt.Sprint(discordgo.EndpointChannelMessages(channel), "?limit=", pageMessages)
	if before != "" {
		address += "&before=" + before
	}
	err = inbound.Try(ctx, s.sleep, func() error {
		return s.api.call(ctx, "list/"+channel, raw(http.MethodGet, address, nil, &page))
	})
	return page, err
}

func (s *surface) botID(ctx context.Context) (string, error) {
	if bot := s.bot.Load(); bot != nil {
		return bot.ID, nil
	}
	me, err := s.api.me(ctx)
	if err == nil {
		s.bot.Store(&me)
	}
	return me.ID, err
}
