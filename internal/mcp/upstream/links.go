package upstream

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"nod/internal/client"
)

const maxPathBytes = 4096

// Links maps the paths in a call's arguments to where they lead on this disk, if Auto could not
// tell from their text: through a symbolic link, or from the server's folder into nod's own files.
// Any short text may be a path. A server may read one in its own way, so no cwd is claimed.
func (s Server) Links(args json.RawMessage, ownPaths []string) map[string]string {
	if s.Dir == "" {
		return nil
	}
	var decoded any
	_ = json.Unmarshal(args, &decoded) // Only a number can fail, and a number is no path.
	folder, links := client.RealPath(s.Dir), map[string]string{}
	for _, name := range paths(nil, decoded) {
		written := client.Under(folder, client.ExpandHome(name))
		cleaned := filepath.Clean(written) // Some tools do that before the system follows a link.
		for _, end := range []string{client.RealPath(cleaned), client.RealPath(written)} {
			if end != cleaned || end != name && isBelow(end, ownPaths) {
				links[name] = end
			}
		}
	}
	return links
}

func isBelow(path string, ownPaths []string) bool {
	// The disk may ignore case.
	return slices.ContainsFunc(ownPaths, func(own string) bool {
		return strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(own)+"/")
	})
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
