package doctor

import (
	"strings"
	"testing"

	"nod/auto"
	"nod/internal/agent/toolbox"
)

func TestARuleThatNamesNothingIsNoted(t *testing.T) {
	tools := []toolbox.Tool{
		{Server: "files", Name: "delete", Schema: []byte(`{"type": "object", "properties": {"path": {"type": "string"}}}`)},
		{Server: "mail", Name: "send", Schema: []byte(`{"type": "object", "$defs": {
			"Person": {"properties": {"address": {"type": "string"}, "deputy": {"$ref": "#/$defs/Person"}}}, "Loop": {"$ref": "#/$defs/Loop"}},
			"properties": {"a.b": {"type": "string"}, "headers": {"type": "object"}, "loop": {"$ref": "#/$defs/Loop"},
			"to": {"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/$defs/Person"}}]}}}`)},
	}
	for _, c := range []struct{ action, tool, argument, note string }{
		{"deny", "files.delete", "path", ""},
		{"deny", "Files.*", "", ""},
		{"deny", "*", "command", ""},
		{"deny", "edit", "path", ""},
		{"deny", "broken.anything", "x", ""},
		{"deny", "mail.send", "to.address", ""},
		{"deny", "mail.send", "to.deputy.address", ""},
		{"deny", "mail.send", "headers.From", ""},
		{"deny", "mail.send", "a.b", ""},
		{"allow", "Files.delete", "", "no tool"},
		{"deny", "files.delete_file", "", "no tool"},
		{"deny", "file.*", "", "no tool"},
		{"ask", "delete", "", "no tool"},
		{"deny", "files.*", "file", "argument file"},
		{"deny", "files.delete", "path.name", "argument path.name"},
		{"deny", "mail.send", "address", "argument address"},
		{"deny", "mail.send", "to.adress", "argument to.adress"},
		{"deny", "mail.send", "loop.x", "argument loop.x"},
	} {
		rule := auto.Rule{Tool: c.tool, Action: c.action}
		if c.argument != "" {
			rule.Args = map[string]string{c.argument: "*"}
		}
		got := strings.Join(idleRules([]auto.Rule{rule}, tools, []string{"broken"}), "\n")
		if (got == "") != (c.note == "") || !strings.Contains(got, c.note) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
