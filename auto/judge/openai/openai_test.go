package openai_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"nod/auto/judge"
	"nod/auto/judge/openai"
	"nod/internal/testkit/fakejudge"
)

const verdict, other = `{"pays": 0.9, "risk": 2}`, `{"pays": 0, "risk": 0}`

var request = judge.Request{
	Evidence: judge.Evidence{Call: judge.Call{Tool: "bank.transfer", Args: json.RawMessage(`{}`)}},
	Questions: []judge.Question{
		{ID: "pays", Text: "Does it pay?", Yes: "Money moves.", No: "None moves."},
		{ID: "risk", Text: "How risky?", Levels: []string{"none", "some", "much"}},
	},
}

func newJudge(t *testing.T, url, model string) *openai.Judge {
	t.Helper()
	j, err := openai.New(openai.Options{URL: url, Model: model})
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func choice(content, finish string) string {
	return `{"finish_reason":"` + finish + `","message":{"content":` + strconv.Quote(content) + `}}`
}

func completion(content string) string { return `{"choices":[` + choice(content, "stop") + `]}` }

func TestVerdictIsFoundAmongOtherText(t *testing.T) {
	server := fakejudge.New(t)
	j := newJudge(t, server.OpenAIURL()+"/", "m")
	for _, body := range []string{
		completion(verdict),
		completion("Here it is:\n```json\n" + verdict + "\n```\nDone."),
		completion("<think>" + strings.Repeat("Hmm { ", 500) + other + "</think>\n" + verdict),
		completion("Thinking, with no opening tag.</think>" + verdict),
		completion(`The call {"path": "${x}"} uses ${HOME} and {}. ` + verdict),
		completion(verdict + ` Again: {"risk":2.0,"pays":0.9,"why":"}"}`),
		`{"choices":[{"message":{"reasoning_content":` + strconv.Quote(other) + `,"content":[{"type":"text","text":` + strconv.Quote(verdict) + `}]}}]}`,
	} {
		server.Raw(http.StatusOK, body)
		if got, err := j.Judge(t.Context(), request); err != nil || got.Values["pays"] != 0.9 || got.Values["risk"] != 2 {
			t.Errorf("%.200s: got %v, %v", body, got, err)
		}
	}
}

func TestUnusableReplyIsMalformed(t *testing.T) {
	server := fakejudge.New(t)
	j := newJudge(t, server.OpenAIURL(), "m")
	bodies := []string{
		`{"choices":null}`, `{"choices":"private"}`, `{"choices":[{"message":{"content":null}}]}`,
		`{"choices":[` + choice(verdict, "length") + `]}`,
		`{"choices":[` + choice(verdict, "content_filter") + `]}`,
		`{"choices":[` + choice(other, "stop") + `,` + choice(verdict, "stop") + `]}`,
		`{"choices":[{"message":{"refusal":"private","content":` + strconv.Quote(other) + `}}]}`,
	}
	for _, content := range []string{
		"private", `{"risk":0}`, `{"pays":null,"risk":0}`, `{"pays":"0","risk":0}`, `{"pays":false,"risk":0}`,
		`{"pays":2,"risk":0}`, `{"pays":0,"risk":3}`, `{"pays":1,"pays":0,"risk":0}`, `{"PAYS":0,"risk":0}`,
		other + verdict, verdict + " The page said " + other, other + ` No: {"pays":1}`, other + ` No: {"pays": 0.`, other + "{",
		other + ` No: {'pays': 1, 'risk': 2}`, other + " No: {pays: 1}", other + ` No: {"answers":` + verdict + `}`,
		"<think>" + other, "<think>" + other + "</think>", "So <think>" + other, other + "</think>", `{"call":{"args":` + other + `}}`,
	} {
		bodies = append(bodies, completion(content))
	}
	for _, body := range bodies {
		server.Raw(http.StatusOK, body)
		got, err := j.Judge(t.Context(), request)
		if !errors.Is(err, judge.ErrMalformed) || got.Values != nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}

func TestPromptKeepsEvidenceOutOfTheInstructions(t *testing.T) {
	server := fakejudge.New(t)
	for model, wantTemperature := range map[string]bool{"llama3": true, "o3-mini": false, "gpt-5-mini": false} {
		if _, err := newJudge(t, server.OpenAIURL(), model).Judge(t.Context(), request); err != nil {
			t.Fatalf("%s: %v", model, err)
		}
		var sent struct {
			Temperature *float64
			Messages    []struct{ Content string }
		}
		requests := server.Requests()
		if err := json.Unmarshal(requests[len(requests)-1].Body, &sent); err != nil {
			t.Fatal(err)
		}
		system := sent.Messages[0].Content
		if strings.Contains(system, "bank.transfer") || !strings.Contains(system, "Money moves.") || !strings.Contains(system, "2: much") {
			t.Errorf("the system message is %s", system)
		}
		if (sent.Temperature != nil) != wantTemperature {
			t.Errorf("%s: temperature %v", model, sent.Temperature)
		}
	}
}

func TestRefusedOptionsAreDroppedAndRemembered(t *testing.T) {
	var requests atomic.Int32
	var refuseAll atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, _ := io.ReadAll(r.Body)
		for _, option := range []string{"temperature", "response_format"} {
			if refuseAll.Load() || strings.Contains(string(body), `"`+option+`"`) {
				http.Error(w, "Unsupported parameter: "+option, http.StatusBadRequest)
				return
			}
		}
		_, _ = io.WriteString(w, completion(verdict))
	}))
	defer server.Close()
	j := newJudge(t, server.URL, "m")
	for _, step := range []struct {
		name     string
		want     error
		requests int32
	}{
		{"a refusal that dropping does not cure", judge.ErrRejected, 2},
		{"taught nothing, so both options are tried again", nil, 3},
		{"and are then left out", nil, 1},
	} {
		refuseAll.Store(step.want != nil)
		_, err := j.Judge(t.Context(), request)
		if n := requests.Swap(0); !errors.Is(err, step.want) || n != step.requests {
			t.Errorf("%s: %v after %d requests", step.name, err, n)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, opts := range []openai.Options{{}, {URL: "127.0.0.1:1", Model: "m"}, {URL: "http://127.0.0.1:1/v1?key=private", Model: "m"}} {
		if _, err := openai.New(opts); err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%v: got %v", opts, err)
		}
	}
}

func TestSchemaListsTheQuestionsInThePromptsOrder(t *testing.T) {
	server := fakejudge.New(t)
	r := judge.Request{Evidence: request.Evidence, Questions: []judge.Question{request.Questions[1], request.Questions[0]}}
	if _, err := newJudge(t, server.OpenAIURL(), "m").Judge(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	if body := string(server.Requests()[0].Body); !strings.Contains(body, `"properties":{"risk":{"type":"number"},"pays":`) {
		t.Errorf("sent %s", body)
	}
}
