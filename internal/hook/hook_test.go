package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"nod/internal/gate"
)

const claude, codex, gemini, opencode, deepagents = "claude", "codex", "gemini", "opencode", "deepagents"

var allAgents = []Agent{Claude, Codex, Gemini, Opencode, DeepAgents}

func agentNamed(name string) Agent {
	a, _ := Find(allAgents, name)
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// payloadFor reads as a shell call, and as a prompt, in every agent.
func payloadFor(name string) string {
	return `{"hook_event_name": "` + name + `", "session_id": "s", "root_session_id": "s", "cwd": "/srv/app", "prompt": "hello",
		"tool_name": "Bash", "tool_input": {"command": "ls"}, "last_assistant_message": "done", "prompt_response": "done",
		"input": {"tool": "bash", "sessionID": "s"}, "output": {"args": {"command": "ls"}, "parts": [{"type": "text", "text": "hello"}]}}`
}

type answered struct {
	status         int
	stdout, stderr string
}

func run(t *testing.T, environ []string, stdin io.Reader, args ...string) answered {
	var stdout, stderr bytes.Buffer
	status := Process{
		Agent: agentNamed(args[0]), Flags: args[1:], Environ: append([]string{"NOD_DATA_DIR=" + t.TempDir()}, environ...),
		Stdin: stdin, Stdout: &stdout, Stderr: &stderr,
	}.Run(t.Context())
	return answered{status, strings.TrimSpace(stdout.String()), stderr.String()}
}

// server answers each call with this text, in which ID stands for the call's.
func server(t *testing.T, status int, answer string) []string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct{ ID string }
		_ = json.NewDecoder(r.Body).Decode(&call) // A withdrawal has no body.
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.ReplaceAll(answer, "ID", call.ID))
	}))
	t.Cleanup(s.Close)
	return []string{"NOD_URL=" + s.URL, "NOD_API_TOKEN=" + strings.Repeat("t", 32)}
}

const (
	preAllow        = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","permissionDecisionReason":"Allowed by nod."}}`
	preDeny         = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"nod: Not run: `
	permissionAllow = `{"hookSpecificOutput":{"decision":{"behavior":"allow"},"hookEventName":"PermissionRequest"}}`
	permissionDeny  = `{"hookSpecificOutput":{"decision":{"behavior":"deny","message":"nod: Not run: `
	plainDeny       = `{"decision":"deny","reason":"nod: Not run: `
)

var forms = []struct{ agent, event, allow, unchecked, deny string }{
	{claude, "PreToolUse", preAllow, "{}", preDeny},
	{claude, "PermissionRequest", permissionAllow, "{}", permissionDeny},
	{codex, "PreToolUse", "{}", "{}", preDeny},
	{codex, "PermissionRequest", permissionAllow, "{}", permissionDeny},
	{deepagents, "PreToolUse", preAllow, "{}", preDeny},
	{gemini, "BeforeTool", `{"decision":"allow"}`, "{}", plainDeny},
	{opencode, "tool.execute.before", `{"decision":"allow"}`, `{"decision":"none"}`, plainDeny},
}

func TestEachAgentIsAllowedInItsOwnForm(t *testing.T) {
	for _, f := range forms {
		for reason, want := range map[string]string{"rule": f.allow, "unchecked": f.unchecked} {
			nod := server(t, 200, `{"id": "ID", "status": "allowed", "reason": "`+reason+`"}`)
			if got := run(t, nod, strings.NewReader(payloadFor(f.event)), f.agent); got != (answered{stdout: want}) {
				t.Errorf("%s %s, %s: got %+v, want %s", f.agent, f.event, reason, got, want)
			}
		}
	}
}

func TestEachFailureDeniesInTheAgentsOwnForm(t *testing.T) {
	allows := server(t, 200, `{"id": "ID", "status": "allowed"}`)
	for _, c := range []struct {
		says     string
		environ  []string
		old, new string
		flag     string
	}{
		{says: "The owner's note: not now", environ: server(t, 200, `{"id": "ID", "status": "refused", "reason": "denied", "note": "not now"}`)},
		{says: "`nod serve`"},
		{says: "`nod serve`", environ: server(t, 503, "")},
		{says: "not nod's", environ: server(t, 200, "<html>")},
		{says: "not about this call", environ: server(t, 200, `{"id": "other", "status": "allowed"}`)},
		{says: "NOD_URL", environ: []string{"NOD_URL=nonsense"}},
		{says: "command line", environ: allows, flag: "--bogus"},
		{says: "command line", environ: allows, flag: "--timeout=0s"},
		{says: "command line", environ: allows, flag: "extra"},
		{says: "bad hook payload", environ: allows, old: `"s"`, new: "5"},
		{says: "id is missing", environ: allows, old: `"s"`, new: `""`},
		{says: "absolute", environ: allows, old: "/srv/app", new: "app"},
		{says: "UTF-8", environ: allows, old: `"ls"`, new: "\"l\xffs\""},
		{says: "tool's input", environ: allows, old: `{"command": "ls"}`, new: `["ls"]`},
		{says: "tool's input", environ: allows, old: `"command": "ls"`, new: `"command": "ls", "command": "pwd"`},
	} {
		for _, f := range forms {
			payload := strings.ReplaceAll(payloadFor(f.event), c.old, c.new)
			got := run(t, c.environ, strings.NewReader(payload), append([]string{f.agent}, strings.Fields(c.flag)...)...)
			if got.status != 0 || !strings.HasPrefix(got.stdout, f.deny) || !strings.Contains(got.stdout, c.says) {
				t.Errorf("%s %s: got %+v, want a denial that says %q", f.agent, f.event, got, c.says)
			}
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a bug") }

func TestAnEventOfUnknownKindIsBlocked(t *testing.T) {
	for _, a := range allAgents {
		agent := a.Name
		for says, stdin := range map[string]io.Reader{
			"unexpected end":   strings.NewReader(payloadFor("PreToolUse")[:80]),
			"bad hook payload": strings.NewReader(""),
			"is missing":       strings.NewReader("null"),
			"no tool event":    strings.NewReader(payloadFor("ToolStarts")),
			"broken pipe":      iotest.ErrReader(errors.New("broken pipe")),
			"crashed: a bug":   panicking{},
		} {
			if got := run(t, nil, stdin, agent); got.status != exitBlock || !strings.Contains(got.stderr, says) || !strings.Contains(got.stdout, `"deny"`) {
				t.Errorf("%s: got %+v, want it blocked with %q", agent, got, says)
			}
		}
	}
}

func TestTheHookDeniesBeforeTheAgentGivesUp(t *testing.T) {
	for agent, timeout := range map[string]time.Duration{claude: 10 * time.Minute, gemini: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			silent, writer := io.Pipe()
			start := time.Now()
			got := run(t, nil, silent, agent)
			if took := time.Since(start); got.status != exitBlock || took > timeout-5*time.Second {
				t.Errorf("%s: got %+v after %s", agent, got, took)
			}
			must(t, writer.Close())
		})
	}
}

func TestOnlyCallsAreEverBlocked(t *testing.T) {
	for _, a := range allAgents {
		for _, e := range a.Events {
			name, event, kind := a.Name, e.Name, e.kind
			for _, args := range [][]string{{name}, {name, "--bogus"}} {
				got := run(t, nil, strings.NewReader(payloadFor(event)), args...)
				if got.status != 0 || strings.Contains(got.stdout, `"deny"`) != kind.gates() {
					t.Errorf("%q on %s: got %+v", args, event, got)
				}
			}
		}
	}
}

func TestACardLivesEightHoursWithinTheInstalledTimeout(t *testing.T) {
	for _, a := range allAgents {
		given, err := parseFlags(a.Args()[2:], a.defaultTimeout)
		timeout := given.timeout
		if err != nil || timeout.cardTTL() != 8*time.Hour || timeout.deadline() >= (Event{kind: called}).Timeout() {
			t.Errorf("%s: a card lives %s: %v", a.Name, timeout.cardTTL(), err)
		}
	}
}

func TestQuietSessionsAreSwept(t *testing.T) {
	dir := t.TempDir()
	quiet, busy := memoryOf(dir, "quiet"), memoryOf(dir, "busy")
	for _, m := range []memory{quiet, busy} {
		_, err := m.change(func(*state) {})
		must(t, err)
	}
	must(t, os.Chtimes(string(quiet), time.Time{}, time.Now().Add(-keepFor-time.Hour)))
	busy.sweep()
	if left, _ := filepath.Glob(dir + "/hooks/*"); len(left) != 1 || left[0] != string(busy) {
		t.Errorf("%q are left", left)
	}
}

func TestADenialNamesTheCommandThatStartsNod(t *testing.T) {
	home, config := t.TempDir(), t.TempDir()
	for _, path := range []string{home + "/.config/" + SystemdUnit, home + "/" + LaunchAgent} {
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)))
	}
	for _, c := range []struct{ goos, variable, want string }{
		{"linux", "", "`systemctl --user start nod.service`"},
		{"darwin", "", "`launchctl kickstart gui/"},
		{"linux", "XDG_CONFIG_HOME=" + config, "`nod serve`"},
		{"darwin", "HOME=" + config, "`nod serve`"},
		{"linux", "NOD_URL=https://nod.example", "at NOD_URL"},
	} {
		if got := howToStart([]string{"HOME=" + home, c.variable}, c.goos); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	got := run(t, []string{"HOME=" + home}, strings.NewReader(payloadFor("PreToolUse")), claude)
	if !strings.Contains(got.stdout, "ask the owner to "+howToStart([]string{"HOME=" + home}, runtime.GOOS)) {
		t.Errorf("got %+v", got)
	}
}

func TestAnApprovalDoesNotCoverALaterCallWithTheSameID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := exchange{agent: agentNamed(codex), event: event{kind: called, toolUseID: "call_0", cwd: "/srv"}, memory: memoryOf(t.TempDir(), "s")}
		next := func() (a attempt) {
			_, err := x.remember(func(s *state) { a = x.attemptAt("deploy", s) })
			must(t, err)
			return a
		}
		first := next()
		time.Sleep(time.Hour) // Its card waits.
		must(t, x.notePassed(first, call{}, gate.Outcome{}))
		twin := next()
		time.Sleep(2 * time.Second) // It runs, and has no result yet.
		if later := next(); twin.ID != first.ID || later.ID == first.ID {
			t.Errorf("first %s, its twin %s, a later call %s", first.ID, twin.ID, later.ID)
		}
	})
}
