package cards

import "fmt"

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
	lines := []Line{heading(n.Title)}
	switch {
	case n.Recovered:
		const back = "Auto is back."
		lines = append(lines, Line{{back, Strong}, {" The judge was down (" + cause + ") and answers again.", Plain}})
		return Card{Lines: lines, Summary: back}
	case n.Paused:
		lines = append(lines,
			Line{{"Paused: the judge is down", Strong}, {" (" + cause + "). Only plain reads run.", Plain}},
			Line{{`Reply "ok, continue" to go on, with a card for each call until the judge is back.`, Plain}})
		return Card{Lines: lines, Buttons: [][]Button{{{Label: "Continue", Data: n.Continue}}}}
	}
	const suspended = "Calls get a card until the judge is back."
	lines = append(lines, Line{{"Auto is suspended: the judge is down", Strong}, {" (" + cause + "). " + suspended, Plain}})
	return Card{Lines: lines, Summary: suspended}
}

// MaxDigestItems is how many calls a digest can show.
const MaxDigestItems = 5

const (
	maxItemCallUnits = 500
	maxItemWhyUnits  = 140
)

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
	Granted bool
}

// Card renders the digest.
func (d Digest) Card() Card {
	card := Card{Quiet: true, Summary: "The list of calls refused while you were away changed."}
	card.Lines = []Line{heading(d.Title), {{"Refused while you were away", Strong}}}
	if d.Earlier > 0 {
		card.Lines = append(card.Lines, Line{{"The audit log has " + count(d.Earlier, "earlier call") + ".", Plain}})
	}
	for _, item := range d.Items {
		lines := item.Call.lines(maxItemCallUnits)
		lines[0] = append(Line{{fmt.Sprintf("%d. ", item.Number), Strong}}, lines[0]...)
		lines = append(lines, why(item.Why, maxItemWhyUnits))
		switch {
		case item.Granted:
			lines = append(lines, Line{{"Allowed on retry: once, within an hour.", Strong}})
		case item.Retry == "":
			lines = append(lines, Line{{"It needs a card: have the agent ask again.", Plain}})
		default:
			label := "Allow on retry"
			if len(d.Items) > 1 {
				label += fmt.Sprintf(" (%d)", item.Number)
			}
			card.Buttons = append(card.Buttons, []Button{{Label: label, Data: item.Retry}})
		}
		card.Lines = append(card.Lines, lines...)
	}
	return card
}
