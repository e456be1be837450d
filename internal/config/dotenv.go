package config

import (
	"strings"

	"nod/internal/lazy"
)

// variable is one NAME=value, from .env or the environment.
type variable struct {
	at    place
	name  string
	value string
	// fault is why the value cannot be read. It matters only if the variable is nod's, since a
	// .env is often shared with other programs.
	fault string
}

var (
	assignment = lazy.Regexp(`^(?:export\s+)?([\w.-]+)[\s\p{Zs}]*[=:](.*)$`)
	comment    = lazy.Regexp(`[\s\p{Zs}]#.*`)
	inQuotes   = lazy.Regexp(`(?s)^(?:'[^']*'|"(?:[^"\\]|\\.)*")`)
	// Only upper-case names are expanded without braces, so that most passwords need no quotes.
	special = lazy.Regexp(`\\[$n"\\]|\$\{[^}]*\}?|\$[A-Z_][A-Z0-9_]*`)
)

// parseDotenv reads a .env file. It is not left to a library because those lose line numbers,
// quote the file in their errors, and silently cut a password at a dollar sign.
func parseDotenv(path, text string, environ map[string]string) ([]variable, error) {
	var variables []variable
	lookup := func(name string) (string, bool) {
		if value := environ[name]; value != "" {
			return value, true
		}
		for i := len(variables) - 1; i >= 0; i-- {
			if variables[i].name == name {
				return variables[i].value, variables[i].fault == ""
			}
		}
		return "", false
	}
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		at := place{file: path, line: i + 1}
		line := strings.TrimSpace(lines[i])
		if line == "" || line[0] == '#' {
			continue
		}
		match := assignment().FindStringSubmatch(line)
		if match == nil {
			return nil, at.errorf("expected NAME=value, or a comment that starts with #")
		}
		v := variable{at: at, name: match[1]}
		raw := strings.TrimSpace(match[2])
		if !strings.HasPrefix(raw, `"`) && !strings.HasPrefix(raw, "'") {
			v.value, v.fault = expand(strings.TrimSpace(comment().ReplaceAllString(match[2], "")), false, lookup)
			variables = append(variables, v)
			continue
		}
		rest := raw + "\n" + strings.Join(lines[i+1:], "\n")
		value := inQuotes().FindString(rest)
		after, _, _ := strings.Cut(rest[len(value):], "\n")
		if after = strings.TrimSpace(after); value == "" || after != "" && after[0] != '#' {
			return nil, at.errorf("a quoted value must end with its closing quote")
		}
		i += strings.Count(value, "\n")
		v.value = value[1 : len(value)-1]
		if raw[0] == '"' {
			v.value, v.fault = expand(v.value, true, lookup)
		}
		variables = append(variables, v)
	}
	return variables, nil
}

// expand replaces $NAME and ${NAME}, and reads the escapes that double quotes allow.
func expand(raw string, escapes bool, lookup func(string) (string, bool)) (value, fault string) {
	value = special().ReplaceAllStringFunc(raw, func(s string) string {
		switch {
		case s[0] == '$':
			found, ok := lookup(strings.Trim(s, "${}"))
			if !ok {
				fault = "refers with $ to a variable that is not set: if the $ is part of the value, put the value in single quotes"
			}
			return found
		case s != `\$` && !escapes:
			return s
		case s == `\n`:
			return "\n"
		}
		return s[1:]
	})
	return value, fault
}
