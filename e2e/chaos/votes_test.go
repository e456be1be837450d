package chaos

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	// Each group has a chat of its own, and the same members.
	groupCount = 4
	voterCount = 3
	quorum     = 2
	firstVoter = 2001
)

func groupChat(n int) string { return fmt.Sprint("telegram:", -7000-n) }

// teamSettings follows the other rules, and has a quorum of each group approve that group's tool.
func teamSettings() string {
	var rules, groups, voters []string
	for n := range voterCount {
		voters = append(voters, fmt.Sprintf(`"telegram:%d"`, firstVoter+n))
	}
	for n := range groupCount {
		rules = append(rules, fmt.Sprintf("  - {tool: voted%d.*, action: ask, approvers: g%d, quorum: %d}\n", n, n, quorum))
		groups = append(groups, fmt.Sprintf("  g%d: {members: [%s], chat: %q}\n", n, strings.Join(voters, ", "), groupChat(n)))
	}
	return strings.Join(rules, "") + "groups:\n" + strings.Join(groups, "")
}

// act is something that is done about a card. On a call with approvers, a voter does it.
type act struct {
	verb  verb
	voter int
}

// planVotes ends each call: by a quorum, a denial or a withdrawal. One person's two clicks race too.
func planVotes(dice *rand.Rand) []act {
	plans := [][]act{
		{{vote, 0}, {vote, 1}},
		{{vote, 0}, {vote, 0}, {vote, 2}},
		{{vote, 0}, {vote, 1}, {vote, 2}},
		{{vote, 0}, {vote, 1}, {deny, 2}},
		{{vote, 1}, {vote, 1}, {deny, 0}},
		{{vote, 2}, {vote, 2}, {withdraw, 0}},
		{{vote, 0}, {vote, 2}, {withdraw, 0}},
	}
	return plans[dice.IntN(len(plans))]
}

// approval is what lets the call run, whatever was done before.
func (c *call) approval() []act {
	if c.route == voted {
		return []act{{vote, 0}, {vote, 1}}
	}
	return []act{{verb: allow}}
}
