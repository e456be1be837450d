package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/fakemodel"
)

func connect(server *fakemodel.Server, name string) *OpenAI {
	return NewOpenAI(Options{URL: server.URL, Model: name, Timeout: time.Minute})
}

// converse has a turn with no call, and one with two calls and their results. Each reply goes
// through JSON, as it does in the store.
func converse(t *testing.T, server *fakemodel.Server, m *OpenAI, r Request) Request {
	t.Helper()
	calls := []fakemodel.Call{{Name: "a", Args: "{}"}, {Name: "a", Args: `{"n":1}`}}
	server.Then(fakemodel.Step{Text: "Hi"}, fakemodel.Step{Text: "On it", Calls: calls}, fakemodel.Step{Text: "Done"})
	r.Messages = slices.Clone(r.Messages)
	for _, want := range []string{"Hi", "On it", "Done"} {
		reply, err := m.Complete(t.Context(), r)
		if err != nil || reply.Text != want {
			t.Fatalf("got %q, %v; want %q", reply.Text, err, want)
		}
		var stored Message
		doc, _ := json.Marshal(reply.Message)
		if err := json.Unmarshal(doc, &stored); err != nil {
			t.Fatal(err)
		}
		for i := range stored.Calls {
			stored.Calls[i].ID += fmt.Sprint("-", len(r.Messages)) // As the agent does to one that is taken.
		}
		r.Messages = append(r.Messages, stored)
		for _, c := range stored.Calls {
			r.Messages = append(r.Messages, Message{Role: Result, CallID: c.ID, Text: "ok"})
		}
		if len(stored.Calls) == 0 {
			r.Messages = append(r.Messages, Message{Role: User, Text: "Go on"})
		}
	}
	return r
}

func TestWhatAProviderWantsBackIsSentBackAndOnlyToIt(t *testing.T) {
	for name, p := range map[string]fakemodel.Provider{"gemini": fakemodel.Gemini, "openrouter": fakemodel.OpenRouter, "deepseek": fakemodel.DeepSeek} {
		t.Run(name, func(t *testing.T) {
			server, other := fakemodel.New(t), fakemodel.New(t)
			server.Play(p)
			kept := converse(t, server, connect(server, "m"), request)
			converse(t, other, connect(other, "m"), kept)
		})
	}
}

func TestDeepSeekGoesOnWithAnotherModelsConversation(t *testing.T) {
	server, other := fakemodel.New(t), fakemodel.New(t)
	server.Play(fakemodel.DeepSeek)
	converse(t, server, connect(server, "m"), converse(t, other, connect(other, "m"), request))
}

func TestModelsThatNeedItGetTheResponsesAPI(t *testing.T) {
	for name, refusals := range map[string]int{"gpt-5.6": 0, "gpt-6-sol": 0, "gpt-6.1-sol": 0, "deployment-7": 1} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.New(t)
			kept := converse(t, server, connect(server, name), request)
			sent := server.Requests()
			if last := sent[len(sent)-1]; len(sent) != 3+refusals || !last.Messages[2].Reasoned || !last.Messages[4].Reasoned {
				t.Errorf("after %d requests, the last is %+v", len(sent), last)
			}
			converse(t, server, connect(server, name), converse(t, server, connect(server, "gpt-4o"), kept))
		})
	}
}

func TestARefusalGivesTheProvidersReason(t *testing.T) {
	many := request
	for i := range 200 {
		many.Tools = append(slices.Clone(many.Tools), Tool{Name: fmt.Sprint("t", i), Schema: request.Tools[0].Schema})
	}
	for _, p := range []fakemodel.Provider{fakemodel.OpenAI, fakemodel.Gemini, fakemodel.OpenRouter} {
		server := fakemodel.New(t)
		server.Play(p)
		_, err := connect(server, "m").Complete(t.Context(), many)
		if errors.Is(err, ErrTooLong) || !strings.Contains(fmt.Sprint(err), "'tools': array too long") {
			t.Errorf("provider %d: got %v", p, err)
		}
	}
}
