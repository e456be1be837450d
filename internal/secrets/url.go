package secrets

import "strings"

func reportURLPassword(sc *scan, groups []span) {
	switch at := groups[1]; {
	case sc.hideLiteral(word{span: at}, never):
	case isPlaceholder(sc.text[at.start:at.end]):
	case tokenChars.all(sc.text[at.start:at.end]):
		// Before the @, what looks like a host is none.
		sc.found = true
		sc.mask(at.start, at.end)
	default:
		sc.hideValue(at)
	}
}

var (
	// afterHost is how the text after a host's colon starts: with a port, or with what stands for one.
	afterHost    = lazyRegexp(`^(?:\d*|[A-Z_]+|[$<{%:].*)[/?#]`)
	completeHost = lazyRegexp(`^[^/?#]*@[\w.:-]+[/?]`)
	// serverScheme is that of a URL whose path has no @, so that no port can be meant.
	serverScheme = lazyRegexp(`(?:amqps?|sql|postgres|rediss?|mongodb|mariadb|smtps?|nats|kafka)(?:\+\w+)?$`)
)

// reportUnescapedPassword is for a password with a sign in it that ends a URL's host.
func reportUnescapedPassword(sc *scan, groups []span) {
	password, host := sc.text[groups[1].start:groups[1].end], sc.text[groups[1].end:groups[0].end]
	user := sc.text[groups[0].start+len("://") : groups[1].start-1]
	followsHost := user == "localhost" || isHost(user) && !strings.Contains(user, "@") || strings.HasPrefix(user, "git@")
	mayBePath := followsHost || afterHost().MatchString(password)
	if serverScheme().MatchString(sc.lower[max(0, groups[0].start-maxNameBytes):groups[0].start]) {
		mayBePath = strings.Contains(password, "=") || strings.HasPrefix(password, "$")
	}
	isComplete := completeHost().MatchString(password)
	if !mayBePath && !isComplete && !strings.Contains(password, "..") && !strings.Contains(password, "://") &&
		!strings.HasSuffix(password, "/") && !strings.HasPrefix(host, "@sha") {
		reportURLPassword(sc, groups)
	}
}

// isTokenAsUser reports whether what stands in a user's place is a credential itself.
func isTokenAsUser(user string) bool {
	isHex := len(user) >= 32 && strings.Trim(user, "0123456789abcdef") == ""
	return isHex || isRandom(user) && !isUUID(user) && strings.Count(user, "-") < 3
}
