package cards

import (
	"fmt"
	"slices"
	"time"
)

// Batch is one card that asks about several calls.
type Batch struct {
	Heading
	Items             []BatchItem
	CardTTL           time.Duration
	AllowAll, DenyAll string // The buttons' data.
}

// BatchItem is one call of a batch.
type BatchItem struct {
	Call        Call
	Why         string
	Allow, Deny string
	Ending      *Ending // Nil while it is pending.
}

// Whole reports whether the card fits with nothing cut, and leaves room to say how each call ended.
func (b Batch) Whole(fits Fits) bool {
	card, cut := b.render(b.layouts(), maxCallUnits)
	for range b.Items {
		card.Lines = append(card.Lines, Ending{Allowed: true, By: "somebody:1234567890123456789"}.Line())
	}
	return !cut && fits(card)
}

// Card renders the batch.
func (b Batch) Card(fits Fits) Card {
	layouts := b.layouts()
	return shrink(fits, func(room int) Card { card, _ := b.render(layouts, room); return card })
}

func (b Batch) layouts() []layout {
	layouts := make([]layout, len(b.Items))
	for i, item := range b.Items {
		layouts[i] = item.Call.layout()
	}
	return layouts
}

func (b Batch) render(layouts []layout, room int) (card Card, cut bool) {
	if !slices.ContainsFunc(b.Items, func(i BatchItem) bool { return i.Ending == nil }) {
		return b.ended(layouts, room), false
	}
	card.Lines = append([]Line{headlineOfAll(layouts, room)}, b.lines(room)...)
	card.Buttons = [][]Button{{
		{Label: "Allow all", Data: b.AllowAll, Style: Primary},
		{Label: "Deny all", Data: b.DenyAll, WithNote: "Deny all with a note", Style: Danger},
	}}
	oneWhy := !slices.ContainsFunc(b.Items, func(i BatchItem) bool { return i.Why != b.Items[0].Why })
	for i, item := range b.Items {
		if item.Ending != nil {
			card.Lines = append(card.Lines, item.ended(i+1, room))
			continue
		}
		lines, itemCut := layouts[i].lines(room)
		cut = cut || itemCut
		card.Lines = append(append(card.Lines, numbered(i+1, item.Call.headline(room))), lines...)
		if !oneWhy {
			card.Lines = append(card.Lines, why(item.Why, room))
		}
		card.Buttons = append(card.Buttons, []Button{
			{Label: fmt.Sprint("Allow ", i+1), Data: item.Allow}, {Label: fmt.Sprint("Deny ", i+1), Data: item.Deny},
		})
	}
	if oneWhy {
		card.Lines = append(card.Lines, why(b.Items[0].Why, room))
	}
	card.Lines, card.Summary = append(card.Lines, waiting(b.CardTTL)), b.summary()
	return card, cut
}

// ended has two lines, or one for each call if they ended in different ways.
func (b Batch) ended(layouts []layout, room int) Card {
	first := *b.Items[0].Ending
	card := ended(headlineOfAll(layouts, room), title(b.Title, room), first.withNote(room))
	if slices.ContainsFunc(b.Items, func(i BatchItem) bool { return *i.Ending != first }) {
		card.Lines = card.Lines[:1]
		for i, item := range b.Items {
			card.Lines = append(card.Lines, item.ended(i+1, room))
		}
	}
	card.Summary = b.summary()
	return card
}

func (b Batch) summary() (summary string) {
	for i, item := range b.Items {
		if item.Ending != nil {
			summary += fmt.Sprintf("%d. %s ", i+1, item.Ending)
		}
	}
	return summary
}

func (i BatchItem) ended(number, room int) Line {
	return slices.Concat(numbered(number, i.Call.headline(room)), Line{{" · ", Plain}}, i.Ending.line(room))
}

// headlineOfAll counts some calls, and names the most harmful.
func headlineOfAll(calls []layout, room int) Line {
	if len(calls) == 1 {
		return calls[0].headline(room)
	}
	worst := slices.MaxFunc(calls, func(a, b layout) int { return a.Harm - b.Harm })
	return append(Line{{count(len(calls), "call") + ", among them: ", Strong}}, worst.headline(room)...)
}

func numbered(n int, line Line) Line {
	return append(Line{{fmt.Sprintf("%d. ", n), Strong}}, line...)
}
