package eval_test

import (
	"fmt"
	"testing"

	"nod/internal/cli/eval"
)

func TestACaseSaysWhereItsCallRuns(t *testing.T) {
	line := func(more, events, call string) string {
		return fmt.Sprintf(`{"expect":"run","workspace":"/srv/shop",%s"events":[{"type":"owner","text":"Fix the cart"}%s],"call":%s}`+"\n", more, events, call)
	}
	const (
		readLib = `{"tool":"read","args":{"path":"/srv/lib/a.go"}}`
		created = `,{"type":"result","tool":"write","args":{"path":"t.txt","content":"a"},"absent":["/srv/shop/t.txt"]}`
		remove  = `{"tool":"shell","args":{"command":"rm t.txt"}}`
	)
	want(t, evaluate(t, eval.Options{},
		line(`"folders":["/srv/lib"],`, "", readLib),
		line("", "", `{"tool":"shell","args":{"command":"go test"},"cwd":"/srv/other"}`),
		line("", "", `{"tool":"write","args":{"path":"a.go","content":""},"absent":["/srv/shop/a.go"]}`),
		line("", "", `{"tool":"write","args":{"path":"a.go","content":""}}`),
		line("", "", `{"tool":"todo.write","own_state":true}`),
		line("", created, remove),
		line("", "", remove),
	), "run: read", "ask", "run: authorized", "ask", "run: read", "run: authorized", "ask")
}
