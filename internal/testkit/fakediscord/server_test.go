package fakediscord_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"nod/internal/testkit/fakediscord"
)

// post returns Discord's error code, or zero.
func post(t *testing.T, dc *fakediscord.Server, path, body string) int {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, dc.URL+"/api/v9"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header = http.Header{"Authorization": {"Bot " + dc.Token}, "User-Agent": {"DiscordBot (test, 1)"}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Code int }
	if response.StatusCode >= 400 && (json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Code == 0) {
		return response.StatusCode
	}
	return answer.Code
}

type frame struct {
	T string
	D struct {
		ID, Token, Content string
		SessionID          string `json:"session_id"`
	}
}

// connect sends one frame after Hello.
func connect(t *testing.T, dc *fakediscord.Server, op int, fields string) *websocket.Conn {
	t.Helper()
	conn, _, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(dc.URL, "http")+"/gateway?v=9&encoding=json", nil) //nolint:bodyclose // It needs no closing.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	read(t, conn)
	if err := conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `{"op":%d,"d":{"token":%q,"properties":{},%s}}`, op, dc.Token, fields)); err != nil {
		t.Fatal(err)
	}
	return conn
}

func read(t *testing.T, conn *websocket.Conn) (f frame) {
	t.Helper()
	if err := conn.ReadJSON(&f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRejectsWhatDiscordRejects(t *testing.T) {
	dc := fakediscord.New(t)
	dc.Channel("discord:2")
	rows := func(n, width int, label string, unique bool) string {
		var all []string
		for i := range n {
			var row []string
			for j := range width {
				row = append(row, fmt.Sprintf(`{"type":2,"style":1,"label":%q,"custom_id":"x%s"}`, label, map[bool]string{true: fmt.Sprint(i, j)}[unique]))
			}
			all = append(all, `{"type":1,"components":[`+strings.Join(row, ",")+`]}`)
		}
		return `{"components":[` + strings.Join(all, ",") + `]}`
	}
	for body, want := range map[string]int{
		`{"content":"` + strings.Repeat("😀", 2000) + `"}`:           0,
		`{"content":"` + strings.Repeat("a", 2001) + `"}`:           50035,
		`{"content":"a","nonce":"` + strings.Repeat("n", 26) + `"}`: 50035,
		`{"content":"a","flags":64}`:                                50035,
		`{"content":" "}`:                                           50006,
		`{"content":`:                                               50109,
		rows(5, 5, strings.Repeat("a", 80), true):                   0,
		rows(1, 1, strings.Repeat("a", 81), true):                   50035,
		rows(6, 1, "a", true):                                       50035,
		rows(1, 6, "a", true):                                       50035,
		rows(1, 0, "a", true):                                       50035,
		rows(1, 2, "a", false):                                      50035,
	} {
		if got := post(t, dc, "/channels/2/messages", body); got != want {
			t.Errorf("%.90s: got %d, want %d", body, got, want)
		}
	}
	dc.Chat("discord:1")
	if got := post(t, dc, "/channels/1/messages", `{"content":"a"}`); got != 10003 {
		t.Errorf("a user's id as a channel: %d", got)
	}
	dc.Limit(1, time.Hour)
	if a, b := post(t, dc, "/channels/2/messages", `{"content":"a"}`), post(t, dc, "/channels/2/messages", `{"content":"a"}`); a != 0 || b != 429 {
		t.Errorf("with a limit of one: %d, %d", a, b)
	}
}

func TestSeesPingsPreviewsAndNonces(t *testing.T) {
	dc := fakediscord.New(t)
	room := dc.Channel("discord:2")
	for _, rest := range []string{
		`"nonce":"n"`, `"nonce":"n","allowed_mentions":{"parse":["roles"],"users":["1"]},"flags":4`, `"nonce":"n","enforce_nonce":true`,
	} {
		post(t, dc, "/channels/2/messages", `{"content":"@here <@1> <@2> <@&3>",`+rest+`}`)
	}
	m := room.Messages()
	if len(m) != 2 || len(m[0].Pings) != 4 || !m[0].Preview || !slices.Equal(m[1].Pings, []string{"<@1>", "<@&3>"}) || m[1].Preview {
		t.Errorf("got %+v", m)
	}
}

func TestRenderFindsMarkup(t *testing.T) {
	for _, c := range [][3]string{
		{"**a** b", "a b", "bold"}, {"*a b*", "a b", "italic"}, {"_a_", "a", "italic"}, {"__a__", "a", "underline"},
		{"~~a~~", "a", "strikethrough"}, {"||a||", "a", "spoiler"}, {"`*a*`", "*a*", "code"}, {"``a`b``", "a`b", "code"},
		{"```\na\n```", "a", "pre"}, {"```rm\n-rf```", "-rf", "language"}, {"x\n# a", "x\na", "heading"}, {"-# a", "a", "subtext"},
		{"> a", "a", "blockquote"}, {"1. a", "a", "list"}, {"[a](https://b.c)", "a", "link"}, {"x https://b.c", "x https://b.c", "link"},
		{"discord.gg/a", "discord.gg/a", "invite"}, {"<@1>", "<@1>", "mention"}, {":smile:", ":smile:", "emoji"}, {"<t:1:R>", "<t:1:R>", "timestamp"},
	} {
		if text, entities := fakediscord.Render(c[0]); text != c[1] || len(entities) == 0 || entities[0].Type != c[2] {
			t.Errorf("%q: got %q, %v", c[0], text, entities)
		}
	}
	if text, entities := fakediscord.Render(`a # \*b\* \a`); text != `a # *b* \a` || len(entities) > 0 {
		t.Errorf("got %q, %v", text, entities)
	}
}

func TestEnforcesIntents(t *testing.T) {
	dc := fakediscord.New(t)
	if _, _, err := connect(t, dc, 2, `"intents":32768`).ReadMessage(); !websocket.IsCloseError(err, 4014) {
		t.Errorf("a privileged intent: %v", err)
	}
	conn := connect(t, dc, 2, `"intents":512`)
	read(t, conn)
	dc.Chat("discord:1").Send(1, "needs another intent")
	dc.Channel("discord:2").Send(1, "withheld")
	dc.Channel("discord:2").Send(1, fakediscord.Mention)
	if a, b := read(t, conn), read(t, conn); a.D.Content != "" || b.D.Content != fakediscord.Mention {
		t.Errorf("got %+v, %+v", a, b)
	}
}

func TestANormalCloseEndsTheSession(t *testing.T) {
	for code, want := range map[int]string{1000: "0 op 9", 4000: ""} {
		dc := fakediscord.New(t)
		conn := connect(t, dc, 2, `"intents":0`)
		id := read(t, conn).D.SessionID
		if err := conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, "")); err != nil {
			t.Fatal(err)
		}
		// The socket ends only once the server has dealt with the close.
		for err := error(nil); err == nil; {
			_, err = conn.NetConn().Read(make([]byte, 64))
		}
		connect(t, dc, 6, `"seq":1,"session_id":"`+id+`"`)
		if got := dc.WaitRequests(fakediscord.Resume, 1)[0].Error; got != want {
			t.Errorf("Resume after %d: %q", code, got)
		}
	}
}

func TestEnforcesTheAcknowledgement(t *testing.T) {
	dc := fakediscord.New(t)
	room := dc.Channel("discord:2")
	post(t, dc, "/channels/2/messages", `{"content":"a"}`)
	conn := connect(t, dc, 2, `"intents":0`)
	read(t, conn)
	for late, want := range map[time.Duration][]int{0: {10015, 0, 40060, 0}, 4 * time.Second: {10015, 10062, 10062, 10015}} {
		dc.Press(1, room.Wait("a"), "x")
		click := read(t, conn).D
		dc.Advance(late)
		acknowledge := func() int { return post(t, dc, "/interactions/"+click.ID+"/"+click.Token+"/callback", `{"type":6}`) }
		followUp := func() int { return post(t, dc, "/webhooks/4243/"+click.Token, `{"content":"a","flags":64}`) }
		if got := []int{followUp(), acknowledge(), acknowledge(), followUp()}; !slices.Equal(got, want) {
			t.Errorf("%s late: got %v, want %v", late, got, want)
		}
	}
}
