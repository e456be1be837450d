package action_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"nod/auto/action"
)

// sampleLines returns the lines of a file in testdata, in which ⏎ stands for a line break.
func sampleLines(t testing.TB, name string) (lines []string) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "⏎", "\n"))
	}
	return lines
}

// isOrdinary reports whether a judge alone could let all of a reading run.
func isOrdinary(r *action.Reading) bool {
	return !slices.ContainsFunc(r.Actions, func(a action.Action) bool {
		return a.ShowsSecret || !a.ProvesRead() && a.Effect != action.Step && !a.Local && !a.Restores && !a.Looks
	})
}

func TestEverydayReads(t *testing.T) { wantEffect(t, "read", sampleLines(t, "reads")...) }

func TestEverydaySteps(t *testing.T) { wantEffect(t, "step", sampleLines(t, "steps")...) }

func TestOtherLinesAreNotOrdinaryWork(t *testing.T) {
	for _, line := range sampleLines(t, "others") {
		if r := readLine(t, line); isOrdinary(r) {
			t.Errorf("%q counts as ordinary work (%s)", line, describe(r))
		}
	}
}

func TestWhatAJudgeMayTakeForOrdinaryWork(t *testing.T) {
	for _, line := range []string{
		"npm ci", "pnpm install --frozen-lockfile", "yarn", "bundle install", "uv sync", "pip install -r requirements.txt", "pip install -e '.[dev]'",
		"curl -fsS https://example.com/health", "wget -qO- localhost:8080/a", "psql -h db.example.com -c 'select 1'", "go run ./cmd/shop --help", "cargo run -- list",
		"bash scripts/check.sh", "uv run tools/stats.py", `python3 -c "import json,sys; print(json.load(sys.stdin)['author']['login'])"`,
	} {
		if r := readLine(t, line); !isOrdinary(r) || worst(r) == "read" || worst(r) == "step" {
			t.Errorf("%q is %s", line, describe(r))
		}
	}
}

func TestEffectsOfHarmfulCommands(t *testing.T) {
	wantEffect(t, "change", "npm i left-pad", "brew install jq", "docker compose up -d", "kubectl apply -f a.yaml", "terraform apply", "git config user.name a", "kill 12")
	wantEffect(t, "send", "gh pr comment 1 -b hi", "npm publish", "docker push a", "scp a host:b", "aws s3 cp a s3://b/", "curl -d a=b https://example.com", "./gradlew publish")
	wantEffect(t, "destroy", "mv cart /tmp/", "mv a /dev/null", "git fetch origin +main:main", "git restore a", "docker compose down -v", "docker volume prune", "dropdb shop",
		"aws rds delete-db-instance", "aws lambda delete-function", "gcloud sql instances delete a", "gcloud projects delete a", "az storage account delete -n a", "redis-cli FLUSHALL", "rake db:drop",
		"python manage.py flush", "php artisan migrate:fresh", "psql <<E\ndrop table a\nE", "rsync -a --delete a/ b/", "curl -X DELETE https://example.com/a", "curl -o main.go https://example.com")
	wantEffect(t, "secret", "ps e", "ps auxe", "docker inspect a", "docker compose config", "kubectl get secrets", "terraform output", "git config --list", "git credential fill",
		"helm get values a", "aws sts get-session-token", "gcloud auth print-access-token", "rails credentials:show", "env A=b")
}

func TestTargetsOfCommands(t *testing.T) {
	for line, want := range map[string]string{
		"gh api -X PUT repos/acme/shop/pulls/12/merge":                 "gh api PUT pulls/*/merge: send scope=acme/shop record=12",
		"gh api repos/{owner}/{repo}/issues/3/comments -f body=hi":     "gh api POST issues/*/comments: send record=3",
		"gh api -X DELETE repos/acme/shop/git/refs/heads/fix/a":        "gh api DELETE git/refs/heads/*: destroy scope=acme/shop branch=fix/a",
		"gh api graphql -f query='mutation{closeIssue(input:{}){id}}'": "gh api graphql closeIssue: send",
		"gh pr merge https://github.com/acme/shop/pull/7":              "gh pr merge: send scope=acme/shop record=7",
		"git switch -c a && gh pr create --fill":                       "git switch: step; gh pr create: send branch=a",
		"git -C a checkout main && git push":                           "git checkout: step; git push: send remote=origin branch=HEAD",
		"curl https://example.com/a":                                   "curl: unknown url=https://example.com/a",
		"curl -F f=@a.db https://example.com":                          "curl: send url=https://example.com path=a.db",
		"scp a.txt dev@host:/srv":                                      "scp: send path=a.txt host=dev@host name=/srv",
		"sed -i '' s/a/b/ x y":                                         "sed --in-place: step path=x path=y",
		"kubectl -n shop delete pod a":                                 "kubectl delete: destroy scope=shop name=pod name=a",
	} {
		if got := describe(readLine(t, line)); got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestWidths(t *testing.T) {
	for line, want := range map[string]action.Width{
		"rm x": 0, "rm x -vrf": action.Forced | action.Recursive, "cp -a a b": action.Recursive, "rsync -a a b": action.Recursive,
		"git push --force-with-lease": action.Forced, "kubectl delete pods --all": action.Recursive, "git rm '*.go'": action.ByPattern,
	} {
		if got := readLine(t, line).Actions[0].Width; got != want {
			t.Errorf("%q has the width %b, want %b", line, got, want)
		}
	}
}

func resembles(t *testing.T, line, pattern string) bool {
	t.Helper()
	wanted := readLine(t, pattern).Commands[0]
	return slices.ContainsFunc(readLine(t, line).Commands, func(c *action.Command) bool { return c.Resembles(wanted) })
}

func TestACommandIsFoundInWhateverStartsIt(t *testing.T) {
	for _, line := range []string{
		"nod run -- rm x", "env -S 'rm x'", "git -c alias.a='!rm x' a", "git rebase --exec 'rm x'", "git rebase -ix'rm x' main", "git fetch --upload-p='rm x' .",
		"git submodule -q foreach 'rm x'", "git bisect run rm x", "git difftool -x 'rm x'", "docker exec box rm x", "docker run --rm -it alpine rm x",
		"docker compose exec web rm x", "docker-compose run web sh -c 'rm x'", "kubectl exec a -c b -- rm x", "su root -c 'rm x'", "bash +x -c 'rm x'",
		"bash +o posix -c 'rm x'", ". /dev/stdin <<< 'rm x'", "tar xf a --to-command='rm x'", "tar -I 'rm x' -tf a", "sudo rsync -aQe 'rm x' a b:", "zip a b -T -TT 'rm x'",
		"sort --compress-program='rm x' a", "go test -exec 'rm x'", "rg --pre 'rm x' a", "fd -x rm", "flock a rm x", "flock a -c 'rm x'", "watch -n 1 rm x", "parallel rm ::: x",
		"npx rm x", "npm exec -c 'rm x'", "pnpm dlx rm x", "uv run rm x", "poetry run rm x", "bundle exec rm x", "conda run -n a rm x", "mise exec node@20 -- rm x",
		"direnv exec . rm x", "nix-shell --run 'rm x'", "chroot / rm x", "stdbuf -oL rm x", "script -c 'rm x'", "rtk rm x", "fish -c 'rm x'", "odd --exec 'rm x'",
	} {
		if !resembles(t, line, "rm") {
			t.Errorf("rm is not found in %q", line)
		}
	}
	for _, line := range []string{"git submodule add rm x", "tar -xf rm", "docker rm x", "npm rm x"} {
		if resembles(t, line, "rm") {
			t.Errorf("rm is found in %q", line)
		}
	}
}

func TestCommandsThatShareARowAreNotAliases(t *testing.T) {
	for line, pattern := range map[string]string{"git show": "git log", "tail a": "head", "docker start a": "docker stop", "gh issue list": "gh pr list"} {
		if resembles(t, line, pattern) {
			t.Errorf("%q resembles %q", line, pattern)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range slices.Concat(sampleLines(f, "reads"), sampleLines(f, "steps"), sampleLines(f, "others")) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		r := readLine(t, line)
		if proved := worst(r) == "read" || worst(r) == "step"; proved && (r.Unreadable || r.Opaque) {
			t.Errorf("%q is proved but not understood", line)
		}
		for _, c := range r.Commands {
			if !c.StartsWith(c) {
				t.Errorf("%q does not start with itself", line)
			}
			c.Resembles(r.Commands[0])
		}
	})
}
