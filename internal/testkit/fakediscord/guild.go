package fakediscord

import "fmt"

// The one guild, and its one role beside @everyone.
const (
	GuildID = guildID
	RoleID  = "88"
)

// Permissions, for Deny.
const (
	ViewChannel   = 1 << 10
	SendMessages  = 1 << 11
	ReadHistory   = 1 << 16
	sendInThreads = 1 << 38

	forEveryone = ViewChannel | SendMessages | ReadHistory | sendInThreads
)

var roles = []object{
	{"id": guildID, "name": "@everyone", "permissions": fmt.Sprint(forEveryone)},
	{"id": RoleID, "name": "finance", "permissions": "0"},
}

// SetRoles makes a user a member of the guild, with these roles.
func (s *Server) SetRoles(user int64, roles ...string) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.members[fmt.Sprint(user)] = append([]string{}, roles...)
}

// Deny takes permissions from the bot in this channel.
func (c *Chat) Deny(permissions int64) {
	c.server.mu.Lock()
	defer c.server.mu.UnlockChanged()
	c.denied = permissions
}

func inGuild(handle func(call) (any, *Failure)) func(call) (any, *Failure) {
	return func(c call) (any, *Failure) {
		if c.PathValue("guild") != guildID {
			return nil, unknown(10004, "Guild")
		}
		return handle(c)
	}
}

func getGuild(call) (any, *Failure) {
	return object{"id": guildID, "owner_id": "1", "roles": roles}, nil
}

func (s *Server) getMember(c call) (any, *Failure) {
	id := c.PathValue("user")
	has, isMember := s.members[id]
	if !isMember {
		return nil, unknown(10007, "Member")
	}
	return object{"user": object{"id": id, "bot": id == fmt.Sprint(BotID)}, "roles": has}, nil
}
