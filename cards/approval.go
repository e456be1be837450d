package cards

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	maxTitleUnits   = 80
	maxRequestUnits = 140
	maxWhyUnits     = 400
	maxCoversUnits  = 500
	maxByUnits      = 60
	maxNoteUnits    = 200
)

// Heading is what follows the headline of a card about calls.
type Heading struct {
	Title   string // The session's.
	Request string // The owner's latest, if any.
	// Uncounted is true when the agent's latest prompt was not known to be the owner's.
	Uncounted bool
}

func (h Heading) lines(room int) []Line {
	lines := []Line{{title(h.Title, room)}}
	if h.Request != "" {
		lines[0] = append(lines[0], Span{`: "`, Plain}, aside(h.Request, maxRequestUnits, room), Span{`"`, Plain})
	}
	if h.Uncounted {
		lines = append(lines, Line{{"The agent's latest prompt was not counted as your words.", Plain}})
	}
	return lines
}

// Approval is the card that asks about one call.
type Approval struct {
	Heading
	Call Call
	Why  string

	Covers   string // What a session grant would cover; empty when none is offered.
	Work     bool   // The grant is that of Allow work here.
	GrantTTL time.Duration
	CardTTL  time.Duration

	// The buttons' data. AllowAlways is empty when that is not offered.
	AllowOnce, AllowSession, AllowAlways, Deny, SeeAll string

	Ending *Ending // Nil while the card is pending.
}

// Card renders the approval.
func (a Approval) Card(fits Fits) Card {
	call := a.Call.layout()
	return shrink(fits, func(room int) Card {
		if a.Ending != nil {
			return a.ended(room)
		}
		lines, cut := call.lines(room)
		card := a.pending(slices.Concat([]Line{call.headline(room)}, a.lines(room), lines, []Line{why(a.Why, room)}))
		if cut && a.Call.Args != nil {
			card.Buttons = append(card.Buttons, []Button{{Label: "See all", Data: a.SeeAll}})
		}
		return card
	})
}

func (a Approval) pending(lines []Line) Card {
	rows := [][]Button{{{Label: "Allow once", Data: a.AllowOnce, Style: Primary}}}
	if a.Work {
		rows[0] = append(rows[0], Button{Label: "Allow work here", Data: cmp.Or(a.AllowAlways, a.AllowSession)})
		lines = append(lines, a.workTerms())
	} else if a.Covers != "" {
		rows[0] = append(rows[0], Button{Label: "Allow for session", Data: a.AllowSession})
		terms := " for " + Duration(a.GrantTTL) + "."
		if a.AllowAlways != "" {
			rows = append(rows, []Button{{Label: "Always allow here", Data: a.AllowAlways}})
			terms += " Always allow here keeps that for this workspace, until you revoke it."
		}
		lines = append(lines, Line{{"Allow for session covers ", Plain}, Quote(a.Covers, maxCoversUnits), {terms, Plain}})
	}
	rows[0] = append(rows[0], Button{Label: "Deny", Data: a.Deny, WithNote: "Deny with a note", Style: Danger})
	return Card{Lines: append(lines, waiting(a.CardTTL)), Buttons: rows}
}

func (a Approval) workTerms() Line {
	until := " in this workspace will run until you revoke it."
	if a.AllowAlways == "" {
		until = " in this workspace will run for " + Duration(a.GrantTTL) + ", in this session."
	}
	return Line{{"With Allow work here, " + a.Covers + until + " A build or test runs whatever the agent wrote.", Plain}}
}

func (a Approval) ended(room int) Card {
	outcome := a.Ending.withNote(room)
	if a.Ending.Granted {
		outcome = append(outcome, Span{" The grant covers ", Plain}, Quote(a.Covers, maxCoversUnits), Span{".", Plain})
	}
	card := ended(a.Call.headline(room), title(a.Title, room), outcome)
	card.Summary = a.Ending.String()
	return card
}

// ended is what is left of a card that asked: what about and in which session, and what became of it.
func ended(headline Line, session Span, outcome Line) Card {
	return Card{Lines: []Line{append(headline, Span{" · ", Plain}, session), outcome}, Summary: outcome.Text()}
}

// Ending is how a card ended.
type Ending struct {
	Allowed bool   // A person allowed the call, whatever became of it afterwards.
	Granted bool   // They also gave a grant.
	Always  bool   // It is for the workspace, not the session.
	Refusal string // Why the call was refused, as the API says it; empty if it was not.
	AtDesk  bool   // The agent's own prompt stood beside the card, and nod does not know what was answered there.
	By      string // Who allowed or denied it.
	Note    string
	// Restored is true for a call from a backup, which may have run since.
	Restored bool
}

// Line says how the card ended, and by whom.
func (e Ending) Line() Line {
	return e.line(maxCallUnits)
}

func (e Ending) line(room int) Line {
	if e.Restored {
		return Line{{"Closed", Strong}, {": " + WhyRestored, Plain}}
	}
	by := aside(e.By, maxByUnits, room)
	if e.AtDesk {
		return Line{{"Settled at the keyboard", Strong}, {", where the agent asked too.", Plain}}
	}
	if e.Allowed {
		verb, rest := "Allowed once", "."
		if e.Always {
			verb = "Always allowed here"
		} else if e.Granted {
			verb = "Allowed for the session"
		}
		switch e.Refusal {
		case "":
		case "expired":
			rest = ", but never run: the approval expired."
		case "rule":
			rest = ", but never run: a deny rule refused it."
		default:
			rest = ", but never run: the call was cancelled."
		}
		return Line{{verb, Strong}, {" by ", Plain}, by, {rest, Plain}}
	}
	switch e.Refusal {
	case "denied":
		return Line{{"Denied", Strong}, {" by ", Plain}, by, {".", Plain}}
	case "expired":
		return Line{{"Expired", Strong}, {" with no answer. It did not run.", Plain}}
	case "undeliverable":
		return Line{{"Refused", Strong}, {": its card could not be delivered.", Plain}}
	default:
		return Line{{"Cancelled", Strong}, {". It did not run.", Plain}}
	}
}

func (e Ending) withNote(room int) Line {
	if e.Note == "" {
		return e.line(room)
	}
	return append(e.line(room), Span{" Note: ", Plain}, aside(e.Note, maxNoteUnits, room))
}

// String is Line as plain text.
func (e Ending) String() string {
	return Card{Lines: []Line{e.Line()}}.Text()
}

// aside quotes text that gives way before the call does.
func aside(text string, maxUnits, room int) Span {
	return Quote(text, min(maxUnits, room/4))
}

func title(text string, room int) Span {
	return aside(text, maxTitleUnits, room)
}

func why(sentence string, room int) Line {
	return Line{{"Why: ", Strong}, {Quote(sentence, min(maxWhyUnits, room/2)).Text, Plain}}
}

func waiting(ttl time.Duration) Line {
	return Line{{"Waiting for you. It expires after " + Duration(ttl) + ".", Strong}}
}

// Duration writes d as people say it, such as "8 hours" or "90 seconds".
func Duration(d time.Duration) string {
	switch {
	case d >= time.Hour && d%time.Hour == 0:
		return count(int(d/time.Hour), "hour")
	case d >= time.Minute && d%time.Minute == 0:
		return count(int(d/time.Minute), "minute")
	case d >= time.Second && d%time.Second == 0:
		return count(int(d/time.Second), "second")
	}
	return fmt.Sprint(d)
}
