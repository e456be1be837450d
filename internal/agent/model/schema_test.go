package model

import (
	"strings"
	"testing"
)

func TestASchemaBecomesOneObject(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object", "properties":{"b":{"anyOf":[{},{}]},"a":{}}}`:                                                              `{"type":"object", "properties":{"b":{"anyOf":[{},{}]},"a":{}}}`,
		`{"anyOf":[{"properties":{"id":{},"a":{}},"required":["id","a"]},{"properties":{"id":{},"b":{}},"required":["b","id"]}]}`:     `{"properties":{"a":{},"b":{},"id":{}},"required":["id"],"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1}}},{"properties":{"k":{"const":2}}},{"properties":{"k":{"const":3}}}]}`:              `{"properties":{"k":{"anyOf":[{"const":1},{"const":2},{"const":3}]}},"type":"object"}`,
		`{"required":["c"],"allOf":[{"$ref":"#/$defs/a"},{"required":["b"]}],"$defs":{"a":{"properties":{"a":{}},"required":["a"]}}}`: `{"$defs":{"a":{"properties":{"a":{}},"required":["a"]}},"properties":{"a":{}},"required":["a","b","c"],"type":"object"}`,
		`{"properties":{"n":{"maximum":9007199254740993}},"not":{"required":["n"]},"enum":[{}]}`:                                      `{"properties":{"n":{"maximum":9007199254740993}},"type":"object"}`,
		`{"anyOf":[{"properties":{"b":{"$ref":"#/anyOf/0/properties/b"}}}]}`:                                                          `{"$defs":{"branches":{"anyOf":[{"properties":{"b":{"$ref":"#/$defs/branches/anyOf/0/properties/b"}}}]}},"properties":{"b":{"$ref":"#/$defs/branches/anyOf/0/properties/b"}},"type":"object"}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}},"anyOf":[true,7],"oneOf":"x"}`:                                        `{"$defs":{"a":{"$ref":"#/$defs/a"}},"properties":{},"type":"object"}`,
	} {
		if got := string(Flatten([]byte(schema))); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", schema, got, want)
		}
	}
}

func TestASchemaThatRefersToItselfManyTimesIsFlattened(t *testing.T) {
	branches := strings.Repeat(`{"$ref":"#/$defs/a"},`, 2000) + `{"properties":{"x":{}}}`
	got := string(Flatten([]byte(`{"$ref":"#/$defs/a","$defs":{"a":{"anyOf":[` + branches + `]}}}`)))
	if !strings.HasSuffix(got, `"properties":{"x":{}},"type":"object"}`) {
		t.Errorf("it ends in %s", got[len(got)-80:])
	}
}

func TestEveryArraySaysWhatItsItemsAre(t *testing.T) {
	const lacking, whole = `{"type":"array"}`, `{"items":{},"type":"array"}`
	for _, schema := range []string{
		`{"properties":{"default":@}}`,
		`{"properties":{"a":{"anyOf":[@,{"type":"null"}]}}}`,
		`{"properties":{"a":{"default":{"type":"array"},"items":@,"type":"array"}}}`,
		`{"$defs":{"a":{"additionalProperties":@}}}`,
	} {
		got := string(Flatten([]byte(strings.ReplaceAll(schema, "@", lacking))))
		if want := strings.ReplaceAll(schema, "@", whole); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	got := string(Flatten([]byte(`{"anyOf":[{"properties":{"a":{"type":["array","null"]}}}]}`)))
	if got != `{"properties":{"a":{"items":{},"type":["array","null"]}},"type":"object"}` {
		t.Errorf("got %s", got)
	}
}
