package auto

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"nod/auto/action"
	"nod/auto/internal/act"
	"nod/auto/judge"
)

const (
	maxScanBytes        = 256 << 10
	maxJudgeBytes       = 32 << 10 // Of a call's arguments and links, which are never cut for the judge.
	maxToolBytes        = 256
	maxLinkBytes        = 64 << 10
	maxDescriptionBytes = 1500
)

// Inspection is all that code can tell about a call without its session's state.
// It is safe for concurrent use. Store its Profile and Args, and nothing else of it.
type Inspection struct {
	Profile Profile
	Args    json.RawMessage // Canonical and masked; nil when the call is too large to scan.

	rules rulings
	// barred says why no rule, grant or judge may run the call, if that is so.
	barred string
	// lineBarred is true when a shell line is not plain enough for rules and session grants.
	lineBarred bool
	read       bool
	parts      []part

	money, changes, inside bool
	subagent               bool // The subagent guard applies.
	ordinary               bool // The tool is edit, write or shell.
	offer                  *Grant
	intent                 intent
	items                  map[string]string // For each of the profile's shapes, the value that it leaves out.

	evidence    judge.Evidence // The part that does not come from the history.
	yesAt, noAt float64
}

// part is what is kept of a step.
type part struct {
	read, allowed bool
	need          *need // Nil when no session grant may cover it.
}

// Inspect parses, scans and hashes a call. An error means that the request is bad, and its text
// is fit for the caller.
func (p Policy) Inspect(c Call, workspace string, s Secrets) (*Inspection, error) {
	if err := validate(c); err != nil {
		return nil, err
	}
	call, err := parse(c, workspace)
	if err != nil {
		return nil, err
	}
	if call.ambiguous {
		return nil, errors.New("links give one path two different real paths")
	}
	canonical := encode(call.args)
	in := &Inspection{
		Profile:  Profile{Hash: fingerprint(c.Tool, call.cwd, canonical, s), Tool: s.Mask(c.Tool)},
		rules:    p.rulings(call),
		subagent: c.Subagent && !p.AssessSubagents,
		ordinary: c.Tool == toolEdit || c.Tool == toolWrite || c.Tool == toolShell,
	}
	in.yesAt, in.noAt = p.thresholds()
	if len(canonical) > maxScanBytes {
		in.barred = whyTooLargeToScan
		in.Profile.facts = profiler{call, s, in}.unexamined()
		return in, nil
	}
	in.Args, in.Profile.Masked = s.MaskJSON(canonical)
	in.Profile.Masked = in.Profile.Masked || in.Profile.Tool != c.Tool
	in.evidence = p.callEvidence(call, in, workspace, s)
	in.evidence.Reading, _ = action.Read(c, action.Places{Workspace: workspace}) // With none, the literal judge says no.
	p.examine(call, in, s)
	return in, nil
}

func validate(c Call) error {
	linkBytes := 0
	for from, to := range c.Links {
		linkBytes += len(from) + len(to)
		if from == "" || to == "" {
			return errors.New("links has an empty path")
		}
	}
	switch {
	case c.Tool == "":
		return errors.New("tool is missing")
	case len(c.Tool) > maxToolBytes:
		return fmt.Errorf("tool is longer than %d bytes", maxToolBytes)
	case !utf8.ValidString(c.Tool) || strings.ContainsFunc(c.Tool, unicode.IsControl) || c.Tool != strings.TrimSpace(c.Tool):
		return errors.New("tool has a control character, invalid UTF-8, or a space at one end")
	case len(c.Cwd) > maxPathBytes:
		return fmt.Errorf("cwd is longer than %d bytes", maxPathBytes)
	case len(c.Links) > maxLinks || linkBytes > maxLinkBytes:
		return fmt.Errorf("links has more than %d entries or %d KiB", maxLinks, maxLinkBytes>>10)
	}
	return nil
}

func (p Policy) thresholds() (yesAt, noAt float64) {
	if 0 <= p.NoAt && p.NoAt < p.YesAt && p.YesAt <= 1 {
		return p.YesAt, p.NoAt
	}
	return 0.8, 0.2
}

func (p Policy) callEvidence(call *parsed, in *Inspection, workspace string, s Secrets) judge.Evidence {
	mask := func(text string) string {
		if text == "" {
			return ""
		}
		return s.Mask(text)
	}
	// The scan goes well past what is kept, so that the cut cannot leave half a secret unmasked.
	description := head(mask(head(call.Description, 8*maxDescriptionBytes)), maxDescriptionBytes)
	e := judge.Evidence{
		Guidance:  mask(strings.TrimSpace(p.Guidance)),
		Workspace: mask(workspace),
		Call:      judge.Call{Tool: in.Profile.Tool, Description: description, Args: in.Args, Subagent: call.Subagent},
	}
	if call.cwd != call.root {
		e.Call.Cwd = mask(call.cwd)
	}
	if len(call.Links) > 0 {
		e.Call.Links, _ = s.MaskJSON(encode(call.Links))
	}
	return e
}

// examine runs the guards that need only the call.
func (p Policy) examine(call *parsed, in *Inspection, s Secrets) {
	all := argLeaves(call.Tool, call.args)
	steps := []step{call.toolStep(all)}
	whole := steps // With what lies outside the steps.
	if call.Tool == toolShell {
		var rest step
		dirs := call.lineDirs()
		steps, rest = call.lineSteps(dirs)
		whole = slices.Concat(steps, whole, []step{rest})
		if in.lineBarred = !call.line.Plain; len(in.Args) <= maxJudgeBytes { // A longer line asks anyway.
			in.intent = call.lineIntent(dirs)
		}
	} else {
		in.intent = call.toolIntent(all)
	}
	in.changes = in.intent.effect > act.Looks
	in.money = call.movesMoney(all)
	in.inside = call.workspace != "" && !call.extra && !call.line.Opaque && !slices.ContainsFunc(whole, func(s step) bool {
		return !call.inside(s.dirs...) || !call.allInside(s.paths)
	})
	switch why := p.touches(whole); {
	case in.Profile.Masked:
		in.barred = whyCredential
	case call.keepsToItself():
	case why != "":
		in.barred = why
	case p.addressed(call.addressTexts(all)):
		in.barred = whyProtected
	case call.unreadable || call.overworked():
		in.barred = whyUnreadable
	}
	in.read = in.barred == "" && in.provesRead(call, steps, all)

	pr := profiler{call, s, in}
	in.Profile.facts = pr.facts(steps, whole)
	for _, st := range steps {
		in.parts = append(in.parts, part{read: st.read, allowed: in.rules.covers(st), need: pr.need(st)})
	}
	in.offer = pr.offer()
}

// keepsToItself believes OwnState, but never of a fixed tool that reaches files or the network.
func (p *parsed) keepsToItself() bool {
	_, fixed := fixedTools[fold(p.Tool)]
	return p.OwnState && (!fixed || p.Tool == "task" || p.Tool == "skill")
}

func (in *Inspection) provesRead(call *parsed, steps []step, all []leaf) bool {
	if call.keepsToItself() {
		return true
	}
	switch call.Tool {
	case toolRead, toolSearch:
		return in.inside
	case toolShell:
		return in.inside && call.line.Inert && !slices.ContainsFunc(steps, func(s step) bool { return !s.read })
	}
	_, fixed := fixedTools[fold(call.Tool)]
	return call.ReadOnly && !fixed && in.evidence.Guidance == "" && !in.money && !in.changes && !slices.ContainsFunc(all, leaf.isURL)
}

// addressTexts returns the parts of a call that could name a server.
func (p *parsed) addressTexts(all []leaf) (texts []string) {
	for _, l := range all {
		if !l.isProse() {
			texts = append(texts, l.text)
		}
	}
	if command, ok := p.args["command"].(string); ok && p.Tool == toolShell {
		texts = append(texts, command)
	}
	for _, c := range p.line.All() {
		for _, w := range c.Words {
			texts = append(texts, w.Text)
		}
	}
	return texts
}
