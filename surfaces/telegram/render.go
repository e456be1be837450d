package telegram

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/cards"
)

const (
	maxEntities    = 100 // Telegram ignores the rest.
	maxAnswerUnits = 200 // answerCallbackQuery's text.
	bold           = "bold"
)

var entityTypes = map[cards.Style]string{
	cards.Strong: bold, cards.Emphasis: "italic", cards.Code: "code", cards.Block: "pre",
}

// styled returns the card's text and its styles as entities, so that no text is ever parsed.
func styled(c cards.Card) (string, []tgbotapi.MessageEntity) {
	var entities []tgbotapi.MessageEntity
	var text []uint16
	for i, line := range c.Lines {
		if i > 0 {
			text = append(text, '\n')
		}
		for _, span := range withoutPings(line) {
			units := toUnits(span.Text)
			if kind := entityTypes[span.Style]; kind != "" && len(units) > 0 {
				entities = append(entities, tgbotapi.MessageEntity{Type: kind, Offset: len(text), Length: len(units)})
			}
			text = append(text, units...)
		}
	}
	return fromUnits(text), fit(entities)
}

var username = regexp.MustCompile(`\B@\w+`)

// withoutPings sets each @name as code, since Telegram notifies whoever is named anywhere else.
func withoutPings(line cards.Line) (spans cards.Line) {
	for _, span := range line {
		next := 0
		if span.Style != cards.Code && span.Style != cards.Block {
			for _, at := range username.FindAllStringIndex(span.Text, -1) {
				spans = append(spans,
					cards.Span{Text: span.Text[next:at[0]], Style: span.Style},
					cards.Span{Text: span.Text[at[0]:at[1]], Style: cards.Code})
				next = at[1]
			}
		}
		spans = append(spans, cards.Span{Text: span.Text[next:], Style: span.Style})
	}
	return spans
}

// fit keeps within maxEntities and still leaves none of other people's text outside a code
// entity, where it could link or ping: bold goes first, and then the last entity takes in the rest.
func fit(entities []tgbotapi.MessageEntity) []tgbotapi.MessageEntity {
	if len(entities) > maxEntities {
		entities = slices.DeleteFunc(entities, func(e tgbotapi.MessageEntity) bool { return e.Type == bold })
	}
	if len(entities) <= maxEntities {
		return entities
	}
	last, end := &entities[maxEntities-1], entities[len(entities)-1]
	last.Type, last.Length = entityTypes[cards.Block], end.Offset+end.Length-last.Offset
	return entities[:maxEntities]
}

var mentionSign = regexp.MustCompile(`\B@\b`)

// plain is the card for sending without entities. Nothing in it pings, and other people's text
// starts no line of its own. Each character is swapped for one, so the length holds.
func plain(c cards.Card) string {
	lines := make([]string, len(c.Lines))
	for i, line := range c.Lines {
		for _, span := range line {
			if span.Style == cards.Code || span.Style == cards.Block {
				span.Text = strings.ReplaceAll(span.Text, "\n", "↵")
			}
			lines[i] += fromUnits(toUnits(span.Text))
		}
	}
	return mentionSign.ReplaceAllString(strings.Join(lines, "\n"), "＠")
}

// button adds the style, which is newer than the library.
type button struct {
	tgbotapi.InlineKeyboardButton
	Style string `json:"style,omitempty"`
}

var buttonStyles = map[cards.ButtonStyle]string{cards.Primary: "primary", cards.Danger: "danger"}

// keyboard encodes the buttons. With none it is an empty list, since null would be rejected.
func keyboard(rows [][]cards.Button) string {
	encoded := [][]button{}
	for _, row := range rows {
		var buttons []button
		for _, b := range row {
			buttons = append(buttons, button{tgbotapi.NewInlineKeyboardButtonData(b.Label, b.Data), buttonStyles[b.Style]})
		}
		if len(buttons) > 0 {
			encoded = append(encoded, buttons)
		}
	}
	return encode(map[string]any{"inline_keyboard": encoded})
}

func clipAnswer(answer string) string {
	units := toUnits(answer)
	if len(units) <= maxAnswerUnits {
		return fromUnits(units)
	}
	return strings.TrimSuffix(fromUnits(units[:maxAnswerUnits-1]), "\uFFFD") + "…"
}

// toUnits also mends invalid UTF-8, which Telegram rejects.
func toUnits(s string) []uint16 { return utf16.Encode([]rune(s)) }

func fromUnits(units []uint16) string { return string(utf16.Decode(units)) }

// Fits checks the length of the text. No card has too many buttons for Telegram.
func (*surface) Fits(c cards.Card) bool {
	return c.Units() <= cards.MaxUnits
}
