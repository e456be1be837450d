// Package lazy puts off work that would otherwise be done at start-up. A hook starts nod for every
// tool call, and needs almost none of it.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp compiles expr on first use. In a test it does so at once, so that a faulty one cannot hide.
func Regexp(expr string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
