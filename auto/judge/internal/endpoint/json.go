package endpoint

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nod/auto/judge"
)

// Malformed wraps judge.ErrMalformed. why never quotes the reply.
func Malformed(why string) error { return fmt.Errorf("%w: %s", judge.ErrMalformed, why) }

// Encode writes v without HTML escapes, so that a model reads && and > as they were written.
func Encode(v any) ([]byte, error) {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fmt.Errorf("%w: the call's arguments are not JSON", judge.ErrRejected)
	}
	return data, nil
}

// CheckJSON refuses what is not one JSON value, or repeats a key: a decoder would keep the last.
func CheckJSON(data jsontext.Value) error {
	switch {
	case data.IsValid():
		return nil
	case data.IsValid(jsontext.AllowDuplicateNames(true)):
		return Malformed("it repeats a key")
	}
	return Malformed("it is not JSON")
}

// Values reads the answer to every question from the JSON that answer returns for it. Only a number
// in the question's range is an answer.
func Values(questions []judge.Question, answer func(judge.Question) jsontext.Value) (map[string]float64, error) {
	values := make(map[string]float64, len(questions))
	for _, q := range questions {
		v, err := strconv.ParseFloat(string(answer(q)), 64)
		if err != nil {
			return nil, Malformed("it has no number for " + q.ID)
		}
		values[q.ID] = v
	}
	if err := (judge.Request{Questions: questions}).Check(judge.Answers{Values: values}); err != nil {
		return nil, err
	}
	return values, nil
}

var modelName = regexp.MustCompile(`^[\w./:@+-]+$`)

// Model returns the model that a reply names if that is safe to record, or else the one asked for.
func Model(named, asked, key string) string {
	if len(named) > 128 || !modelName.MatchString(named) || key != "" && strings.Contains(named, key) {
		return asked
	}
	return named
}
