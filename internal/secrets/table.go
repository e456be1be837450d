package secrets

import (
	"slices"
	"strings"
)

// maxRowBytes is the length from which a line is no head of a table.
const maxRowBytes = 1 << 10

var (
	// margin is what a tool prints before a line of a file: its number, or a diff's mark.
	margin = lazyRegexp(`^(?: *\d+(?:\t|→|: ?)|[+-])`)
	// qualifier is the words of a heading before its last: Admin password.
	qualifier = lazyRegexp("[ \"*`]*(?:\\w+ ){0,2}$")
)

// table is one in Markdown, in a database's output, or of separated values.
type table struct {
	separator   string
	columns     int
	certain     bool // Its heading means nothing but a credential.
	ofPasswords bool // Unlike a key or a token, one may be a plain word.
}

// findInTable finds the value beside the name at text[start:end], or those below it if it heads a column.
func (sc *scan) findInTable(start, end int) {
	name, within := sc.text[start:end], sc.stringAt(start).text
	if start < within.start || end > within.end {
		return
	}
	above, before := cutLastLine(sc.text[max(within.start, start-2*maxRowBytes):start])
	after, _, _ := strings.Cut(sc.text[end:min(within.end, end+maxRowBytes)], "\n")
	if len(before)+len(after) >= maxRowBytes || !strings.ContainsAny(before+after, "|│,;\t") {
		return
	}
	rowStart, row := start-len(before), before+name+after
	qualified := qualifier().FindString(before[max(0, len(before)-maxNameBytes):])
	k := kindOf(strings.ReplaceAll(strings.TrimLeft(qualified, " \"*`"), " ", "_") + name)
	if k < probable && !listed("secret token", strings.ToLower(name)) {
		return
	}
	beforeHeading := withoutMargin(strings.TrimSuffix(before, qualified))
	t := table{separator: separatorAround(beforeHeading, after), certain: k >= probable}
	t.ofPasswords = !hasSuffix(strings.ToLower(name), "key", "token")
	if t.separator == "" {
		return
	}
	cells := t.cells(row)
	column := slices.IndexFunc(cells, func(cell span) bool { return cell.end > len(before) })
	t.columns = len(cells)
	if column+1 < len(cells) && t.isDrawn() && !strings.HasSuffix(above, "\\") {
		sc.hideCell(rowStart, cells[column+1], t.looksBeside(row, above))
	}
	if at := rowStart + len(row) + 1; at < within.end && t.startsBelow(above) && !t.isCode(row) {
		sc.hideColumn(t, span{at, within.end}, column)
	}
}

func (sc *scan) hideColumn(t table, rows span, column int) {
	at, ruled, justRuled := rows.start, false, false
	for row := range strings.Lines(sc.text[rows.start:rows.end]) {
		switch cells := t.cells(row); {
		case isRuled(row) && !justRuled:
			ruled, justRuled = true, true
		case len(cells) == t.columns:
			justRuled = false
			sc.hideCell(at, cells[column], t.looksBelow(row, column, ruled))
		default:
			return
		}
		at += len(row)
	}
}

// hideCell leaves a plain word in backquotes alone: to a shell it is a command.
func (sc *scan) hideCell(rowStart int, cell span, looks func(string) bool) {
	text := sc.text[rowStart+cell.start : rowStart+cell.end]
	value := strings.Trim(text, " \"`*\r\n")
	if !strings.HasPrefix(strings.TrimSpace(text), `"`) { // The quote that closes a string around the table.
		value, _, _ = strings.Cut(value, `"`)
	}
	if looks(value) && (!strings.Contains(text, "`") || maybePassword(value)) {
		start := rowStart + cell.start + strings.Index(text, value)
		sc.hideWord(word{span: span{start, start + len(value)}}, never)
	}
}

// looksBelow returns what a cell must look like. That is more where it may be a command, or a name in code.
func (t table) looksBelow(row string, column int, ruled bool) func(string) bool {
	isValues := column > 0 && t.separator == "," && !strings.Contains(row, " ")
	switch {
	case !t.certain:
		return func(v string) bool { return isRandom(v) || isNoProgram(v) }
	case t.ofPasswords && (isFenced(row) || isValues):
		return func(v string) bool {
			return maybePassword(v) || len(v) >= minPasswordBytes && !isPredicate(v) && !isName(v)
		}
	case ruled || isFenced(row) || column > 0 && !t.isDrawn() && t.separator != ";":
		return maybePassword
	}
	return isNoProgram
}

// looksBeside is looksBelow for a row of a name and its value, as in the expanded output of psql.
func (t table) looksBeside(row, above string) func(string) bool {
	if isFenced(row) || strings.Contains(above, "-[ RECORD ") {
		return maybePassword
	}
	return surelyPassword
}

func isNoProgram(value string) bool {
	return surelyPassword(value) || maybePassword(value) && mixOf(value).allKinds()
}

func (t table) isDrawn() bool { return t.separator == "|" || t.separator == "│" }

// startsBelow reports whether the text above a row has none of the same table.
func (t table) startsBelow(above string) bool {
	above, last := cutLastLine(above)
	if isRuled(last) {
		_, last = cutLastLine(above)
	}
	return len(t.cells(last)) != t.columns
}

// isCode reports whether a row is spaced or ends as a list of arguments does, and no head of separated values.
func (t table) isCode(row string) bool {
	cells := t.cells(row)
	isSpaced := func(cell span) bool { return strings.IndexAny(row[cell.start:cell.end]+" ", " \t\r") == 0 }
	isIndented := cells[0].start < cells[0].end && isSpaced(cells[0])
	return !t.isDrawn() && (isIndented || slices.ContainsFunc(cells[1:], isSpaced))
}

// cells splits a row after its margin, where a separator stands outside double quotes. A quote that is not closed
// is one of a string around the table.
func (t table) cells(row string) (cells []span) {
	start, quoted, hasQuotes := len(row)-len(withoutMargin(row)), false, strings.Count(row, `"`)%2 == 0
	if t.separator == "\t" {
		start = 0
	}
	for at := start; at < len(row); at++ {
		quoted = hasQuotes && quoted != (row[at] == '"')
		if !quoted && strings.HasPrefix(row[at:], t.separator) {
			cells, start = append(cells, span{start, at}), at+len(t.separator)
		}
	}
	return append(cells, span{start, len(row)})
}

// separatorAround returns what parts a heading from its neighbours, if it is all of its cell.
func separatorAround(before, after string) string {
	after = strings.TrimLeft(after, " \"*`\r")
	separators := []string{"|", "│", ",", ";", "\t"}
	at := slices.IndexFunc(separators, func(s string) bool {
		return (before == "" || strings.HasSuffix(before, s)) && (after == "" || strings.HasPrefix(after, s))
	})
	if at < 0 || strings.TrimSpace(before+after) == "" {
		return ""
	}
	return separators[at]
}

func withoutMargin(row string) string { return row[len(margin().FindString(row)):] }

func cutLastLine(text string) (above, last string) {
	at := strings.LastIndexByte(text, '\n')
	return text[:max(0, at)], text[at+1:]
}

func isRuled(row string) bool {
	return strings.ContainsAny(row, "-─") && strings.Trim(withoutMargin(row), "-+=:|─┼├┤ \r\n") == ""
}

// isFenced reports whether a row has a bar at each end, as no two lines of a shell's in a row have.
func isFenced(row string) bool {
	row = strings.TrimSpace(row)
	return strings.HasPrefix(row, "|") && strings.HasSuffix(row, "|")
}
