package telegram

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"nod/internal/testkit/faketelegram"
	"nod/internal/testkit/testchat"
)

// spec is the machine-readable description of the Bot API.
type spec struct {
	Methods, Types map[string]struct{ Fields []field }
}

type field struct {
	Name     string
	Types    []string
	Required bool
}

func TestWhatIsSentFitsTheBotAPISpec(t *testing.T) {
	raw, err := os.ReadFile("../../../shared/reference/specs/telegram-bot-api.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the Bot API's spec is not beside this checkout")
	}
	var api spec
	if err := errors.Join(err, json.Unmarshal(raw, &api)); err != nil {
		t.Fatal(err)
	}

	const name = "telegram:-100200:2493"
	s := newScene(t)
	topic := s.tg.Chat(name)
	stop := s.start()
	card := approval("ls")
	card.Quiet = true
	posted := s.post(name, card)
	s.tg.Click(owner, topic.WaitButton("Deny"), "Deny")
	s.edit(name, posted.ID, approval("pwd"))
	s.edit(name, posted.ID, note("Denied"))
	s.tg.WaitHandled()
	stop()
	s.tg.WaitRequests("getUpdates", 2)

	seen := map[string]bool{}
	for _, r := range append(s.tg.Requests(""), goldenRequests(t)...) {
		method, known := api.Methods[r.Method]
		params := object{}
		for name := range r.Params {
			var value any
			isText := slices.ContainsFunc(method.Fields, func(f field) bool { return f.Name == name && f.Types[0] == "String" })
			if isText || json.Unmarshal([]byte(r.Params.Get(name)), &value) != nil {
				value = r.Params.Get(name)
			}
			params[name] = value
		}
		if err := api.checkFields(method.Fields, params); err != nil || !known || r.Error != "" {
			t.Errorf("%+v: known %t, %v", r, known, err)
		}
		seen[r.Method] = true
	}
	if len(seen) != 6 {
		t.Errorf("checked only %v", seen)
	}
}

// goldenRequests reads every kind of card as it is sent.
func goldenRequests(t *testing.T) (requests []faketelegram.Request) {
	for kind, method := range map[string]string{"post": "sendMessage", "edit": "editMessageText"} {
		for _, body := range testchat.Golden(t, "../testdata/telegram", kind) {
			var fields object
			if err := json.Unmarshal(body, &fields); err != nil {
				t.Fatal(err)
			}
			r := faketelegram.Request{Method: method, Params: url.Values{}}
			for name, value := range fields {
				text, isText := value.(string)
				if !isText {
					text = encode(value)
				}
				r.Params.Set(name, text)
			}
			requests = append(requests, r)
		}
	}
	return requests
}

func (api spec) checkFields(fields []field, values object) error {
	for name := range values {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.Name == name }) {
			return fmt.Errorf("unknown field %s", name)
		}
	}
	for _, f := range fields {
		value, given := values[f.Name]
		if (given || f.Required) && !slices.ContainsFunc(f.Types, func(kind string) bool { return api.is(kind, value) }) {
			return fmt.Errorf("%s is %v, want %v", f.Name, value, f.Types)
		}
	}
	return nil
}

func (api spec) is(kind string, value any) bool {
	switch v := value.(type) {
	case string:
		return kind == "String"
	case bool:
		return kind == "Boolean"
	case float64:
		return kind == "Integer"
	case []any:
		element, ok := strings.CutPrefix(kind, "Array of ")
		return ok && !slices.ContainsFunc(v, func(item any) bool { return !api.is(element, item) })
	case object:
		described, ok := api.Types[kind]
		return ok && api.checkFields(described.Fields, v) == nil
	}
	return false
}
