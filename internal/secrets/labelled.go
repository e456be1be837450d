package secrets

import (
	"regexp"
	"strings"
)

const (
	anyQuote    = `\\?["']`
	quotedValue = anyQuote + `([^\s"'\\]+)` + anyQuote
	bareValue   = `([^\s"'\\,}]+)`
)

// labelForms are what may follow a credential's name where no operator does. Group 1 is the value.
var labelForms = []struct {
	pattern func() *regexp.Regexp
	looks   func(string) bool
}{
	// set_password('x')
	{lazyRegexp(`^\(` + quotedValue + `\)`), maybePassword},
	// define('DB_PASSWORD', 'x')
	{lazyRegexp(`^` + anyQuote + `, ?` + quotedValue + ` ?\)`), maybePassword},
	// {name: DB_PASSWORD, value: x}
	{lazyRegexp(`^[\\"',\s]+(?i:(?:parameter)?value)[\\"' ]*[:=][\\"' ]*` + bareValue), maybePassword},
	// password: str = "x"
	{lazyRegexp(`^:? &?\w+ = ` + quotedValue), maybePassword},
	// **Password:** x
	{lazyRegexp(`^(?::\*\*|\*\*:) ` + bareValue), maybePassword},
	// ${DB_PASSWORD:-x}
	{lazyRegexp(`^:[-=]` + bareValue + `\}`), surelyPassword},
	// env.DB_PASSWORD || 'x'
	{lazyRegexp(`^[\\"')\]]* (?:\|\||\?\?|or) ` + quotedValue), surelyPassword},
	// getByLabel('Password').fill('x')
	{lazyRegexp(`^[\\"'\]]+\)\.(?:fill|type|send_keys|sendKeys)\(` + quotedValue), surelyPassword},
}

// findLabelled finds a value that follows the name at text[start:end] in one of labelForms.
func (sc *scan) findLabelled(start, end int) {
	if kindOf(sc.text[start:end]) < probable {
		return
	}
	rest := sc.text[end:min(len(sc.text), end+maxValueBytes)]
	for _, form := range labelForms {
		groups := form.pattern().FindStringSubmatchIndex(rest)
		if groups == nil {
			continue
		}
		value := word{span: span{end + groups[2], end + groups[3]}}
		isField := strings.TrimRight(sc.str(value), "12") == "password" // As in ("password1", "password2").
		if form.looks(sc.str(value)) && !isField {
			sc.hideWord(value, never)
		}
	}
}
