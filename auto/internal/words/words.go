// Package words splits the names of tools and arguments into words, and knows which are verbs.
package words

import (
	"strings"
	"unicode"
)

// Split returns the lower-case words of a name such as delete_file, deleteFile or HTTPPost.
func Split(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// OfTool returns the words of a tool's own name, without its server's.
func OfTool(tool string) []string { return Split(tool[strings.LastIndexByte(tool, '.')+1:]) }

// Set returns the words of a list that is separated by spaces.
func Set(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var mainBranches = Set("main master trunk develop production")

// IsMainBranch reports whether a branch has a name that projects give to the one that all others join.
func IsMainBranch(name string) bool { return mainBranches[name] }
