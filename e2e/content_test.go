package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"nod/internal/testkit/testchat"
)

func TestContent(t *testing.T) {
	share(t, []story{
		hostileArgumentsArriveAsText,
		hugeArgumentsCanBeSeenWhole,
		editShowsAsADiff,
		batchIsDecidedCallByCall,
		batchHoldsOnlyWhatFitsWhole,
	}, setting("NOD_MODE", "ask"))
}

const hostile = "@everyone <!channel> <@1001> *bold* __init__ `tick` [safe](https://example.com) :smile: 👩🏽 שלום"

// harmless checks every message in the chat.
func (w *world) harmless() {
	w.t.Helper()
	for _, m := range w.chat.messages() {
		if len(m.shown.Pings) > 0 || m.shown.Unfurls {
			w.t.Errorf("%q pings %q, unfurls %t", m.text, m.shown.Pings, m.shown.Unfurls)
		}
	}
}

func hostileArgumentsArriveAsText(t *testing.T, w *world) {
	s := w.open("notes", hostile)
	s.set(object{"title": "@everyone <!channel>"})
	c := s.call("notes.save", object{"text": hostile, "name": "a\u202egnp.exe", "key": githubToken})
	card := c.asks("text:\n"+hostile, "a<U+202E>gnp.exe", "[masked")
	w.harmless()
	w.chat.click(owner, card, "Deny")
	contains(t, w.ended(card, "Denied").text, "a<U+202E>gnp.exe", "@everyone <!channel>")
	w.harmless()
	lacks(t, fmt.Sprint(w.chat.platform.Sent(testchat.Post), w.chat.platform.Sent(testchat.Edit)), githubToken)
}

var partHeading = regexp.MustCompile(`^notes\.save, part (\d+) of (\d+)\n`)

func hugeArgumentsCanBeSeenWhole(t *testing.T, w *world) {
	var text strings.Builder
	for n := 0; text.Len() < 100_000; n++ {
		fmt.Fprintf(&text, "%d. %s\n", n, hostile)
	}
	c := w.open("notes", "").call("notes.save", object{"text": text.String() + "The end."})
	card := c.asks("0. "+hostile, "characters left out", "The end.")

	var whole string
	for from, label, seen := card, "See all", 0; !strings.Contains(whole, "The end."); label = "See more" {
		w.chat.press(owner, from, label)
		for more := true; more; more = !from.has("See more") && !from.says("The end.") {
			seen++
			from = w.message(fmt.Sprintf(", part %d of ", seen))
			whole += partHeading.ReplaceAllString(from.text, "")
		}
	}
	squeeze := strings.NewReplacer("\n", "", " ", "")
	if got, want := squeeze.Replace(whole), squeeze.Replace("text:"+text.String()+"The end."); got != want {
		t.Errorf("the parts add up to %d bytes that are not the %d of the argument", len(got), len(want))
	}
	c.runsOnceAllowed("characters left out")
	w.harmless()
}

func editShowsAsADiff(_ *testing.T, w *world) {
	w.open("fix", "").call("edit", object{"path": "main.go", "old": "a\nb\nc", "new": "a\nB\nc"}).runsOnceAllowed("main.go", "- b\n+ B")
}

// together makes calls share cards whatever the machine's speed: they ask while the chat is busy
// with an answer that the platform has told nod to hold back.
func (w *world) together(calls ...*call) {
	w.t.Helper()
	before := len(w.chat.platform.Sent(testchat.Post))
	w.chat.platform.Fail(testchat.Post, testchat.Always, testchat.TooManyRequests)
	w.chat.send(owner, "help")
	eventually(w.t, "the chat to be busy", func() bool { return len(w.chat.platform.Sent(testchat.Post)) > before })
	var posting sync.WaitGroup
	for _, c := range calls {
		posting.Go(func() {
			if r, err := send(w.token, http.MethodPost, w.url+c.route(0), c.body); err != nil || r.status != http.StatusOK {
				w.t.Errorf("post %v: %+v, %v", c.body, r, err)
			}
		})
	}
	posting.Wait()
	w.chat.platform.Fail(testchat.Post, 0, testchat.TooManyRequests)
}

func batchIsDecidedCallByCall(t *testing.T, w *world) {
	s := w.open("tidy", "")
	calls := map[string]*call{}
	for n := range 3 {
		calls[fmt.Sprint("draft-", n)] = s.deleteFile(fmt.Sprint("draft-", n))
	}
	w.together(slices.Collect(maps.Values(calls))...)
	card := w.waitFor("a batch", func(m message) bool { return m.has("Allow all") })
	equal(t, "buttons", card.choices(), "Allow all, Deny all, Allow 1, Deny 1, Allow 2, Deny 2, Allow 3, Deny 3")
	var order []string
	for _, match := range regexp.MustCompile(`path: (draft-\d)`).FindAllStringSubmatch(card.text, -1) {
		order = append(order, match[1])
	}

	w.chat.click(owner, card, "Deny 2")
	calls[order[1]].isRefused("denied")
	calls[order[0]].waits()
	w.chat.click(owner, card, "Allow all")
	calls[order[0]].runs("owner")
	calls[order[2]].runs("owner")
	calls[order[1]].isRefused("denied")
	contains(t, w.ended(card, "Denied").text, "Allowed once")
}

func batchHoldsOnlyWhatFitsWhole(t *testing.T, w *world) {
	s := w.open("mail", "")
	var calls []*call
	for n := range 10 {
		calls = append(calls, s.call("mail.send", object{"body": fmt.Sprint("letter-", n, strings.Repeat(" *dear* _all_", 20))}))
	}
	w.together(calls...)
	var cards []message
	for _, c := range calls {
		card := w.message(c.body["args"].(object)["body"].(string))
		if !slices.ContainsFunc(cards, func(m message) bool { return m.id == card.id }) {
			cards = append(cards, card)
		}
	}
	if len(cards) > 4 || (w.chat.platform.Name() == "discord" && len(cards) == 1) {
		t.Errorf("ten calls of 270 characters are on %d cards", len(cards))
	}
	for _, card := range cards {
		w.chat.click(owner, card, card.buttons[0]) // Allow all, or Allow once.
		lacks(t, w.ended(card, "Allowed once").text, "left out")
	}
	for _, c := range calls {
		c.runs("owner")
	}
}
