package upstream

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"nod/internal/datadir"
)

const oauthTimeout = 30 * time.Second

// oauthClient talks to an authorization server.
var oauthClient = &http.Client{Timeout: oauthTimeout}

// credentials are what signing in leaves in the data folder.
type credentials struct {
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	TokenURL     string           `json:"token_url"`
	Resource     string           `json:"resource"`
	Token        *oauth2.Token    `json:"token"`
}

// login is the owner's login at one URL. It is read for each request, since any process of nod's
// may sign in or refresh it. Its file is named by the URL, so no other server can get the token.
type login struct {
	name string
	dir  datadir.Dir
	file string
}

func newLogin(s Server) *login {
	sum := sha256.Sum256([]byte(s.URL))
	return &login{name: s.Name, dir: datadir.Dir(s.DataDir), file: fmt.Sprintf("mcp-%x.login", sum[:12])}
}

func (l *login) advice() error {
	return fmt.Errorf("sign in with `nod mcp login %s`, and add --url if it is not under mcp_servers", l.name)
}

// roundTrip sends a request with the login's token, if there is one.
func (l *login) roundTrip(request *http.Request) (*http.Response, error) {
	if l.dir == "" || request.Header.Get("Authorization") != "" {
		return http.DefaultTransport.RoundTrip(request)
	}
	saved, err := l.dir.Read(l.file)
	if errors.Is(err, fs.ErrNotExist) {
		return http.DefaultTransport.RoundTrip(request)
	} else if err != nil {
		return nil, fmt.Errorf("%w: read its login: %w", ErrNotSent, err)
	}
	c, err := l.decode(saved)
	if err != nil {
		return nil, err
	}
	if c.Token.Valid() {
		response, err := sendWith(c.Token, request)
		if err != nil || response.StatusCode != http.StatusUnauthorized || c.Token.RefreshToken == "" {
			return response, err
		}
		_ = response.Body.Close() // The server has turned the request away unread.
	}
	token, err := l.refresh(c.Token)
	if err != nil {
		return nil, err
	}
	return sendWith(token, request)
}

func sendWith(token *oauth2.Token, request *http.Request) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	token.SetAuthHeader(request)
	return http.DefaultTransport.RoundTrip(request)
}

func (l *login) decode(saved string) (c credentials, err error) {
	if json.Unmarshal([]byte(saved), &c) != nil || c.Token == nil {
		return c, fmt.Errorf("%w: its login is damaged: %w", ErrNotSent, l.advice())
	}
	return c, nil
}

// refresh replaces a token, unless another request has done so: a refresh token may work only once.
func (l *login) refresh(stale *oauth2.Token) (fresh *oauth2.Token, err error) {
	err = l.dir.Update(l.file, func(saved string) (string, error) {
		c, err := l.decode(saved)
		if err != nil {
			return "", err
		}
		if c.Token.AccessToken == stale.AccessToken {
			if c.Token, err = l.renew(c); err != nil {
				return "", fmt.Errorf("%w: %w", ErrNotSent, err)
			}
		}
		fresh = c.Token
		return c.encode(), nil
	})
	return fresh, err
}

func (l *login) renew(c credentials) (*oauth2.Token, error) {
	if c.Token.RefreshToken == "" {
		return nil, fmt.Errorf("its login has expired: %w", l.advice())
	}
	// The library's usual refresh cannot name the resource, which MCP requires.
	grant := clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, TokenURL: c.TokenURL, AuthStyle: c.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {c.Token.RefreshToken}, "resource": {c.Resource},
		},
	}
	// No request's end may cut this short, or the only valid refresh token is lost.
	token, err := grant.Token(context.WithValue(context.Background(), oauth2.HTTPClient, oauthClient))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // Its text may quote the token.
		return nil, fmt.Errorf("its login was not renewed (%s): %w", refused.Response.Status, l.advice())
	} else if err != nil {
		return nil, fmt.Errorf("renew its login: %w", err)
	}
	return token, nil
}

func (c credentials) encode() string {
	encoded, _ := json.Marshal(c) // It is plain data.
	return string(encoded)
}
