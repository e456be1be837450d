package secrets

import (
	"slices"
	"strings"
)

// hideUnusual masks a value that could be code or prose by its looks, but for its name and its place.
// It reports whether it did.
func (sc *scan) hideUnusual(a assignment) bool {
	value := sc.str(a.value)
	switch {
	case strings.Contains(a.op, ">") || a.field || echoesName(a.name, value):
		return false
	case (a.value.quote != "" || !isFlag(a.name)) && appPassword().MatchString(value+a.after):
		sc.hideUnlessDeciding(span{a.value.start, a.value.start + len("abcd efgh ijkl mnop")})
	case sc.isInConnectionString(a) && sc.hideDotted(a.value, func() bool { return true }):
	case a.value.quote == "":
		return sc.hideSetting(a) || sc.hideSymbolic(a)
	case a.op == " = " && isPhrase(value, minBareWords), isFlag(a.name) && isPhrase(value, 3),
		strings.Contains(a.op, ":") && isPhrase(value, 2) && hasPrefix(a.after, a.value.quote+"}", a.value.quote+","):
		sc.hideUnlessDeciding(a.value.span)
	case !sc.startsLine(a.at):
		return sc.hideAfterDollar(a)
	case plainWords().MatchString(value) && !isRemark(value) && (!isVariable(a.name) && a.op == "=" || a.op == " = "):
		sc.hideUnlessDeciding(a.value.span)
	case a.op == " = " && generatedKey().MatchString(value) && isData(word{quote: "'"}, value) && !sc.holdsDeciding(value):
		sc.found = true
		sc.mask(a.value.start, a.value.end)
	default:
		return sc.hideAfterDollar(a)
	}
	return true
}

// hideAfterDollar is for a password that starts as a variable does.
func (sc *scan) hideAfterDollar(a assignment) bool {
	value := sc.str(a.value)
	if !strings.HasPrefix(value, "$") || !surelyPassword(value[1:]) || reference().MatchString(value) || sc.isDirect(a) {
		return false
	}
	sc.hideUnlessDeciding(span{a.value.start + 1, tokenChars.end(sc.text, a.value.start+1)})
	return true
}

func (sc *scan) startsLine(at int) bool {
	_, before := cutLastLine(sc.text[min(at, max(sc.stringAt(at).text.start, at-maxNameBytes)):at])
	return nameChars.all(strings.Trim(withoutMargin(before), " \t")) // It may be a field, as in app.secret_key.
}

// holdsDeciding reports whether a part of a value with symbols in it is a program or a file of the call.
func (sc *scan) holdsDeciding(value string) bool {
	return sc.decides != nil && slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), sc.decides)
}

var (
	// codeSign is what lines of a program have, and those of a file of settings seldom do.
	codeSign = lazyRegexp(`[{(]|(?m):\r?$`)
	// callOrIndex follows a name in code.
	callOrIndex = lazyRegexp(`^(?:\(.*\)|\[.*\]|,\w+=.*)[,;)]*$`)
	// generatedKey is as Django writes one.
	generatedKey = lazyRegexp(`^[\w!@#$%^&*()=+-]{32,}$`)
	// appPassword is as Google writes one.
	appPassword = lazyRegexp(`^[a-z]{4}(?: [a-z]{4}){3}(?:$|["'\r\n])`)
)

// hideSetting is for a plain word on a line of its own in an INI or a YAML file. In code it would be a variable.
func (sc *scan) hideSetting(a assignment) bool {
	value := sc.str(a.value)
	above, before := cutLastLine(sc.text[max(sc.stringAt(a.at).text.start, a.at-maxValueBytes, 0):a.at])
	endsLine := a.after == "" || hasPrefix(a.after, "\n", "\r", "\"\n", " ; ") ||
		hasPrefix(strings.TrimLeft(a.after, " "), "# ")
	if strings.Trim(withoutMargin(before), " \t") != "" || !endsLine || !isWordOfChoice(a.name, value) ||
		mixOf(value).letters() < len(value) {
		return false
	}
	isINI := a.op == " = " && above != "" && before == "" && !codeSign().MatchString(above)
	isYAML := a.op == ": " && isLower(value[0]) && !strings.ContainsAny(above, "{(") &&
		(!isName(a.name) || strings.HasSuffix(a.name, "Password"))
	if isINI || isYAML {
		sc.hideUnlessDeciding(a.value.span)
	}
	return isINI || isYAML
}

func (sc *scan) isInConnectionString(a assignment) bool {
	return a.name == "Password" && a.op == "=" && strings.HasSuffix(sc.text[:a.at], ";") &&
		hasPrefix(a.after, ";", `"`, "'") && sc.standsOnce("Password")
}

// hideSymbolic is for a variable in a file of settings, where a symbol needs no quotes: DB_PASSWORD=k9$xq2&zt7.
func (sc *scan) hideSymbolic(a assignment) bool {
	rest := a.after[:strings.IndexAny(a.after+" ", " \t\r\n\"'`\\")]
	whole := span{a.value.start, a.value.end + len(rest)}
	isInSettings := a.op == "=" && a.name == strings.ToUpper(a.name) || a.op == ": " && hasPrefix(rest, "$", "&", "*")
	isCode := callOrIndex().MatchString(rest) && mixOf(sc.str(a.value)).digits == 0
	if !isInSettings || isCode || sc.str(a.value) == "" || rest == "" ||
		!isPasswordLike(sc.text[whole.start:whole.end]) || isPlaceholder(sc.str(a.value)) || isPath(sc.str(a.value)) {
		return false
	}
	sc.hideValue(whole)
	return true
}

const stageWords = "development production staging testing example fallback redirect placeholder"

// isWordOfChoice reports whether a plain word under a name is more like a password than like a name or a remark.
func isWordOfChoice(name, value string) bool {
	lower := strings.ToLower(value)
	isAbout := func(part string) bool { return strings.Contains(lower, part) }
	return len(value) >= minPasswordBytes && wordChars.all(value) && isLiteral(value) && !echoesName(name, value) &&
		!listed(predicates, lower) && !listed(stageWords, lower) &&
		!strings.HasSuffix(lower, "ed") && !isName(value) &&
		!slices.ContainsFunc([]string{"pass", "token", "key", "cred", "user"}, isAbout)
}

// isChosen is maybePassword for a place that holds little else.
func isChosen(value string) bool {
	return maybePassword(value) || mixOf(value).letters() == len(value) && isWordOfChoice("password", value)
}

// standsOnce reports whether a word is nowhere else near by, as the name of a variable would be.
func (sc *scan) standsOnce(word string) bool {
	sc.contextChecks++
	if sc.contextChecks > maxContextChecks {
		return true
	}
	count := 0
	for at := range occurrences(sc.text, word) {
		if wordChars.start(sc.text, at) == at || sc.text[at-1] == '-' {
			count++
		}
	}
	return count == 1
}

// hideUnlessDeciding masks what may also be a part of a command, unless the call's reading says that it is one.
func (sc *scan) hideUnlessDeciding(words span) {
	sc.found = true
	if !sc.isDeciding(words) {
		sc.hide(words)
	}
}

func (sc *scan) isDeciding(words span) bool {
	return sc.decides != nil && sc.decides(sc.text[words.start:words.end])
}
