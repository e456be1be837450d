package fakeslack

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

// call returns Slack's error, if any. Fields come in pairs.
func call(t *testing.T, s *Server, method string, fields ...string) string {
	t.Helper()
	form := url.Values{"token": {s.BotToken}, "channel": {"C200"}, "text": {"hello"}}
	for pair := range slices.Chunk(fields, 2) {
		form.Set(pair[0], pair[1])
	}
	response, err := http.PostForm(s.URL+"/"+method, form)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Error string }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		t.Fatal(err)
	}
	return answer.Error
}

func section(kind, text string) object {
	return object{"type": "section", "text": object{"type": kind, "text": text}}
}

func rich(elements ...object) object {
	return object{"type": "rich_text", "elements": []object{{"type": "rich_text_section", "elements": elements}}}
}

func row(buttons ...object) object { return object{"type": "actions", "elements": buttons} }

func button(label string, changes object) object {
	return with(object{"type": "button", "text": object{"type": "plain_text", "text": label}}, changes)
}

func TestBlocksAreChecked(t *testing.T) {
	s := New(t)
	s.Chat("slack:C200")
	x := func(n int) string { return strings.Repeat("x", n) }
	const invalid = "invalid_blocks"
	for name, c := range map[string]struct {
		blocks []object
		want   string
	}{
		"at the limits":    {[]object{section("plain_text", x(3000)), row(slices.Repeat([]object{button(x(75), nil)}, 25)...)}, ""},
		"long section":     {[]object{section("plain_text", x(3001))}, invalid},
		"empty text":       {[]object{rich(object{"type": "text", "text": ""})}, invalid},
		"no elements":      {[]object{row()}, invalid},
		"26 buttons":       {[]object{row(slices.Repeat([]object{button("x", nil)}, 26)...)}, invalid},
		"long label":       {[]object{row(button(x(76), nil))}, invalid},
		"long value":       {[]object{row(button("x", object{"value": x(2001)}))}, invalid},
		"markup in label":  {[]object{row(button("x", object{"text": object{"type": "mrkdwn", "text": "x"}}))}, invalid},
		"same action id":   {[]object{row(button("a", object{"action_id": "1"}), button("b", object{"action_id": "1"}))}, invalid},
		"unknown field":    {[]object{row(button("x", object{"size": 1}))}, invalid},
		"51 blocks":        {slices.Repeat([]object{section("plain_text", "x")}, 51), invalid},
		"too much, in all": {slices.Repeat([]object{section("plain_text", x(3000))}, 5), "msg_blocks_too_long"},
	} {
		if got := call(t, s, "chat.postMessage", "blocks", encode(c.blocks)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRequestsAreChecked(t *testing.T) {
	s := New(t)
	s.Chat("slack:U1001")
	theirs := s.Chat("slack:C200").Send("U1001", "mine").MessageID
	call(t, s, "chat.postMessage")
	ours := s.Chat("slack:C200").Wait("hello").ID
	s.RemoveScope("users:read")
	for _, c := range [][]string{
		{"not_authed", "auth.test", "token", ""},
		{"invalid_auth", "auth.test", "token", "other"},
		{"not_allowed_token_type", "chat.postMessage", "token", s.AppToken},
		{"not_allowed_token_type", "apps.connections.open"},
		{"missing_scope", "users.getPresence", "user", "U1001"},
		{"channel_not_found", "chat.postMessage", "channel", "C404"},
		{"no_text", "chat.postMessage", "text", ""},
		{"channel_not_found", "chat.update", "channel", "U1001", "ts", ours},
		{"message_not_found", "chat.update", "ts", "1.000001"},
		{"cant_update_message", "chat.update", "ts", theirs},
		{"msg_too_long", "chat.update", "ts", ours, "text", strings.Repeat("é", 2001)},
		{"user_not_found", "conversations.open", "users", "U404"},
		{"user_not_in_channel", "chat.postEphemeral", "user", "U404"},
		{"invalid_trigger_id", "views.open", "trigger_id", "none"},
	} {
		if got := call(t, s, c[1], c[2:]...); got != c[0] {
			t.Errorf("%s with %.20q: got %q, want %q", c[1], c[2:], got, c[0])
		}
	}
}

func TestPingsAndUnfurlsAreSeen(t *testing.T) {
	s := New(t)
	channel := s.Chat("slack:C200")
	const loud = "<!channel> @here https://example.com"
	for _, c := range []struct {
		fields         []string
		pings, unfurls int
	}{
		{[]string{"text", loud}, 2, 1},
		{[]string{"text", loud, "unfurl_links", "false", "unfurl_media", "false"}, 2, 0},
		{[]string{"blocks", encode([]object{section("mrkdwn", loud)})}, 2, 1},
		{[]string{"blocks", encode([]object{rich(object{"type": "broadcast", "range": "here"}, object{"type": "link", "url": "https://example.com"})})}, 1, 1},
		{[]string{"blocks", encode([]object{section("plain_text", loud), rich(object{"type": "text", "text": loud})})}, 0, 0},
	} {
		refusal := call(t, s, "chat.postMessage", c.fields...)
		if m := channel.Wait(""); refusal != "" || len(m.Pings) != c.pings || len(m.Unfurls) != c.unfurls {
			t.Errorf("%v: %s pings %v, unfurls %v", c.fields, refusal, m.Pings, m.Unfurls)
		}
	}
}

func TestScopesAndEventsAreTheManifests(t *testing.T) {
	text, err := os.ReadFile("../../../deploy/slack-manifest.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		"$.oauth_config.scopes.bot":                 Scopes,
		"$.settings.event_subscriptions.bot_events": {"message.im", "message.channels", "message.groups", "app_uninstalled", "tokens_revoked"},
	} {
		var got []string
		query, err := yaml.PathString(path)
		if err == nil {
			err = query.Read(strings.NewReader(string(text)), &got)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v: %v", path, got, want, err)
		}
	}
}
