package secrets

import (
	"strings"
	"unicode"
)

// kind is what a name says about its value.
type kind int

const (
	unnamed  kind = iota // Nothing.
	harmless             // It is no credential: page_token, public_key.
	possible             // It is one if it is long and random: APP_KEY, --account-key.
	likely               // It is one if it looks random: token, secret.
	probable             // It is one if it looks like a password: pass, auth.
	certain              // Any literal is one: password, api_key.
)

const otherPasses = "*bypass *compass *renderpass subpass lowpass highpass multipass"

func kindOf(name string) kind {
	flat := flatten(strings.TrimRight(name, "0123456789"))
	for _, again := range []string{"confirmation", "confirm", "repeat", "again"} {
		flat = strings.TrimSuffix(flat, again)
	}
	lower := strings.ToLower(name)
	variable := name == strings.ToUpper(name)
	switch {
	case hasPrefix(lower, "--no-", "--ask-", "--delete-", "--list-", "--export-secret-key"):
		return harmless
	case hasSuffix(flat, "existingsecret", "pullsecret"): // Most such values name a secret.
		return possible
	case hasSuffix(flat, "password", "passwd", "passphrase", "passcode", "clientsecret", "storepass", "keypass",
		"requirepass", "masterauth", "sshpass", "pgpass", "dbpass", "rootpw", "bindpw", "rediscliauth",
		"userpass", "adminpass", "rootpass", "becomepass", "smtppass", "mailpass", "authpass",
		"authsecret", "apisecret", "appsecret", "sharedsecret", "jwtsecret", "secretkeybase", "secretvalue",
		"erlangcookie", "authtok",
		"passwort", "kennwort", "wachtwoord", "senha", "contraseña", "contrasena", "motdepasse", "пароль"),
		hasSuffix(name, "_PASS", "_PWD", "_PW", "_PSK"),
		strings.HasPrefix(name, "-") && hasSuffix(name, "-pass", "-pwd", "-pw", "-upw", "-opw"),
		variable && isQualified(name):
		return certain
	case listed("pass pw psk auth _auth creds --token pwd passwordd clave", lower),
		strings.HasPrefix(name, "-") && hasSuffix(name, "-auth", "-creds", "-credentials"),
		hasSuffix(name, "SecretString"), hasSuffix(flat, "pass") && !listed(otherPasses, lower),
		hasSuffix(name, "_AUTH", "_CREDS", "_CREDENTIALS", "_pw", "Pwd", "DBPW"):
		return probable
	case strings.HasSuffix(flat, "secret"):
		return likelyUnless(variable)
	case hasSuffix(lower, "_pwd"), hasSuffix(name, "_PAT"), name == "--hmac",
		hasSuffix(flat, "credential", "credentials"):
		return likely
	}
	qualifier, isToken := strings.CutSuffix(flat, "token")
	if !isToken {
		var isKey bool
		if qualifier, isKey = strings.CutSuffix(flat, "key"); !isKey {
			return kindWithin(flat)
		}
	}
	switch {
	case hasSuffix(qualifier, "page", "pagination", "next", "prev", "previous", "cursor", "continuation", "sync",
		"resume", "idempotency", "request", "cache", "public", "publickey",
		"csrf", "xsrf", "partition", "sort", "object"):
		return harmless
	case hasSuffix(qualifier, "api", "access", "auth", "secret", "private", "refresh", "bearer", "bot",
		"signing", "encryption", "unseal"):
		return certain
	case isToken:
		return likelyUnless(variable)
	case hasSuffix(qualifier, "master", "jwt", "hmac", "cipher", "crypt", "crypto"):
		return likely
	case hasSuffix(lower, "-key") || hasSuffix(name, "_KEY"):
		return possible
	}
	return kindWithin(flat)
}

// kindWithin rates a name by what stands before its end: PASSWORD_DB may hold one, and PASSWORD_FILE does not.
func kindWithin(flat string) kind {
	isTelling := strings.Contains(flat, "passw") || strings.Contains(flat, "secret") ||
		hasSuffix(flat, "salt", "pepper", "cookie")
	describes := hasSuffix(flat, "arn", "class", "field", "file", "hash", "id", "name", "path", "ref", "type",
		"version", "hasher", "encoder", "manager", "provider")
	if isTelling && !describes {
		return possible
	}
	return unnamed
}

// isQualified reports whether a variable is like DB_PASSWORD_PROD, and not like PASSWORD_FILE.
func isQualified(name string) bool {
	i := strings.LastIndexByte(name, '_')
	return i > 0 && listed("PROD PRODUCTION STAGING STAGE DEV TEST LIVE OLD NEW ADMIN ROOT RO RW VALUE", name[i+1:]) &&
		hasSuffix(name[:i], "PASSWORD", "_PASS", "SECRET", "TOKEN", "API_KEY")
}

// flatten spells api_key, API-KEY and apiKey alike.
func flatten(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// likelyUnless rates a name that code also uses for other things; an environment variable seldom does.
func likelyUnless(variable bool) kind {
	if variable {
		return certain
	}
	return likely
}

// admits reports whether a value is a credential under a name of this kind.
func (k kind) admits(name, op, value string) bool {
	switch {
	case k < possible || echoesName(name, value):
		return false
	case k == possible:
		value = strings.TrimPrefix(value, "base64:")
		return isRandom(value) && mixOf(value).lower > 0 && !isUUID(value) || encoded(value) || isMixedWord(value) ||
			len(value) == 32 && opaque(value) && mixOf(value).upper == 0 && !strings.ContainsAny(value, "-_")
	case k == likely:
		return (looksRandom(value) || looksOf(value) == disguised) && !strings.Contains(value, " ")
	case k == probable && name == "PASS" && op != "=": // A test's result.
		return false
	case k == probable:
		user, password, _ := strings.Cut(value, ":")
		return isPasswordLike(value) || op != ": " && wordChars.all(user) && len(password) >= 4 && wordChars.all(password) ||
			looksRandom(value) && !strings.Contains(value, " ") ||
			op == "=" && len(value) >= 6 && listed("pass pwd", strings.ToLower(name)) && !strings.Contains(value, "/") ||
			listed("pwd pass psk", name) && len(value) >= 6 && !strings.Contains(value, "/")
	}
	return true
}

// isMixedWord reports whether a value is like Heron88lake, and not like Report2024 or sha256Sum.
func isMixedWord(value string) bool {
	return len(value) >= 8 && maybePassword(value) && !strings.ContainsAny(value, "-_.") &&
		(surelyPassword(value) || mixOf(value).allKinds() && digitsWithin().MatchString(value))
}

var digitsWithin = lazyRegexp(`\d[a-z]`)
