package install

import (
	"cmp"
	"fmt"
	"slices"
)

// group is the handlers that share a matcher. nod's has none, and so sees every tool.
type group struct {
	Hooks []handler `json:"hooks"`
}

// registration is a handler that an event must have.
type registration struct {
	event   string
	handler handler
}

// withHooks returns a file's text with nod's hooks, each once.
func (a agent) withHooks(f file, start []string) (string, error) {
	if a.hasPlugin() {
		return a.plugin(start), a.checkPlugin(f)
	}
	var wanted []registration
	for _, e := range a.Events {
		wanted = append(wanted, registration{e.Name, a.handler(e, start)})
	}
	return a.settle(f, wanted)
}

func (a agent) checkPlugin(f file) error {
	if f.text != "" && !a.wrotePlugin(f) {
		return fmt.Errorf("%s is not nod's plugin: rename it", f.path)
	}
	return nil
}

// installedIn reports whether a file that can be read holds any of nod's hooks.
func (a agent) installedIn(f file) bool {
	if a.hasPlugin() {
		return a.wrotePlugin(f)
	}
	text, err := a.settle(f, nil)
	return err == nil && text != f.text
}

// settle edits the settings until nod's hooks in them are exactly those wanted.
func (a agent) settle(f file, wanted []registration) (string, error) {
	d := newDocument(f)
	for text := f.text; ; text = d.text {
		root, err := d.root()
		if err == nil {
			err = d.checkShape(root, wanted)
		}
		if err != nil {
			return "", err
		}
		if !a.mendOne(d, root, wanted) {
			return text, nil
		}
	}
}

func (d *document) checkShape(root node, wanted []registration) error {
	hooks := root.get("hooks")
	if hooks.exists() && !hooks.is('{') && !hooks.is('n') {
		return d.errorAt(hooks, `"hooks" must be an object with a list for each event`)
	}
	err := d.checkOnce(root, "hooks")
	for _, w := range wanted {
		if event := hooks.get(w.event); event.exists() && !event.is('[') && !event.is('n') {
			return d.errorAt(event, "hooks.%s must be a list", w.event)
		}
		err = cmp.Or(err, d.checkOnce(hooks, w.event))
	}
	return err
}

// mendOne makes one edit, and reports false when none is needed.
func (a agent) mendOne(d *document, root node, wanted []registration) bool {
	hooks := root.get("hooks")
	missing := slices.Clone(wanted)
	for _, event := range hooks.items() {
		for _, g := range event.items() {
			for _, h := range g.get("hooks").items() {
				if !a.owns(h.get("command").text()) {
					continue
				}
				i := slices.IndexFunc(missing, func(w registration) bool { return w.event == event.name })
				switch matcher := g.get("matcher").text(); {
				case i < 0 || matcher != "" && matcher != "*":
					d.prune(root, hooks, event, g, h)
					return true
				case !h.holds(missing[i].handler):
					d.set(h, missing[i].handler)
					return true
				}
				missing = slices.Delete(missing, i, i+1)
			}
		}
	}
	if len(missing) == 0 {
		return false
	}
	name, ours := missing[0].event, []group{{[]handler{missing[0].handler}}}
	switch event := hooks.get(name); {
	case !hooks.exists():
		d.add(root, "hooks", map[string][]group{name: ours})
	case hooks.is('n'):
		d.set(hooks, map[string][]group{name: ours})
	case !event.exists():
		d.add(hooks, name, ours)
	case event.is('n'):
		d.set(event, ours)
	default:
		d.add(event, "", ours[0])
	}
	return true
}

// prune removes a handler, with each level above it that holds nothing else.
func (d *document) prune(root, hooks, event, g, h node) {
	parent, item := g.get("hooks"), h
	for _, above := range [][2]node{{event, g}, {hooks, event}, {root, hooks}} {
		if len(parent.items()) > 1 || above[1].hasComments() {
			break
		}
		parent, item = above[0], above[1]
	}
	d.remove(parent, item)
}

// obstacles says what in a settings file may keep the agent from running any hook.
func (a agent) obstacles(f file) (found []string) {
	root, err := newDocument(f).root()
	if a.hasPlugin() || err != nil {
		return nil
	}
	commented := root.hasComments() || isComment(root.BeforeExtra) || isComment(root.AfterExtra)
	switchedOff := root.get("hooksConfig").get("enabled").is('f')
	const unread = ": %s may not read the file, and would then run no hook."
	for _, o := range []struct {
		applies bool
		fix     string
	}{
		{root.get("disableAllHooks").is('t'), "Remove disableAllHooks from %s: %s runs no hook while it is true."},
		{switchedOff, "Remove hooksConfig.enabled from %s: %s runs no hook while it is false."},
		{f.bom != "", "Save %s without its byte-order mark" + unread},
		{root.hasTrailingComma(), "Remove the trailing commas from %s" + unread},
		{!a.Settings.Comments && commented, "Remove the comments from %s" + unread},
	} {
		if o.applies {
			found = append(found, fmt.Sprintf(o.fix, f.path, a.Title))
		}
	}
	return found
}
