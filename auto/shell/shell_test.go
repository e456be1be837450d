package shell_test

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"nod/auto/shell"
)

func first(t *testing.T, text string) shell.Command {
	t.Helper()
	line := shell.Parse(text)
	if len(line.Commands) == 0 {
		t.Fatalf("%q has no command", text)
	}
	return line.Commands[0]
}

func TestParseSaysHowMuchItUnderstands(t *testing.T) {
	for want, lines := range map[string][]string{
		"plain": {
			"ls", "a && b || c; d | e\nf", "go test ./... 2>&1 | tail", "a >/dev/null 2>/dev/null", "rm *.o", `echo '$x' "a b" \$y`,
			"git log HEAD@{1}", "a # b", "a \\\n  b", `echo $'a\nb'`, "sudo ls", "bash -c 'ls | wc'",
		},
		"whole": {
			"", "a > f", "a >> f", "a < f", "a >&f", "a &", "A=b c", "A=b", "export A=b", "a $x", `a "$(b)"`, "a `b`", "a <(b)",
			"a $((1))", "(a)", "{ a; }", "if a; then b; fi", "f() { a; }", "a {b,c}", "a {1..3}", "a <<E\nb\nE",
			"env A=b c", "xargs rm", "a {fd}>/dev/null", `a $'\x41'`, "bash -c 'a > f'", "a >/dev/null$x",
		},
		"opaque": {
			"$x", "$(a) b", "r? x", "{a,b}", `$'\x72m' x`, "a | sh", "bash -s", `bash -c "$x"`, `eval "$x"`, "sudo $x",
			"xargs -I{} {}", "env -S'rm x'", "git -c alias.p=push p", "source <(a)", "a | sudo -i", "a | ssh host", "a | xargs env",
		},
		"broken": {
			"a '", "a (", "a\x00b", "echo a\r#; rm x", "a # b \\\nc", "a \"$\\\n(b)\"", `a b\`, strings.Repeat("a ", 5000),
			strings.Repeat("eval ", 10) + "a", strings.Repeat("sudo ", 20) + "a", "a " + strings.Repeat("b", 256<<10),
		},
	} {
		for _, text := range lines {
			line, got := shell.Parse(text), "whole"
			switch {
			case !line.Whole:
				got = "broken"
			case line.Opaque:
				got = "opaque"
			case line.Plain:
				got = "plain"
			}
			if got != want {
				t.Errorf("%.60q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestResembles(t *testing.T) {
	for _, tt := range []struct {
		pattern string
		yes, no []string
	}{
		{"rm", []string{
			"rm x", "/bin/rm x", "./rm x", "RM x", `\rm x`, `r"m" x`, "ls; rm x", "ls\nrm x", "ls & rm x", "A=b rm x", "(rm x)",
			"echo $(rm x)", "echo `rm x`", "cat <(rm x)", "A=$(rm x)", "ls > $(rm x)", "cat <<E\n$(rm x)\nE", "f() { rm x; }",
			"for f in a; do rm $f; done", "echo ${a:-$(rm x)}", "sudo -u root rm x", "env A=b nice -n 5 rm x", "timeout 5 rm x",
			"ls | xargs -0 rm", `find . -exec rm {} \;`, `find . -exec sh -c 'rm "$1"' _ {} \;`, "bash -lc 'ls; rm x'",
			"bash -o pipefail -c 'rm x'", `sh -c "sh -c 'rm x'"`, "eval 'ls;' rm x", "ssh -p 22 host 'rm x'", "sudo sh -c 'rm x'",
			"nod run -- rm x", "bash <<E\nrm x\nE", "bash <<< 'rm x'", "trap 'rm x' EXIT", "env -S 'rm x'", "time rm x",
			"git -c alias.a='!rm x' a", "git rebase --exec 'rm x'", "docker exec box rm x", "su root -c 'rm x'", "rm x\n(",
			"bash +x -c 'rm x'", "bash +o posix -c 'rm x'", "sudo -s <<< 'rm x'", ". /dev/stdin <<< 'rm x'", "sudo -u git sh -c 'rm x'",
			"env a-b=1 sh -c 'rm x'", "git rebase -x 'rm x' main", "git rebase -ix'rm x' main", "git fetch --upload-p='rm x' .",
			"git submodule -q foreach 'rm x'", "git bisect run rm x", "docker compose exec web rm x", "tar xf a --to-command='rm x'",
			"sudo rsync -ae 'rm x' a b:", "zip a b -T -TT 'rm x'",
		}, []string{"echo rm x", "git rm x", "grep 'rm x' f", "rmdir x", "cat <<E\nrm x\nE", "ls # rm x", "git submodule add rm x", "tar -xf rm"}},
		{"git push", []string{"git push", "git -C x push origin", "/usr/bin/git -c a=b push", "sudo git push"}, []string{"git pull", "echo git push", "git; push"}},
		{"rm -rf", []string{"rm -rf x", "rm -fr x", "rm -f -v -r x", "rm x -rf"}, []string{"rm -f x", "rm x"}},
		{"git push --force", []string{"git push origin --force", "git push --force=yes"}, []string{"git push"}},
	} {
		pattern := first(t, tt.pattern)
		for _, text := range slices.Concat(tt.yes, tt.no) {
			got := slices.ContainsFunc(shell.Parse(text).All(), func(c shell.Command) bool { return c.Resembles(pattern) })
			if want := slices.Contains(tt.yes, text); got != want {
				t.Errorf("%q resembles %q: %v, want %v", text, tt.pattern, got, want)
			}
		}
	}
}

func TestReadsNamesWhatIsOpened(t *testing.T) {
	for text, want := range map[string]string{
		"ls -la":                        ".",
		"/bin/cat a -n b":               "a b",
		"head -n 5 -- -a":               "-a",
		"tail -20 a":                    "a",
		"echo /etc/passwd":              "",
		"grep /api":                     "",
		"grep -rn /api":                 ".",
		"grep -e x a":                   "a",
		"grep -A 2 x a":                 "a",
		"grep x* a":                     "x* a",
		"grep -r x . --include=.en*":    ". .en*",
		"git --no-pager log -3 a":       ". a",
		"git show HEAD:a":               ". HEAD:a a a",
		"find a -type f -name '*.go'":   ". a",
		"head a -n /etc/passwd":         "a /etc/passwd",
		"git diff --stat /etc/a /etc/b": ". /etc/a /etc/b",
	} {
		words, ok := first(t, text).Reads()
		var got []string
		for _, w := range words {
			got = append(got, w.Text)
		}
		if !ok || strings.Join(got, " ") != want {
			t.Errorf("%q reads %q, %v; want %q", text, got, ok, want)
		}
	}
}

func TestWhatIsNotUnderstoodIsNoRead(t *testing.T) {
	for _, text := range []string{
		"rm x", "./ls", "/tmp/cat a", "LS", "cat $f", "cat a > b", "sort -o a b", "sort -ro a", "sort --output=a", "sort *",
		"sort -k -o a", "uniq a b", "tail -f a", "grep -R x .", "grep -f a", "wc --files0-from=a", "rg --pre=sh x", "rg x *",
		"find . -delete", "find . -exec ls ;", "find . -fprint a", "find -L .", "find *", "git", "git push", "git -c a=b status",
		"git -C /etc status", "git diff --output=a", "git diff --out=a", "git diff --ext-diff", "git diff -U --output=a",
		"git branch new", "git branch -D a", "git diff :/", "'git status'", "cd", "cd -", "sudo ls", "ls -*", "printf -v a b",
	} {
		if _, ok := first(t, text).Reads(); ok {
			t.Errorf("%q counts as a read", text)
		}
	}
}

func TestWidens(t *testing.T) {
	for text, want := range map[string][2]bool{
		"rm x": {}, "rm -f x": {true, false}, "rm -R x": {false, true}, "rm x -vrf": {true, true}, "rm --rec --fo x": {true, true},
		"git push --force-with-lease": {true, false}, "git push origin +main": {true, false}, "git push origin :main": {true, false},
		"git reset --hard": {true, false}, "cp -a a b": {false, true}, "go test -race -run X ./...": {},
	} {
		if force, recursive := first(t, text).Widens(); [2]bool{force, recursive} != want {
			t.Errorf("%q: force %v, recursive %v; want %v", text, force, recursive, want)
		}
	}
}

func TestQuotedWordsComeBackAsTheyWere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("ab /'\"\\$`*?[]{},;&|<>#!=\n\té"))).Draw(t, "word")
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			t.Fatal(err)
		}
		line := shell.Parse("echo " + quoted)
		if !line.Plain || len(line.Commands) != 1 || !slices.Equal(line.Commands[0].Words[1:], []shell.Word{{Text: word}}) {
			t.Fatalf("%s gives %+v", quoted, line)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, open := range []string{"( ", "$(", "{ ", "${a:-", "if ", "a && ", "a | ", "$((", "\"$(", "time ", "f() ", "eval "} {
		if line := shell.Parse(strings.Repeat(open, 5000) + "a"); line.Whole {
			t.Errorf("%q, repeated, is whole", open)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"ls -la | grep -e x", "sudo sh -c 'git -c a=b push' <<E\nE", "find . -exec xargs eval $'\\n'", "git show a:b # c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := shell.Parse(text)
		if line.Plain && (!line.Whole || line.Opaque) {
			t.Errorf("%q is plain but not understood", text)
		}
		if line.Inert && len(line.Writes) > 0 {
			t.Errorf("%q is inert with a redirect", text)
		}
		for _, c := range line.All() {
			c.Reads()
			if c.Widens(); !c.StartsWith(c) {
				t.Errorf("%q does not start with itself", text)
			}
		}
	})
}
