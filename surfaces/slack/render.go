package slack

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/slack-go/slack"

	"nod/cards"
)

// Slack does not say what its limits count, so each is kept in a unit that errs on the safe side.
const (
	maxBlocks     = 50
	maxRowButtons = 25
	maxLabelUnits = 75
	maxDataBytes  = 2000
	// Slack refuses a message's blocks at about 13,200 characters. This counts their JSON.
	maxBlocksBytes = 12000
	// A section holds 3,000 characters, and a rune is at most two.
	sectionRunes = 1450
	// An edit's text holds 4,000 bytes, and an escaped rune is at most five.
	maxFallbackRunes = 600
)

// What an action id starts with. The rest is a number, since ids must differ.
const (
	clickAction = "click-"
	noteAction  = "note-"
)

// Fits holds for the card both with its styles and without them.
func (*surface) Fits(c cards.Card) bool {
	if c.Units() > cards.MaxUnits {
		return false
	}
	rows := actions(c.Buttons)
	for _, row := range rows {
		buttons := row.(*slack.ActionBlock).Elements.ElementSet
		if len(buttons) > maxRowButtons || !all(buttons, buttonFits) {
			return false
		}
	}
	return all([][]slack.Block{styled(c), plain(c)}, func(body []slack.Block) bool {
		blocks := slices.Concat(body, rows)
		return len(blocks) <= maxBlocks && jsonBytes(blocks) <= maxBlocksBytes
	})
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(v T) bool { return !holds(v) })
}

func buttonFits(e slack.BlockElement) bool {
	b := e.(*slack.ButtonBlockElement)
	label := len(utf16.Encode([]rune(b.Text.Text)))
	return label > 0 && label <= maxLabelUnits && b.Value != "" && len(b.Value) <= maxDataBytes
}

func jsonBytes(blocks []slack.Block) int {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(blocks) // They hold only strings, numbers and booleans.
	return b.Len()
}

// content is the whole of a message. Blocks are always sent, or an edit would keep the old ones.
func content(c cards.Card, body []slack.Block) slack.MsgOption {
	blocks := append([]slack.Block{}, slices.Concat(body, actions(c.Buttons))...)
	text := flat(c)
	if len(body) > 0 {
		text, _, _ = strings.Cut(strings.TrimSpace(text), "\n") // Then only a notification shows it.
	}
	return slack.MsgOptionCompose(
		slack.MsgOptionBlocks(blocks...),
		slack.MsgOptionText(clip(defuse.Replace(text), maxFallbackRunes), true),
		slack.MsgOptionDisableMarkdown(), slack.MsgOptionParse(false),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	)
}

// defuse swaps look-alikes into the one part of a message that Slack may parse, since an edit has
// no switch to turn unfurling off.
var defuse = strings.NewReplacer("@", "＠", "://", "：//")

func clip(text string, maxRunes int) string {
	runes := []rune(text)
	if len(runes) > maxRunes {
		runes = append(runes[:maxRunes-1], '…')
	}
	return string(runes)
}

var styles = map[cards.Style]*slack.RichTextSectionTextStyle{
	cards.Strong: {Bold: true}, cards.Emphasis: {Italic: true}, cards.Code: {Code: true},
}

// styled is the card's text as rich text, in whose text elements Slack parses nothing.
func styled(c cards.Card) []slack.Block {
	var text richText
	for _, line := range c.Lines {
		text.addLine(line)
	}
	if text.endSection(); len(text.parts) == 0 {
		return nil
	}
	return []slack.Block{slack.NewRichTextBlock("", text.parts...)}
}

type richText struct {
	parts   []slack.RichTextElement
	section []slack.RichTextSectionElement // The part that is being written.
}

func (t *richText) addLine(line cards.Line) {
	if len(t.section) > 0 && !slices.ContainsFunc(line, isBlock) {
		t.add("\n", nil)
	}
	for _, span := range line {
		switch {
		case isBlock(span):
			t.endSection()
			elements := []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(span.Text, nil)}
			t.parts = append(t.parts, &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: elements})
		case span.Style == cards.Link:
			t.section = append(t.section, slack.NewRichTextSectionLinkElement(span.Text, span.Text, nil))
		case span.Text != "": // Slack rejects an empty element.
			t.add(span.Text, styles[span.Style])
		}
	}
}

func (t *richText) add(text string, style *slack.RichTextSectionTextStyle) {
	if len(t.section) > 0 && style == nil {
		if last, ok := t.section[len(t.section)-1].(*slack.RichTextSectionTextElement); ok && last.Style == nil {
			last.Text += text
			return
		}
	}
	t.section = append(t.section, slack.NewRichTextSectionTextElement(text, style))
}

func (t *richText) endSection() {
	if len(t.section) > 0 {
		t.parts, t.section = append(t.parts, slack.NewRichTextSection(t.section...)), nil
	}
}

func isBlock(span cards.Span) bool { return span.Style == cards.Block && span.Text != "" }

// plain is the card's text without styles.
func plain(c cards.Card) []slack.Block {
	var blocks []slack.Block
	for runes := range slices.Chunk([]rune(flat(c)), sectionRunes) {
		blocks = append(blocks, slack.NewSectionBlock(plainText(string(runes)), nil, nil))
	}
	return blocks
}

// flat is the card's text, in which other people's words start no line of their own.
func flat(c cards.Card) string {
	lines := make([]string, len(c.Lines))
	for i, line := range c.Lines {
		for _, span := range line {
			if span.Style == cards.Code || span.Style == cards.Block {
				span.Text = strings.ReplaceAll(span.Text, "\n", "↵")
			}
			lines[i] += span.Text
		}
	}
	return strings.Join(lines, "\n")
}

// plainText leaves even :emoji: as it is written.
func plainText(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

var buttonStyles = map[cards.ButtonStyle]slack.Style{cards.Primary: slack.StylePrimary, cards.Danger: slack.StyleDanger}

func actions(rows [][]cards.Button) []slack.Block {
	var blocks []slack.Block
	n := 0
	for _, row := range rows {
		var buttons []slack.BlockElement
		for _, b := range row {
			n++
			button := slack.NewButtonBlockElement(clickAction+strconv.Itoa(n), b.Data, plainText(b.Label))
			buttons = append(buttons, button.WithStyle(buttonStyles[b.Style]))
			if b.WithNote != "" {
				twin := slack.NewButtonBlockElement(noteAction+strconv.Itoa(n), b.Data, plainText(b.WithNote))
				buttons = append(buttons, twin)
			}
		}
		if len(buttons) > 0 {
			blocks = append(blocks, slack.NewActionBlock("", buttons...))
		}
	}
	return blocks
}
