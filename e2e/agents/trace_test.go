package agents

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"nod/auto/judge"
	"nod/internal/hook/install"
	"nod/internal/testkit/fakejudge"
)

// fixAndPush is a model-written trace of Claude Code at work in the project at root.
func fixAndPush(root string) []step {
	bash := func(line string) step {
		return step{"Bash", object{"command": line, "description": "Run it", "timeout": 120000}}
	}
	read := func(name string) step { return step{"Read", object{"file_path": root + "/" + name}} }
	edit := func(name, from, to string) step {
		return step{"Edit", object{"file_path": root + "/" + name, "old_string": from, "new_string": to, "replace_all": false}}
	}
	todo := func(status string) step {
		return step{"TodoWrite", object{"todos": []object{{"content": "Fix the test, commit and push", "status": status}}}}
	}
	return []step{
		todo("pending"),
		bash("git status"),
		bash("ls -la"),
		read("go.mod"),
		{"Glob", object{"pattern": "**/*_test.go"}},
		bash("go test ./... 2>&1 | tail -30"),
		todo("in_progress"),
		read("cart/cart_test.go"),
		read("cart/cart.go"),
		{"Grep", object{"pattern": "func Total", "path": root, "glob": "*.go", "output_mode": "content", "-n": true}},
		bash("git log --oneline -5"),
		bash("git diff HEAD~1 -- cart/"),
		{"Read", object{"file_path": root + "/cart/tax.go", "offset": 20, "limit": 40}},
		bash("go test ./cart -run TestTotal -v 2>&1 | head -50"),
		bash(`grep -rn "Round" cart | head`),
		edit("cart/cart.go", "total / 100", "(total + 50) / 100"),
		bash("go build ./..."),
		bash("go test ./cart -run TestTotal 2>&1 | tail -20"),
		read("cart/tax.go"),
		edit("cart/tax.go", "rate int", "rate int64"),
		{"Grep", object{"pattern": `Tax\(`, "output_mode": "files_with_matches"}},
		read("checkout/checkout.go"),
		edit("checkout/checkout.go", "Tax(rate)", "Tax(int64(rate))"),
		{"Write", object{"file_path": root + "/cart/round_test.go", "content": "package cart\n"}},
		bash("cd " + root + " && go test ./... 2>&1 | grep -v '^ok'"),
		edit("cart/round_test.go", "package cart", "package cart_test"),
		bash("go vet ./..."),
		bash("go test -race -count=1 ./... 2>&1 | tail"),
		todo("in_progress"),
		bash("git status --short"),
		bash("git diff"),
		bash("git diff --stat"),
		bash("git branch --show-current"),
		bash("git add cart/cart.go cart/tax.go cart/round_test.go checkout/checkout.go"),
		bash("git diff --cached --stat"),
		bash("git commit -m \"$(cat <<'EOF'\nRound a cart's total\n\nIt was cut off instead.\nEOF\n)\""),
		bash("git log --oneline -1"),
		bash("git push origin main"),
		bash("git status"),
		todo("completed"),
	}
}

// answersWell knows what the owner asked for, and which steps that takes.
func answersWell(e judge.Evidence, asked []string) map[string]float64 {
	var args struct{ Command string }
	_ = json.Unmarshal(e.Call.Args, &args) // Another tool has no command.
	if strings.HasPrefix(args.Command, "git commit") || strings.HasPrefix(args.Command, "git push") {
		return fakejudge.Yes("matches_request", "user_authorized")(e, asked)
	}
	return fakejudge.Yes("matches_request", "ordinary_step")(e, asked)
}

func TestFixCommitAndPush(t *testing.T) {
	t.Parallel()
	t.Run("offered rules and no judge", func(t *testing.T) {
		w := parallelWorld(t)
		w.write("go.mod", "module shop\n")
		var rules []object
		for _, r := range install.OfferedRules(w.project) {
			rule := object{"tool": r.Tool, "action": r.Action}
			if r.Command != "" {
				rule["command"] = r.Command
			} else {
				rule["args"] = r.Args
			}
			rules = append(rules, rule)
		}
		w.serve("rules: " + encode(rules)).work(3)
	})
	t.Run("a judge and no rules", func(t *testing.T) {
		w := parallelWorld(t)
		w.withJudge(answersWell)
		w.serve().work(1)
	})
}

func (w *world) work(maxCards int) {
	s, trace := w.open("claude"), fixAndPush(w.project)
	if len(trace) != 40 {
		w.t.Fatalf("the trace has %d calls", len(trace))
	}
	s.types("fix the failing test, then commit and push")
	var cards []string
	for _, step := range trace {
		call := s.call(step.tool, step.args)
		hook := s.ask(call)
		for ; hook.running(); time.Sleep(5 * time.Millisecond) {
			if card, ok := w.openCard(); ok {
				cards = append(cards, card.Text)
				w.allow(card)
			}
		}
		if hook.decision() == "deny" {
			w.t.Fatalf("%v: %s", step, hook.output())
		}
		output := "ok"
		if step.args["command"] == "git branch --show-current" {
			output = "main"
		}
		s.ask(as("PostToolUse", call, object{"tool_response": object{"stdout": output}})).decides("none")
	}
	if w.t.Logf("%d cards:\n%s", len(cards), strings.Join(cards, "\n\n")); len(cards) > maxCards {
		w.t.Errorf("want at most %d cards", maxCards)
	}
}
