package hook

import (
	"cmp"
	"slices"

	"nod/internal/client"
	"nod/internal/lazy"
)

// released is a call whose result the server wants for its audit log.
type released struct {
	Of string `json:"of"` // The agent's id for it, or else a digest of the call.
	ID string `json:"id"`
}

// ending is how a call went, as far as its agent says.
type ending int

const (
	untold ending = iota
	callWorked
	callFailed
)

// geminiExit is how Gemini CLI ends the output of a command that failed.
var geminiExit = lazy.Regexp(`(?m)^Exit Code: -?[1-9]`)

func (a Agent) endingOf(p payload) ending {
	response, _ := p.Response.(object)
	content, _ := response["llmContent"].(string)
	_, isBareText := p.Response.(string)
	reportsFailures := slices.ContainsFunc(a.Events, func(e Event) bool { return e.Name == "PostToolUseFailure" })
	switch {
	case p.Error != nil, response["error"] != nil, response["isError"] == true, response["interrupted"] == true,
		p.Output.Metadata.Exit != nil && p.Output.Metadata.Exit != 0.0, geminiExit().MatchString(content):
		return callFailed
	case isBareText && !reportsFailures:
		return untold
	}
	return callWorked
}

func (x exchange) releasedAs() string {
	of, _ := x.fingerprint() // Without one, the result just names no call.
	return cmp.Or(x.toolUseID, of)
}

// noteReleased keeps a call's id until it returns. If that fails, the audit log lacks only its result.
func (x exchange) noteReleased(id string) {
	r := released{Of: x.releasedAs(), ID: id}
	_, _ = x.remember(func(s *state) {
		if !slices.Contains(s.Released, r) {
			s.Released = last(append(s.Released, r), maxAttempts)
		}
	})
}

// nameCall ties a result to the call that was released, if its agent says how that went.
func (x exchange) nameCall(result *client.Event, s *state) {
	if len(s.Released) == 0 {
		return
	}
	of := x.releasedAs()
	for _, r := range s.Released { // The latest counts: some providers repeat their ids.
		if r.Of == of && x.ending != untold {
			result.Call, result.Failed = r.ID, x.ending == callFailed
		}
	}
	s.Released = slices.DeleteFunc(s.Released, func(r released) bool { return r.Of == of })
}
