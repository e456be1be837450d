package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"nod/auto/action"
	"nod/internal/config"
	"nod/internal/lazy"
)

const (
	maxBodyBytes = 4 << 20
	maxDepth     = 64
)

var errTooLarge = &failure{http.StatusRequestEntityTooLarge, "too_large", "the body is larger than 4 MiB"}

// fields names what a body may hold, each with where to put it. A null is the same as no field.
type fields map[string]any

// object is a JSON object, as it was written.
type object json.RawMessage

// decode reads the body as one strict JSON object. An empty body is {} unless a field is required.
func (r request) decode(into fields, required ...string) error {
	body, err := r.read()
	if err != nil {
		return err
	}
	var given map[string]json.RawMessage
	if len(bytes.TrimSpace(body)) > 0 {
		if given, err = parseObject(body); err != nil {
			return err
		}
	}
	return into.fill(given, "the body", required)
}

// decode reads an object that is part of a body, whose structure was checked with it.
func (o object) decode(into fields, required ...string) error {
	given, ok := splitObject(o)
	if !ok {
		return badRequest("it must be a JSON object")
	}
	return into.fill(given, "it", required)
}

func (into fields) fill(given map[string]json.RawMessage, subject string, required []string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		to, known := into[name]
		if !known {
			known := strings.Join(slices.Sorted(maps.Keys(into)), ", ")
			return badRequest("unknown field%s; the fields are %s", named(name), known)
		}
		if string(given[name]) == "null" {
			delete(given, name)
		} else if err := decodeField(given[name], to); err != nil {
			return badRequest("%s %s", name, err)
		}
	}
	for _, name := range required {
		if given[name] == nil {
			return badRequest("%s must be a JSON object with the field %s", subject, name)
		}
	}
	return nil
}

func (r request) read() ([]byte, error) {
	if r.ContentLength > maxBodyBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return nil, badRequest("the body did not arrive whole")
	case len(body) > maxBodyBytes:
		return nil, errTooLarge
	case !utf8.Valid(body):
		return nil, badRequest("the body is not valid UTF-8")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), nil
}

func parseObject(body []byte) (map[string]json.RawMessage, error) {
	if given, ok := splitObject(body); ok {
		return given, nil
	}
	if err := checkStructure(body); err != nil {
		return nil, err
	}
	err := json.Unmarshal(body, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if syntax.Offset > 0 && json.Valid(body[:syntax.Offset-1]) {
			return nil, badRequest("the body has trailing data after its JSON, at byte %d", syntax.Offset)
		}
		return nil, badRequest("the body is not valid JSON: %s, at byte %d", syntax, syntax.Offset)
	}
	return nil, badRequest("the body must be a JSON object")
}

// splitObject returns the members of a body as parts of it, if it is one object with nothing wrong.
func splitObject(body []byte) (given map[string]json.RawMessage, ok bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	given = map[string]json.RawMessage{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return given, err == nil && len(bytes.Trim(body[decoder.InputOffset():], " \t\r\n")) == 0
		}
		name, start := token.String(), decoder.InputOffset()
		for inside := true; inside; inside = decoder.StackDepth() > 1 {
			if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() > maxDepth {
				return nil, false
			}
		}
		given[name] = bytes.TrimLeft(body[start:decoder.InputOffset()], ": \t\r\n")
	}
}

// checkStructure names what encoding/json lets through: deep nesting, and a key that is there
// twice, which two readers may read differently. It leaves syntax errors to that package.
func checkStructure(body []byte) error {
	var open []map[string]bool // The keys of each open object or array.
	var lastString []byte
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '{', '[':
			if open = append(open, nil); len(open) > maxDepth {
				return badRequest("the JSON is nested more than %d deep", maxDepth)
			}
		case '}', ']':
			open = open[:max(len(open)-1, 0)]
		case '"':
			start := i
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
			lastString = body[start:min(i+1, len(body))]
		case ':':
			var key string
			if len(open) == 0 || json.Unmarshal(lastString, &key) != nil {
				return nil
			}
			keys := &open[len(open)-1]
			if (*keys)[key] {
				return badRequest("the JSON has a duplicate key%s, at byte %d", named(key), i)
			}
			if *keys == nil {
				*keys = map[string]bool{}
			}
			(*keys)[key], lastString = true, nil
		}
	}
	return nil
}

// decodeField's error continues a sentence that starts with the field's name.
func decodeField(raw json.RawMessage, to any) error {
	want := "a string"
	switch to := to.(type) {
	case *object:
		if raw[0] != '{' {
			return errors.New("must be a JSON object")
		}
		*to = object(raw)
		return nil
	case **time.Duration:
		*to = new(time.Duration)
		return decodeField(raw, *to)
	case *time.Duration:
		var text string
		if json.Unmarshal(raw, &text) != nil {
			return errors.New(`must be a string with a unit, such as "90s"`)
		}
		var err error
		*to, err = config.ParsePositiveDuration(text)
		return err
	case *bool:
		want = "true or false"
	case **action.AgentFolders:
		*to = new(action.AgentFolders)
		if raw[0] != '{' {
			return errors.New("must be a JSON object")
		}
		return object(raw).decode(agentFolderFields(*to))
	case *[]string, **[]string:
		want = "a list of strings"
	case *[]json.RawMessage:
		want = "a list"
	case *map[string]string:
		want = "an object whose values are strings"
	}
	if json.Unmarshal(raw, to) != nil {
		return fmt.Errorf("must be %s", want)
	}
	return nil
}

var nameLike = lazy.Regexp(`^[\pL_][\pL_. -]{0,31}\d{0,2}$`)

// named quotes a key for an error, unless it could be a secret or is too long to help.
func named(key string) string {
	if !nameLike().MatchString(key) {
		return ""
	}
	return fmt.Sprintf(" %q", key)
}
