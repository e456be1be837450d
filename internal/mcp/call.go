package mcp

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// object is a JSON object to write. fields is one that was read, with its values as they came.
type (
	object = map[string]any
	fields = map[string]json.RawMessage
)

const metaVersion = "io.modelcontextprotocol/protocolVersion" // Only requests of MCP 2026 have it.

// toolCall is what nod reads in a tools/call.
type toolCall struct {
	name    string
	args    fields
	rawArgs json.RawMessage
	hash    [sha256.Size]byte // Equal for the same call, however it is spelled.
	meta    fields
	asTask  bool

	// A repeat continues a call whose result asked for more input.
	isRepeat bool
	state    string

	gateID string // Its id at the gate, once it is allowed.
}

// readToolCall refuses what a server could read as another call than nod does.
func readToolCall(params json.RawMessage) (*toolCall, error) {
	if !utf8.Valid(params) {
		return nil, errors.New("the call is not valid UTF-8")
	}
	all, err := readFields(params)
	if err != nil {
		return nil, fmt.Errorf("params %w", err)
	}
	for key := range all {
		for _, known := range []string{"name", "arguments", "requestState", "inputResponses"} {
			if key != known && strings.EqualFold(key, known) {
				return nil, fmt.Errorf("params has a misspelled %q", known)
			}
		}
	}
	c := &toolCall{rawArgs: all["arguments"], asTask: isSet(all["task"])}
	if json.Unmarshal(all["name"], &c.name) != nil || c.name == "" {
		return nil, errors.New("the call names no tool")
	}
	if !isSet(c.rawArgs) {
		c.rawArgs = json.RawMessage("{}")
	}
	if c.args, err = readFields(c.rawArgs); err != nil {
		return nil, fmt.Errorf("arguments %w", err)
	}
	if isSet(all["requestState"]) && json.Unmarshal(all["requestState"], &c.state) != nil {
		return nil, errors.New("requestState must be a string")
	}
	c.isRepeat = c.state != "" || isSet(all["inputResponses"]) && string(all["inputResponses"]) != "{}"
	_ = json.Unmarshal(all["_meta"], &c.meta) // It may be missing, and the rest is the server's to judge.

	var args any
	decoder := json.NewDecoder(bytes.NewReader(c.rawArgs))
	decoder.UseNumber()
	if err := decoder.Decode(&args); err != nil {
		return nil, fmt.Errorf("arguments: %w", err)
	}
	c.hash = sha256.Sum256(encode([]any{c.name, args}))
	return c, nil
}

func isSet(value json.RawMessage) bool { return value != nil && string(value) != "null" }

// readFields refuses a key that is there twice. The gate does so for the values.
func readFields(raw json.RawMessage) (fields, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, errors.New("must be an object")
	}
	all := fields{}
	for decoder.More() {
		token, _ := decoder.Token() // The message as a whole was valid JSON.
		key, _ := token.(string)
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		if all[key] != nil {
			return nil, errors.New("has a key twice")
		}
		all[key] = value
	}
	return all, nil
}

// argsForGate has each value byte for byte as the server will get it.
func (c *toolCall) argsForGate() object {
	args := make(object, len(c.args))
	for key, value := range c.args {
		args[key] = value
	}
	return args
}

// result is a tool's result that holds only text.
func (c *toolCall) result(text string, failed bool) json.RawMessage {
	result := object{"content": []object{{"type": "text", "text": text}}, "isError": failed}
	if c.meta[metaVersion] != nil {
		result["resultType"] = "complete"
	}
	return encode(result)
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // Only plain data and valid JSON get here.
	return encoded
}
