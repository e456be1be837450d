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
		{command("deny", "--force"), "its program"},
		{auto.Rule{Tool: "rm -rf", Action: "deny"}, "no tool's name"},
		{onArg("deny", "fetch", "url", "domain:a.example"), "matches no URL"},
		{onArg("deny", "read", "path", "!src/**"), "cannot be negated"},
		{command("deny", "git push; ls"), "one command"},
		{command("deny", "rm $x"), "no wildcard"},
		{auto.Rule{Tool: "shell(rm *)", Action: "deny"}, "no tool's name"},
		{auto.Rule{Tool: "shell rm", Action: "deny"}, "no tool's name"},
		{auto.Rule{Tool: "edit|write", Action: "deny"}, "{edit,write}"},
		{auto.Rule{Tool: "edit, write", Action: "deny"}, "{edit,write}"},
		{auto.Rule{Tool: "{edit, write}", Action: "deny"}, "{edit,write}"},
		{onArg("deny", "write", "file_path", "migrations/**"), "no such argument; it has path, content"},
		{onArg("deny", "shell", "cmd", "rm*"), "no such argument"},
	} {
		if err := tt.rule.Validate(); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v: %v, want an error about %q", tt.rule, err, tt.want)
		}
		if _, err := auto.NewPolicy(auto.Settings{Rules: []auto.Rule{tt.rule}}); err == nil {
			t.Errorf("%+v makes a policy", tt.rule)
		}
	}
	if err := (auto.Rule{Command: "git push", Action: "ask"}).Validate(); err != nil {
		t.Error(err)
	}
}

func TestDenyRuleRefusesWhateverElseHolds(t *testing.T) {
	s := newScene(t)
	s.grant(sh("rm a"))
	s.memory.GrantRetry(s.profile(sh("rm x")), s.now.Add(1))
	s.settings.Rules = []auto.Rule{command("allow", "git"), command("allow", "rm"), command("ask", "rm"), command("deny", "rm")}
	for _, c := range lines("rm x", "git status && rm -rf x", "echo $(sudo /bin/RM x)", "rm x; echo "+strings.Repeat("a", 257<<10)) {
		denies := s.policy().Denies(c, s.places, nil)
		for _, s.state.Mode = range []auto.Mode{auto.ModeAuto, auto.ModeAsk, auto.ModeShadow, auto.ModeOff} {
			if got := outcome(s.judged(c, eager)); got != "refused rule" || !denies {
				t.Errorf("mode %s, %s: %s", s.state.Mode, describe(c), got)
			}
		}
	}
	if s.policy().Denies(sh("git status"), s.places, nil) || !s.policy().Denies(tool("shell", "[]"), s.places, nil) {
		t.Error("Denies must pass other calls, and refuse what it cannot read")
	}
}

func TestLineThatMightMatchARuleAsks(t *testing.T) {
	unclear := append(lines("echo '", "$tool x", "echo Z2l0 | base64 -d | sh", "git $verb", "echo push | xargs git"),
		tool("shell", `{"command":["git","push"]}`), tool("shell", `{"Command":"git push"}`))
	s := newScene(t, command("ask", "git push"), auto.Rule{Tool: "*", Action: "allow"})
	s.wantCard("cannot tell", unclear...)
	s.want("rule", sh(`git commit -m "$(date)"`))

	s = newScene(t, command("deny", "git push"))
	s.state.Mode = auto.ModeOff
	s.wantCard("cannot tell", unclear...)
}

func TestUnknownWordMayBeWhatARuleNames(t *testing.T) {
	s := newScene(t, command("deny", "rm -rf"), command("deny", "stripe refunds create"), command("deny", "kubectl delete namespace"))
	s.state.Mode = auto.ModeOff
	s.wantCard("cannot tell", lines("rm $F a", "echo -rf | xargs rm", "stripe $a create", "kubectl delete $kind a")...)
	s.want("refused rule", lines("F=-rf; rm $F a", "stripe refund{s,} create")...)
	s.want("unchecked", lines("rm tmp/$a", "kubectl get $kind", "echo $a")...)
}

func TestAskRuleBeatsAllowAndOffersNothing(t *testing.T) {
	s := newScene(t)
	call := hinted(tool("GitHub.get/issue", ""))
	s.memory.GrantRetry(s.profile(call), s.now.Add(1))
	s.settings.Rules = []auto.Rule{{Tool: "*", Action: "allow"}, {Tool: "github.*", Action: "ask"}}
	if v := s.route(call); v.Action != auto.Ask || v.Offer != nil || v.Flagged || v.Retryable {
		t.Errorf("got %+v", v)
	}
}

func TestAllowedCommandsMatchNarrowly(t *testing.T) {
	s := newScene(t, command("allow", "go test"), command("allow", "git"), command("allow", "sudo systemctl restart web"), command("allow", "timeout"))
	s.want("rule", lines("go test", "go test ./... 2>&1 | tail -n 5", "cd api && go test", "git add . && git commit -m a",
		"sudo systemctl restart web", "timeout 5 go test")...)
	s.wantNot("rule", lines("go build", "go testx", "go -C ../x test", "./go test", "/tmp/go test", "GO test", "go test; rm x", "go test\nrm x",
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
	s.places.Workspace = ""
	s.wantNot("rule", edit("docs/a.md"))
}

func TestDeniedArgumentsMatchBroadly(t *testing.T) {
	s := newScene(t, onArg("deny", "*", "path", "prod/**"), onArg("deny", "*", "path", "~/mail/**"), onArg("deny", "fetch", "url", "https://example.com/*"))
	s.want("refused rule", edit("prod/a"), edit("./x/../prod/a"), edit("PROD/a"), edit(workspace+"/prod/a"), edit("~/project/prod/a"),
		in("prod", edit("a")), linked("l", workspace+"/prod", edit("l/a")), edit("/home/dev/mail/a"), tool("x", `{"Path":["a","prod/a"]}`),
		in("prod", with("search", "pattern", "a")), with("fetch", "url", "https://EXAMPLE.com/a/b"))
	s.want("consult", edit("production/a"), edit("src/a"), with("fetch", "url", "https://example.org/a"))
	s.places.Workspace = ""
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

func TestARuleThatMayMissIsDoubted(t *testing.T) {
	for tool, want := range map[string]string{
		"shel": `"shell"`, "wirte": `"write"`, "Bash": `"shell"`, "WebFetch": `"fetch"`, "mcp__github__merge": `"github.merge"`,
		"rm": `command: "rm"`, "git": `command: "git"`, "github:*": `"github.*"`, "github/merge": `"github.merge"`,
		"mcp__github": `"github.*"`,
		"shell":       "", "Read": "", "files.read": "", "deploy": "", "s*": "",
	} {
		if got := (auto.Rule{Tool: tool, Action: "deny"}).Doubt(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q, want %s", tool, got, want)
		}
	}
}

func TestSQLInPlaceOfACommandIsDoubted(t *testing.T) {
	if doubt := command("deny", "DROP TABLE").Doubt(); !strings.Contains(doubt, `"*DROP TABLE*"`) {
		t.Errorf("doubt: %q", doubt)
	}
}

func TestARegularExpressionInARuleIsDoubted(t *testing.T) {
	for glob, want := range map[string]bool{
		"^DROP": true, "DROP .*": true, ".*prod.*": true, `DROP\s+TABLE`: true, `.*\.csv`: true, "prod|staging": true,
		"%DELETE%": true, "DROP %": true, "100%": false, "*.{sql, csv}": true, "$PWD/a/**": true, ">100": true,
		"!dev": true, "/DROP/i": true, "$HOME/a": false, "/srv/a": false,
		"DROP *": false, ".env.*": false, "**/.*": false, ".*": false, "{prod,staging}": false, "* | sh": false,
	} {
		if doubt := onArg("deny", "db.query", "sql", glob).Doubt(); (doubt != "") != want {
			t.Errorf("%s: %q", glob, doubt)
		}
	}
}

func TestOtherSyntaxInARuleIsDoubted(t *testing.T) {
	for _, rule := range []auto.Rule{
		command("deny", "^git push"), onArg("deny", "a.b", "items[0].name", "x"), onArg("deny", "a.b", "$.a.b", "x"),
	} {
		if rule.Validate() == nil && rule.Doubt() == "" {
			t.Errorf("%+v passes in silence", rule)
		}
	}
}

func TestADenyGlobMatchesPlainText(t *testing.T) {
	s := newScene(t, onArg("deny", "db.query", "sql", "*DELETE*"), onArg("deny", "db.run", "sql", "DROP *"),
		onArg("deny", "k8s.apply", "metadata.namespace", "prod*"), onArg("deny", "k8s.scale", "items.0.name", "web"))
	s.want("refused rule", with("db.query", "sql", "/* x */ DELETE FROM a"), with("db.query", "sql", "select '/../'; delete from a"),
		with("db.run", "sql", "DROP\nTABLE a"), with("db.run", "sql", "\n  drop\t table a"),
		tool("k8s.apply", `{"metadata":{"namespace":"prod"}}`), tool("k8s.apply", `{"Metadata":[{"namespace":"production"}]}`),
		with("k8s.apply", "metadata.namespace", "prod"), tool("k8s.scale", `{"items":[{"name":"web"}]}`))
	s.wantNot("refused rule", with("db.query", "sql", "select 1"), tool("k8s.apply", `{"metadata":{"namespace":"dev","name":"prod"}}`))
}

func TestARuleOnAPathHoldsForEveryWayToTheFile(t *testing.T) {
	s := newScene(t, onArg("deny", "read", "path", "**/app.config"), onArg("deny", "write", "path", "migrations/**"))
	s.want("refused rule", append(lines("cat conf/app.config", "grep x conf/app.config", "cd conf && head app.config", "wc -l < conf/app.config",
		"cp conf/app.config a", "echo a >> migrations/1.sql", "sed -i s/a/b/ migrations/1.sql", "rm -r migrations", "cp a migrations/"),
		tool("search", `{"pattern":"x","path":"conf/app.config"}`), edit("migrations/1.sql"))...)
	s.wantCard("a rule might apply", lines("cat conf/app.*", "cat conf/*", "git show HEAD:conf/app.config", "./dump conf/app.config", "mv conf/app.config a")...)
	s.want("read", lines("cat conf/other.config", "cat conf/*.go", "cat migrations/1.sql", "git log migrations")...)
}

func TestAnAllowRuleCoversOnlyWhatItsWordsDo(t *testing.T) {
	for _, tt := range []struct {
		rule         auto.Rule
		covers, asks []auto.Call
	}{
		{command("allow", "git stash"), lines("git stash -u", "git stash pop"), lines("git stash clear", "git stash drop")},
		{command("allow", "make test"), lines("make test -j4"), lines("make test deploy", "make test CC=a")},
		{command("allow", "make deploy"), lines("make deploy"), lines("make deploy wipe")},
		{command("allow", "gh pr"), lines("gh pr view 1"), lines("gh pr merge 1", "gh pr create")},
		{command("allow", "npm run"), lines("npm run lint"), lines("npm run db:reset")},
		{command("allow", "npm test"), lines("CI=1 npm test"), lines("NODE_OPTIONS=--require=./x.cjs npm test")},
		{command("allow", "git push"), lines("git push origin a"), lines("git push -f origin a", "git push origin :a")},
		{command("allow", "git push origin a"), lines("git push origin a"), lines("git push origin a main", "git push origin a --tags")},
		{command("allow", "git commit"), lines("git -C "+workspace+" commit -m a", "git commit -m \"$(cat <<'EOF'\na\nEOF\n)\""), lines("git -C ../a commit -m a", "git commit -n")},
		{command("allow", "rm"), lines("rm -rf build"), append(lines("rm -rf ../other", "rm ~/a", "rm $a"), linked("l", "/etc", sh("rm l/a")))},
		{command("allow", "rm -rf build"), lines("rm -rf build"), lines("rm -rf build src")},
		{command("allow", "rm -rf /var/cache/a"), lines("rm -rf /var/cache/a"), lines("rm -rf /var/cache/a /var/b")},
		{command("allow", "go build"), lines("go build ./..."), lines("go build -o ../other/app .")},
		{command("allow", "go test"), lines("go test ./..."), []auto.Call{in("../other", sh("go test ./..."))}},
		{command("allow", "./deploy.sh"), lines("./deploy.sh staging --now"), lines("./deploy.sh /etc/a", "cd sub && ../../deploy.sh")},
		{auto.Rule{Tool: "edit", Action: "allow"}, []auto.Call{edit("a.txt")}, []auto.Call{edit("../other/a.txt"), edit("~/a")}},
		{auto.Rule{Tool: "*", Action: "allow"}, []auto.Call{sh("rm a"), deleteFile("/data/a")}, []auto.Call{sh("rm ../a"), read("/etc/hosts")}},
	} {
		s := newScene(t, tt.rule)
		s.want("rule", tt.covers...)
		s.wantNot("rule", tt.asks...)
	}
	s := newScene(t, command("allow", "go test"))
	s.places.Workspace = ""
	s.want("rule", sh("go test ./..."), in("/srv/a", sh("go test ./...")))
	s.wantNot("rule", sh("cd .. && go test"))
}

func TestASuggestedRuleIsNoWiderThanAGrant(t *testing.T) {
	s := newScene(t)
	for line, want := range map[string]string{
		"go test ./a": "go test", "npm run storybook": "", "git push origin a": "git push origin a", "git stash": "git stash",
		"git push": "", "rm -rf build": "", "./deploy.sh": "", "deploy web": "", "python a.py": "", "git add . && git push origin a": "",
		"chmod +x a.sh": "", "mkdir a": "mkdir", "cp a.txt a.log": "", `@github.issues {"method":"create","title":"x"}`: "",
		`@fs.edit_file {"path":"a.txt"}`: "", `@mongo.update_many {"filter":{"id":4}}`: "", `@calendar.create_event {"summary":"x"}`: "",
		`@ld.flag_update {"key":"x"}`: "", `@gmail.label_message {"label":"x"}`: "",
		`@users.update_user {"name":"x"}`: "", `@vercel.create_deployment {"target":"preview"}`: "", `@k8s.kubectl {"args":["get"]}`: "",
	} {
		rule, ok := s.policy().NarrowRule(s.read(callOf(line)))
		if ok != (want != "") || ok && rule.Command != want {
			t.Errorf("%q: %+v, %v; want %q", line, rule, ok, want)
		}
	}
}

func TestApproversAreAskedRightAfterDeny(t *testing.T) {
	finance := auto.Approval{Approvers: "finance", Quorum: 2}
	s := newScene(t, auto.Rule{Command: "stripe refunds", Action: "ask", Approval: finance}, auto.Rule{Tool: "db.*", Action: "deny", UnlessIn: "leads"})
	s.state.Mode = auto.ModeOff
	for _, c := range lines("stripe refunds create", "$tool refunds") {
		if v := s.route(c); v.Action != auto.Ask || len(v.Approvals) != 1 || v.Approvals[0] != finance || v.Offer != nil || v.Flagged {
			t.Errorf("%s: %+v", describe(c), v)
		}
	}
	s.want("refused rule", tool("db.drop", ""))
	s.state.Groups = []string{"leads"}
	s.want("unchecked", tool("db.drop", ""))
}

func TestADeniedOptionIsKnownBeforeTheSubcommand(t *testing.T) {
	newScene(t, command("deny", "npm install --global")).want("refused rule", lines("npm -g install x", "npm --global i x")...)
}

func TestAVeryLongListDoesNotSoftenADenial(t *testing.T) {
	paths := `"` + workspace + `/private/a.txt"` + strings.Repeat(`,"b.txt"`, 2001)
	newScene(t, onArg("deny", "files.delete", "paths", "private/**")).want("refused rule", tool("files.delete", `{"paths":[`+paths+`]}`))
}
