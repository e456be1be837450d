package cards

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"nod/auto/action"
)

// A phone's notification shows a little over 100 characters.
const (
	maxKindUnits    = 40
	maxTargetsUnits = 60
	maxTargetsNamed = 3
)

const maxTargetArguments = 16

// Headline says in one line what a call would do.
type Headline struct {
	Words string   `json:"words"` // nod's own, with a %s for each of Names.
	Names []string `json:"names,omitempty"`
}

// headline is a card's first line. A call that was stored without one is known by its tool and arguments.
func (c Call) headline(room int) Line {
	if c.Headline.Words == "" {
		return Headline{"Use %s: %s", []string{c.Tool, cmp.Or(string(c.Args), c.Oversize.Head)}}.line(room)
	}
	return c.Headline.line(room)
}

func (h Headline) line(room int) (line Line) {
	for i, words := range strings.Split(h.Words, "%s") {
		if words != "" {
			line = append(line, Span{words, Strong})
		}
		if i < len(h.Names) {
			line = append(line, aside(h.Names[i], maxTargetsUnits, room))
		}
	}
	return line
}

// Sight is how much of a call's reading a card may show and believe.
type Sight struct {
	// Show masks a part of the call. It returns "" for one that must not be shown.
	Show func(text string) string
	// SawDisk is true when a file that the call does not report absent is known to exist.
	SawDisk bool
}

// Describe fills in what a card tells from the call's reading.
func (c *Call) Describe(r *action.Reading, sight Sight) {
	worst := slices.MaxFunc(r.Actions, compareHarm)
	w := &headlineWriter{Sight: sight, reading: r, tool: c.Tool}
	w.action(worst)
	w.others()
	c.Headline, c.Harm, c.Overwrites = w.Headline, harm(worst), w.unnamedOverwrites()
	for _, a := range r.Actions {
		for _, t := range a.Targets {
			name, _, _ := strings.Cut(t.Key, ".")
			_, isArgument := r.Args[name]
			isNew := len(c.Targets) < maxTargetArguments && !slices.Contains(c.Targets, name)
			aims := slices.Contains(namedRoles, t.Role) || t.Role == action.Scope || isSum(t)
			if isArgument && isNew && aims && len(name) <= maxNameUnits && sight.Show(name) == name {
				c.Targets = append(c.Targets, name)
			}
		}
	}
}

// compareHarm orders actions by how much a person needs to know of them.
func compareHarm(a, b action.Action) int {
	return cmp.Or(
		cmp.Compare(harm(a), harm(b)),
		cmp.Compare(bits.OnesCount8(uint8(a.Width)), bits.OnesCount8(uint8(b.Width))),
	)
}

// harm is 0 for a proved read, and more for what a person needs to see sooner.
func harm(a action.Action) int {
	worstFirst := []bool{
		a.Effect == action.Pay,
		a.Effect == action.Destroy && !a.Overwrites && !a.Stays(),
		a.Effect == action.Destroy && !a.Overwrites,
		a.Effect == action.Send,
		a.ShowsSecret,
		a.Effect == action.Change,
		a.Effect == action.Unknown && !a.Looks,
		a.Overwrites,
		a.Effect == action.Step,
		!a.ProvesRead(),
		true,
	}
	return len(worstFirst) - 1 - slices.Index(worstFirst, true)
}

type headlineWriter struct {
	Headline
	Sight
	reading    *action.Reading
	tool       string // Masked.
	quotesLine bool   // It holds all of a shell line.
}

// say adds nod's words, and a masked name for each %s in them.
func (w *headlineWriter) say(words string, names ...string) {
	w.Words, w.Names = w.Words+words, append(w.Names, names...)
}

// What the fixed tools do to their first target or text.
var toolVerbs = map[string]string{
	action.ToolRead: "Read ", action.ToolSearch: "Search in ", action.ToolEdit: "Edit ", action.ToolWrite: "Write to ",
	action.ToolFetch: "Fetch ", action.ToolWebSearch: "Search the web for ", action.ToolTask: "Start a subagent on ",
}

func (w *headlineWriter) action(a action.Action) {
	removed := w.names(a.Targets, func(t action.Target) bool { return t.Use == action.Removes })
	replaced := w.names(a.Targets, overwritten)
	// A redirect has the kind of a fixed tool, and so may a program.
	isFixed := toolVerbs[a.Kind] != "" && (a.Command == nil || a.Kind != a.Command.Program)
	resolved := !slices.ContainsFunc(a.Targets, func(t action.Target) bool { return t.Unresolved })
	switch {
	case !resolved:
		w.byEffect(a)
	case isFixed && len(replaced) > 0:
		w.sayList(w.overwrite(), replaced)
	case isFixed && len(a.Targets)+len(a.Texts) > 0:
		w.fixedTool(a)
	case a.Kind == action.ToolSkill && a.Command == nil:
		w.sayList("Use the skill ", []string{w.Show(w.argument("name"))})
	case w.push(a):
	case a.Command != nil && a.Effect == action.Destroy && len(removed) > 0 && deletes(a.Kind):
		w.sayList("Delete ", removed)
		w.remark(widthsOf(a.Width)...)
	case a.Effect == action.Destroy && len(replaced) > 0 && a.Width == 0:
		w.sayList(w.overwrite(), replaced)
		w.say(" using %s", w.kind(a))
	default:
		w.byEffect(a)
	}
	w.reach(a)
}

func (w *headlineWriter) argument(name string) string {
	text, _ := w.reading.Args[name].(string)
	return text
}

func (w *headlineWriter) fixedTool(a action.Action) {
	names := w.targets(a)
	if len(a.Targets) == 0 {
		names = []string{w.Show(a.Texts[0])}
	}
	verb := toolVerbs[a.Kind]
	isNew := !slices.ContainsFunc(a.Targets, func(t action.Target) bool { return !t.Absent })
	if a.Kind == action.ToolWrite && isNew {
		verb = "Create "
	}
	if a.Kind == action.ToolEdit && a.Effect == action.Destroy {
		verb = "Delete at least one file, in a patch to "
	}
	w.sayList(verb, names)
}

func (w *headlineWriter) overwrite() string {
	if w.SawDisk {
		return "Overwrite "
	}
	return "Create or overwrite "
}

// push reports false, and says nothing, unless the action pushes named branches to one remote.
func (w *headlineWriter) push(a action.Action) bool {
	verb := map[action.Width]string{0: "Push", action.Forced: "Force-push"}[a.Width]
	isPush := a.Command != nil && strings.HasPrefix(a.Kind, "git push") && !strings.Contains(a.Kind, "--delete")
	if !isPush || verb == "" || a.Width == 0 && a.Effect != action.Send {
		return false
	}
	remotes := w.names(a.Targets, func(t action.Target) bool { return t.Role != action.Branch })
	branches := w.names(a.Targets, func(t action.Target) bool { return t.Role == action.Branch })
	if len(remotes) != 1 || len(branches) == 0 || slices.Contains(slices.Concat(remotes, branches), "") {
		return false
	}
	if slices.Equal(branches, []string{"HEAD"}) {
		w.sayList(verb+" the current branch to ", remotes)
		return true
	}
	for i := range branches {
		branches[i] = remotes[0] + "/" + branches[i]
	}
	w.sayList(verb+" to ", branches)
	return true
}

// byEffect is for an action that has no wording of its own.
func (w *headlineWriter) byEffect(a action.Action) {
	inShell := w.reading.Call.Tool == action.ToolShell
	verb, link := "Use ", " on "
	switch {
	case a.Effect == action.Pay:
		verb, link = "Pay with ", ": "
	case a.Effect == action.Send:
		verb, link = "Send with ", ": "
	case a.Effect == action.Destroy && !inShell && deletes(a.Kind):
		verb, link = "Delete with ", ": "
	case a.Effect == action.Destroy:
		verb = "Destructive: "
	case inShell:
		verb = "Run "
	}
	targets := w.targets(a)
	if inShell && w.command(verb, a, len(targets) > 0) {
		return
	}
	w.say(verb+"%s", w.kind(a))
	if len(targets) > 0 {
		w.sayList(link, targets)
	}
	scopes := w.names(a.Targets, func(t action.Target) bool { return t.Role == action.Scope })
	if len(scopes) > 0 && len(targets) <= 1 {
		w.sayList(" in ", scopes)
	}
	w.remark(widthsOf(a.Width)...)
}

// command quotes an action of a shell line, and reports whether it did. It leaves a long one to its targets.
func (w *headlineWriter) command(verb string, a action.Action, hasTargets bool) bool {
	line := w.argument("command")
	text := line
	// A command's words have lost their variables, and say little of what is piped into it.
	isPlain := a.Command != nil && a.Command.Literal() && !w.reading.Opaque
	if isPlain || a.Command != nil && len(line) > maxTargetsUnits {
		words := a.Command.Words()
		for i, word := range words {
			if word == "" || strings.ContainsFunc(word, unicode.IsSpace) {
				words[i] = "'" + word + "'"
			}
		}
		text = strings.Join(words, " ")
	}
	isShort := len(text) <= maxTargetsUnits
	if !isShort && hasTargets {
		return false
	}
	shown := w.Show(text)
	if shown == "" {
		return false
	}
	w.quotesLine = shown == line && isShort && !strings.Contains(line, "\n")
	w.sayList(verb, []string{shown})
	if !isShort {
		w.remark(widthsOf(a.Width)...)
	}
	return true
}

// deletes reports whether a program or a tool is named for deleting.
func deletes(kind string) bool {
	name := strings.ToLower(kind)
	return slices.Contains([]string{"rm", "rmdir", "unlink", "shred", "git rm"}, name) ||
		strings.Contains(name, "delete") && !strings.Contains(name, " ")
}

func (w *headlineWriter) kind(a action.Action) string {
	if a.Command == nil {
		return shorten(w.tool, maxKindUnits)
	}
	return shorten(cmp.Or(w.Show(a.Kind), w.Show(a.Command.Program), w.tool), maxKindUnits)
}

// The programs that run a command as someone else, or somewhere else.
var farReaching = strings.Fields("sudo doas su ssh docker podman kubectl")

// reach says what an action's own words do not.
func (w *headlineWriter) reach(a action.Action) {
	if a.ShowsSecret {
		w.remark("shows secrets")
	}
	for c := a.Command; c != nil && c.StartedBy != nil; c = c.StartedBy {
		if slices.Contains(farReaching, c.StartedBy.Program) {
			w.remark("through " + c.StartedBy.Program)
			return
		}
	}
}

// remark adds nod's words to the brackets at the end.
func (w *headlineWriter) remark(remarks ...string) {
	for _, remark := range remarks {
		if open, hasRemarks := strings.CutSuffix(w.Words, ")"); hasRemarks {
			w.Words = open + ", " + remark + ")"
		} else {
			w.say(" (" + remark + ")")
		}
	}
}

// others says that the call does more than its worst action.
func (w *headlineWriter) others() {
	r := w.reading
	more := len(r.Actions) - 1
	beyondReads := slices.DeleteFunc(slices.Clone(r.Actions), action.Action.ProvesRead)
	switch {
	case r.Extra:
		w.say(", with further arguments")
	case w.quotesLine:
	case r.Unreadable || r.Opaque:
		w.say(", and more that nod cannot read")
	case more > 0 && len(beyondReads) <= 1:
		w.say(", and " + count(more, "more read"))
	case more > 0:
		w.say(", and " + count(more, "more action"))
	}
}
