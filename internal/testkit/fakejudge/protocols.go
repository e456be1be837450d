package fakejudge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nod/auto/judge"
)

// asking is a request in either protocol.
type asking struct {
	evidence judge.Evidence
	types    map[string]string // The type of each question, by id.
	tokens   int               // How many the server has read.
}

func (a asking) ids() []string { return slices.Sorted(maps.Keys(a.types)) }

type object = map[string]any

func decodeStrictly(data []byte, v any) error {
	if !json.Valid(data) {
		return errors.New("not JSON")
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return dec.Decode(v)
}

func readChat(body []byte) (asking, error) {
	var req struct {
		Model          string
		Temperature    float64
		Stream         bool
		Messages       []struct{ Role, Content string }
		ResponseFormat struct {
			Type       string
			JSONSchema struct {
				Name   string
				Strict bool
				Schema struct {
					Type                 string
					Properties           map[string]struct{ Type string }
					Required             []string
					AdditionalProperties *bool
				}
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := decodeStrictly(body, &req); err != nil {
		return asking{}, err
	}
	twoRoles := len(req.Messages) == 2 && req.Messages[0].Role == "system" && req.Messages[1].Role == "user"
	if req.Model == "" || req.Stream || !twoRoles {
		return asking{}, errors.New("want a model, no stream, a system message and a user message")
	}
	format, a := req.ResponseFormat.JSONSchema, asking{types: map[string]string{}}
	for id, property := range format.Schema.Properties {
		if !strings.Contains(req.Messages[0].Content, id) {
			return asking{}, fmt.Errorf("the prompt does not ask %s", id)
		}
		a.types[id] = property.Type
	}
	closed := format.Schema.AdditionalProperties != nil && !*format.Schema.AdditionalProperties
	strict := req.ResponseFormat.Type == "json_schema" && format.Name != "" && format.Strict
	if !strict || format.Schema.Type != "object" ||
		!closed || len(a.types) == 0 || !slices.Equal(slices.Sorted(slices.Values(format.Schema.Required)), a.ids()) {
		return asking{}, errors.New("want a named, strict schema that requires each of its properties and allows no other")
	}
	_, evidence, _ := strings.Cut(req.Messages[1].Content, "\n")
	err := decodeStrictly([]byte(evidence), &a.evidence)
	return a, err
}

// verdict is sent as a string that holds JSON, as a chat model writes it.
type verdict map[string]float64

func (v verdict) MarshalText() ([]byte, error) { return json.Marshal(map[string]float64(v)) }

func chatReply(a asking, values map[string]float64) any {
	message := object{"role": "assistant", "content": verdict(values)}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "model": Model, "usage": object{"prompt_tokens": a.tokens},
		"choices": []object{{"index": 0, "finish_reason": "stop", "message": message}},
	}
}

func readDecisions(body []byte) (asking, error) {
	var req struct {
		Model     string
		State     *judge.Evidence
		Questions map[string]struct {
			Type, Instructions string
			Criteria           json.RawMessage
		}
	}
	if err := decodeStrictly(body, &req); err != nil {
		return asking{}, err
	}
	if req.Model == "" || req.State == nil || len(req.Questions) == 0 {
		return asking{}, errors.New("want a model, a state and questions")
	}
	a := asking{evidence: *req.State, types: map[string]string{}}
	for id, q := range req.Questions {
		var (
			meanings struct{ True, False string }
			levels   []string
		)
		noul := q.Type == "noul" && (q.Criteria == nil || decodeStrictly(q.Criteria, &meanings) == nil)
		score := q.Type == "score" && decodeStrictly(q.Criteria, &levels) == nil && len(levels) >= 2
		if q.Instructions == "" || !noul && !score {
			return asking{}, fmt.Errorf("%s needs instructions, a known type and that type's criteria", id)
		}
		a.types[id] = q.Type
	}
	return a, nil
}

func decisionsReply(a asking, values map[string]float64) any {
	answers := object{}
	for id, questionType := range a.types {
		if value, ok := values[id]; ok {
			answers[id] = object{"type": questionType, questionType: value}
		}
	}
	return object{"model": Model, "answers": answers, "usage": object{"input_tokens": a.tokens}}
}
