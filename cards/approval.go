package cards

import (
	"fmt"
	"time"
)

const (
	maxTitleUnits   = 80
	maxRequestUnits = 140
	maxWhyUnits     = 400
	maxCoversUnits  = 300
	maxByUnits      = 60
	maxNoteUnits    = 200
	maxCallUnits    = 2300
)

// Approval is the card that asks about one call.
type Approval struct {
	Title   string // The session's.
	Request string // The owner's latest, if any.
	Call    Call
	Why     string

	Covers   string // What a session grant would cover; empty when none is offered.
	GrantTTL time.Duration
	CardTTL  time.Duration

	AllowOnce, AllowSession, Deny string // The buttons' data.

	Ending *Ending // Nil while the card is pending.
}

// Card renders the approval.
func (a Approval) Card() Card {
	lines := []Line{heading(a.Title)}
	if a.Request != "" {
		lines[0] = append(lines[0], Span{" · you said ", Plain}, Quote(a.Request, maxRequestUnits))
	}
	lines = append(lines, a.Call.lines(maxCallUnits)...)
	lines = append(lines, why(a.Why, maxWhyUnits))
	if a.Ending != nil {
		return a.ended(lines)
	}

	row := []Button{{Label: "Allow once", Data: a.AllowOnce}}
	if a.Covers != "" {
		row = append(row, Button{Label: "Allow for session", Data: a.AllowSession})
		lines = append(lines, Line{
			{"Allow for session covers ", Plain}, Quote(a.Covers, maxCoversUnits),
			{" for " + Duration(a.GrantTTL) + ".", Plain},
		})
	}
	lines = append(lines, Line{{"Waiting for you. It expires after " + Duration(a.CardTTL) + ".", Strong}})
	return Card{Lines: lines, Buttons: [][]Button{append(row, Button{Label: "Deny", Data: a.Deny})}}
}

func (a Approval) ended(lines []Line) Card {
	lines = append(lines, a.Ending.Line())
	if a.Ending.Granted {
		lines = append(lines, Line{{"The grant covers ", Plain}, Quote(a.Covers, maxCoversUnits), {".", Plain}})
	}
	if a.Ending.Note != "" {
		lines = append(lines, Line{{"Note: ", Strong}, Quote(a.Ending.Note, maxNoteUnits)})
	}
	return Card{Lines: lines, Summary: a.Ending.String()}
}

// Ending is how a card ended.
type Ending struct {
	Allowed bool   // A person allowed the call, whatever became of it afterwards.
	Granted bool   // They chose Allow for session.
	Refusal string // Why the call was refused, as the API says it; empty if it was not.
	By      string // Who allowed or denied it.
	Note    string
}

// Line says how the card ended, and by whom.
func (e Ending) Line() Line {
	by := Quote(e.By, maxByUnits)
	if e.Allowed {
		verb, rest := "Allowed once", "."
		if e.Granted {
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

// String is Line as plain text.
func (e Ending) String() string {
	return Card{Lines: []Line{e.Line()}}.Text()
}

func heading(title string) Line {
	return Line{Quote(title, maxTitleUnits)}
}

func why(sentence string, maxUnits int) Line {
	return Line{{"Why: ", Strong}, {Quote(sentence, maxUnits).Text, Plain}}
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
