package slack

import (
	"slices"
	"testing"

	"nod/cards"
	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
)

func TestRichTextAloneIsEditedEvenWhenStylesAreRejected(t *testing.T) {
	for _, edit := range []cards.Card{note("Denied <b> & more."), approval("ls")} {
		s := newScene(t)
		m := s.post(home, note("Allowed."))
		s.sl.Fail("chat.update", 1, fakeslack.BadBlocks)
		if err := s.Edit(t.Context(), home, m.ID, edit); err != nil {
			t.Fatal(err)
		}
		if now := s.sl.Chat(home).Messages()[0]; now.Text != flat(edit) {
			t.Errorf("the message says %q", now.Text)
		}
	}
}

func TestANotificationShowsTheFirstLine(t *testing.T) {
	s := newScene(t)
	m := s.post(home, cards.Card{Lines: []cards.Line{{{Text: "Push to main"}}, {{Text: "git push"}}}})
	if m.Fallback != "Push to main" {
		t.Errorf("it shows %q", m.Fallback)
	}
}

func TestACardInAChannelsThreadShowsInTheChannelToo(t *testing.T) {
	s := newScene(t)
	s.start()
	room, root, under := s.sl.Chat(channel), s.post(channel, note("Started.")), approval("ls")
	under.ReplyTo = root.ID
	if _, err := s.Post(t.Context(), channel, under); err != nil {
		t.Fatal(err)
	}
	card := room.Thread(root.ID).WaitButton("Deny")
	s.sl.PressButton(owner, card, "Deny")
	if c := next(t, s.clicks); !card.Broadcast || c.Chat != channel {
		t.Errorf("the card is %+v, and the click %+v", card, c)
	}
}

func TestAPreviewIsContentAndLeavesTheWordsTheWritersOwn(t *testing.T) {
	s := newScene(t)
	s.start()
	preview := []map[string]any{{"title": "A page", "text": "Delete it all", "from_url": "https://example.com"}}
	s.sl.Chat(home).Send(owner, "read it", fakeslack.With("attachments", preview))
	m, want := next(t, s.messages), []surfaces.File{{Name: "preview of https://example.com", Text: "A page\nDelete it all"}}
	if m.Text != "read it" || m.Relayed || !slices.Equal(m.Files, want) {
		t.Errorf("got %+v", m)
	}
}

func TestASignInPageIsNeverTakenForAFile(t *testing.T) {
	s := newScene(t)
	s.sl.RemoveScope("files:read")
	s.start()
	s.sl.Chat(home).Send(owner, "read it", fakeslack.Attach("a.txt", "text/plain", []byte("hi")))
	if file := next(t, s.messages).Files[0]; file.Text != "" || file.Unread == "" {
		t.Errorf("got %+v", file)
	}
}

func TestOnlyFullMembersOfTheWorkspaceAreMembers(t *testing.T) {
	s := newScene(t)
	type fields = map[string]any
	grid := func(team string) fields {
		return fields{"team_id": "T0OTHER", "enterprise_user": fields{"teams": []string{team}}}
	}
	for i, user := range []fields{
		{}, grid(fakeslack.TeamID), // These two are.
		{"is_restricted": true}, {"is_ultra_restricted": true}, {"is_bot": true}, {"is_app_user": true}, {"deleted": true},
		{"is_stranger": true}, {"is_invited_user": true}, {"team_id": "T0OTHER"}, {"team_id": ""}, grid("T0OTHER"),
	} {
		s.sl.SetUser("U7", user)
		if got, err := s.IsMember(t.Context(), "slack:*", "slack:U7"); got != (i < 2) || err != nil {
			t.Errorf("%v: %t, %v", user, got, err)
		}
	}
}

func TestAChannelThatTakesNoPostFailsItsCheck(t *testing.T) {
	s := newScene(t)
	for _, info := range []map[string]any{{"is_member": false}, {"is_archived": true}} {
		s.sl.Chat(channel).SetInfo(info)
		if s.CheckChat(t.Context(), channel) == nil {
			t.Errorf("%v passes", info)
		}
	}
}
