package auto

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/judge"
	"nod/auto/origin"
	"nod/internal/lazy"
)

const (
	maxScanBytes        = action.MaxScanBytes
	maxJudgeBytes       = 32 << 10 // Of a call's arguments and links, which are never cut for the judge.
	maxDescriptionBytes = 1500
)

var maskTag = lazy.Regexp(`\[masked:[0-9a-f]{6}\]`)

// HasMask reports whether arguments hold what stands for a secret in words that nod passes on to an agent.
func HasMask(args []byte) bool { return maskTag().Match(args) }

// Reading is all that code can tell about a call without its session's state.
// It is safe for concurrent use. Store its Profile and MaskedArgs, and nothing else of it.
type Reading struct {
	*action.Reading
	Profile    Profile
	MaskedArgs json.RawMessage // Canonical and masked; nil when the call is too large to scan.

	secrets Secrets
	rulings rulings
	// bar is why no rule, grant or judge may run the call, if that is so.
	bar Finding
}

// Read parses, scans and hashes a call. An error means that the request is bad, and its text is fit for the caller.
func (p *Policy) Read(c Call, places action.Places, s Secrets) (*Reading, error) {
	read, err := action.Read(c, places)
	if err != nil {
		return nil, err
	}
	r := &Reading{Reading: read, secrets: s, rulings: p.rulings(read)}
	r.Profile = Profile{Hash: fingerprint(c.Tool, read.Cwd, read.Canonical, s), Tool: s.Mask(c.Tool)}
	if len(read.Canonical) <= maxScanBytes {
		r.MaskedArgs, r.Profile.Masked = s.MaskCall(c.Tool, read.Canonical, decidingWords(read), targetWords(read))
		r.Profile.Masked = r.Profile.Masked || r.Profile.Tool != c.Tool
	}
	r.bar = p.barFor(r)
	r.Profile.Read = p.provesRead(r)
	if !r.Profile.Read || len(p.rules) > 0 { // A read that no rule can stop is never denied, nor taken back.
		r.describe()
	}
	return r, nil
}

func (p *Policy) barFor(r *Reading) Finding {
	switch {
	case r.MaskedArgs == nil:
		return Finding{Kind: TooLargeToScan}
	case r.Profile.Masked:
		return Finding{Kind: HoldsCredential}
	case r.OwnState:
		return Finding{}
	}
	if finding := p.own.touchedBy(r.Reading); finding.Kind != "" {
		return r.masked(finding)
	}
	switch {
	case slices.ContainsFunc(r.Actions, func(a action.Action) bool { return a.ShowsSecret }) && !r.isAllowedSecretTool():
		return Finding{Kind: ShowsSecret}
	case r.Unreadable:
		return Finding{Kind: Unreadable}
	case r.Call.Unchecked:
		return Finding{Kind: TooManyLinks}
	case HasMask(r.Canonical) && slices.ContainsFunc(r.Actions, isNoRead):
		return Finding{Kind: HoldsMask}
	}
	return Finding{}
}

// isAllowedSecretTool reports whether an allow rule names a tool whose own name says that it returns a secret.
func (r *Reading) isAllowedSecretTool() bool {
	if r.isFixedTool() || !slices.ContainsFunc(r.rulings, func(rule ruling) bool { return rule.Action == actionAllow }) {
		return false
	}
	return withoutArguments(r.Call.Tool).ShowsSecret
}

// withoutArguments returns what a tool's name alone says that it does, or nothing if the name is bad.
func withoutArguments(tool string) action.Action {
	bare, err := action.Read(Call{Tool: tool}, action.Places{})
	if err != nil {
		return action.Action{}
	}
	return bare.Actions[0]
}

func isNoRead(a action.Action) bool { return a.Effect != action.Reads }

// provesRead reports whether the whole call is a provable read.
func (p *Policy) provesRead(r *Reading) bool {
	return r.bar.Kind == "" && !slices.ContainsFunc(r.Actions, func(a action.Action) bool { return !p.isRead(r, a) })
}

// isRead leaves a server's tool to the judge where there is guidance, which may be about what it reads.
func (p *Policy) isRead(r *Reading, a action.Action) bool {
	return a.ProvesRead() && (r.OwnState || r.isFixedTool() || strings.TrimSpace(p.Guidance) == "")
}

// IsPlainRead reports whether the call is a provable read that meets no rule, and so gets no card.
func (r *Reading) IsPlainRead() bool { return r.Profile.Read && len(r.rulings) == 0 }

func (r *Reading) isFixedTool() bool { return action.ArgumentsOf(r.Call.Tool) != nil }

// Show returns a part of the call as it may be stored or shown: masked and short. Where the call
// holds a credential, a part that was not found whole in the masked call may be one, and is left out.
func (r *Reading) Show(text string, limitBytes int) string {
	if r.MaskedArgs == nil || r.Profile.Masked && !r.showsWhole(text) {
		return ""
	}
	return clip(r.secrets.Mask(text), limitBytes)
}

func (r *Reading) showsWhole(text string) bool {
	return !slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		spelled := encode(word)
		spelled = spelled[1 : len(spelled)-1]
		shown := strings.Count(string(r.MaskedArgs), string(spelled))
		return word != r.Profile.Tool && (shown == 0 || shown < strings.Count(string(r.Canonical), string(spelled)))
	})
}

func (r *Reading) masked(f Finding) Finding {
	f.Value = r.Show(f.Value, maxValueBytes)
	if f.Trace != nil { // Only a call that holds no credential is traced, and evidence is stored masked.
		trace := *f.Trace
		trace.Value, f.Trace = r.secrets.Mask(trace.Value), &trace
	}
	return f
}

// Outline is what later calls need to know of this one, for the session's evidence.
func (r *Reading) Outline() *origin.Outline {
	if r.MaskedArgs == nil || r.Profile.Masked { // A part of the call, taken alone, may not be known for a secret.
		return origin.NewOutline(r.Reading, r.maskPart)
	}
	return origin.NewOutline(r.Reading, r.secrets.Mask)
}

// maskPart keeps the paths of a call whose other texts cannot be vouched for.
func (r *Reading) maskPart(text string) string {
	isItsPath := func(t action.Target) bool { return t.Role == action.Path && t.Path == text }
	if r.Call.Tool != action.ToolShell && r.isFixedTool() && slices.ContainsFunc(r.Actions[0].Targets, isItsPath) {
		return r.secrets.Mask(text)
	}
	if r.MaskedArgs != nil && r.showsWhole(strings.TrimPrefix(text, r.Cwd+"/")) {
		return r.secrets.Mask(text)
	}
	return "[masked]"
}

// judgedCall is the call as a judge sees it.
func (r *Reading) judgedCall() judge.Call {
	// The scan goes well past what is kept, so that the cut cannot leave half a secret unmasked.
	description := head(r.secrets.Mask(head(r.Call.Description, 8*maxDescriptionBytes)), maxDescriptionBytes)
	c := judge.Call{Tool: r.Profile.Tool, Description: description, Args: r.MaskedArgs, Subagent: r.Call.Subagent}
	if r.Cwd != r.Root {
		c.Cwd = r.secrets.Mask(r.Cwd)
	}
	if len(r.Call.Links) > 0 {
		c.Links, _ = r.secrets.MaskCall("", encode(r.Call.Links), nil, nil)
	}
	return c
}

func (r *Reading) fitsJudge() bool {
	return len(r.MaskedArgs)+len(encode(r.Call.Links)) <= maxJudgeBytes
}

// Fingerprint is a keyed hash of a call's tool, working folder and raw arguments.
// Two calls are the same exactly when their fingerprints are.
func Fingerprint(c Call, workspace string, s Secrets) (string, error) {
	canonical, err := action.Canonical(c.Args)
	if err != nil {
		return "", err
	}
	return fingerprint(c.Tool, paths.Resolve(paths.Resolve(".", workspace), c.Cwd), canonical, s), nil
}

func fingerprint(tool, cwd string, canonical []byte, s Secrets) string {
	return s.Hash(fmt.Sprintf("call %q %q %s", tool, cwd, canonical))
}
