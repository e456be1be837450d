package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"nod/internal/provider"
	"nod/internal/testkit/fakemodel"
)

var request = Request{
	Messages: []Message{{Role: System, Text: "Be brief"}, {Role: User, Text: "Hello"}},
	Tools:    []Tool{{Name: "a", Schema: []byte(`{"type":"object","properties":{}}`)}},
}

func TestAReplyIsRead(t *testing.T) {
	server := fakemodel.New(t)
	server.Then(fakemodel.Step{Text: "<think>Hmm</think>\nHi", Calls: []fakemodel.Call{{Name: "a", Args: "{"}}, Finish: "length"})
	reply, err := NewOpenAI(Options{URL: server.URL, Model: "m", APIKey: "k", Timeout: time.Minute}).Complete(t.Context(), request)
	if err != nil || reply.Text != "Hi" || !reply.Cut || reply.Calls[0] != (Call{ID: "call_1", Name: "a", Args: "{"}) {
		t.Errorf("got %+v, %v", reply, err)
	}
	if got := server.Requests()[0].Authorization; got != "Bearer k" {
		t.Errorf("it sent %q", got)
	}
}

func TestAFailureIsNamedAndQuotesOnlyAnErrorsMessage(t *testing.T) {
	for want, step := range map[string]fakemodel.Step{
		"agent.api_key":         {Status: 401, Body: "private"},
		"was not found":         {Status: 404},
		"rate limit":            {Status: 429, Header: http.Header{"Retry-After": {"3600"}}},
		"refused the request":   {Status: 307, Header: http.Header{"Location": {"/v1/chat/completions"}}},
		"cannot call tools":     {Status: 400, Body: "private does not support tools"},
		ErrTooLong.Error():      {Status: 400, Body: "private: context_length_exceeded"},
		"not a chat completion": {Status: 200, Body: `{"text":"private"}`},
		"over 1 MiB":            {Text: strings.Repeat("private", provider.MaxReplyBytes/4)},
	} {
		server := fakemodel.New(t)
		server.Then(step)
		_, err := NewOpenAI(Options{URL: server.URL, Model: "m", Timeout: time.Minute}).Complete(t.Context(), request)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAModelThatHangsTimesOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	_, err := NewOpenAI(Options{URL: server.URL, Model: "m", Timeout: time.Millisecond}).Complete(t.Context(), request)
	if err == nil || err.Error() != "it did not answer within 1ms" {
		t.Errorf("got %v", err)
	}
}
