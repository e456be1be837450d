package model

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// MaxTools is how many tools OpenAI takes in one request.
const MaxTools = 128

var combinators = []string{"allOf", "anyOf", "oneOf"}

// Flatten returns a tool's schema as one object with the properties of all its branches. Providers
// refuse a whole request over one schema with a combinator, enum or not at its top, or with an array
// that has no items. The result allows more than the schema did, which is safe: the tool's server still
// checks the arguments.
func Flatten(schema json.RawMessage) json.RawMessage {
	var root object
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	if decoder.Decode(&root) != nil {
		return schema
	}
	if addItems(root) {
		schema, _ = json.Marshal(root) // It came from JSON.
	}
	refused := slices.Concat(combinators, []string{"enum", "not", "$ref"})
	flat := maps.Clone(root)
	maps.DeleteFunc(flat, func(keyword string, _ any) bool { return slices.Contains(refused, keyword) })
	if len(flat) == len(root) {
		return schema
	}
	merged := shapeOf(root, root, map[string]bool{})
	flat["type"], flat["properties"] = "object", merged.properties
	if len(merged.required) > 0 {
		flat["required"] = slices.Compact(slices.Sorted(slices.Values(merged.required)))
	}
	return keepingReferences(flat, root)
}

// addItems lets each array that does not describe its items have any, and reports whether there was one.
func addItems(value any) (added bool) {
	schema, _ := value.(object)
	types, _ := schema["type"].([]any)
	if isArray := schema["type"] == "array" || slices.Contains(types, "array"); isArray && schema["items"] == nil {
		schema["items"], added = object{}, true
	}
	for _, inner := range subschemas(schema) {
		added = addItems(inner) || added
	}
	return added
}

func subschemas(schema object) (all []any) {
	for keyword, value := range schema {
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions":
			named, _ := value.(object)
			all = slices.AppendSeq(all, maps.Values(named))
		case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf":
			if list, ok := value.([]any); ok {
				all = append(all, list...)
			} else {
				all = append(all, value)
			}
		}
	}
	return all
}

// shape is what a schema says of an object's fields.
type shape struct {
	properties object
	required   []string
}

// shapeOf follows each reference once, so that one which leads back to itself ends.
func shapeOf(value any, root object, followed map[string]bool) shape {
	schema, _ := value.(object)
	s := shape{properties: object{}}
	own, _ := schema["properties"].(object)
	maps.Copy(s.properties, own)
	required, _ := schema["required"].([]any)
	for _, item := range required {
		if name, ok := item.(string); ok {
			s.required = append(s.required, name)
		}
	}
	if reference, ok := schema["$ref"].(string); ok && !followed[reference] {
		followed[reference] = true
		s.add(shapeOf(resolve(reference, root), root, followed))
	}
	for _, keyword := range combinators {
		branches, _ := schema[keyword].([]any)
		var all shape
		for i, branch := range branches {
			next := shapeOf(branch, root, followed)
			if i > 0 && keyword != "allOf" {
				all.required = shared(all.required, next.required)
				next.required = nil
			}
			all.add(next)
		}
		s.add(all)
	}
	return s
}

func shared(a, b []string) []string {
	return slices.DeleteFunc(a, func(name string) bool { return !slices.Contains(b, name) })
}

// add lets a property that two shapes describe differently be either.
func (s *shape) add(other shape) {
	if s.properties == nil {
		s.properties = object{}
	}
	s.required = append(s.required, other.required...)
	for name, schema := range other.properties {
		s.properties[name] = either(s.properties[name], schema)
	}
}

func either(known, next any) any {
	if known == nil {
		return next
	}
	options := []any{known}
	if schema, _ := known.(object); len(schema) == 1 && schema["anyOf"] != nil {
		options, _ = schema["anyOf"].([]any)
	}
	if slices.ContainsFunc(options, func(option any) bool { return reflect.DeepEqual(option, next) }) {
		return known
	}
	return object{"anyOf": append(slices.Clone(options), next)}
}

func resolve(reference string, root object) (found any) {
	found = root
	for name := range strings.SplitSeq(strings.TrimPrefix(reference, "#/"), "/") {
		parent, _ := found.(object)
		found = parent[name]
	}
	return found
}

// keepingReferences encodes flat. Branches that it still refers to go among its definitions.
func keepingReferences(flat, root object) json.RawMessage {
	const home = "branches"
	encoded, _ := json.Marshal(flat) // It came from JSON.
	branches := object{}
	var moves []string
	for _, keyword := range combinators {
		if prefix := `"#/` + keyword + "/"; bytes.Contains(encoded, []byte(prefix)) {
			branches[keyword] = root[keyword]
			moves = append(moves, prefix, `"#/$defs/`+home+"/"+keyword+"/")
		}
	}
	if moves == nil {
		return encoded
	}
	definitions := object{home: branches}
	own, _ := flat["$defs"].(object)
	maps.Copy(definitions, own)
	flat["$defs"] = definitions
	encoded, _ = json.Marshal(flat)
	return json.RawMessage(strings.NewReplacer(moves...).Replace(string(encoded)))
}
