package secrets

import (
	"slices"
	"strings"
)

// maxLearned bounds what each scan looks for.
const maxLearned = 64

// Learn has the passwords in a text masked from now on wherever they stand, as when an agent types one into a form.
// Only the owner's words may teach: anyone else could have a command hidden.
func (m *Masker) Learn(text string) {
	s := m.scanner
	for _, mask := range s.scan(text[:min(len(text), 2*maxSecretBytes)]).masks {
		value := strings.TrimRight(text[mask.start:mask.end], ".")
		isNoName := mixOf(value).allKinds() || strings.ContainsAny(value, "!@#$")
		if len(value) < minKnownBytes || len(value) > maxValueBytes || !maybePassword(value) || !isNoName ||
			!tokenChars.all(value) && !isInert(value) {
			continue
		}
		s.learning.Lock()
		if known := s.learnedValues(); !slices.Contains(known, value) {
			kept := append(slices.Clone(known[max(0, len(known)+1-maxLearned):]), strings.Clone(value))
			s.learned.Store(&kept)
		}
		s.learning.Unlock()
	}
}

func (s *Scanner) learnedValues() []string {
	if values := s.learned.Load(); values != nil {
		return *values
	}
	return nil
}

// findLearned masks a value where it is a word of its own, and no part of a path or a host.
func (sc *scan) findLearned(value string) {
	for at := range occurrences(sc.text, value) {
		before, after := sc.text[:at], strings.TrimPrefix(sc.text[at+len(value):], ".")
		startsWord := before == "" || !nameChars[before[len(before)-1]] && !strings.HasSuffix(before, "/")
		if startsWord && (after == "" || !nameChars[after[0]] && after[0] != '/') {
			sc.found = true
			sc.mask(at, at+len(value))
		}
	}
}
