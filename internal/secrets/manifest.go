package secrets

import "strings"

var manifestEntry = lazyRegexp(`^( +)[\w.-]+: +(["']?)([^\s"'|>&*!{][^\r\n"']*)`)

// manifestRule finds the values of a Secret of Kubernetes, in YAML.
func manifestRule() *rule {
	return near(&rule{
		keywords: []string{"data:"},
		pattern:  lazyPattern(`(?m)(?:^|")( *)(data|stringData): *\r?\n`),
		report: func(sc *scan, groups []span) {
			if groups[0].end > sc.entriesEnd && (sc.text[groups[2].start] == 's' || sc.isInSecret(groups[0].start)) {
				sc.hideEntries(groups[0].end, groups[1].end-groups[1].start)
			}
		},
	})
}

// isInSecret reports whether the YAML document around text[at] is a Secret.
func (sc *scan) isInSecret(at int) bool {
	before, after := sc.lower[max(0, at-maxCommandBytes):at], sc.lower[at:min(len(sc.text), at+maxCommandBytes)]
	after, _, _ = strings.Cut(after, "\n---")
	document := before[max(0, strings.LastIndex(before, "\n---")):] + after
	return strings.Contains(document, "kind: secret\n") || strings.Contains(document, "kind: secret\r")
}

// hideEntries masks the values of the lines from text[at] on that are indented further than their key.
func (sc *scan) hideEntries(at, keyIndent int) {
	blockIndent := 0 // Of the key whose value is the lines below it.
	for line := range strings.Lines(sc.text[at:min(len(sc.text), at+maxSecretBytes)]) {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		content := strings.TrimRight(line[indent:], "\"\r\n")
		groups := manifestEntry().FindStringSubmatchIndex(line)
		switch {
		case content == "":
		case indent <= keyIndent:
			return
		case blockIndent > 0 && indent > blockIndent && groups == nil:
			if tokenChars.all(content) && (maybePassword(content) || opaque(content)) {
				sc.hideUnlessDeciding(span{at + indent, at + indent + len(content)})
			}
		case hasSuffix(content, ": |", ": |-", ": >", ": >-"):
			blockIndent = indent
		case groups != nil:
			if indent <= blockIndent {
				blockIndent = 0
			}
			if value := (span{at + groups[6], at + groups[7]}); !sc.isDeciding(value) {
				sc.hideWord(word{value, line[groups[4]:groups[5]]}, never)
			}
		}
		at += len(line)
		sc.entriesEnd = at
	}
}
