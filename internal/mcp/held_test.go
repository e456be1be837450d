package mcp

import "testing"

func TestAnAnswerToACallThatWasNotSentIsIgnored(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", "{}")
	s.server.says(`"id":1,"result":{"resultType":"input_required","requestState":"s1"}`)
	s.quiet()
	s.calls(2, "drop", `,"requestState":"s1"`)
	s.client.hears(`"id":2,`, "continues no call")

	s.desk.ends(s.card(), allowed)
	s.server.hears(`"id":1,`)
	s.server.says(`"id":1,"result":{"content":[]}`)
	s.client.hears(`"id":1,"result"`)
}
