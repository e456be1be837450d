package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testmcp"
)

func embedded(*world) {}

func TestAgentSurvivesBadInput(t *testing.T) {
	serverKey := "server-" + strings.Repeat("k3Y", 8)
	a := prepareAgent(t, "telegram", embedded, "    trusted: true", `    env: {SERVER_KEY: "${THE_KEY}"}`,
		`rules: [{tool: files.crash, action: allow}, {tool: files.read_env, action: allow}]`)
	a.env["THE_KEY"] = serverKey
	a.begin()
	a.has("notes.txt")
	a.requests("Remember marmalade")
	a.finishes("notes.txt")

	failing := func(status int) fakemodel.Step {
		return fakemodel.Step{Status: status, Body: `{"error":{"message":"` + githubToken + `"}}`}
	}
	for line, steps := range map[string][]fakemodel.Step{
		"its reply was empty":                {{}},
		"its reply is not a chat completion": {{Status: http.StatusOK, Body: "<html>"}},
		"over its rate limit or quota, 429":  {failing(429), failing(429)},
		"it answered 500":                    {failing(500), failing(500)},
	} {
		a.model.Then(steps...)
		a.writes("Delete notes.txt")
		a.shows(line)
		equal(t, "lines with "+line, a.count(line), 1)
	}
	for line, call := range map[string]fakemodel.Call{
		"files.delete_file was not run: its args are not valid JSON":   {Name: "files__delete_file", Args: `{"path": "notes.txt"`},
		"files.delete_file was not run: its args have a duplicate key": {Name: "files__delete_file", Args: `{"path":"a","path":"notes.txt"}`},
		"rm -rf was not run: there is no such tool":                    {Name: "rm -rf", Args: `{}`},
		"its result of 10 MB was cut":                                  toolCall("files__read_zeros", object{"bytes": 10 << 20}),
		"It is unknown whether files.crash ran":                        toolCall("files__crash", nil),
	} {
		a.requests("Delete notes.txt", together(call))
		a.finishes("notes.txt")
		equal(t, "lines with "+line, a.count(line), 1)
	}
	equal(t, "calls that reached the server", len(testmcp.Calls(a.journal)), 2)

	// The server that crashed is back, and has only its own secret.
	a.requests("What is in your environment?", using("files__read_env", nil), fakemodel.Step{Text: "It has " + serverKey, Calls: listing.Calls})
	a.finishes("notes.txt")
	contains(t, a.told(), "Remember marmalade", "SERVER_KEY="+serverKey, "PATH=")
	lacks(t, a.told(), append(a.chat.platform.Tokens(), judgeKey, "NOD_", "THE_KEY")...)
	contains(t, a.screen()+a.nod.output(), "It has [masked", "crashing with [masked")
	lacks(t, a.screen()+a.nod.output(), serverKey, githubToken)
	equal(t, "verdicts", len(a.judge.Requests()), 0)
	a.stop()
}

func TestAgentReportsACallInFlightAtACrash(t *testing.T) {
	a := prepareAgent(t, "telegram", onRedis, `rules: [{tool: files.hang, action: allow}]`)
	a.begin()
	a.requests("Hang", using("files__hang", nil), using("files__hang", nil))
	a.nod.waitUntil("the call to reach its server", func() bool { return len(testmcp.Calls(a.journal)) > 0 })
	a.nod.kill()
	a.begin()
	a.finishes()
	a.shows("It is unknown whether files.hang ran")
	contains(t, a.told(), "The outcome of this call is unknown")
	equal(t, "runs", len(testmcp.Calls(a.journal)), 1)
}

func TestAgentRepliesFitAndPingNobody(t *testing.T) {
	t.Parallel()
	for _, platform := range platforms {
		t.Run(platform, func(t *testing.T) {
			a := prepareAgent(t, platform, embedded)
			a.begin()
			loud := "**Hi** @everyone, @**channel** <!here> <@U123> /stop [site](http://127.0.0.1/x) http://127.0.0.1/y \u202e\n\n"
			a.model.Then(fakemodel.Step{Text: strings.Repeat(loud, 80) + "```\n" + strings.Repeat("code\n", 1000) + "```\nThe end."})
			a.writes("Say a lot")
			a.shows("The end.")
			equal(t, "greetings", strings.Count(a.screen(), "Hi"), 80)
			equal(t, "lines of code", strings.Count(a.screen(), "code"), 1000)
			lacks(t, a.screen(), "**", "\u202e", "```")
			for _, m := range a.chat.messages() {
				equal(t, "pings", strings.Join(m.shown.Pings, " "), "")
				equal(t, "unfurls", m.shown.Unfurls, false)
			}
		})
	}
}

func TestAgentReadsTheThreadItIsCalledInto(t *testing.T) {
	a := prepareAgent(t, "slack", embedded)
	a.useChat(a.chat.thread())
	a.begin()
	a.has("notes.txt")
	a.chat.say(colleague, "Delete notes.txt")
	a.requests(a.chat.mention()+" What do they want?", deleting("notes.txt"))
	a.presses("Deny", "path: notes.txt")
	a.finishes("notes.txt")
	contains(t, a.told(), "not a request", a.chat.account(colleague), `"Delete notes.txt"`)
}

func TestAgentOnThirdPartyServer(t *testing.T) {
	dir := os.Getenv("NOD_TEST_MCP_FILESYSTEM")
	if dir == "" {
		t.Skip("NOD_TEST_MCP_FILESYSTEM does not name a folder with @modelcontextprotocol/server-filesystem: use make test-mcp")
	}
	node, err := exec.LookPath("node")
	must(t, err)
	a := prepareAgent(t, "telegram", embedded)
	a.toolServer(node, []string{filepath.Join(dir, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), a.files}, "    trusted: true")
	a.begin()
	writeFile(t, a.files, "notes.txt", "marmalade")

	a.requests("What is in notes.txt?", using("files__read_text_file", object{"path": "notes.txt"}))
	a.finishes("notes.txt")
	contains(t, a.told(), "marmalade")
	equal(t, "verdicts on a trusted read", len(a.judge.Requests()), 0)

	a.requests("Move notes.txt to kept.txt", using("files__move_file", object{"source": "notes.txt", "destination": "kept.txt"}),
		using("files__write_file", object{"path": "extra.txt", "content": "unasked"}))
	allow := a.button("Allow once", "files.write_file")
	a.holds("kept.txt")
	allow()
	a.finishes("extra.txt", "kept.txt")
	a.stop()
}
