package secrets

import "strings"

var (
	// insertion is an INSERT up to a name among its columns, and inserted the rest of it up to its values.
	insertion = lazyRegexp(`(?i)\binsert into \S+ ?\(([^()]*)$`)
	inserted  = lazyRegexp(`(?i)^[^()]*\)\s*values\s*\(`)
)

// findInserted finds the value that an INSERT gives to the column of this name, which stands between before and after.
func (sc *scan) findInserted(name, before string, after span) {
	at, end := after.start, after.end
	before = before[max(0, len(before)-maxValueBytes):]
	if kindOf(name) < probable || !strings.Contains(lowerASCII(before), "insert into ") {
		return
	}
	columns, rest := insertion().FindStringSubmatch(before), sc.text[at:min(end, at+maxRowBytes)]
	opening := inserted().FindString(rest)
	if columns == nil || opening == "" {
		return
	}
	values, column := table{separator: ","}.split(rest[len(opening):], '\''), strings.Count(columns[1], ",")
	if column < len(values) {
		value := values[column]
		text := rest[len(opening):][value.start:value.end]
		if quoted := strings.Split(text, "'"); len(quoted) > 2 {
			value.start += len(quoted[0]) + 1
			sc.hideCell(at+len(opening), span{value.start, value.start + len(quoted[1])}, isPasswordLike)
		}
	}
}
