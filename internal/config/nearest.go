package config

import (
	"fmt"
	"strings"

	"nod/internal/lazy"
)

// keyLike matches what is safe to repeat in an error: a misplaced secret can turn up as a key.
var keyLike = lazy.Regexp(`^[\pL_][\pL_. -]{0,47}\d{0,2}$`)

// unknown describes a key that is not among the known ones.
func unknown(noun, key string, known []string) string {
	if keyLike().MatchString(key) {
		noun += fmt.Sprintf(" %q", key)
	}
	best, _ := nearest(key, known)
	return fmt.Sprintf("unknown %s; the nearest known one is %q", noun, best)
}

// nearest returns the known key that is fewest edits from key, whatever its case and separators.
// A key that was indented wrongly counts as one edit from its right place.
func nearest(key string, known []string) (best string, edits int) {
	edits = -1
	for _, candidate := range known {
		d := distance(fold(key), fold(candidate))
		if d > 1 && lastPart(key) == lastPart(candidate) && lastPart(key) != "url" {
			d = 1
		}
		if edits < 0 || d < edits {
			best, edits = candidate, d
		}
	}
	return best, edits
}

func lastPart(key string) string {
	return key[strings.LastIndex(key, ".")+1:]
}

func fold(key string) []rune {
	return []rune(strings.NewReplacer("_", ".", "-", ".", " ", ".").Replace(strings.ToLower(key)))
}

// distance is the Levenshtein distance.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
