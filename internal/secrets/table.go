package secrets

import (
	"slices"
	"strings"
)

// maxRowBytes is how far around a name its row is read.
const maxRowBytes = 1 << 10

// table is one in Markdown, in a database's output, or of separated values.
type table struct {
	separator string
	columns   int
}

// findInTable finds the value beside the name at text[start:end], or those below it if it heads a column.
func (sc *scan) findInTable(start, end int) {
	name, within := sc.text[start:end], sc.stringAt(start).text
	isTelling := kindOf(name) >= probable || listed("secret token", strings.ToLower(name))
	if !isTelling || start < within.start || end > within.end {
		return
	}
	above, before := cutLastLine(sc.text[max(within.start, start-2*maxRowBytes):start])
	after, _, _ := strings.Cut(sc.text[end:min(within.end, end+maxRowBytes)], "\n")
	t := table{separator: separatorAround(before, after)}
	if t.separator == "" {
		return
	}
	rowStart, row := start-len(before), before+name+after
	cells, column := t.cells(row), len(t.cells(before))-1
	t.columns = len(cells)
	if isFenced(row) && column+1 < len(cells) {
		sc.hideCell(rowStart, cells[column+1], maybePassword)
	}
	if at := rowStart + len(row) + 1; at < within.end && t.startsBelow(above) && !t.isCode(row) {
		sc.hideColumn(t, span{at, within.end}, column)
	}
}

func (sc *scan) hideColumn(t table, rows span, column int) {
	at := rows.start
	for row := range strings.Lines(sc.text[rows.start:rows.end]) {
		if cells := t.cells(row); len(cells) == t.columns {
			sc.hideCell(at, cells[column], t.looksOfPassword(row, column))
		} else if !isRuled(row) {
			return
		}
		at += len(row)
	}
}

func (sc *scan) hideCell(rowStart int, cell span, looks func(string) bool) {
	text := sc.text[rowStart+cell.start : rowStart+cell.end]
	value := strings.Trim(text, " \"`*\r\n")
	if start := rowStart + cell.start + strings.Index(text, value); looks(value) {
		sc.hideWord(word{span: span{start, start + len(value)}}, never)
	}
}

// looksOfPassword returns what a cell must look like. That is more where it may be a command, or a name in code.
func (t table) looksOfPassword(row string, column int) func(string) bool {
	switch {
	case isFenced(row):
		return func(v string) bool {
			return maybePassword(v) || len(v) >= minPasswordBytes && !isPredicate(v) && !isName(v)
		}
	case column > 0 && t.separator != "|" && t.separator != ";":
		return maybePassword
	}
	return func(v string) bool { return surelyPassword(v) || maybePassword(v) && mixOf(v).allKinds() }
}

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
	return t.separator != "|" && t.separator != "│" && slices.ContainsFunc(t.cells(row), func(cell span) bool {
		return cell.start == cell.end || strings.IndexByte(" \t\r", row[cell.start]) >= 0
	})
}

// cells splits a row where a separator stands outside double quotes.
func (t table) cells(row string) (cells []span) {
	start, quoted := 0, false
	for at := range len(row) {
		quoted = quoted != (row[at] == '"')
		if !quoted && strings.HasPrefix(row[at:], t.separator) {
			cells, start = append(cells, span{start, at}), at+len(t.separator)
		}
	}
	return append(cells, span{start, len(row)})
}

// separatorAround returns what parts a name from its neighbours, if the name is all of its cell.
func separatorAround(before, after string) string {
	before, after = strings.TrimRight(before, " \"*`"), strings.TrimLeft(after, " \"*`\r")
	separators := []string{"|", "│", ",", ";", "\t"}
	at := slices.IndexFunc(separators, func(s string) bool {
		return (before == "" || strings.HasSuffix(before, s)) && (after == "" || strings.HasPrefix(after, s))
	})
	if at < 0 || strings.TrimSpace(before+after) == "" {
		return ""
	}
	return separators[at]
}

func cutLastLine(text string) (above, last string) {
	at := strings.LastIndexByte(text, '\n')
	return text[:max(0, at)], text[at+1:]
}

func isRuled(row string) bool {
	return strings.ContainsAny(row, "-─") && strings.Trim(row, "-+=:|─┼├┤ \r\n") == ""
}

// isFenced reports whether a row has a bar at each end, as no line of a shell's has.
func isFenced(row string) bool {
	return strings.HasPrefix(row, "|") && strings.HasSuffix(strings.TrimSpace(row), "|")
}
