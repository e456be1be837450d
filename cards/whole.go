package cards

import (
	"fmt"
	"slices"
)

// partsAtOnce is how many messages one click on "See all" brings.
const partsAtOnce = 3

// Whole shows all of a call's arguments, a few messages at a time, from the part with this index.
// more makes the data of the button that brings the parts from a later index.
func Whole(c Call, from int, more func(from int) string, fits Fits) []Card {
	var lines []Line
	for _, f := range c.layout().fields {
		lines = append(lines, f.lines()...)
	}
	part := func(page Card, n, of int) Card {
		heading := Line{Quote(c.Tool, maxNameUnits), {fmt.Sprintf(", part %d of %d", n, of), Strong}}
		page.Lines = slices.Concat([]Line{heading}, page.Lines)
		page.Quiet = true
		return page
	}
	next := func(data string) [][]Button { return [][]Button{{{Label: "See more", Data: data}}} }
	pages := Split(lines, func(page Card) bool {
		page.Buttons = next(more(0))
		return fits(part(page, 9999, 9999))
	})
	var parts []Card
	for i := max(from, 0); i < len(pages) && len(parts) < partsAtOnce; i++ {
		parts = append(parts, part(pages[i], i+1, len(pages)))
		if len(parts) == partsAtOnce && i+1 < len(pages) {
			parts[len(parts)-1].Buttons = next(more(i + 1))
		}
	}
	return parts
}
