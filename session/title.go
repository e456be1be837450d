package session

import (
	"strings"
	"unicode/utf8"

	"nod/cards"
)

// A message shorter than this, such as a greeting, names a session only until the next one.
const minTopicRunes = 12

// NameAfter gives a chat's own session the title of its first request, which is masked. It lasts until new.
func (t *Tx) NameAfter(request string) {
	if t.HasTopic {
		return
	}
	topic, _, _ := strings.Cut(strings.TrimSpace(request), "\n")
	t.Title, t.HasTopic = cards.TopicTitle(topic), utf8.RuneCountInString(topic) >= minTopicRunes
}
