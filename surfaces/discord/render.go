package discord

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"

	"nod/cards"
	"nod/surfaces"
)

// Discord's limits on a message, from its Message and Component references. It counts code points.
const (
	maxContentRunes = 2000
	maxLabelRunes   = 80
	maxRows         = 5
	maxRowButtons   = 5
	maxDataBytes    = 64 // As cards promise. A custom_id has room for this and a few twinMarks.

	// twinMark sets apart buttons with the same data, which Discord rejects. Data is ASCII.
	twinMark = "·"
)

// outgoing is a message to post, or its new state. The library's types have no nonce, and send
// null where an edit needs an empty list.
type outgoing struct {
	Content         string                           `json:"content"`
	Components      []discordgo.ActionsRow           `json:"components"`
	AllowedMentions discordgo.MessageAllowedMentions `json:"allowed_mentions"`
	Flags           discordgo.MessageFlags           `json:"flags"`
	Reference       *reference                       `json:"message_reference,omitempty"`
	Nonce           string                           `json:"nonce,omitempty"`
	EnforceNonce    bool                             `json:"enforce_nonce,omitempty"`
}

// reference makes a message a reply.
type reference struct {
	Message  string `json:"message_id"`
	Required bool   `json:"fail_if_not_exists"`
}

// harmless pings and unfurls nothing. Discord forgets allowed_mentions, so edits need it too.
func harmless(content string) outgoing {
	return outgoing{
		Content:         content,
		Components:      []discordgo.ActionsRow{},
		AllowedMentions: discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}},
		Flags:           discordgo.MessageFlagsSuppressEmbeds,
	}
}

func (*surface) Fits(c cards.Card) bool {
	return checkLimits(markdown(c), slices.Concat(c.Buttons...)) == nil
}

func checkLimits(content string, buttons []cards.Button) error {
	if n := utf8.RuneCountInString(content); n > maxContentRunes {
		return fmt.Errorf("it has %d characters, and Discord allows %d", n, maxContentRunes)
	}
	if len(buttons) > maxRows*maxRowButtons {
		return fmt.Errorf("it has %d buttons, and Discord allows %d", len(buttons), maxRows*maxRowButtons)
	}
	for _, b := range buttons {
		if strings.TrimSpace(b.Label) == "" || utf8.RuneCountInString(b.Label) > maxLabelRunes {
			return fmt.Errorf("a button's label must have 1 to %d characters", maxLabelRunes)
		}
		if b.Data == "" || len(b.Data) > maxDataBytes {
			return fmt.Errorf("a button's data must have 1 to %d bytes", maxDataBytes)
		}
	}
	return nil
}

func render(c cards.Card) (outgoing, error) {
	out, buttons := harmless(markdown(c)), slices.Concat(c.Buttons...)
	if err := checkLimits(out.Content, buttons); err != nil {
		return out, fmt.Errorf("%w: %w", surfaces.ErrPermanent, err)
	}
	seen := map[string]int{}
	for _, width := range pack(c.Buttons) {
		var row discordgo.ActionsRow
		for _, b := range buttons[:width] {
			id := b.Data
			if twins := seen[b.Data]; twins > 0 {
				id += fmt.Sprint(twinMark, twins)
			}
			seen[b.Data]++
			button := discordgo.Button{Label: b.Label, Style: buttonStyles[b.Style], CustomID: id}
			row.Components = append(row.Components, button)
		}
		out.Components, buttons = append(out.Components, row), buttons[width:]
	}
	return out, nil
}

var buttonStyles = map[cards.ButtonStyle]discordgo.ButtonStyle{
	cards.Neutral: discordgo.SecondaryButton,
	cards.Primary: discordgo.PrimaryButton,
	cards.Danger:  discordgo.DangerButton,
}

// pack returns the widths of Discord's rows for these buttons, in order. It parts as few of the
// given rows as it can, and then keeps rows as short as it can.
func pack(rows [][]cards.Button) []int {
	const partingCost = 1000 // More than any rows cost by their width.
	total, ends := 0, map[int]bool{}
	for _, row := range rows {
		total += len(row)
		ends[total] = true
	}
	var best []int
	least := math.MaxInt
	var try func(widths []int, placed, cost int)
	try = func(widths []int, placed, cost int) {
		switch {
		case cost >= least:
		case placed == total:
			best, least = slices.Clone(widths), cost
		case len(widths) < maxRows:
			for width := min(maxRowButtons, total-placed); width > 0; width-- {
				next := cost + width*width
				if !ends[placed+width] {
					next += partingCost
				}
				try(append(widths, width), placed+width, next)
			}
		}
	}
	try(nil, 0, 0)
	return best
}
