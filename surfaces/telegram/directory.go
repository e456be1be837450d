package telegram

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"nod/surfaces"
)

// idOf reads the number in an account or a group. It is zero for anything else.
func idOf(name string) int64 {
	digits, ours := strings.CutPrefix(name, prefix)
	id, err := strconv.ParseInt(digits, 10, 64)
	if !ours || err != nil {
		return 0
	}
	return id
}

func (s *surface) IsMember(ctx context.Context, group, account string) (bool, error) {
	if idOf(group) >= 0 {
		return false, fmt.Errorf("%q is not of the form telegram:-100200", group)
	}
	if idOf(account) <= 0 {
		return false, nil
	}
	m, err := s.member(ctx, idOf(group), idOf(account))
	switch {
	case isBadRequest(err, "user not found"), isBadRequest(err, "participant_id_invalid"):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("look up %s in %s: %w", account, group, classify(err))
	}
	return isIn(m) && m.User != nil && isPerson(*m.User), nil
}

func isIn(m tgbotapi.ChatMember) bool {
	return m.IsCreator() || m.IsAdministrator() || m.Status == "member" || (m.Status == restricted && m.IsMember)
}

const restricted = "restricted"

func (s *surface) member(ctx context.Context, chat, user int64) (m tgbotapi.ChatMember, err error) {
	who := tgbotapi.ChatConfigWithUser{ChatID: chat, UserID: user}
	err = s.api.request(ctx, quickTimeout, tgbotapi.GetChatMemberConfig{ChatConfigWithUser: who}, &m)
	return m, err
}

func (s *surface) ownMembership(ctx context.Context, chat int64) (tgbotapi.ChatMember, error) {
	me, err := s.api.me(ctx)
	if err != nil {
		return tgbotapi.ChatMember{}, err
	}
	return s.member(ctx, chat, me.ID)
}

func (s *surface) CheckGroup(ctx context.Context, group string) error {
	own, err := s.ownMembership(ctx, idOf(group))
	switch {
	case err != nil:
		return fmt.Errorf("cannot see %s; check the id, and add the bot to the group: %w", group, err)
	case !own.IsAdministrator():
		return fmt.Errorf("make the bot an administrator of %s, or Telegram may not say who is in it", group)
	}
	return nil
}

// CheckChat cannot tell whether a topic exists, or whether a person has blocked the bot.
func (s *surface) CheckChat(ctx context.Context, chat string) error {
	digits, _, err := parseChat(chat)
	if err != nil {
		return err
	}
	id := idOf(prefix + digits)
	var info tgbotapi.Chat
	request := tgbotapi.ChatInfoConfig{ChatConfig: tgbotapi.ChatConfig{ChatID: id}}
	if err := s.api.request(ctx, quickTimeout, request, &info); err != nil {
		return fmt.Errorf("cannot see %s; add the bot to the group, or press Start in its chat: %w", chat, err)
	}
	if info.IsPrivate() {
		return nil
	}
	own, err := s.ownMembership(ctx, id)
	if err != nil {
		return fmt.Errorf("look up the bot in %s: %w", chat, err)
	}
	groupIsMuted := info.Permissions != nil && !info.Permissions.CanSendMessages && !own.IsAdministrator()
	if !isIn(own) || groupIsMuted || (own.Status == restricted && !own.CanSendMessages) {
		return fmt.Errorf("%w: add the bot to %s, and let it send messages", surfaces.ErrPermanent, chat)
	}
	return nil
}
