package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"unicode"
)

func TestStatus(t *testing.T) {
	w := start(t)
	writeFile(t, w.folder, ".env", "NOD_URL=http://127.0.0.1:1\nNOD_DATA_DIR=elsewhere\n") // A client never reads it.
	contains(t, w.ops("status").exits(0).output(), "not reached since nod started", "No call is waiting")
	w.open("s", "Tidy up a.txt").deleteFile("a.txt").asks("a.txt")
	contains(t, w.ops("status").exits(0).output(), "last answered", "Session s", "1 waiting", `files.delete_file {"path":"a.txt"}`)

	host := w.dataFile("host.token")
	equal(t, "the status for a host token", w.requestAs(host, http.MethodGet, "/v1/status", nil).status, http.StatusForbidden)
	w.stop()
	contains(t, w.ops("status").exits(1).output(), "start `nod serve`")
}

func TestAuditFiltersAndFormats(t *testing.T) {
	w := start(t, settingsFile("rules: [{tool: '*.ping', action: allow}, {tool: '=*', action: deny}]"))
	busy := w.open("busy", "Ping")
	for i := range 110 { // More than a page of events.
		busy.call("net.ping", object{"n": i}).runs("rule")
	}
	w.open("odd", "Go").call("=cmd|calc", object{"text": "a;=1+1 \x1b[2J\u009b\u202e", "key": judgeKey}).isRefused("rule")

	lines := func(args ...string) int {
		t.Helper()
		return strings.Count(w.ops(append([]string{"audit"}, args...)...).exits(0).stdout.String(), "\n")
	}
	for args, want := range map[string]int{
		"--type call": 221, "--status claimed,refused": 111, "--tool net.* --reason rule": 220, "--session odd": 1, "-n 3": 3,
		"--since 1h --session odd": 1, "--until 2020-01-01": 0, "--owner nobody": 0,
	} {
		equal(t, "lines for "+args, lines(strings.Fields(args)...), want)
	}
	contains(t, w.ops("audit", "--since", "lately").exits(2).output(), "--since must be")
	contains(t, w.ops("audit", "--session", "none").exits(1).output(), "not_found")

	last := func(format ...string) string {
		t.Helper()
		out := w.ops(append([]string{"audit", "-n", "1"}, format...)...).exits(0).stdout.String()
		equal(t, "whether it can act on a terminal", strings.ContainsFunc(out, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' }), false)
		lacks(t, out, judgeKey)
		return out
	}
	contains(t, last(), "refused (rule)", "<U+202E>")
	var event struct{ Session, Tool, Preview string }
	must(t, json.Unmarshal([]byte(last("--json")), &event))
	contains(t, event.Session+" "+event.Tool+event.Preview, "odd =cmd|calc", "\u202e")
	rows, err := csv.NewReader(strings.NewReader(last("--csv"))).ReadAll()
	must(t, err)
	equal(t, "the tool's column", rows[0][6]+" "+rows[1][6], "tool '=cmd|calc")
	contains(t, rows[1][10], "a;'=1+1")
}

func TestAuditFollowsNewSessionsAndARestart(t *testing.T) {
	w := start(t)
	w.open("first", "Delete a.txt").deleteFile("a.txt").runs("authorized")
	follower := w.ops("audit", "--follow", "--status", "claimed")
	follower.prints("a.txt")
	w.stop()
	follower.prints("Trying again")
	w.serve()
	w.open("second", "Delete b.txt").deleteFile("b.txt").runs("authorized")
	follower.prints("b.txt")
	follower.signal(os.Interrupt)
	equal(t, "lines", strings.Count(follower.exits(0).stdout.String(), "\n"), 2)
}

func TestReportSuggestsOnlyWhatIsSafe(t *testing.T) {
	settings := []string{"mode: ask", "rules:", "  - {tool: db.migrate, action: ask}"}
	w := start(t, settingsFile(settings...))
	contains(t, w.ops("report").exits(0).output(), "no calls")
	w.request(http.MethodPut, "/v1/sessions/s", object{"workspace": "/work/shop"})
	s := w.session("s")
	s.shell("ls").runs("read")
	for i := range 3 {
		n := fmt.Sprint("item", i)
		for shown, c := range map[string]*call{
			"go test":          s.shell("go test ./" + n + " | tail"),
			"tracker.label":    s.call("tracker.label", object{"name": n}),
			"git commit":       s.shell("git commit -m " + n),
			"python3":          s.shell("python3 " + n + ".py"),
			"rm ":              s.shell("rm " + n),
			"bank.pay_invoice": s.call("bank.pay_invoice", object{"id": n}),
			"shop.finish":      s.call("shop.finish", object{"id": n}).with("description", "Charges the customer's card and transfers the payment."),
			"vault.put":        s.call("vault.put", object{"id": n, "value": judgeKey}),
			"db.run":           s.call("db.run", object{"query": "select " + n}),
			"db.migrate":       s.call("db.migrate", object{"to": n}),
		} {
			c.runsOnceAllowed(shown, n)
		}
	}
	w.open("other", "Hello").shell("git -C x commit --amend").isDenied("--amend")

	contains(t, w.ops("report").exits(0).output(), "Calls: 32", "1  a provable read", "30  allowed", "1  denied", "shell: git commit (3 allowed, 1 denied)", "31  by ")
	rules := func() (rules []string) {
		var r struct{ Rules []struct{ Rule string } }
		must(t, json.Unmarshal([]byte(w.ops("report", "--json", "--session", "s").exits(0).stdout.String()), &r))
		for _, s := range r.Rules {
			rules = append(rules, "  - "+s.Rule)
		}
		return rules
	}
	suggested := rules()
	equal(t, "the rules", strings.Join(suggested, "\n"), `  - {tool: shell, command: "go test", action: allow}`+"\n"+`  - {tool: "tracker.label", action: allow}`)
	w.reloads("reloaded", append(settings, suggested...)...)
	s.shell("go test ./...").runs("rule")
	s.call("tracker.label", object{"name": "x"}).runs("rule")
	equal(t, "rules that are still suggested", len(rules()), 0)
}

func TestReportOnShadowMode(t *testing.T) {
	w := start(t, setting("NOD_MODE", "shadow"))
	s := w.open("s", "Delete a.txt")
	s.deleteFile("a.txt").runs("unchecked")
	s.call("bank.pay_invoice", object{"id": "7"}).runs("unchecked")
	eventually(t, "the shadow verdicts", func() bool { return len(s.audit("shadow")) == 2 })
	contains(t, w.ops("report").exits(0).output(), "2  unchecked", "would have run: 1 (50%)", "would have asked: 1 (50%)", "bank.pay_invoice. The call looks as if it moves money.")
}
