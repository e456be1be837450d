package secrets

import (
	"regexp"
	"strings"
)

// These open the keys of services for which gitleaks has no rule, or one for a single length.
// The ids of records, such as cus_… and msg_…, look the same, so no other prefix will do.
var (
	surePrefixes = strings.Fields(`sk-ant- sk-or- sk-proj- sk-svcacct- pcsk_ pplx- tvly- nvapi- lsv2_ sb_secret_ dckr_pat_
		dckr_oat_ whsec_ figd_ tskey- sntrys_ sntryu_ xkeysib- GOCSPX- ya29. hvs. ATATT
		sbp_v0_ sbp_oauth_ hf_oauth_ sgp_ sq0atp- github_pat_ glpat-`)
	// Names have these too, so the random part must follow at once.
	shortPrefixes = strings.Fields(`sk- sk_ sk_live_ sk_test_ rk_ gsk_ csk- xai- r8_ fw_ hf_ sbp_ ntn_ secret_ vcp_
		nfp_ rnd_ phx_ napi_ ATBB`)
)

// prefixedRules find a key by how it starts, whatever its length.
func prefixedRules() []*rule {
	hideIf := func(isKey func(string) bool) func(*scan, []span) {
		return func(sc *scan, groups []span) {
			if isKey(sc.text[groups[1].start:groups[1].end]) {
				sc.found = true
				sc.hide(groups[1])
			}
		}
	}
	startingWith := func(prefixes []string, rest string, isKey func(string) bool) *rule {
		var keywords, quoted []string
		for _, prefix := range prefixes {
			keywords, quoted = append(keywords, strings.ToLower(prefix)), append(quoted, regexp.QuoteMeta(prefix))
		}
		expr := `(?:^|[^A-Za-z0-9])((?:` + strings.Join(quoted, "|") + `)` + rest + `)`
		return &rule{keywords: keywords, pattern: lazyPattern(expr), report: hideIf(isKey)}
	}
	isAllRandom := func(key string) bool { return mixOf(key).allKinds() && isRandom(key) }
	return []*rule{
		startingWith(surePrefixes, `[\w=-]{20,400}`, hasRandomPart),
		startingWith(shortPrefixes, `[A-Za-z0-9]{24,200}`, hasRandomPart),
		startingWith([]string{"sk-", "sk_"}, `[\w-]{20,400}`, isAllRandom),
		startingWith([]string{"key-"}, `[\da-z]{32}\b`, hasRandomPart), // Mailgun's.
		{ // DeepL's.
			keywords: []string{":fx"}, report: hideIf(hasRandomPart),
			pattern: lazyPattern(`\b([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}:fx)\b`),
		},
		// A Discord bot's token, and that of a webhook.
		{
			keywords: []string{".g"}, report: func(sc *scan, groups []span) { // It is spelled like a host.
				sc.found = true
				sc.mask(groups[1].start, groups[1].end)
			},
			pattern: lazyPattern(`\b([MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,40})`),
		},
		{
			keywords: []string{"/webhooks/"}, report: hideIf(hasRandomPart),
			pattern: lazyPattern(`/api(?:/v\d{1,2})?/webhooks/\d{16,20}/([\w-]{40,100})`),
		},
	}
}

// hasRandomPart tells a key from a long name with the same start, such as secret_key_rotation_interval_2.
func hasRandomPart(key string) bool {
	const minRandomBytes = 10
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return strings.ContainsRune("_-.", r) }) {
		m := mixOf(part)
		isMixed := m.digits > 1 && m.letters() > 1 || m.upper*3 >= len(part) && m.lower*4 >= len(part)
		if len(part) >= minRandomBytes && isMixed {
			return true
		}
	}
	return false
}
