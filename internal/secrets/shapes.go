package secrets

import "strings"

// shapeRules are the general places of a credential that gitleaks misses. Group 1 is the value.
func shapeRules() []*rule {
	const (
		args  = `\b(?:[^\n;|&]|&[^&\n]|\\\r?\n)*?[ \t]` // The rest of one command, up to an argument.
		quote = `\\?["']?`
		value = `([^\s"'\\]+)`
	)
	shape := func(expr string, accept func(string) bool, keywords ...string) *rule {
		return &rule{keywords: keywords, pattern: lazyPattern(expr), report: func(sc *scan, groups []span) {
			if at := groups[1]; accept(sc.text[at.start:at.end]) {
				sc.hideValue(at)
			}
		}}
	}
	anyLiteral := func(v string) bool { return v != "" && !isPlaceholder(v) }
	header := func(v string) bool { return isLiteral(v) && !strings.EqualFold(v, "token") }
	random := func(v string) bool { return isLiteral(v) && looksRandom(v[:tokenChars.end(v, 0)]) }
	return []*rule{
		{keywords: []string{"://"}, pattern: lazyPattern(`://[^\s/?#:"'\[]{0,128}:([^\s/?#"']{1,512})@`), report: reportURLPassword},
		shape(`(?i)authorization`+quote+`\]?[ \t]*[:=,][ \t]*`+quote+`(?:bearer|basic|token|bot|api-?key)[ \t]+`+value,
			header, "authorization"),
		shape(`(?i)authorization`+quote+`[ \t]*:[ \t]*`+quote+`([\w.+/=~-]{8,})(?:[\s"'\\]|$)`, random, "authorization"),
		shape(`(?i)\bbearer[ \t]+`+value, random, "bearer"),
		shape(`\bcurl`+args+`(?:-[a-zA-Z]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)`+quote+`[^\s:"']*:`+quote+value,
			func(v string) bool { return anyLiteral(v) && !strings.HasPrefix(v, "//") }, "curl"),
		shape(`\b(?:mysql|mysqldump|mysqladmin|mariadb)`+args+`-p`+quote+value, isLiteral, "mysql", "mariadb"),
		shape(`\b(?:sshpass[ \t]+|(?:docker|podman)[ \t]+login`+args+`)-p[ \t]*`+quote+value,
			isLiteral, "sshpass", "docker login", "podman login"),
		shape(`(?i)\b(?:identified by|(?:with|encrypted|login) password)[ \t]+\\?'`+value, isLiteral, "identified by", " password "),
		shape(`(\d{6,16}:A[\w-]{34,40})`, anyLiteral, ":a"), // A Telegram bot's token.
	}
}

func reportURLPassword(sc *scan, groups []span) {
	switch at := groups[1]; {
	case isPlaceholder(sc.text[at.start:at.end]):
	case tokenChars.all(sc.text[at.start:at.end]):
		// Before the @, what looks like a host is none.
		sc.found = true
		sc.mask(at.start, at.end)
	default:
		sc.hideValue(at)
	}
}
