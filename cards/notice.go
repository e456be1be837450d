package cards

import (
	"fmt"
	"slices"
)

// Notice tells the owner that the judge is down, and later that it is back.
type Notice struct {
	Title     string
	Cause     string // Such as "it timed out".
	Paused    bool
	Recovered bool
	Continue  string // The button's data.
}

// Card renders the notice.
func (n Notice) Card() Card {
	cause := Quote(n.Cause, maxWhyUnits).Text
	session := Line{title(n.Title, maxCallUnits)}
	switch {
	case n.Recovered:
		const back = "Auto is back."
		headline := Line{{back, Strong}, {" The judge was down (" + cause + ") and answers again.", Plain}}
		return Card{Lines: []Line{headline, session}, Summary: back}
	case n.Paused:
		headline := Line{{"Paused: the judge is down", Strong}, {" (" + cause + "). Only plain reads run.", Plain}}
		advice := Line{{`Reply "ok, continue" to go on, with a card for each call until the judge is back.`, Plain}}
		return Card{Lines: []Line{headline, session, advice}, Buttons: [][]Button{{{Label: "Continue", Data: n.Continue}}}}
	}
	const suspended = "Calls get a card until the judge is back."
	headline := Line{{"Auto is suspended: the judge is down", Strong}, {" (" + cause + "). " + suspended, Plain}}
	return Card{Lines: []Line{headline, session}, Summary: suspended}
}

// Digest lists the calls that were refused while the owner was away.
type Digest struct {
	Title   string
	Earlier int // How many came before Items.
	Items   []DigestItem
}

// DigestItem is one refused call.
type DigestItem struct {
	Number  int
	Call    Call
	Why     string
	Retry   string // The button's data; empty when a retry would not help.
	SeeAll  string
	Granted bool
}

// Card renders the digest, with as many of the latest items as fit.
func (d Digest) Card(fits Fits) Card {
	layouts := make([]layout, len(d.Items))
	for i, item := range d.Items {
		layouts[i] = item.Call.layout()
	}
	for {
		card := shrink(fits, func(room int) Card { return d.render(layouts, room) })
		if fits(card) || len(d.Items) <= 1 {
			return card
		}
		d.Items, layouts, d.Earlier = d.Items[1:], layouts[1:], d.Earlier+1
	}
}

func (d Digest) render(layouts []layout, room int) Card {
	card := Card{Quiet: true, Summary: "The list of calls refused while you were away changed."}
	card.Lines = []Line{{{"Refused while you were away", Strong}}, {title(d.Title, room)}}
	if len(layouts) > 0 {
		card.Lines[0] = slices.Concat(card.Lines[0], Line{{" · ", Plain}}, headlineOfAll(layouts, room))
	}
	if d.Earlier > 0 {
		card.Lines = append(card.Lines, Line{{"The audit log has " + count(d.Earlier, "earlier call") + ".", Plain}})
	}
	for i, item := range d.Items {
		card.Lines = append(card.Lines, numbered(item.Number, item.Call.headline(room)))
		lines, cut := layouts[i].lines(room)
		lines = append(lines, why(item.Why, room))
		number := ""
		if len(d.Items) > 1 {
			number = fmt.Sprintf(" (%d)", item.Number)
		}
		switch {
		case item.Granted:
			lines = []Line{{{"Allowed on retry: once, within an hour.", Strong}}}
		case item.Retry == "":
			lines = append(lines, Line{{"It needs a card: have the agent ask again.", Plain}})
		default:
			row := []Button{{Label: "Allow on retry" + number, Data: item.Retry}}
			if cut && item.Call.Args != nil {
				row = append(row, Button{Label: "See all" + number, Data: item.SeeAll})
			}
			card.Buttons = append(card.Buttons, row)
		}
		card.Lines = append(card.Lines, lines...)
	}
	return card
}
