package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
)

// maxAnswerBytes is far above a full batch of the longest updates.
const maxAnswerBytes = 32 << 20

// client adds to the library what it lacks: a context, a timeout, and errors without the token.
type client struct {
	bot   tgbotapi.BotAPI
	http  *http.Client
	scrub *strings.Replacer
}

var tokenForm = regexp.MustCompile(`^(?:\d+:)?([\w-]+)$`)

func newClient(token, base string) (*client, error) {
	parts := tokenForm.FindStringSubmatch(strings.TrimSpace(token))
	if parts == nil {
		return nil, errors.New("the Telegram token is malformed: copy it from BotFather, as digits, a colon and the rest")
	}
	c := &client{
		// The library's constructors call getMe, and fail when Telegram is out of reach.
		bot: tgbotapi.BotAPI{Token: parts[0]},
		// A redirect would hand the URL, and so the token, to another host.
		http:  &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		scrub: strings.NewReplacer(parts[0], "[token]", parts[1], "[token]"),
	}
	c.bot.SetAPIEndpoint(tgbotapi.APIEndpoint)
	if base != "" {
		u, err := url.Parse(base)
		if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.ContainsAny(base, "?#") {
			return nil, errors.New("the Telegram API URL must be a base such as http://127.0.0.1:8081")
		}
		c.bot.SetAPIEndpoint(strings.ReplaceAll(strings.TrimRight(base, "/"), "%", "%%") + "/bot%s/%s")
	}
	return c, nil
}

// call makes one request, and decodes its result unless result is nil.
func (c *client) call(ctx context.Context, timeout time.Duration, method string, params tgbotapi.Params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var status, retryAfter int
	bot := c.bot
	bot.Client = doer(func(r *http.Request) (*http.Response, error) {
		response, err := c.http.Do(r.WithContext(ctx))
		if err == nil {
			status = response.StatusCode
			retryAfter, _ = strconv.Atoi(response.Header.Get("Retry-After")) // Optional.
			response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
		}
		return response, err
	})

	answer, err := bot.MakeRequest(method, params)
	if err == nil && result != nil {
		err = json.Unmarshal(answer.Result, result)
	}
	switch r := refusalOf(err); {
	case err == nil:
		return nil
	case r.Code != 0:
		r.Message = c.scrub.Replace(r.Message)
		return fmt.Errorf("%s: %w (%d)", method, &r, r.Code)
	case status == http.StatusTooManyRequests:
		r = tgbotapi.Error{Code: status, Message: http.StatusText(status)}
		r.RetryAfter = retryAfter
		return fmt.Errorf("%s: %w", method, &r)
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", method, ctx.Err())
	case status != 0:
		return fmt.Errorf("%s: HTTP %d, and not an answer of the Bot API", method, status)
	}
	// The cause is not wrapped, since it holds the URL with the token.
	return fmt.Errorf("%s: %s", method, c.scrub.Replace(err.Error()))
}

type doer func(*http.Request) (*http.Response, error)

func (d doer) Do(r *http.Request) (*http.Response, error) { return d(r) }

// refusalOf is what the Bot API itself said in err, or the zero value.
func refusalOf(err error) tgbotapi.Error {
	if r, ok := errors.AsType[*tgbotapi.Error](err); ok {
		return *r
	}
	return tgbotapi.Error{}
}

func isBadRequest(err error, about string) bool {
	r := refusalOf(err)
	return r.Code == http.StatusBadRequest && strings.Contains(strings.ToLower(r.Message), about)
}

// isBadToken includes 404, which is Telegram's answer to a token of the wrong form.
func isBadToken(err error) bool {
	code := refusalOf(err).Code
	return code == http.StatusUnauthorized || code == http.StatusNotFound
}

// classify puts a failure to post or edit in the terms of the Surface contract.
func classify(err error) error {
	switch r := refusalOf(err); {
	case r.Code == http.StatusTooManyRequests:
		return surfaces.RateLimitError{RetryAfter: time.Duration(cmp.Or(r.RetryAfter, 1)) * time.Second}
	case r.Code == http.StatusBadRequest, r.Code == http.StatusForbidden, isBadToken(err):
		return fmt.Errorf("%w: %w", surfaces.ErrPermanent, err)
	}
	return err
}

func encode(v any) string {
	b, _ := json.Marshal(v) // Only strings and numbers, in structs and slices, come here.
	return string(b)
}
