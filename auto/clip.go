package auto

import (
	"bytes"
	"encoding/json"
	"strings"
)

const (
	maxLabelBytes = 64
	maxValueBytes = 120
)

// clip keeps the two ends of a text that is longer than the limit.
func clip(text string, limitBytes int) string {
	const mark = "[…]"
	if len(text) <= limitBytes {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	room := (limitBytes - len(mark)) / 2
	return head(text, room) + mark + strings.ToValidUTF8(text[len(text)-room:], "")
}

func head(text string, limitBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), limitBytes)], "")
}

// encode writes strings and maps of strings, neither of which can fail to encode.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
