package cards

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"nod/auto/action"
)

const (
	maxToolUnits   = 260
	maxSaysUnits   = 300
	maxNameUnits   = 40
	maxInlineUnits = 80
	// What a field costs beside its name and value: punctuation, and a mark with a nine-digit count.
	fieldUnits = 44
	// A value is not cut shorter than this. When that does not fit, arguments show as one text.
	minValueUnits = 60
)

// Call is a call as people see it. All of it is masked already.
type Call struct {
	Tool     string            `json:"tool"`
	Args     json.RawMessage   `json:"args,omitempty"`
	Oversize Excerpt           `json:"oversize,omitzero"` // In place of Args that were too large to scan.
	Cwd      string            `json:"cwd,omitempty"`
	Links    map[string]string `json:"links,omitempty"`
	Subagent bool              `json:"subagent,omitempty"`
	Masked   bool              `json:"masked,omitempty"`
	Says     string            `json:"says,omitempty"` // What the agent says that the call is for.

	// What Describe fills in.
	Headline   Headline `json:"headline,omitzero"`
	Harm       int      `json:"harm,omitempty"`      // Ranks the calls of one card.
	Overwrites Headline `json:"overwrites,omitzero"` // The files that it replaces, unless Headline says so.
	Targets    []string `json:"targets,omitempty"`   // The arguments that name what it is aimed at.
}

// field is one labelled value. A field with no label is shown alone, as a block.
type field struct {
	label Span
	value Excerpt
}

// layout is a call taken apart for showing.
type layout struct {
	Call
	fields []field
}

func (c Call) layout() layout {
	return layout{c, append(c.argFields(), c.placeFields()...)}
}

// lines shows what follows the call's headline, in about room units. Each value is cut by itself,
// so that a long one cannot push a short one out of sight.
func (l layout) lines(room int) (lines []Line, cut bool) {
	tool := Quote(l.Tool, min(maxToolUnits, room/4))
	// A headline says in words what a fixed tool does, and may cut the name of another.
	named := action.ArgumentsOf(l.Tool) != nil || slices.Contains(l.headline(room), Span{visible(l.Tool), Code})
	if !named {
		lines, cut = []Line{{{"Tool: ", Strong}, tool}}, strings.HasSuffix(tool.Text, "…")
	}
	foot := l.foot(room)
	room -= size(l.headline(room)) + size(lines...) + size(foot...)

	fields := slices.Clone(l.fields)
	if !fit(fields, room) && len(fields) > 1 && l.Args != nil {
		fields = append(l.asOneText(), l.placeFields()...)
	}
	share(fields, room)
	for _, f := range fields {
		lines, cut = append(lines, f.lines()...), cut || f.value.Omitted > 0
	}
	return append(lines, foot...), cut
}

func (c Call) foot(room int) (lines []Line) {
	if c.Overwrites.Words != "" {
		lines = append(lines, c.Overwrites.line(room))
	}
	if c.Masked {
		lines = append(lines, Line{{"Secrets are masked here; the original is what runs.", Plain}})
	}
	if c.Subagent {
		lines = append(lines, Line{{"Asked for by a subagent.", Plain}})
	}
	if c.Says != "" {
		lines = append(lines, Line{{"The agent says: ", Plain}, aside(c.Says, maxSaysUnits, room)})
	}
	return lines
}

func (c Call) asOneText() []field {
	return []field{{value: Excerpt{Head: string(c.Args)}}}
}

func (c Call) argFields() []field {
	if c.Args == nil {
		return []field{{value: c.Oversize}}
	}
	var fields []field
	texts := map[string]string{}
	decoder := json.NewDecoder(bytes.NewReader(c.Args))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		var value json.RawMessage
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		name, _ := key.(string)
		f := field{Quote(name, maxNameUnits), Excerpt{Head: string(value)}}
		if err != nil || name == "" || f.label.Text != name {
			return c.asOneText()
		}
		if text := ""; value[0] == '"' && json.Unmarshal(value, &text) == nil {
			if texts[name] = text; readable(text) {
				f.value.Head = text
			}
		}
		if c.Tool == "shell" && name == "command" {
			f.label = Span{}
		}
		fields = append(fields, f)
	}
	if text, replaces := change(c.Tool, texts); text != "" {
		fields = slices.DeleteFunc(fields, func(f field) bool { return slices.Contains(replaces, f.label.Text) })
		fields = append(fields, field{value: Excerpt{Head: text}})
	}
	return c.targetsFirst(fields)
}

func (c Call) targetsFirst(fields []field) []field {
	var targets, others []field
	for _, f := range fields {
		if slices.Contains(c.Targets, f.label.Text) {
			targets = append(targets, f)
		} else {
			others = append(others, f)
		}
	}
	return append(targets, others...)
}

// readable reports whether a string can go without its quotes, and hide neither its edges nor its type.
func readable(text string) bool {
	trimmed := strings.TrimSpace(text)
	return text != "" && !json.Valid([]byte(text)) && (text == trimmed || strings.Contains(trimmed, "\n"))
}

func (c Call) placeFields() []field {
	var fields []field
	if c.Cwd != "" {
		fields = append(fields, field{Span{"In", Strong}, Excerpt{Head: c.Cwd}})
	}
	var links []string
	for _, from := range slices.Sorted(maps.Keys(c.Links)) {
		links = append(links, from+" -> "+c.Links[from])
	}
	if links != nil {
		fields = append(fields, field{Span{"Links", Strong}, Excerpt{Head: strings.Join(links, "\n")}})
	}
	return fields
}

func (f field) overhead() int {
	return size(Line{f.label}) + fieldUnits
}

func fit(fields []field, maxUnits int) bool {
	for _, f := range fields {
		maxUnits -= f.overhead() + min(f.value.units(minValueUnits), minValueUnits)
	}
	return maxUnits >= 0
}

// share cuts the values to fit together. What a short one does not need goes to the longer ones.
func share(fields []field, maxUnits int) {
	sizes, order := make([]int, len(fields)), make([]int, len(fields))
	left := maxUnits
	for i, f := range fields {
		sizes[i], order[i] = f.value.units(MaxUnits), i
		left -= f.overhead()
	}
	slices.SortFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	for done, i := range order {
		fields[i].value = fields[i].value.clip(max(left/(len(order)-done), minValueUnits/2))
		left -= fields[i].value.units(MaxUnits)
	}
}

func (f field) lines() []Line {
	head := visible(f.value.Head)
	var lines []Line
	if f.label.Text != "" {
		if f.value.Omitted == 0 && !strings.Contains(head, "\n") && f.value.units(maxInlineUnits) <= maxInlineUnits {
			return []Line{{f.label, {": ", Plain}, {head, Code}}}
		}
		lines = append(lines, Line{f.label, {":", Plain}})
	}
	lines = append(lines, Line{{head, Block}})
	if f.value.Omitted > 0 {
		lines = append(lines, Line{{f.value.mark(), Strong}}, Line{{visible(f.value.Tail), Block}})
	}
	return lines
}

// size counts lines that are visible already, with their line breaks.
func size(lines ...Line) int {
	return Excerpt{Head: Card{Lines: lines}.Text()}.units(MaxUnits) + 1
}
