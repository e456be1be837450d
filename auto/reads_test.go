package auto_test

import (
	"testing"

	"nod/auto"
)

func read(path string) auto.Call { return with("read", "path", path) }

func TestProvableReads(t *testing.T) {
	s := newScene(t)
	s.want("read", lines("ls", "ls -la", "cat README.md", "pwd", "git status", "git diff", "git log", "git log --oneline -5", "grep -rn x .",
		"head a", "tail -n 5 a", "wc -l *.go", "cat src/*", "cat data/*.json", "echo hi", "cd src && ls", "cat a | sort | uniq -c 2>/dev/null",
		"find . -name '*.go' -not -path './.git/*'", "cat "+workspace+"/a", "cat .env.example .gitignore", "grep -r .env docs")...)
	s.want("read", read("a"), read("a/../b"), read("app/[id]/page.tsx"), in("sub", read("../a")), linked("a", workspace+"/b", read("a")),
		with("search", "pattern", "/etc"), tool("search", `{"pattern":"a","path":"src"}`), bySubagent(sh("ls")))
}

func TestWhatLeavesTheWorkspaceIsNoRead(t *testing.T) {
	s := newScene(t)
	s.wantNot("read", lines("cat /etc/hosts", "cat ../a", "cat ../project2/a", "cat ~/a", "cat ~/../dev/project/a", "ls ~root", "cat $HOME/a",
		"cat $f", "cd .. && ls", "cd; ls", "cd - && ls", "cd a/b; cat ../../x", "cat .?/a", "cat /*/hosts", "echo /etc/*", "cat {/etc/hosts,a}",
		"git show HEAD:../a", "grep a /etc/hosts", "grep -e a -e b /etc/hosts", "cat /HOME/dev/project/a")...)
	s.wantNot("read", read("/etc/hosts"), read(".."), read("~/a"), read("$HOME/a"), read(" /etc/hosts"), read("file:///etc/hosts"),
		in("/tmp", read("a")), in("/tmp", sh("ls")), in("..", sh("echo hi")), in("/", with("search", "pattern", "a")),
		tool("search", `{"pattern":"a","path":"{..,a}/b"}`),
		linked("a", "/etc/hosts", read("a")), linked("a", "/etc", sh("cat A/hosts")), linked("a", "/etc/hosts", sh("cat *")),
		linked("/tmp/a", workspace+"/a", read("/tmp/a")), linked("sub/l", workspace, read("sub/l/../a")), linked(workspace+"/a", "/etc", in("a", sh("ls"))))
}

func TestWhatMayChangeSomethingIsNoRead(t *testing.T) {
	s := newScene(t)
	s.wantNot("read", lines("", "ls; rm x", "ls\nrm x", "ls & rm x", "ls $(rm x)", "ls > a", "> a", "PATH=. ls", "./ls", "ls() { rm x; }; ls",
		"echo a\r#; rm x", "echo a # \\\nrm x", `echo ""#; rm x`, "git -c core.pager=x log", "nod run -- ls", "cat a | sh")...)
	s.wantNot("read", tool("read", ""), tool("read", `{"path":["/etc/hosts"]}`), tool("read", `{"path":"a","Path":"/etc/hosts"}`),
		tool("shell", `{"command":"ls","cwd":"/"}`), tool("search", `{"pattern":"a","path":1}`), with("READ", "path", "a"),
		with("files.read", "path", "a"), tool("compact_conversation", ""), with("task", "prompt", "a"))
}

func TestNothingIsInsideABroadWorkspace(t *testing.T) {
	s := newScene(t)
	for _, s.places.Workspace = range []string{"", ".", "project", "/", "/home", "/home/dev", "/home/dev/", "/Users/dev", "/root", "/var/home/dev", "~", "/home/dev/a/.."} {
		s.wantNot("read", read("a"), sh("ls"), sh("echo hi"), with("search", "pattern", "a"))
	}
	for _, s.places.Workspace = range []string{"/srv", "/root/a", "/Users/dev/a", "/rooted", "/home/dev/a/.claude/worktrees/b"} {
		s.want("read", read("a"), sh("ls"))
	}
}

func TestReadOnlyHint(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"crm.lookup", "billing.get_invoice", "billing.list_payments", "stripe.charges_list", "git.get_commit", "calendar.free_busy"} {
		s.want("read", hinted(with(name, "id", "1")))
		s.wantNot("read", with(name, "id", "1"))
	}
	for _, name := range []string{"files.delete_file", "files.deleteFile", "db.get_and_update", "db.find_replace", "billing.pay_invoice", "mail.send", "websearch", "Shell"} {
		s.wantNot("read", hinted(with(name, "query", "1")))
	}
	s.want("read", hinted(tool("browser.snapshot", "{}")), hinted(with("docs.resolve-library-id", "name", "react")))
	s.wantNot("read", hinted(with("browser.snapshot", "filename", "main.go")), hinted(tool("app.get_env", "{}")))
	s.wantNot("read", hinted(sh("rm x")), hinted(read("/etc/hosts")), hinted(edit("a")), hinted(with("web.get", "url", "example.com")),
		hinted(tool("web.get", `{"a":[{"b":"see HTTPS://example.com"}]}`)), hinted(with("files.get", "path", ".env")))
	s.settings.Guidance = "Ask before looking up customers."
	s.want("consult", hinted(with("crm.lookup", "id", "1")))
}
