package api

import (
	"fmt"
	"strings"
	"testing"
)

const freshCalls = "POST /v1/sessions/fresh/calls?wait=60s"

func removal(id, rest string) string {
	return fmt.Sprintf(`{"id": %q, "tool": "shell", "args": {"command": "rm old-notes.txt"}, %s}`, id, rest)
}

func TestOneRequestOpensRecordsAndSubmits(t *testing.T) {
	s := newScene(t)
	s.send("host", freshCalls, removal("a", `"session": {"owner": "first", "workspace": "/app", "card_ttl": "8h"},
		"events": [{"type": "owner", "text": "Wait"}, {"type": "owner", "text": "Delete old-notes.txt"}]`)).want(200, `"reason":"authorized"`)
	s.send("agent", "GET /v1/sessions/fresh", "").want(200, `"workspace":"/app"`)
	s.send("host", freshCalls, removal("b", `"session": {"workspace": "/other"}`)).want(409, "session: ", "workspace")
	s.send("agent", "DELETE /v1/sessions/fresh/calls/b", "").want(404)
}

func TestAPollDoesNotRepeatTheOwnersWords(t *testing.T) {
	s := newScene(t)
	body := removal("a", `"claim": "x", "events": [{"type": "owner", "text": "Delete old-notes.txt"}]`)
	for range 2 {
		s.send("host", "POST /v1/sessions/s/calls?wait=60s", body).want(200, `"reason":"authorized"`)
	}
	s.send("host", calls, removal("b", `"events": []`)).want(200)
	s.see("1a Allow once") // The order was good for one call.
}

func TestAMalformedRequestHasNoEffect(t *testing.T) {
	s := newScene(t)
	const session, good = `"session": {"owner": "first"}`, `{"type": "agent", "text": "hello"}`
	with := func(event string) string { return removal("a", session+`, "events": [`+good+`, `+event+`]`) }
	for body, want := range map[string]string{
		with(`null`):          "events[1]: it must be a JSON object",
		with(`{"text": "x"}`): "events[1]: it must be a JSON object with the field type",
		with(`{"type": "decision", "text": "x"}`):                            "events[1]: type must be one of",
		with(`{"type": "agent"}`):                                            "events[1]: text is missing",
		with(`{"type": "agent", "text": 1}`):                                 "events[1]: text must be a string",
		with(`{"type": "agent", "text": "x", "tool": "t"}`):                  "only a result",
		with(`{"type": "agent", "text": "x", "session": {}}`):                `unknown field "session"`,
		with(`{"type": "owner", "text": "x", "uncounted": true}`):            "type other",
		with(`{"type": "result", "text": "x"}`):                              "events[1]: tool is missing",
		with(strings.Repeat(good+",", maxEvents-1) + good):                   "more than 64",
		removal("a", session+`, "events": {}`):                               "events must be a list",
		removal("", session):                                                 "id is missing",
		removal("a", `"session": {"owner": "first", "mode": "off"}`):         `session: unknown field "mode"`,
		removal("a", `"session": {"owner": "first", "on_away": "no"}`):       "session: on_away must be",
		`{"id": "a", "tool": "t", "args": {"a": "\ud800"}, ` + session + `}`: "surrogate",
	} {
		s.send("host", freshCalls, body).want(400, want)
	}
	s.send("host", "POST /v1/sessions/fresh/events", `{"type": "agent", `+session+`}`).want(400, "text is missing")
	s.send("host", "GET /v1/sessions/fresh", "").want(404)

	s.send("host", "POST /v1/sessions/fresh/calls?wait=0", with(strings.Repeat(good+",", maxEvents-2)+good)).want(200)
}

func TestAnEventOpensItsSessionAndCanBeUncounted(t *testing.T) {
	s := newScene(t)
	s.send("host", "POST /v1/sessions/fresh/events",
		`{"session": {"owner": "first", "title": "A window"}, "type": "other", "text": "Delete old-notes.txt", "uncounted": true}`).want(200)
	s.send("agent", "POST /v1/sessions/fresh/calls?wait=0", removal("a", `"events": null`)).want(200, `"status":"pending"`)
	if card := s.see("1a Allow once"); !strings.Contains(card, "A window") || !strings.Contains(card, "not counted") {
		t.Errorf("the card is:\n%s", card)
	}
}
