package inbox

import (
	"context"

	"nod/cards"
	"nod/internal/outbox"
	"nod/internal/records"
	"nod/internal/work"
	"nod/session"
	"nod/surfaces"
)

// Click handles a press of a button, once.
func (in *Inbox) Click(ctx context.Context, click surfaces.Click) (_ string, err error) {
	defer work.Recover(in.Tasks.Log, &err)
	key, vote, ok := outbox.ReadButton(click.Data)
	if !ok {
		return cards.UnknownButton, nil
	}
	roster, err := in.Team.Roster(ctx)
	if err != nil {
		return "", err
	}
	vote.By, _ = roster.Identify(click.From)
	vote.ID, vote.Chat, vote.Note = surfaces.NameOf(click.From)+"/"+click.ID, in.DB.Local(click.Chat), in.note(click.Note)
	if !surfaces.IsTerminal(click.Chat) {
		vote.Message = click.Message
	}

	var s records.Session
	var grantee string // The session's owner, if the vote may have given it a grant.
	voted := session.Voted{Answer: cards.UnknownButton}
	err = in.Sessions.VisitBriefly(ctx, key, func(loaded records.Session) {
		s, voted = loaded, loaded.Vote(vote)
		if vote.Choice == session.AllowForSession || vote.Choice == session.AllowRetry {
			grantee = s.People.Owner
		}
		if voted.Fresh {
			in.Outbox.LeaseEdit(s, vote.Chat)
		}
		if voted.Always != nil || voted.Whole != nil || voted.Text != "" {
			s.Keep()
		}
	})
	if err != nil {
		return "", err
	}
	if voted.Fresh {
		in.Team.NoteActivity(ctx, vote.By.Name)
	}
	if grantee != "" {
		if err := in.Sessions.NoteGranted(ctx, grantee, key); err != nil {
			return "", err
		}
	}
	if voted.Always != nil {
		if stands, err := in.Sessions.KeepStanding(ctx, s, voted.Always); err != nil {
			return "", err
		} else if !stands {
			voted.Answer = cards.GrantEndedSince
		}
	}
	if voted.Whole != nil && voted.Fresh {
		in.Outbox.SendWhole(s, vote, *voted.Whole)
	}
	if voted.Text != "" && voted.Fresh {
		in.Outbox.SendText(s, vote, voted.Text)
	}
	if voted.Stale != nil {
		in.Outbox.Mend(key, voted.Stale, vote.Chat, vote.Message)
	}
	return voted.Answer, nil
}
