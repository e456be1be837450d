// Package decisions is a judge that asks a decision model, such as Jev, hosted or local.
package decisions

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nod/auto/judge"
	"nod/auto/judge/internal/endpoint"
)

// Options say where the model is.
type Options struct {
	URL     string   // The full endpoint, such as http://127.0.0.1:11434/v1/systemone. Required.
	Model   string   // Required. Name a version: thresholds hold for one model.
	APIKey  string   // Sent as a bearer token. Local servers need none.
	Secrets []string // What no error may quote, beside the key.
}

// Judge is an judge.Judge. It is safe for concurrent use.
type Judge struct {
	opts   Options
	client *endpoint.Client
}

// New checks the options. It does not contact the endpoint.
func New(opts Options) (*Judge, error) {
	if _, err := endpoint.ParseURL(opts.URL); err != nil {
		return nil, err
	}
	if opts.Model == "" {
		return nil, errors.New("the decisions judge needs a model")
	}
	return &Judge{opts: opts, client: endpoint.NewClient(opts.APIKey, opts.Secrets...)}, nil
}

type request struct {
	Model     string              `json:"model"`
	State     jsontext.Value      `json:"state"`
	Questions map[string]question `json:"questions"`
}

type question struct {
	Type         string `json:"type"`
	Instructions string `json:"instructions"`
	Criteria     any    `json:"criteria,omitempty"`
}

type reply struct {
	Model   string                               `json:"model"`
	Answers map[string]map[string]jsontext.Value `json:"answers"`
	Usage   struct {
		InputTokens int `json:"input_tokens"`
	} `json:"usage"`
}

// Judge sends one request, which ends when ctx does.
func (j *Judge) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	questions := make(map[string]question, len(r.Questions))
	for _, q := range r.Questions {
		questions[q.ID] = question{Type: typeOf(q), Instructions: q.Text, Criteria: criteria(q)}
	}
	state, err := endpoint.Encode(r.Evidence)
	if err != nil {
		return judge.Answers{}, err
	}
	got, err := j.post(ctx, request{Model: j.opts.Model, State: state, Questions: questions})
	if err != nil {
		return judge.Answers{}, err
	}
	if err := endpoint.CheckRead(got.Usage.InputTokens, string(state)); err != nil {
		return judge.Answers{}, err
	}
	values, err := endpoint.Values(r.Questions, func(q judge.Question) jsontext.Value {
		answer, want := got.Answers[q.ID], typeOf(q)
		if named, ok := answer["type"]; ok && string(named) != `"`+want+`"` {
			return nil
		}
		return answer[want]
	})
	if err != nil {
		return judge.Answers{}, err
	}
	return judge.Answers{Values: values, Model: endpoint.Model(got.Model, j.opts.Model, j.opts.APIKey)}, nil
}

func (j *Judge) post(ctx context.Context, r request) (reply, error) {
	body, err := endpoint.Encode(r)
	if err != nil {
		return reply{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, j.opts.URL, bytes.NewReader(body))
	if err != nil {
		return reply{}, errors.New("its URL is not valid") // err would repeat the URL.
	}
	req.Header.Set("Content-Type", "application/json")
	if j.opts.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+j.opts.APIKey)
	}
	resp, err := j.client.Do(req) //nolint:bodyclose // Do has read and closed the connection's body.
	if err != nil {
		return reply{}, err
	}
	var got reply
	if json.UnmarshalRead(resp.Body, &got) != nil {
		return reply{}, endpoint.Malformed("it is not a decision model's reply")
	}
	return got, nil
}

// typeOf names a question's type, which is also the field that holds its answer.
func typeOf(q judge.Question) string {
	if len(q.Levels) > 0 {
		return "score"
	}
	return "noul"
}

func criteria(q judge.Question) any {
	switch {
	case len(q.Levels) > 0:
		return q.Levels
	case q.Yes == "" && q.No == "":
		return nil
	}
	return map[string]string{"true": q.Yes, "false": q.No}
}
