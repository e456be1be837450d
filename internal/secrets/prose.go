package secrets

import (
	"slices"
	"strings"
	"unicode"
)

const (
	passwordNouns = "password passwords pasword passphrase passcode pw pword passwort kennwort senha contraseña " +
		"contrasena clave passe mdp parola wachtwoord lösenord lösenordet passord passordet adgangskode adgangskoden " +
		"salasana hasło haslo heslo jelszó şifre şifresi sifre пароль пароля κωδικός khẩu sandi סיסמה הסיסמה المرور"
	// lesserNouns also have other meanings.
	lesserNouns = "pass passwd pwd pin secret token key psk"
	// links join a noun to its value, and fillers may follow them.
	links = "is was are be 's ’s it's it’s reads : = - – — -> → ist lautet es est c'est é è är er"
	// orders do as links do: when it asks for the password, type x.
	orders = "use type enter"
	// instruments come shortly before a noun that its value follows at once: log in with the password x.
	instruments = "with using make default con com mit avec met"
	fillers     = "now still just simply actually probably currently always also literally"
	// asides start what may stand between a noun and its link: the password for the old db is x.
	asides = "for of on to in at i you we that should will would must has here there again now " +
		"für de du del para da do"
	changeVerbs   = "set change changed changing reset update updated rotate rotated setting Set Change Reset Update"
	maxAsideWords = 12

	// predicates say something of a password, and are none. Most others have one of predicateEndings.
	predicates = `wrong right correct incorrect invalid valid empty blank weak strong short long old new fine good bad
		okay same safe unsafe secure insecure private public known unknown hidden shown given taken chosen
		stolen written broken forgotten lost gone kept sent left unset reset there below above inside
		elsewhere somewhere mine yours ours theirs what which easy hard simple complex random unique stale
		fresh ready done clear plain plaintext cleartext case-sensitive default temporary mandatory necessary
		unnecessary numeric enough too now today anyway either again nothing something one out over due bogus
		garbage junk dead live open free next last first fake real data value hash name field input type error
		mismatch failure match object self varchar char bcrypt scrypt falsch richtig abgelaufen
		incorrecta`
)

var predicateEndings = []string{
	"ed", "ing", "ly", "ble", "ive", "ent", "ant", "al", "ous", "less", "ful", "ic", "ion", "ete", "ate", "ier",
}

// findStated finds a value that a sentence gives to the noun at text[start:end]: "my password is hunter2".
func (sc *scan) findStated(start, end int) {
	noun := strings.ToLower(sc.text[start:end])
	opensClause := start == sc.stringAt(start).text.start ||
		hasSuffix(sc.lower[:start], ", ", "\n", "my ", "wifi ", ", the ")
	isPassword := listed(passwordNouns, noun) || noun == "pass" && opensClause && sc.text[end] == ' '
	if !isPassword && !listed(lesserNouns, noun) && kindOf(sc.text[start:end]) < likely {
		return
	}
	if !isPassword && noun != "pin" && sc.text[end] == ':' { // That is an assignment.
		return
	}
	value, afterLink, last := sc.readStatement(start, end)
	linked, text := afterLink > 0, sc.str(value)
	if isPassword && !linked && sc.isIntroduced(start) && value.start <= end+2 {
		afterLink = end
	}
	takesWords := isPassword && afterLink > 0 && !maybePassword(text) && !sc.mayPrecedeCommand(start, afterLink)
	if takesWords && sc.isStatement(start, afterLink) && sc.findPhrase(afterLink, linked) {
		return
	}
	if isPassword && linked {
		sc.findGenerated(afterLink)
	}
	var stated bool
	switch {
	case text == "" || !linked && !isPassword || isSelector(text) || isKeyIdentifier(text):
	case mixOf(text).digits == len(text):
		stated = afterLink > 0 && len(text) >= 4 && (isPassword || noun == "pin")
	case noun == "key" && !hasSuffix(sc.lower[:start], "api ", "access ", "secret ", "license ", "wifi "), noun == "pin":
		stated = isRandom(text) && mixOf(text).allKinds()
	case maybePassword(text):
		stated = isPassword && noun != "pass" || last || linked && len(text) >= 8
	case takesWords:
		isChosen := !isPredicate(text) && !isOtherwiseMeant(text, sc.text[end] == ':') && (linked || len(text) >= 6)
		// With options before it, the sentence may be a command, and the word its operand.
		stated = (value.quote != "" && linked || last && isChosen) && !slices.ContainsFunc(sc.wordsBefore(start), isFlag)
	}
	if stated && (linked || hasSuffix(sc.lower[:start], " with the ", " with ") || !sc.isPasswordless(start)) {
		sc.hideWord(value, never)
	}
}

// userGiven is like "user bob, " or "login: bob and ".
var userGiven = lazyRegexp(`(?i)\b(?:user\w*|usuario|login|identifiant|benutzer|account|wifi|app|with)(?::| is)? ` +
	`(?:\S+ (?:and (?:the )?)?)?(?:mot de )?$`)

// isIntroduced reports whether the noun at text[at] is about to be given a value, with no link.
func (sc *scan) isIntroduced(at int) bool {
	before := sc.wordsBefore(at)
	user := userGiven().FindString(sc.text[max(0, at-maxNameBytes):at])
	isPairOfNouns := len(strings.Fields(user)) == 2 && hasSuffix(user, " and ", " or ")
	return anyListed(instruments, before[max(0, len(before)-2):]) || user != "" && !isPairOfNouns
}

var generatedValue = lazyRegexp(`^(?:[^\n]*:)?\s+([^\s"'\x60]+?)\.?(?:$|[\s"])`)

// findGenerated finds a password with any symbols in it after text[at], or after a colon later in that line.
func (sc *scan) findGenerated(at int) {
	groups := generatedValue().FindStringSubmatchIndex(sc.text[at:min(len(sc.text), at+maxValueBytes)])
	if groups != nil && isNoisy(sc.text[at+groups[2]:at+groups[3]]) {
		sc.hideValue(span{at + groups[2], at + groups[3]})
	}
}

// mayPrecedeCommand reports whether a shell would take the noun at text[at] for a value or a file, and the word
// after it for a command: X=pw: reboot.
func (sc *scan) mayPrecedeCommand(at, afterLink int) bool {
	if unicode.IsLetter(rune(sc.text[afterLink-1])) { // The command would be "is".
		return false
	}
	words := sc.wordsBefore(at)
	last := strings.Join(words[max(0, len(words)-1):], "")
	isAssigned := strings.HasSuffix(sc.text[:at], "=") && assigned().MatchString(last)
	// In a quoted mail, a password is the last word of its line.
	text := sc.text[:min(len(sc.text), afterLink+maxValueBytes)]
	_, end := readProse(text, afterLink)
	return isAssigned || hasSuffix(last, "<", ">") && strings.HasPrefix(text[end:], " ")
}

// isStatement reports whether a noun and its link are more like prose than like a command's operands. A wrapper
// may take a noun with a colon or a dash for its own operand, and what follows for a command.
func (sc *scan) isStatement(noun, afterLink int) bool {
	before := sc.wordsBefore(noun)
	isWord := unicode.IsLetter(rune(sc.text[afterLink-1]))
	opensAsProse := len(before) == 0 || listed(grammar, before[0]) || before[0] != "" && isUpper(before[0][0])
	return !slices.ContainsFunc(before, isFlag) && (isWord || opensAsProse && !slices.ContainsFunc(before, isSetting))
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "->" }

// readStatement returns the word after a noun's link, or else the one after the noun. afterLink is where the
// link ends, or 0 with none. last reports whether the word ends its clause.
func (sc *scan) readStatement(start, at int) (value word, afterLink int, last bool) {
	text := sc.text[:min(len(sc.text), at+maxValueBytes)]
	isAsked := hasPrefix(text[at:], "? ") || hasSuffix(sc.lower[:start], "for the ", "for a ")
	if isAsked {
		at = len(text) - len(strings.TrimLeft(text[at:], "?,"))
	}
	for i := range maxAsideWords {
		w, end := readProse(text, at)
		lower, linked := strings.ToLower(sc.str(w)), afterLink > 0
		switch {
		case lower == "" && linked && hasPrefix(text[at-1:], ":\n"):
			line, _, _ := strings.Cut(strings.TrimLeft(text[at:], "\n"), "\n")
			if line = strings.TrimSuffix(line, `"`); maybePassword(line) && tokenChars.all(line) {
				at += strings.Index(text[at:], line)
				return word{span: span{at, at + len(line)}}, afterLink, true
			}
			return value, 0, false
		case lower == "", i == 0 && lower == "=":
			return value, afterLink, false
		case w.quote == "" && listed(links, lower), (i > 0 || isAsked) && !linked && listed(orders, lower),
			lower == "to" && !linked && sc.text[start:at] != "key" && anyListed(changeVerbs, sc.wordsBefore(at)):
			afterLink = end
		case linked && listed(fillers, lower):
			afterLink = end
		case isAsked && listed(fillers, lower):
		case linked && listed(changeVerbs, lower): // "It was reset" says nothing until "to".
			afterLink = 0
		case linked, i == 0 && !listed(asides, lower):
			rest := strings.TrimLeft(text[end:], " \t")
			return w, afterLink, endsClause(rest)
		}
		at = end
	}
	return value, 0, false
}

// connectives start another clause, or what is said in passing.
const connectives = "and but or so if then when for from please pls thanks thx btw # - — und an y e et"

// endsClause reports whether what follows a word is no more of its clause.
func endsClause(rest string) bool {
	next, _, _ := strings.Cut(rest, " ")
	return rest == "" || rest == "." || rest == "'" || listed(connectives, strings.TrimSuffix(next, ",")) ||
		hasPrefix(rest, "' ", "'\"\n", "\n", "\r", "\"\n", ". ", ".\n", ".\"\n", ", ", "(", "</", "<br")
}

var assigned = lazyRegexp(`^[\w-]+=$`)

var proseQuotes = [][2]string{{`"`, `"`}, {`'`, `'`}, {`\"`, `\"`}, {"`", "`"}, {"**", "**"}, {"“", "”"}, {"‘", "’"}}

// readProse returns the next word of a clause, without its quotes or punctuation. A colon is a word.
func readProse(text string, at int) (w word, end int) {
	if strings.HasPrefix(text[at:], " (") {
		at += strings.IndexByte(text[at:], ')') + 1
	}
	start := skipBlanks(text, at)
	rest := text[start:]
	for _, link := range []string{": ", ":\n", "'s ", "’s ", ", it's ", ", it’s ", ", it is "} {
		if strings.HasPrefix(rest, link) {
			end = start + len(link) - 1
			return word{span: span{start + strings.LastIndexByte(link[:len(link)-1], ' ') + 1, end}}, end
		}
	}
	if start == at {
		return word{}, at
	}
	for _, pair := range proseQuotes {
		inside, opens := strings.CutPrefix(rest, pair[0])
		if quoted, _, closes := strings.Cut(inside, pair[1]); opens && closes && !strings.ContainsAny(quoted, " \t\n") {
			start += len(pair[0])
			if pair[0] == "`" && !maybePassword(quoted) && strings.Count(quoted, "-") < 3 { // To a shell, it is a command.
				return word{}, at
			}
			return word{span{start, start + len(quoted)}, pair[0]}, start + len(quoted) + len(pair[1])
		}
	}
	length := strings.IndexAny(rest, " \t\r\n\"'`\\(),;|<")
	if length < 0 {
		length = len(rest)
	}
	if strings.HasPrefix(rest[length:], "(") { // A call in code.
		return word{}, at
	}
	end = start + len(strings.TrimRight(rest[:length], ".:?"))
	return word{span: span{start, end}}, end
}

// isPredicate reports whether a word may describe a password, or stand for one.
func isPredicate(word string) bool {
	lower := strings.ToLower(strings.TrimRight(word, "!"))
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }
	return len(lower) < 4 || strings.ContainsFunc(lower, isOther) || hasSuffix(lower, predicateEndings...) ||
		listed(predicates, lower) || listed(shopTalk, lower) || listed(grammar, lower) ||
		listed(passwordNouns, lower) || listed(lesserNouns, lower) && lower != "secret"
}

// isOtherwiseMeant reports whether a word is a name in code, after a colon, or else the adjective "secret".
func isOtherwiseMeant(word string, afterColon bool) bool {
	return afterColon && isName(word) || !afterColon && word == "secret"
}

// isName reports whether a word is spelled as in code: SecretStr, newPassword.
func isName(word string) bool { return mixOf(word[1:]).upper > 0 }
