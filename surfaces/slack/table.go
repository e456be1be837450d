package slack

import (
	"cmp"
	"strconv"
	"strings"
)

// tableText returns the tables among blocks, one row a line. Slack makes one of pasted cells, and
// leaves it out of the message's text.
func tableText(blocks any) string {
	var lines []string
	for _, table := range elements(blocks, "table") {
		rows, _ := table["rows"].([]any)
		for _, row := range rows {
			cells, _ := row.([]any)
			texts := make([]string, len(cells))
			for i, cell := range cells {
				texts[i] = cellText(cell)
			}
			lines = append(lines, strings.Join(texts, " | "))
		}
	}
	return strings.Join(lines, "\n")
}

func cellText(cell any) string {
	var all strings.Builder
	for _, e := range elements(cell, "raw_text", "raw_number", "text", "link") {
		text, _ := e["text"].(string)
		bare, _ := e["url"].(string)
		if number, ok := e["value"].(float64); ok {
			bare = strconv.FormatFloat(number, 'f', -1, 64)
		}
		all.WriteString(cmp.Or(text, bare))
	}
	return strings.ReplaceAll(all.String(), "\n", " ")
}
