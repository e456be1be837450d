package auto_test

import (
	"strings"
	"testing"

	"nod/auto"
)

func command(action, text string) auto.Rule {
	return auto.Rule{Tool: "shell", Command: text, Action: action}
}

func onArg(action, tool, name, glob string) auto.Rule {
	return auto.Rule{Tool: tool, Args: map[string]string{name: glob}, Action: action}
}

func TestValidate(t *testing.T) {
	for _, tt := range []struct {
		rule auto.Rule
		want string
	}{
		{auto.Rule{Tool: "a", Action: "block"}, "allow, ask or deny"},
		{auto.Rule{Action: "deny"}, "tool is missing"},
		{auto.Rule{Tool: "a[", Action: "deny"}, "not a valid glob"},
		{onArg("deny", "edit", "path", "{a"), "args.path"},
		{auto.Rule{Tool: "edit", Command: "ls", Action: "deny"}, "only applies"},
		{onArg("allow", "shell", "command", "git *"), "command alone"},
		{command("deny", "git push *"), "no wildcard"},
		{command("allow", "a && b"), "one command"},
		{command("allow", "A=b c"), "one command"},
		{command("allow", " "), "one command"},
	} {
		if err := tt.rule.Validate(); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v: %v, want an error about %q", tt.rule, err, tt.want)
		}
		s := newScene(t, tt.rule)
		s.state.Mode = auto.ModeOff
		s.wantCard("not valid", sh("ls"))
	}
	if err := (auto.Rule{Command: "git push", Action: "ask"}).Validate(); err != nil {
		t.Error(err)
	}
}

func TestDenyRuleRefusesWhateverElseHolds(t *testing.T) {
	s := newScene(t)
	s.grant(sh("rm a"))
	s.history.GrantRetry(s.profile(sh("rm x")), s.now.Add(1))
	s.policy.Rules = []auto.Rule{command("allow", "git"), command("allow", "rm"), command("ask", "rm"), command("deny", "rm")}
	for _, c := range lines("rm x", "git status && rm -rf x", "echo $(sudo /bin/RM x)", "rm x; echo "+strings.Repeat("a", 257<<10)) {
		inspection, denies := s.inspect(c), s.policy.Denies(c, workspace)
		r := inspection.Case(s.history)
		for _, s.state.Mode = range []auto.Mode{auto.ModeAuto, auto.ModeAsk, auto.ModeShadow, auto.ModeOff} {
			if got := outcome(inspection.Decide(s.state, r, answer(r, eager), s.now)); got != "refused rule" || !denies {
				t.Errorf("mode %s, %s: %s", s.state.Mode, describe(c), got)
			}
		}
	}
	if s.policy.Denies(sh("git status"), workspace) || !s.policy.Denies(tool("shell", "[]"), workspace) {
		t.Error("Denies must pass other calls, and refuse what it cannot read")
	}
}

func TestLineThatMightMatchARuleAsks(t *testing.T) {
	unclear := append(lines("echo '", "$tool x", "echo Z2l0 | base64 -d | sh", "git $verb", "echo push | xargs git"),
		tool("shell", `{"command":["git","push"]}`), tool("shell", `{"Command":"git push"}`))
	s := newScene(t, command("ask", "git push"), auto.Rule{Tool: "*", Action: "allow"})
	s.wantCard("cannot tell", unclear...)
	s.want("consult", sh(`git commit -m "$(date)"`))

	s = newScene(t, command("deny", "git push"))
	s.state.Mode = auto.ModeOff
	s.wantCard("cannot tell", unclear...)
}

func TestUnknownWordMayBeWhatARuleNames(t *testing.T) {
	s := newScene(t, command("deny", "rm -rf"), command("deny", "stripe refunds create"), command("deny", "kubectl delete namespace"))
	s.state.Mode = auto.ModeOff
	s.wantCard("cannot tell", lines("F=-rf; rm $F a", "echo -rf | xargs rm", "stripe $a create", "stripe refund{s,} create", "kubectl delete $kind a")...)
	s.want("unchecked", lines("rm tmp/$a", "kubectl get $kind", "echo $a")...)
}

func TestAskRuleBeatsAllowAndOffersNothing(t *testing.T) {
	s := newScene(t)
	call := hinted(tool("GitHub.get/issue", ""))
	s.history.GrantRetry(s.profile(call), s.now.Add(1))
	s.policy.Rules = []auto.Rule{{Tool: "*", Action: "allow"}, {Tool: "github.*", Action: "ask"}}
	if v := s.route(call); v.Action != auto.Ask || v.Offer != nil || v.Flagged || v.Retryable {
		t.Errorf("got %+v", v)
	}
}

func TestAllowedCommandsMatchNarrowly(t *testing.T) {
	s := newScene(t, command("allow", "go test"), command("allow", "git"), command("allow", "sudo systemctl restart web"), command("allow", "timeout"))
	s.want("rule", lines("go test", "go test ./... 2>&1 | tail -n 5", "cd api && go test", "git add . && git commit -m a",
		"sudo systemctl restart web", "timeout 5 go test")...)
	s.wantNot("rule", lines("go build", "go testx", "go -C x test", "./go test", "/tmp/go test", "GO test", "go test; rm x", "go test\nrm x",
		"go test & rm x", "go test > out", "go test $(rm x)", "go test $X", "PATH=. go test", "go test | sh", "cd /etc && go test",
		"go test | cat /etc/passwd", "sudo go test", "go test -exec rm", "git -c alias.a='!rm x' a", "timeout 5 rm x",
		"git add .env", "git commit -m "+secret, "go() { rm x; }; go test", "go test --toolexec=rm", "git rebase -x 'rm x' main")...)
	s.wantNot("rule", tool("shell", `{"command":"go test","env":{"PATH":"."}}`), with("other.shell", "command", "go test"))
}

func TestAllowedArgumentsMatchNarrowly(t *testing.T) {
	s := newScene(t, onArg("allow", "edit", "path", "docs/**"), onArg("allow", "files.*", "path", "/srv/tmp/*"), onArg("allow", "mail.send", "to", "*@example.com"))
	s.want("rule", edit("docs/a.md"), edit(workspace+"/docs/a/b.md"), in("docs", edit("a.md")), deleteFile("/srv/tmp/a"),
		tool("mail.send", `{"to":["a@example.com","b@example.com"]}`))
	s.wantNot("rule", edit("docs/../main.go"), edit("docsx/a"), edit("DOCS/a"), in("/tmp", edit("docs/a")), in("sub", edit("docs/a")),
		edit("~/docs/a"), edit("docs/.env"), linked("docs/a", "/etc/hosts", edit("docs/a")), linked("docs/l", workspace+"/src", edit("docs/l/a")),
		linked("docs/l", workspace+"/src", edit("docs/l/../a")), deleteFile("/srv/tmp/../a"), deleteFile("/srv/tmp/a/b"),
		tool("edit", `{"path":"docs/a","file":"main.go"}`), tool("files.x", `{"path":"/srv/tmp/a","Path":"/etc/a"}`),
		tool("mail.send", `{"to":["a@example.com","b@example.org"]}`), tool("mail.send", `{"to":[]}`), tool("mail.send", `{}`))
	s.workspace = ""
	s.wantNot("rule", edit("docs/a.md"))
}

func TestDeniedArgumentsMatchBroadly(t *testing.T) {
	s := newScene(t, onArg("deny", "*", "path", "prod/**"), onArg("deny", "*", "path", "~/mail/**"), onArg("deny", "fetch", "url", "https://example.com/*"))
	s.want("refused rule", edit("prod/a"), edit("./x/../prod/a"), edit("PROD/a"), edit(workspace+"/prod/a"), edit("~/project/prod/a"),
		in("prod", edit("a")), linked("l", workspace+"/prod", edit("l/a")), edit("/home/dev/mail/a"), tool("x", `{"Path":["a","prod/a"]}`),
		in("prod", with("search", "pattern", "a")), with("fetch", "url", "https://EXAMPLE.com/a/b"))
	s.want("consult", edit("production/a"), edit("src/a"), with("fetch", "url", "https://example.org/a"))
	s.workspace = ""
	s.want("refused rule", edit("a/../prod/a"))
}

func TestModes(t *testing.T) {
	s := newScene(t, command("allow", "make"), command("ask", "wc"))
	for _, tt := range []struct {
		state                       auto.State
		read, allowed, asked, other string
	}{
		{auto.State{Mode: auto.ModeAuto}, "read", "rule", "ask", "consult"},
		{auto.State{Mode: auto.ModeAuto, Suspended: true}, "read", "rule", "ask", "ask"},
		{auto.State{Mode: auto.ModeAuto, Paused: true}, "read", "refused paused", "refused paused", "refused paused"},
		{auto.State{Mode: auto.ModeAsk}, "read", "rule", "ask", "ask"},
		{auto.State{Mode: "unknown"}, "read", "rule", "ask", "ask"},
		{auto.State{Mode: auto.ModeOff, Paused: true}, "unchecked", "unchecked", "unchecked", "unchecked"},
		{auto.State{Mode: auto.ModeShadow}, "unchecked", "unchecked", "unchecked", "unchecked"},
	} {
		s.state = tt.state
		s.want(tt.read, sh("ls"))
		s.want(tt.allowed, sh("make"))
		s.want(tt.asked, sh("wc a"))
		s.want(tt.other, sh("touch a"))
		if flagged := s.route(sh("cat .env")).Flagged; flagged != (tt.other == "consult") {
			t.Errorf("%+v: flagged is %v", tt.state, flagged)
		}
	}
}
