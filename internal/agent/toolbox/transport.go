package toolbox

import (
	"errors"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	exitPatience = time.Second
	maxRedirects = 5
	// Far more is kept and masked than is logged, so that the cut cannot leave half a secret.
	keptBytes   = 32 << 10
	loggedBytes = 1 << 10
)

var quotedURL = regexp.MustCompile(`"?https?://\S+`)

// transport returns the way to the server, and what ends every process that it started.
func (s *server) transport(printed *tail) (_ mcp.Transport, kill func()) {
	if s.URL != "" {
		client := &http.Client{Transport: withHeaders(s.Headers), CheckRedirect: sameServer}
		return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client}, func() {}
	}
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = s.Dir, printed, exitPatience
	cmd.Env = []string{} // Nil would pass on nod's own.
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// With no terminal of its own, it cannot read or type the answer to a card.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: exitPatience}, sync.OnceFunc(func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Its group has usually ended already.
		}
	})
}

// sameServer keeps the headers from going anywhere else.
func sameServer(next *http.Request, before []*http.Request) error {
	if first := before[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(before) > maxRedirects {
		return errors.New("it redirects to another server, or in a circle")
	}
	return nil
}

type withHeaders map[string]string

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, mcp.DefaultMaxLineLength)
	}
	return response, err
}

// tail keeps the end of what a server prints.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-keptBytes):]
	return len(p), nil
}

func (t *tail) lastLines(mask func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := mask(string(t.kept))
	return strings.TrimSpace(text[max(0, len(text)-loggedBytes):])
}
