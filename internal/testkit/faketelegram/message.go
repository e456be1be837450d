package faketelegram

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"nod/internal/testkit/testwait"
)

const (
	maxTextUnits = 4096
	maxEntities  = 100
	maxDataBytes = 64
)

// Message is one of the bot's messages, as it was when it was read.
type Message struct {
	ID       int
	At       time.Time
	Text     string
	Entities []Entity
	Buttons  []Button // Row after row.
	Edits    int
	Quiet    bool
	ReplyTo  int
	Preview  bool // Link previews were left on.

	chat *Chat
}

// Entity styles a part of a text, measured in UTF-16 code units.
type Entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

// Button is a button of an inline keyboard.
type Button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data"`
	Style string `json:"style"`
}

// Look implements testwait.Message.
func (m Message) Look() testwait.Look { return testwait.Look{ID: m.ID, Text: m.Text, Edits: m.Edits} }

// Button returns the data of the first button with this label.
func (m Message) Button(label string) (data string, ok bool) {
	for _, b := range m.Buttons {
		if b.Label == label {
			return b.Data, true
		}
	}
	return "", false
}

// Styled lists the parts of the text that have a style, such as "bold", "code" or "pre".
func (m Message) Styled(style string) []string {
	text := utf16.Encode([]rune(m.Text))
	var parts []string
	for _, e := range m.Entities {
		if e.Type == style {
			parts = append(parts, string(utf16.Decode(text[e.Offset:e.Offset+e.Length])))
		}
	}
	return parts
}

// Pings lists the names that would notify someone: those outside code.
func (m Message) Pings() []string {
	text := utf16.Encode([]rune(m.Text))
	for _, e := range m.Entities {
		if e.Type == "code" || e.Type == "pre" {
			copy(text[e.Offset:], slices.Repeat([]uint16{' '}, e.Length))
		}
	}
	return username.FindAllString(string(utf16.Decode(text)), -1)
}

var username = regexp.MustCompile(`\B@\w+`)

func (m Message) object() object {
	o := m.chat.message(m.ID, botUser(), m.At)
	o["text"] = m.Text
	return o
}

func (s *Server) sendMessage(params url.Values) (any, *Failure) {
	m, f := readContent(params)
	if f != nil {
		return nil, f
	}
	id, r, f := s.room(params)
	if f != nil {
		return nil, f
	}
	topic := number(params, "message_thread_id")
	if !r.topics[topic] {
		return nil, badRequest("message thread not found")
	}
	var reply struct {
		ID       int  `json:"message_id"`
		Optional bool `json:"allow_sending_without_reply"`
	}
	switch {
	case !decode(params, "reply_parameters", &reply):
		return nil, badRequest("can't parse reply parameters JSON object")
	case r.find(reply.ID) != nil || r.fromUsers[reply.ID] != nil:
		m.ReplyTo = reply.ID
	case reply.ID != 0 && !reply.Optional:
		return nil, badRequest("message to be replied not found")
	}
	r.lastID++
	m.ID, m.At, m.chat = r.lastID, s.now().Truncate(time.Second), &Chat{server: s, id: id, topic: topic}
	m.Quiet = params.Get("disable_notification") == "true"
	r.fromBot = append(r.fromBot, &m)
	return m.object(), nil
}

func (s *Server) editMessageText(params url.Values) (any, *Failure) {
	next, f := readContent(params)
	if f != nil {
		return nil, f
	}
	_, r, f := s.room(params)
	if f != nil {
		return nil, f
	}
	id := number(params, "message_id")
	m := r.find(id)
	switch {
	case r.fromUsers[id] != nil:
		return nil, badRequest("message can't be edited")
	case m == nil:
		return nil, badRequest("message to edit not found")
	case m.Text == next.Text && slices.Equal(m.Entities, next.Entities) && slices.Equal(m.Buttons, next.Buttons):
		return nil, badRequest("message is not modified: specified new message content and reply markup are exactly the same")
	}
	m.Text, m.Entities, m.Buttons, m.Preview = next.Text, next.Entities, next.Buttons, next.Preview
	m.Edits++
	return m.object(), nil
}

func (s *Server) room(params url.Values) (int64, *room, *Failure) {
	id, _ := strconv.ParseInt(params.Get("chat_id"), 10, 64) // What is no number names no chat.
	r := s.rooms[id]
	switch {
	case r == nil:
		return 0, nil, badRequest("chat not found")
	case r.migratedTo != 0:
		f := badRequest("group chat was upgraded to a supergroup chat")
		f.migrateTo = r.migratedTo
		return 0, nil, f
	}
	return id, r, nil
}

// readContent reads what sending and editing have in common.
func readContent(params url.Values) (m Message, _ *Failure) {
	m.Text = params.Get("text")
	var markup struct {
		Rows [][]Button `json:"inline_keyboard"`
	}
	var preview struct {
		Disabled bool `json:"is_disabled"`
	}
	switch {
	case !utf8.ValidString(m.Text):
		return m, badRequest("strings must be encoded in UTF-8")
	case strings.TrimSpace(m.Text) == "":
		return m, badRequest("message text is empty")
	case units(m.Text) > maxTextUnits:
		return m, badRequest("message is too long")
	case params.Has("parse_mode"):
		return m, badRequest("unsupported parse_mode") // Stricter than Telegram: the fake parses no markup.
	case !decode(params, "entities", &m.Entities):
		return m, badRequest("can't parse entities JSON object")
	case !decode(params, "link_preview_options", &preview):
		return m, badRequest("can't parse link preview options JSON object")
	case !decode(params, "reply_markup", &markup):
		return m, badRequest("can't parse reply keyboard markup JSON object")
	case params.Has("reply_markup") &&
		(markup.Rows == nil || slices.ContainsFunc(markup.Rows, func(row []Button) bool { return row == nil })):
		return m, badRequest(`field "inline_keyboard" of the InlineKeyboardMarkup must be an Array of Arrays`)
	}
	m.Preview, m.Buttons = !preview.Disabled, slices.Concat(markup.Rows...)
	for _, b := range m.Buttons {
		if b.Label == "" || b.Data == "" {
			return m, badRequest("can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard")
		}
		if !slices.Contains([]string{"", "primary", "success", "danger"}, b.Style) {
			return m, badRequest("can't parse inline keyboard button: invalid button style specified")
		}
		if len(b.Data) > maxDataBytes {
			return m, badRequest("BUTTON_DATA_INVALID")
		}
	}
	f := checkEntities(m.Text, m.Entities)
	m.Entities = m.Entities[:min(len(m.Entities), maxEntities)] // The rest are ignored without a word.
	return m, f
}

var entityTypes = strings.Fields(`mention hashtag cashtag bot_command url email phone_number bold italic underline
	strikethrough spoiler blockquote expandable_blockquote code pre text_link text_mention custom_emoji date_time`)

func checkEntities(text string, entities []Entity) *Failure {
	encoded := utf16.Encode([]rune(text))
	splitsPair := func(i int) bool { return i < len(encoded) && encoded[i]&0xFC00 == 0xDC00 }
	for _, e := range entities {
		switch end := e.Offset + e.Length; {
		case !slices.Contains(entityTypes, e.Type):
			return badRequest("can't parse MessageEntity: Unsupported type specified")
		case e.Offset < 0 || e.Length <= 0:
			return badRequest("receive an entity with incorrect offset or length")
		case end > len(encoded):
			return badRequest("entity ends after the end of the text")
		case splitsPair(e.Offset) || splitsPair(end):
			return badRequest("entity begins or ends in a middle of a UTF-16 symbol")
		}
	}
	return nil
}

var commandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func checkCommands(list string) *Failure {
	const maxDescriptionUnits = 256
	var commands []struct{ Command, Description string }
	if json.Unmarshal([]byte(list), &commands) != nil {
		return badRequest("can't parse commands JSON object")
	}
	for _, c := range commands {
		if !commandName.MatchString(c.Command) {
			return badRequest("BOT_COMMAND_INVALID")
		}
		if c.Description == "" || units(c.Description) > maxDescriptionUnits {
			return badRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	return nil
}

// decode reports whether a parameter is absent or fits into.
func decode(params url.Values, name string, into any) bool {
	return !params.Has(name) || (params.Get(name) != "null" && json.Unmarshal([]byte(params.Get(name)), into) == nil)
}

func units(s string) int { return len(utf16.Encode([]rune(s))) }
