package cards

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const maxLabelUnits = 60 // Slack allows 75 and Discord 80.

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
	card := Card{Lines: []Line{
		{title(q.Title, maxCallUnits), {" · ", Plain}, {"The agent asks", Strong}},
		{{visible(q.Text), Block}},
	}}
	for i, option := range q.Options {
		card.Lines = append(card.Lines, Line{{fmt.Sprintf("%d. ", i+1), Strong}, {visible(option), Code}})
	}
	if q.Ended {
		ending := q.ending()
		card.Lines, card.Summary = append(card.Lines, ending), Card{Lines: []Line{ending}}.Text()
		return card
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
