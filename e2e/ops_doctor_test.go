package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testchat"
	"nod/internal/testkit/testmcp"
	"nod/internal/testkit/testredis"
)

// platformSays puts a server before the platform that answers some requests itself, by the end of their path.
func (w *world) platformSays(header http.Header, answers map[string]string) {
	variable := "NOD_" + strings.ToUpper(w.chat.platform.Name()) + "_API_URL"
	fake, err := url.Parse(w.chat.platform.Env()[variable])
	must(w.t, err)
	proxy := httputil.NewSingleHostReverseProxy(fake)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		for name, values := range header {
			out.Header()[name] = values
		}
		for end, answer := range answers {
			if strings.HasSuffix(r.URL.Path, end) {
				out.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(out, answer)
				return
			}
		}
		proxy.ServeHTTP(out, r)
	}))
	w.t.Cleanup(server.Close)
	w.env[variable] = server.URL
}

// doctorFinds runs nod doctor, which must print a line like each pattern, and no secret.
func (w *world) doctorFinds(status int, patterns ...string) string {
	w.t.Helper()
	out := w.ops("doctor").exits(status).output()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(out) {
			w.t.Fatalf("no line is like %q in:\n%s", pattern, out)
		}
	}
	lacks(w.t, out, append(w.chat.platform.Tokens(), judgeKey)...)
	return out
}

func TestDoctorWithAndWithoutAServer(t *testing.T) {
	w := prepare(t)
	w.doctorFinds(0, "ok +server +not running", "ok +store .*first start", "ok +telegram .*@", "ok +judge .*answered")
	equal(t, "requests to the judge", len(w.judge.Requests()), 1)
	equal(t, "polls", len(w.chat.platform.(testchat.Telegram).Requests("getUpdates")), 0)
	equal(t, "whether doctor made a store", exists(t, filepath.Join(w.data, "nod.db")), false)

	w.serve()
	w.doctorFinds(0, "ok +server +running.*not reached since nod started", "ok +store .*the server holds")
	w.open("s", "Tidy up").deleteFile("a.txt").runsOnceAllowed("a.txt")
	lacks(t, w.nod.output(), "Another program polls")
	w.nod.kill()
	w.doctorFinds(0, "ok +server +not running", "ok +store")

	writeFile(t, w.data, "nod.db", strings.Repeat("damaged", 9999))
	w.judge.Status(http.StatusUnauthorized)
	w.chat.platform.Revoke()
	w.env["NOD_OWNERS"] = "slack:U0123"
	w.doctorFinds(1, "FAIL +store .*restore a backup", "FAIL +judge .*judge.api_key", "FAIL +telegram .*BotFather", "FAIL +owners .*no account on Telegram")
	settingsFile("mode: auto", "lisen: x")(w)
	w.doctorFinds(1, "FAIL +settings .*line 2.*listen")
}

func TestDoctorOnTelegram(t *testing.T) {
	w := prepare(t)
	w.platformSays(nil, map[string]string{"getWebhookInfo": `{"ok": true, "result": {"url": "https://hooks.example/hidden"}}`})
	lacks(t, w.doctorFinds(1, "FAIL +telegram .*deleteWebhook", "note +telegram +privacy mode.*/setprivacy"), "hidden")
	w.platformSays(nil, map[string]string{
		"getWebhookInfo": `{"ok": true, "result": {"url": ""}}`,
		"getMe":          `{"ok": true, "result": {"id": 1, "is_bot": true, "username": "b", "can_read_all_group_messages": true}}`,
	})
	lacks(t, w.doctorFinds(0, "ok +telegram"), "note")
}

func TestDoctorOnSlack(t *testing.T) {
	w := prepare(t, on("slack"))
	var scopes []string
	for _, match := range regexp.MustCompile(`- (\w+:\w+) #`).FindAllStringSubmatch(opsRead(t, "../deploy/slack-manifest.yaml"), -1) {
		scopes = append(scopes, match[1])
	}
	w.platformSays(http.Header{"X-Oauth-Scopes": {strings.Join(scopes, ",")}}, nil)
	lacks(t, w.doctorFinds(0, "ok +slack"), "note")
	w.platformSays(http.Header{"X-Oauth-Scopes": {"commands"}}, nil)
	w.env["SLACK_APP_TOKEN"] += "x"
	contains(t, w.doctorFinds(1, "FAIL +slack .*chat:write.*reinstall", "note +slack .*users:read", "FAIL +slack .*connections:write"), scopes...)
}

func TestDoctorOnDiscord(t *testing.T) {
	w := prepare(t, on("discord"))
	w.platformSays(nil, map[string]string{"applications/@me": `{"id": "7", "approximate_guild_count": 1, "interactions_endpoint_url": null}`})
	lacks(t, w.doctorFinds(0, "ok +discord"), "note")
	w.platformSays(nil, map[string]string{"applications/@me": `{"id": "7", "approximate_guild_count": 0, "interactions_endpoint_url": "https://hooks.example"}`})
	w.doctorFinds(1, "FAIL +discord .*Interactions Endpoint", "note +discord .*client_id=7&scope=bot&permissions=274877975552")
	w.chat.platform.Revoke()
	w.doctorFinds(1, "FAIL +discord .*reset it")
}

func TestDoctorOnRedis(t *testing.T) {
	w := prepare(t)
	w.env["REDIS_URL"] = testredis.StartReal(t, "appendfsync always").URL()
	w.doctorFinds(0, "ok +store +Redis")
	forgetful := testredis.StartReal(t, "appendonly no", "maxmemory-policy allkeys-lru")
	w.env["REDIS_URL"] = forgetful.URL()
	w.doctorFinds(1, "FAIL +store .*noeviction", "FAIL +store .*appendonly yes")
	forgetful.Stop()
	w.doctorFinds(1, "FAIL +store .*check that Redis is running")
}

func TestDoctorOnHooks(t *testing.T) {
	w := prepare(t)
	moved := filepath.Join(t.TempDir(), "it's $HERE", "nod")
	must(t, os.Mkdir(filepath.Dir(moved), 0o700))
	must(t, os.Symlink(binary, moved))
	for _, agent := range []string{"claude", "codex", "gemini", "opencode", "deepagents"} {
		command(t, w.folder, w.env, moved, "hook", "install", agent).start().exits(0)
	}
	equal(t, "sound hooks", strings.Count(w.doctorFinds(0), "ok    hooks"), 5)

	claude := filepath.Join(w.home, ".claude", "settings.json")
	writeFile(t, path.Dir(claude), "settings.json", strings.Replace(opsRead(t, claude), "{", `{"disableAllHooks": true,`, 1))
	codex := filepath.Join(w.home, ".codex", "hooks.json")
	writeFile(t, path.Dir(codex), "hooks.json", strings.Replace(opsRead(t, codex), `"PreToolUse"`, `"Other"`, 1))
	gemini := filepath.Join(w.home, ".gemini", "settings.json")
	writeFile(t, path.Dir(gemini), "settings.json", opsRead(t, gemini)+"}")
	w.doctorFinds(1, "FAIL +hooks +Remove disableAllHooks", "FAIL +hooks .*incomplete.*install codex", "FAIL +hooks .*Mend the file, or Gemini", "ok +hooks +opencode")

	must(t, os.Remove(moved))
	w.env["NOD_DATA_DIR"] = t.TempDir()
	w.doctorFinds(1, "FAIL +hooks .*is gone.*install opencode", "FAIL +hooks .*looks for nod in.*install deepagents")
}

func TestDoctorListsTools(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	journal := filepath.Join(t.TempDir(), "journal")
	args, err := json.Marshal(testmcp.Args(t.TempDir(), journal))
	must(t, err)
	w := prepare(t, settingsFile(
		"mcp_servers:",
		`  files: {command: "`+self+`", args: `+string(args)+`, trusted: true}`,
		`  other: {command: "`+self+`", args: `+string(args)+`}`,
		`  broken: {command: sh, args: [-c, "echo no licence for $KEY >&2"], env: {KEY: `+judgeKey+`}}`,
		"rules: [{tool: files.deploy, action: ask}, {tool: files.crash, action: deny}, {tool: files.hang, action: allow},",
		"  {tool: files.delete, action: deny}, {tool: files.delete_file, args: {file: x}, action: deny}]",
	))
	w.doctorsModel(fakemodel.OpenAI)
	w.doctorFinds(1, " +runs +files.list_files", " +judged +other.list_files", " +judged +files.delete_file", " +asks +files.pay_invoice .*money",
		" +asks +files.deploy .*rule", " +refused +files.crash", " +runs +files.hang", "FAIL +tools +broken .*no licence.*mcp_servers",
		"note +rules +rule 4 names files.delete, which is no tool", "note +rules +rule 5 names the argument file")
	equal(t, "tools that were called", len(testmcp.Calls(journal)), 0)
}
