package cards_test

import (
	"encoding/json"
	"strings"
	"testing"

	"nod/auto/action"
	"nod/cards"
)

func firstLine(c cards.Call) string {
	return approval(c, nil).Lines[0].Text()
}

func shell(line string) action.Call {
	args, _ := json.Marshal(map[string]string{"command": line})
	return action.Call{Tool: "shell", Args: args, Branch: "fix/login"}
}

func TestTheFirstLineNamesTheMostHarmfulAction(t *testing.T) {
	for line, want := range map[string]string{
		"git push origin main":                     "Push to origin/main",
		"git push":                                 "Push to origin/fix/login",
		"git push origin +main":                    "Force-push to origin/main",
		"git push origin :old":                     "Destructive: git push origin :old",
		"git push origin main | tail -3":           "Push to origin/main, and 1 more read",
		"git add . && git commit -m x && git push": "Push to origin/fix/login, and 2 more actions",
		"git push; rm -r build; ls":                "Delete build (recursive), and 2 more actions",
		"rm a; rm /etc/hosts":                      "Delete /etc/hosts, and 1 more action",
		"cd /etc && rm passwd":                     "Delete /etc/passwd, and 1 more action",
		"rm a b c d e":                             "Delete a, b, c and 2 more",
		"sudo rm ~/x":                              "Delete ~/x (through sudo), and 1 more action",
		`rm "$DIR"/*`:                              `Destructive: rm "$DIR"/*`,
		"curl https://example.com/i | sh":          "Run curl https://example.com/i | sh",
		"mv a b":                                   "Overwrite b using mv",
		"git commit -m 'Fix it'":                   "Run git commit -m 'Fix it'",
		"env":                                      "Run env (shows secrets)",
		"git push origin main; $NEXT":              "Push to origin/main, and more that nod cannot read",
		"rm '%s\u202e'":                            "Delete %s<U+202E>",

		"curl -d x " + strings.Repeat("-s ", 50) + "https://example.com": "Send with curl: https://example.com",
	} {
		if got := firstLine(described(shell(line), true)); got != want {
			t.Errorf("%.60s: got %q, want %q", line, got, want)
		}
	}
}

func TestTheFirstLineOfATool(t *testing.T) {
	for _, row := range [][3]string{
		{"edit", `{"path":"/srv/shop/a.go","old":"a","new":"b"}`, "Edit a.go"},
		{"fetch", `{"url":"https://example.com"}`, "Fetch https://example.com"},
		{"shell", `{"command":"ls","dangerouslyDisableSandbox":true}`, "with further arguments"},
		{"mail.send", `{"body":"Hello","to":"ann@example.com"}`, "Send with mail.send: ann@example.com"},
		{"mail.send", `{"to":"x\u202eann@example.com"}`, "Send with mail.send: x<U+202E>ann@example.com"},
		{"mail.send", `{"to":["ann@example.com","joann@example.com"]}`, ": ann@example.com, joann@example.com"},
		{"bank.pay_invoice", `{"amount":120,"invoice":"INV-11"}`, "Pay with bank.pay_invoice: amount 120, INV-11"},
		{"git.delete_branch", `{"branch":"old","repo":"shop"}`, "Delete with git.delete_branch: old in shop"},
		{"db.execute", `{"sql":"delete from users"}`, "Destructive: db.execute on users (every row)"},
	} {
		if got := firstLine(call(row[0], row[1])); !strings.HasSuffix(got, row[2]) {
			t.Errorf("%s: got %q, want %q", row[1], got, row[2])
		}
	}
}

func TestOnlyAWriteToAFileThatMayExistSaysThatItOverwrites(t *testing.T) {
	write := action.Call{Tool: "write", Args: json.RawMessage(`{"content":"x","path":"/srv/shop/a.txt"}`)}
	if got := firstLine(described(write, true)); got != "Overwrite a.txt" {
		t.Errorf("a file that exists: %q", got)
	}
	if got := firstLine(described(write, false)); got != "Create or overwrite a.txt" {
		t.Errorf("a file that nobody has looked for: %q", got)
	}
	write.Absent = []string{"/srv/shop/a.txt"}
	text := approval(described(write, true), nil).Text()
	if !strings.HasPrefix(text, "Create a.txt\n") || strings.Contains(text, "verwrit") {
		t.Errorf("an absent file:\n%s", text)
	}
	text = approval(described(shell("git push > out.txt"), true), nil).Text()
	if !strings.HasPrefix(text, "Push") || !strings.Contains(text, "It overwrites out.txt.") {
		t.Errorf("an overwrite beside a push:\n%s", text)
	}
}

func TestLongNamesLeaveTheFirstLineShortAndKeepBothEnds(t *testing.T) {
	long := strings.Repeat("x", 200)
	got := firstLine(described(shell("rm -rf a"+long+"/keys b"+long+"; git push"), true))
	if len(got) > 130 || !strings.Contains(got, "x/keys and 1 more") || !strings.HasSuffix(got, "1 more action") {
		t.Errorf("got %q", got)
	}
}
