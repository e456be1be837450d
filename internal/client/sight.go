package client

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/internal/gate"
)

// As the API has them.
const (
	maxPathBytes     = 4096
	maxReportedPaths = 256
	maxReportedBytes = 64 << 10
)

// someHome is how a reading writes ~.
const someHome = "/home/~"

// Sight is what a host sees of a call on its disk, which nod never looks at.
type Sight struct {
	Links     map[string]string `json:"links,omitempty"`
	Unchecked bool              `json:"unchecked,omitempty"`
	Absent    []string          `json:"absent,omitempty"`
	Branch    string            `json:"branch,omitempty"`

	// relied is what else must stay true for the call to do what its card says.
	relied map[string]string
}

// Look reads a call as nod will, and looks at each path that it names. c.Cwd holds no symbolic link.
func Look(c Call) Sight {
	sight := Sight{Branch: Branch(c.Cwd), relied: map[string]string{}}
	args, err := json.Marshal(c.Args)
	var reading *action.Reading
	if err == nil {
		call := action.Call{Tool: c.Tool, Args: args, Cwd: c.Cwd, Branch: sight.Branch, OwnState: c.OwnState}
		reading, err = action.Read(call, action.Places{Workspace: c.Cwd})
	}
	if err != nil {
		return Sight{Unchecked: true} // The server says what is wrong with it.
	}
	finder := linkFinder{links: map[string]string{}}
	for _, t := range reading.Mentions {
		if !t.Unresolved {
			finder.follow(spelled(t.Joined))
			sight.noteAbsent(t)
		}
	}
	for _, t := range reading.Mentions {
		if t.Pattern && !t.Unresolved && c.Tool != action.ToolSearch { // A search follows no link that it comes across.
			finder.expand(spelled(t.Joined))
		}
	}
	sight.Links, sight.Unchecked = finder.links, finder.gaveUp
	if slices.ContainsFunc(reading.Actions, impliesBranch) {
		sight.relied["branch"] = sight.Branch
	}
	return sight
}

func impliesBranch(a action.Action) bool {
	return slices.ContainsFunc(a.Targets, func(t action.Target) bool { return t.Role == action.Branch && t.Implied })
}

func spelled(joined string) string {
	if rest, ok := strings.CutPrefix(joined, someHome); ok {
		return "~" + rest
	}
	return joined
}

func (s *Sight) noteAbsent(t action.Target) {
	name, path := spelled(t.Path), ExpandHome(spelled(t.Joined))
	if t.Pattern || t.Use == action.Mentioned || len(s.Absent) == maxReportedPaths || len(name) > maxPathBytes {
		return
	}
	// After a link, a path with .. names one file to the system and another to a tool that cleans it.
	if !filepath.IsAbs(path) || !isAbsent(path) || !isAbsent(filepath.Clean(path)) {
		return
	}
	if !slices.Contains(s.Absent, name) {
		s.Absent = append(s.Absent, name)
	}
	if t.Use == action.Replaces {
		s.relied["absent "+name] = ""
	}
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Facts is all that must be the same when the call runs.
func (s Sight) Facts() map[string]string {
	facts := map[string]string{}
	maps.Copy(facts, s.Links)
	maps.Copy(facts, s.relied)
	if s.Unchecked {
		facts["unchecked"] = ""
	}
	return facts
}

// ErrChanged refuses a call that would no longer do what nod was told.
var ErrChanged = errors.New("a symbolic link, a file or the branch in the call changed while it waited")

// Consent returns nil when a call is allowed and the disk is still as nod was told.
func Consent(outcome gate.Outcome, factsThen, factsNow map[string]string) error {
	if outcome.Status != gate.Allowed {
		return errors.New(refusal(outcome))
	}
	if !maps.Equal(factsThen, factsNow) {
		return ErrChanged
	}
	return nil
}
