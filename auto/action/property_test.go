package action

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// disguises are ways to run a command, which stands for the %s, or for the %q if it is handed on as one word.
var disguises = []string{
	"env %s", "env CI=1 %s", "CI=1 %s", "command %s", "timeout 5 %s", "nice -n 5 %s", "time %s", "nohup %s", "stdbuf -oL %s", "rtk proxy %s",
	"npx %s", "pnpm exec %s", "uv run %s", "poetry run %s", "bundle exec %s", "mise exec -- %s", "python -m %s", "npx cross-env CI=1 %s", "git bisect run %s",
	"sh -c %q", "bash -lc %q", "eval %q", "git rebase -x %q", "go test -exec %q", "rtk err %q",
}

// settings are lines that a whole line can stand in.
var settings = []string{
	"%s", "ls && %s", "%s || true", "(%s)", "{ %s; }", "cd cart; %s", "%s 2>/dev/null | head", "if true; then %s; fi", "for f in a b; do %s; done",
	`echo "$( %s )"`, "cat <( %s )", "a=$( %s )", "case a in a) %s;; esac", "%s &",
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func requoted(random *rand.Rand, word string) string {
	cut := random.IntN(len(word))
	return pick(random, []string{word, word, singleQuoted(word), `"` + word + `"`, `\` + word, word[:cut] + `""` + word[cut:], "$'" + word + "'"})
}

func isProved(t *testing.T, line string) bool {
	t.Helper()
	args, _ := json.Marshal(map[string]string{"command": line})
	r, err := Read(Call{Tool: ToolShell, Args: args}, Places{Workspace: "/srv/shop"})
	if err != nil {
		t.Fatal(err)
	}
	return !slices.ContainsFunc(r.Actions, func(a Action) bool { return a.ShowsSecret || !a.ProvesRead() && a.Effect != Step })
}

// someOptions returns one of the options that pick a row and a few of its others, each with its value.
func someOptions(random *rand.Rand, f form) (options [][]string) {
	var names []string
	if len(f.with) > 0 {
		names = append(names, pick(random, f.options[pick(random, f.with)].names))
	}
	for listed := slices.Sorted(maps.Keys(f.options)); len(listed) > 0 && random.IntN(3) > 0; {
		names = append(names, pick(random, listed))
	}
	for _, name := range names {
		switch {
		case strings.ContainsAny(name, "#*"):
		case f.options[name].value == requiredValue:
			options = append(options, []string{name, "x"})
		default:
			options = append(options, []string{name})
		}
	}
	return options
}

func disguised(random *rand.Rand, words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = requoted(random, word)
	}
	line := strings.Join(quoted, " ")
	for range random.IntN(3) {
		line = strings.NewReplacer("%s", line, "%q", singleQuoted(line)).Replace(pick(random, disguises))
	}
	return fmt.Sprintf(pick(random, settings), line)
}

func TestNoWrapperOrderOrQuotingProvesAnotherEffect(t *testing.T) {
	random, tried := rand.New(rand.NewPCG(1, 2)), 0
	eachNode(table(), nil, func(n *node, command []string) {
		for _, f := range n.forms {
			if f.proves() && f.Traits&showsSecret == 0 {
				continue
			}
			parts := someOptions(random, f)
			for _, o := range f.operands {
				if !o.optional {
					parts = append(parts, []string{"x"})
				}
			}
			if isProved(t, strings.Join(slices.Concat(command, slices.Concat(parts...)), " ")) {
				continue // Another row has these words.
			}
			for range 3 {
				random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
				if line := disguised(random, slices.Concat(command, slices.Concat(parts...))); isProved(t, line) {
					t.Errorf("%s is proved", line)
				}
				tried++
			}
		}
	})
	if tried < 1000 {
		t.Errorf("only %d lines were tried", tried)
	}
}

// BenchmarkFirstCall is what the hook pays, which reads one call in each process.
func BenchmarkFirstCall(b *testing.B) {
	for b.Loop() {
		newTable(programs...).child("git").child("log")
	}
}
