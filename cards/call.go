package cards

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const (
	maxToolUnits   = 260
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
}

// field is one labelled value. A field with no label is shown alone, as a block.
type field struct {
	label Span
	value Excerpt
}

// lines shows the call in at most maxUnits. Each value is cut by itself, so that a long one
// cannot push a short one out of sight.
func (c Call) lines(maxUnits int) []Line {
	head := Line{{"Tool: ", Strong}, Quote(c.Tool, min(maxToolUnits, maxUnits/8))}
	if c.Subagent {
		head = append(head, Span{", by a subagent", Plain})
	}
	var foot []Line
	if c.Masked {
		foot = append(foot, Line{{"Secrets are masked here; the original is what runs.", Plain}})
	}
	maxUnits -= size(head) + size(foot...)

	fields := append(c.argFields(), c.placeFields()...)
	if !fit(fields, maxUnits) {
		fields = append([]field{{value: Excerpt{Head: string(c.Args)}}}, c.placeFields()...)
	}
	share(fields, maxUnits)
	lines := []Line{head}
	for _, f := range fields {
		lines = append(lines, f.lines()...)
	}
	return append(lines, foot...)
}

func (c Call) argFields() []field {
	if c.Args == nil {
		return []field{{value: c.Oversize}}
	}
	var fields []field
	decoder := json.NewDecoder(bytes.NewReader(c.Args))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		var value json.RawMessage
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		name, _ := key.(string)
		f := field{Quote(name, maxNameUnits), Excerpt{Head: readable(value)}}
		if err != nil || name == "" || f.label.Text != name {
			return []field{{value: Excerpt{Head: string(c.Args)}}}
		}
		if c.Tool == "shell" && name == "command" {
			f.label = Span{}
		}
		fields = append(fields, f)
	}
	return fields
}

// readable takes the quotes off a string, unless that would hide its edges or its type.
func readable(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" || json.Valid([]byte(text)) ||
		(text != strings.TrimSpace(text) && !strings.Contains(strings.TrimSpace(text), "\n")) {
		return string(value)
	}
	return text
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
		sizes[i], order[i] = f.value.units(maxUnits), i
		left -= f.overhead()
	}
	slices.SortFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	for done, i := range order {
		fields[i].value = fields[i].value.clip(left / (len(order) - done))
		left -= fields[i].value.units(maxUnits)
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
