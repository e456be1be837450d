package upstream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"nod/internal/client"
)

const (
	signInTimeout = 10 * time.Minute
	callbackPath  = "/callback"
	probe         = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"nod","version":"1"}}}`
)

// SignIn gets the owner's OAuth login for a server at a URL, and keeps it in the data folder.
type SignIn struct {
	Server Server
	// ClientID and ClientSecret are for an authorization server at which nod cannot register by itself.
	ClientID, ClientSecret string
	Port                   int // Where the browser returns to, on loopback. Zero picks a free one.

	In  io.Reader // For the address that the browser returns to, when it is on another machine.
	Out io.Writer
}

// Run returns once the login is saved.
func (s SignIn) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, signInTimeout, errors.New("nobody signed in within 10 minutes"))
	defer cancel()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", s.Port))
	if err != nil {
		return fmt.Errorf("listen for the browser: %w", err)
	}
	defer func() { _ = listener.Close() }() // Serving it may have closed it.

	var c credentials
	settings := s.client("http://" + listener.Addr().String() + callbackPath)
	settings.AuthorizationCodeFetcher = func(
		ctx context.Context, page *auth.AuthorizationArgs,
	) (*auth.AuthorizationResult, error) {
		c.Resource = queryOf(page.URL).Get("resource")
		return s.awaitCode(ctx, listener, page.URL)
	}
	settings.NewTokenSource = func(_ context.Context, o *oauth2.Config, t *oauth2.Token) (oauth2.TokenSource, error) {
		c.ClientID, c.ClientSecret, c.Token = o.ClientID, o.ClientSecret, t
		c.TokenURL, c.AuthStyle = o.Endpoint.TokenURL, o.Endpoint.AuthStyle
		return oauth2.StaticTokenSource(t), nil
	}
	if err := s.authorize(ctx, settings); err != nil {
		return errors.New(client.Printable(strings.ReplaceAll(err.Error(), s.Server.URL, "its URL")))
	}
	l := newLogin(s.Server)
	if err := l.dir.Create(); err != nil {
		return err
	}
	return l.dir.Update(l.file, func(string) (string, error) { return c.encode(), nil })
}

func (s SignIn) client(redirect string) *auth.AuthorizationCodeHandlerConfig {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: oauthClient,
	}
	if s.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName: "nod", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
				GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
			},
		}
		return settings
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.ClientID}
	if s.ClientSecret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.ClientSecret}
	}
	return settings
}

// authorize lets the SDK answer the server's challenge to a request with no token.
func (s SignIn) authorize(ctx context.Context, settings *auth.AuthorizationCodeHandlerConfig) error {
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Server.URL, strings.NewReader(probe))
	if err != nil {
		return err
	}
	for name, value := range s.Server.Headers {
		request.Header.Set(name, value)
	}
	if request.Header.Get("Authorization") != "" {
		return errors.New("its Authorization header would be sent in place of a login: remove it first")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, "+eventStream)
	response, err := http.DefaultTransport.RoundTrip(request) // The headers follow no redirect.
	if err != nil {
		return fmt.Errorf("reach the server: %w", err)
	}
	_ = response.Body.Close() // Only the headers count, and a stream might never end.
	response.Body = http.NoBody
	// Some servers ask for a login only once a tool is called, so any answer counts as a challenge.
	status := response.StatusCode
	response.StatusCode = http.StatusUnauthorized
	switch err = handler.Authorize(ctx, request, response); {
	case err != nil && status != http.StatusUnauthorized:
		return fmt.Errorf("the server asked for no login (HTTP %d), and signing in failed: %w", status, err)
	case err != nil && strings.Contains(err.Error(), "regist"):
		return fmt.Errorf("%w; register nod there yourself, and give --client-id and --port", err)
	}
	return err
}

// awaitCode shows the address to open, and waits for the one that the browser returns to.
func (s SignIn) awaitCode(ctx context.Context, listener net.Listener, page string) (*auth.AuthorizationResult, error) {
	returned := make(chan url.Values, 1)
	take := func(address string) (text string) {
		query := queryOf(address)
		if query.Get("state") != queryOf(page).Get("state") {
			return "That is not the address that this sign-in returns to."
		}
		select {
		case returned <- query:
		default:
		}
		return "nod has the answer. Go back to its terminal."
	}
	browser := &http.Server{
		ReadHeaderTimeout: oauthTimeout,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, take(r.URL.String())) // The terminal says the rest.
		}),
	}
	go func() { _ = browser.Serve(listener) }() // The terminal is the other way in.
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = browser.Shutdown(ctx) // It lets the page go out.
	}()

	_, _ = fmt.Fprintf(s.Out, "Open this address, and sign in:\n\n  %s\n\n"+
		"If the browser is on another machine, its last page will not load: paste that page's address here.\n",
		client.Printable(page))
	go func() {
		for lines := bufio.NewScanner(s.In); lines.Scan(); {
			_, _ = fmt.Fprintln(s.Out, take(strings.TrimSpace(lines.Text())))
		}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-returned:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the sign-in was refused: %s %s", query.Get("error"), query.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
	}
}

func queryOf(address string) url.Values {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	return parsed.Query()
}
