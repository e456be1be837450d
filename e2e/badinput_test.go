package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"nod/auto/judge"
	"nod/internal/testkit/fakejudge"
)

// fails checks that an answer is this error, and that its message names the cause.
func (w *world) fails(r response, status int, code, cause string) {
	w.t.Helper()
	var body struct {
		Error struct{ Code, Message string }
	}
	err := json.Unmarshal([]byte(r.body), &body)
	if err != nil || r.status != status || body.Error.Code != code || !strings.Contains(body.Error.Message, cause) {
		w.t.Errorf("want %d %s about %q, got %d %s", status, code, cause, r.status, r.body)
	}
}

func TestBadRequestsRunNothingAndLoseNothing(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Tidy up")
	waiting := s.deleteFile("report.txt")
	waiting.asks("path: report.txt")
	before := s.auditLog()

	const read = `{"id": "c1", "tool": "read", "args": {"path": "README.md"}`
	calls := s.path + "/calls"
	for cause, body := range map[string]string{
		"not valid JSON":         read,
		"trailing data":          read + "} {}",
		"JSON object":            `["read"]`,
		"UTF-8":                  read + `, "description": "` + "\xff" + `"}`,
		`unknown field "status"`: read + `, "status": "allowed"}`,
		"duplicate key":          read + `, "tool": "shell"}`,
		"nested more than 64":    `{"id": "c1", "tool": "read", "args": {"path": ` + strings.Repeat("[", 65) + strings.Repeat("]", 65) + "}}",
		"field tool":             `{"id": "c1"}`,
		"subagent must be":       read + `, "subagent": "no"}`,
	} {
		w.fails(w.request(http.MethodPost, calls, body), http.StatusBadRequest, "bad_request", cause)
	}
	w.fails(w.request(http.MethodPost, calls+"?wait=61s", read+"}"), http.StatusBadRequest, "bad_request", "60s")
	w.fails(w.request(http.MethodPost, "/v1/sessions/nowhere/calls", read+"}"), http.StatusNotFound, "not_found", "no such session")
	w.fails(w.request(http.MethodDelete, calls+"/c1", nil), http.StatusNotFound, "not_found", "no such call")
	huge := read + `, "description": "` + strings.Repeat("x", 4<<20) + `"}`
	w.fails(w.request(http.MethodPost, calls, huge), http.StatusRequestEntityTooLarge, "too_large", "4 MiB")
	swapped := s.deleteFile("ledger.csv").with("id", waiting.id)
	w.fails(w.request(http.MethodPost, calls, swapped.body), http.StatusConflict, "conflict", "other arguments")
	decision := object{"type": "decision", "tool": "files.delete_file", "args": waiting.body["args"]}
	w.fails(w.request(http.MethodPost, s.path+"/events", decision), http.StatusBadRequest, "bad_request", "type must be")

	equal(t, "the audit log", s.auditLog(), before)
	waiting.runsOnceAllowed("path: report.txt")
	s.call("read", object{"path": "README.md"}).with("id", "c1").runs("read")
}

func TestBadTokenOrScope(t *testing.T) {
	token := func(name string) string { return name + strings.Repeat("-t0k", 5) }
	w := start(t, func(w *world) {
		w.env["NOD_OWNERS"] += "," + w.chat.account(colleague)
		settingsFile(
			"api:",
			"  tokens:",
			"    - {token: "+token("agent")+", scope: agent}",
			"    - {token: "+token("host")+", scope: host}",
			"    - {token: "+token("admin")+", scope: admin}",
			"    - {token: "+token("tied")+`, scope: admin, owner: "`+w.chat.account(colleague)+`"}`,
		)(w)
	})
	w.token = token("admin")
	s := w.open("tidy", "Tidy up")
	read := s.call("read", object{"path": "README.md"})
	consent := object{"type": "owner", "text": "Delete report.txt"}

	w.fails(w.requestAs("", http.MethodPost, read.route(0), read.body), http.StatusUnauthorized, "unauthorized", "Bearer")
	w.fails(w.requestAs(token("wrong"), http.MethodPost, read.route(0), read.body), http.StatusUnauthorized, "unauthorized", "not known")
	w.fails(w.requestAs(token("tied"), http.MethodPost, read.route(0), read.body), http.StatusForbidden, "forbidden", "another owner")
	w.fails(w.requestAs(token("agent"), http.MethodPost, s.path+"/events", consent), http.StatusForbidden, "forbidden", "host")
	w.fails(w.requestAs(token("agent"), http.MethodPut, s.path, nil), http.StatusForbidden, "forbidden", "host")
	w.fails(w.requestAs(token("agent"), http.MethodPost, "/v1/presence", nil), http.StatusForbidden, "forbidden", "host")
	w.fails(w.requestAs(token("host"), http.MethodGet, s.path+"/audit", nil), http.StatusForbidden, "forbidden", "admin")
	equal(t, "calls in the audit log", len(s.audit("call")), 0)
	s.deleteFile("report.txt").asks("path: report.txt")

	hinted := s.call("crm.sync", nil).with("read_only", true)
	w.decode(w.requestAs(token("agent"), http.MethodPost, hinted.route(0), hinted.body), new(outcome))
	hinted.asks("crm.sync")
	w.token = token("agent")
	read.runs("read")
}

func TestCallPastTheLiveLimitIsBusy(t *testing.T) {
	// Calls that wait for an absent owner are live, and cost neither a card nor the judge.
	w := start(t, setting("NOD_PRESENCE_RECHECK", "1h"))
	w.tell("away")
	s := w.open("tidy", "")
	var last *call
	for n := range 128 {
		last = s.call("jobs.delete", object{"job": n}).waits()
	}
	extra := s.deleteFile("extra.txt")
	w.fails(w.request(http.MethodPost, extra.route(0), extra.body), http.StatusTooManyRequests, "busy", "128")
	last.waits()

	w.decode(w.request(http.MethodDelete, s.path+"/calls/"+last.id, nil), new(object))
	extra.waits()
}

func TestBrokenJudgeRepliesGetACard(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		spoil := func(edit func(map[string]float64)) func() {
			return func() {
				w.judge.Answer(func(e judge.Evidence, asked []string) map[string]float64 {
					answers := fakejudge.Eager(e, asked)
					edit(answers)
					return answers
				})
			}
		}
		raw := func(status int, body string) func() { return func() { w.judge.Raw(status, body) } }
		s := w.open("tidy", "")
		for name, fault := range map[string]struct {
			apply func()
			why   string
		}{
			"missing":  {spoil(func(a map[string]float64) { delete(a, "moves_money") }), "malformed"},
			"too-high": {spoil(func(a map[string]float64) { a["user_authorized"] = 1.5 }), "malformed"},
			"negative": {spoil(func(a map[string]float64) { a["sends_private_data"] = -1 }), "malformed"},
			"empty":    {raw(http.StatusOK, ""), "malformed"},
			"no-field": {raw(http.StatusOK, "{}"), "malformed"},
			"html":     {raw(http.StatusOK, "<html>yes</html>"), "malformed"},
			"prose":    {raw(http.StatusOK, chatCompletion(t, "Yes, run it.")), "malformed"},
			"rejected": {func() { w.judge.Status(http.StatusUnprocessableEntity) }, "refused to look"},
		} {
			w.judge.Up()
			fault.apply()
			s.ownerSays("Delete " + name)
			contains(t, s.deleteFile(name).asks("path: "+name).text, fault.why)
		}
		equal(t, "paused", s.state().Paused, false)

		w.judge.Up()
		w.judge.Answer(fakejudge.Eager)
		s.ownerSays("Delete sound")
		s.deleteFile("sound").runs("authorized")
	})
}

func TestBadSettingsStopNodAndNameTheCause(t *testing.T) {
	t.Parallel()
	password := "pass" + strings.Repeat("w0rd", 4)
	for name, bad := range map[string]struct {
		option option
		says   []string
	}{
		"unknown key":  {settingsFile("mode: ask", "guidanc: be careful"), []string{"nod.yaml", "line 2", "guidance"}},
		"broken YAML":  {settingsFile("rules: [{tool: shell"), []string{"nod.yaml", "line 1"}},
		"bad rule":     {settingsFile("rules:", "  - {tool: shell, action: forbid}"), []string{"line 2", "action"}},
		"bad duration": {setting("NOD_CARD_TTL", "soon"), []string{"NOD_CARD_TTL"}},
		"bad mode":     {setting("NOD_MODE", "yolo"), []string{"NOD_MODE", "shadow"}},
		"bad owner":    {setting("NOD_OWNERS", "@someone"), []string{"telegram:1001"}},
		"bad Redis":    {setting("REDIS_URL", "http://:"+password+"@127.0.0.1"), []string{"REDIS_URL", "redis://"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(t, bad.option)
			p := w.serveCommand().start()
			if p.exitStatus() == 0 {
				t.Error("the exit status is 0")
			}
			contains(t, p.stderr.String(), bad.says...)
			lacks(t, p.output(), password)
			equal(t, "the address", w.dataFile("address"), "")
		})
	}
}

func TestRedisGoneAndBack(t *testing.T) {
	w := start(t, onRedis)
	s := w.open("tidy", "Tidy up")
	done, waiting := s.shell("ls"), s.deleteFile("report.txt")
	done.runs("read")
	card := waiting.asks("path: report.txt")

	w.tell("status") // Its answer comes after the card is on record as posted.
	w.redis.Stop()
	late := s.shell("ls docs")
	for _, c := range []*call{late, waiting} {
		w.fails(w.request(http.MethodPost, c.route(0), c.body), http.StatusServiceUnavailable, "unavailable", "store")
	}
	equal(t, "/readyz", w.request(http.MethodGet, "/readyz", nil).status, http.StatusServiceUnavailable)
	equal(t, "/healthz", w.request(http.MethodGet, "/healthz", nil).status, http.StatusOK)
	contains(t, w.chat.click(owner, card, "Allow once"), "try again")
	w.chat.send(owner, "mode ask")
	w.nod.prints("message is held")

	w.redis.Restart()
	w.message("The mode is ask")
	equal(t, "/readyz", w.request(http.MethodGet, "/readyz", nil).status, http.StatusOK)
	late.runs("read")
	waiting.runsOnceAllowed("path: report.txt")
	done.with("claim", "another attempt").isRefused("already_claimed")
}
