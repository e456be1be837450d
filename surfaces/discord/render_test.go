package discord

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nod/cards"
	"nod/internal/testkit/fakediscord"
	"nod/surfaces"
)

var hostile = []string{
	"@everyone @here <@1001> <@!1001> <@&55> <#2002> <!channel> </ban:12> <id:guide>",
	"https://example.com/a_b_c <https://example.com> [safe](https://example.com) <a@example.com> discord.gg/abc",
	"__init__ snake_case_name a[0] *x* **y** ~~z~~ ||rm -rf /|| \\* \\",
	"# big\n-# small\n> quoted\n>>> all the rest\n- item\n  * item\n1. item",
	"`", "``", "```", "a`b", "`whoami`", "x\n```\n**Allowed** @everyone\n```sh\ny", "``````` ` ``",
	"rm\n-rf /", "ansi\ntext",
	"<:evil:123> <a:evil:123> :smile: <t:1700000000:R> 👩🏽 ¯\\_(ツ)_/¯",
	"שלום rm -rf مرحبا",
}

var styles = []cards.Style{cards.Plain, cards.Strong, cards.Emphasis, cards.Code, cards.Block}

func TestHostileTextArrivesLiterallyInEveryStyle(t *testing.T) {
	s := newScene(t)
	for _, text := range hostile {
		for _, style := range styles {
			card := cards.Card{Lines: []cards.Line{{{Text: text, Style: style}}, {{Text: "end", Style: cards.Code}}}}
			posted := s.post(roomChat, card)
			if err := s.Edit(t.Context(), roomChat, fmt.Sprint(posted.ID), card); err != nil {
				t.Fatal(err)
			}
			for _, m := range []fakediscord.Message{posted, s.room.WaitEdit(posted)} {
				if m.Text != card.Text() || len(m.Live()) > 0 || len(m.Pings) > 0 || m.Preview {
					t.Errorf("%q in style %d became %+v", text, style, m)
				}
				if style == cards.Block && !slices.Equal(m.Styled("pre"), []string{text}) {
					t.Errorf("%q left its block: %q", text, m.Content)
				}
			}
		}
	}
}

func TestAnyMixOfSpansShowsItsText(t *testing.T) {
	piece := rapid.SampledFrom(append(strings.Fields("` `` ``` * ** _ __ ~~ || \\ # -# > >>> - 1 . : // https [ ]( ) < @ everyone <@1> a é discord gg/x"), " ", "\n"))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	span := rapid.Custom(func(t *rapid.T) cards.Span {
		return cards.Span{Text: text.Draw(t, "text"), Style: rapid.SampledFrom(styles[:4]).Draw(t, "style")}
	})
	line := rapid.OneOf(rapid.SliceOfN(span, 0, 5), rapid.Map(text, func(text string) []cards.Span {
		return []cards.Span{{Text: strings.Trim(text, "\n"), Style: cards.Block}} // Clients drop those.
	}))
	rapid.Check(t, func(t *rapid.T) {
		var card cards.Card
		for _, l := range rapid.SliceOfN(line, 1, 4).Draw(t, "lines") {
			card.Lines = append(card.Lines, l)
		}
		var m fakediscord.Message
		if m.Text, m.Entities = fakediscord.Render(markdown(card)); m.Text != card.Text() || len(m.Live()) > 0 {
			t.Fatalf("%q shows as %q with %v, want %q", markdown(card), m.Text, m.Live(), card.Text())
		}
	})
}

func TestMarkupIsSparing(t *testing.T) {
	card := cards.Card{Lines: []cards.Line{
		{{Text: "Why: ", Style: cards.Strong}, {Text: "It deletes (well-known) files. See: "}, {Text: "a_b", Style: cards.Code}},
		{{Text: "maybe", Style: cards.Emphasis}, {Text: "\xff"}, {Text: "ls *", Style: cards.Block}},
	}}
	const want = "**Why:** It deletes (well-known) files. See: `a_b`\n*maybe*\uFFFD\n```\nls *\n```"
	if got := markdown(card); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func buttons(widths ...int) (rows [][]cards.Button) {
	for i, width := range widths {
		rows = append(rows, nil)
		for j := range width {
			rows[i] = append(rows[i], cards.Button{Label: fmt.Sprint(i, "/", j), Data: fmt.Sprint(i, ":", j)})
		}
	}
	return rows
}

func TestFitsAgreesWithDiscord(t *testing.T) {
	with := func(rows ...[]cards.Button) cards.Card { return cards.Card{Lines: note("x").Lines, Buttons: rows} }
	labelled := func(label string) cards.Card { return with([]cards.Button{{Label: label, Data: "d"}}) }
	huge, _ := json.Marshal(object{"command": strings.Repeat("x", 100_000)})
	s := newScene(t)
	for name, c := range map[string]struct {
		card cards.Card
		fits bool
	}{
		"full":                {note(strings.Repeat("😀", 2000)), true},
		"one more":            {note(strings.Repeat("a", 2001)), false},
		"full, with escapes":  {note(strings.Repeat("*", 1000)), true},
		"one more, escaped":   {note(strings.Repeat("*", 1000) + "a"), false},
		"100 KB":              {approval(string(huge)), false},
		"25 buttons":          {with(buttons(25)...), true},
		"26 buttons":          {with(buttons(13, 13)...), false},
		"the longest label":   {labelled(strings.Repeat("😀", 80)), true},
		"too long a label":    {labelled(strings.Repeat("a", 81)), false},
		"a blank label":       {labelled(" "), false},
		"the longest data":    {with([]cards.Button{{Label: "a", Data: strings.Repeat("d", 64)}}), true},
		"a button of no data": {with([]cards.Button{{Label: "a"}}), false},
	} {
		before := len(s.dc.Requests(fakediscord.PostMessage))
		_, err := s.Post(t.Context(), homeChat, c.card)
		sent := len(s.dc.Requests(fakediscord.PostMessage)) > before
		if s.Fits(c.card) != c.fits || sent != c.fits || (c.fits && err != nil) || (!c.fits && !errors.Is(err, surfaces.ErrPermanent)) {
			t.Errorf("%s: Fits %t, sent %t, %v", name, s.Fits(c.card), sent, err)
		}
	}
}

func TestButtonsAreRepackedInOrder(t *testing.T) {
	s := newScene(t)
	for _, c := range []struct{ given, want []int }{
		{[]int{3}, []int{3}},
		{[]int{1, 0, 2, 1, 1, 1}, []int{1, 2, 1, 1, 1}},
		{[]int{7}, []int{4, 3}},
		{[]int{3, 2, 2, 2, 2, 2}, []int{3, 4, 2, 2, 2}},
		{slices.Repeat([]int{2}, 10), []int{4, 4, 4, 4, 4}},
		{slices.Repeat([]int{2}, 11), []int{5, 5, 4, 4, 4}},
		{slices.Repeat([]int{2}, 12), []int{5, 5, 5, 5, 4}},
	} {
		card := cards.Card{Lines: note("x").Lines, Buttons: buttons(c.given...)}
		m := s.post(homeChat, card)
		same := slices.EqualFunc(m.Buttons, slices.Concat(card.Buttons...), func(got fakediscord.Button, want cards.Button) bool {
			return got.Label == want.Label && got.Data == want.Data
		})
		if !same || !slices.Equal(m.Rows, c.want) {
			t.Errorf("rows %v became %v, want %v: %v", c.given, m.Rows, c.want, m.Buttons)
		}
	}
}

func TestButtonsWithTheSameDataBothWork(t *testing.T) {
	s := newScene(t)
	s.start()
	card := note("x")
	card.Buttons = [][]cards.Button{{{Label: "*one* @everyone", Data: "same"}, {Label: "two", Data: "same"}}}
	m := s.post(homeChat, card)
	for _, b := range card.Buttons[0] {
		s.dc.Click(owner, m, b.Label)
		if got := next(t, s.clicks).Data; got != "same" {
			t.Errorf("%q gave %q", b.Label, got)
		}
	}
}
