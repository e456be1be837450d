package fakeslack

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// SetUser gives a user fields of users.info, such as {"is_restricted": true}. Anyone who was seen
// starts as a full member.
func (s *Server) SetUser(id string, fields map[string]any) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.meet(id)
	s.users[id] = fields
}

// SetInfo gives the channel fields of conversations.info, such as {"is_archived": true}.
func (c *Chat) SetInfo(fields map[string]any) {
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	c.room.info = fields
}

func (s *Server) userInfo(params url.Values) (object, *Failure) {
	id := params.Get("user")
	if _, known := s.active[id]; !known && id != BotID {
		return nil, refuse("user_not_found")
	}
	return object{"user": with(object{"id": id, "team_id": TeamID}, s.users[id])}, nil
}

func (s *Server) channelInfo(params url.Values) (object, *Failure) {
	r := s.rooms[params.Get("channel")]
	if r == nil {
		return nil, refuse("channel_not_found")
	}
	if f := s.needScope(strings.Replace(r.scope(), "history", "read", 1)); f != nil {
		return nil, f
	}
	return object{"channel": with(object{"id": r.id, "is_member": true}, r.info)}, nil
}

func (s *Server) permalink(params url.Values) (object, *Failure) {
	r, ts := s.rooms[params.Get("channel")], params.Get("message_ts")
	switch {
	case r == nil:
		return nil, refuse("channel_not_found")
	case r.all[ts] == nil:
		return nil, refuse("message_not_found")
	}
	return object{"permalink": "https://test.slack.com/archives/" + r.id + "/p" + strings.Replace(ts, ".", "", 1)}, nil
}

// history lists the newest first, and leaves out what is only in a thread.
func (s *Server) history(params url.Values) (object, *Failure) {
	r := s.rooms[params.Get("channel")]
	if r == nil {
		return nil, refuse("channel_not_found")
	}
	if f := s.needScope(r.scope()); f != nil {
		return nil, f
	}
	limit, _ := strconv.Atoi(params.Get("limit"))
	limit = min(cmp.Or(max(limit, 0), maxPage), maxPage)
	page, cursor := []object{}, ""
	for _, ts := range slices.Backward(slices.Sorted(maps.Keys(r.all))) {
		m := r.all[ts]
		onlyInThread := cmp.Or(str(m, "thread_ts"), ts) != ts && m["subtype"] != "thread_broadcast"
		if onlyInThread || (params.Has("cursor") && ts >= params.Get("cursor")) {
			continue
		}
		if len(page) == limit {
			cursor = str(page[limit-1], "ts")
			break
		}
		page = append(page, m)
	}
	return object{"messages": page, "has_more": cursor != "", "response_metadata": object{"next_cursor": cursor}}, nil
}
