package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/config"
	"nod/internal/testkit/testmcp"
)

const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, s config.ToolServer) mcp.Connection {
	conn, err := Dial(Server{ToolServer: s, Stderr: io.Discard})
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	return conn
}

func serve(t *testing.T, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func request(id float64, method, params string) *jsonrpc.Request {
	made, _ := jsonrpc.MakeID(id)
	return &jsonrpc.Request{ID: made, Method: method, Params: json.RawMessage(params)}
}

func response(t *testing.T, conn mcp.Connection) *jsonrpc.Response {
	t.Helper()
	for {
		message, err := conn.Read(t.Context())
		must(t, err)
		if answer, ok := message.(*jsonrpc.Response); ok {
			return answer
		}
	}
}

func ask(t *testing.T, conn mcp.Connection, r *jsonrpc.Request) *jsonrpc.Response {
	t.Helper()
	must(t, conn.Write(t.Context(), r))
	return response(t, conn)
}

func shakeHands(t *testing.T, conn mcp.Connection) {
	t.Helper()
	must(t, ask(t, conn, request(1, methodInitialize, hello)).Error)
	must(t, conn.Write(t.Context(), &jsonrpc.Request{Method: methodInitialized}))
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func TestACommandsBannerIsSkippedAndItsBrokenAnswerFailsOnlyItsRequest(t *testing.T) {
	conn := dial(t, config.ToolServer{Command: "/bin/sh", Args: []string{"-c", `
		echo 'Listening'; echo '{"level":30}'; read a; read b
		echo '{"result":{"cut,"jsonrpc":"2.0","id":2}'; echo '{"jsonrpc":"2.0","id":1,"result":{}}'
		read c; echo '{"jsonrpc":'; read d; exit 3`}})
	must(t, conn.Write(t.Context(), request(1, "a", "{}")))
	broken := ask(t, conn, request(2, "b", "{}"))
	says(t, broken.Error, "not a valid JSON-RPC message")
	if sound := response(t, conn); broken.ID.Raw() != int64(2) || sound.Error != nil {
		t.Errorf("got %+v, then %+v", broken, sound)
	}
	says(t, ask(t, conn, request(3, "c", "{}")).Error, "cannot be read")
	must(t, conn.Write(t.Context(), request(4, "d", "{}")))
	_, err := conn.Read(t.Context())
	says(t, err, "the server stopped (exit status 3)")
}

func TestAHugeResultFailsAndTheNextCallWorks(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	journal := t.TempDir() + "/calls"
	server := testmcp.New(t.TempDir(), journal)
	over := func(options *mcp.StreamableHTTPOptions) config.ToolServer {
		return config.ToolServer{URL: serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))}
	}
	for n, s := range []config.ToolServer{{Command: self, Args: testmcp.Args(t.TempDir(), journal)}, over(nil), over(&mcp.StreamableHTTPOptions{JSONResponse: true})} {
		conn := dial(t, s)
		shakeHands(t, conn)
		const call = `{"name":"read_zeros","arguments":{"bytes":%d}}`
		says(t, ask(t, conn, request(2, "tools/call", fmt.Sprintf(call, MaxMessageBytes))).Error, "over 16 MiB")
		must(t, ask(t, conn, request(3, "tools/call", fmt.Sprintf(call, 1))).Error)
		if calls := testmcp.Calls(journal); len(calls) != 2*(n+1) {
			t.Errorf("it ran %q", calls)
		}
	}
}

func TestWhatAServerSendsOutsideAnyRequestArrives(t *testing.T) {
	conn := dial(t, config.ToolServer{URL: serve(t, func() http.HandlerFunc {
		strict := &testmcp.Strict{}
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || r.Header.Get(sessionHeader) == "" || r.Header.Get(versionHeader) == "" {
				strict.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", eventStream)
			_, _ = io.WriteString(w, "id: 1\r\ndata:\r\n\r\n: ping\n\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"method\":\"news\"}\n\n")
		}
	}())})
	shakeHands(t, conn)
	message, err := conn.Read(t.Context())
	if news, ok := message.(*jsonrpc.Request); !ok || news.Method != "news" {
		t.Errorf("got %+v, %v", message, err)
	}
}

func TestOnlyWhatWasTurnedAwayCountsAsNotSent(t *testing.T) {
	for status, notSent := range map[int]bool{401: true, 403: true, 429: true, 500: false, 504: false} {
		requests := 0
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { requests++; w.WriteHeader(status) }))
		err := ask(t, dial(t, config.ToolServer{URL: url + "/s3cret"}), request(1, "tools/call", "{}")).Error
		says(t, err, fmt.Sprint("HTTP ", status))
		if errors.Is(err, ErrNotSent) != notSent || requests != 1 || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, after %d requests", err, requests)
		}
	}
}

func TestAnOldServersEndpointGetsNoHeadersElsewhere(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") }))
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", eventStream)
		_, _ = fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	says(t, ask(t, dial(t, config.ToolServer{URL: url}), request(1, methodInitialize, hello)).Error, "HTTP 405")
}

func TestIn2026ArgumentsAreRepeatedInHeadersAndACancelClosesTheStream(t *testing.T) {
	const schema = `{"type":"object","properties":{"n":{"type":"integer","x-mcp-header":"N"},"to":{"type":"object","properties":{"city":{"type":"string","x-mcp-header":"City"}}}}}`
	running, cancelled := make(chan struct{}), make(chan struct{})
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	server.AddTool(&mcp.Tool{Name: "go", InputSchema: json.RawMessage(schema)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		close(running)
		<-cancelled
		return &mcp.CallToolResult{}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	conn := dial(t, config.ToolServer{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Param-N") != "" {
			context.AfterFunc(r.Context(), func() { close(cancelled) })
		}
		handler.ServeHTTP(w, r)
	}))})
	call := request(1, "tools/call", `{"name":"go","arguments":{"n":12345678901,"to":{"city":"Zürich"}},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`)
	says(t, ask(t, conn, call).Error, "Mcp-Param")

	var extra Schema
	must(t, json.Unmarshal([]byte(schema), &extra))
	call = request(2, call.Method, string(call.Params))
	call.Extra = extra
	must(t, conn.Write(t.Context(), call))
	select {
	case <-running:
	case <-cancelled:
		t.Fatal(response(t, conn).Error)
	}
	must(t, conn.Write(t.Context(), &jsonrpc.Request{Method: methodCancelled, Params: json.RawMessage(`{"requestId":2}`)}))
	<-cancelled
}
