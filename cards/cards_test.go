package cards_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"nod/auto/action"
	"nod/cards"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func within(units int) cards.Fits {
	return func(c cards.Card) bool { return c.Units() <= units }
}

var roomy = within(cards.MaxUnits)

func call(tool, args string) cards.Call {
	return described(action.Call{Tool: tool, Args: json.RawMessage(args)}, true)
}

func described(c action.Call, sawDisk bool) cards.Call {
	reading, err := action.Read(c, action.Places{Workspace: "/srv/shop"})
	if err != nil {
		panic(err)
	}
	shown := cards.Call{Tool: c.Tool, Args: c.Args}
	shown.Describe(reading, cards.Sight{Show: func(text string) string { return text }, SawDisk: sawDisk})
	return shown
}

func approval(c cards.Call, ending *cards.Ending) cards.Card {
	return cards.Approval{
		Heading: cards.Heading{Title: "storefront", Request: "tidy up\nthe repo"}, Call: c, Why: "You did not ask for this.",
		Covers: "git push", GrantTTL: 8 * time.Hour, CardTTL: 10 * time.Minute, Ending: ending,
	}.Card(roomy)
}

// sketch shows a card's styles and buttons as text.
func sketch(c cards.Card) string {
	var b strings.Builder
	marks := map[cards.Style]string{cards.Plain: "%s", cards.Strong: "*%s*", cards.Code: "`%s`", cards.Block: "```%s```"}
	for _, line := range c.Lines {
		for _, span := range line {
			fmt.Fprintf(&b, marks[span.Style], span.Text)
		}
		b.WriteString("\n")
	}
	for _, row := range c.Buttons {
		for _, button := range row {
			fmt.Fprintf(&b, "[%s]", button.Label)
		}
		b.WriteString("\n")
	}
	return b.String()
}

func TestGolden(t *testing.T) {
	push := call("shell", `{"command":"git push origin main"}`)
	push.Says = "Push the fix"
	mail := call("mail.send", `{"body":"Hello,\nsee you.","count":5,"id":"5","subject":" padded","to":"a\u202eb@example.com"}`)
	mail.Cwd, mail.Links, mail.Subagent, mail.Masked = "/srv", map[string]string{"a": "/etc/a"}, true, true
	for name, card := range map[string]cards.Card{
		"pending":   approval(push, nil),
		"arguments": approval(mail, nil),
		"format-1":  approval(cards.Call{Tool: "shell", Args: push.Args}, nil),
		"no-args":   approval(call("cache.clear", `{}`), nil),
		"granted":   approval(push, &cards.Ending{Allowed: true, Granted: true, By: "ops"}),
		"never-run": approval(push, &cards.Ending{Allowed: true, By: "ops", Refusal: "expired"}),
		"denied":    approval(push, &cards.Ending{By: "ops", Refusal: "denied", Note: "use a branch"}),
		"expired":   approval(push, &cards.Ending{Refusal: "expired"}),
		"paused":    cards.Notice{Title: "storefront", Cause: "it timed out", Paused: true}.Card(),
		"suspended": cards.Notice{Title: "storefront", Cause: "it timed out"}.Card(),
		"recovered": cards.Notice{Title: "storefront", Cause: "it timed out", Recovered: true}.Card(),
		"digest": cards.Digest{Title: "storefront", Earlier: 1, Items: []cards.DigestItem{
			{Number: 2, Call: push, Why: "You did not ask for this.", Retry: "r"},
			{Number: 3, Call: push, Why: "You did not ask for this.", Granted: true},
			{Number: 4, Call: call("read", `{"path":".env"}`), Why: "It touches a secret file."},
		}}.Card(roomy),
		"edit":  approval(call("edit", `{"new":"a\nB\nc","old":"a\nb\nc","path":"main.go"}`), nil),
		"write": approval(call("write", `{"content":"- one\ntwo","path":"list.md"}`), nil),
		"batch": cards.Batch{Heading: cards.Heading{Title: "storefront", Uncounted: true}, CardTTL: time.Minute, Items: []cards.BatchItem{
			{Call: push, Why: "You did not ask for this.", Ending: &cards.Ending{Allowed: true, By: "ops"}},
			{Call: call("shell", `{"command":"rm -r build"}`), Why: "You did not ask for this."},
		}}.Card(roomy),
		"batch-ended": cards.Batch{Heading: cards.Heading{Title: "storefront"}, Items: []cards.BatchItem{
			{Call: push, Ending: &cards.Ending{Allowed: true, By: "ops"}},
			{Call: push, Ending: &cards.Ending{Allowed: true, By: "ops"}},
		}}.Card(roomy),
		"question": cards.Question{Title: "storefront", Text: "Which?", Options: []string{"Old", "New"}, Data: []string{"1", "2"}, CardTTL: time.Minute}.Card(),
		"answered": cards.Question{Title: "storefront", Text: "Which?", Options: []string{"Old", "New"}, Ended: true, Selected: 2, By: "ops"}.Card(),
	} {
		path := filepath.Join("testdata", name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(sketch(card)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || string(want) != sketch(card) {
			t.Errorf("%s differs (%v); got:\n%s", path, err, sketch(card))
		}
	}
}

func TestALongValueCannotHideAShortOne(t *testing.T) {
	long := strings.Repeat("x", 50_000)
	text := approval(call("mail.send", `{"a":"`+long+`","to":"boss@example.com","z":"`+long+`END"}`), nil).Text()
	for _, want := range []string{"to: boss@example.com", "characters left out", "xEND"} {
		if !strings.Contains(text, want) {
			t.Errorf("the card lacks %q", want)
		}
	}
}

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	for _, r := range []rune{0, 0x1b, '\r', 0x85, 0xa0, 0xad, 0x200b, 0x202e, 0x2028, 0x2066, 0x2800, 0x3164, 0xfe0f, 0xe0041} {
		args, _ := json.Marshal(map[string]string{"command": "rm a" + string(r) + "b"})
		if text := approval(call("shell", string(args)), nil).Text(); !strings.Contains(text, fmt.Sprintf("rm a<U+%04X>b", r)) {
			t.Errorf("U+%04X is not spelled out in:\n%s", r, text)
		}
	}
}

func anyText() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"x", "😀", "\u202e", "\n", "\U000e0041"})).Draw(t, "piece")
		return strings.Repeat(piece, rapid.SampledFrom([]int{1, 30, 700}).Draw(t, "times"))
	})
}

func TestClipCountsWhatItLeavesOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText().Draw(t, "text")
		e := cards.Clip(text, rapid.IntRange(0, 500).Draw(t, "units"))
		kept := utf8.RuneCountInString(e.Head + e.Tail)
		if !strings.HasPrefix(text, e.Head) || !strings.HasSuffix(text, e.Tail) || kept+e.Omitted != utf8.RuneCountInString(text) ||
			e.Omitted < 0 || (e.Omitted == 0 && e.Head != text) {
			t.Fatalf("clipped to %+v", e)
		}
	})
}

func TestEveryCardFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText()
		args, _ := json.Marshal(rapid.MapOfN(rapid.OneOf(rapid.StringMatching(`[a-z]{1,40}`), text), text, 0, 20).Draw(t, "args"))
		c := cards.Call{
			Tool: text.Draw(t, "tool"), Args: args, Cwd: text.Draw(t, "cwd"), Subagent: true, Masked: true,
			Links: rapid.MapOfN(text, text, 0, 2).Draw(t, "links"),
		}
		other := text.Draw(t, "other")
		name := cards.Clip(other, 100).Head
		named := cards.Headline{Words: "Send with %s: %s, %s, %s, and 2 more actions", Names: []string{name, name, name, name}}
		c.Says, c.Headline, c.Overwrites = cards.Clip(other, 600).Head, named, named
		fits := within(rapid.SampledFrom([]int{1900, cards.MaxUnits}).Draw(t, "limit"))
		a := cards.Approval{Heading: cards.Heading{Title: other, Request: other, Uncounted: true}, Call: c, Why: other, Covers: other, AllowAlways: "a"}
		all := []cards.Card{a.Card(fits)}
		a.Ending = &cards.Ending{Allowed: true, Granted: true, By: other, Note: other, Refusal: "expired"}
		all = append(append(all, a.Card(fits)), cards.Whole(c, 0, func(int) string { return "more" }, fits)...)
		digest := cards.Digest{Title: other, Earlier: 1000}
		for range 5 {
			digest.Items = append(digest.Items, cards.DigestItem{Number: 1000, Call: c, Why: other})
		}
		for i, card := range append(all, digest.Card(fits)) {
			if !fits(card) {
				t.Fatalf("card %d has %d units:\n%s", i, card.Units(), card.Text())
			}
		}
	})
}

func TestSplitLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []cards.Line
		for _, text := range rapid.SliceOfN(anyText(), 1, 5).Draw(t, "lines") {
			lines = append(lines, cards.Line{{Text: "name: ", Style: cards.Strong}, {Text: text, Style: cards.Code}})
		}
		fits, joined := within(500), ""
		for _, page := range cards.Split(lines, fits) {
			if joined += page.Text(); !fits(page) || page.Units() == 0 {
				t.Fatalf("a page has %d units", page.Units())
			}
		}
		flat := strings.NewReplacer("\n", "")
		if flat.Replace(joined) != flat.Replace(cards.Card{Lines: lines}.Text()) {
			t.Fatal("the pages do not add up to the lines")
		}
	})
}
