package config

import (
	"strings"

	"github.com/subosito/gotenv"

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
	// assignment finds where each variable is written, which the library does not tell.
	assignment = lazy.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*[=:][ \t]*("(?s:[^"\\]|\\.)*".*|'[^']*'.*|.*)`)
	// misread matches a value that the library would silently change: one with a # inside a word, a
	// backslash that escapes nothing, or a comment that ends with the value's quote.
	misread = lazy.Regexp(`(?s)^#\S|^[^'"#](?:[^#]*[^#\s])?#|^"(?:[^"\\]|\\[n"$])*\\[^n"$]|` +
		`^"[^"]*"\s*#.*"\s*$|^'[^']*'\s*#.*'\s*$`)
	oddSpace = lazy.Regexp(`[\p{Z}\f\v\x{85}]`) // As pasted from a web page.
	comment  = lazy.Regexp(`(?:^|\s)#[^"]*$`)
	dollar   = lazy.Regexp(`\\\$|\$\{[^}]*\}?|\$[A-Z0-9_]+`)
)

// parseDotenv reads a .env file. The library takes $NAME from the process's environment.
func parseDotenv(path, text string, environ map[string]string) ([]variable, error) {
	text = oddSpace().ReplaceAllString(text, " ")
	values, err := gotenv.Unmarshal(text)
	if err != nil {
		return nil, dotenvError(path, text, err)
	}
	var variables []variable
	earlier := map[string]bool{}
	isSet := func(name string) bool {
		value, inEnviron := environ[name]
		return name == strings.ToUpper(name) && (value != "" || !inEnviron && earlier[name])
	}
	at, counted := place{file: path, line: 1}, 0
	for _, match := range assignment().FindAllStringSubmatchIndex(text, -1) {
		at.line += strings.Count(text[counted:match[0]], "\n")
		counted = match[0]
		name, written := text[match[2]:match[3]], text[match[4]:match[5]]
		v := variable{at: at, name: name, value: values[name], fault: faultOf(written, isSet)}
		if strings.Trim(comment().ReplaceAllString(written, ""), "'\" \t") == "" {
			if v.value = ""; earlier[name] {
				v.fault = "is set above, and to nothing here: keep one"
			}
		} else if v.fault == "" {
			earlier[name] = true
		}
		variables = append(variables, v)
	}
	return variables, nil
}

// faultOf guards above all a password, which the library would cut at a # or a $.
func faultOf(written string, isSet func(name string) bool) string {
	if misread().MatchString(written) {
		return "has a # or \\ that can be read in two ways: put the value in single quotes, with no comment after it"
	}
	if strings.HasPrefix(written, "'") {
		return ""
	}
	for _, reference := range dollar().FindAllString(comment().ReplaceAllString(written, ""), -1) {
		if reference != `\$` && !isSet(strings.Trim(reference, "${}")) {
			return "refers with $ to a variable that is not set: if the $ is part of the value, put the value in single quotes"
		}
	}
	return ""
}

// dotenvError gives the number of the line that the library's error quotes, since the line may hold a secret.
func dotenvError(path, text string, err error) error {
	_, quoted, _ := strings.Cut(err.Error(), "`")
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line != "" && (strings.HasPrefix(quoted, line+"`") || strings.HasPrefix(quoted, line+"\n")) {
			return place{file: path, line: i + 1}.errorf("expected NAME=value, or a comment that starts with #")
		}
	}
	return place{file: path}.errorf("a quoted value must end with its closing quote, and a line be under 64 KiB")
}
