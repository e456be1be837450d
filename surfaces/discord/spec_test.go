package discord

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"nod/internal/testkit/fakediscord"
	"nod/internal/testkit/testchat"
)

func TestWhatIsSentFitsTheOpenAPISpec(t *testing.T) {
	raw, err := os.ReadFile("../../../shared/reference/specs/discord-openapi.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("Discord's spec is not beside this checkout")
	}
	spec, parseErr := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err := errors.Join(err, parseErr); err != nil {
		t.Fatal(err)
	}
	// Discord ignores a field that it does not know, so a misspelt one would go unnoticed.
	for _, schema := range spec.(object)["components"].(object)["schemas"].(object) {
		if schema := schema.(object); schema["properties"] != nil {
			schema["additionalProperties"] = false
		}
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:spec", spec); err != nil {
		t.Fatal(err)
	}

	s := newScene(t)
	s.dc.Fail(fakediscord.GetGateway, 1, fakediscord.Failure{Code: 404})
	card := approval("ls")
	card.Quiet, card.Buttons = true, append(card.Buttons, buttons(2, 2, 2, 2, 2)...)
	posted := s.post(homeChat, card)
	id := fmt.Sprint(posted.ID)
	_, err = s.Earlier(t.Context(), homeChat, id, 5)
	stop := s.start()
	s.dc.Click(owner, posted, "Deny")
	stop()
	if err := errors.Join(err, s.Typing(t.Context(), homeChat), s.Edit(t.Context(), homeChat, id, card), s.Edit(t.Context(), homeChat, id, note("Denied"))); err != nil {
		t.Fatal(err)
	}

	// Every kind of card, as it is sent to the same routes.
	golden := map[string][]fakediscord.Request{}
	for kind, method := range map[string]string{"post": fakediscord.PostMessage, "edit": fakediscord.EditMessage} {
		for _, body := range testchat.Golden(t, "../testdata/discord", kind) {
			golden[method] = append(golden[method], fakediscord.Request{Method: method, URL: s.dc.Requests(method)[0].URL, Body: body})
		}
	}

	checked := map[string]bool{}
	for path, item := range spec.(object)["paths"].(object) {
		for verb, operation := range item.(object) {
			operation, _ := operation.(object)
			method := fmt.Sprint(operation["operationId"])
			for _, r := range append(s.dc.Requests(method), golden[method]...) {
				checked[r.Method] = true
				if err := checkRequest(compiler, path, verb, operation, r); err != nil {
					t.Errorf("%s %s: %v", r.URL, r.Body, err)
				}
			}
		}
	}
	for _, r := range s.dc.Requests("") {
		if !checked[r.Method] && r.Method != fakediscord.Connect && r.Method != fakediscord.Identify {
			t.Errorf("%s is not in the spec", r.Method)
		}
	}
	if len(checked) != 11 {
		t.Errorf("checked only %v", checked)
	}
}

func checkRequest(compiler *jsonschema.Compiler, path, verb string, operation object, r fakediscord.Request) error {
	u, err := url.Parse(r.URL)
	if err != nil {
		return err
	}
	pattern := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, `[^/]+`)
	if !regexp.MustCompile(`^/api/v\d+` + pattern + `$`).MatchString(u.Path) {
		return fmt.Errorf("the path is not %s", path)
	}
	parameters, _ := operation["parameters"].([]any)
	for name := range u.Query() {
		if !slices.ContainsFunc(parameters, func(p any) bool { return p.(object)["name"] == name }) {
			return fmt.Errorf("unknown parameter %s", name)
		}
	}
	if operation["requestBody"] == nil && len(r.Body) == 0 {
		return nil
	}
	pointer := url.PathEscape(strings.ReplaceAll(path, "/", "~1"))
	schema, err := compiler.Compile("urn:spec#/paths/" + pointer + "/" + verb + "/requestBody/content/application~1json/schema")
	if err != nil {
		return err
	}
	body, err := jsonschema.UnmarshalJSON(bytes.NewReader(r.Body))
	if err != nil {
		return err
	}
	return schema.Validate(body)
}
