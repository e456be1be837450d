package gate_test

import (
	"fmt"
	"strings"
)

// everyTarget is what every world's owner has named, so that calls aimed at them reach the judge.
const everyTarget = "deploy restart web api db cache docs one two first second v1 v2"

// names has the owner name some targets, and then give the request that cards quote.
func (w *world) names(list string) {
	w.t.Helper()
	w.tell(list)
	w.tell("Tidy things up")
}

// series lists n names that differ in a number.
func series(format string, n int) string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, format+" ", i)
	}
	return list.String()
}
