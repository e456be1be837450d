package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"nod/internal/datadir"
	"nod/surfaces"
)

var hostToken = "host" + "-0123456789abcdef"

// scene is a folder, and a scripted server that has left its address and token in a data folder.
type scene struct {
	t       *testing.T
	data    datadir.Dir
	server  *httptest.Server
	command Command
	signals chan os.Signal
	out     strings.Builder
	// answer replies to a posted call. By default it allows it.
	answer func(w http.ResponseWriter, id string)

	mutex    sync.Mutex
	sessions map[string]map[string]any
	calls    []map[string]any
	methods  []string
}

func status(status, more string) func(http.ResponseWriter, string) {
	return func(w http.ResponseWriter, id string) {
		_, _ = fmt.Fprintf(w, `{"id": %q, "status": %q%s}`, id, status, more)
	}
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, data: datadir.Dir(t.TempDir()), signals: make(chan os.Signal, 1), answer: status("allowed", ""), sessions: map[string]map[string]any{}}
	s.command = Command{Dir: realTempDir(t), Environ: []string{"PATH=" + os.Getenv("PATH"), "NOD_DATA_DIR=" + string(s.data)}, Stdout: &s.out, Signals: s.signals}
	must(t, os.WriteFile(s.data.Path(datadir.HostToken), []byte(hostToken+"\n"), 0o600))
	s.listen()
	return s
}

func (s *scene) listen() {
	s.server = httptest.NewServer(s)
	s.t.Cleanup(s.server.Close)
	if _, err := s.data.Announce(s.server.URL); err != nil {
		s.t.Error(err)
	}
}

func (s *scene) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.methods = append(s.methods, r.Method)
	var body map[string]any
	_ = json.NewDecoder(r.Body).Decode(&body) // Some requests have none.
	switch id := path.Base(r.URL.EscapedPath()); {
	case r.Header.Get("Authorization") != "Bearer "+hostToken:
		http.Error(w, `{"error": {"code": "unauthorized", "message": "unknown"}}`, http.StatusUnauthorized)
	case r.Method == http.MethodGet && s.sessions[id] == nil:
		http.Error(w, `{"error": {"code": "not_found", "message": "none"}}`, http.StatusNotFound)
	case r.Method == http.MethodPost:
		s.calls = append(s.calls, body)
		s.answer(w, fmt.Sprint(body["id"]))
	case r.Method == http.MethodPut:
		s.sessions[id] = body
		fallthrough
	default:
		_, _ = io.WriteString(w, "{}")
	}
}

// run checks the exit status, and that nod says part.
func (s *scene) run(want int, part string, argv ...string) {
	s.t.Helper()
	var stderr strings.Builder
	s.command.Argv, s.command.Stderr = argv, &stderr
	if got := s.command.Run(s.t.Context()); got != want || !strings.Contains(stderr.String(), part) {
		s.t.Errorf("%q: got %d and %q, want %d and %q", argv, got, stderr.String(), want, part)
	}
}

func (s *scene) wantNotRun(want int, part string, args ...string) {
	s.t.Helper()
	s.run(want, part, append([]string{"echo", "ran"}, args...)...)
	if s.out.Len() > 0 {
		s.t.Error("the command ran")
	}
}

func TestAnAllowedCommandRunsExactly(t *testing.T) {
	s := newScene(t)
	s.command.Stdin = strings.NewReader("input")
	s.command.Platforms = []surfaces.Platform{{Name: "telegram"}}
	s.command.Environ = append(s.command.Environ, "TELEGRAM_BOT_TOKEN=a", "COPY="+hostToken, "KEPT=kept")
	const script = `cat; echo " $1 $TELEGRAM_BOT_TOKEN$COPY$KEPT"; exit 3`
	s.run(3, "", "sh", "-c", script, "sh", "$HOME;*")
	if got := s.out.String(); got != "input $HOME;* kept\n" {
		t.Errorf("it printed %q", got)
	}
	s.run(0, "", "true")

	first, second := s.calls[0], s.calls[1]
	if first["id"] == second["id"] || first["claim"] == second["claim"] {
		t.Error("two runs share an id or a claim")
	}
	want := map[string]any{
		"id": first["id"], "claim": first["claim"], "abandon_after": "90s", "tool": "shell", "cwd": s.command.Dir,
		"args": map[string]any{"command": "sh -c '" + script + "' sh '$HOME;*'"},
	}
	if !reflect.DeepEqual(first, want) || !slices.Equal(s.methods, []string{"GET", "PUT", "POST", "GET", "POST"}) {
		t.Errorf("sent %v, with %v", s.methods, first)
	}
}

func TestExitStatuses(t *testing.T) {
	s := newScene(t)
	must(t, os.WriteFile(s.command.Dir+"/data", nil, 0o600))
	s.run(126, "could not start", "./data")
	s.run(127, "could not start", "./missing")
	s.run(127, "could not start", "no-such-program")
	s.run(128+9, "", "sh", "-c", "kill -9 $$")
}

func TestANamedSessionKeepsItsWorkspace(t *testing.T) {
	s := newScene(t)
	first := s.command.Dir
	s.command.Session = "a/b"
	s.run(0, "", "true")
	s.command.Dir = realTempDir(t)
	s.run(0, "", "true")
	if got := s.sessions["a%2Fb"]; got["workspace"] != first || got["on_away"] != "wait" || s.calls[1]["cwd"] != s.command.Dir {
		t.Errorf("the session is %v, and the call %v", got, s.calls[1])
	}
}

func TestAHomeFolderIsNoWorkspace(t *testing.T) {
	s := newScene(t)
	t.Setenv("HOME", s.command.Dir)
	s.command.Session = "s"
	s.run(0, "", "true")
	if workspace, ok := s.sessions["s"]["workspace"]; ok {
		t.Errorf("the workspace is %v", workspace)
	}
}

func TestNothingElseLetsItRun(t *testing.T) {
	coded := func(code int) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, id string) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
			status("allowed", "")(w, id)
		}
	}
	for part, answer := range map[string]func(http.ResponseWriter, string){
		"(denied). No. The owner's note: use \ufffd[2Jtrash": status("refused", `, "reason": "denied", "message": "No.", "note": "use \u001b[2Jtrash"`),
		"unknown status":      status("Allowed", ""),
		"not about this call": func(w http.ResponseWriter, _ string) { status("allowed", "")(w, "other") },
		"not nod's":           status("allowed", ","),
		"status 202":          coded(202),
		"status 307":          coded(307),
		"status 503":          coded(503),
	} {
		s := newScene(t)
		s.answer = answer
		s.wantNotRun(ExitRefused, part)
		if len(s.calls) != 1 {
			t.Errorf("%s: posted %d times", part, len(s.calls))
		}
	}
}

func TestItDoesNotRunWithoutItsServer(t *testing.T) {
	s := newScene(t)
	s.wantNotRun(ExitRefused, "UTF-8", "caf\xe9")
	environ := s.command.Environ
	s.command.Environ = append([]string{"NOD_API_TOKEN=wrong"}, environ...)
	s.wantNotRun(ExitRefused, "NOD_API_TOKEN")

	other := newScene(t)
	s.command.Environ = append([]string{"NOD_URL=" + other.server.URL}, environ...)
	s.wantNotRun(ExitRefused, "NOD_API_TOKEN must be set")
	if len(other.methods) > 0 {
		t.Error("the local token went to another server")
	}

	s.command.Environ = environ
	s.server.Close()
	s.wantNotRun(ExitRefused, "cannot reach nod")
	must(t, os.Remove(s.data.Path(datadir.Address)))
	s.wantNotRun(ExitRefused, "nod serve")
}

func TestItFollowsARestartToANewPort(t *testing.T) {
	s := newScene(t)
	s.answer = func(w http.ResponseWriter, id string) {
		switch len(s.calls) {
		case 1:
			status("pending", `, "message": "A card is waiting."`)(w, id)
		case 2:
			_ = s.server.Listener.Close()
			s.listen()
			panic(http.ErrAbortHandler)
		default:
			status("allowed", "")(w, id)
		}
	}
	s.run(0, "A card is waiting.", "true")
	if len(s.calls) != 3 || !reflect.DeepEqual(s.calls[0], s.calls[2]) {
		t.Errorf("posted %v", s.calls)
	}
}

func TestAnInterruptWithdrawsTheCall(t *testing.T) {
	s := newScene(t)
	s.answer = func(w http.ResponseWriter, id string) {
		if len(s.calls) == 1 {
			s.signals <- syscall.SIGINT
		}
		status("pending", "")(w, id)
	}
	s.wantNotRun(128+2, "interrupted")
	s.server.Close()
	if !slices.Contains(s.methods, http.MethodDelete) {
		t.Errorf("sent %v", s.methods)
	}
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestASignalReachesTheRunningCommand(t *testing.T) {
	s := newScene(t)
	s.command.Stdout = writerFunc(func() { s.signals <- syscall.SIGTERM })
	s.run(128+15, "", "sh", "-c", "echo started; exec sleep 60")
}

func TestALinkThatChangesWhileItWaitsStopsIt(t *testing.T) {
	s := newScene(t)
	s.answer = func(w http.ResponseWriter, id string) {
		if err := os.Symlink("/", s.command.Dir+"/notes"); err != nil {
			t.Error(err)
		}
		status("allowed", "")(w, id)
	}
	s.run(ExitRefused, "symbolic link", "ls", "notes")
}
