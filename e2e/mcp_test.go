package e2e

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"nod/internal/testkit/testmcp"
)

func TestMCPClientThroughTheProxy(t *testing.T) {
	w := start(t)
	self, err := os.Executable()
	must(t, err)
	files, journal := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	writeFile(t, files, "notes.txt", "")
	env := maps.Clone(w.env)
	env["COPY_OF_TOKEN"], env["SERVERS_OWN"] = "Bearer "+w.token, "kept"
	proxy := exec.Command(binary, append([]string{"mcp", "--name", "files", "--trusted", "--", self}, testmcp.Args(files, journal)...)...)
	for name, value := range env {
		if !strings.HasPrefix(name, "NOD_") || name == "NOD_DATA_DIR" || name == "NOD_JUDGE_API_KEY" {
			proxy.Env = append(proxy.Env, name+"="+value)
		}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "Desk"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: proxy}, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	calls := func(tool string, args object) <-chan string {
		answered := make(chan string, 1)
		go func() {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
			if err != nil {
				answered <- err.Error()
				return
			}
			answered <- result.Content[0].(*mcp.TextContent).Text
		}()
		return answered
	}

	environment := calls("read_env", object{})
	w.chat.press(owner, w.card("shows secrets"), "Allow once")
	inherited := <-environment
	contains(t, inherited, "SERVERS_OWN=kept")
	lacks(t, inherited, w.token, judgeKey, w.env["TELEGRAM_BOT_TOKEN"])

	deleted := calls("delete_file", object{"path": "notes.txt"})
	card := w.card("Desk with files", "notes.txt")
	equal(t, "calls before the click", len(testmcp.Calls(journal)), 1)
	w.chat.press(owner, card, "Allow once")
	equal(t, "the result", <-deleted, "Done.")

	writeFile(t, files, "draft-1", "")
	picked := calls("ask_owner", object{"question": "Which one?", "options": []string{"Delete draft-1", "Keep all"}})
	w.chat.press(owner, w.message("Which one?"), "Delete draft-1")
	contains(t, <-picked, "Delete draft-1")
	equal(t, "the picked call", <-calls("delete_file", object{"path": "draft-1"}), "Done.")

	refused := calls("pay_invoice", object{"invoice": "INV-1"})
	w.chat.press(owner, w.card("INV-1"), "Deny")
	contains(t, <-refused, "Not run", "denied")

	calls("pay_invoice", object{"invoice": "INV-2"})
	card = w.card("INV-2")
	must(t, proxy.Process.Signal(os.Interrupt))
	w.ended(card, "")
	equal(t, "calls in all", len(testmcp.Calls(journal)), 3)
}

func TestAgentUsesAServerAfterALogin(t *testing.T) {
	a := prepareAgent(t, "telegram", embedded)
	server := testmcp.New(a.files, a.journal)
	guarded := testmcp.Guard(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil), 1)
	settingsFile("mcp_servers:", "  files: {trusted: true, url: '"+guarded.URL+"'}")(a.world)

	login := command(t, a.folder, a.env, binary, "mcp", "login", "files").start()
	page, err := http.Get(login.finds(`\n  (http\S+)\n`))
	must(t, err)
	must(t, page.Body.Close())
	login.exits(0).prints("Signed in to files")

	a.begin()
	a.has("notes.txt")
	a.requests("What is there?", using("files__list_files", nil))
	a.finishes("notes.txt")
	equal(t, "renewals", guarded.Renewals(), 1)
	contains(t, a.told(), "notes.txt")
}
