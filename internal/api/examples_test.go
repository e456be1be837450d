package api

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func need(t *testing.T, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// example returns the words that start an example. It runs a copy, so that the test cache sees the source.
func example(t *testing.T, name string) []string {
	source, err := os.ReadFile(filepath.Join("../../examples", name))
	must(t, err)
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, source, 0o600))
	switch name {
	case "gate.py":
		need(t, "python3")
		library, err := filepath.Abs("../../clients/python/src")
		must(t, err)
		copied := t.TempDir()
		must(t, os.CopyFS(copied, os.DirFS(library)))
		return []string{"env", "PYTHONPATH=" + copied, "python3", path}
	case "gate.sh":
		need(t, "sh", "curl", "jq")
		return []string{"sh", path}
	}
	need(t, "node")
	if exec.CommandContext(t.Context(), "node", "-e", "process.exit(process.features.typescript ? 0 : 1)").Run() == nil {
		return []string{"node", path}
	}
	need(t, "tsc")
	if output, err := exec.CommandContext(t.Context(), "tsc", "--noCheck", "--target", "es2022", "--module", "nodenext", path).CombinedOutput(); err != nil {
		t.Fatalf("tsc: %v\n%s", err, output)
	}
	return []string{"node", strings.TrimSuffix(path, ".mts") + ".mjs"}
}

type exampleCase struct {
	token, button string
	down          bool
	// meddle, if set, stands before the server. It gets the number of the post of a call, from 1.
	meddle func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request)
	says   string // Empty when the tool must run.
}

var exampleCases = map[string]exampleCase{
	"allowed":       {button: "Allow once"},
	"refused":       {button: "Deny", says: "The owner denied"},
	"nod down":      {down: true, says: "could not be asked"},
	"a wrong token": {token: "wrong", says: "this token is not known"},
	"not nod": {says: "Not run", meddle: func(_ int64, _ http.Handler, w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"ok": true}`)
	}},
	"pending, then a lost approval": {button: "Allow once", meddle: func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		switch n {
		case 1:
			r.URL.RawQuery = "wait=0"
		case 2:
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	}},
}

func TestExamples(t *testing.T) {
	for _, name := range []string{"gate.py", "gate.mts", "gate.sh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			argv := example(t, name)
			for title, c := range exampleCases {
				t.Run(title, func(t *testing.T) { t.Parallel(); c.play(t, argv) })
			}
		})
	}
}

func (c exampleCase) play(t *testing.T, argv []string) {
	s := newScene(t)
	s.send("host", "PUT /v1/sessions/example", `{"owner": "first"}`).want(200)
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.meddle != nil && strings.HasSuffix(r.URL.Path, "/calls") {
			c.meddle(requests.Add(1), s.server, w, r)
		} else {
			s.server.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	if c.down {
		server.URL = "http://127.0.0.1:0" // Unlike a port that was closed, no other test can be given this one.
	}
	const name = `it's "old" $notes.txt`
	var said strings.Builder
	program := exec.CommandContext(t.Context(), argv[0], slices.Concat(argv[1:], []string{name})...)
	program.Dir, program.Stderr = t.TempDir(), &said
	program.Env = append(os.Environ(), "NOD_URL="+server.URL, "NOD_API_TOKEN="+cmp.Or(c.token, "host"), "no_proxy=*", "NO_PROXY=*")
	must(t, os.WriteFile(filepath.Join(program.Dir, name), nil, 0o600))
	must(t, program.Start())
	if c.button != "" {
		s.see("$notes.txt")
		_, err := os.Stat(filepath.Join(program.Dir, name))
		must(t, err)
		s.press(c.button)
	}
	err := program.Wait()
	_, gone := os.Stat(filepath.Join(program.Dir, name))
	if runs := c.says == ""; (err == nil) != runs || (gone != nil) != runs || !strings.Contains(said.String(), c.says) {
		t.Errorf("exit: %v; the file: %v; it said: %s", err, gone, &said)
	}
}
