// Package secrets finds credentials in text and masks them.
//
// A mask hides one literal token, never shell syntax, a path or a host: whoever writes the text must
// not be able to hide a command by dressing it as a secret. So a credential can be found and still
// be shown in part, as when a password holds a space or a semicolon. Only where a value is sure to be
// read as one literal, as in a program's own quoted argument, does a mask cover such symbols.
package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// minKnownBytes keeps a short token from masking ordinary words.
	minKnownBytes = 8
	// maxSecretBytes is the longest secret that is sure to be seen whole. A PEM file of a
	// 16,384-bit RSA key has about 12,700 bytes.
	maxSecretBytes = 16 << 10
)

// Scanner holds the rules. It is safe for concurrent use and keeps nothing of what it scans,
// but for what a [Masker] has it learn.
type Scanner struct {
	known    []string
	rules    []*rule
	keywords map[[2]byte][]keyword // By their first two bytes.
	starts   [256][256]bool        // Which pairs keywords has; spares a map look-up at each byte.

	learning sync.Mutex
	learned  atomic.Pointer[[]string] // Oldest first.
}

type keyword struct {
	word string
	rule int
}

// NewScanner returns a scanner for gitleaks' default rules, the general shapes of a credential and
// the known strings. Known strings under 8 bytes are ignored.
func NewScanner(known ...string) (*Scanner, error) {
	rules, err := gitleaksRules()
	if err != nil {
		return nil, fmt.Errorf("load the rules for secrets: %w", err)
	}
	rules = slices.Concat(rules, prefixedRules(), shapeRules(), []*rule{insertRule(), manifestRule()})
	s := &Scanner{rules: rules, keywords: map[[2]byte][]keyword{}}
	for i, r := range s.rules {
		for _, word := range r.keywords {
			if len(word) < 2 {
				return nil, fmt.Errorf("load the rules for secrets: keyword %q is too short", word)
			}
			pair := [2]byte{word[0], word[1]}
			s.keywords[pair] = append(s.keywords[pair], keyword{word, i})
			s.starts[pair[0]][pair[1]] = true
		}
	}
	for _, k := range known {
		if k = strings.TrimSpace(k); len(k) >= minKnownBytes {
			s.known = append(s.known, k)
		}
	}
	return s, nil
}

// span is text[start:end].
type span struct{ start, end int }

// scan is one pass over one text.
type scan struct {
	text  string
	lower string // text with ASCII letters in lower case, so that offsets agree.
	found bool   // True even when nothing of the credential may be hidden.
	masks []span // Once the scan is done: in order, and none overlaps.

	leaves []leaf // The strings that the text is made of.
	// See [Masker.MaskCall]. They may be nil.
	decides, targets func(string) bool

	candidates    int // Matches of gitleaks' rules so far.
	contextChecks int
	entriesEnd    int // How far the values of Secrets have been read.
}

func (s *Scanner) scan(text string) *scan {
	return s.scanFlat(flat{text: text, leaves: []leaf{{text: span{0, len(text)}}}}, nil, nil)
}

func (s *Scanner) scanFlat(doc flat, decides, targets func(string) bool) *scan {
	sc := &scan{text: doc.text, lower: lowerASCII(doc.text), leaves: doc.leaves, decides: decides, targets: targets}
	for _, k := range s.known {
		sc.findKnown(k)
	}
	for _, value := range s.learnedValues() {
		sc.findLearned(value)
	}
	for i, windows := range s.windows(sc.lower) {
		for _, w := range windows {
			s.rules[i].find(sc, w)
		}
	}
	sc.findNamed()
	sc.findCommands()
	for _, argv := range doc.argvs {
		sc.findInArgv(argv)
	}
	sc.findPrivateKeys()
	sc.mergeMasks()
	sc.findByLooks()
	sc.mergeMasks()
	return sc
}

func (sc *scan) mergeMasks() {
	slices.SortFunc(sc.masks, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, m := range sc.masks {
		merged = join(merged, m)
	}
	sc.masks = merged
}

// windows returns, by rule, the stretches of text near its keywords. Only those are searched, and a
// rule is compiled only once a keyword of its own appears.
func (s *Scanner) windows(lower string) map[int][]span {
	windows := map[int][]span{}
	for i := 0; i+1 < len(lower); i++ {
		if !s.starts[lower[i]][lower[i+1]] {
			continue
		}
		for _, k := range s.keywords[[2]byte{lower[i], lower[i+1]}] {
			if strings.HasPrefix(lower[i:], k.word) {
				p := s.rules[k.rule].pattern()
				windows[k.rule] = join(windows[k.rule], span{max(0, i-p.before), min(len(lower), i+p.after)})
			}
		}
	}
	return windows
}

// findKnown masks a known string whole, whatever it holds: the operator chose it, not the agent.
func (sc *scan) findKnown(known string) {
	for at := range occurrences(sc.text, known) {
		sc.found = true
		sc.masks = append(sc.masks, span{at, at + len(known)})
	}
}

// join adds next, which starts no earlier than any of spans, merging it with the last if they touch.
func join(spans []span, next span) []span {
	if n := len(spans); n > 0 && next.start <= spans[n-1].end {
		spans[n-1].end = max(spans[n-1].end, next.end)
		return spans
	}
	return append(spans, next)
}
