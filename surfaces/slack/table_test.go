package slack

import (
	"encoding/json"
	"slices"
	"testing"

	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
)

func TestAPastedTableAndAnAppsPreviewAreContent(t *testing.T) {
	const table = `{"type":"table","rows":[
		[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[
			{"type":"text","text":"In"},{"type":"text","text":"voice","style":{"bold":true}}]}]},
		 {"type":"raw_text","text":"Sum"}],
		[{"type":"rich_text","elements":[{"type":"link","url":"https://example.com/1"}]},
		 {"type":"raw_number","value":1200000}],
		[null,{"type":"raw_text","text":"a\nb"}]]}`
	pasted := surfaces.File{Name: "table", Text: "Invoice | Sum\nhttps://example.com/1 | 1200000\n | a b"}
	s := newScene(t)
	s.start()
	for _, c := range []struct {
		field, value string
		want         surfaces.File
	}{
		{"attachments", `[{"fallback":"[no preview available]","blocks":[` + table + `]}]`, pasted},
		{"blocks", `[` + table + `]`, pasted},
		{
			"attachments",
			`[{"fallback":"[no preview available]","app_unfurl_url":"https://example.com",
				"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"A ticket"}}]}]`,
			surfaces.File{Name: "preview of https://example.com", Text: "A ticket"},
		},
	} {
		s.sl.Chat(home).Send(owner, "read it", fakeslack.With(c.field, json.RawMessage(c.value)))
		if m := next(t, s.messages); m.Text != "read it" || m.Relayed || !slices.Equal(m.Files, []surfaces.File{c.want}) {
			t.Errorf("%s: got %+v", c.field, m)
		}
	}
}
