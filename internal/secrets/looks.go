package secrets

import "strings"

// looks is how much a word looks like a password, wherever it stands.
type looks int

const (
	ordinary     looks = iota
	numbered           // tortilla88, Q3-audit-2024. Many names are like this.
	disguised          // passw0rd, admin@123. Few names are.
	generated          // Rg7tY2nKp9LxQ4vMb8Wc. So are the ids of records.
	unmistakable       // Demo!2345, P0stf1xR3lay.
)

const (
	maxPasswordBytes  = 64
	minNumberedBytes  = 7
	minDisguisedBytes = 8
	commitBytes       = 40
	digestBytes       = 64
	// passwordSymbols are in passwords, and in few expressions of a program.
	passwordSymbols = "!@#$%^&"
)

var (
	// termWithDigits is a part of many names: oauth2Client, s3-sync, PKCS12Store.
	termWithDigits = lazyRegexp(`(?i)sha-?\d+|md[45]|aes-?\d+|rsa-?\d+|base\d\d|b(?:32|64)|utf-?\d+(?:mb\d)?|argon2|` +
		`pbkdf\d|oauth-?[12]|auth0|pkcs-?#?\d+(?:v15)?|x\.?509|(?:ed|x|curve)(?:25519|448)|[hrep]s(?:256|384|512)|` +
		`(?:u?int|float|bytes)(?:8|16|32|64|128|256)|ipv?[46]|2fa|u2f|k[38]s|i18n|l10n|a11y|e2e|[bp]2[bcp]|ec2|\b[sd]3|` +
		`(?:tls|ssl|http|ntlm|snmp|smb|ssh|wpa|saml|fido|krb|pop|socks)v?\d|web3|win(?:32|64)|x(?:86|64)|(?:amd|arm)64|` +
		`log4j|neo4j|1password\d?|keepass\d|(?:python|\bpy|sqlite|psycopg|urllib|boto|jinja|mysql|html|\bmp)\d\d?|` +
		`^(?:android|ios|macos|windows|ubuntu|debian|chrome|firefox|safari|postgres|java|node)\d\d\d?$|` +
		`(?:rfc|iso|cve|pep|cwe)-?[\d-]+`)
	// notation is what symbols make of a word: a variable, a package, an issue, an escape, a format, a cell.
	notation = lazyRegexp(`^[!#%&*^?+~]|^[@$][\w-]+$|@[v^~]?\d{1,2}(?:$|\.)|@(?:latest|next|v\d+)$|#L\d|` +
		`^(?:PRs?|MR|GH|[Ii]ssue|[Bb]ug)[#!]\d+$|%[23457][\dA-F]|%\d*\.?\d*[sdfx](?:$|[_-])|\$[A-Z_]{2}|&&|[?!]\.|` +
		`\w!(?:\$?[A-Z]{1,2}\$?\d+(?:$|[:*+-])|\$?[A-Z]{1,2}:|\d+:\d)`)
	numberedThing = lazyRegexp(`^(?:[a-z][\w.-]*|Build|Case|Invoice|Item|Job|Order|PO|Ref|Run|Task|Ticket|` +
		`\w+(?:Repo|App))[#!]\d+$`)
	userAtHost = lazyRegexp(`^[a-z][\w.-]+@[A-Za-z][\w-]*$`)
	quantity   = lazyRegexp(`^v?\d[\d.-]*[A-Za-z-]{0,4}$|^\d\d[\d.-]*[A-Za-z-]*$|^\d{4}-\d\d|` +
		`^(?:[\d.]+(?:[dhms]|[mnu]s))+$`)
	// encodedKey is in hex, in base 32, or a recovery key of BitLocker.
	encodedKey = lazyRegexp(`^(?:[\da-f]{24,}|[\dA-F]{24,}|[A-Z2-7]*[2-7][A-Z2-7]{15,}|[A-Z2-7]{15,}[2-7][A-Z2-7]*|` +
		`(?:\d{6}-){7}\d{6})$`)
	// fieldName is like password2 and userId2, but not like hunter2.
	fieldName = lazyRegexp(`^[A-Za-z_]*(?:(?i:word|user|name|ion|ress|key)|Id)\d$`)

	// spokenWords have their capitals where words start.
	spokenWords = lazyRegexp(`^(?:[A-Z]?[a-z]{2,}[-_.]?)+$`)
	consonants  = lazyRegexp(`(?i)[b-df-hj-np-tv-xz]{5}`)
	disguise    = lazyRegexp(`[A-Za-z][013457]{1,2}[A-Za-z]|\b[013457][A-Za-z]{2}`)
	undisguise  = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t", "@", "a", "$", "s",
		"!", "-", "#", "-", "%", "-", "^", "-", "&", "-", "*", "-", "+", "-")
)

// looksOf rates a word that has no blank, quote or bracket.
func looksOf(word string) looks {
	switch {
	case len(word) < minPasswordBytes || len(word) > maxPasswordBytes:
		return ordinary
	case encodedKey().MatchString(word) && len(word) != commitBytes && len(word) != digestBytes:
		return generated
	case len(word) >= commitBytes && encoded(word):
		return generated
	case !mayBeChosen(word):
		return ordinary
	}
	own := termWithDigits().ReplaceAllString(word, "")
	m, isLong, disguises := mixOf(own), len(word) >= minDisguisedBytes, disguisesIn(own)
	hasSymbol := strings.ContainsAny(strings.TrimRight(own, "!"), passwordSymbols)
	switch {
	case m.digits == 0, m.lower == 0 && !hasSymbol, notation().MatchString(own):
		return ordinary
	case isLong && disguises >= 2 && m.upper > 0:
		return unmistakable
	case userAtHost().MatchString(word):
		return ordinary
	case numberedThing().MatchString(word):
		return numbered
	case isLong && m.allKinds() && strings.ContainsAny(word, "!@#$"):
		return unmistakable
	case isLong && disguises > 0, hasSymbol, m.allKinds() && hasSuffix(word, "!", "+", "*"):
		return disguised
	case strings.Count(word, "_") > 1 && !m.allKinds(), fieldName().MatchString(word):
		return ordinary
	case isRandom(word) && m.allKinds(), isNoisy(own):
		return generated
	case len(word) >= minNumberedBytes && maybePassword(word):
		return numbered
	}
	return ordinary
}

// mayBeChosen reports whether a word is no path, host, address, hash or quantity.
func mayBeChosen(word string) bool {
	m := mixOf(word)
	if m.digits == 0 || m.letters() < 2 || strings.Contains(word, "/") || strings.Contains(word, "--") {
		return false
	}
	isHash := strings.Trim(lowerASCII(word), "0123456789abcdefx-") == "" &&
		mixOf(strings.TrimRight(word, "0123456789")).digits > 0
	isAddress := isHost(word[strings.LastIndexByte(word, '@')+1:]) || isSelector(word) && !isNoisy(word)
	return !isHash && !isAddress && !quantity().MatchString(word)
}

// disguisesIn counts the places where digits stand for letters, if the word can be spoken with those letters.
func disguisesIn(word string) (count int) {
	word = strings.TrimRight(word, "0123456789-_.*"+passwordSymbols)
	if plain := undisguise.Replace(word); !spokenWords().MatchString(plain) || consonants().MatchString(plain) {
		return 0
	}
	for at := disguise().FindStringIndex(word); at != nil; at = disguise().FindStringIndex(word) {
		word, count = word[at[1]-1:], count+1 // Its last letter may start the next.
	}
	return count
}

// isNoisy reports whether a word changes between the cases, digits and symbols as only a generator's does.
func isNoisy(word string) bool {
	changes := 0
	for i := 1; i < len(word); i++ {
		isCapitalised := isUpper(word[i-1]) && isLower(word[i])
		if mixOf(word[i-1:i]) != mixOf(word[i:i+1]) && !isCapitalised {
			changes++
		}
	}
	fits := len(word) >= minDisguisedBytes && len(word) <= maxPasswordBytes
	return fits && mixOf(word).allKinds() && 2*changes >= len(word)
}
