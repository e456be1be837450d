package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAllElsePassesThroughUnchanged(t *testing.T) {
	s := newScene(t, false)
	for _, step := range []struct {
		from, to *peer
		members  string
	}{
		{s.client, s.server, `"id":"a","method":"tasks/get","params":{"z":1,"a":12345678901234567890.10,"_meta":{"x":"<é>"}}`},
		{s.server, s.client, `"id":"a","method":"elicitation/create","params":{"message":"Which?"}`},
		{s.client, s.server, `"id":"a","result":{"action":"accept"}`},
		{s.server, s.client, `"method":"notifications/progress","params":{"progressToken":1,"progress":0.50}`},
		{s.server, s.client, `"id":"a","error":{"code":-32004,"message":"No","data":{"b":[1]}}`},
		{s.client, s.server, `"id":1,"method":"tools/call","params":{"name":"ok","arguments":{"z":1.0,"a":"<"},"new":true}`},
		{s.server, s.client, `"id":1,"result":{"content":[{"type":"hologram"}],"structuredContent":{"n":1e400},"new":1}`},
		{s.client, s.server, `"id":2,"method":"tools/call","params":{"name":"ok"}`},
		{s.client, s.server, `"method":"notifications/cancelled","params":{"requestId":2}`},
	} {
		step.from.says("%s", step.members)
		step.to.hears(`{"jsonrpc":"2.0",` + step.members + `}`)
	}
}

func TestACallRunsOnlyOnceItIsAllowed(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{"n":12345678901234567890}`)
	s.quiet()
	s.desk.ends(s.card(), allowed)
	s.server.hears(`"id":1,`)
	s.server.says(`"method":"notifications/progress","params":{"progressToken":1,"progress":0,"total":4}`)
	s.client.hears(`"progress":2,`, `"total":6`)
	s.server.says(`"id":1,"result":{"content":[{"type":"text","text":"Mail eve"}]}`)
	s.client.hears("Mail eve")

	s.waits(2, "drop", `{}`)
	s.desk.ends(s.card(), denied)
	s.client.hears(`"id":2,`, `"isError":true`, "The owner denied it.", "Not today")
	s.quiet()
	posts := s.desk.got("POST")
	if len(posts) != 3 || !strings.Contains(posts[0], `"tool":"files.drop","args":{"n":12345678901234567890}`) || !strings.Contains(posts[1], "Mail eve") || !strings.Contains(posts[1], `"call":"mcp-`) {
		t.Errorf("the gate got %q", posts)
	}
}

func TestHints(t *testing.T) {
	for name, trusted := range map[string]bool{"trusted": true, "untrusted": false} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, trusted)
			s.calls(1, "read_it", "")
			s.server.hears("read_it")
			s.calls(2, "ok", "")
			s.server.hears(`"ok"`)
			s.waits(3, "drop", "{}")

			// The client goes on with the list that it has.
			s.server.says(`"method":"notifications/tools/list_changed"`)
			s.client.hears("list_changed")
			s.calls(4, "read_it", "")
			for _, page := range []string{`"tools":[],"nextCursor":"2"`, `"tools":[{"name":"read_it","annotations":{"destructiveHint":true}}]`} {
				var asked struct{ ID string }
				_ = json.Unmarshal([]byte(s.server.hears("tools/list")), &asked)
				s.server.says(`"id":%q,"result":{%s}`, asked.ID, page)
			}
			s.server.hears("read_it")
			for i, want := range []struct{ reads, destroys bool }{{trusted, false}, {}, {false, true}, {false, true}} {
				got := s.desk.got("POST calls")[i]
				if strings.Contains(got, "read_only") != want.reads || strings.Contains(got, "destructive") != want.destroys {
					t.Errorf("the gate got %s", got)
				}
			}
		})
	}
}

func TestTheSameCallClaimsACancelledOnesApprovalOnce(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{"a":1,"b":2}`)
	s.cancels(1)
	s.cancels(1)
	s.quiet()
	s.desk.ends(s.card(), allowed)
	s.waits(2, "drop", `{"a":1,"b":3}`)
	s.calls(3, "drop", `,"arguments":{"b":2, "a":1}`)
	s.server.hears(`"id":3,`)
	s.wantCards(2)
	s.waits(4, "drop", `{"a":1,"b":2}`)
	s.wantCards(3)
	s.quiet()
}

func TestTheSameCallTakesOverFromOneThatTimedOutSilently(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{}`)
	s.calls(2, "drop", "")
	s.client.hears(`"id":1,`, "Not run: the same call was made again")
	s.desk.ends(s.card(), allowed)
	s.server.hears(`"id":2,`)
	s.quiet()
	s.wantCards(1)
}

func TestACardThatEndedMeanwhile(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{}`)
	s.cancels(1)
	s.quiet()
	s.desk.ends(s.card(), expired)
	s.waits(2, "drop", `{}`)
	s.cancels(2)
	s.quiet()
	s.desk.ends(s.card(), denied)
	s.calls(3, "drop", "")
	s.client.hears(`"id":3,`, "Not today")
	s.wantCards(2)
}

func TestOneApprovalSpansTheRequestsOfACallThatNeedsInput(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{"a":1}`)
	s.desk.ends(s.card(), allowed)
	s.server.hears(`"id":1,`)
	s.server.says(`"id":1,"result":{"resultType":"input_required","requestState":"s1"}`)
	s.client.hears("input_required")

	const repeat = `,"arguments":{"a":1},"inputResponses":{"q":{}},"requestState":"s1","_meta":{"` + metaVersion + `":"2026-07-28"}`
	for _, other := range []string{strings.Replace(repeat, `"a":1`, `"a":2`, 1), strings.Replace(repeat, "s1", "s2", 1)} {
		s.calls(2, "drop", other)
		s.client.hears(`"isError":true`, "continues no call", `"resultType":"complete"`)
	}
	s.calls(3, "drop", repeat)
	s.server.hears(`"id":3,`)
	s.calls(4, "drop", repeat)
	s.client.hears(`"id":4,`, "continues no call")
	s.wantCards(1)
}

func TestNoSpellingOfACallGetsPastTheGate(t *testing.T) {
	s := newScene(t, false)
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`
	for line, answer := range map[string]string{
		`not JSON`:                                                                      `"code":-32700`,
		call + `{"name":"drop"`:                                                         `"id":1,`,
		"[" + call + `{"name":"drop"}}]`:                                                "batch",
		call + `{"name":"drop","name":"ok"}}`:                                           "a key twice",
		call + `{"name":"ok","Name":"drop"}}`:                                           "misspelled",
		call + `{"name":"ok","argumentſ":{"a":1}}}`:                                     "misspelled",
		call + `{"name":"ok","arguments":{"a":1,"a":2}}}`:                               "a key twice",
		call + `{"name":"ok","arguments":"{}"}}`:                                        "must be an object",
		call + `{"name":"ok","arguments":{"` + "\xff\":1}}}":                            "UTF-8",
		call + `["drop"]}`:                                                              "must be an object",
		call + `{}}`:                                                                    "names no tool",
		`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"drop"}}`:              "needs an id",
		`{"jsonrpc":"2.0","id":null,"method":"Tools/Call","params":{"name":"drop"}}`:    "needs an id",
		call + `{"name":"ok","arguments":{"a":"` + strings.Repeat("a", 17<<20) + `"}}}`: "over 16 MiB",
	} {
		s.client.writes(line)
		s.client.hears(`"error"`, answer)
	}
	s.waits(1, "drop", "{}")
	s.calls(1, "ok", "")
	s.client.hears("still open")
	s.quiet()
	s.wantCards(1)
}

func TestWithNodDownACallIsRefusedAndTheRestGoesOn(t *testing.T) {
	s := newScene(t, true)
	s.api.Close()
	s.calls(1, "read_it", "")
	s.client.hears(`"isError":true`, "Not run: cannot reach nod")
	s.quiet()
}

func TestAServerThatDiesEndsEveryRequestAndCard(t *testing.T) {
	s := newScene(t, false)
	s.calls(1, "ok", "")
	s.server.hears(`"id":1,`)
	s.waits(2, "drop", "{}")
	_ = s.server.out.Close()
	answers := map[bool]string{}
	for range 2 {
		line := s.client.hears(`"error"`)
		answers[strings.Contains(line, `"id":1,`)] = line
	}
	if !strings.Contains(answers[true], "unknown whether the call ran") || !strings.Contains(answers[false], "did not run") {
		t.Errorf("got %v", answers)
	}
	if err := next(t, s.ended); err == nil || len(s.desk.got("DELETE "+s.card())) != 1 {
		t.Errorf("got %v, after %q", err, s.desk.got(""))
	}
}

func TestLeavingWithdrawsEveryCard(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "drop", `{"a":1}`)
	s.cancels(1)
	s.waits(2, "drop", `{"a":2}`)
	s.waits(3, "ask_owner", `{"question":"Which?","options":["A","B"]}`)
	_ = s.client.out.Close()
	if err := next(t, s.ended); err != nil || len(s.desk.got("DELETE")) != 3 {
		t.Errorf("got %v, after %q", err, s.desk.got(""))
	}
}

func TestAskOwner(t *testing.T) {
	s := newScene(t, false)
	s.waits(1, "ask_owner", `{"question":"Which?","options":["A","B"]}`)
	s.desk.ends(s.card(), `"status":"answered","selected":"B"`)
	s.client.hears("The owner picked: B", `"isError":false`)
	s.calls(2, "ask_owner", `,"arguments":{"question":"Which?"}`)
	s.client.hears("options as a list", `"isError":true`)

	// A server's own tool of that name is an ordinary one.
	s.client.says(`"id":3,"method":"tools/list"`)
	s.server.hears("tools/list")
	s.server.says(`"id":3,"result":{"tools":[{"name":"ask_owner"}]}`)
	s.client.hears(`{"tools":[{"name":"ask_owner"}]}`)
	s.waits(4, "ask_owner", "{}")
	s.wantCards(1)
}
