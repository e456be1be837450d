package slack

import (
	"context"
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"nod/surfaces"
)

const everyMember = prefix + "*"

func (s *surface) IsMember(ctx context.Context, group, account string) (bool, error) {
	if group != everyMember {
		return false, fmt.Errorf("%q is no group: Slack has only %s", group, everyMember)
	}
	id, _, thread, _ := parseChat(account)
	if id == "" || thread != "" {
		return false, nil
	}
	self, err := s.api.identity(ctx)
	if err != nil {
		return false, classify(err)
	}
	user, err := s.api.user(ctx, id)
	switch {
	case failureOf(err).is("user_not_found", "user_not_visible"):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("look up %s: %w", account, classify(err))
	}
	inWorkspace := user.TeamID == self.teamID || slices.Contains(user.Enterprise.Teams, self.teamID)
	isOutsider := user.IsRestricted || user.IsUltraRestricted || user.IsStranger || user.IsInvitedUser
	isPerson := !user.IsBot && !user.IsAppUser && id != slackbot
	return self.teamID != "" && inWorkspace && isPerson && !isOutsider && !user.Deleted, nil
}

func (c *client) user(ctx context.Context, id string) (user *slack.User, err error) {
	err = c.call(ctx, "users.info", func(ctx context.Context) (err error) {
		user, err = c.web.GetUserInfoContext(ctx, id)
		return err
	})
	return user, err
}

// CheckGroup looks up the bot itself, which needs the same scope as anyone else.
func (s *surface) CheckGroup(ctx context.Context, group string) error {
	self, err := s.api.identity(ctx)
	if err == nil {
		_, err = s.IsMember(ctx, group, prefix+self.user)
	}
	return err
}

func (s *surface) CheckChat(ctx context.Context, chat string) error {
	at, err := s.locate(ctx, chat)
	if err != nil || at.direct() {
		return classify(err)
	}
	var channel *slack.Channel
	err = s.api.call(ctx, "conversations.info", func(ctx context.Context) (err error) {
		channel, err = s.api.web.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: at.Channel})
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("look up %s: %w", chat, classify(err))
	case channel.IsArchived:
		return fmt.Errorf("%w: %s is archived", surfaces.ErrPermanent, chat)
	case !channel.IsMember:
		return fmt.Errorf("%w: invite the app to %s", surfaces.ErrPermanent, chat)
	}
	return nil
}
