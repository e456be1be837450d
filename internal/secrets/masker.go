package secrets

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	hashBytes = 16
	tagBytes  = 3
)

// Masker masks and hashes under one key. It is safe for concurrent use.
type Masker struct {
	scanner *Scanner
	macs    sync.Pool // Of hash.Hash. Keying one costs more than hashing a short text.
}

// Keyed returns a masker whose tags and hashes tell nothing about a secret without the key.
func (s *Scanner) Keyed(key []byte) *Masker {
	key = bytes.Clone(key)
	return &Masker{scanner: s, macs: sync.Pool{New: func() any { return hmac.New(sha256.New, key) }}}
}

// Hash returns a keyed 128-bit hash of text, as 22 URL-safe characters.
func (m *Masker) Hash(text string) string {
	return base64.RawURLEncoding.EncodeToString(m.sum("hash:", text)[:hashBytes])
}

// sum keeps its purposes apart, so that a tag on a card is no part of any hash.
func (m *Masker) sum(purpose, text string) []byte {
	mac := m.macs.Get().(hash.Hash)
	defer m.macs.Put(mac)
	mac.Reset()
	mac.Write([]byte(purpose + text))
	return mac.Sum(nil)
}

// Mask replaces each secret with a tag such as [masked:1a2b3c], which differs when the secret does.
func (m *Masker) Mask(text string) string {
	return m.render(text, span{0, len(text)}, m.scanner.scan(text).masks)
}

// render returns a part of text, with a tag for each mask that reaches into it.
func (m *Masker) render(text string, part span, masks []span) string {
	var b strings.Builder
	at := part.start
	for _, mask := range masks {
		if max(mask.start, part.start) < min(mask.end, part.end) {
			b.WriteString(text[at:max(at, mask.start)])
			b.WriteString("[masked:" + hex.EncodeToString(m.sum("tag:", text[mask.start:mask.end])[:tagBytes]) + "]")
			at = min(mask.end, part.end)
		}
	}
	b.WriteString(text[at:part.end])
	return b.String()
}

// Ends masks the first and the last runes of a text of any size, and counts the runes between them.
// A text of at most twice that many runes is returned whole, as head. A secret that lies across a
// cut is masked, though only the text near the cuts is scanned.
func (m *Masker) Ends(text string, runes int) (head, tail string, omitted int) {
	runes = max(runes, 0)
	total := utf8.RuneCountInString(text)
	if total-runes <= runes {
		return m.Mask(text), "", 0
	}
	headEnd, tailStart := 0, len(text)
	for range runes {
		_, first := utf8.DecodeRuneInString(text[headEnd:])
		_, last := utf8.DecodeLastRuneInString(text[:tailStart])
		headEnd, tailStart = headEnd+first, tailStart-last
	}
	return m.maskPart(text, span{0, headEnd}), m.maskPart(text, span{tailStart, len(text)}), total - 2*runes
}

func (m *Masker) maskPart(text string, part span) string {
	from := max(0, part.start-maxSecretBytes)
	window := text[from:min(len(text), part.end+maxSecretBytes)]
	return m.render(window, span{part.start - from, part.end - from}, m.scanner.scan(window).masks)
}
