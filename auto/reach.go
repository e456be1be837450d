package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
	"nod/internal/lazy"
)

const (
	maxDirs = 16 // Folders that one line may be in, through cd.
	// maxWork bounds the bytes of paths that are examined for one call. Every name is tried in
	// every folder and against every link, which would otherwise multiply.
	maxWork = 4 << 20
)

// parsed is a call taken apart, with nothing scanned or hashed.
type parsed struct {
	Call
	place
	args map[string]any
	line shell.Line // For shell.
	// unreadable is true when a shell line or a fixed tool's arguments could not be understood.
	unreadable bool
	extra      bool // A fixed tool has an argument that nod does not know.
	work       int
}

func (p *parsed) overworked() bool { return p.work > maxWork }

func parse(c Call, workspace string) (*parsed, error) {
	args, err := decodeArgs(c.Args)
	if err != nil {
		return nil, err
	}
	p := &parsed{Call: c, place: newPlace(c, workspace), args: args}
	wellFormed, extra := fitsFixed(c.Tool, args)
	if command, ok := args["command"].(string); ok && c.Tool == toolShell {
		p.line = shell.Parse(command)
		wellFormed = wellFormed && p.line.Whole
	}
	p.unreadable, p.extra = !wellFormed, extra
	return p, nil
}

// spot is a resolved path that a call may touch.
type spot struct {
	path string
	glob bool
}

// step is a part of a call that is decided by itself: one command of a line, or a whole call of
// any other tool.
type step struct {
	command shell.Command // For shell.
	read    bool          // It provably only reads inside the workspace.

	dirs    []string // Folders that it acts in, whatever it names.
	paths   []spot   // What must be inside the workspace for the step to be.
	targets []spot   // Everything that it may be aimed at, ids and names included.
	guarded []spot   // Everything that could be the name of a file.
	aimless bool     // Some target is unknown until run time.

	wide     widening
	scripted bool // It runs a script or a query.
}

// widening is the set of ways in which a call reaches further than what it names.
type widening uint8

const (
	wideForce widening = 1 << iota
	wideRecursive
	wideGlob
)

func (w *widening) add(bit widening, on bool) {
	if on {
		*w |= bit
	}
}

// spots resolves a name in each folder that the call may be in.
func (p *parsed) spots(dirs []string, name string, glob bool) (all []spot) {
	for _, dir := range dirs {
		if p.overworked() {
			return []spot{{path: nowhere}}
		}
		size := len(dir) + len(name) + 32
		p.work += size
		if len(p.links) > 0 {
			p.work += size * min(strings.Count(dir+name, "/"), maxComponents)
		}
		for _, end := range p.ends(dir, name) {
			all = append(all, spot{end, glob})
			if glob {
				all = append(all, p.linksUnder(end)...)
			}
		}
	}
	for _, s := range all {
		p.work += len(s.path)
	}
	if glob && slices.ContainsFunc(strings.Split(name, "/"), mayBeParent) {
		all = append(all, spot{path: nowhere})
	}
	return all
}

// linksUnder returns the far ends of the links that a glob might pass through.
func (p *parsed) linksUnder(glob string) (all []spot) {
	folder := fold(fixedFolder(glob))
	p.work += len(p.folded)
	for from, to := range p.folded {
		if within(folder, from) {
			all = append(all, spot{path: to})
		}
	}
	slices.SortFunc(all, func(a, b spot) int { return strings.Compare(a.path, b.path) })
	return all
}

// fixedFolder is the part of a glob above its first wildcard.
func fixedFolder(glob string) string {
	if i := strings.IndexAny(glob, "*?[{"); i >= 0 {
		return path.Dir(glob[:i] + "x")
	}
	return glob
}

func mayBeParent(part string) bool {
	return strings.HasPrefix(part, ".") && hasWildcard(part) && globMatches(simplifyGlob(part), "..")
}

func (p *parsed) allInside(spots []spot) bool {
	return !slices.ContainsFunc(spots, func(s spot) bool { return !p.inside(s.path) })
}

// toolStep describes a call's arguments, but for a shell line.
func (p *parsed) toolStep(all []leaf) step {
	var s step
	dirs := []string{p.cwd}
	for _, l := range all {
		s.wide.add(wideForce, l.isOn(roleForce))
		s.wide.add(wideRecursive, l.isOn(roleRecursive))
		s.wide.add(wideGlob, l.isGlob())
		s.scripted = s.scripted || l.role&(roleScript|roleQuery) != 0
		if l.kind == switchLeaf || l.isProse() || p.overworked() {
			continue
		}
		spots := p.spots(dirs, l.name(), l.isGlob())
		s.guarded = append(s.guarded, spots...)
		if l.role&roleScript != 0 {
			for _, token := range tokens(l.text) {
				s.guarded = append(s.guarded, p.spots(dirs, token, false)...)
			}
		}
		if l.isTarget() {
			s.targets = append(s.targets, spots...)
		}
		if l.isPath() {
			s.paths = append(s.paths, spots...)
			if !plainName(l.text) {
				s.paths = append(s.paths, spot{path: nowhere})
			}
		}
	}
	if _, named := p.args["path"]; p.Tool == toolSearch && !named {
		s.dirs = p.ends(p.cwd, ".")
		s.guarded = append(s.guarded, p.spots(dirs, ".", false)...)
	}
	return s
}

// tokens splits text wherever a file name could be embedded in it.
func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`=:,;(){}@<>|&", r) })
}

// lineDirs returns every folder that a line may be in. A cd can fail or sit in a subshell, so the
// folders before it stay possible.
func (p *parsed) lineDirs() []string {
	dirs := p.ends(p.cwd, ".")
	for _, c := range p.line.All() {
		to, moves := destination(c)
		if !moves {
			continue
		}
		for _, s := range p.spots(dirs, to, false) {
			if !slices.Contains(dirs, s.path) {
				dirs = append(dirs, s.path)
			}
		}
		if len(dirs) > maxDirs || len(to) > maxPathBytes {
			p.unreadable = true
			return dirs[:1]
		}
	}
	return dirs
}

func destination(c shell.Command) (to string, moves bool) {
	switch program, last := c.Program(), c.Words[len(c.Words)-1]; {
	case program != "cd" && program != "pushd":
		return "", false
	case len(c.Words) == 1:
		return "~", true
	case strings.HasPrefix(last.Text, "-") || last.Unknown && !strings.HasPrefix(last.Text, "~"):
		return path.Join(nowhere, last.Text), true
	default:
		return last.Text, true
	}
}

// lineSteps describes each command of a shell line, and in rest what lies outside them.
func (p *parsed) lineSteps(dirs []string) (steps []step, rest step) {
	for _, c := range p.line.Commands {
		steps = append(steps, p.commandStep(c, dirs))
	}
	if p.line.Inert && !slices.ContainsFunc(steps, func(s step) bool { return !s.read }) {
		// Every name that one command hands to another is among that one's paths, so only those matter.
		for i := range steps {
			steps[i].guarded = steps[i].paths
		}
	}
	for _, w := range p.line.Others {
		p.addWord(&rest, w, dirs)
	}
	for _, dir := range dirs {
		rest.guarded = append(rest.guarded, spot{path: dir})
	}
	return steps, rest
}

var (
	remoteCopiers = words.Set("rclone rsync scp sftp")
	remotePath    = lazy.Regexp(`^[^/-][^/]*:`)
	// A path that leaves the folder, in a word such as name@/etc/a, name=</etc/a or file://host/etc/a.
	markedPath = lazy.Regexp(`(?is)^[^/]*?(?:[@<]|file:(?://[^/]*)?)((?:[/~]|\.\./).*)`)
)

func (p *parsed) commandStep(c shell.Command, dirs []string) step {
	s := step{command: c, dirs: dirs, scripted: c.Kind() == shell.Interpreter}
	for _, started := range append([]shell.Command{c}, c.Inner...) {
		force, recursive := started.Widens()
		s.wide.add(wideForce, force)
		s.wide.add(wideRecursive, recursive)
		sub, _ := started.Subcommand()
		for i, w := range started.Words {
			if i == 0 && strings.Contains(w.Text, "/") {
				s.guarded = append(s.guarded, p.spots(dirs, w.Text, false)...)
			} else if i > 0 && (i != sub || w.Unknown) {
				p.addWord(&s, w, dirs)
			}
			if remoteCopiers[started.Program()] && remotePath().MatchString(w.Text) {
				s.paths = append(s.paths, spot{path: nowhere})
			}
		}
	}
	if s.scripted {
		p.addScript(&s, dirs)
	}
	if opens, ok := c.Reads(); ok {
		p.addRead(&s, opens, dirs)
	}
	return s
}

// addScript guards the names that are embedded in an interpreter's script.
func (p *parsed) addScript(s *step, dirs []string) {
	texts := []string{s.command.Input}
	for _, w := range s.command.Words[1:] {
		texts = append(texts, w.Text)
	}
	for _, token := range slices.Compact(slices.Sorted(slices.Values(tokens(strings.Join(texts, " "))))) {
		s.guarded = append(s.guarded, p.spots(dirs, token, false)...)
	}
}

// addRead narrows a step that changes nothing to the paths that it opens.
func (p *parsed) addRead(s *step, opens []shell.Word, dirs []string) {
	s.paths = nil
	if s.command.Program() == "cd" { // The folders already hold where it leads.
		s.read, s.targets = p.inside(dirs...), nil
		return
	}
	for _, w := range opens {
		s.paths = append(s.paths, p.spots(dirs, w.Text, w.Glob)...)
	}
	s.guarded = append(s.guarded, s.paths...)
	s.read = p.allInside(s.paths)
}

// addWord notes a word that may be a path, or may hold one as --out=PATH, -oPATH and @PATH do.
func (p *parsed) addWord(s *step, w shell.Word, dirs []string) {
	if w.Text == "/dev/null" || w.Text == "" {
		return
	}
	s.wide.add(wideGlob, w.Glob || strings.Contains(w.Text, "*"))
	if w.Unknown {
		s.aimless, s.paths = true, append(s.paths, spot{path: nowhere})
	}
	if w.Unknown && w.Text == "*" {
		return
	}
	glob := w.Glob || w.Unknown
	for _, name := range embeddedPaths(w.Text) {
		spots := p.spots(dirs, name, glob)
		s.paths, s.guarded = append(s.paths, spots...), append(s.guarded, spots...)
		if !strings.HasPrefix(name, "-") {
			s.targets = append(s.targets, spots...)
		}
	}
	if inner := tokens(w.Text); !strings.ContainsAny(w.Text, " \t\n") && (len(inner) != 1 || inner[0] != w.Text) {
		for _, token := range inner {
			s.guarded = append(s.guarded, p.spots(dirs, token, glob)...)
		}
	}
}

func embeddedPaths(word string) []string {
	names := []string{word}
	_, value, attached := strings.Cut(word, "=")
	switch start := strings.IndexAny(word, "/~."); {
	case attached && value != "":
		names = append(names, value)
	case strings.HasPrefix(word, "-") && start > 0:
		names = append(names, word[start:])
	}
	last := names[len(names)-1]
	if bare := strings.TrimPrefix(strings.TrimPrefix(last, "@"), "file://"); bare != last {
		names = append(names, bare)
	}
	if m := markedPath().FindStringSubmatch(word); m != nil && !slices.Contains(names, m[1]) {
		names = append(names, m[1])
	}
	return names
}
