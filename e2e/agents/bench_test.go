package agents

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestHookIsFast times whole processes, in turns, so that a busy machine slows all alike.
func TestHookIsFast(t *testing.T) {
	const rounds, warmUp = 100, 5
	sealed(t)
	s := newWorld(t).serve().open("claude")
	s.env = append(s.env, "PATH="+os.Getenv("PATH"))
	s.types("What has changed?")
	names := []string{"an ignored event", "nod hook claude", "cc-safety-net 2.4.5"}
	times := make([][]time.Duration, len(names))
	for round := range warmUp + rounds {
		call := s.bash("git status") // With a new id, so that nod decides it afresh.
		peer := s.command("node", scratch+"/node_modules/cc-safety-net/dist/bin/cc-safety-net.js", "hook", "--coding-cli")
		peer.Stdin = strings.NewReader(encode(call))
		commands := []*exec.Cmd{s.hookCommand("claude", s.event("SessionStart", nil)), s.hookCommand("claude", call), peer}
		for turn := range commands {
			i := (round + turn) % len(commands)
			start := time.Now()
			p := s.start(commands[i]).succeeds()
			times[i] = append(times[i], time.Since(start))
			if commands[i] == peer && p.output() != "" {
				t.Fatalf("cc-safety-net did not let the call pass: %s", p.output())
			} else if names[i] == "nod hook claude" {
				p.decides("allow")
			}
		}
		s.ask(as("PostToolUse", call, object{"tool_response": "clean"})).decides("none")
	}
	medians := make([]time.Duration, len(names))
	for i, name := range names {
		sorted := slices.Sorted(slices.Values(times[i][warmUp:]))
		medians[i] = sorted[rounds/2]
		t.Logf("%-20s median %6.1f ms, 10%% %6.1f ms, 90%% %6.1f ms", name, ms(medians[i]), ms(sorted[rounds/10]), ms(sorted[rounds*9/10]))
	}
	t.Logf("the hook takes %.3f of cc-safety-net's time, and starting nod alone %.3f",
		ms(medians[1])/ms(medians[2]), ms(medians[0])/ms(medians[2]))
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }
