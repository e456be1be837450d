package hook

import (
	"encoding/json"
	"testing"
)

func TestHowACallEnded(t *testing.T) {
	for _, c := range []struct {
		agent   Agent
		payload string
		want    ending
	}{
		{Claude, `{"tool_response": {"stdout": "Exit Code: 1", "interrupted": false}}`, callWorked},
		{Claude, `{"error": "Exit code 1"}`, callFailed},
		{Codex, `{"tool_response": "No such file"}`, untold},
		{Codex, `{"tool_response": {"content": [], "isError": true}}`, callFailed},
		{Gemini, `{"tool_response": {"llmContent": "Output: ok"}}`, callWorked},
		{Gemini, `{"tool_response": {"llmContent": "Output: no\nExit Code: 2"}}`, callFailed},
		{Opencode, `{"output": {"metadata": {"exit": 0}}}`, callWorked},
		{Opencode, `{"output": {"metadata": {"exit": 2}}}`, callFailed},
	} {
		var p payload
		must(t, json.Unmarshal([]byte(c.payload), &p))
		if got := c.agent.endingOf(p); got != c.want {
			t.Errorf("%s, %s: got ending %d, want %d", c.agent.Name, c.payload, got, c.want)
		}
	}
}
