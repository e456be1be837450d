package endpoint

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"nod/auto/judge"
	"nod/internal/provider"
)

// failure sends a request, with a password in its URL, and returns its error.
func failure(ctx context.Context, t *testing.T, address string) error {
	t.Helper()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.Replace(address, "://", "://a:private@", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err = NewClient("").Do(req); err == nil { //nolint:bodyclose // Do closes the connection's body.
		t.Fatal("the request succeeded")
	}
	return err
}

func TestRepliesAreSorted(t *testing.T) {
	const rejected, malformed = "the judge refused this request", "the judge's answer was malformed: "
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"detail":[]}`, rejected + " (400)"},
		{403, "<html>private</html>", rejected + " (403)"},
		{413, "", rejected + " (413)"},
		{422, `{"detail":{}}`, rejected + " (422)"},
		{200, "", malformed + "it is not JSON"},
		{200, "{} {}", malformed + "it is not JSON"},
		{200, `[{"a":{"b":1,"\u0062":0}}]`, malformed + "it repeats a key"},
		{200, "{}" + strings.Repeat(" ", provider.MaxReplyBytes), malformed + "it is over 1 MiB"},
		{202, "{}", "it answered 202"},
		{307, "{}", "it answered with a redirect (307)"},
		{401, "private", "its key was refused (401)"},
		{402, "", "its account is out of credit (402)"},
		{404, "", "its URL or model was not found (404)"},
		{429, "", "it is over its rate limit or quota (429)"},
		{529, "private", "it answered 529"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				t.Error("a redirect was followed")
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		err := failure(t.Context(), t, server.URL)
		server.Close()
		if err.Error() != c.want || errors.Is(err, judge.ErrRejected) != strings.HasPrefix(c.want, rejected) ||
			errors.Is(err, judge.ErrMalformed) != strings.HasPrefix(c.want, malformed) {
			t.Errorf("%d: got %q, want %q", c.status, err, c.want)
		}
	}
}

func TestConnectionFailuresNameTheirCause(t *testing.T) {
	cutOff := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "{}")
	}))
	defer cutOff.Close()
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()

	for want, err := range map[string]error{
		"the connection was refused":     failure(t.Context(), t, gone.URL),
		"the connection was lost":        failure(t.Context(), t, cutOff.URL),
		"its certificate is not trusted": failure(t.Context(), t, untrusted.URL),
		"it timed out":                   failure(expired, t, cutOff.URL),
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestOnlyAPlainModelNameIsRecorded(t *testing.T) {
	for named, want := range map[string]string{
		"typesafe/jev-1.13": "typesafe/jev-1.13", "": "asked", "a\nb": "asked", "echo-the-key": "asked", strings.Repeat("a", 129): "asked",
	} {
		if got := Model(named, "asked", "the-key"); got != want {
			t.Errorf("Model(%q) = %q", named, got)
		}
	}
}
