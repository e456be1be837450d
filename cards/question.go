package cards

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxLabelUnits = 60 // Slack allows 75 and Discord 80.
	maxAsksUnits  = 120
)

// Question is the agent asking the owner to pick an option. A pick is consent, so none of it is
// ever cut: refuse a question whose card does not fit.
type Question struct {
	Title   string
	Text    string
	Options []string
	Data    []string // The options' buttons.
	CardTTL time.Duration

	FreeText, Multiple bool // What a reply may hold.

	Ended     bool
	Selected  int // Counts from 1; 0 for none.
	By        string
	Typed     string
	Withdrawn bool
}

// Card renders the question.
func (q Question) Card() Card {
	asks := Quote(q.Text, maxAsksUnits)
	headline, session := Line{{"The agent asks: ", Strong}, asks}, title(q.Title, maxCallUnits)
	if q.Ended {
		return ended(headline, session, q.ending())
	}
	card := Card{Lines: []Line{headline, {session}}}
	if asks.Text != visible(q.Text) {
		card.Lines = append(card.Lines, Line{{visible(q.Text), Block}})
	}
	for i, option := range q.Options {
		card.Lines = append(card.Lines, numbered(i+1, Line{{visible(option), Code}}))
	}
	if q.Multiple {
		card.Lines = append(card.Lines, Line{{`To pick several, reply with their numbers, as in "1, 2".`, Plain}})
	}
	if q.FreeText {
		card.Lines = append(card.Lines, Line{{"You can also reply in your own words.", Plain}})
	}
	card.Lines = append(card.Lines, waiting(q.CardTTL))
	// A label that is cut could pass for another option's, so then all of them get their number.
	whole := !slices.ContainsFunc(q.Options, func(o string) bool { return Quote(o, maxLabelUnits).Text != o })
	for i, label := range q.Options {
		if !whole {
			label = Quote(fmt.Sprintf("%d. %s", i+1, strings.TrimSpace(label)), maxLabelUnits).Text
		}
		card.Buttons = append(card.Buttons, []Button{{Label: label, Data: q.Data[i]}})
	}
	return card
}

func (q Question) ending() Line {
	by := Quote(q.By, maxByUnits)
	switch {
	case q.Selected > 0:
		option := Quote(q.Options[q.Selected-1], maxNoteUnits)
		return Line{{fmt.Sprint("Option ", q.Selected), Strong}, {" was picked by ", Plain}, by, {": ", Plain}, option}
	case q.Typed != "":
		return Line{{"Answered", Strong}, {" by ", Plain}, by, {": ", Plain}, Quote(q.Typed, maxNoteUnits), {".", Plain}}
	case q.Withdrawn:
		return Line{{"Withdrawn", Strong}, {": it was answered elsewhere, or the agent no longer waits.", Plain}}
	}
	return Line{{"Expired", Strong}, {" with no answer.", Plain}}
}
