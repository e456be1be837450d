package hook

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nod/internal/client"
)

// A longer description is left out: to cut it could leave half a secret, which no scan finds.
const maxSaysBytes = 16 << 10

// call is a tool call in nod's terms.
type call struct{ client.Call }

// fixedArgs are the names that mean something on a fixed tool.
var fixedArgs = strings.Fields("command path paths patch pattern old new content url query name")

// translate leaves ID, Claim and Sight to be filled in.
func (a Agent) translate(e event, s state) call {
	t := a.toolOf(e)
	c := call{client.Call{
		Tool: cmp.Or(t.fixed, e.serverTool, a.Name+"."+e.tool), Args: e.input,
		Cwd: client.RealPath(e.cwd), Subagent: e.subagent != "",
		OwnState: t.own || t.ownIf != nil && t.ownIf(e, s),
	}}
	if t.fixed == "" {
		return c
	}
	if says, _ := e.input["description"].(string); listed(t.harmless, "description") && len(says) <= maxSaysBytes {
		c.Says = says
	}
	c.Args = object{}
	rest := maps.Clone(e.input)
	maps.DeleteFunc(rest, func(name string, value any) bool {
		harmless := listed(t.harmless, name) || listed(a.harmless, name)
		return value == nil || harmless || value == false && listed(t.switches, name)
	})
	for pair := range strings.FieldsSeq(t.args) {
		ours, theirs, _ := strings.Cut(pair, "=")
		if value, ok := rest[theirs]; ok {
			c.Args[ours] = value
			delete(rest, theirs)
		}
	}
	if folder, ok := rest[t.folder].(string); ok && t.folder != "" && !strings.HasPrefix(folder, "~") {
		// Agents clean it as text before the system follows its links.
		c.Cwd = client.RealPath(filepath.Clean(client.Under(c.Cwd, folder)))
		delete(rest, t.folder)
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		// An argument that the agent ignores must not pass for one that nod reads.
		free := name
		for slices.Contains(fixedArgs, free) || c.Args[free] != nil {
			free = a.Name + "_" + free
		}
		c.Args[free] = rest[name]
	}
	if t.shape != nil {
		t.shape(&c)
	}
	// Any other argument might put the subagent out of reach, as on another machine.
	c.OwnState = t.own && len(c.Args) == 1 && c.Args["prompt"] != nil
	return c
}

func listed(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// isOwnTool reports whether the call is the agent's own business, which its own checks decide.
func (c call) isOwnTool() bool { return c.OwnState && c.Tool != "task" }

// taskDigest is the same for a subagent's launch and for its result.
func (c call) taskDigest() string { return digest(textsIn(c.Args["prompt"])...) }

// aim points a search at what lies under its path.
func (c *call) aim(below string) {
	base, isText := c.Args["path"].(string)
	switch {
	case !isText && c.Args["path"] != nil: // Malformed, and the card will show it.
	case base == "" || strings.HasPrefix(below, "/") || strings.HasPrefix(below, "~"):
		c.Args["path"] = below
	default:
		c.Args["path"] = strings.TrimSuffix(base, "/") + "/" + below
	}
}

// searchNames is for a pattern of file names, which can lead out of the folder that is searched.
func searchNames(c *call) {
	pattern, _ := c.Args["pattern"].(string)
	wild := strings.IndexAny(pattern+"*", "*?[{(")
	folder := pattern[:strings.LastIndex(pattern[:wild], "/")+1]
	_, choices, _ := strings.Cut(pattern, "{")
	if strings.Contains(pattern[len(folder):], "..") || strings.Contains(choices, "/") && folder == "" {
		c.aim(pattern)
	} else if folder != "" {
		c.aim(folder)
	}
}

// searchOnly is for an argument that picks the files to search, and so may aim at secret ones.
func searchOnly(argument string) func(*call) {
	return func(c *call) {
		glob, ok := c.Args[argument].(string)
		// A list of globs cannot be one path, so it stays an argument.
		if !ok || strings.ContainsAny(glob, " \t\n") || strings.Contains(glob, ",") && !strings.Contains(glob, "{") {
			return
		}
		// So does one that would seem to lead the search away from its path, which is searched all the same.
		if strings.IndexAny(glob, "/~") == 0 || strings.Contains(glob, "..") {
			return
		}
		delete(c.Args, argument)
		if glob != "" && glob[0] != '!' && !c.namesFile() {
			c.aim(glob)
		}
	}
}

// namesFile reports whether the call's path is a file, which a search reads whatever its glob says.
func (c *call) namesFile() bool {
	path, _ := c.Args["path"].(string)
	info, err := os.Stat(client.Under(c.Cwd, client.ExpandHome(path)))
	return err == nil && !info.IsDir()
}

// patchPaths lists every file that a patch adds, changes, deletes or moves another to. It takes
// whatever looks like a header for one, so that no laxer parser finds more.
func patchPaths(c *call) {
	patch, _ := c.Args["patch"].(string)
	var paths []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			path, ok := strings.CutPrefix(trim(line), header)
			if path = trim(path); ok && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if len(paths) > 0 {
		c.Args["path"] = paths[0]
	}
	if len(paths) > 1 {
		c.Args["paths"] = paths
	}
}

// trim takes a byte order mark for a space, as JavaScript does.
func trim(text string) string {
	for {
		trimmed := strings.Trim(strings.TrimSpace(text), "\ufeff")
		if trimmed == text {
			return text
		}
		text = trimmed
	}
}
