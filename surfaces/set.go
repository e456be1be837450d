package surfaces

import (
	"slices"
	"strings"

	"nod/cards"
)

// Set is the surfaces that are on, by name: "telegram", "console".
type Set map[string]Surface

// NameOf returns the name of the surface that a chat or an account is on.
func NameOf(address string) string {
	name, _, _ := strings.Cut(address, ":")
	return name
}

// IsTerminal reports whether a chat is the terminal of some nod process.
func IsTerminal(chat string) bool {
	return NameOf(chat) == Console
}

// Of returns the surface of a chat or an account, or nil if it is not on.
func (s Set) Of(address string) Surface {
	return s[NameOf(address)]
}

// HasTerminal reports whether this process's terminal is a surface.
func (s Set) HasTerminal() bool {
	return s[Console] != nil
}

// Fits says whether every one of these chats takes a card.
func (s Set) Fits(chats ...string) cards.Fits {
	return func(card cards.Card) bool {
		refuses := func(chat string) bool {
			surface := s.Of(chat)
			return surface != nil && !surface.Fits(card)
		}
		return card.Units() <= cards.MaxUnits && !slices.ContainsFunc(chats, refuses)
	}
}
