package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/testkit/testmcp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, timeout time.Duration, servers ...config.ToolServer) *Toolbox {
	b := New(Options{Servers: servers, Timeout: timeout, Log: slog.New(slog.DiscardHandler), Mask: strings.Clone})
	ended := make(chan error)
	go func() { ended <- b.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-ended) })
	b.List(t.Context())
	return b
}

func overStdio(t *testing.T) (s config.ToolServer, journal string) {
	self, err := os.Executable()
	must(t, err)
	journal = filepath.Join(t.TempDir(), "calls")
	return config.ToolServer{Name: "files", Command: self, Args: testmcp.Args(t.TempDir(), journal)}, journal
}

func overHTTP(t *testing.T, server *mcp.Server) config.ToolServer {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "k" {
			t.Errorf("%s came without its header", r.Method)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	return config.ToolServer{Name: "files", URL: web.URL, Headers: map[string]string{"X-Key": "k"}}
}

func run(t *testing.T, b *Toolbox, tool, args string) (Result, error) {
	return b.Call(t.Context(), Tool{Server: "files", Name: tool}, json.RawMessage(args))
}

func TestOnlyATrustedServersHintsCount(t *testing.T) {
	plain, _ := overStdio(t)
	trusted := plain
	trusted.Name, trusted.Trusted = "trusted", true
	tools, missing := start(t, time.Minute, plain, trusted, config.ToolServer{Name: "absent", Command: "/no/such/program"}).List(t.Context())
	var reads []string
	for _, tool := range tools {
		if tool.ReadOnly {
			reads = append(reads, tool.FullName())
		}
	}
	if want := []string{"trusted.list_files", "trusted.read_env", "trusted.read_zeros"}; !slices.Equal(reads, want) || !slices.Equal(missing, []string{"absent"}) {
		t.Errorf("reads: %q; missing: %q", reads, missing)
	}
}

func TestAServerInheritsNothingAndGetsTheExactArguments(t *testing.T) {
	s, journal := overStdio(t)
	const args = `{"n":12345678901234567890.10}`
	result, err := run(t, start(t, time.Minute, s), "read_env", args)
	if calls := testmcp.Calls(journal); err != nil || strings.Contains(result.Text, "PATH=") || !slices.Equal(calls, []string{"read_env " + args}) {
		t.Errorf("got %+v, %v, after %q", result, err, calls)
	}
}

func TestAServerThatDiesIsRestartedAndItsCallIsNotRepeated(t *testing.T) {
	s, journal := overStdio(t)
	b := start(t, time.Minute, s)
	if _, err := run(t, b, "crash", "{}"); err == nil || errors.Is(err, ErrNotSent) {
		t.Errorf("got %v", err)
	}
	if result, err := run(t, b, "delete_file", `{"path":"absent"}`); err != nil || !result.Failed || len(testmcp.Calls(journal)) != 2 {
		t.Errorf("got %+v, %v, after %q", result, err, testmcp.Calls(journal))
	}
}

func TestAToolThatHangsTimesOut(t *testing.T) {
	s, _ := overStdio(t)
	if _, err := run(t, start(t, 10*time.Millisecond, s), "hang", "{}"); err == nil || err.Error() != "it did not answer within 10ms" {
		t.Errorf("got %v", err)
	}
}

func TestACallToAServerThatIsDownIsNotSent(t *testing.T) {
	b := start(t, time.Millisecond, config.ToolServer{Name: "files", Command: "/no/such/program"})
	if _, err := run(t, b, "a", "{}"); !errors.Is(err, ErrNotSent) {
		t.Errorf("got %v", err)
	}
}

func TestAServerOverHTTP(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	for _, name := range []string{"draw", "two words"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Here:"}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte{1}}}}, nil
		})
	}
	b := start(t, time.Minute, overHTTP(t, server))
	if tools, _ := b.List(t.Context()); len(tools) != 1 || string(tools[0].Schema) != `{"properties":{},"type":"object"}` {
		t.Errorf("it has %+v", tools)
	}
	if result, err := run(t, b, "draw", "{}"); err != nil || !strings.HasPrefix(result.Text, "Here:\n[An image") {
		t.Errorf("got %+v, %v", result, err)
	}
	if result, err := run(t, b, "absent", "{}"); err != nil || !result.Failed {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestHeadersFollowNoRedirectToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") }))
	t.Cleanup(other.Close)
	web := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	t.Cleanup(web.Close)
	if _, missing := start(t, time.Minute, config.ToolServer{Name: "files", URL: web.URL}).List(t.Context()); len(missing) != 1 {
		t.Errorf("missing: %q", missing)
	}
}

func TestLinks(t *testing.T) {
	dir, outside := client.RealPath(t.TempDir()), client.RealPath(t.TempDir())
	must(t, os.Symlink(outside, dir+"/out"))
	b := New(Options{Servers: []config.ToolServer{{Name: "files", Dir: dir}}, OwnPaths: []string{dir + "/nod.yaml"}, Log: slog.Default()})
	t.Setenv("HOME", dir)
	got := b.Links(Tool{Server: "files"}, []byte(`{"g":"~/out","a":"plain.txt","b":[{"c":"out/new"}],"d":"x/../nod.yaml","e":"nod.yaml2","f":1e999}`))
	if want := map[string]string{"~/out": outside, "out/new": outside + "/new", "x/../nod.yaml": dir + "/nod.yaml"}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTwoToolsNeverShareAnAlias(t *testing.T) {
	if got := (Tool{Server: "files", Name: "read_file"}).Alias(); got != "files__read_file" {
		t.Errorf("got %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]string{}
		for range 100 {
			tool := Tool{Server: rapid.StringMatching(`a[a_]{0,3}`).Draw(t, "server"), Name: rapid.StringMatching(`(a{70})?[a_./é]{1,3}`).Draw(t, "name")}
			alias := tool.Alias()
			if other, taken := seen[alias]; taken && other != tool.FullName() || len(alias) > maxAliasBytes || !aliasForm.MatchString(alias) {
				t.Fatalf("%s is %s, like %q", tool.FullName(), alias, other)
			}
			seen[alias] = tool.FullName()
		}
	})
}
