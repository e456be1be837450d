package secrets

import (
	"regexp"
	"strings"
)

// keyPrefixes open the keys of services for which gitleaks has no rule, or one for a single length.
// The ids of records, such as cus_… and msg_…, look the same, so no other prefix will do.
var keyPrefixes = strings.Fields(`sk- sk_ rk_ gsk_ csk- pcsk_ xai- pplx- r8_ tvly- nvapi- lsv2_ fw_ hf_ sbp_ sb_secret_
	dckr_pat_ dckr_oat_ whsec_ ntn_ secret_ figd_ tskey- vcp_ nfp_ rnd_ phx_ sntrys_ sntryu_ napi_ xkeysib- GOCSPX- ya29.
	hvs. ATATT ATBB`)

// prefixedRules find a key by how it starts, whatever its length.
func prefixedRules() []*rule {
	var keywords, quoted []string
	for _, prefix := range keyPrefixes {
		keywords, quoted = append(keywords, strings.ToLower(prefix)), append(quoted, regexp.QuoteMeta(prefix))
	}
	hideIfRandom := func(sc *scan, groups []span) {
		if hasRandomPart(sc.text[groups[1].start:groups[1].end]) {
			sc.found = true
			sc.mask(groups[1].start, groups[1].end)
		}
	}
	return []*rule{
		{
			keywords: keywords, report: hideIfRandom,
			pattern: lazyPattern(`(?:^|[^A-Za-z0-9])((?:` + strings.Join(quoted, "|") + `)[\w=-]{20,400})`),
		},
		// A Discord bot's token, and that of a webhook.
		{
			keywords: []string{".g"}, report: hideIfRandom,
			pattern: lazyPattern(`\b([MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,40})`),
		},
		{
			keywords: []string{"/webhooks/"}, report: hideIfRandom,
			pattern: lazyPattern(`/api(?:/v\d{1,2})?/webhooks/\d{16,20}/([\w-]{40,100})`),
		},
	}
}

// hasRandomPart tells a key from a long name with the same start, such as secret_key_rotation_interval_2.
func hasRandomPart(key string) bool {
	const minRandomBytes = 14
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return strings.ContainsRune("_-.", r) }) {
		m := mixOf(part)
		isMixed := m.digits > 1 && m.letters() > 1 || m.upper*4 >= len(part) && m.lower*4 >= len(part)
		if len(part) >= minRandomBytes && isMixed {
			return true
		}
	}
	return false
}
