package telegram

import (
	"fmt"
	"slices"
	"strings"
)

// richReader flattens a rich message, which clients send for a list or a table.
type richReader struct {
	botName     string
	quotes      bool
	mentionsBot bool
}

func (r *richReader) read(message any) string { return strings.TrimSpace(r.text(message)) }

// text reads a block or a piece of text, which is a string, an array or an object. A kind that is
// new to nod is read by the same fields as the others.
func (r *richReader) text(node any) string {
	switch node := node.(type) {
	case string:
		return node
	case []any:
		return r.join(node, "")
	case map[string]any:
		return r.object(node)
	}
	return ""
}

func (r *richReader) join(nodes any, gap string) string {
	list, _ := nodes.([]any)
	parts := make([]string, len(list))
	for i, node := range list {
		parts[i] = r.text(node)
	}
	return strings.Join(parts, gap)
}

func (r *richReader) object(o map[string]any) string {
	parts := []string{r.text(o["summary"]), r.text(o["text"]), r.text(o["alternative_text"]), r.text(o["expression"])}
	parts = append(parts, r.join(o["blocks"], "\n"), r.join(o["items"], "\n"))
	rows, _ := o["cells"].([]any)
	for _, row := range rows {
		parts = append(parts, r.join(row, " | "))
	}
	parts = append(parts, r.text(o["caption"]), r.text(o["credit"]))
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")

	// What is struck out or left unticked must not read as asked for.
	switch kind := o["type"]; {
	case kind == "blockquote", kind == "pullquote":
		r.quotes = true
	case kind == "mention" && strings.EqualFold(text, "@"+r.botName):
		r.mentionsBot = true
		return ""
	case kind == "strikethrough":
		return "~~" + text + "~~"
	case kind == "url" && o["url"] != text:
		return fmt.Sprintf("%s (%v)", text, o["url"])
	case o["is_checked"] == true:
		text = "[x] " + text
	case o["has_checkbox"] == true:
		text = "[ ] " + text
	}
	if label := r.text(o["label"]); label != "" {
		return label + " " + text
	}
	return text
}
