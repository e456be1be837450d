package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nod/auto"
	"nod/auto/action"
	"nod/internal/agent/toolbox"
)

// builtIn returns the tools that come from no server.
func builtIn() []string { return append(action.FixedTools(), "ask_user", "compact_conversation") }

// idleRules describes each rule that names none of the tools, or an argument that none of them takes.
// unlisted are the servers whose tools are not known.
func idleRules(rules []auto.Rule, tools []toolbox.Tool, unlisted []string) (notes []string) {
	for i, rule := range rules {
		names := func(tool string) bool { return namesTool(rule, tool) }
		server, _, _ := strings.Cut(rule.Tool, ".")
		ofServer := func(name string) bool { return strings.EqualFold(name, server) || names(name+".tool") }
		if rule.Command != "" || slices.ContainsFunc(builtIn(), names) || slices.ContainsFunc(unlisted, ofServer) {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(tools), func(t toolbox.Tool) bool { return !names(t.FullName()) })
		if len(named) == 0 {
			notes = append(notes, fmt.Sprintf("rule %d names %s, which is no tool of these servers: "+
				"check its spelling (SERVER.TOOL), unless it is for another agent's tool", i+1, rule.Tool))
			continue
		}
		for _, argument := range slices.Sorted(maps.Keys(rule.Args)) {
			if !slices.ContainsFunc(named, func(t toolbox.Tool) bool { return takes(t, argument) }) {
				notes = append(notes, fmt.Sprintf("rule %d names the argument %s, which %s does not take: "+
					"check its spelling, and write a nested one as OUTER.INNER", i+1, argument, rule.Tool))
			}
		}
	}
	return notes
}

// namesTool ignores case for a rule that restricts, as the policy does.
func namesTool(rule auto.Rule, tool string) bool {
	glob := rule.Tool
	if rule.Action != "allow" {
		glob, tool = strings.ToLower(glob), strings.ToLower(tool)
	}
	return doublestar.MatchUnvalidated(glob, tool)
}

func takes(tool toolbox.Tool, argument string) bool {
	var root any
	return json.Unmarshal(tool.Schema, &root) != nil || schema{root}.reaches(root, argument, 0)
}

// schema is the JSON Schema of a tool's arguments.
type schema struct{ root any }

// maxSchemaDepth ends the search in a schema that refers to itself.
const maxSchemaDepth = 12

// reaches reports whether a dotted name may be found in a value that node describes.
func (s schema) reaches(node any, name string, depth int) bool {
	object, _ := node.(map[string]any)
	if object == nil || depth > maxSchemaDepth {
		return node == true
	}
	properties, listsProperties := object["properties"].(map[string]any)
	for property, inner := range properties {
		rest, nested := strings.CutPrefix(name, property+".")
		if property == name || nested && s.reaches(inner, rest, depth+1) {
			return true
		}
	}
	parts := s.partsOf(object)
	if slices.ContainsFunc(parts, func(part any) bool { return s.reaches(part, name, depth+1) }) {
		return true
	}
	if more, said := object["additionalProperties"]; said {
		return more != false
	}
	// An object that lists nothing may hold anything.
	mayBeObject := object["type"] == nil || strings.Contains(fmt.Sprint(object["type"]), "object")
	return mayBeObject && !listsProperties && len(parts) == 0
}

// partsOf returns the other schemas that describe the same value, or the items of a list.
func (s schema) partsOf(object map[string]any) (parts []any) {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		choices, _ := object[keyword].([]any)
		parts = append(parts, choices...)
	}
	if items, ok := object["items"]; ok {
		parts = append(parts, items)
	}
	if reference, ok := object["$ref"].(string); ok {
		target := s.root
		for _, step := range strings.Split(reference, "/")[1:] {
			within, _ := target.(map[string]any)
			target = within[step]
		}
		parts = append(parts, target)
	}
	return parts
}
