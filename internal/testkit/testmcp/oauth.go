package testmcp

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// Guarded is an MCP server behind an authorization server that is as strict as the specification:
// it insists on PKCE and the resource, and takes each code and refresh token once.
type Guarded struct {
	URL string // The MCP server's.

	mu                    sync.Mutex
	redirects             []string
	challenge, code       string
	access, refresh       string
	lifeSeconds, renewals int
}

// Guard serves inner to those who have signed in. Its first token lasts for lifeSeconds, and later ones an hour.
func Guard(t *testing.T, inner http.Handler, lifeSeconds int) *Guarded {
	mux := http.NewServeMux()
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	g := &Guarded{URL: web.URL + "/mcp", lifeSeconds: lifeSeconds}
	handle := func(pattern string, answer func(*http.Request) (status int, body map[string]any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			status, body := answer(r)
			if status == http.StatusFound {
				w.Header().Set("Location", body["to"].(string))
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body) // The client may have gone.
		})
	}
	handle("GET /resource", func(*http.Request) (int, map[string]any) {
		return http.StatusOK, map[string]any{"resource": g.URL, "authorization_servers": []string{web.URL}}
	})
	handle("GET /.well-known/oauth-authorization-server", func(*http.Request) (int, map[string]any) {
		return http.StatusOK, map[string]any{
			"issuer": web.URL, "authorization_endpoint": web.URL + "/authorize", "token_endpoint": web.URL + "/token",
			"registration_endpoint": web.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
			"response_types_supported": []string{"code"},
		}
	})
	handle("POST /register", g.register)
	handle("GET /authorize", g.authorize)
	handle("POST /token", g.token)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		admitted := g.access != "" && r.Header.Get("Authorization") == "Bearer "+g.access
		g.mu.Unlock()
		if admitted {
			inner.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+web.URL+`/resource"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	return g
}

var invalidGrant = map[string]any{"error": "invalid_grant"}

func (g *Guarded) register(r *http.Request) (int, map[string]any) {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	_ = json.NewDecoder(r.Body).Decode(&client) // With no address, nobody is authorized.
	g.redirects = client.Redirects
	return http.StatusCreated, map[string]any{"client_id": "nod-1", "token_endpoint_auth_method": "none"}
}

func (g *Guarded) authorize(r *http.Request) (int, map[string]any) {
	back := r.FormValue("redirect_uri")
	if !slices.Contains(g.redirects, back) || r.FormValue("resource") != g.URL || r.FormValue("code_challenge") == "" {
		return http.StatusBadRequest, invalidGrant
	}
	g.challenge, g.code = r.FormValue("code_challenge"), rand.Text()
	query := url.Values{"code": {g.code}, "state": {r.FormValue("state")}}
	return http.StatusFound, map[string]any{"to": back + "?" + query.Encode()}
}

func (g *Guarded) token(r *http.Request) (int, map[string]any) {
	grant, life := r.FormValue("grant_type"), 3600
	switch {
	case r.FormValue("client_id") != "nod-1" || r.FormValue("resource") != g.URL:
		return http.StatusBadRequest, invalidGrant
	case grant == "authorization_code" && g.code != "" && r.FormValue("code") == g.code &&
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == g.challenge:
		life = g.lifeSeconds
	case grant == "refresh_token" && g.refresh != "" && r.FormValue("refresh_token") == g.refresh:
		g.renewals++
	default:
		return http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": r.Form.Encode()}
	}
	g.code, g.access, g.refresh = "", rand.Text(), rand.Text()
	return http.StatusOK, map[string]any{
		"access_token": g.access, "refresh_token": g.refresh, "token_type": "Bearer", "expires_in": life,
	}
}

// Revoke ends the access token, and with all set the refresh token too. It returns the latter.
func (g *Guarded) Revoke(all bool) (refresh string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.access, refresh = "", g.refresh; all {
		g.refresh = ""
	}
	return refresh
}

// Renewals counts the refresh tokens that were used.
func (g *Guarded) Renewals() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.renewals
}
