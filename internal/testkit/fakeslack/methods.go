package fakeslack

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxEditBytes = 4000
	maxPage      = 100 // Slack may return fewer than were asked for.
)

var methods = map[string]struct {
	scope string
	serve func(*Server, url.Values) (object, *Failure)
}{
	"auth.test":             {"", (*Server).authTest},
	"apps.connections.open": {"", (*Server).openConnection},
	"chat.postMessage":      {"chat:write", (*Server).postMessage},
	"chat.postEphemeral":    {"chat:write", (*Server).postEphemeral},
	"chat.update":           {"chat:write", (*Server).update},
	"conversations.open":    {"im:write", (*Server).openConversation},
	"conversations.replies": {"", (*Server).replies}, // The scope depends on the channel.
	"conversations.history": {"", (*Server).history},
	"conversations.info":    {"", (*Server).channelInfo},
	"chat.getPermalink":     {"", (*Server).permalink},
	"users.info":            {"users:read", (*Server).userInfo},
	"users.getPresence":     {"users:read", (*Server).getPresence},
	"views.open":            {"", (*Server).openView},
}

func (s *Server) dispatch(name, token string, params url.Values) (object, *Failure) {
	method, known := methods[name]
	switch {
	case !known:
		return nil, refuse("unknown_method")
	case token == "":
		return nil, refuse("not_authed")
	case token != s.BotToken && token != s.AppToken:
		return nil, &Unauthorized
	case s.revoked[token]:
		return nil, refuse("token_revoked")
	case (token == s.AppToken) != (name == "apps.connections.open"):
		return nil, refuse("not_allowed_token_type")
	}
	if f := s.needScope(method.scope); f != nil {
		return nil, f
	}
	spares := func(f Failure) bool { return f == BadBlocks && !strings.Contains(params.Get("blocks"), `"rich_text"`) }
	if f := s.Injected(name, spares); f != nil {
		return nil, f
	}
	return method.serve(s, params)
}

func (s *Server) needScope(scope string) *Failure {
	if scope != "" && !slices.Contains(s.scopes, scope) {
		return &Failure{Description: "missing_scope", needed: scope}
	}
	return nil
}

func (s *Server) authTest(url.Values) (object, *Failure) {
	return object{"user_id": BotID, "user": BotName, "bot_id": appBot, "team": "Test", "team_id": TeamID}, nil
}

func (s *Server) openConversation(params url.Values) (object, *Failure) {
	user := params.Get("users")
	if _, known := s.active[user]; !known {
		return nil, refuse("user_not_found")
	}
	return object{"channel": object{"id": s.room(directID(user)).id}}, nil
}

func (s *Server) getPresence(params url.Values) (object, *Failure) {
	switch active, known := s.active[params.Get("user")]; {
	case !known:
		return nil, refuse("user_not_found")
	case active:
		return object{"presence": "active"}, nil
	}
	return object{"presence": "away"}, nil
}

// compose reads a new message. One for a thread that does not exist lands in the channel.
func (s *Server) compose(params url.Values) (*Message, *Failure) {
	channel := params.Get("channel")
	if _, isUser := s.active[channel]; isUser {
		channel = s.room(directID(channel)).id
	}
	r := s.rooms[channel]
	if r == nil {
		return nil, refuse("channel_not_found")
	}
	m := &Message{ID: s.nextTS(), At: time.UnixMicro(s.lastTS), chat: s.chat(r, "")}
	if root := r.all[params.Get("thread_ts")]; root != nil {
		m.chat = s.chat(r, cmp.Or(str(root, "thread_ts"), str(root, "ts")))
	}
	return m, m.read(params, params.Get("unfurl_links") != "false" || params.Get("unfurl_media") != "false")
}

func (s *Server) postMessage(params url.Values) (object, *Failure) {
	m, f := s.compose(params)
	if f != nil {
		return nil, f
	}
	r := m.chat.room
	r.fromBot = append(r.fromBot, m)
	posted := object{
		"type": "message", "ts": m.ID, "user": BotID, "bot_id": appBot, "text": m.Fallback, "blocks": m.blocks,
	}
	r.add(posted, m.chat.thread)
	if m.Broadcast = m.chat.thread != "" && params.Get("reply_broadcast") == "true"; m.Broadcast {
		posted["subtype"], posted["root"] = "thread_broadcast", r.all[m.chat.thread]
		delete(posted, "parent_user_id")
	}
	s.echo(r, posted)
	return object{"channel": r.id, "ts": m.ID}, nil
}

func (s *Server) postEphemeral(params url.Values) (object, *Failure) {
	m, f := s.compose(params)
	if f != nil {
		return nil, f
	}
	user := params.Get("user")
	if _, known := s.active[user]; !known || (m.chat.room.direct() && m.chat.room.id != directID(user)) {
		return nil, refuse("user_not_in_channel")
	}
	taken := false
	for _, p := range s.presses {
		if p.user != user || !p.on.chat.is(m.chat) {
			continue
		}
		if p.told = append(p.told, m.Text); !taken && p.awaitsAnswer() {
			p.answer, taken = m, true
		}
	}
	return object{"message_ts": m.ID}, nil
}

// update takes no user's id for a channel, and has no way to turn unfurling off.
func (s *Server) update(params url.Values) (object, *Failure) {
	r := s.rooms[params.Get("channel")]
	if r == nil {
		return nil, refuse("channel_not_found")
	}
	m := r.find(params.Get("ts"))
	switch {
	case r.all[params.Get("ts")] == nil:
		return nil, refuse("message_not_found")
	case m == nil:
		return nil, refuse("cant_update_message")
	case len(params.Get("text")) > maxEditBytes:
		return nil, refuse("msg_too_long")
	}
	edited := Message{ID: m.ID, At: m.At, Edits: m.Edits + 1, Broadcast: m.Broadcast, chat: m.chat}
	if !params.Has("blocks") {
		edited.blocks = m.blocks
	}
	if f := edited.read(params, true); f != nil {
		return nil, f
	}
	// Rich text that stands alone can give way only to more rich text, or to no blocks.
	isRich := func(block any) bool { return block.(object)["type"] == "rich_text" }
	allRich := len(m.blocks) > 0 && !slices.ContainsFunc(m.blocks, func(block any) bool { return !isRich(block) })
	if allRich && len(edited.blocks) > 0 && !slices.ContainsFunc(edited.blocks, isRich) {
		return nil, refuse("block_mismatch")
	}
	*m = edited
	before := r.all[m.ID]
	r.all[m.ID] = with(before, object{"text": m.Fallback, "blocks": m.blocks})
	s.echo(r, s.changedEvent(before, r.all[m.ID]))
	return object{"channel": r.id, "ts": m.ID}, nil
}

// echo tells the bot what it did itself, as Slack does.
func (s *Server) echo(r *room, event object) {
	if len(s.sockets) > 0 {
		s.messageEvent(r, event)
	}
}

func (s *Server) replies(params url.Values) (object, *Failure) {
	r := s.rooms[params.Get("channel")]
	if r == nil {
		return nil, refuse("channel_not_found")
	}
	if f := s.needScope(r.scope()); f != nil {
		return nil, f
	}
	root := r.all[params.Get("ts")]
	if root == nil {
		return nil, refuse("thread_not_found")
	}
	var thread []object
	for ts, m := range r.all {
		inRange := ts > params.Get("cursor") && (!params.Has("latest") || ts < params.Get("latest"))
		if m["thread_ts"] == root["ts"] && ts != root["ts"] && inRange {
			thread = append(thread, m)
		}
	}
	slices.SortFunc(thread, func(a, b object) int { return strings.Compare(str(a, "ts"), str(b, "ts")) })
	limit, _ := strconv.Atoi(params.Get("limit"))
	cursor := ""
	if limit = min(cmp.Or(max(limit, 0), maxPage), maxPage); len(thread) > limit {
		thread, cursor = thread[:limit], str(thread[limit-1], "ts")
	}
	return object{
		"messages": append([]object{root}, thread...),
		"has_more": cursor != "", "response_metadata": object{"next_cursor": cursor},
	}, nil
}
