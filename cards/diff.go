package cards

import (
	"slices"
	"strings"
)

// diff shows a replacement line by line. No line is left out, so both texts can be read from it.
func diff(before, after []string) string {
	shared := min(len(before), len(after))
	lead := 0
	for lead < shared && before[lead] == after[lead] {
		lead++
	}
	trail := 0
	for trail < shared-lead && before[len(before)-1-trail] == after[len(after)-1-trail] {
		trail++
	}
	return strings.Join(slices.Concat(
		marked("  ", before[:lead]),
		marked("- ", before[lead:len(before)-trail]),
		marked("+ ", after[lead:len(after)-trail]),
		marked("  ", before[len(before)-trail:]),
	), "\n")
}

func marked(mark string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = mark + line
	}
	return out
}

// change returns the diff of an edit or a write, and the arguments that it stands for.
func change(tool string, texts map[string]string) (text string, replaces []string) {
	lines := func(name string) []string {
		if texts[name] == "" {
			return nil
		}
		return strings.Split(texts[name], "\n")
	}
	_, hasOld := texts["old"]
	_, hasNew := texts["new"]
	switch {
	case tool == "edit" && hasOld && hasNew && texts["old"] != texts["new"]:
		return diff(lines("old"), lines("new")), []string{"old", "new"}
	case tool == "write" && texts["content"] != "":
		return diff(nil, strings.Split(strings.TrimSuffix(texts["content"], "\n"), "\n")), []string{"content"}
	}
	return "", nil
}
