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

func reportUnescapedPassword(sc *scan, groups []span) {
	password, host := sc.text[groups[1].start:groups[1].end], sc.text[groups[1].end:groups[0].end]
	if !strings.Contains(password, "..") && !strings.Contains(password, "://") && !strings.HasPrefix(host, "@sha") {
		reportURLPassword(sc, groups)
	}
}

// isTokenAsUser reports whether what stands in a user's place is a credential itself.
func isTokenAsUser(user string) bool {
	isHex := len(user) >= 32 && strings.Trim(user, "0123456789abcdef") == ""
	return isHex || isRandom(user) && !isUUID(user) && strings.Count(user, "-") < 3
}
