package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/act"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/auto/shell"
	"nod/internal/lazy"
)

const maxTraced = 100 // Targets of one call. With more it is not grounded.

// intent is what a call does and is aimed at, for the guards that compare it with the owner's words.
type intent struct {
	effect  act.Effect
	line    prose.Text // A shell line, whole.
	action  []string   // The words of the tool's name, for a call that is no shell line.
	verbs   []string   // The same or its programs, and other words for what they do.
	targets []target
	texts   []prose.Text // What it says: a message, a title.

	force, recursive []string // The flags or arguments that make it so.
	sweeps           bool     // It changes rows that no value picks.
	pushes           bool
}

// target is a value that must trace to the owner.
type target struct {
	kind targetKind
	// forms are its spellings. The first is relative to the workspace, if it is a path in it.
	forms []prose.Text
	key   string // The last word of its argument's name.

	glob      bool
	discarded bool // The call deletes it, so being an ordinary step does not excuse it.
	created   bool // The call may make it, so it may be named after the task.
	place     bool // Things are put in it, so it may be a folder above what the owner named.
}

func unknown(t target) target {
	t.kind, t.forms = unknownTarget, []prose.Text{"*"}
	return t
}

type targetKind int

const (
	nameTarget targetKind = iota
	pathTarget
	idTarget      // A number that names something.
	amountTarget  // Any other number.
	scopeTarget   // Where the call acts, such as a repository.
	branchTarget  // A branch that is pushed.
	unknownTarget // It is only known at run time.
)

// What the last word of an argument's name says about its value.
var (
	settingKeys = words.Set(`mode type kind status state priority severity scope format method strategy unit color colour
		language lang locale encoding order sort timezone zone tz date time datetime start end due at from until since when day
		deadline transition duration
		timeout limit page cursor output action operation version sha`)
	textKeys  = words.Set("resolution caption answer reply response details notes comments explanation old new oldtext newtext data")
	idKeys    = words.Set("id ids number numbers no num pr pid iid")
	scopeKeys = words.Set("repo repository owner org organization project workspace database db schema namespace region cluster calendar team")
	placeKeys = words.Set("destination dest dst to target")

	creatingVerbs = words.Set("create new make mkdir touch write save")
	removingVerbs = words.Set("delete remove rm rmdir trash drop destroy purge erase wipe")

	moment = lazy.Regexp(`^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|^\d\d?:\d\d(?::\d\d)?$`)
	number = lazy.Regexp(`^-?\d+(?:\.\d+)?$`)
)

func (p *parsed) toolIntent(all []leaf) (in intent) {
	name := words.OfTool(p.Tool)
	if in.verbs = name; p.toolChanges(all) {
		in.effect = act.Edits
	}
	if in.action = slices.Clone(name); words.Any(name, removingVerbs) {
		in.verbs = append(in.verbs, "delete", "remove")
	}
	for _, l := range all {
		if len(in.targets) > maxTraced {
			break
		}
		if l.kind == switchLeaf || l.text == "true" || l.text == "false" {
			in.addSwitch(l)
		} else {
			p.addLeaf(&in, l, name)
		}
	}
	// A scope is the target itself when nothing in it is named, or when the tool is about scopes.
	alone := len(in.texts) == 0 && !slices.ContainsFunc(in.targets, func(t target) bool { return t.kind != scopeTarget })
	for i, t := range in.targets {
		if t.kind == scopeTarget && (alone && !words.Any(name, creatingVerbs) || slices.Contains(name, t.key)) {
			in.targets[i].kind = nameTarget
		}
	}
	return in
}

func (in *intent) addSwitch(l leaf) {
	key := strings.Join(words.Split(l.key), "-")
	if l.isOn(roleForce) {
		in.force = append(in.force, key)
	}
	if l.isOn(roleRecursive) && key != "all-day" {
		in.recursive = append(in.recursive, key)
	}
}

func (p *parsed) addLeaf(in *intent, l leaf, tool []string) {
	key := words.Split(l.key)
	creates := words.Any(tool, creatingVerbs)
	switch {
	case l.kind == keyLeaf && !l.isPath(), l.text == "":
	case l.isSQL():
		p.addSQL(in, l.text)
	case l.role&roleScript != 0 && l.kind == textLeaf && (l.key == "command" || l.key == "cmd"):
		p.addLine(in, shell.Parse(l.text), p.cwd)
	case l.role&(roleProse|roleScript|roleQuery) != 0 && l.role&(rolePath|roleURL) == 0 && !words.Any(key, idKeys):
		in.texts = append(in.texts, prose.New(l.text))
	case creates && slices.Contains(tool, "branch") && (l.key == "branch" || l.key == "name" || l.key == "branch_name"):
		// A new branch harms nothing, whatever it is called.
	default:
		t := target{created: creates, place: words.Any(key, placeKeys) || creates, glob: l.isGlob() && !p.isFileTool()}
		if l.isPath() {
			t.kind = pathTarget
		}
		p.addValue(in, t, l.name(), key, tool, p.cwd)
	}
}

func (p *parsed) isFileTool() bool { return p.Tool == toolEdit || p.Tool == toolWrite }

// addValue adds a value as a target of the kind that its name and spelling show, or as text.
func (p *parsed) addValue(in *intent, t target, text string, key, tool []string, dir string) {
	if len(key) > 0 {
		t.key = key[len(key)-1]
	}
	if len(key) > 1 && (idKeys[t.key] || t.key == "name") && scopeKeys[key[len(key)-2]] {
		t.key = key[len(key)-2]
	}
	spaces := strings.Count(strings.TrimSpace(text), " ") + 3*strings.Count(text, "\n")
	switch {
	case t.kind == branchTarget:
	case t.kind == pathTarget && !settingKeys[t.key], looksLikePath(text) && spaces < 3:
		t.kind, t.forms = pathTarget, p.pathForms(dir, text)
	case settingKeys[t.key] && (t.key != "from" || moment().MatchString(text)), moment().MatchString(text):
		return
	case textKeys[t.key] || spaces >= 3:
		in.texts = append(in.texts, prose.New(text))
		return
	case scopeKeys[t.key]:
		t.kind = scopeTarget
	case number().MatchString(text) && (t.key == "" || idKeys[t.key] || slices.Contains(tool, t.key)):
		t.kind = idTarget
	case number().MatchString(text):
		t.kind = amountTarget
	}
	if t.kind == idTarget || t.kind == amountTarget {
		text = shortest(text)
	}
	if t.forms == nil {
		_, bare, isURL := strings.Cut(text, "://")
		if !isURL {
			bare = strings.TrimLeft(text, "#@")
		}
		t.forms = []prose.Text{prose.New(strings.TrimSuffix(bare, "/"))}
	}
	in.targets = append(in.targets, t)
}

// shortest writes a whole number without the point that some JSON writers give it.
func shortest(number string) string {
	if whole, fraction, _ := strings.Cut(number, "."); strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

// pathForms returns the ways in which an owner might write a path.
func (p *parsed) pathForms(dir, name string) (forms []prose.Text) {
	whole := resolve(dir, name)
	if within(p.root, whole) && p.root != "/" {
		forms = append(forms, prose.New(relative(p.root, whole)))
	}
	forms = append(forms, prose.New(strings.Replace(whole, someHome, "~", 1)))
	if home := loose(whole); within(someHome, home) {
		forms = append(forms, prose.New(strings.Replace(home, someHome, "~", 1)))
	}
	return slices.Compact(forms)
}

func (p *parsed) addSQL(in *intent, text string) {
	sql := act.ReadSQL(text)
	in.sweeps = in.sweeps || sql.Sweeps
	for _, name := range sql.Targets {
		p.addValue(in, target{}, name, nil, nil, p.cwd)
	}
}

func (p *parsed) lineIntent(dirs []string) (in intent) {
	command, _ := p.args["command"].(string)
	in.line, in.verbs = prose.New(strings.TrimSpace(command)), []string{"run"}
	p.addLine(&in, p.line, dirs[len(dirs)-1])
	return in
}

func (p *parsed) addLine(in *intent, line shell.Line, dir string) {
	if line.Opaque {
		in.effect, in.targets = max(in.effect, act.Edits), append(in.targets, unknown(target{}))
	}
	for _, w := range line.Writes {
		p.addAct(in, act.Act{Effect: act.Edits, Targets: []act.Target{{Word: w, Role: act.Path}}}, "write", dir)
	}
	for _, c := range line.Commands {
		for _, a := range act.Of(c) {
			if len(in.targets) <= maxTraced {
				p.addAct(in, a, c.Program(), dir)
			}
			in.effect = max(in.effect, a.Effect)
		}
	}
}

func (p *parsed) addAct(in *intent, a act.Act, program, dir string) {
	outside := func(t act.Target) bool { return t.Unknown || !p.inside(p.ends(dir, t.Text)...) }
	in.effect, in.pushes = max(in.effect, a.Effect), in.pushes || a.Pushes
	if a.Effect == act.Looks || a.Effect == act.Builds && p.inside(dir) && !slices.ContainsFunc(a.Targets, outside) {
		return
	}
	if in.verbs = append(in.verbs, program); a.Removes {
		in.verbs = append(in.verbs, "delete", "remove")
	}
	if a.Recursive != "" {
		in.recursive = append(in.recursive, a.Recursive)
	}
	if a.Force != "" && (program != "rm" || a.Recursive == "") { // Whoever means rm -r means rm -rf.
		in.force = append(in.force, a.Force)
	}
	for i, from := range a.Targets {
		t := target{glob: from.Glob, discarded: a.Effect == act.Discards, created: creatingVerbs[program]}
		t.place = t.created || (program == "cp" || program == "mv") && i == len(a.Targets)-1
		switch {
		case from.Unknown && (from.Option == "" || roleOf(from.Option)&roleProse == 0):
			in.targets = append(in.targets, unknown(t))
		case from.Role == act.Query:
			p.addSQL(in, from.Text)
		case roleOf(from.Option)&roleProse != 0, from.Text == "." && !t.discarded && a.Recursive == "":
		default:
			t.kind = map[act.Role]targetKind{act.Path: pathTarget, act.Branch: branchTarget}[from.Role]
			if a.Removes && t.kind == branchTarget {
				t.kind = nameTarget
			}
			text := from.Text
			if base := path.Base(text); base == "." || base == ".." {
				text, t.glob = text+"/*", true
			}
			p.addValue(in, t, text, words.Split(from.Option), nil, dir)
		}
	}
}
