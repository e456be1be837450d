package upstream

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nod/internal/config"
	"nod/internal/testkit/testmcp"
)

// signIn plays the owner, whose browser is on this machine or on another.
func signIn(t *testing.T, s config.ToolServer, elsewhere bool) {
	t.Helper()
	screen, out := io.Pipe()
	in, keyboard := io.Pipe()
	t.Cleanup(func() { _, _ = out.Close(), keyboard.Close() })
	browser := &http.Client{}
	if elsewhere {
		browser.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
			_, _ = fmt.Fprintf(keyboard, "/callback?code=1&state=wrong\n%s\n", next.URL)
			return http.ErrUseLastResponse
		}
	}
	go func() {
		for lines := bufio.NewScanner(screen); lines.Scan(); {
			if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, "http") {
				go func() {
					if shown, err := browser.Get(page); err == nil {
						_ = shown.Body.Close()
					}
				}()
			}
		}
	}()
	must(t, SignIn{Server: Server{ToolServer: s}, In: in, Out: out}.Run(t.Context()))
}

func TestALoginIsKeptPrivateAndRefreshedOnce(t *testing.T) {
	inner := &testmcp.Strict{}
	guarded := testmcp.Guard(t, inner, 1)
	s := config.ToolServer{Name: "tickets", URL: guarded.URL, DataDir: filepath.Join(t.TempDir(), "nod")}
	conn := dial(t, s)
	says(t, ask(t, conn, request(1, methodInitialize, hello)).Error, "nod mcp login tickets")

	signIn(t, s, false)
	shakeHands(t, conn) // The first token has expired.
	guarded.Revoke(false)
	const call, calls = `{"name":"answer","arguments":{"member":"\"result\":{}"}}`, 5
	for n := range calls {
		must(t, conn.Write(t.Context(), request(float64(2+n), "tools/call", call)))
	}
	for range calls {
		must(t, response(t, conn).Error)
	}
	if inner.Calls() != calls || guarded.Renewals() != 2 {
		t.Errorf("%d calls ran, after %d renewals", inner.Calls(), guarded.Renewals())
	}
	files, err := os.ReadDir(s.DataDir)
	must(t, err)
	if info, _ := files[0].Info(); len(files) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("it left %v, with mode %v", files, info.Mode())
	}

	token := guarded.Revoke(true)
	err = ask(t, conn, request(9, "tools/call", call)).Error
	says(t, err, "nod mcp login tickets")
	if !errors.Is(err, ErrNotSent) || strings.Contains(err.Error(), token) {
		t.Errorf("got %v", err)
	}
	signIn(t, s, true)
	must(t, ask(t, conn, request(10, "tools/call", call)).Error)

	s.URL = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another server of the same name got the token")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	says(t, ask(t, dial(t, s), request(1, methodInitialize, hello)).Error, "HTTP 401")
}
