package toolbox

import (
	"encoding/json"
	"strings"

	"nod/internal/client"
)

const maxPathBytes = 4096

// Place is where a call's paths lead. It is empty for a server on another machine.
type Place struct {
	Cwd   string            `json:"cwd,omitempty"`
	Links map[string]string `json:"links,omitempty"`
}

// Place looks at the disk as it is now. Any short text in the arguments may be a path.
func (b *Toolbox) Place(t Tool, args json.RawMessage) Place {
	s := b.server(t)
	if s == nil || s.Dir == "" {
		return Place{}
	}
	var decoded any
	_ = json.Unmarshal(args, &decoded) // Only a number can fail, and a number is no path.
	cwd := client.RealPath(s.Dir)
	return Place{cwd, client.Links(cwd, paths(nil, decoded))}
}

func paths(found []string, value any) []string {
	switch v := value.(type) {
	case string:
		if v != "" && len(v) <= maxPathBytes && !strings.ContainsAny(v, "\x00\n") {
			return append(found, v)
		}
	case []any:
		for _, inner := range v {
			found = paths(found, inner)
		}
	case map[string]any:
		for _, inner := range v {
			found = paths(found, inner)
		}
	}
	return found
}
