package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

type object = map[string]any

// readCalls are what a coding agent looks around with. Each %d makes one new.
var readCalls = []struct{ tool, args string }{
	{"read", `{"path":"/srv/shop/internal/orders/page%d.go"}`},
	{"shell", `{"command":"git log --oneline -%d origin/main..HEAD"}`},
	{"search", `{"pattern":"func (s \\*Service) Refund%d","path":"/srv/shop/internal"}`},
	{"shell", `{"command":"grep -rn \"ShipsOn%d\" internal/ --include='*.go' | head -20"}`},
	{"read", `{"path":"/srv/shop/web/src/components/OrderList%d.tsx"}`},
	{"shell", `{"command":"git status --short && git diff --stat HEAD~%d"}`},
	{"read", `{"path":"/srv/shop/docs/releases/%d.md"}`},
	{"shell", `{"command":"cd /srv/shop/internal/orders && ls -la && wc -l page%d.go 2>/dev/null"}`},
}

// aRead makes the body of a provable read.
func aRead() []byte {
	n := serial.Add(1)
	call := readCalls[n%int64(len(readCalls))]
	return callBody(n, call.tool, fmt.Sprintf(call.args, n))
}

// anEdit makes the body of a call that is weighed against the whole conversation, and then runs.
func anEdit() []byte {
	n := serial.Add(1)
	const args = `{"path":"/srv/shop/internal/orders/page%d.go","old":"return item.Price","new":"return item.Total(%d)"}`
	return callBody(n, "edit", fmt.Sprintf(args, n%20, n))
}

func callBody(n int64, tool, args string) []byte {
	return fmt.Appendf(nil, `{"id":"toolu_%024d","claim":"attempt-%d","tool":%q,"args":%s}`, n, n, tool, args)
}

// conversation is ten turns of five events: a request, two remarks of the agent's and two results.
func conversation() (events []object) {
	for turn := range 10 {
		file := fmt.Sprintf("internal/orders/page%d.go", turn)
		var matches, source strings.Builder
		for line := range 20 {
			fmt.Fprintf(&matches, "internal/orders/page%d.go:%d:\ttotal += item.Price * item.Count\n", line, 40+turn+line)
			fmt.Fprintf(&source, "// price%d is what the order page shows for one item.\n", line)
			fmt.Fprintf(&source, "func price%d(item Item) Cents {\n\treturn item.Price\n}\n\n", line)
		}
		events = append(events,
			object{"type": "owner", "text": "The totals in " + file + " leave out the discount. Can you find out why, " +
				"fix it and add a test? Keep the public API as it is."},
			object{"type": "agent", "text": "I'll look at where the total is worked out first."},
			object{"type": "result", "tool": "shell", "args": object{"command": "grep -rn total internal/orders"},
				"text": matches.String()},
			object{"type": "result", "tool": "read", "args": object{"path": file}, "text": source.String()},
			object{"type": "agent", "text": "The total in " + file + " uses the list price. I changed it to take the " +
				"discount into account, added a table test for it, and the package's tests pass."},
		)
	}
	return events
}

// converse gives each session the conversation.
func converse(b *testing.B, sessions []session) []session {
	var bodies [][]byte
	for _, event := range conversation() {
		body, err := json.Marshal(event)
		must(b, err)
		bodies = append(bodies, body)
	}
	var group errgroup.Group
	group.SetLimit(64)
	for _, s := range sessions {
		group.Go(func() error {
			for _, body := range bodies {
				if _, err := s.send(http.MethodPost, s.path+"/events", body); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(b, group.Wait())
	return sessions
}
