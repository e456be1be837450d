package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"nod/internal/lazy"
	"nod/surfaces"
)

const (
	requestTimeout = 15 * time.Second
	maxAnswerBytes = 32 << 20 // Far above a page of the longest messages.
	maxRetryAfter  = 24 * time.Hour
	everyBucket    = "global"

	// JSON error codes, from Discord's "Opcodes and status codes".
	codeOpeningTooFast      = 40003
	codeAlreadyAcknowledged = 40060
)

// client makes the library try once and never sleep, and keeps tokens out of its errors.
type client struct {
	session *discordgo.Session
	token   string
	base    *url.URL
	now     func() time.Time

	spent    cache[time.Time] // When a bucket that is used up fills again.
	rejected chan error       // Tells Run that the token no longer works.
}

type request struct {
	method, url string
	body        any
	bucket      string // Names the requests that share a rate limit.
	// interaction is the token in url. Such a request is outside the bot's rate limits.
	interaction string
}

var tokenForm = lazy.Regexp(`^(?:Bot )?([\w.-]+)$`)

func newClient(token, base string, now func() time.Time) (*client, error) {
	parts := tokenForm().FindStringSubmatch(strings.TrimSpace(token))
	if parts == nil {
		return nil, errors.New("the Discord token is malformed: copy it from the Bot page of the developer portal")
	}
	u, err := url.Parse(strings.TrimRight(cmp.Or(base, discordgo.EndpointDiscord), "/"))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.ContainsAny(base, "?#") {
		return nil, errors.New("the Discord API URL must be a base such as http://127.0.0.1:8081")
	}
	session, err := discordgo.New("Bot " + parts[1])
	if err != nil {
		return nil, fmt.Errorf("set up Discord: %w", err)
	}
	// The library would repeat a post after a 502, sleep through a 429 and write to the global log.
	session.MaxRestRetries, session.ShouldRetryOnRateLimit, session.LogLevel = 0, false, discordgo.LogError-1
	return &client{session: session, token: parts[1], base: u, now: now, rejected: make(chan error, 1)}, nil
}

// call makes one request, and decodes its answer unless result is nil. Errors are in the terms of
// the Surface contract. The library's typed calls are of no use: they have no nonce, and fail on a
// message with components that they do not know.
func (c *client) call(ctx context.Context, r request, result any) error {
	if now := c.now(); r.interaction == "" {
		if wait := max(c.spent.get(everyBucket, now).Sub(now), c.spent.get(r.bucket, now).Sub(now)); wait > 0 {
			return surfaces.RateLimitError{RetryAfter: wait}
		}
	}
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body); err != nil {
			return fmt.Errorf("encode the request: %w", err)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	trip := &trip{base: c.base}
	once := &http.Client{
		Transport:     trip,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	// A shared bucket would wait past the context's end, and would never be freed.
	bucket := discordgo.NewRatelimiter().LockBucket(r.bucket)
	answer, err := c.session.RequestWithLockedBucket(r.method, r.url, "application/json", body, bucket, 0,
		discordgo.WithContext(ctx), discordgo.WithClient(once))
	if trip.header.Get("X-RateLimit-Remaining") == "0" && r.interaction == "" {
		c.hold(r.bucket, seconds(trip.header.Get("X-RateLimit-Reset-After")))
	}

	switch {
	case trip.status >= http.StatusMultipleChoices:
		return c.refused(r, trip, answer)
	case err != nil:
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // The URL may hold an interaction's token.
		}
		return fmt.Errorf("reach Discord: %w", err)
	case result != nil && json.Unmarshal(answer, result) != nil:
		return fmt.Errorf("HTTP %d, and not an answer of Discord's API", trip.status)
	}
	return nil
}

func (c *client) hold(bucket string, wait time.Duration) {
	until := c.now().Add(wait)
	c.spent.put(bucket, until, until)
}

func (c *client) refused(r request, trip *trip, answer []byte) error {
	var said struct {
		Code       int         `json:"code"`
		Message    string      `json:"message"`
		RetryAfter json.Number `json:"retry_after"`
		Global     bool        `json:"global"`
	}
	_ = json.Unmarshal(answer, &said) // A proxy answers in HTML.
	err := refusal{trip.status, said.Code, c.scrub(cmp.Or(said.Message, http.StatusText(trip.status)), r.interaction)}

	switch {
	case trip.status == http.StatusTooManyRequests, said.Code == codeOpeningTooFast:
		wait := cmp.Or(seconds(string(said.RetryAfter)), seconds(trip.header.Get("Retry-After")), time.Second)
		// Without a body it comes from Discord's proxy, and is about our address.
		if r.interaction == "" && (said.Global || said.Message == "") {
			c.hold(everyBucket, wait)
		}
		return surfaces.RateLimitError{RetryAfter: wait}
	case trip.status == http.StatusUnauthorized && r.interaction == "":
		rejected := fmt.Errorf("%w: %w", errBadToken, err)
		select {
		case c.rejected <- rejected:
		default:
		}
		return fmt.Errorf("%w: %w", surfaces.ErrPermanent, rejected)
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

func retryAfter(err error) time.Duration {
	limit, _ := errors.AsType[surfaces.RateLimitError](err)
	return limit.RetryAfter
}

// seconds reads what is missing or malformed as zero.
func seconds(text string) time.Duration {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}

// trip sends one request to base, since the library's endpoints are global, and notes the answer.
type trip struct {
	base   *url.URL
	status int
	header http.Header
}

func (t *trip) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host, r.URL.Scheme, r.URL.Host, r.URL.Path = "", t.base.Scheme, t.base.Host, t.base.Path+r.URL.Path
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	// The library turns a rate-limit header that it cannot parse into a failure, so it gets none.
	t.status, t.header, response.Header = response.StatusCode, response.Header, http.Header{}
	response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	return response, nil
}
