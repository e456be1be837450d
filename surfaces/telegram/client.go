package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

// maxAnswerBytes is far above a full batch of the longest updates.
const maxAnswerBytes = 32 << 20

// client adds to the library what it lacks: a context, a timeout, and errors without the token.
type client struct {
	bot   tgbotapi.BotAPI
	base  *url.URL
	scrub *strings.Replacer
}

var tokenForm = regexp.MustCompile(`^(?:\d+:)?([\w-]+)$`)

func newClient(token, base string) (*client, error) {
	parts := tokenForm.FindStringSubmatch(strings.TrimSpace(token))
	if parts == nil {
		return nil, errors.New("the Telegram token is malformed: copy it from BotFather, as digits, a colon and the rest")
	}
	base = cmp.Or(base, "https://api.telegram.org")
	u, ok := inbound.ParseBase(base)
	if !ok {
		return nil, errors.New("the Telegram API URL must be a base such as http://127.0.0.1:8081")
	}
	c := &client{
		// The library's constructors call getMe, and fail when Telegram is out of reach.
		bot:   tgbotapi.BotAPI{Token: parts[0]},
		base:  u,
		scrub: strings.NewReplacer(parts[0], "[token]", parts[1], "[token]"),
	}
	c.bot.SetAPIEndpoint(strings.ReplaceAll(u.String(), "%", "%%") + "/bot%s/%s")
	return c, nil
}

// request sends one of the library's requests, and decodes its result unless result is nil.
func (c *client) request(ctx context.Context, timeout time.Duration, r tgbotapi.Chattable, result any) error {
	return c.use(ctx, timeout, func(bot *tgbotapi.BotAPI) error {
		answer, err := bot.Request(r)
		if err != nil || result == nil {
			return err
		}
		return json.Unmarshal(answer.Result, result)
	})
}

func (c *client) me(ctx context.Context) (me tgbotapi.User, err error) {
	err = c.use(ctx, sendTimeout, func(bot *tgbotapi.BotAPI) (err error) {
		me, err = bot.GetMe()
		return err
	})
	if err == nil && me.ID == 0 {
		err = errors.New("getMe names no bot: check telegram.api_url")
	}
	return me, err
}

// download builds a file's address itself, since the library's always names Telegram's own host.
func (c *client) download(ctx context.Context, id string) ([]byte, error) {
	var file tgbotapi.File
	if err := c.request(ctx, quickTimeout, tgbotapi.FileConfig{FileID: id}, &file); err != nil {
		return nil, err
	}
	address := c.base.JoinPath("file", "bot"+c.bot.Token, file.FilePath)
	return inbound.FileHosts{API: c.base}.Download(ctx, address.String())
}

// use lends the library to call, for one request.
func (c *client) use(ctx context.Context, timeout time.Duration, call func(*tgbotapi.BotAPI) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var method string
	var status, retryAfter int
	bot := c.bot
	bot.Client = doer(func(r *http.Request) (*http.Response, error) {
		method = path.Base(r.URL.Path)
		response, err := (&http.Client{CheckRedirect: inbound.NoRedirect}).Do(r.WithContext(ctx))
		if err == nil {
			status = response.StatusCode
			retryAfter, _ = strconv.Atoi(response.Header.Get("Retry-After")) // Optional.
			response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
		}
		return response, err
	})

	err := call(&bot)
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

// explain adds what to do about a failure to receive, and keeps the wait that it asks for.
func explain(err error) error {
	switch code := refusalOf(err).Code; {
	case isBadToken(err):
		return fmt.Errorf("the bot token was rejected by Telegram; get the current one from BotFather: %w", err)
	case code == http.StatusConflict:
		return fmt.Errorf("another program polls with this Telegram token, or the bot has a webhook; "+
			"stop the program, delete the webhook, or give nod a bot of its own: %w", err)
	}
	return classify(err)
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
