package secrets

import "strings"

// What is here finds the tools and the objects whose values are credentials, whatever their own keys say.

var (
	storingVerb = lazyRegexp(`(?:^|[._-])(?:add|change|create|put|reset|rotate|save|set|update|write)(?:$|[^a-z])|` +
		`[a-z](?:Add|Create|Put|Set|Update)|\.store[_A-Z]`)
	secretNoun = lazyRegexp(`(?i)credential|password|secret`)
)

// storesSecret reports whether a tool is like vault.write_secret, whose "value" is one.
func storesSecret(tool string) bool {
	return secretNoun().MatchString(tool) && storingVerb().MatchString(tool)
}

// secretKind marks a Secret of Kubernetes, or one of Vault.
var secretKind = lazyRegexp(`^"kind":\s*"Secret"|^"path":\s*"secret/`)

func secretObjectsIn(doc []byte) map[int]bool {
	found, open := map[int]bool{}, []int{0}
	for at := 0; at < len(doc); at++ {
		switch doc[at] {
		case '{':
			open = append(open, at)
		case '}':
			open = open[:len(open)-1]
		case '"':
			if pair := string(doc[at:min(len(doc), at+maxNameBytes)]); hasPrefix(pair, `"kind"`, `"path"`) &&
				secretKind().MatchString(pair) {
				found[open[len(open)-1]] = true
			}
			_, end := readString(doc, at)
			at = end - 1
		}
	}
	return found
}

// kindBelow returns what a level's current key says of the values in the object or the list that it has.
func (f *flattener) kindBelow(l *level) kind {
	switch {
	case l.array:
		return l.inherited
	case len(l.key) > maxNameBytes:
		return unnamed
	case l.key == "stringData", l.key == "data" && l.inSecret:
		return certain
	case hasSuffix(lowerASCII(l.key), "password", "passwords", "secret", "secrets", "keys", "tokens", "cookies") &&
		(l.key == "cookies" || kindOf(strings.TrimSuffix(l.key, "s")) >= likely):
		return likely
	}
	return unnamed
}

// inherits reports whether a value is one of the credentials that its level holds, and no name of one.
func (l *level) inherits(value string) bool {
	if l.inherited == unnamed {
		return false
	}
	describes := !l.array && hasSuffix(lowerASCII(l.key), "arn", "id", "key", "name", "ref", "type", "version")
	isAddress := strings.HasPrefix(value, "0x") // Of a ledger's token.
	looksSecret := !isAddress && (isMixedWord(value) || isRandom(value) && !isUUID(value))
	return l.inherited == certain || !describes && looksSecret
}
