package secrets

import "strings"

func reportURLPassword(sc *scan, groups []span) {
	switch at := groups[1]; {
	case sc.hideLiteral(word{span: at}, never):
	case isPlaceholder(sc.text[at.start:at.end]), sc.text[at.start:at.end] == "PASSWORD":
	case tokenChars.all(sc.text[at.start:at.end]):
		// Before the @, what looks like a host is none.
		sc.found = true
		sc.mask(at.start, at.end)
	default:
		sc.hideValue(at)
	}
}

var (
	// port is how the text after a host's colon starts, if it is no password.
	port = lazyRegexp(`^(?:\d*|[A-Z_]*PORT|[$<{%:].*)[/?#]`)
	// serverPort is the same for a database or a broker, whose path seldom has an @.
	serverPort   = lazyRegexp(`^(?:5432|3306|6379|5672|4222|27017|587|\$.*)[/?]|^\d+[/?][^@]*[?&]\w+=`)
	serverScheme = lazyRegexp(`(?:amqps?|sql|postgres|rediss?|mongodb|mariadb|smtps?|nats|kafka)(?:\+\w+)?$`)
	// completeHost follows a password that has ended.
	completeHost = lazyRegexp(`^[^/?#]*@(?:[\w-]+[.:][\w.:-]+|localhost)[/?]`)
)

// reportUnescapedPassword is for a password with a sign in it that ends a URL's host.
func reportUnescapedPassword(sc *scan, groups []span) {
	password, host := sc.text[groups[1].start:groups[1].end], sc.text[groups[1].end:groups[0].end]
	user := sc.text[groups[0].start+len("://") : groups[1].start-1]
	scheme := sc.lower[max(0, groups[0].start-maxNameBytes):groups[0].start]
	mayBePath := port().MatchString(password) || user == "localhost"
	switch {
	case serverScheme().MatchString(scheme):
		mayBePath = serverPort().MatchString(password)
	case hasSuffix(scheme, "ssh", "git"): // People write a repository after the colon, as scp has it.
		mayBePath = mayBePath || isHost(user[strings.IndexByte(user, '@')+1:])
	}
	isPath := strings.Contains(password, "..") || strings.Contains(password, "://") || strings.HasPrefix(host, "@sha")
	if !mayBePath && !isPath && !completeHost().MatchString(password) {
		reportURLPassword(sc, groups)
	}
}

// isTokenAsUser reports whether what stands in a user's place is a credential itself.
func isTokenAsUser(user string) bool {
	isHex := len(user) >= 32 && strings.Trim(user, "0123456789abcdef") == ""
	return isHex || isRandom(user) && !isUUID(user) && strings.Count(user, "-") < 3
}
