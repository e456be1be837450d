package faketelegram_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/faketelegram"
)

type reply struct {
	Code        int `json:"error_code"`
	Description string
	Result      json.RawMessage
}

// call takes the parameters as names and values in turn.
func call(t *testing.T, tg *faketelegram.Server, method string, params ...string) (r reply) {
	t.Helper()
	form := url.Values{}
	for i := 0; i < len(params); i += 2 {
		form.Set(params[i], params[i+1])
	}
	response, err := http.PostForm(tg.URL+"/bot"+tg.Token+"/"+method, form)
	if err != nil {
		t.Error(err)
		return r
	}
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(response.Body).Decode(&r); err != nil {
		t.Error(err)
	}
	return r
}

func TestRejectsWhatTelegramRejects(t *testing.T) {
	tg := faketelegram.New(t)
	tg.Chat("telegram:1")
	keyboard := func(data string) string { return `{"inline_keyboard":[[{"text":"A","callback_data":"` + data + `"}]]}` }
	entity := func(offset, length int) string {
		return fmt.Sprintf(`[{"type":"code","offset":%d,"length":%d}]`, offset, length)
	}
	for _, c := range []struct{ method, param, value, want string }{
		{"sendMessage", "entities", entity(0, 3), ""},
		{"sendMessage", "entities", entity(0, 4), "after the end"},
		{"sendMessage", "entities", entity(1, 2), "middle of a UTF-16"},
		{"sendMessage", "entities", entity(0, 0), "incorrect"},
		{"sendMessage", "text", strings.Repeat("😀", 2048), ""},
		{"sendMessage", "text", strings.Repeat("😀", 2048) + "a", "too long"},
		{"sendMessage", "text", " \n", "empty"},
		{"sendMessage", "text", "\xff", "UTF-8"},
		{"sendMessage", "reply_markup", keyboard(strings.Repeat("é", 32)), ""},
		{"sendMessage", "reply_markup", keyboard(strings.Repeat("é", 33)), "BUTTON_DATA_INVALID"},
		{"sendMessage", "reply_markup", keyboard(""), "Text buttons"},
		{"sendMessage", "reply_markup", `{"inline_keyboard":null}`, "must be an Array"},
		{"sendMessage", "chat_id", "2", "chat not found"},
		{"sendMessage", "message_thread_id", "7", "thread not found"},
		{"editMessageText", "message_id", "99", "not found"},
		{"editMessageText", "message_id", "1", ""},
		{"editMessageText", "message_id", "1", "not modified"},
		{"setMyCommands", "commands", `[{"command":"Mode","description":"x"}]`, "BOT_COMMAND_INVALID"},
		{"sendCarrierPigeon", "text", "x", "Not Found"},
	} {
		got := call(t, tg, c.method, "chat_id", "1", "text", "😀a", c.param, c.value).Description
		if !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%s with %s=%.60q: got %q, want %q", c.method, c.param, c.value, got, c.want)
		}
	}
	if got := call(t, &faketelegram.Server{URL: tg.URL, Token: "1:wrong"}, "getMe"); got.Code != 401 {
		t.Errorf("a wrong token got %+v", got)
	}
}

func TestAClickIsAnsweredOnceBrieflyAndSoon(t *testing.T) {
	tg := faketelegram.New(t)
	chat := tg.Chat("telegram:1")
	call(t, tg, "sendMessage", "chat_id", "1", "text", "card")
	first := tg.Press(1, chat.Wait("card"), "x")
	tg.Press(1, chat.Wait("card"), "y")
	var updates []struct {
		Query struct{ ID string } `json:"callback_query"`
	}
	if err := json.Unmarshal(call(t, tg, "getUpdates").Result, &updates); err != nil {
		t.Fatal(err)
	}
	answer := func(i int, text string) int {
		return call(t, tg, "answerCallbackQuery", "callback_query_id", updates[i].Query.ID, "text", text).Code
	}
	long, fine, again := answer(0, strings.Repeat("a", 201)), answer(0, "done"), answer(0, "twice")
	tg.Advance(3 * time.Minute)
	if late := answer(1, "late"); long != 400 || fine != 0 || again != 400 || late != 400 || tg.Answer(first) != "done" {
		t.Errorf("too long: %d, fine: %d, again: %d, late: %d, answer: %q", long, fine, again, late, tg.Answer(first))
	}
	if got := string(call(t, tg, "getUpdates").Result); got != "[]" {
		t.Errorf("old clicks are still delivered: %s", got)
	}
}

func TestUpdatesStayUntilConfirmedAndTheFilterPersists(t *testing.T) {
	tg := faketelegram.New(t)
	chat := tg.Chat("telegram:1")
	want := func(n int, params ...string) {
		t.Helper()
		if got := string(call(t, tg, "getUpdates", params...).Result); strings.Count(got, "update_id") != n {
			t.Errorf("want %d updates, got %s", n, got)
		}
	}
	chat.Send(1, "one")
	second := chat.Send(1, "two")
	want(2)
	want(1, "limit", "1")
	want(1, "offset", fmt.Sprint(second.ID))
	want(1, "allowed_updates", `["message"]`)
	chat.Edit(second, "three")
	want(0, "offset", fmt.Sprint(second.ID+1))
}

func TestASecondPollerEndsTheFirst(t *testing.T) {
	tg := faketelegram.New(t)
	replies := make(chan reply)
	for range 2 {
		go func() { replies <- call(t, tg, "getUpdates", "timeout", "60") }()
	}
	if first := <-replies; first.Code != 409 {
		t.Errorf("the first poller got %+v", first)
	}
	tg.Chat("telegram:1").Send(1, "wake up")
	if second := <-replies; !strings.Contains(string(second.Result), "wake up") {
		t.Errorf("the second poller got %s", second.Result)
	}
}
