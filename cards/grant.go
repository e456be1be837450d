package cards

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto"
	"nod/auto/action"
)

var widthNames = []struct {
	width action.Width
	name  string
}{
	{action.Forced, "forced"}, {action.Recursive, "recursive"},
	{action.ByPattern, "by pattern"}, {action.EveryRow, "every row"},
}

func widthsOf(width action.Width) (names []string) {
	for _, w := range widthNames {
		if width&w.width != 0 {
			names = append(names, w.name)
		}
	}
	return names
}

// Covers says what a grant lets run, in a few words.
func Covers(g auto.Grant) string {
	folder := strings.Replace(g.Folder, "/home/~", "~", 1)
	switch {
	case g.Subagents:
		return "edits, builds, tests and local commits by the agent or a subagent"
	case g.Work:
		return "edits, builds, tests and local commits"
	case g.Covers == action.ToolRead && folder != "":
		return "reads below " + folder + "/"
	}
	if g.Effect == "" && !g.Retry { // Its text, from format 1, has its width and folder.
		return g.Covers + " (an older grant, which covers only calls with no target to bind it to)"
	}
	text := g.Covers
	if widths := widthsOf(g.Width); len(widths) > 0 {
		text += " (" + strings.Join(widths, ", ") + ")"
	}
	var targets []string
	for _, pin := range g.Pins {
		targets = append(targets, quoted(cmp.Or(pin.Shown, pin.Value)))
	}
	if len(targets) > 0 {
		text += " on " + strings.Join(slices.Compact(targets), ", ")
	}
	if folder != "" {
		text += " in " + folder + "/"
	}
	return text
}

// Denied says what a denial holds against.
func Denied(d auto.Denial) string {
	if d.Key == "" {
		return "every tool (too many denials to list)"
	}
	return d.Of
}
