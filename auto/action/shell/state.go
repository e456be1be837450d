package shell

import (
	"maps"
	"slices"
)

// state is what is known at one point of a line. With no folders, that point is never reached.
type state struct {
	folders   []string
	variables map[string]Word // Those that the line has set. It is never changed in place.
}

// outcome is the state after a statement that succeeded, and after one that failed.
type outcome struct{ succeeded, failed state }

func always(s state) outcome { return outcome{s, s} }

func (o outcome) either() state { return merge(o.succeeded, o.failed) }

// merge is what is known where two ways through a line meet.
func merge(a, b state) state {
	if len(a.folders) == 0 {
		return b
	}
	if len(b.folders) == 0 {
		return a
	}
	merged := state{folders: slices.Clone(a.folders), variables: map[string]Word{}}
	for _, folder := range b.folders {
		if !slices.Contains(merged.folders, folder) {
			merged.folders = append(merged.folders, folder)
		}
	}
	if len(merged.folders) > maxFolders {
		merged.folders = []string{merged.folders[0], UnknownFolder}
	}
	// A variable that only one way has set may still hold what the environment gave it.
	for name, value := range a.variables {
		if other, set := b.variables[name]; set && other == value {
			merged.variables[name] = value
		} else if set {
			merged.variables[name] = unknownWord
		}
	}
	return merged
}

const maxVariables = 64 // Past this many, a variable counts as not set by the line.

func (s state) with(name string, value Word) state {
	if _, set := s.variables[name]; !set && len(s.variables) >= maxVariables {
		return s
	}
	variables := map[string]Word{}
	maps.Copy(variables, s.variables)
	variables[name] = value
	return state{s.folders, variables}
}

func (s state) forgetting() state { return state{folders: s.folders} }

// reached returns the folders of a command at this point.
func (s state) reached() []string {
	if len(s.folders) == 0 {
		return []string{UnknownFolder}
	}
	return s.folders
}
