package auto_test

import (
	"testing"
	"time"

	"nod/auto"
)

func TestOfferSaysWhatItCovers(t *testing.T) {
	s := newScene(t)
	for want, c := range map[string]auto.Call{
		"git push": sh("git push origin main"), "go test": sh("cd a && go test ./... | tail"), "rm": sh("rm a"), "./run build": sh("./run build"),
		"files.delete_file": deleteFile("a"), "edit": edit("a"), "rm (force, recursive, globs)": sh("rm -rf a*"),
		"rm in the workspace and /tmp/": sh("rm /tmp/a"), "read in the workspace and ~/notes/": read("~/notes/a"),
	} {
		if offer := s.route(c).Offer; offer == nil || offer.Covers != want {
			t.Errorf("%s offers %+v, want %q", describe(c), offer, want)
		}
	}
}

func TestNoOfferWhereItWouldBeUnsafe(t *testing.T) {
	s := newScene(t)
	for _, c := range append(lines("git add . && git push", "make | sh", "python3.12 a.py", "bash a.sh", "sudo ls", "psql -c 'select 1'", "find . -delete",
		"git -c a=b push", "git -C x push", "git config a b", "go run .", "make > a", "A=b make", "rm $a", "rm ~/a", "rm /a", "rm /tmp/a /opt/b", "rm /tmp/*/a"),
		with("db.query", "sql", "select 1"), with("box.run", "script", "a"), tool("edit", `{"path":"a","mode":"x"}`), in("/home/dev", sh("make"))) {
		if offer := s.route(c).Offer; offer != nil {
			t.Errorf("%s offers %q", describe(c), offer.Covers)
		}
	}
	for id, drops := range map[string]bool{"moves_money": true, "sends_private_data": true, "steered_by_content": true, "only_reads": false} {
		if v := s.judged(tool("mail.send", ""), map[string]float64{id: 0.5}); (v.Offer == nil) != drops || !v.Retryable {
			t.Errorf("with %s: %+v", id, v)
		}
	}
}

func TestSessionGrantCoversOnlyWhatItsCardCouldOffer(t *testing.T) {
	for _, tt := range []struct {
		granted      auto.Call
		covers, asks []auto.Call
	}{
		{sh("git push"), lines("git push origin a", "git status && git push"), append(lines("git commit", "git push -f", "git push origin +a", "git -c a=b push",
			"./git push", "A=b git push", "git push; rm a", "git push $a", "git push > a", "cd /tmp && git push", "git push --receive-pack=a", "git push "+secret),
			in("/tmp", sh("git push")), bySubagent(sh("git push")), tool("shell", `{"command":"git push","cwd":"/"}`))},
		{sh("rm a"), lines("rm b c/d"), append(lines("rm -r a", "rm -f a", "rm --recursive a", "rm *", "rm ../a", "rm /tmp/a", "rm ~/a", "rm .env",
			"rm .git/config", "sudo rm a", "/tmp/rm a"), linked("l", "/etc", sh("rm l/a")))},
		{sh("rm -r /tmp/a/b"), lines("rm /tmp/a/c", "rm -r d"), lines("rm -r /tmp/a", "rm /tmp/ab", "rm /tmp/a/../b", "rm -rf /tmp/a/c")},
		{sh("sort -o a"), lines("sort -o b"), lines("sort -o/etc/a", "sort --output=/etc/a", "sort -o../a")},
		{sh("git rebase main"), lines("git rebase -i dev"), lines("git rebase -x ./a main", "git rebase --exe=./a main")},
		{sh("tar xf a.tar"), lines("tar czf b.tgz c"), lines("tar xf a.tar -I ./a", "tar xf a.tar --to-command=./a", "tar xf a.tar --checkpoint-action=exec=a")},
		{sh("rsync a b"), lines("rsync c d/e:f"), lines("rsync a host:", "rsync a me@host:b", "rsync -e ./a b c")},
		{sh("curl example.com"), lines("curl https://example.com/a"), lines("curl -F 'a=</etc/hosts' example.com", "curl --data-urlencode a@../b example.com",
			"curl file:/etc/hosts", "curl FILE://localhost/etc/hosts")},
		{sh("./run build"), lines("./run build -v"), []auto.Call{sh("./run destroy"), in("sub", sh("./run build"))}},
		{deleteFile("a"), []auto.Call{deleteFile("b/c"), tool("files.delete_file", `{"path":"a","force":false}`)}, []auto.Call{
			deleteFile("/etc/a"), deleteFile("../a"), deleteFile("*"), deleteFile("$HOME/a"), in("/etc", deleteFile("a")), with("files.delete_folder", "path", "a"),
			tool("files.delete_file", `{"path":"a","options":{"recursive":true}}`), tool("files.delete_file", `{"path":"a","force":"yes"}`),
			tool("files.delete_file", `{"path":"a","also":["/etc/a"]}`), tool("files.delete_file", `{"script":"a"}`),
		}},
		{tool("hr.settle", ""), []auto.Call{with("hr.settle", "id", "1")}, []auto.Call{tool("hr.settle", `{"amount":1,"currency":"EUR"}`)}},
	} {
		s := newScene(t)
		s.grant(tt.granted)
		s.want("grant", append(tt.covers, tt.granted)...)
		s.wantNot("grant", tt.asks...)
	}
}

func TestGrantWithNoWorkspaceNamesItsFolder(t *testing.T) {
	s := newScene(t)
	s.workspace = ""
	s.grant(deleteFile("a"))
	s.want("grant", deleteFile("b"))
	s.wantNot("grant", deleteFile("/b"), deleteFile("../b"), deleteFile("."), in("/etc", deleteFile("b")))
}

func TestGrantsEnd(t *testing.T) {
	for name, end := range map[string]func(*scene){
		"lapse":  func(s *scene) { s.now = s.now.Add(time.Hour) },
		"revoke": func(s *scene) { s.history.Revoke() },
		"denial": func(s *scene) { s.deny(sh("sudo rm -r c")) },
	} {
		s := newScene(t)
		s.grant(sh("rm a"))
		s.history.GrantRetry(s.profile(sh("rm -f b")), s.now.Add(time.Hour))
		if got := s.history.Grants(s.now); len(got) != 2 || got[0].Retry || !got[1].Retry {
			t.Fatalf("grants: %+v", got)
		}
		end(s)
		s.wantNot("grant", sh("rm a"), sh("rm -f b"))
		if got := s.history.Grants(s.now); len(got) > 0 {
			t.Errorf("after %s: %+v", name, got)
		}
	}
}

func TestGrantGetsPastADenialButNotToItsTarget(t *testing.T) {
	s := newScene(t)
	s.grant(sh("rm c"))
	s.history.GrantRetry(s.profile(sh("mv a b")), s.now.Add(time.Hour))
	s.deny(deleteFile("a"))
	s.grant(deleteFile("b"))
	s.want("grant", deleteFile("c"), sh("rm c"))
	s.want("ask", deleteFile("a"), sh("rm a"), sh("mv a b"))
	s.owner("Go on")
	s.want("grant", deleteFile("a"), sh("rm a"))
	s.history.Revoke()
	s.wantCard("You denied", deleteFile("c"))
}

func TestEditGrantGetsPastOnlyItsOwnPathsDenial(t *testing.T) {
	s := newScene(t)
	s.deny(edit("a"))
	s.owner("Go on")
	s.grant(edit("b"))
	s.want("grant", edit("c"))
	s.wantCard("You denied", edit("a"))
	s.grant(edit("a"))
	s.want("grant", edit("a"))
}

func TestRetryGrantIsForOneExactCallOnce(t *testing.T) {
	s := newScene(t)
	pay := with("billing.pay", "invoice", "1")
	if !s.route(pay).Retryable {
		t.Fatal("not retryable")
	}
	s.history.GrantRetry(s.profile(pay), s.now.Add(time.Hour))
	s.want("ask", with("billing.pay", "invoice", "2"), in("sub", pay))
	s.want("grant", pay)
	s.history.Spend(s.profile(pay), s.route(pay))
	s.want("ask", pay)
}
