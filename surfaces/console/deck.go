package console

import (
	"fmt"
	"slices"
	"strings"

	"nod/cards"
	"nod/internal/lazy"
	"nod/surfaces"
)

// maxEnded is how many ended cards still answer to their codes.
const maxEnded = 1000

// deck numbers the cards that have had buttons. No number or code is ever given out twice.
type deck struct {
	count    int
	byID     map[string]*entry
	byNumber map[string]*entry
	ended    []*entry
}

type entry struct {
	id, number string
	open       bool
	letters    map[string]string // By a button's data, for every button that the card ever had.
	data       map[string]string // By letters, for the buttons that it showed last.
	lastEdit   string
	edits      chan string // Tells a waiting click what an edit said.
}

func newDeck() deck {
	return deck{byID: map[string]*entry{}, byNumber: map[string]*entry{}}
}

func hasButtons(c cards.Card) bool { return len(slices.Concat(c.Buttons...)) > 0 }

// show notes that message id now looks like c. It returns nil if that never had buttons.
func (d *deck) show(id string, c cards.Card) *entry {
	e := d.byID[id]
	if !hasButtons(c) {
		if e != nil && e.open {
			d.end(e)
		}
		return e
	}
	if e == nil {
		d.count++
		e = &entry{id: id, number: fmt.Sprint(d.count), letters: map[string]string{}, edits: make(chan string, 1)}
		d.byID[id], d.byNumber[e.number] = e, e
	}
	e.open, e.data = true, map[string]string{}
	for _, b := range slices.Concat(c.Buttons...) {
		if e.letters[b.Data] == "" {
			e.letters[b.Data] = letters(len(e.letters))
		}
		e.data[e.letters[b.Data]] = b.Data
	}
	return e
}

func (d *deck) end(e *entry) {
	e.open = false
	if d.ended = append(d.ended, e); len(d.ended) <= maxEnded {
		return
	}
	if oldest := d.ended[0]; !oldest.open && d.byID[oldest.id] == oldest {
		delete(d.byID, oldest.id)
		delete(d.byNumber, oldest.number)
	}
	d.ended = d.ended[1:]
}

// letters counts a to z, then aa, ab and so on.
func letters(n int) string {
	last := string(rune('a' + n%26))
	if n < 26 {
		return last
	}
	return letters(n/26-1) + last
}

// reading is what a typed line means: a problem to tell, a click, or a message.
type reading struct {
	problem string
	card    *entry // What is clicked or replied to.
	data    string // Set for a click.
	text    string // Set for a message.
}

var (
	codeForm  = lazy.Regexp(`^(\d+)([a-z]+)$`)
	replyForm = lazy.Regexp(`^#(\d+):?\s+(.+)$`)
	// These are meant for a card whatever is open: "#3", "#3a", "3a.", "3 a", "#3 a".
	surelyMistyped = lazy.Regexp(`^#(\d+)|^(\d+)(?:[a-z]+|\W+[a-z])\W*$`)
	// These may be ordinary words, unless that card is open: "3", "3a please", "3 some note", "a3".
	perhapsMistyped = lazy.Regexp(`^(\d+)[a-z]{0,2}[.,:)]?(?:\s|$)|^[a-z] ?(\d+)$`)
)

// read never takes a near miss of a code or a reply for a click, a reply or an ordinary message.
func (d *deck) read(line string) reading {
	lower := strings.ToLower(line)
	if m := codeForm().FindStringSubmatch(lower); m != nil {
		if e := d.byNumber[m[1]]; e != nil && e.data[m[2]] != "" {
			return reading{card: e, data: e.data[m[2]]}
		}
	}
	if m := replyForm().FindStringSubmatch(line); m != nil {
		// A lone letter is a code with a space in it, unless it is "y", "n" or "?".
		if e := d.byNumber[m[1]]; e != nil && (len(m[2]) > 1 || surfaces.Read(m[2]).Kind != surfaces.Other) {
			return reading{card: e, text: m[2]}
		}
	}
	if m := surelyMistyped().FindStringSubmatch(lower); m != nil {
		return d.mistyped(m[1] + m[2])
	}
	if m := perhapsMistyped().FindStringSubmatch(lower); m != nil {
		if e := d.byNumber[m[1]+m[2]]; e != nil && e.open {
			return d.mistyped(e.number)
		}
	}
	return reading{text: line}
}

func (d *deck) mistyped(number string) reading {
	e := d.byNumber[number]
	switch {
	case e == nil:
		return reading{problem: fmt.Sprintf("Nothing was done: there is no card %s.", number)}
	case !e.open:
		return reading{problem: fmt.Sprintf("Nothing was done: card %s has ended.", number)}
	}
	var codes []string
	for n := range len(e.letters) {
		if e.data[letters(n)] != "" {
			codes = append(codes, number+letters(n))
		}
	}
	return reading{problem: fmt.Sprintf(`Nothing was done: card %s takes %s alone on a line, `+
		`or a reply as "#%[1]s your words".`,
		number, strings.Join(codes, " or "))}
}
