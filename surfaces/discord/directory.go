package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"nod/surfaces"
)

func parseGroup(group string) (guild, role string, err error) {
	ids, ours := strings.CutPrefix(group, prefix)
	if !ours || !surfaces.IsGroup(group) {
		return "", "", fmt.Errorf("%q is not of the form discord:GUILD:ROLE", group)
	}
	guild, role, _ = strings.Cut(ids, ":")
	return guild, role, nil
}

// IsMember takes the guild's own id for the role @everyone, as Discord does.
func (s *surface) IsMember(ctx context.Context, group, account string) (bool, error) {
	guild, role, err := parseGroup(group)
	id, ours := strings.CutPrefix(account, prefix)
	if err != nil || !ours || !snowflake().MatchString(id) {
		return false, err
	}
	var m *discordgo.Member
	err = s.api.call(ctx, "member/"+guild, func(d *discordgo.Session) (err error) {
		m, err = d.GuildMember(guild, id)
		return err
	})
	switch code := refusalOf(err).code; {
	case code == discordgo.ErrCodeUnknownMember, code == discordgo.ErrCodeUnknownUser:
		return false, nil
	case err != nil:
		return false, fmt.Errorf("look up %s in %s: %w", account, group, err)
	case m == nil || m.User == nil || m.User.Bot || m.Pending:
		return false, nil
	}
	return role == guild || slices.Contains(m.Roles, role), nil
}

func (s *surface) CheckGroup(ctx context.Context, group string) error {
	guild, role, err := parseGroup(group)
	if err != nil {
		return err
	}
	var roles []*discordgo.Role
	err = s.api.call(ctx, "roles/"+guild, func(d *discordgo.Session) (err error) {
		roles, err = d.GuildRoles(guild)
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("cannot see the server %s; check the id, and add the bot to it: %w", guild, err)
	case !slices.ContainsFunc(roles, func(r *discordgo.Role) bool { return r.ID == role }):
		return fmt.Errorf("the server %s has no role %s", guild, role)
	}
	return nil
}

// CheckChat cannot tell whether a person takes direct messages from the bot.
func (s *surface) CheckChat(ctx context.Context, chat string) error {
	c, err := s.describe(ctx, chat)
	if err != nil || c.GuildID == "" {
		return err
	}
	bot, err := s.botID(ctx)
	if err != nil {
		return err
	}
	channel, needed := c.ID, int64(permissions&^discordgo.PermissionSendMessagesInThreads)
	if c.IsThread() { // It has its parent's permissions.
		channel, needed = cmp.Or(c.ParentID, c.ID), permissions&^discordgo.PermissionSendMessages
	}
	var granted int64
	err = s.api.call(ctx, "permissions/"+channel, func(d *discordgo.Session) (err error) {
		granted, err = d.UserChannelPermissions(bot, channel)
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("look up the bot's permissions in %s: %w", chat, err)
	case c.ThreadMetadata != nil && c.ThreadMetadata.Locked:
		return fmt.Errorf("%w: the thread %s is locked", surfaces.ErrPermanent, chat)
	case granted&needed != needed && granted&discordgo.PermissionAdministrator == 0:
		return fmt.Errorf("%w: let the bot view %s, send messages there and read its history", surfaces.ErrPermanent, chat)
	}
	return nil
}
