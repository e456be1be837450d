package fakeslack

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// Block Kit's limits. Lengths are in UTF-16 code units.
const (
	maxBlocks   = 50
	maxElements = 25
	maxSection  = 3000
	maxLabel    = 75
	maxValue    = 2000
	maxID       = 255
	maxInput    = 3000
)

// layout is what blocks show, and the first thing that is wrong with them. Kinds of block that
// nod has no use for are wrong too, so that none goes unchecked.
type layout struct {
	problem string

	lines        []string
	buttons      []Button
	inputs       []input
	pings, links []string
	styled       map[string][]string
	ids          map[string]bool
}

type input struct {
	block, action string
	maxLength     int
}

func readBlocks(blocks []any, inModal bool) *layout {
	l := &layout{styled: map[string][]string{}, ids: map[string]bool{}}
	l.need(len(blocks) <= maxBlocks, "more than %d blocks", maxBlocks)
	for _, block := range blocks {
		b, _ := block.(object)
		l.unique(b, "block_id")
		switch kind := b["type"]; {
		case kind == "section":
			l.only(b, "block_id", "text")
			l.lines = append(l.lines, l.textObject(b["text"], maxSection, true))
		case kind == "rich_text":
			l.only(b, "block_id", "elements")
			for _, part := range l.elements(b) {
				l.richText(part)
			}
		case kind == "actions":
			l.only(b, "block_id", "elements")
			l.need(len(l.elements(b)) <= maxElements, "more than %d elements", maxElements)
			for _, e := range l.elements(b) {
				l.button(e)
			}
		case kind == "input" && inModal:
			l.input(b)
		default:
			l.need(false, "unsupported block %v", kind)
		}
	}
	return l
}

func (l *layout) text() string { return strings.Join(l.lines, "\n") }

func (l *layout) need(holds bool, format string, args ...any) {
	if !holds && l.problem == "" {
		l.problem = fmt.Sprintf(format, args...)
	}
}

func (l *layout) only(o object, fields ...string) {
	for field := range o {
		l.need(field == "type" || slices.Contains(fields, field), "%v has no field %s", o["type"], field)
	}
}

func (l *layout) sized(o object, field string, limit int) string {
	text := str(o, field)
	l.need(text != "" && units(text) <= limit, "%s of %v must have 1 to %d characters", field, o["type"], limit)
	return text
}

func (l *layout) unique(o object, field string) string {
	if o[field] == nil {
		return ""
	}
	id := l.sized(o, field, maxID)
	l.need(!l.ids[field+id], "%s %q already exists", field, id)
	l.ids[field+id] = true
	return id
}

func (l *layout) elements(o object) []object {
	list, _ := o["elements"].([]any)
	l.need(len(list) > 0, "%v has no elements", o["type"])
	objects := make([]object, len(list))
	for i, e := range list {
		objects[i], _ = e.(object)
	}
	return objects
}

func (l *layout) textObject(value any, limit int, markup bool) string {
	o, _ := value.(object)
	if o["type"] == "mrkdwn" && markup {
		l.only(o, "text", "verbatim")
		l.parse(str(o, "text"), o["verbatim"] != true)
	} else {
		l.need(o["type"] == "plain_text", "%v where plain_text must be", o["type"])
		l.only(o, "text", "emoji")
	}
	return l.sized(o, "text", limit)
}

func (l *layout) richText(part object) {
	pre := part["type"] == "rich_text_preformatted"
	l.need(pre || part["type"] == "rich_text_section", "unsupported rich text %v", part["type"])
	l.only(part, "elements", "border")
	var line strings.Builder
	for _, e := range l.elements(part) {
		switch e["type"] {
		case "text":
			l.only(e, "text", "style")
			line.WriteString(l.sized(e, "text", maxBlocksBytes))
			styles, _ := e["style"].(object)
			l.only(styles, "bold", "italic", "strike", "code")
			for style, on := range styles {
				if on == true {
					l.styled[style] = append(l.styled[style], str(e, "text"))
				}
			}
		case "link":
			l.links = append(l.links, l.sized(e, "url", maxSection))
			line.WriteString(str(e, "text"))
		case "user", "usergroup", "broadcast":
			l.pings = append(l.pings, encode(e))
		default:
			l.need(false, "unsupported rich text element %v", e["type"])
		}
	}
	if l.lines = append(l.lines, line.String()); pre {
		l.styled["pre"] = append(l.styled["pre"], line.String())
	}
}

func (l *layout) button(e object) {
	l.need(e["type"] == "button", "unsupported element %v", e["type"])
	l.only(e, "text", "action_id", "value", "style")
	b := Button{Label: l.textObject(e["text"], maxLabel, false), action: l.unique(e, "action_id")}
	b.Style = str(e, "style")
	l.need(e["style"] == nil || b.Style == "primary" || b.Style == "danger", "unsupported style %v", e["style"])
	if e["value"] != nil {
		b.Data = l.sized(e, "value", maxValue)
	}
	if b.action == "" {
		b.action = fmt.Sprint("auto", len(l.buttons))
	}
	l.buttons = append(l.buttons, b)
}

func (l *layout) input(b object) {
	l.only(b, "block_id", "label", "element", "hint", "optional", "dispatch_action")
	l.textObject(b["label"], maxValue, false)
	e, _ := b["element"].(object)
	l.need(e["type"] == "plain_text_input", "unsupported input %v", e["type"])
	l.only(e, "action_id", "multiline", "max_length", "focus_on_load")
	limit, limited := e["max_length"].(float64)
	if !limited {
		limit = maxInput
	}
	l.need(limit >= 1 && limit <= maxInput, "max_length must be 1 to %d", maxInput)
	l.inputs = append(l.inputs, input{str(b, "block_id"), l.unique(e, "action_id"), int(limit)})
}

func str(o object, field string) string {
	text, _ := o[field].(string)
	return text
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }
