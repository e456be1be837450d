package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxCallsNamed = 5

// ranCalls are the calls of a turn that ran with no card. One line tells of them all.
type ranCalls struct {
	Named  []ranCall      `json:"named,omitempty"`
	Others map[string]int `json:"others,omitempty"` // How often each tool ran after those.
}

type ranCall struct {
	Shown   string   `json:"shown"`             // Masked.
	Remarks []string `json:"remarks,omitempty"` // In nod's words.
}

// add keeps a call. tool is masked.
func (r *ranCalls) add(tool string, c ranCall) {
	if len(r.Named) < maxCallsNamed {
		r.Named = append(r.Named, c)
		return
	}
	if r.Others == nil {
		r.Others = map[string]int{}
	}
	r.Others[tool]++
}

func (c ranCall) format() string {
	if len(c.Remarks) == 0 {
		return "%s"
	}
	return "%s (" + strings.Join(c.Remarks, "; ") + ")"
}

func (r ranCalls) line() post {
	var formats, quoted []string
	for _, c := range r.Named {
		formats, quoted = append(formats, c.format()), append(quoted, c.Shown)
	}
	for _, tool := range slices.Sorted(maps.Keys(r.Others)) {
		formats, quoted = append(formats, fmt.Sprintf("%d more of %%s", r.Others[tool])), append(quoted, tool)
	}
	return aside("Ran "+strings.Join(formats, ", ")+". Send %s for details.", append(quoted, "why")...)
}

// tellRan tells of the calls that the turn has run by itself. It is called however the turn ends.
func (r *record) tellRan() {
	if r.Turn != nil && len(r.Turn.Ran.Named) > 0 {
		r.tell(r.Turn.Ran.line())
		r.Turn.Ran = ranCalls{}
	}
}
