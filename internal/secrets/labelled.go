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
	// plainUnder reports whether, under a name that is certain, a plain word is a password too.
	plainUnder func(name string) bool
}{
	// set_password('x')
	{lazyRegexp(`^\(` + quotedValue + `\)`), maybePassword, isSetter},
	// define('DB_PASSWORD', 'x')
	{lazyRegexp(`^` + anyQuote + `, ?` + quotedValue + ` ?\)`), maybePassword, isVariable},
	// {name: DB_PASSWORD, value: x}
	{lazyRegexp(`^[\\"',\s]+(?i:(?:parameter)?value)[\\"' ]*[:=][\\"' ]*` + bareValue), maybePassword, anyName},
	// password: str = "x"
	{lazyRegexp(`^:? &?\w+ = ` + quotedValue), maybePassword, anyName},
	// **Password:** x
	{lazyRegexp(`^(?::\*\*|\*\*:) ` + bareValue), maybePassword, noName},
	// ${DB_PASSWORD:-x}
	{lazyRegexp(`^:[-=]` + bareValue + `\}`), surelyPassword, anyName},
	// env.DB_PASSWORD || 'x'
	{lazyRegexp(`^[\\"')\]]* (?:\|\||\?\?|or) ` + quotedValue), surelyPassword, isVariable},
	// getByLabel('Password').fill('x')
	{lazyRegexp(`^[\\"'\]]+\)\.(?:fill|type|send_keys|sendKeys)\(` + quotedValue), surelyPassword, anyName},
}

// findLabelled finds a value that follows the name at text[start:end] in one of labelForms.
func (sc *scan) findLabelled(start, end int) {
	name := sc.text[start:end]
	if kindOf(name) < probable {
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
		isPlain := kindOf(name) == certain && form.plainUnder(name) && isWordOfChoice(name, sc.str(value))
		if form.looks(sc.str(value)) && !isField || isPlain {
			sc.hideWord(value, never)
		}
	}
}

func anyName(string) bool { return true }
func noName(string) bool  { return false }
func isVariable(name string) bool {
	return name == strings.ToUpper(name) && strings.Contains(name, "_")
}

func isSetter(name string) bool {
	return hasPrefix(strings.ToLower(name), "set", "with", "change", "check", "verify", "hash", "make")
}
