package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/internal/lazy"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const (
	requestTimeout = 15 * time.Second
	maxAnswerBytes = 32 << 20 // Far above a page of the longest messages.
	maxRetryAfter  = 24 * time.Hour
	everyBucket    = "global"

	// JSON error codes, from Discord's "Opcodes and status codes".
	codeOpeningTooFast      = 40003
	codeCannotReply         = 160002 // Without the permission to read the history.
	codeAlreadyAcknowledged = 40060
)

var errBadToken = errors.New("the bot token was rejected by Discord; reset it on the Bot page of the developer portal")

// client makes the library try once and never sleep, and keeps tokens out of its errors.
type client struct {
	token string
	base  *url.URL
	now   func() time.Time
	spent cache[time.Time] // When a bucket that is used up fills again.
}

// request is a use of the library.
type request func(*discordgo.Session) error

var tokenForm = lazy.Regexp(`^(?:Bot )?([\w.-]+)$`)

func newClient(token, base string, now func() time.Time) (*client, error) {
	parts := tokenForm().FindStringSubmatch(strings.TrimSpace(token))
	if parts == nil {
		return nil, errors.New("the Discord token is malformed: copy it from the Bot page of the developer portal")
	}
	u, ok := inbound.ParseBase(cmp.Or(base, discordgo.EndpointDiscord))
	if !ok {
		return nil, errors.New("the Discord API URL must be a base such as http://127.0.0.1:8081")
	}
	return &client{token: parts[1], base: u, now: now}, nil
}

func (c *client) newSession() *discordgo.Session {
	session, _ := discordgo.New("Bot " + c.token) // It never fails.
	// The library would repeat a post after a 502, sleep through a 429 and write to the global log.
	session.MaxRestRetries, session.ShouldRetryOnRateLimit, session.LogLevel = 0, false, discordgo.LogError-1
	return session
}

// call makes a request that shares a rate limit with the others in its bucket. Errors are in the
// terms of the Surface contract.
func (c *client) call(ctx context.Context, bucket string, r request) error {
	now := c.now()
	if wait := max(c.spent.get(everyBucket, now).Sub(now), c.spent.get(bucket, now).Sub(now)); wait > 0 {
		return surfaces.RateLimitError{RetryAfter: wait}
	}
	trip, err := c.try(ctx, "", r)
	if trip.header.Get("X-RateLimit-Remaining") == "0" {
		c.hold(bucket, seconds(trip.header.Get("X-RateLimit-Reset-After")))
	}
	if limit, ok := errors.AsType[surfaces.RateLimitError](err); ok && trip.limitsAll() {
		c.hold(everyBucket, limit.RetryAfter)
	}
	if trip.status == http.StatusUnauthorized {
		return fmt.Errorf("%w: %w", errBadToken, err)
	}
	return err
}

// try makes a request outside the bot's rate limits, as one with an interaction's token is.
// Each has a session of its own: a shared one would wait for its buckets past the context's end,
// and would never free them.
func (c *client) try(ctx context.Context, interaction string, r request) (*trip, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	session, trip := c.newSession(), &trip{ctx: ctx, base: c.base}
	session.Client = &http.Client{Transport: trip, CheckRedirect: inbound.NoRedirect}
	err := r(session)
	switch withURL, _ := errors.AsType[*url.Error](err); {
	case withURL != nil: // The URL may hold an interaction's token.
		return trip, fmt.Errorf("reach Discord: %w", withURL.Err)
	case trip.status >= http.StatusMultipleChoices:
		return trip, c.refused(trip, interaction)
	case err != nil:
		return trip, fmt.Errorf("HTTP %d, and not an answer of Discord's API", trip.status)
	}
	return trip, nil
}

// raw is for messages and the application. The library's own calls have no nonce, and fail on a
// message with a component that they do not know. It decodes the answer unless result is nil.
func raw(method, url string, body, result any) request {
	return func(d *discordgo.Session) error {
		answer, err := d.Request(method, url, body)
		if err != nil || result == nil {
			return err
		}
		return json.Unmarshal(answer, result)
	}
}

// me asks whom the token belongs to.
func (c *client) me(ctx context.Context) (me user, err error) {
	err = c.call(ctx, "me", func(d *discordgo.Session) error {
		found, err := d.User("@me")
		if found != nil {
			me = user{ID: found.ID, Name: found.Username}
		}
		return err
	})
	if err == nil && me.ID == "" {
		err = errors.New("the answer names no bot")
	}
	return me, err
}

// download sends no token: an attachment's address is signed.
func (c *client) download(ctx context.Context, address string) ([]byte, error) {
	hosts := inbound.FileHosts{API: c.base, Others: []string{"cdn.discordapp.com", "media.discordapp.net"}}
	return hosts.Download(ctx, address)
}

func (c *client) hold(bucket string, wait time.Duration) {
	until := c.now().Add(wait)
	c.spent.put(bucket, until, until)
}

func (c *client) refused(trip *trip, interaction string) error {
	said := trip.said
	err := refusal{trip.status, said.Code, c.scrub(cmp.Or(said.Message, http.StatusText(trip.status)), interaction)}
	switch {
	case trip.status == http.StatusTooManyRequests, said.Code == codeOpeningTooFast:
		wait := cmp.Or(seconds(string(said.RetryAfter)), seconds(trip.header.Get("Retry-After")), time.Second)
		return surfaces.RateLimitError{RetryAfter: wait}
	case trip.status/100 == 4 && trip.status != http.StatusRequestTimeout:
		return fmt.Errorf("%w: %w", surfaces.ErrPermanent, err)
	}
	return err
}

func (c *client) scrub(text, interaction string) string {
	return strings.NewReplacer(c.token, "[token]", cmp.Or(interaction, c.token), "[token]").Replace(text)
}

// refusal is an answer with an error status.
type refusal struct {
	status, code int
	message      string
}

func (r refusal) Error() string {
	if r.code == 0 {
		return fmt.Sprintf("%s (HTTP %d)", r.message, r.status)
	}
	return fmt.Sprintf("%s (HTTP %d, code %d)", r.message, r.status, r.code)
}

// refusalOf is what Discord said in err, or the zero value.
func refusalOf(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

func isNotFound(err error) bool { return refusalOf(err).status == http.StatusNotFound }

// seconds reads what is missing or malformed as zero.
func seconds(text string) time.Duration {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}

// trip sends the library's requests to base, since its endpoints are global, and notes the last answer.
type trip struct {
	ctx  context.Context
	base *url.URL

	status int
	header http.Header
	said   struct { // In a refusal.
		Code       int         `json:"code"`
		Message    string      `json:"message"`
		RetryAfter json.Number `json:"retry_after"`
		Global     bool        `json:"global"`
	}
}

// limitsAll includes a limit with no message, which is from Discord's proxy and about our address.
func (t *trip) limitsAll() bool { return t.said.Global || t.said.Message == "" }

func (t *trip) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(t.ctx)
	r.Host, r.URL.Scheme, r.URL.Host, r.URL.Path = "", t.base.Scheme, t.base.Host, t.base.Path+r.URL.Path
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if t.status = response.StatusCode; t.status >= http.StatusMultipleChoices {
		_ = json.Unmarshal(body, &t.said) // A proxy answers in HTML.
	}
	// The library turns a rate-limit header that it cannot parse into a failure, so it gets none.
	t.header, response.Header = response.Header, http.Header{}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
