package toolbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/config"
	"nod/internal/testkit/testmcp"
)

func behind(t *testing.T, handler http.Handler) *Toolbox {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return start(t, time.Minute, config.ToolServer{Name: "files", URL: web.URL})
}

func answerWith(t *testing.T, b *Toolbox, member string) (Result, error) {
	args, err := json.Marshal(map[string]string{"member": member})
	must(t, err)
	return run(t, b, "answer", string(args))
}

func TestACallToALostSessionRunsOnceInANewOne(t *testing.T) {
	for name, lost := range map[string]testmcp.Reply{"TypeScript": testmcp.LostInTypeScript, "Python": testmcp.LostInPython, "examples": testmcp.LostInExamples} {
		server := &testmcp.Strict{Lost: lost}
		b := behind(t, server)
		for n := 1; n <= 2; n++ {
			server.Restart()
			result, err := answerWith(t, b, `"result":{"content":[{"type":"text","text":"ran"}]}`)
			if err != nil || result != (Result{Text: "ran"}) || server.Calls() != n {
				t.Errorf("%s: got %+v, %v, after %d calls", name, result, err, server.Calls())
			}
		}
	}
}

func TestAnyErrorThatAServerSendsIsAnAnswer(t *testing.T) {
	b := behind(t, &testmcp.Strict{})
	for _, code := range []int{-32602, -32000, -32002, -32003, -32004, -32005, 429} {
		result, err := answerWith(t, b, fmt.Sprintf(`"error":{"code":%d,"message":"No credit left"}`, code))
		if err != nil || result != (Result{Text: "No credit left", Failed: true}) {
			t.Errorf("%d: got %+v, %v", code, result, err)
		}
	}
}

func TestStructuredContentReachesTheModelOnce(t *testing.T) {
	b := behind(t, &testmcp.Strict{})
	for _, c := range []struct{ text, structured, want string }{
		{"Found 1 order", `{"id":7}`, "Found 1 order\n{\"id\":7}"},
		{"{\n  \"n\": 1,\n  \"id\": 7\n}", `{"id":7,"n":1}`, "{\n  \"n\": 1,\n  \"id\": 7\n}"},
		{"line 1\nline 2", `{"content":"line 1\nline 2"}`, "line 1\nline 2"},
		{"[1, 2]", `{"result":[1,2]}`, "[1, 2]"},
		{"Sent", `{"status":"Sent","id":12345678901234567891}`, "Sent\n{\"status\":\"Sent\",\"id\":12345678901234567891}"},
	} {
		result, err := answerWith(t, b, fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, c.text, c.structured))
		if err != nil || result.Text != c.want {
			t.Errorf("got %q, %v, want %q", result.Text, err, c.want)
		}
	}
}

func TestAServersInstructionsAreKept(t *testing.T) {
	if got := behind(t, &testmcp.Strict{}).Instructions(); got["files"] != "Call answer." {
		t.Errorf("got %q", got)
	}
}

func TestAServerOf2024OverSSE(t *testing.T) {
	server := testmcp.New(t.TempDir(), t.TempDir()+"/calls")
	b := behind(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))
	if tools, _ := b.List(t.Context()); len(tools) == 0 {
		t.Fatal("it has no tools")
	}
	if result, err := run(t, b, "read_zeros", `{"bytes":2}`); err != nil || result.Text != "00" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTheSettingToolsPicksByGlob(t *testing.T) {
	s, _ := overStdio(t)
	s.Tools = []string{"delete_*", "deploy", "absent"}
	tools, _ := start(t, time.Minute, s).List(t.Context())
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	if want := []string{"delete_branch", "delete_file", "deploy"}; !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
}

func TestAToolDestroysOnlyIfItsServerSaysSo(t *testing.T) {
	s := &server{}
	for hints, want := range map[*mcp.ToolAnnotations]bool{nil: false, {}: false, {DestructiveHint: new(false)}: false, {DestructiveHint: new(true)}: true} {
		if got := s.adopt(&mcp.Tool{Name: "a", Annotations: hints}).Destructive; got != want {
			t.Errorf("%+v: got %v", hints, got)
		}
	}
}
