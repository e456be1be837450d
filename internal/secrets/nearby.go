package secrets

import (
	"slices"
	"strings"
)

// What is here needs no grammar. The more a word looks like a password, the less must be said near it.

const (
	// nearBytes is how far from a word its topic may be named.
	nearBytes         = 120
	maxShortLineWords = 4
	// maxWeighed bounds the work on a text that is made of such words. Past it, each counts as a password.
	maxWeighed = 5000
)

// namingWords stand before a name: the password for user42 on server01.
const namingWords = "for of on in at from into as by de del du da do di van für von för dla для от"

// nameNouns are what a name is said to be: the username is bob2024, host: web2024.
const nameNouns = "user username host server database db branch account id ssid wifi hash sha* md5 digest " +
	"fingerprint пользователю checksum commit trace request"

// looseChars are those of a password that nothing else marks.
var looseChars = alnumAnd("_-.+/=~:*?" + passwordSymbols)

// loose is a word that may be a password, though nothing says that it is.
type loose struct {
	word
	looks looks
	joint byte // What joins it to a name before it: a colon, a slash, an equals sign or nothing.

	isLogin bool // It stands between a user and a host.
}

// findByLooks finds the words that look enough like a password for what is said near them. It passes over those
// that the other rules have masked, in whole or in part.
func (sc *scan) findByLooks() {
	ahead, lastMasked, weighed := sc.masks, -1, 0
	for at := 0; at < len(sc.text); at++ {
		run := span{at, looseChars.end(sc.text, at)}
		if at > 0 && sc.text[at-1] == '\\' && hasPrefix(sc.text[at:], "n", "r", "t") {
			continue
		}
		at = run.end
		for len(ahead) > 0 && ahead[0].start < run.end {
			ahead, lastMasked = ahead[1:], ahead[0].end
		}
		if lastMasked > run.start || run.end-run.start < minPasswordBytes || mixOf(sc.text[run.start:run.end]).digits == 0 {
			continue
		}
		l := sc.looseIn(run)
		if l.looks == ordinary || !sc.standsAlone(run, l.looks) {
			continue
		}
		weighed++
		isPassword := l.looks == unmistakable || l.isLogin || weighed > maxWeighed || sc.isBorneOut(l, lastMasked)
		if isPassword && !sc.isDeciding(l.span) && !sc.isTarget(run) {
			sc.hideWord(l.word, never)
		}
	}
}

// isTarget reports whether the call's reading takes a run for the name of what the call acts on.
func (sc *scan) isTarget(run span) bool {
	return sc.targets != nil && sc.targets(strings.TrimRight(sc.text[run.start:run.end], ".:"))
}

// looseIn leaves out a run's punctuation, and the name and the host of name=value or user:value@host.
func (sc *scan) looseIn(run span) (l loose) {
	text := strings.TrimRight(sc.text[run.start:run.end], ".:?")
	if strings.HasPrefix(text, "**") { // Bold, in Markdown.
		text, run.start = strings.TrimSuffix(text[2:], "**"), run.start+2
	}
	if strings.Contains(text, "://") || strings.Contains(text, "::") {
		return l
	}
	start := len(nameAndJoint().FindString(text))
	if len(text) >= commitBytes && encoded(text) {
		start = 0
	} else if start > 0 {
		l.joint = text[start-1]
	}
	if at := strings.LastIndexByte(text, '@'); start > 0 && at > start && hostAfterLogin().MatchString(text[at:]) {
		text, l.isLogin = text[:at], l.joint == ':'
	}
	l.span = span{run.start + start, run.start + len(text)}
	l.looks = looksOf(sc.str(l.word))
	return l
}

var (
	nameAndJoint   = lazyRegexp(`^(?:[\w.@/-]*:|[\w.-]+=)+|^[A-Za-z]\w*/`)
	hostAfterLogin = lazyRegexp(`^@(?:[a-z][\w.:/-]*|[\d.:]{7,})$`)
)

// standsAlone reports whether a run is a word or a string of its own, and no part of an expression.
func (sc *scan) standsAlone(run span, l looks) bool {
	before, after := sc.text[:run.start], sc.text[run.end:]
	if hasSuffix(before, "[", "{", "<", "]", "}", ")", "|", ";", `\`) || hasPrefix(after, "(", "[", "{", "'s ", "’s ") {
		return false
	}
	isArgument := hasSuffix(before, ",", "(") && !hasSuffix(before, " (")
	return !isArgument || l == unmistakable
}

// isBorneOut reports whether what is said near a word is enough for its looks.
func (sc *scan) isBorneOut(l loose, lastMasked int) bool {
	if l.joint == '=' { // The name of a setting has been weighed already.
		return false
	}
	left, right, said := sc.saidAround(l)
	spoken := topicOf(said)
	isCode := codeInLine().MatchString(said)
	isQuoted := hasSuffix(left, `"`, "'") && hasPrefix(right, `"`, "'", `\"`)
	followsMask := lastMasked > l.start-len(left) || strings.Contains(left, "[masked:")
	isReplaced := strings.HasSuffix(left, " from ") && strings.HasPrefix(right, " to ")
	isOwnerOfIt := l.looks == numbered && strings.HasPrefix(right, " password") // As in "your Office365 password".
	if isNamed(left) && !isReplaced || isOwnerOfIt || isCode && (!isQuoted || l.looks == generated || followsMask) {
		return false
	}
	if isQuoted && (secretVariable().MatchString(left) || kindOf(lastWord(left)) == certain) {
		spoken = ofPasswords
	}
	switch {
	case !isQuoted && isKeyIdentifier(sc.str(l.word)):
		return false
	case l.joint == '/' && l.looks != disguised: // It may be a branch or a file.
		return false
	case l.looks == generated:
		return spoken >= ofKeys && !recordID().MatchString(sc.str(l.word))
	case l.looks == disguised && l.joint == ':' && !isCode:
		return true
	case l.looks == disguised, l.joint == ':' && !isCode, userWith().MatchString(left):
		return spoken >= ofAccess
	case strings.Contains(lastWord(left), "_") && kindOf(lastWord(left)) >= probable: // A setting with no operator.
		return len(strings.Fields(left)) == 1
	}
	isOperand := slices.ContainsFunc(strings.Fields(said), isFlag) && !hasSuffix(left, " --old ", " --new ")
	return spoken == ofPasswords && (isQuoted || !isOperand)
}

// saidAround returns the rest of a word's line. All that is said of a word on a line of its own includes the
// lines around it, unless it is one of a list. For a telling word on a short line, it includes the line above.
func (sc *scan) saidAround(w loose) (left, right, said string) {
	within := sc.stringAt(w.start).text
	before := sc.text[min(w.start, max(within.start, w.start-nearBytes)):w.start]
	after := sc.text[w.end:max(w.end, min(within.end, w.end+nearBytes))]
	_, left = cutLastLine(before)
	right, _, _ = strings.Cut(after, "\n")
	_, above := cutLastLine(strings.TrimSpace(before))
	isAlone := strings.Trim(left+right, " \t\r`*") == ""
	if isAlone && (above == "" || strings.Contains(above, " ") || topicOf(above) == ofPasswords) {
		return left, right, before + " " + after
	}
	earlier, _ := cutLastLine(before)
	_, heading := cutLastLine(earlier)
	announces := topicOf(heading) == ofPasswords || strings.Contains(heading, " secret ")
	if announces && w.looks > numbered && len(strings.Fields(left+right)) <= maxShortLineWords {
		return left, right, heading + " " + left + " " + right
	}
	return left, right, left + " " + right
}

func lastWord(text string) string {
	text = strings.TrimRight(text, " \t:\"'`")
	return text[strings.LastIndexAny(text, " \t")+1:]
}

// isNamed reports whether a text leads up to a name.
func isNamed(text string) bool {
	text = strings.ToLower(text)
	if listed(namingWords, lastWord(text)) && !hasSuffix(text, ": ", "salasana on ") {
		return true
	}
	noun := lastWord(strings.TrimSuffix(text, " is "))
	isOfPassword := topicOf(text) == ofPasswords && hasSuffix(text, " is ", ": ") // The password of the db is x.
	return listed(nameNouns, noun[strings.LastIndexAny(noun, "-_")+1:]) && !isOfPassword
}

var (
	codeInLine     = lazyRegexp(`\w[(\[]|[{}]|^\W*\||[;,]\s*$| :?= `)
	userWith       = lazyRegexp(`\b(?:as \S+ with|in with \S+ and) $`)
	recordID       = lazyRegexp(`^[a-z]+_`)
	secretVariable = lazyRegexp(`(?:SECRET|_PASS|PASSWORD|API_KEY|_TOKEN)\b`)
)
