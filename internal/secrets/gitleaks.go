package secrets

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// gitleaksFile is config/gitleaks.toml of gitleaks 8.30.1, unchanged; its licence lies beside it. To update
// it, copy the file of a newer release. The Go package that holds it would link a settings library, a
// logger and a WebAssembly runtime, and start them in every process.
//
//go:embed gitleaks/gitleaks.toml
var gitleaksFile []byte

type leakFile struct {
	Allowlist allowlist
	Rules     []*leakRule
}

type leakRule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []*allowlist

	byName bool // It knows a secret by the name before it, not by its own shape.
}

type allowlist struct {
	Condition, RegexTarget string
	Regexes, Stopwords     []string

	once     sync.Once
	compiled []*regexp.Regexp
}

// namePrefix opens every rule that goes by a name. It changes no secret that the rule finds and
// makes the search many times slower.
const namePrefix = `[\w.-]{0,50}?`

// maxAllowlistChecks bounds the slowest step of a scan. Past it, every match counts as a secret.
const maxAllowlistChecks = 1000

func gitleaksRules() ([]*rule, error) {
	var file leakFile
	if err := toml.Unmarshal(gitleaksFile, &file); err != nil {
		return nil, fmt.Errorf("parse gitleaks' rules: %w", err)
	}
	var rules []*rule
	for _, r := range file.Rules {
		// Text has no file name for a rule to match. The three named rules match across shell
		// syntax, so this package has its own for those shapes.
		if r.Path != "" || slices.Contains([]string{"curl-auth-header", "curl-auth-user", "private-key"}, r.ID) {
			continue
		}
		r.byName = strings.Contains(r.Regex, namePrefix)
		r.Allowlists = append(r.Allowlists, &file.Allowlist)
		for i, word := range r.Keywords {
			r.Keywords[i] = strings.ToLower(word)
		}
		rules = append(rules, &rule{
			keywords: r.Keywords,
			pattern:  lazyPattern(r.expression()),
			report:   r.report,
		})
	}
	return rules, nil
}

// anyEdge lets a key stand in a sentence or an id. Gitleaks expects the quotes and blanks of a source file.
var anyEdge = strings.NewReplacer(`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[^A-Za-z0-9(]|$)`, `\b(`, `(?:\b|_)(`)

// looseRules would match names in code, commits and base64 with any edge.
const looseRules = "sourcegraph-access-token square-access-token vault-service-token"

func (r *leakRule) expression() string {
	if r.byName || listed(looseRules, r.ID) {
		return strings.ReplaceAll(r.Regex, namePrefix, "")
	}
	return anyEdge.Replace(r.Regex)
}

func (r *leakRule) report(sc *scan, groups []span) {
	match, at := groups[0], r.secret(groups)
	secret := sc.text[at.start:at.end]
	if r.byName {
		match.start = nameChars.start(sc.text, match.start)
	}
	endsName := !r.byName && strings.HasSuffix(sc.text[:at.start], "_") && mixOf(secret).digits+mixOf(secret).upper == 0
	if entropy(secret) <= r.Entropy || endsName {
		return
	}
	if r.ID == "generic-api-key" && !plausibleKey(sc.text[match.start:at.start], secret) {
		return
	}
	sc.candidates++
	allows := func(a *allowlist) bool { return a.allows(sc.text[match.start:match.end], secret) }
	if sc.candidates <= maxAllowlistChecks && slices.ContainsFunc(r.Allowlists, allows) {
		return
	}
	sc.found = true
	random := opaque(secret) || len(secret) >= 32 && mixOf(secret).allKinds()
	if r.byName && !random && startsCommand(sc.text[match.start:at.start]) {
		return
	}
	// Some rules match only the start of a token.
	at.end = tailChars.end(sc.text[:min(len(sc.text), at.end+maxValueBytes)], at.end)
	for at.start < at.end {
		end := tokenChars.end(sc.text[:at.end], at.start)
		sc.hide(span{at.start, end})
		at.start = end + 1
	}
}

// secret picks the group that is the secret, as gitleaks does.
func (r *leakRule) secret(groups []span) span {
	if r.ID == "microsoft-teams-webhook" || r.ID == "jwt-base64" {
		return groups[0] // Their groups are fragments.
	}
	for _, g := range groups[max(1, r.SecretGroup):] {
		if g.end > g.start {
			return g
		}
	}
	return groups[0]
}

func (a *allowlist) allows(match, secret string) bool {
	// Like "gitleaks:allow", a list that looks at the line would let the writer switch a rule off.
	// The lists that join conditions also need a file name.
	if a.RegexTarget == "line" || a.Condition == "AND" {
		return false
	}
	lower := lowerASCII(secret)
	if slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(lower, word) }) {
		return true
	}
	a.once.Do(func() {
		for _, expr := range a.Regexes {
			a.compiled = append(a.compiled, regexp.MustCompile(expr))
		}
	})
	target := secret
	if a.RegexTarget == "match" {
		target = match
	}
	return slices.ContainsFunc(a.compiled, func(re *regexp.Regexp) bool { return re.MatchString(target) })
}

// plausibleKey narrows gitleaks' generic rule, which takes any varied text after "key", "api" or
// "token". In a tool's arguments that is mostly an id, a cursor or a hash. lead runs from the name
// to the value.
func plausibleKey(lead, value string) bool {
	name := lead[:nameChars.end(lead, 0)]
	kind, m := kindOf(name), mixOf(value)
	between := mixOf(lead[len(name):]) // Such as the version in a line of go.sum.
	switch {
	case between.digits > 0, kind == harmless, isSelector(value), isKeyIdentifier(value),
		strings.Contains(lead, ",") && !opaque(value):
		return false
	case kind != unnamed:
		return true
	case isUUID(value), m.upper == 0 && (len(value) == 40 || len(value) == 64):
		return false
	case name == strings.ToUpper(name) && strings.Contains(name, "_"):
		return opaque(value)
	}
	return m.allKinds() && len(value) >= 20 && !strings.Contains(value, ".")
}

func isUUID(value string) bool {
	return len(value) == 36 && value[8] == '-' && value[13] == '-' && value[18] == '-' && value[23] == '-'
}
