package upstream

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"nod/internal/config"
)

func TestACallWhoseResultIsNotWhereItRedirectsMayHaveRun(t *testing.T) {
	elsewhere := serve(t, http.NotFoundHandler())
	for _, result := range []string{"/result", elsewhere} {
		var calls atomic.Int32
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch body, _ := io.ReadAll(r.Body); {
			case r.URL.Path == "/result":
				w.WriteHeader(http.StatusNotFound)
			case strings.Contains(string(body), "tools/call"):
				calls.Add(1)
				http.Redirect(w, r, result, http.StatusSeeOther)
			default:
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":`+hello+`}`)
			}
		}))
		conn := dial(t, config.ToolServer{URL: url})
		shakeHands(t, conn)
		err := ask(t, conn, request(2, "tools/call", "{}")).Error
		if err == nil || errors.Is(err, ErrNotSent) || calls.Load() != 1 {
			t.Errorf("got %v, after %d calls", err, calls.Load())
		}
	}
}
