package secrets

import (
	"iter"
	"math"
	"strings"
)

// charset is a set of ASCII bytes.
type charset [256]bool

func alnumAnd(extra string) *charset {
	var set charset
	for c := range byte(128) {
		set[c] = isUpper(c) || isLower(c) || isDigit(c) || strings.IndexByte(extra, c) >= 0
	}
	return &set
}

var (
	// tokenChars are what a mask may cover anywhere. Inside a word, none means anything to a shell.
	tokenChars  = alnumAnd("_-.+/=~%@!#^:")
	nameChars   = alnumAnd("_-.")
	wordChars   = alnumAnd("_-")
	tailChars   = alnumAnd("_-+=")
	labelChars  = alnumAnd("-")
	base64Chars = alnumAnd("+/")
)

// end returns where the run of the set's bytes that starts at text[from] ends.
func (set *charset) end(text string, from int) int {
	for from < len(text) && set[text[from]] {
		from++
	}
	return from
}

// start returns where the run that ends before text[to] starts, looking back at most maxNameBytes.
func (set *charset) start(text string, to int) int {
	for stop := max(0, to-maxNameBytes); to > stop && set[text[to-1]]; {
		to--
	}
	return to
}

func (set *charset) all(text string) bool { return set.end(text, 0) == len(text) }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// mix counts the kinds of bytes in a text.
type mix struct{ upper, lower, digits int }

func mixOf(text string) mix {
	var m mix
	for i := range len(text) {
		switch c := text[i]; {
		case isUpper(c):
			m.upper++
		case isLower(c):
			m.lower++
		case isDigit(c):
			m.digits++
		}
	}
	return m
}

func (m mix) letters() int   { return m.upper + m.lower }
func (m mix) allKinds() bool { return m.upper > 0 && m.lower > 0 && m.digits > 0 }

func lowerASCII(text string) string {
	b := []byte(text)
	for i, c := range b {
		if isUpper(c) {
			b[i] = c - 'A' + 'a'
		}
	}
	return string(b)
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) float64 {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	var bits float64
	for _, n := range &counts {
		if n > 0 {
			p := float64(n) / float64(len(text))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

// occurrences yields the offsets at which word starts in text, without overlaps.
func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(word) {
			i := strings.Index(text[at:], word)
			if at += i; i < 0 || !yield(at) {
				return
			}
		}
	}
}

func hasPrefix(text string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(text, p) {
			return true
		}
	}
	return false
}

func hasSuffix(text string, suffixes ...string) bool {
	for _, s := range suffixes {
		if strings.HasSuffix(text, s) {
			return true
		}
	}
	return false
}
