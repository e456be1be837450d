package action_test

import (
	"slices"
	"strings"
	"testing"

	"nod/auto/action"
)

var readLines = []string{
	"cut -d/ -f1 a | sort -t , -k2n | uniq -c", "uniq a", "wc -l < a", "(ls; cat a) | tail -1", "diff <(sort a) <(sort b)", "tr a b <<< abc",
	"sed -n '1,3p;/a/Id' a", "sed -E -e 's|[^/]*$||g' -e '$!{N;y/a/b/}' a", "sed ':a;N;$!ba;s/[/]/w/' a", "sed '1i w x' a",
	"awk -F: '$1 > 2 || /a/ {print $2}' a", "awk -v n=1 'NR==n' a", "jq -r .env a", `printf '%s\n' a`, "test -f a && cat a",
	"find . -name *.txt -newer a -printf '%p'", "find ./* -prune", `find . -type f -exec grep -l x {} \; -print`, "find src -exec sed -n 1p {} +",
	"find src | grep -v x | head -3 | xargs -n 1 cat", "ls | xargs -I% wc -l %", "grep -rl x . | xargs wc -l", "wc -l $(git ls-files | grep go)",
	"cat a | xargs", "cat a | xargs -i echo {}.x", "git stash list", "cd cart && git log --oneline -5 && ls", "git -C cart status",
	"git -C /srv/shop status", `for f in cart/a.go cart/b.go; do wc -l "$f"; done`, `ls cart; echo "exit: $?"`, "cat a 2>/dev/null || echo none",
	`f=cart/total.go; wc -l "$f" && tail -n 20 "$f"`, "wc -l cart/{a,b}.go", `for f in docs/*.md; do t=$(head -1 "$f"); echo "$f: $t"; done`,
	"bash -lc 'git status --short && ls cart'", "command -v go || echo no", "grep -rn subtotal .", "grep -rn x --exclude-dir=.git .",
	`if [ -f a ]; then cat a; else echo no; fi`, `[[ -d a && -n "$HOME" ]] && ls a`, "set -euo pipefail; cd cart || exit 1; ls", "LC_ALL=C sort a",
	"git diff $(git merge-base HEAD main)", "git diff main -- . ':!vendor'", `ls "$PWD/cart"`, "cat ~/go/pkg/mod/a@v1/b.go", "timeout 5 ls", "echo $PATH",
	`ls | while IFS= read -r line; do echo "$line"; done`, "grep -rn API_KEY --include='*.go' .", "grep -rl API_KEY .", "grep API_KEY config.go",
	"find . -execdir wc {} +", "find src -print0 | sort -z | xargs -0 sort", "cat a > /dev/null", "printenv HOME", `echo "${GITHUB_TOKEN:+set}"`,
}

// No other line may count as a read, though some are steps.
var otherLines = []string{
	"sed -i p a", "sed -ni p a", "sed p a -i", "sed 'w x' a", "sed -n '1{p;w x\n}' a", "sed s/a/b/wx a", "sed 's/a/b/ w x' a", "sed 's/a/touch x/e' a", "sed '1e touch x' a",
	"sed 'r b' a", "sed -e p -e 'W x' a", "sed -e 'a x' -e 'w x' a", `sed 's/[\]/]/w x/' a`, "sed 's/[/]/x/w x' a", "sed ':a w x' a", "sed -f a", "sed ./* a",
	`awk '{print > "x"}' a`, `awk '{printf "" | "touch x"}' a`, `awk 'BEGIN{system("touch x")}'`, `awk 'BEGIN{"touch x" | getline}'`, `awk 'BEGIN{ARGV[1]="b"} 1' a`, "awk -f a",
	`test -- -a -v 'a[$(touch x)]'`, `test ! -- -o -v 'a[$(touch x)]'`, `[[ 'a[$(touch x)]' -eq 1 ]]`, "cd +1", "cd", "cd -", "cd ..", "command cd /etc; cat hosts",
	"jq -n env", "jq -n '$ENV'", "printf %n a", "printf -v a b", "uniq a x", "uniq a -c", "uniq ./*", "sort -o a b", "sort -ro a", "sort --output=a", "sort *",
	"find . -name * -print", "find . -name [.-]delete", "find . -fls x", "find . -exec touch {} +", `find . -exec cat {} \; -delete`, `find . -exec echo + \; -exec rm {} \;`,
	`find . -exec sort -o x {} \;`, "find . -exec uniq {} +", `find . -exec {} \;`, `find . -exec sed {} a \;`, `find . -exec cat {}/../../a \;`, `find . -execdir cat ../a \;`,
	`find . -ok cat {} \;`, "find $(ls)", "find -L .", "find *", "find / -name a",
	"find . -print0 | tail -1 | xargs -0 sort", "find . -print0 | sort | xargs -0 sort", "find . -execdir {} +", "ls | xargs sort", "find . | xargs sort", "ls | xargs rm", "xargs cat", "cat a | xargs cat", "echo a | xargs cat", "ls -a | xargs grep -r x",
	"find . -printf /a | xargs cat", "find . | sed s/.// | xargs cat", "find . | tail -c 9 | xargs cat", "find . | grep -o /.* | xargs cat", "find . | xargs -d . cat",
	"find . | xargs -a a cat", "find . | xargs cat < a", "find . | sort a | xargs cat", "ls 'a /b' | xargs cat", "ls x 2>&1 | xargs cat", "ls |& xargs cat", "ls | xargs -Iw sed 'w' a",
	"sort $(ls)", "cat $(cat a)", "cat /$(ls)", "cat $(ls; echo a)", "cat `ls`", "cat <(touch x)", "cat < $f", "cat <> x", "(ls) > x",
	"cat <<E\n$(touch x)\nE", "cat <<< $(touch x)", "echo ${a:=b}", "echo $((a=1))", "A=b ls", "PATH=. ls", "path=.; ls", "for PATH in .; do ls; done", "./ls", "/tmp/cat a", "LS",
	"ls() { rm x; }; ls", "echo a\r#; rm x", "echo a # \\\nrm x", `echo ""#; rm x`, "", "> a", "ls $(rm x)", "ls & rm x", "cat a | sh", "sudo ls", "ls -*", "'git status'",
	"tail -f a", "grep -R x .", "wc --files0-from=a", "rg --pre=sh x", "rg x *", "git -c a=b status", "git -C /etc status", "git diff --output=a", "git diff --out=a",
	"git diff --ext-diff", "git diff -U --output=a", "git branch new", "git branch -D a", "git branch --list -D a", "git diff :/", "git show HEAD:../a",
	"cat /etc/hosts", "cat ../a", "cat ../shop2/a", "cat ~/a", "ls ~root", "cat $HOME/a", "cat $f", "cd a/b; cat ../../x", "cat .?/a", "cat /*/hosts", "echo /etc/*",
	"cat {/etc/hosts,a}", "grep a /etc/hosts", "grep -e a /etc/hosts", "grep -e a -e b /etc/hosts", "cat /SRV/shop/a", "head a -n /etc/passwd", "cat /tmp/a",
	"f=a; true || f=/etc/hosts; cat $f", "f=a; for g in 1 2; do cat $f; f=/etc/hosts; done", "for g in 1 2; do cat a; cd ..; done", "f=a; read f; cat $f",
	"(f=a); cat $f", "true && f=a; cat $f", "cat \"$(cat <<'E'\n)\"; rm x; echo \"$(\nE\n)\"", "cat < /dev/tcp/example.com/80",
}

func TestReadsAcrossALine(t *testing.T) {
	wantEffect(t, "read", readLines...)
	for _, line := range otherLines {
		if r := readLine(t, line); worst(r) == "read" {
			t.Errorf("%q counts as a read (%s)", line, describe(r))
		}
	}
}

func TestStepsAsAgentsWriteThem(t *testing.T) {
	wantEffect(t, "step", "CGO_ENABLED=0 go test ./cart/ 2>&1 | tail -n 40", "go test ./... > test.log 2>&1", "go test ./... > /tmp/out.txt; tail /tmp/out.txt",
		"git add -A && git commit -m \"$(cat <<'EOF'\nStop calling `rm -rf` (twice)\n\nIt isn't $safe.\nEOF\n)\"", "git -C /srv/shop commit -m 'Ignore .env'",
		"timeout 120 npm test -- --ci", "env TZ=UTC pytest tests/a.py", "uv run pytest -k a", "python3 -m pytest -q", "npx tsc --noEmit", "./node_modules/.bin/tsc",
		"make -C cart check", "npm run lint:fix", "echo a >> notes.md", "grep -rl a . | xargs sed -i 's/a/b/g'", "mkdir -p a/{b,c}", "git checkout -b x", "git checkout main",
		"source .venv/bin/activate && pytest", "export CI=1; npm test", "for d in a b; do (cd $d && go vet); done")
	wantUnproved(t, "DATABASE_URL=postgres://db/shop npm test", "NODE_OPTIONS=--require=./x.cjs npm test", "HUSKY=0 git commit -m a", "git commit --no-verify -m a",
		"make test publish", "make test CC=evil", "npm run db:reset", "npm run build:deploy", "go build -o /usr/local/bin/a .", "go test -exec rm", "go test -overlay=a",
		"cd ../other && go test", "cd /tmp/a && make test", "npx cat a", "npx tsc@evil", "python -m cat", "go test > main.go", "cp a b", "git checkout cart/total.go",
		"git checkout -- .", "git fetch https://example.com/a", "npm test -- --config ../other/a.js", "../other/node_modules/.bin/tsc", "ssh host go test", "echo a >> ~/a")
}

func TestWhatShowsASecret(t *testing.T) {
	wantEffect(t, "secret", "env", "env | grep -i api_key", "printenv", "printenv GITHUB_TOKEN", "echo $GITHUB_TOKEN", `echo "${DB_PASSWORD:-none}"`, "set", "export -p",
		"t=$API_KEY; echo $t", "gh auth token", "grep -r STRIPE_SECRET_KEY .", "grep -ri password .", "grep -r . .", "grep -r = config", "grep -rv x .", "grep -r sk_live .",
		"find . -type f | xargs grep API_KEY", "sh -c env")
}

func TestKindsAndTargets(t *testing.T) {
	for line, want := range map[string]string{
		"gh pr merge 12 --squash":            "gh pr merge: send record=12",
		"npm run lint":                       "npm run lint: step",
		"make test deploy":                   "make test: step; make deploy: unknown",
		"git reset --hard":                   "git reset --hard: destroy",
		"git push origin +a:refs/heads/main": "git push: destroy remote=origin branch=main",
		"git checkout -b a && git push":      "git checkout -b: step; git push: send remote=origin branch=a",
		"cd cart && timeout 5 rm -rf build":  "read: read path=cart; rm: destroy path=cart/build",
		"cd cart; rm a":                      "read: read path=cart; rm: destroy path=cart/a path=a",
		"cp a b dir/":                        "cp: destroy path=a path=b path=dir/a path=dir/b",
		"find a -name '*.o' -delete":         "find -delete: destroy path=a/*.o",
		"deploy web now --to=eu v2.1":        "deploy web now --to: unknown name=v2.1 name=eu",
		"stripe refunds create":              "stripe refunds create: pay",
		"rm --sideways a":                    "rm --sideways: unknown path=a; rm: destroy path=a",
		"bash t.sh a":                        "bash t.sh: unknown path=t.sh name=a",
	} {
		if got := describe(readLine(t, line)); got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestReplacingAFileDestroysItUnlessItIsAbsentOrKnown(t *testing.T) {
	for _, c := range []action.Call{shellCall("echo a > b.txt"), shellCall("cp a b.txt"), {Tool: "write", Args: []byte(`{"path":"b.txt","content":"a"}`)}} {
		r := readCall(t, c)
		if worst(r) != "destroy" || !r.DependsOnFiles() {
			t.Errorf("%s: %s", c.Args, describe(r))
		}
		if known := r.Knowing(func(path string) bool { return path == workspace+"/b.txt" }); worst(known) != "step" || worst(r) != "destroy" {
			t.Errorf("%s, once read: %s", c.Args, describe(known))
		}
		c.Absent = []string{"b.txt"}
		if r := readCall(t, c); worst(r) != "step" {
			t.Errorf("%s, absent: %s", c.Args, describe(r))
		}
	}
}

func TestResembles(t *testing.T) {
	for _, tt := range []struct {
		pattern string
		yes, no []string
	}{
		{"rm", []string{
			"rm x", "/bin/rm x", "./rm x", "RM x", `\rm x`, `r"m" x`, "ls; rm x", "ls\nrm x", "ls & rm x", "A=b rm x", "(rm x)", "p=rm; $p x", "{rm,x}",
			"echo $(rm x)", "echo `rm x`", "cat <(rm x)", "A=$(rm x)", "ls > $(rm x)", "cat <<E\n$(rm x)\nE", "f() { rm x; }", "case a in a) rm x;; esac",
			"for f in a; do rm $f; done", "echo ${a:-$(rm x)}", "sudo -u root rm x", "env A=b nice -n 5 rm x", "timeout 5 rm x",
			"ls | xargs -0 rm", `find . -exec rm {} \;`, `find . -exec sh -c 'rm "$1"' _ {} \;`, "bash -lc 'ls; rm x'",
			"bash -o pipefail -c 'rm x'", `sh -c "sh -c 'rm x'"`, "eval 'ls;' rm x", "ssh -p 22 host 'rm x'", "sudo sh -c 'rm x'",
			"bash <<E\nrm x\nE", "bash <<< 'rm x'", "trap 'rm x' EXIT", "time rm x", "rm x\n(", "sudo -s <<< 'rm x'", "sudo -u git sh -c 'rm x'",
			"env a-b=1 sh -c 'rm x'", "sudo --odd value rm x",
		}, []string{"echo rm x", "git rm x", "grep 'rm x' f", "rmdir x", "cat <<E\nrm x\nE", "ls # rm x"}},
		{"git push", []string{"git push", "git -C x push origin", "/usr/bin/git -c a=b push", "sudo git push"}, []string{"git pull", "echo git push", "git; push"}},
		{"rm -rf", []string{"rm -rf x", "rm -fr x", "rm -f -v -R x", "rm x -rf", "rm --recursive --force x"}, []string{"rm -f x", "rm x"}},
		{"git push --force", []string{"git push origin --force", "git push -f", "git push -uf origin a", "git push origin +a", "git push --forc"}, []string{"git push"}},
		{"git push -f", []string{"git push --force"}, []string{"git push -u origin a"}},
		{"git push origin main", []string{"git push -u origin main", "git push origin HEAD:main"}, []string{"git push origin a"}},
		{"npm install", []string{"npm i a"}, []string{"npm test"}},
	} {
		pattern := readLine(t, tt.pattern).Commands[0]
		for _, line := range slices.Concat(tt.yes, tt.no) {
			got := slices.ContainsFunc(readLine(t, line).Commands, func(c *action.Command) bool { return c.Resembles(pattern) })
			if want := slices.Contains(tt.yes, line); got != want {
				t.Errorf("%q resembles %q: %v, want %v", line, tt.pattern, got, want)
			}
		}
	}
}

func TestWhatCannotBeMadeOutIsSaidSo(t *testing.T) {
	for _, line := range []string{"$x", "$(a) b", "r? x", `$'\x72m' x`, "a | sh", "bash -s", `bash -c "$x"`, `eval "$x"`, "sudo $x", "xargs -I{} {}", "env -S'rm x' a", "source <(a)", "a | sudo -i", "a | ssh host"} {
		if !readLine(t, line).Opaque {
			t.Errorf("%q is not opaque", line)
		}
	}
	unreadable := []string{"a '", "a (", "a\x00b", "a # b \\\nc", `a b\`, strings.Repeat("a ", 5000), strings.Repeat("sudo ", 20) + "a", "a " + strings.Repeat("b", 256<<10), "echo {1..100000}"}
	for _, open := range []string{"( ", "$(", "{ ", "${a:-", "if ", "a && ", "a | ", "$((", "\"$(", "time ", "f() ", "eval ", "for a in 1 2; do "} {
		unreadable = append(unreadable, strings.Repeat(open, 5000)+"a")
	}
	unreadable = append(unreadable, strings.Repeat("for a in 1 2 3 4; do ", 20)+"ls"+strings.Repeat("; done", 20))
	for _, line := range unreadable {
		if r := readLine(t, line); !r.Unreadable || worst(r) == "read" {
			t.Errorf("%.40q counts as readable", line)
		}
	}
}
