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
	card.Lines = b.lines(room)
	oneWhy := !slices.ContainsFunc(b.Items, func(i BatchItem) bool { return i.Why != b.Items[0].Why })
	for i, item := range b.Items {
		lines, itemCut := layouts[i].lines(room)
		cut = cut || itemCut
		card.Lines = append(card.Lines, numbered(i+1, lines)...)
		if !oneWhy {
			card.Lines = append(card.Lines, why(item.Why, room))
		}
		if item.Ending != nil {
			card.Lines = append(card.Lines, item.Ending.line(room))
			card.Summary += fmt.Sprintf("%d. %s ", i+1, item.Ending)
			continue
		}
		card.Buttons = append(card.Buttons, []Button{
			{Label: fmt.Sprint("Allow ", i+1), Data: item.Allow}, {Label: fmt.Sprint("Deny ", i+1), Data: item.Deny},
		})
	}
	if oneWhy {
		card.Lines = append(card.Lines, why(b.Items[0].Why, room))
	}
	if len(card.Buttons) > 0 {
		card.Lines = append(card.Lines, waiting(b.CardTTL))
		all := []Button{
			{Label: "Allow all", Data: b.AllowAll, Style: Primary},
			{Label: "Deny all", Data: b.DenyAll, WithNote: "Deny all with a note", Style: Danger},
		}
		card.Buttons = slices.Insert(card.Buttons, 0, all)
	}
	return card, cut
}

func numbered(n int, lines []Line) []Line {
	lines[0] = append(Line{{fmt.Sprintf("%d. ", n), Strong}}, lines[0]...)
	return lines
}
