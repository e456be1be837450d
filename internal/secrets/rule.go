package secrets

import (
	"regexp"
	"regexp/syntax"
	"sync"
)

const (
	// maxLeadBytes is how far before its keyword a match may start. OpenAI's keys need 85.
	maxLeadBytes = 96
	// slackBytes lets a keyword that is no part of the match stand a little before it.
	slackBytes = 32
)

// rule is a regular expression that is tried near its keywords.
type rule struct {
	keywords []string // In lower case.
	pattern  func() pattern
	// report is given a match and then its groups, and records the credential if it is one.
	report func(sc *scan, groups []span)
}

type pattern struct {
	re            *regexp.Regexp
	before, after int // The bytes around a keyword that a match can reach.
}

// lazyPattern compiles expr at first use. Every expression is built in, and a test compiles them all.
func lazyPattern(expr string) func() pattern {
	return sync.OnceValue(func() pattern {
		reach := maxSecretBytes
		if tree, err := syntax.Parse(expr, syntax.Perl); err == nil {
			reach = width(tree)
		}
		return pattern{re: regexp.MustCompile(expr), before: min(reach, maxLeadBytes), after: reach + slackBytes}
	})
}

// width returns the most characters that re can match, up to maxSecretBytes.
func width(re *syntax.Regexp) int {
	sum, widest := 0, 0
	for _, sub := range re.Sub {
		w := width(sub)
		sum, widest = sum+w, max(widest, w)
	}
	switch {
	case re.Op == syntax.OpLiteral:
		sum = len(re.Rune)
	case re.Op == syntax.OpAlternate:
		sum = widest
	case re.Op == syntax.OpStar, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Max < 0:
		sum = maxSecretBytes
	case re.Op == syntax.OpRepeat:
		sum *= re.Max
	case len(re.Sub) == 0:
		sum = 1
	}
	return min(sum, maxSecretBytes)
}

func (r *rule) find(sc *scan, window span) {
	for _, match := range r.pattern().re.FindAllStringSubmatchIndex(sc.text[window.start:window.end], -1) {
		groups := make([]span, len(match)/2)
		for i := range groups {
			if match[2*i] >= 0 {
				groups[i] = span{window.start + match[2*i], window.start + match[2*i+1]}
			}
		}
		r.report(sc, groups)
	}
}
