package origin

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// Limits on what counts as a short field, and on the work that one result can cause.
const (
	maxFieldRunes = 100
	maxFieldWords = 12
	maxDepth      = 12
	maxRecords    = 2000
)

// parsed is a result as records.
type parsed struct {
	records []*record
}

// record is an object, a row or an item of a list.
type record struct {
	fields []field   // Its own short ones, those of its lists of scalars included.
	texts  []string  // The start of each that is not short.
	inner  []*record // The records nested in it.
	list   *record   // The record in whose list it is an item.
	outer  *record   // The record that it is a part of, unless it is an item of a list.
}

type field struct {
	key   string
	shown string
	value prose.Text
	loose bool // It is only a word of a line.
}

// Keys whose value somebody wrote, however short it is.
var freeKeys = words.Set(`body content contents text description comment comments note notes review reviews snippet
	message bio html markdown instructions preview`)

// lineUse is which lines of a plain text are records.
type lineUse int

const (
	headLines    lineUse = iota // Only a block of "Key: value" at its head. The rest is something written.
	linesIfBare                 // All, if none of them is a sentence.
	linesToProse                // Those before the first long sentence, after which anyone may be writing.
	everyLine
)

// parse reads JSON, YAML or Python's repr, and else plain text.
func parse(text string, use lineUse) *parsed {
	p := &parsed{}
	text = strings.TrimSpace(text)
	if values, ok := decodeJSON(text); ok {
		p.addValue(nil, "", values, 0)
	} else if value, ok := decodeYAML(text); ok {
		p.addValue(nil, "", value, 0)
	} else {
		p.addLines(text, use)
	}
	return p
}

// decodeJSON reads one object or list, or several in a row.
func decodeJSON(text string) (values []any, ok bool) {
	if strings.IndexAny(text, "{[") != 0 {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, value)
	}
}

var yamlOpening = lazy.Regexp(`^(?:[\[{(]|---|- [\w-]+:\s|- [^\n]*\n  |[a-z_][\w-]*:\s)`)

// decodeYAML reads Python's repr too, which is near enough to YAML's flow style.
func decodeYAML(text string) (any, bool) {
	if !yamlOpening().MatchString(text) {
		return nil, false
	}
	if strings.HasPrefix(text, "[(") {
		text = strings.NewReplacer("[(", "[[", "), (", "], [", ",)]", "]]", ")]", "]]").Replace(text)
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(strings.ReplaceAll(text, `\'`, "''")), &document) != nil || len(document.Content) != 1 {
		return nil, false
	}
	return plainValue(document.Content[0], 0), document.Content[0].Kind != yaml.ScalarNode
}

// plainValue keeps each scalar as it is spelled, and follows no alias.
func plainValue(n *yaml.Node, depth int) any {
	switch {
	case depth > maxDepth:
	case n.Kind == yaml.ScalarNode:
		return n.Value
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = plainValue(item, depth+1)
		}
		return list
	case n.Kind == yaml.MappingNode:
		object := map[string]any{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			object[n.Content[i].Value] = plainValue(n.Content[i+1], depth+1)
		}
		return object
	}
	return nil
}

func (p *parsed) newRecord(in *record) *record {
	r := &record{}
	if len(p.records) < maxRecords {
		p.records = append(p.records, r)
	}
	if in != nil {
		in.inner = append(in.inner, r)
	}
	return r
}

var (
	schemaKey   = lazy.Regexp(`^[A-Za-z_$][A-Za-z_-]*\d?$`)
	titleKeys   = words.Set("title name subject")
	wrappedKeys = words.Set("text plain_text content value rendered")
)

func (p *parsed) addValue(in *record, key string, value any, depth int) {
	if depth > maxDepth {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		item := p.newRecord(in)
		item.list = in
		p.addObject(item, key, v, depth)
	case []any:
		p.addList(in, key, v, depth)
	case string:
		in.add(key, v)
	case json.Number:
		in.add(key, v.String())
	case bool:
		in.add(key, strconv.FormatBool(v))
	}
}

func (p *parsed) addObject(r *record, key string, object map[string]any, depth int) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		inner, isObject := object[name].(map[string]any)
		switch {
		case !schemaKey().MatchString(name) && !slices.Contains(slices.Collect(maps.Values(stringsOf(inner))), name):
			item := p.newRecord(r) // The key is itself a name, as in {"Hotel Rio": 4.5}.
			item.add("name", name)
			p.addValue(item, "", object[name], depth+1)
		case isObject:
			part := p.newRecord(r)
			part.outer = r
			p.addObject(part, name, inner, depth+1)
		case titleKeys[key] && wrappedKeys[name]: // Rich text wraps a title: {"title": [{"plain_text": "Plan"}]}.
			p.addValue(r, key, object[name], depth+1)
		default:
			p.addValue(r, name, object[name], depth+1)
		}
	}
}

func stringsOf(object map[string]any) map[string]string {
	texts := map[string]string{}
	for name, value := range object {
		texts[name], _ = value.(string)
	}
	return texts
}

func (p *parsed) addList(in *record, key string, list []any, depth int) {
	for _, item := range list {
		holder := in
		row, isList := item.([]any)
		_, isObject := item.(map[string]any)
		isRow := isList && depth > 0 && len(row) > 0 && isScalar(row[0]) || isList && depth == 0 && len(list) > 1
		switch {
		case isRow:
			holder = p.newRecord(in)
			for column, cell := range row {
				p.addValue(holder, strconv.Itoa(column), cell, depth+1)
			}
			continue
		case in == nil && !isObject && !isList:
			holder = p.newRecord(nil)
		}
		p.addValue(holder, key, item, depth+1)
	}
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

var namedMailbox = lazy.Regexp(`^"?([^<>"]*?)"?\s*<([^<>\s]+@[^<>\s]+)>$`)

// add keeps a value if it is a short field.
func (r *record) add(key, value string) {
	value, name := strings.TrimSpace(value), words.Split(key)
	if r == nil {
		return
	}
	if len(name) > 0 && freeKeys[name[len(name)-1]] || !isShort(value) {
		r.texts = append(r.texts, slice(value, 0, maxLabelBytes))
		return
	}
	if m := namedMailbox().FindStringSubmatch(value); m != nil {
		r.add(key+" name", m[1])
		value = m[2]
	}
	r.fields = append(r.fields, field{key: key, shown: value, value: prose.New(strings.TrimLeft(value, "#@"))})
}

func isShort(value string) bool {
	oneLine := !strings.Contains(value, "\n") && !strings.Contains(value, `\n`)
	isLink := strings.HasPrefix(value, "http") && !strings.Contains(value, " ") && len(value) <= maxLabelBytes
	return value != "" && oneLine && strings.Count(value, " ") < maxFieldWords &&
		(utf8.RuneCountInString(value) <= maxFieldRunes || isLink)
}

var (
	bullet     = lazy.Regexp(`^\s*(?:[-*•+]|\d{1,3}[.)])\s+`)
	labelled   = lazy.Regexp(`^\**(\pL[\pL _-]{0,24}?)\**:\**\s+(.+)$`)
	cellBreak  = lazy.Regexp(`\s*[|\t]\s*|\s{2,}|[,;]\s|\s[-–—]\s|\s\(|\)(?:\s|$)`)
	tableRuler = lazy.Regexp(`^[\s|:+=-]+$`)
)

// addLines reads plain text: a table, blocks of "Key: value", or an item on each line.
func (p *parsed) addLines(text string, use lineUse) {
	if use != headLines && p.addCSV(text) {
		return
	}
	itemLines := use != headLines && (use != linesIfBare || !hasSentence(text))
	var block *record
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(bullet().ReplaceAllString(line, ""))
		m := labelled().FindStringSubmatch(line)
		switch {
		case m != nil && freeKeys[strings.ToLower(m[1])] && !itemLines, m == nil && !itemLines:
			return
		case line == "" || tableRuler().MatchString(line):
			block = nil
		case m != nil && strings.Count(m[2], ": ") == 0:
			if block == nil || slices.ContainsFunc(block.fields, func(f field) bool { return f.key == m[1] }) {
				block = p.newRecord(nil)
			}
			for item := range strings.SplitSeq(m[2], ", ") {
				block.add(m[1], item)
			}
		case !prose.New(line).IsSentence():
			block = p.newRecord(nil)
			block.addCells(line)
		case use == linesToProse && strings.Count(line, " ") >= maxFieldWords/2 && len(p.records) > 0:
			return
		}
	}
}

func hasSentence(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return prose.New(strings.TrimSpace(bullet().ReplaceAllString(line, ""))).IsSentence()
	})
}

func (r *record) addCells(line string) {
	for column, cell := range cellBreak().Split(strings.Trim(line, "| "), -1) {
		key := strconv.Itoa(column)
		if m := labelled().FindStringSubmatch(cell); m != nil {
			key, cell = m[1], m[2]
		}
		r.add(key, strings.TrimSuffix(cell, "/"))
		tokens := strings.Fields(cell)
		for i, token := range tokens {
			token = strings.Trim(token, `"'<>[]:,`)
			isName := prose.IsName(token) || strings.HasPrefix(token, "#")
			if len(tokens) > 1 && len(tokens) <= maxFieldWords && (i == 0 || isName) && !freeKeys[strings.ToLower(key)] {
				value := prose.New(strings.TrimLeft(token, "#@"))
				place := key + "." + strconv.Itoa(min(i, 1))
				r.fields = append(r.fields, field{key: place, shown: token, value: value, loose: true})
			}
		}
	}
}

func (p *parsed) addCSV(text string) bool {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) < 2 || strings.Contains(strings.Join(rows[0], ","), ", ") {
		return false
	}
	for _, row := range rows[1:] {
		r := p.newRecord(nil)
		for column, cell := range row {
			r.add(rows[0][column], cell)
		}
	}
	return true
}

// allFields returns the record's fields, then those of what is nested in it.
func (r *record) allFields() []field {
	all := slices.Clone(r.fields)
	for _, inner := range r.inner {
		all = append(all, inner.allFields()...)
	}
	return all
}

// whole returns the record that this one is a part of, as a message's sender is of the message.
func (r *record) whole() *record {
	if r.outer != nil && len(r.outer.fields) > 0 {
		return r.outer
	}
	return r
}
