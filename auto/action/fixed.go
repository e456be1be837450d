package action

import (
	"maps"
	"slices"
	"strings"
)

// fixedTool is a tool whose arguments nod knows.
type fixedTool struct {
	texts []string // Its arguments. All are strings, and the first is required.
	// settings change neither the file nor the command, whatever their values.
	settings []string
	hasPaths bool // It may have "paths", a list, beside its path or in its place.
}

var fixedTools = map[string]fixedTool{
	ToolShell:  {texts: []string{"command"}, settings: []string{"run_in_background", "timeout_ms", "persistent"}},
	ToolRead:   {texts: []string{"path"}, hasPaths: true},
	ToolSearch: {texts: []string{"pattern", "path"}},
	ToolEdit: {
		texts: []string{"path", "old", "new", "patch"}, hasPaths: true,
		settings: []string{"replace_all", "cell_id", "cell_type", "edit_mode"},
	},
	ToolWrite:     {texts: []string{"path", "content"}},
	ToolFetch:     {texts: []string{"url"}},
	ToolWebSearch: {texts: []string{"query"}},
	ToolTask:      {texts: []string{"prompt"}},
	ToolSkill:     {texts: []string{"name"}, settings: []string{"args"}},
}

// FixedTools returns the names of the tools whose arguments nod knows, in order.
func FixedTools() []string { return slices.Sorted(maps.Keys(fixedTools)) }

// ArgumentsOf returns the arguments of a fixed tool, or nil for any other.
func ArgumentsOf(tool string) []string {
	t := fixedTools[tool]
	if t.hasPaths {
		return slices.Concat(t.texts, t.settings, []string{"paths"})
	}
	return slices.Concat(t.texts, t.settings)
}

func (r *reader) text(name string) string {
	text, _ := r.Args[name].(string)
	return text
}

// checkArguments notes arguments that are unknown or malformed, and returns the call's paths.
func (r *reader) checkArguments(tool fixedTool) (files []string) {
	extra := map[string]any{}
	for name, value := range r.Args {
		_, isText := value.(string)
		switch {
		case slices.Contains(tool.texts, name):
			r.Unreadable = r.Unreadable || !isText
		case name == "paths" && tool.hasPaths:
			list, _ := value.([]any)
			for _, item := range list {
				file, isText := item.(string)
				files, r.Unreadable = append(files, file), r.Unreadable || !isText
			}
			r.Unreadable = r.Unreadable || len(list) == 0
		case !slices.Contains(tool.settings, name):
			extra[name], r.Extra = value, true
		}
	}
	r.mentionArguments(Leaves(extra))
	if file, named := r.Args["path"].(string); named && slices.Contains(tool.texts, "path") {
		files = append([]string{file}, files...)
	}
	_, required := r.Args[tool.texts[0]]
	r.Unreadable = r.Unreadable || !required && (!tool.hasPaths || len(files) == 0)
	return files
}

func (r *reader) readFixedTool() {
	files := r.checkArguments(fixedTools[r.Call.Tool])
	a := Action{Kind: r.Call.Tool}
	addFiles := func(effect Effect, use Use) {
		a.Effect = effect
		for _, file := range files {
			t := r.argumentPath(file, use)
			t.Key = "path"
			a.Targets = append(a.Targets, t)
		}
	}
	switch r.Call.Tool {
	case ToolShell:
		r.readShell(r.text("command"))
		return
	case ToolRead:
		addFiles(Reads, Opens)
	case ToolSearch:
		if len(files) == 0 {
			files = []string{"."}
		}
		addFiles(Reads, Opens)
		a.Targets[0].Implied = r.Args["path"] == nil
		r.readSearch(&a)
	case ToolEdit:
		addFiles(Step, Alters)
		a.Texts = []string{r.text("new") + r.text("patch")}
		if strings.Contains("\n"+r.text("patch"), "\n*** Delete File:") {
			a.Effect = Destroy
		}
	case ToolWrite:
		addFiles(Step, Replaces)
		a.Texts = []string{r.text("content")}
	case ToolFetch:
		a.Looks, a.Targets = true, []Target{{Role: URL, Value: r.text("url"), Key: "url"}}
		if looksLikePath(strings.TrimSpace(r.text("url"))) {
			r.argumentPath(r.text("url"), Opens)
		}
	case ToolWebSearch:
		a.Looks, a.Texts = true, []string{r.text("query")}
	case ToolTask:
		a.Texts = []string{r.text("prompt")}
		if r.Call.OwnState {
			a.Effect, r.OwnState = Reads, true
		}
	case ToolSkill:
		a.Effect, r.OwnState = Reads, r.Call.OwnState
	}
	inPlans := len(a.Targets) > 0 && !slices.ContainsFunc(a.Targets, func(t Target) bool { return t.Place != InPlans })
	if a.Effect == Step && inPlans {
		a.Effect = Reads // A plan is the agent's own state.
	}
	r.add(a)
}
