package endpoint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"nod/auto"
)

// Malformed wraps auto.ErrMalformed. why never quotes the reply.
func Malformed(why string) error { return fmt.Errorf("%w: %s", auto.ErrMalformed, why) }

// Encode writes v without HTML escapes, so that a model reads && and > as they were written.
func Encode(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if enc.Encode(v) != nil {
		return nil, fmt.Errorf("%w: the call's arguments are not JSON", auto.ErrRejected)
	}
	return bytes.TrimSpace(b.Bytes()), nil
}

// CheckJSON refuses what is not one JSON value, or repeats a key: a decoder would keep the last.
func CheckJSON(data []byte) error {
	if !json.Valid(data) {
		return Malformed("it is not JSON")
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if !uniqueKeys(dec) {
		return Malformed("it repeats a key")
	}
	return nil
}

// uniqueKeys reads one value.
func uniqueKeys(dec *json.Decoder) bool {
	open, err := dec.Token()
	if _, nested := open.(json.Delim); !nested {
		return err == nil
	}
	seen := map[json.Token]bool{}
	for dec.More() {
		if open == json.Delim('{') {
			key, err := dec.Token()
			if err != nil || seen[key] {
				return false
			}
			seen[key] = true
		}
		if !uniqueKeys(dec) {
			return false
		}
	}
	_, err = dec.Token()
	return err == nil
}

// Values reads the answer to every question from the JSON that answer returns for it. Only a number
// in the question's range is an answer.
func Values(questions []auto.Question, answer func(auto.Question) json.RawMessage) (map[string]float64, error) {
	values := make(map[string]float64, len(questions))
	for _, q := range questions {
		v, err := strconv.ParseFloat(string(answer(q)), 64)
		if err != nil {
			return nil, Malformed("it has no number for " + q.ID)
		}
		values[q.ID] = v
	}
	if err := (auto.Request{Questions: questions}).Check(auto.Answers{Values: values}); err != nil {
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
