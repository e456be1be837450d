package slack

import (
	"context"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

func TestClickNamesTheChatOfItsCardAndKeepsItsID(t *testing.T) {
	s := newScene(t)
	s.start()
	for _, chat := range []string{home, channel, thread} {
		m := s.post(chat, approval("ls"))
		s.sl.Chat(chat).Send(owner, "why?", fakeslack.ReplyTo(m.ID)) // A card with a reply has a thread of its own.
		press := s.sl.Press(owner, m, "d:1")
		first := next(t, s.clicks)
		if want := (surfaces.Click{ID: first.ID, Chat: chat, Message: m.ID, From: home, Data: "d:1"}); first != want || s.sl.Answer(press) != "Noted." {
			t.Errorf("got %+v, want %+v", first, want)
		}
		s.sl.Answer(s.sl.Redeliver(press))
		s.sl.Click(owner, m, "Deny")
		if again, other := next(t, s.clicks), next(t, s.clicks); again != first || other.ID == first.ID {
			t.Errorf("%+v came again as %+v, and another press as %+v", first, again, other)
		}
	}
}

func TestNoteComesThroughAModal(t *testing.T) {
	s := newScene(t)
	s.start()
	card := approval("ls")
	card.Buttons[2][0].WithNote = "Deny this call and tell the agent why"
	m := s.post(thread, card)
	press := s.sl.PressButton(owner, m, card.Buttons[2][0].WithNote)
	submitted := s.sl.Submit(press, " use <b> & c\n")
	got := next(t, s.clicks)
	if want := (surfaces.Click{ID: got.ID, Chat: thread, Message: m.ID, From: home, Data: "d:1", Note: "use <b> & c"}); got != want || got.ID == "" {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.sl.Answer(submitted)
	s.sl.Redeliver(press)
	s.sl.WaitRequests("views.open", 2)
	if answer := s.sl.Answer(s.sl.Redeliver(submitted)); answer != "Noted." || next(t, s.clicks) != got {
		t.Errorf("the second delivery differs, or was answered %q", answer)
	}
}

func TestModalThatWillNotOpenAsksForAnotherClick(t *testing.T) {
	s := newScene(t)
	s.start()
	s.sl.Fail("views.open", 1, fakeslack.BadGateway)
	if answer := s.sl.Click(owner, s.post(home, approval("ls")), "Deny with a note"); answer != inbound.TryAgain || len(s.clicks) > 0 {
		t.Errorf("got %q and %d clicks", answer, len(s.clicks))
	}
}

func TestAnswerIsLeftOutOnlyWhenTheEditSaysIt(t *testing.T) {
	for answer, want := range map[string]int{"Denied by me.": 0, "This card has ended. Denied by me.": 1} {
		s := newScene(t)
		s.editWait = time.Hour
		edited := make(chan error)
		s.answer = func(c surfaces.Click) string {
			edited <- s.Edit(t.Context(), c.Chat, c.Message, shellCard("ls", &cards.Ending{Refusal: "denied", By: "me"}))
			return answer
		}
		stop := s.start()
		s.sl.Press(owner, s.post(home, approval("ls")), "d:1")
		if err := next(t, edited); err != nil {
			t.Fatal(err)
		}
		stop()
		if got := len(s.sl.Requests("chat.postEphemeral")); got != want {
			t.Errorf("%q was said %d times", answer, got)
		}
	}
}

func TestAnswerOutlastsARateLimitAndPingsNobody(t *testing.T) {
	s := newScene(t)
	s.answer = func(surfaces.Click) string { return hostile[0] }
	s.start()
	s.sl.Fail("chat.postEphemeral", 2, fakeslack.TooManyRequests)
	if got := s.sl.Click(owner, s.post(channel, approval("ls")), "Deny"); got != hostile[0] || next(t, s.waits) != time.Second {
		t.Errorf("got %q", got)
	}
	if text := s.sl.Requests("chat.postEphemeral")[2].Params.Get("text"); strings.ContainsAny(text, "<@") {
		t.Errorf("the answer's text is %q", text)
	}
}

func TestClickThatIsTurnedDownHandsBackItsNote(t *testing.T) {
	s := newScene(t)
	s.before = func(context.Context, string) error { return errStoreDown }
	s.start()
	got := s.sl.ClickWithNote(owner, s.post(home, approval("ls")), "Deny with a note", "not today")
	if !strings.HasPrefix(got, inbound.TryAgain) || !strings.HasSuffix(got, "not today") {
		t.Errorf("got %q", got)
	}
}
