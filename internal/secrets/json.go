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
	return m.MaskCall("", doc, nil, nil)
}

// MaskCall is MaskJSON for a tool's arguments, whose name may say that a value is a secret. What is only guessed
// to be one stays in sight where decides says that it tells what the call does. It still counts as found.
// A word that only looks like one stays in sight too where targets says that the call acts on it.
func (m *Masker) MaskCall(tool string, doc []byte, decides, targets func(string) bool) (masked []byte, found bool) {
	if len(doc) == 0 {
		return doc, false
	}
	if !json.Valid(doc) {
		doc = quoteJSON(string(doc))
	}
	sc := m.scanner.scanFlat(flattenJSON(doc, storesSecret(tool)), decides, targets)
	masks, at := sc.masks, 0
	for _, l := range sc.leaves {
		for len(masks) > 0 && masks[0].end <= l.text.start {
			masks = masks[1:]
		}
		n := 0
		for n < len(masks) && masks[n].start < l.text.end {
			n++
		}
		if n > 0 {
			masked = append(masked, doc[at:l.doc.start]...)
			masked = append(masked, quoteJSON(m.render(sc.text, l.text, masks[:n]))...)
			at = l.doc.end
		}
	}
	return append(masked, doc[at:]...), sc.found
}

// leaf is where a string is in the document, and where it is, decoded, in the text to scan.
type leaf struct {
	doc, text span
	field     bool // It is the value of a key.
}

// flat is a document as one text.
type flat struct {
	text   string
	leaves []leaf
	argvs  [][]word // Each array of strings, after the program that its object names, if any.
}

// level is an open object or array.
type level struct {
	inSecret bool // It is a secret of Kubernetes or Vault, or a part of one.
	array    bool
	key      string // The current key; for an array, the key that it is under.
	// label is a string that names the next: the flag in ["--password", "x"], the name in
	// {"name": "PASSWORD", "value": "x"}.
	label           string
	isPasswordField bool // The object names a form's field for a password, as {"selector": "#password"} does.

	// inherited is what the key that it is under says of each of its values.
	inherited kind

	program []word // An object's "command".
	words   []word // An array's strings; an object's "args".
}

// flattenJSON writes the strings of a valid document as one text, each pair as `key": "value"`, with
// a barrier between pairs that no rule reads across.
func flattenJSON(doc []byte, valueIsSecret bool) flat {
	f := flattener{doc: doc, levels: []level{{}}}
	if bytes.Contains(doc, []byte(`"Secret"`)) || bytes.Contains(doc, []byte(`"secret/`)) {
		f.secretObjects = secretObjectsIn(doc)
	}
	for at := 0; at < len(doc); {
		switch c := doc[at]; {
		case c == '{' || c == '[':
			opened := level{array: c == '[', key: f.top().key, inherited: f.kindBelow(f.top())}
			opened.isPasswordField = valueIsSecret
			opened.inSecret = f.secretObjects[at] || f.top().inSecret
			f.levels, f.afterKey = append(f.levels, opened), false
		case c == '}' || c == ']':
			f.closeLevel()
		case isDigit(c):
			at = f.addNumber(at)
			continue
		case c == '"':
			at = f.addString(at)
			continue
		}
		at++
	}
	f.text.WriteString(barrier)
	return flat{f.text.String(), f.leaves, f.argvs}
}

var passwordField = lazyRegexp(`(?i)passw|passcode|passphrase|\bpwd\b|[#_-]pass$|contraseña|senha|mot de passe|пароль`)

const barrier, pairing = "\"\n\x00\n", `": "`

type flattener struct {
	doc      []byte
	text     strings.Builder
	leaves   []leaf
	argvs    [][]word
	levels   []level
	afterKey bool

	secretObjects map[int]bool // Where each such secret opens.
}

func (f *flattener) top() *level { return &f.levels[len(f.levels)-1] }

func (f *flattener) add(lead, s string, in span) span {
	f.text.WriteString(lead)
	at := span{f.text.Len(), f.text.Len() + len(s)}
	f.leaves = append(f.leaves, leaf{doc: in, text: at, field: f.afterKey})
	f.text.WriteString(s)
	return at
}

func (f *flattener) closeLevel() {
	closed := *f.top()
	f.levels, f.afterKey = f.levels[:len(f.levels)-1], false
	parent := f.top()
	if closed.array && !parent.array && parent.words == nil && listed("args arguments argv", parent.key) {
		parent.words = closed.words
	} else if len(closed.words) > 0 {
		f.argvs = append(f.argvs, append(closed.program, closed.words...))
	}
}

// addNumber returns where the number ends.
func (f *flattener) addNumber(at int) int {
	end := tokenChars.end(string(f.doc[at:min(len(f.doc), at+maxNameBytes)]), 0) + at
	if f.afterKey && isNumericPassword(f.top().key, f.doc, span{at, end}) {
		f.add(pairing, string(f.doc[at:end]), span{at, end})
	}
	f.afterKey = false
	return end
}

// addString returns where the string ends.
func (f *flattener) addString(at int) int {
	s, end := readString(f.doc, at)
	isKey := bytes.HasPrefix(bytes.TrimLeft(f.doc[end:], " \t\r\n"), []byte(":"))
	top, lead := f.top(), barrier
	if isKey {
		top.key = s
	} else if name := top.standIn(s); name != "" {
		lead = barrier + name + pairing
	} else if f.afterKey {
		lead = pairing
	}
	w := word{f.add(lead, s, span{at, end}), argvQuote}
	if top.array {
		top.words = append(top.words, w)
	} else if !isKey && listed("command cmd program executable", top.key) {
		top.program = []word{w}
	}
	f.afterKey = isKey
	return end
}

// standIn takes the level's next string. If a name that is not right before it marks it as a
// credential, standIn returns a short name of the same kind.
func (l *level) standIn(value string) string {
	name, key := "", lowerASCII(l.key[max(0, len(l.key)-maxNameBytes):])
	switch {
	case l.array:
		name = l.key
		if strings.HasPrefix(l.label, "--") && wordChars.all(l.label) && !strings.HasPrefix(value, "-") {
			name = l.label
		}
		l.label = value
	case listed("action element field fill label locator placeholder selector", l.key):
		l.isPasswordField = l.isPasswordField || len(value) <= maxValueBytes && passwordField().MatchString(value)
	case l.isPasswordField && listed("text value with old new", l.key) && !strings.Contains(value, " "):
		name = "password"
	case hasSuffix(key, "value") && l.label != "":
		name = l.label
	case hasSuffix(key, "secretname", "secret_name"):
		l.label = "password"
	case hasSuffix(key, "name", "key", "type") && len(value) <= maxNameBytes && kindOf(value) > kindOf(l.label):
		l.label = value
	}
	var k kind
	if name != "" && len(name) <= maxNameBytes {
		k = kindOf(name)
	}
	if k < likely && l.inherits(value) && (l.array || kindOf(l.key) < likely) {
		k = l.inherited
	}
	// Neither is a keyword of gitleaks, whose rules would otherwise run over a long array for nothing.
	return [...]string{likely: "x_pwd", probable: "pwd", certain: "X_PWD"}[k]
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
