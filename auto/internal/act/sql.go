package act

import (
	"strings"

	"nod/internal/lazy"
)

var (
	sqlOpening = lazy.Regexp(`(?is)^[\s(]*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*(?:select|with|show|explain|describe|begin|insert|update|delete|drop|alter|create|truncate|grant|revoke|merge|replace|call|copy|vacuum|mutation)[\s;({]`)
	sqlQuiet   = lazy.Regexp(`(?s)'(?:[^'\\]|'')*'|--[^\n]*|/\*[^!].*?\*/`) // Literals and comments.
	sqlChange  = lazy.Regexp(`(?i)\b(?:insert|update|delete|drop|alter|create|truncate|grant|revoke|merge|into|call|copy|vacuum|mutation)\b`)
	sqlTable   = lazy.Regexp("(?i)\\b(?:delete\\s+from|update|into|truncate(?:\\s+table)?|(?:drop|alter)\\s+\\w+(?:\\s+if\\s+exists)?)\\s+(?:[\\w\"`]+\\.)*[\"`]?(\\w+)")
	sqlSweep   = lazy.Regexp(`(?is)\b(?:delete\s+from|update)\b(?:.*?\bwhere\b(.*)|.*)`)
	sqlKey     = lazy.Regexp(`(?i)(?:^|\band\b)[\s(]*[a-z_"][\w."]*\s*(?:=|\bin\s*\()\s*((?:(?:'[^']*'|\d+)[\s,]*)+)`)
	sqlValue   = lazy.Regexp(`'[^']*'|\d+`)
	sqlOr      = lazy.Regexp(`(?i)\bor\b`)
)

// SQL is what some statements do.
type SQL struct {
	Changes bool
	Targets []string // The tables that they change, and the values that pick the rows.
	Sweeps  bool     // One updates or deletes rows that no value picks.
}

// IsSQL reports whether text starts as a statement does.
func IsSQL(text string) bool { return sqlOpening().MatchString(text) }

// ReadSQL goes by keywords, and knows no dialect or function.
func ReadSQL(text string) (s SQL) {
	s.Changes = sqlChange().MatchString(sqlQuiet().ReplaceAllString(text, " "))
	if !s.Changes {
		return s
	}
	text = sqlQuiet().ReplaceAllStringFunc(text, func(quiet string) string {
		switch {
		case quiet[0] != '\'':
			return " "
		case strings.ContainsAny(quiet, " ;"):
			return "''"
		}
		return quiet
	})
	for statement := range strings.SplitSeq(text, ";") {
		for _, m := range sqlTable().FindAllStringSubmatch(statement, -1) {
			if !strings.EqualFold(m[1], "set") { // ON CONFLICT DO UPDATE SET
				s.Targets = append(s.Targets, m[1])
			}
		}
		m := sqlSweep().FindStringSubmatch(statement)
		if m == nil {
			continue
		}
		keys := sqlKey().FindAllStringSubmatch(m[1], -1)
		s.Sweeps = s.Sweeps || len(keys) == 0 || sqlOr().MatchString(m[1])
		for _, key := range keys {
			for _, value := range sqlValue().FindAllString(key[1], -1) {
				s.Targets = append(s.Targets, strings.Trim(value, "'"))
			}
		}
	}
	return s
}
