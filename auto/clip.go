package auto

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// cutMark stands where text was left out.
const cutMark = "[…]"

// clip keeps the head and tail of text that JSON would write in more than limit bytes.
func clip(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(head(text, limit)) == len(text) {
		return text
	}
	room := (limit - len(cutMark)) / 2
	tail := len(text)
	for left := room; ; {
		r, size := utf8.DecodeLastRuneInString(text[:tail])
		if left -= weight(r); left < 0 {
			return head(text, room) + cutMark + text[tail:]
		}
		tail -= size
	}
}

// head returns as much of the start of text as JSON would write in limit bytes.
func head(text string, limit int) string {
	for i, r := range text {
		if limit -= weight(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}

func weight(r rune) int {
	switch {
	case strings.ContainsRune("\n\t\r\"\\", r):
		return 2
	case r < ' ' || strings.ContainsRune("<>&\u2028\u2029", r):
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}

func storedSize(value any) int {
	stored, _ := json.Marshal(value) // Only text is measured, which always encodes.
	return len(stored)
}
