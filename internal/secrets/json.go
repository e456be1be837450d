package secrets

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MaskJSON masks the strings of a document, keys included, and reports whether it holds a
// credential. A key is context for its value. All else stays byte for byte, but a number that is a
// password becomes a masked string. A document that is not valid JSON comes back as one JSON string.
func (m *Masker) MaskJSON(doc []byte) (masked []byte, found bool) {
	if len(doc) == 0 {
		return doc, false
	}
	if !json.Valid(doc) {
		doc = quoteJSON(string(doc))
	}
	text, leaves := flattenJSON(doc)
	sc := m.scanner.scan(text)
	masks, at := sc.masks, 0
	for _, l := range leaves {
		for len(masks) > 0 && masks[0].end <= l.text.start {
			masks = masks[1:]
		}
		n := 0
		for n < len(masks) && masks[n].start < l.text.end {
			n++
		}
		if n > 0 {
			masked = append(masked, doc[at:l.doc.start]...)
			masked = append(masked, quoteJSON(m.render(text, l.text, masks[:n]))...)
			at = l.doc.end
		}
	}
	return append(masked, doc[at:]...), sc.found
}

// leaf is where a string is in the document, and where it is, decoded, in the text to scan.
type leaf struct{ doc, text span }

// level is an open object or array.
type level struct {
	array bool
	key   string // The current key; for an array, the key that it is under.
	// label is a string that names the next: the flag in ["--password", "x"], the name in
	// {"name": "PASSWORD", "value": "x"}.
	label string
}

// flattenJSON writes the strings of a valid document as one text, each pair as `key": "value"`, with
// a barrier between pairs that no rule reads across.
func flattenJSON(doc []byte) (string, []leaf) {
	const barrier, pairing = "\"\n\x00\n", `": "`
	var (
		text     strings.Builder
		leaves   []leaf
		levels   = []level{{}}
		afterKey bool
	)
	add := func(lead, s string, in span) {
		text.WriteString(lead)
		leaves = append(leaves, leaf{in, span{text.Len(), text.Len() + len(s)}})
		text.WriteString(s)
	}
	for at := 0; at < len(doc); at++ {
		top := &levels[len(levels)-1]
		switch c := doc[at]; {
		case c == '{' || c == '[':
			levels, afterKey = append(levels, level{array: c == '[', key: top.key}), false
		case c == '}' || c == ']':
			levels, afterKey = levels[:len(levels)-1], false
		case isDigit(c):
			end := tokenChars.end(string(doc[at:min(len(doc), at+maxNameBytes)]), 0) + at
			if afterKey && isNumericPassword(top.key, doc, span{at, end}) {
				add(pairing, string(doc[at:end]), span{at, end})
			}
			at, afterKey = end-1, false
		case c == '"':
			s, end := readString(doc, at)
			isKey := bytes.HasPrefix(bytes.TrimLeft(doc[end:], " \t\r\n"), []byte(":"))
			lead := barrier
			if isKey {
				top.key = s
			} else if name := top.standIn(s); name != "" {
				lead = barrier + name + pairing
			} else if afterKey {
				lead = pairing
			}
			add(lead, s, span{at, end})
			at, afterKey = end-1, isKey
		}
	}
	text.WriteString(barrier)
	return text.String(), leaves
}

// standIn takes the level's next string. If a name that is not right before it marks it as a
// credential, standIn returns a short name of the same kind.
func (l *level) standIn(value string) string {
	var name string
	switch {
	case l.array:
		name = l.key
		if strings.HasPrefix(l.label, "--") && wordChars.all(l.label) && !strings.HasPrefix(value, "-") {
			name = l.label
		}
		l.label = value
	case strings.EqualFold(l.key, "name"), strings.EqualFold(l.key, "key"):
		l.label = value
	case strings.EqualFold(l.key, "value"):
		name, l.label = l.label, ""
	}
	if name == "" || len(name) > maxNameBytes {
		return ""
	}
	// Neither is a keyword of gitleaks, whose rules would otherwise run over a long array for nothing.
	return [...]string{likely: "pwd", certain: "X_PWD"}[kindOf(name)]
}

func isNumericPassword(key string, doc []byte, n span) bool {
	digits := n.end - n.start
	return digits >= 4 && digits < maxNameBytes && doc[n.start-1] != '-' && strings.Contains(lowerASCII(key), "pass")
}

// readString decodes the string that opens at doc[at], and returns where it ends.
func readString(doc []byte, at int) (s string, end int) {
	escaped := false
	for end = at + 1; doc[end] != '"'; end++ {
		if doc[end] == '\\' {
			escaped = true
			end++
		}
	}
	if !escaped || json.Unmarshal(doc[at:end+1], &s) != nil {
		s = string(doc[at+1 : end])
	}
	return s, end + 1
}

func quoteJSON(s string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // A string always encodes, and a buffer takes every write.
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
