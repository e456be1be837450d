package decisions_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"nod/auto/judge"
	"nod/auto/judge/decisions"
	"nod/internal/testkit/fakejudge"
)

func TestRequestAndAnswers(t *testing.T) {
	server := fakejudge.New(t)
	j, err := decisions.New(decisions.Options{URL: server.DecisionsURL(), Model: "jev"})
	if err != nil {
		t.Fatal(err)
	}
	ask := func(answer string) (judge.Answers, error) {
		server.Raw(http.StatusOK, `{"model":"jev-1","answers":{"risk":{"type":"score","score":1.5,"confidence":0.9}`+answer+`}}`)
		return j.Judge(t.Context(), judge.Request{
			Evidence: judge.Evidence{Call: judge.Call{Tool: "t", Args: json.RawMessage(`{"a":"<&>"}`)}},
			Questions: []judge.Question{
				{ID: "pays", Text: "Pays?", Yes: "y", No: "n"},
				{ID: "risk", Text: "Risk?", Levels: []string{"a", "b", "c"}},
			},
		})
	}

	got, err := ask(`,"pays":{"type":"noul","noul":0.03}`)
	if err != nil || got.Values["pays"] != 0.03 || got.Values["risk"] != 1.5 || got.Model != "jev-1" {
		t.Errorf("got %v, %v", got, err)
	}
	want := `{"model":"jev","state":{"call":{"tool":"t","args":{"a":"<&>"}}},"questions":{` +
		`"pays":{"type":"noul","instructions":"Pays?","criteria":{"false":"n","true":"y"}},` +
		`"risk":{"type":"score","instructions":"Risk?","criteria":["a","b","c"]}}}`
	if sent := server.Requests()[0]; string(sent.Body) != want || sent.Header.Get("Authorization") != "" {
		t.Errorf("sent %v %s", sent.Header, sent.Body)
	}

	for _, answer := range []string{
		``, `,"pays":null`, `,"pays":0`, `,"pays":{"type":"noul"}`, `,"pays":{"noul":null}`, `,"pays":{"noul":"0"}`,
		`,"pays":{"noul":false}`, `,"pays":{"noul":1.5}`, `,"pays":{"noul":-0.1}`, `,"pays":{"noul":1e999}`,
		`,"pays":{"type":"score","noul":0}`, `,"pays":{"score":0}`, `,"pays":{"noul":1,"noul":0}`, `,"pays":{"noul":1},"pays":{"noul":0}`,
	} {
		if got, err := ask(answer); !errors.Is(err, judge.ErrMalformed) || got.Values != nil {
			t.Errorf("%s: got %v, %v", answer, got, err)
		}
	}
}

func TestBadOptionsAreRefusedWithoutBeingRepeated(t *testing.T) {
	for _, opts := range []decisions.Options{
		{Model: "m"}, {URL: "localhost:1", Model: "m"}, {URL: "http://a:private@[", Model: "m"}, {URL: "http://127.0.0.1:1"},
	} {
		if _, err := decisions.New(opts); err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%v: got %v", opts, err)
		}
	}
}
