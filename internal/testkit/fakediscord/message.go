package fakediscord

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"nod/internal/testkit/testwait"
)

const (
	maxContentRunes = 2000
	maxLabelRunes   = 80
	maxDataRunes    = 100
	maxNonceRunes   = 25
	maxRows         = 5
	maxRowButtons   = 5
	maxPage         = 100
	nonceLife       = 2 * time.Minute

	flagNoEmbeds, flagEphemeral, flagQuiet = 1 << 2, 1 << 6, 1 << 12
)

// Message is one of the bot's messages, as it was when it was read.
type Message struct {
	ID       int
	At       time.Time
	Content  string   // As it was sent.
	Text     string   // As a person sees it, after markdown.
	Entities []Entity // All that markdown made of it.
	Buttons  []Button // Row after row.
	Rows     []int    // How many buttons each row has.
	Edits    int
	Quiet    bool
	ReplyTo  int
	Preview  bool     // Link previews were left on.
	Pings    []string // The mentions in Content that allowed_mentions lets through, even in code.

	chat  *Chat
	nonce string
}

// Button is a button of an action row.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"custom_id"`
	Style int    `json:"style"` // 1 blue, 2 grey, 3 green, 4 red.
}

// Look implements testwait.Message.
func (m Message) Look() testwait.Look { return testwait.Look{ID: m.ID, Text: m.Text, Edits: m.Edits} }

// Button returns the data of the first button with this label.
func (m Message) Button(label string) (data string, ok bool) {
	if i := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Label == label }); i >= 0 {
		return m.Buttons[i].Data, true
	}
	return "", false
}

// Styled lists the parts of the text that have a style, such as "bold", "code" or "pre".
func (m Message) Styled(style string) (parts []string) {
	for _, e := range m.Entities {
		if e.Type == style {
			parts = append(parts, e.Text)
		}
	}
	return parts
}

// Live lists the markup that is more than a font: links, mentions, headings, spoilers and the like.
func (m Message) Live() []Entity {
	return slices.DeleteFunc(slices.Clone(m.Entities), func(e Entity) bool {
		return slices.Contains([]string{"bold", "italic", "code", "pre"}, e.Type)
	})
}

// form is what posts, edits and follow-ups have in common. What an edit leaves out stays.
type form struct {
	Content    *string
	Components *[]struct {
		Type       int
		Components []struct {
			Type int
			Button
		}
	}
	AllowedMentions *struct{ Parse, Users, Roles []string } `json:"allowed_mentions"`
	Flags           *int
	Reference       *struct {
		ID       int   `json:"message_id,string"`
		Required *bool `json:"fail_if_not_exists"`
	} `json:"message_reference"`
	Nonce        string
	EnforceNonce bool `json:"enforce_nonce"`
}

var anyMention = regexp.MustCompile(`@everyone|@here|<@([!&]?)(\d+)>`)

// apply returns m as body changes it. Only allowedFlags may be set.
func apply(m Message, body []byte, allowedFlags int) (Message, form, *Failure) {
	var f form
	if !utf8.Valid(body) || json.Unmarshal(body, &f) != nil {
		return m, f, &Failure{Code: 400, ErrorCode: 50109, Description: "The request body contains invalid JSON."}
	}
	if f.Flags != nil {
		if *f.Flags&^allowedFlags != 0 {
			return m, f, invalid("flags")
		}
		m.Preview, m.Quiet = *f.Flags&flagNoEmbeds == 0, m.Quiet || *f.Flags&flagQuiet != 0
	}
	if f.Content != nil {
		if utf8.RuneCountInString(*f.Content) > maxContentRunes {
			return m, f, invalid("content must be 2000 or fewer in length")
		}
		m.Content = strings.TrimSpace(*f.Content)
		m.Text, m.Entities = Render(m.Content)
		m.Pings = f.pings(m.Content)
	}
	if failure := f.readButtons(&m); failure != nil {
		return m, f, failure
	}
	switch {
	case utf8.RuneCountInString(f.Nonce) > maxNonceRunes:
		return m, f, invalid("nonce must be 25 or fewer in length")
	case m.Content == "" && len(m.Buttons) == 0:
		return m, f, &Failure{Code: 400, ErrorCode: 50006, Description: "Cannot send an empty message"}
	}
	return m, f, nil
}

func (f form) pings(content string) (pings []string) {
	for _, found := range anyMention.FindAllStringSubmatch(content, -1) {
		allowed, id := f.AllowedMentions, found[2]
		switch {
		case allowed == nil:
		case id == "" && slices.Contains(allowed.Parse, "everyone"):
		case found[1] == "&" && (slices.Contains(allowed.Parse, "roles") || slices.Contains(allowed.Roles, id)):
		case id != "" && found[1] != "&" && (slices.Contains(allowed.Parse, "users") || slices.Contains(allowed.Users, id)):
		default:
			continue
		}
		pings = append(pings, found[0])
	}
	return pings
}

func (f form) readButtons(m *Message) *Failure {
	const actionRow, button = 1, 2
	if f.Components == nil {
		return nil
	}
	if len(*f.Components) > maxRows {
		return invalid("components must be 5 or fewer in length")
	}
	m.Buttons, m.Rows = nil, nil
	for _, row := range *f.Components {
		if row.Type != actionRow || len(row.Components) < 1 || len(row.Components) > maxRowButtons {
			return invalid("an action row must have between 1 and 5 components")
		}
		for _, b := range row.Components {
			switch {
			case b.Type != button || b.Style < 1 || b.Style > 4:
				return invalid("type or style of a button")
			case strings.TrimSpace(b.Label) == "" || utf8.RuneCountInString(b.Label) > maxLabelRunes:
				return invalid("label must be between 1 and 80 in length")
			case b.Data == "" || utf8.RuneCountInString(b.Data) > maxDataRunes:
				return invalid("custom_id must be between 1 and 100 in length")
			case slices.ContainsFunc(m.Buttons, func(other Button) bool { return other.Data == b.Data }):
				return invalid("component custom id cannot be duplicated")
			}
			m.Buttons = append(m.Buttons, b.Button)
		}
		m.Rows = append(m.Rows, len(row.Components))
	}
	return nil
}

func (s *Server) chatOf(c call) (*Chat, *Failure) {
	if chat := s.chats[c.PathValue("channel")]; chat != nil {
		return chat, nil
	}
	return nil, unknown(10003, "Channel")
}

func (s *Server) postMessage(c call) (any, *Failure) {
	chat, f := s.chatOf(c)
	if f != nil {
		return nil, f
	}
	if f := s.spend(chat, c.header); f != nil {
		return nil, f
	}
	m, sent, f := apply(Message{Preview: true, chat: chat}, c.body, flagNoEmbeds|flagQuiet)
	if f != nil {
		return nil, f
	}
	switch to := sent.Reference; {
	case to == nil:
	case chat.denied&ReadHistory != 0:
		return nil, &Failure{Code: 400, ErrorCode: 160002, Description: "Cannot reply without permission to read history"}
	case chat.find(to.ID) != nil:
		m.ReplyTo = to.ID
	case to.Required == nil || *to.Required:
		return nil, invalid("message_reference: Unknown message")
	}
	for _, earlier := range chat.fromBot {
		if sent.EnforceNonce && sent.Nonce != "" && earlier.nonce == sent.Nonce && s.now().Sub(earlier.At) < nonceLife {
			return chat.find(earlier.ID), nil
		}
	}
	m.ID, m.At, m.nonce = s.newID(), s.now(), sent.Nonce
	chat.fromBot = append(chat.fromBot, &m)
	o := chat.add(m.ID, botUser())
	o["content"], o["timestamp"] = m.Content, m.At
	chat.publish("MESSAGE_CREATE", m.ID, chat.shown(o))
	return o, nil
}

func (s *Server) editMessage(c call) (any, *Failure) {
	chat, f := s.chatOf(c)
	if f != nil {
		return nil, f
	}
	id, _ := strconv.Atoi(c.PathValue("message")) // What is no number names no message.
	o, i := chat.find(id), slices.IndexFunc(chat.fromBot, func(m *Message) bool { return m.ID == id })
	switch {
	case o == nil:
		return nil, unknown(10008, "Message")
	case i < 0:
		return nil, &Failure{Code: 403, ErrorCode: 50005, Description: "Cannot edit a message authored by another user"}
	}
	m, _, f := apply(*chat.fromBot[i], c.body, flagNoEmbeds)
	if f != nil {
		return nil, f
	}
	m.Edits++
	chat.fromBot[i], o["content"], o["edited_timestamp"] = &m, m.Content, s.now()
	chat.publish("MESSAGE_UPDATE", id, chat.shown(o))
	return o, nil
}

func (s *Server) listMessages(c call) (any, *Failure) {
	chat, f := s.chatOf(c)
	if f != nil {
		return nil, f
	}
	// Stricter than Discord, which has a default limit.
	before, err := strconv.Atoi(cmp.Or(c.URL.Query().Get("before"), strconv.Itoa(math.MaxInt)))
	limit, _ := strconv.Atoi(c.URL.Query().Get("limit"))
	if err != nil || limit < 1 || limit > maxPage {
		return nil, invalid("before or limit")
	}
	page := []object{}
	if chat.denied&ReadHistory != 0 {
		return page, nil // Discord gives no error.
	}
	for _, m := range slices.Backward(chat.history) {
		if id, _ := strconv.Atoi(fmt.Sprint(m["id"])); id < before && len(page) < limit {
			page = append(page, chat.shown(m))
		}
	}
	return page, nil
}

func (s *Server) typing(c call) (any, *Failure) {
	_, f := s.chatOf(c)
	return nil, f
}

func (s *Server) getChannel(c call) (any, *Failure) {
	chat, f := s.chatOf(c)
	if f != nil {
		return nil, f
	}
	return chat.object(), nil
}

func (s *Server) openDirect(c call) (any, *Failure) {
	var body struct {
		Recipient string `json:"recipient_id"`
	}
	if json.Unmarshal(c.body, &body) != nil {
		return nil, invalid("recipient_id")
	}
	for _, chat := range s.chats {
		if chat.kind == directChannel && fmt.Sprint(chat.user) == body.Recipient {
			return chat.object(), nil
		}
	}
	return nil, &Failure{Code: 400, ErrorCode: 50033, Description: "Invalid Recipient(s)"}
}
