package faketelegram

import (
	"maps"
	"net/url"
	"strconv"
)

// SetMember gives a user, or the bot, the fields of a ChatMember, such as {"status": "member"}.
// At first the bot is an administrator, and everybody else has left.
func (c *Chat) SetMember(id int64, fields map[string]any) {
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	c.server.rooms[c.id].members[id] = fields
}

func (s *Server) getChat(params url.Values) (any, *Failure) {
	id, _, f := s.room(params)
	if f != nil {
		return nil, f
	}
	return (&Chat{id: id}).object(), nil
}

func (s *Server) getChatMember(params url.Values) (any, *Failure) {
	_, r, f := s.room(params)
	if f != nil {
		return nil, f
	}
	id, err := strconv.ParseInt(params.Get("user_id"), 10, 64)
	if err != nil || id <= 0 {
		return nil, badRequest("invalid user_id specified")
	}
	member := object{"user": user(id), "status": "left"}
	if id == BotID {
		member = object{"user": botUser(), "status": "administrator"}
	}
	maps.Copy(member, r.members[id])
	return member, nil
}
