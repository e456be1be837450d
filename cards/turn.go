package cards

import (
	"slices"
	"strings"
)

// What nod says around a reply to a notice.
const (
	ReplyNotOwners   = "Only %s can give this agent an instruction, so it was not passed on."
	ReplyTooLong     = "That is too long to pass on, so the agent has not got it. Send at most 16 KiB."
	ReplyHasFiles    = "A file cannot be passed on, so the agent has not got this reply. Send it again as text."
	ReplyTooLate     = "%s no longer listens, so it has not got your reply. Wait for its next notice, or use the keyboard."
	ReplyMustWait    = "%s has not collected your earlier replies yet, so this one was not passed on."
	ReplyUnheard     = "%s is not listening, so it has not got your reply. It is kept for a minute, in case that changes."
	ReplyMasked      = "Your reply held a secret. The agent gets it masked."
	RanAllTheSame    = "Too late: %s had been told yes at the keyboard, and has run %s."
	WhichAgent       = "Which agent is that for? Reply to its notice."
	NoticeDismissed  = "The agent no longer listens here."
	WholeTextFollows = "The whole text follows."

	WhyReplyLost = "The agent has not got your latest reply, which may take back what you asked for."
)

// Dismiss labels the button that ends a notice.
const Dismiss = "Dismiss"

// Turn is the notice that an agent has finished, or waits at the keyboard.
type Turn struct {
	Title string
	Words string // The agent's last.
	Stuck bool

	Listening bool
	Ended     bool
	RepliedBy string // Whose reply the agent has got.

	Dismiss, SeeAll string // The buttons' data.
}

// Card renders the notice.
func (n Turn) Card(fits Fits) Card {
	return shrink(fits, n.render)
}

// Whole reports whether the card leaves none of the words out.
func (n Turn) Whole(fits Fits) bool {
	return fits(n.render(maxCallUnits)) && Clip(n.Words, maxCallUnits).Omitted == 0
}

func (n Turn) render(room int) Card {
	heading := "Finished: "
	if n.Stuck {
		heading = "Waiting at the keyboard: "
	}
	card := Card{Lines: []Line{{{heading, Strong}, title(n.Title, room)}}}
	words := Clip(n.Words, room)
	if n.Words != "" {
		card.Lines = append(card.Lines, Line{{"The agent says:", Plain}})
		card.Lines = append(card.Lines, ownWords(words)...)
	}
	card.Summary = "The agent is not listening here: answer it at the keyboard."
	status := Line{{card.Summary, Plain}}
	var row []Button
	switch {
	case n.RepliedBy != "":
		by := Quote(n.RepliedBy, maxByUnits)
		status = Line{{"The agent has got the reply", Strong}, {" from ", Plain}, by, {".", Plain}}
	case n.Ended:
		status = Line{{NoticeDismissed, Plain}}
	case n.Listening:
		status = Line{{"It is listening: reply to this message with its next instruction.", Strong}}
	}
	if n.Listening && !n.Ended {
		row = append(row, Button{Label: Dismiss, Data: n.Dismiss})
	}
	if words.Omitted > 0 {
		row = append(row, Button{Label: "See all", Data: n.SeeAll})
	}
	if len(row) > 0 {
		card.Buttons = [][]Button{row}
	}
	card.Lines, card.Summary = append(card.Lines, status), status.Text()
	return card
}

// ownWords shows an agent's text where it can neither ping nor pass for nod's.
func ownWords(words Excerpt) []Line {
	lines := []Line{{{visible(words.Head), Block}}}
	if words.Omitted > 0 {
		lines = append(lines, Line{{words.mark(), Plain}}, Line{{visible(words.Tail), Block}})
	}
	return lines
}

// LostReply tells the owner that the agent has not confirmed a reply.
func LostReply(title, reply string, collected bool) Card {
	format := "Not delivered: %s has not got your reply %s. Wait for its next notice, or use the keyboard."
	if collected {
		format = "Perhaps not delivered: %s has not confirmed your reply %s. Check at the keyboard."
	}
	return Card{Lines: Reply(format, title, reply)}
}

// portionRunes is how much of an agent's text one click on "See all" brings.
const portionRunes = 12_000

// Portions is how many clicks it takes to see all of a text.
func Portions(text string) int {
	return (len([]rune(text)) + portionRunes - 1) / portionRunes
}

// WholeText shows one portion of an agent's text, counted from 0. more is the data of the button for the next.
func WholeText(sessionTitle, text string, portion int, more string, fits Fits) []Card {
	portions := slices.Collect(slices.Chunk([]rune(text), portionRunes))
	if portion < 0 || portion >= len(portions) {
		return nil
	}
	framed := func(page Card, last bool) Card {
		page.Lines = slices.Concat([]Line{{title(sessionTitle, maxCallUnits), {" says:", Plain}}}, page.Lines)
		if page.Quiet = true; last {
			page.Buttons = [][]Button{{{Label: "See more", Data: more}}}
		}
		return page
	}
	words := ownWords(Excerpt{Head: string(portions[portion])})
	pages := Split(words, func(page Card) bool { return fits(framed(page, true)) })
	for i, page := range pages {
		pages[i] = framed(page, i == len(pages)-1 && portion < len(portions)-1)
	}
	return pages
}

// The options of a plan.
const (
	ApprovePlan  = "Approve plan"
	KeepPlanning = "Keep planning"
)

var planVerdicts = []string{"Approved", "Sent back"} // By option.

// Plan is a Question whose text is a plan, and whose options are ApprovePlan and KeepPlanning. It may be cut.
type Plan struct {
	Question
	SeeAll string
}

// Card renders the plan.
func (p Plan) Card(fits Fits) Card {
	return shrink(fits, p.render)
}

// Whole reports whether the card leaves none of the plan out.
func (p Plan) Whole(fits Fits) bool {
	return fits(p.render(maxCallUnits)) && Clip(p.Text, maxCallUnits).Omitted == 0
}

func (p Plan) render(room int) Card {
	first, _, _ := strings.Cut(strings.TrimLeft(p.Text, "# \t\r\n"), "\n")
	headline := Line{{"Approve a plan: ", Strong}, aside(first, maxTitleUnits, room)}
	if p.Ended && p.Selected > 0 {
		outcome := Line{{planVerdicts[p.Selected-1], Strong}, {" by ", Plain}, Quote(p.By, maxByUnits), {".", Plain}}
		return ended(headline, title(p.Title, room), outcome)
	} else if p.Ended {
		return ended(headline, title(p.Title, room), p.ending())
	}
	plan := Clip(p.Text, room)
	card := Card{Lines: append([]Line{headline, {title(p.Title, room)}}, ownWords(plan)...)}
	card.Buttons = [][]Button{{
		{Label: ApprovePlan, Data: p.Data[0], Style: Primary},
		{Label: KeepPlanning, Data: p.Data[1], WithNote: "Say what to change"},
	}}
	if plan.Omitted > 0 {
		card.Lines = append(card.Lines, Line{{"Its steps count as agreed only if you see all before you approve.", Plain}})
		card.Buttons = append(card.Buttons, []Button{{Label: "See all", Data: p.SeeAll}})
	}
	card.Lines = append(card.Lines, Line{{"To have it changed, reply with how.", Plain}}, waiting(p.CardTTL))
	return card
}
