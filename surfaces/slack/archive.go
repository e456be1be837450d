package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"nod/surfaces"
)

const (
	pageMessages = 200 // The most that Slack advises.
	maxPages     = 25
)

// Earlier finds nothing in a chat that is not a thread.
func (s *surface) Earlier(ctx context.Context, chat, before string, limit int) ([]surfaces.Message, error) {
	if _, _, thread, err := parseChat(chat); err != nil || thread == "" || thread == before || limit <= 0 {
		return nil, err
	}
	found, err := s.readThread(ctx, chat, before)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", chat, classify(err))
	}
	return found[max(0, len(found)-limit):], nil
}

func (s *surface) readThread(ctx context.Context, chat, before string) ([]surfaces.Message, error) {
	self, err := s.api.identity(ctx)
	if err != nil {
		return nil, err
	}
	at, err := s.locate(ctx, chat)
	if err != nil {
		return nil, err
	}
	form := url.Values{"channel": {at.Channel}, "ts": {at.Thread}, "latest": {before}, "limit": {strconv.Itoa(pageMessages)}}
	found := map[string]surfaces.Message{} // By id, since any page may repeat the root.
	for range maxPages {
		var page replies
		if err := s.api.call(ctx, "conversations.replies", func(ctx context.Context) error { return s.api.replies(ctx, form, &page) }); err != nil {
			return nil, err
		}
		for _, m := range page.Messages {
			own := m.User == self.user || (m.Bot != "" && m.Bot == self.bot)
			if out := m.content(self); m.written() && !own && out.Text != "" && out.At.Before(timeOf(before)) {
				out.Chat, out.Direct = chat, at.direct()
				found[out.ID] = out
			}
		}
		if page.ResponseMetadata.Cursor == "" {
			return slices.SortedFunc(maps.Values(found), func(a, b surfaces.Message) int { return a.At.Compare(b.At) }), nil
		}
		form.Set("cursor", page.ResponseMetadata.Cursor)
	}
	return nil, fmt.Errorf("the thread is longer than %d pages", maxPages)
}

type replies struct {
	slack.SlackResponse
	Messages []message
}

// replies does without the library, which cannot decode a thread that holds one unknown element.
func (c *client) replies(ctx context.Context, form url.Values, page *replies) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+"conversations.replies", strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && response.StatusCode == http.StatusTooManyRequests {
		return &slack.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	if response.StatusCode != http.StatusOK {
		return slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	if err := json.NewDecoder(response.Body).Decode(page); err != nil || !page.Ok {
		return cmp.Or(err, page.Err(), errEmptyAnswer)
	}
	return nil
}
