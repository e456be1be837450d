package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	yamltoken "github.com/goccy/go-yaml/token"

	"nod/internal/lazy"
)

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

// node is a value and where it was written. A scalar keeps its spelling, so that "off" is never
// false and "0123" never 83.
type node struct {
	at     place
	kind   kind
	text   string
	items  []node
	fields []field
}

type field struct {
	at    place
	key   string
	value node
}

// quoted matches the parts of the parser's messages that repeat the source.
var quoted = lazy.Regexp(` ?"(?:[^"\\]|\\.)*"`)

// parseYAML reads the one document in text.
func parseYAML(path, text string) (node, error) {
	tokens := lexer.Tokenize(text)
	if line := secondDocument(tokens); line != 0 {
		return node{}, place{file: path, line: line}.errorf(
			"a second YAML document starts here: remove the --- or ... above it")
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		// The parser's own text holds an excerpt of the file, which may show a secret.
		syntax, ok := errors.AsType[yaml.Error](err)
		if !ok || syntax.GetToken() == nil {
			return node{}, place{file: path}.errorf("this is not valid YAML")
		}
		at := place{file: path, line: syntax.GetToken().Position.Line}
		cause := quoted().ReplaceAllString(syntax.GetMessage(), "")
		if before, _, found := strings.Cut(text, "\u00a0"); found {
			cause += fmt.Sprintf(" (line %d has a no-break space: type a plain one)", strings.Count(before, "\n")+1)
		}
		return node{}, at.errorf("this is not valid YAML: %s", cause)
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return tree{path: path, anchors: map[string]node{}}.convert(doc.Body)
		}
	}
	return node{}, nil
}

// secondDocument returns the line at which one starts, or 0. It reads tokens because the parser
// silently drops whatever follows an empty document.
func secondDocument(tokens yamltoken.Tokens) int {
	started, ended, directiveLine := false, false, 0
	for _, t := range tokens {
		switch {
		case t.Type == yamltoken.CommentType || t.Position.Line == directiveLine:
		case t.Type == yamltoken.DirectiveType && !started:
			directiveLine = t.Position.Line
		case t.Type == yamltoken.DocumentHeaderType || t.Type == yamltoken.DocumentEndType:
			started, ended = true, started || t.Type == yamltoken.DocumentEndType
		case ended:
			return t.Position.Line
		default:
			started = true
		}
	}
	return 0
}

// tree turns the parser's syntax tree into nodes.
type tree struct {
	path    string
	anchors map[string]node
}

func (t tree) place(n ast.Node) place {
	return place{file: t.path, line: n.GetToken().Position.Line}
}

func (t tree) convert(source ast.Node) (node, error) {
	at := t.place(source)
	switch n := source.(type) {
	case *ast.NullNode:
		return node{at: at}, nil
	case *ast.StringNode:
		return node{at: at, kind: scalar, text: n.Value}, nil
	case *ast.LiteralNode:
		return node{at: at, kind: scalar, text: n.Value.Value}, nil
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		return node{at: at, kind: scalar, text: n.GetToken().Value}, nil
	case *ast.MappingNode:
		return t.mapping(at, n.Values)
	case *ast.SequenceNode:
		result := node{at: at, kind: list}
		for _, value := range n.Values {
			item, err := t.convert(value)
			if err != nil {
				return node{}, err
			}
			result.items = append(result.items, item)
		}
		return result, nil
	case *ast.AnchorNode:
		value, err := t.convert(n.Value)
		t.anchors[n.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		if value, ok := t.anchors[n.Value.GetToken().Value]; ok {
			return value, nil
		}
		return node{}, at.errorf("a value that starts with * must be in quotes, unless it names an anchor above")
	case *ast.TagNode:
		if n.Start.Value == "!!str" && n.Value != nil {
			return t.convert(n.Value)
		}
	}
	return node{}, at.errorf("YAML tags and complex keys are not supported: put a value that starts with ! or ? in quotes")
}

func (t tree) mapping(at place, pairs []*ast.MappingValueNode) (node, error) {
	result := node{at: at, kind: mapping}
	var merged []node
	lines := map[string]int{}
	for _, pair := range pairs {
		key, err := t.convert(pair.Key)
		if err != nil {
			return node{}, err
		}
		value, err := t.convert(pair.Value)
		if err != nil {
			return node{}, err
		}
		name := strings.TrimSpace(key.text)
		if first, ok := lines[name]; ok {
			return node{}, key.at.errorf("this key was already set on line %d", first)
		}
		lines[name] = key.at.line
		switch {
		case !pair.Key.IsMergeKey():
			result.fields = append(result.fields, field{at: key.at, key: name, value: value})
		case value.kind == list:
			merged = value.items
		default:
			merged = []node{value}
		}
	}
	for _, other := range merged {
		if other.kind != mapping {
			return node{}, at.errorf("<< must be followed by keys and values, or an alias of some")
		}
		for _, f := range other.fields {
			if !slices.ContainsFunc(result.fields, func(own field) bool { return own.key == f.key }) {
				result.fields = append(result.fields, f)
			}
		}
	}
	return result, nil
}
