package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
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
	thread, err := s.api.thread(ctx, at, url.Values{"latest": {before}})
	var found []surfaces.Message
	for _, m := range thread {
		if out := m.content(self); m.written() && !self.wrote(m) && out.Text != "" && out.At.Before(timeOf(before)) {
			out.Chat, out.Direct = chat, at.direct()
			found = append(found, out)
		}
	}
	return found, err
}

// Missed also reads the threads that nod began, and finds edits, in what it reads of the chat: back
// to since, and the rest of that page.
func (s *surface) Missed(ctx context.Context, chat string, since time.Time) ([]surfaces.Message, error) {
	missed, err := s.missed(ctx, chat, since)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", chat, classify(err))
	}
	return missed, nil
}

func (s *surface) missed(ctx context.Context, chat string, since time.Time) (missed []surfaces.Message, _ error) {
	self, err := s.api.identity(ctx)
	if err != nil {
		return nil, err
	}
	at, err := s.locate(ctx, chat)
	if err != nil {
		return nil, err
	}
	recent, err := s.api.recent(ctx, at, self, since)
	for _, m := range recent {
		if m.Edited != nil && timeOf(m.Edited.TS).Before(since) {
			continue
		}
		out, ok := event{message: m, Type: "message", Channel: at.Channel}.read(self)
		if ok && out.Chat == chat && (out.Edited || !out.At.Before(since)) {
			missed = append(missed, out)
		}
	}
	return missed, err
}

func (c *client) recent(ctx context.Context, at place, self identity, since time.Time) ([]message, error) {
	if at.Thread != "" {
		return c.thread(ctx, at, url.Values{})
	}
	isOld := func(m message) bool { return timeOf(m.TS).Before(since) }
	all, err := c.list(ctx, "conversations.history", url.Values{"channel": {at.Channel}}, isOld)
	for _, root := range all {
		if root.User != self.user || timeOf(root.LatestReply).Before(since) {
			continue
		}
		thread, err := c.thread(ctx, place{at.Channel, root.TS}, url.Values{})
		if err != nil {
			return nil, err
		}
		all = append(all, thread...)
	}
	return inOrder(all), err
}

func (c *client) thread(ctx context.Context, at place, form url.Values) ([]message, error) {
	form.Set("channel", at.Channel)
	form.Set("ts", at.Thread)
	return c.list(ctx, "conversations.replies", form, func(message) bool { return false })
}

// list reads pages up to the last, or to the first that has a message which is enough.
func (c *client) list(
	ctx context.Context, method string, form url.Values, enough func(message) bool,
) ([]message, error) {
	form.Set("limit", strconv.Itoa(pageMessages))
	var all []message
	for range maxPages {
		var p page
		err := c.call(ctx, method, func(ctx context.Context) error { return c.page(ctx, method, form, &p) })
		if err != nil {
			return nil, err
		}
		all = append(all, p.Messages...)
		if p.ResponseMetadata.Cursor == "" || slices.ContainsFunc(p.Messages, enough) {
			return inOrder(all), nil
		}
		form.Set("cursor", p.ResponseMetadata.Cursor)
	}
	return nil, fmt.Errorf("%w: it is longer than %d pages", surfaces.ErrPermanent, maxPages)
}

// inOrder puts the oldest first, and drops repeats: any page of a thread may have its root.
func inOrder(all []message) []message {
	slices.SortFunc(all, func(a, b message) int { return timeOf(a.TS).Compare(timeOf(b.TS)) })
	return slices.CompactFunc(all, func(a, b message) bool { return a.TS == b.TS })
}

type page struct {
	slack.SlackResponse
	Messages []message
}

// page does without the library, which cannot decode messages that hold one unknown element.
func (c *client) page(ctx context.Context, method string, form url.Values, page *page) error {
	body := strings.NewReader(form.Encode())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath(method).String(), body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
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
