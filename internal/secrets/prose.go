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
	// instruments come shortly before a noun that its value follows at once: log in with the password x.
	instruments = "with using make default con com mit avec met"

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
	"ed", "ing", "ly", "ble", "ive", "ent", "cant", "dant", "tant", "vant", "al", "ous", "less", "ful", "ic",
	"ion", "ete", "ate", "ier",
}

// statement is what a sentence says of a credential's noun.
type statement struct {
	noun       span
	ofPassword bool
	value      word
	linked     bool // A word such as "is" stands before the value.
	afterLink  int  // Where that ends. With no link, it is where an introduced noun ends, or else 0.
	last       bool // The value ends its clause.
}

// findStated finds a value that a sentence gives to the noun at text[start:end]: "my password is hunter2".
func (sc *scan) findStated(start, end int) {
	s := statement{noun: span{start, end}}
	noun := strings.ToLower(sc.text[start:end])
	s.ofPassword = listed(passwordNouns, noun) || noun == "pass" && sc.text[end] == ' ' && sc.opensClause(start)
	isLesser := listed(lesserNouns, noun) || kindOf(sc.text[start:end]) >= likely
	isAssignment := noun != "pin" && sc.text[end] == ':'
	if !s.ofPassword && (!isLesser || isAssignment) {
		return
	}
	s.value, s.afterLink, s.last = sc.readStatement(start, end)
	s.linked = s.afterLink > 0
	if s.ofPassword && !s.linked && sc.isIntroduced(start) && s.value.start <= end+len(` "`) {
		s.afterLink = end
	}
	if sc.takesWords(s) && sc.isStatement(start, s.afterLink) && sc.findPhrase(s.afterLink, s.linked) {
		return
	}
	if s.ofPassword && s.linked {
		sc.findGenerated(s.afterLink)
	}
	isProse := s.linked || hasSuffix(sc.lower[:start], " with the ", " with ")
	if sc.statesValue(s, noun) && (isProse || !sc.isPasswordless(start)) {
		sc.hideWord(s.value, never)
	}
}

func (sc *scan) opensClause(at int) bool {
	return at == sc.stringAt(at).text.start || hasSuffix(sc.lower[:at], ", ", "\n", "my ", "wifi ", ", the ")
}

// takesWords reports whether a statement's value may be made of plain words.
func (sc *scan) takesWords(s statement) bool {
	return s.ofPassword && s.afterLink > 0 && !maybePassword(sc.str(s.value)) &&
		!sc.mayPrecedeCommand(s.noun.start, s.afterLink)
}

// statesValue reports whether the word that a statement gives is a credential, and no remark on one.
func (sc *scan) statesValue(s statement, noun string) bool {
	text := sc.str(s.value)
	isAnyKey := noun == "key" && !hasSuffix(sc.lower[:s.noun.start], "api ", "access ", "secret ", "license ", "wifi ")
	switch {
	case text == "" || !s.linked && !s.ofPassword || isSelector(text) || isKeyIdentifier(text):
		return false
	case mixOf(text).digits == len(text):
		return s.afterLink > 0 && len(text) >= 4 && (s.ofPassword || noun == "pin")
	case isAnyKey, noun == "pin":
		return isRandom(text) && mixOf(text).allKinds()
	case isUUID(text), joinedWords().MatchString(text):
		return s.linked && s.last && (s.ofPassword || noun == "key")
	case maybePassword(text):
		return s.ofPassword && noun != "pass" || s.last || s.linked && len(text) >= 8
	case !sc.takesWords(s), slices.ContainsFunc(sc.wordsBefore(s.noun.start), isFlag): // That may be a command.
		return false
	case s.value.quote != "" && s.linked:
		return true
	}
	// With no link, the word may be a verb or end a name: login with password crashes, with password autofill.
	isApart := hasSuffix(sc.text[:s.noun.start], ", ")
	isNamePart := strings.HasSuffix(text, "es") || listed(compounds, strings.ToLower(text))
	mayBeValue := s.linked || (isApart || len(text) >= minPasswordBytes) && !isNamePart
	return s.last && mayBeValue && !isPredicate(text) && !isOtherwiseMeant(text, sc.text[s.noun.end] == ':')
}

// joinedWords is a passphrase as generators write one.
var joinedWords = lazyRegexp(`^(?:[a-z]{3,}-){2,}\d+$`)

// troubleWith leads to a subject, as in "a bug with password autofill".
var troubleWith = lazyRegexp(`\b(?:bug|issue|problem|error|help|deal)s? with (?:the )?$`)

// userGiven is like "user bob, " or "login: bob and ".
var userGiven = lazyRegexp(`(?i)\b(?:user\w*|usuario|login|identifiant|benutzer|account|wifi|app|with|in as)` +
	`(?::| is)? (?:\S+ (?:and (?:the )?)?)?(?:mot de )?$`)

// isIntroduced reports whether the noun at text[at] is about to be given a value, with no link.
func (sc *scan) isIntroduced(at int) bool {
	before := sc.wordsBefore(at)
	user := userGiven().FindString(sc.text[max(0, at-maxNameBytes):at])
	isPairOfNouns := len(strings.Fields(user)) == 2 && hasSuffix(user, " and ", " or ")
	isOfOtherThing := troubleWith().MatchString(sc.lower[max(0, at-maxNameBytes):at])
	return (anyListed(instruments, before[max(0, len(before)-2):]) || user != "" && !isPairOfNouns) && !isOfOtherThing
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

var assigned = lazyRegexp(`^[\w-]+=$`)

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
