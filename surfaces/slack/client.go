package slack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"nod/internal/lazy"
	"nod/surfaces/internal/inbound"
)

const (
	callTimeout    = 15 * time.Second
	maxAnswerBytes = 32 << 20 // Far above a page of the longest messages.
)

var (
	tokenForm      = lazy.Regexp(`^[\w.-]+$`)
	errEmptyAnswer = errors.New("the answer lacks what was asked for")
)

// client adds to the library what it lacks: timeouts, bounds, and errors that can be told apart.
type client struct {
	web                *slack.Client
	http               *http.Client
	base               *url.URL
	botToken, appToken string
	scrub              *strings.Replacer

	self   atomic.Pointer[identity]
	direct sync.Map      // From a user to the channel of their direct chat.
	doubt  chan struct{} // Signals that the bot token may have been revoked.
}

// identity is the app's bot user.
type identity struct{ user, bot, name, team, teamID string }

func newClient(o Options) (*client, error) {
	bot, app := strings.TrimSpace(o.BotToken), strings.TrimSpace(o.AppToken)
	if !tokenForm().MatchString(bot) || strings.HasPrefix(bot, "xapp-") {
		return nil, errors.New("the Slack bot token is missing or malformed: it starts with xoxb-, " +
			"and is under OAuth & Permissions in the app's settings")
	}
	if !tokenForm().MatchString(app) || strings.HasPrefix(app, "xox") {
		return nil, errors.New("the Slack app token is missing or malformed: it starts with xapp-, " +
			"and is under Basic Information in the app's settings")
	}
	base, ok := inbound.ParseBase(cmp.Or(o.APIURL, slack.APIURL))
	if !ok {
		return nil, errors.New("the Slack API URL must be a base such as http://127.0.0.1:8081/api")
	}
	c := &client{
		base: base, botToken: bot, appToken: app,
		scrub: strings.NewReplacer(bot, "[token]", app, "[token]"),
		doubt: make(chan struct{}, 1),
		http:  &http.Client{Timeout: callTimeout, CheckRedirect: inbound.NoRedirect},
	}
	c.web = c.library(c.do)
	return c, nil
}

type doer func(*http.Request) (*http.Response, error)

func (d doer) Do(r *http.Request) (*http.Response, error) { return d(r) }

func (c *client) library(do doer) *slack.Client {
	return slack.New(c.botToken,
		slack.OptionAppLevelToken(c.appToken), slack.OptionAPIURL(c.base.String()+"/"), slack.OptionHTTPClient(do))
}

// download does without the library, which would send the token to any address that a message names.
func (c *client) download(ctx context.Context, address string) ([]byte, error) {
	hosts := inbound.FileHosts{API: c.base, Others: []string{"files.slack.com", "files.slack-gov.com"}, Bearer: c.botToken}
	return hosts.Download(ctx, address)
}

func (c *client) do(r *http.Request) (*http.Response, error) {
	if r.Header.Get("Authorization") == "" {
		// The library puts the token in the form, where not every stand-in for Slack looks.
		r.Header.Set("Authorization", "Bearer "+c.botToken)
	}
	response, err := c.http.Do(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}

// call makes one request with the bot token. Its error is a failure.
func (c *client) call(ctx context.Context, method string, request func(context.Context) error) error {
	err := request(ctx)
	if err == nil {
		return nil
	}
	f := c.describe(method, err)
	if f.badToken() {
		c.doubtToken()
	}
	return f
}

func (c *client) doubtToken() {
	select {
	case c.doubt <- struct{}{}:
	default:
	}
}

// authenticate asks Slack whom the bot token belongs to.
func (c *client) authenticate(ctx context.Context) (identity, error) {
	answer, err := c.web.AuthTestContext(ctx)
	if err == nil && answer.UserID == "" {
		err = errEmptyAnswer
	}
	if err != nil {
		return identity{}, c.describe("auth.test", err)
	}
	self := identity{user: answer.UserID, bot: answer.BotID, name: answer.User, team: answer.Team, teamID: answer.TeamID}
	c.self.Store(&self)
	return self, nil
}

func (c *client) identity(ctx context.Context) (identity, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	return c.authenticate(ctx)
}

// directChannel finds a user's direct chat. A post would take the user's id, but an edit does not.
func (c *client) directChannel(ctx context.Context, user string) (id string, err error) {
	if known, ok := c.direct.Load(user); ok {
		return known.(string), nil
	}
	err = c.call(ctx, "conversations.open", func(ctx context.Context) error {
		with := &slack.OpenConversationParameters{Users: []string{user}}
		channel, _, _, err := c.web.OpenConversationContext(ctx, with)
		if err != nil || channel == nil || channel.ID == "" {
			return cmp.Or(err, errEmptyAnswer)
		}
		id = channel.ID
		c.direct.Store(user, id)
		return nil
	})
	return id, err
}
