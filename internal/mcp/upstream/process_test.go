package upstream

import (
	"testing"

	"nod/internal/config"
)

func TestACommandThatLogsItsRequestsStillAnswersThem(t *testing.T) {
	const script = `read -r line; echo "received $line"; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read -r line`
	conn := dial(t, config.ToolServer{Command: "/bin/sh", Args: []string{"-c", script}})
	must(t, ask(t, conn, request(1, "tools/call", "{}")).Error)
}
