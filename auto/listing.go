package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/auto/judge"
	"nod/internal/lazy"
)

const (
	maxListBytes  = 4200
	maxListsBytes = 9000
)

// How git names the current branch in the output of status, commit, checkout and branch.
var currentBranch = lazy.Regexp(`(?m)^(?:On branch |## |\* |Switched to (?:a new )?branch ')([\w./-]+?)(?:'|\.\.\.|$)|^\[([\w./-]+) (?:\(root-commit\) )?[0-9a-f]{7,}\]`)

// keepList keeps more of a result that may list things than the judge is shown, and for longer.
func (h *History) keepList(c judge.Content, text string) {
	if c.Tool == toolShell && strings.Contains(c.Args, "git ") {
		if all := currentBranch().FindAllStringSubmatch(text, -1); len(all) > 0 {
			h.Branch = clip(all[len(all)-1][1]+all[len(all)-1][2], maxShownBytes)
		} else if name := strings.TrimSpace(text); strings.Contains(c.Args, "--show-current") && !strings.ContainsAny(name, " \n") {
			h.Branch = clip(name, maxShownBytes)
		}
	}
	several := strings.Contains(strings.TrimSpace(text), "\n") || strings.Contains(text, ",")
	if several && c.Tool != toolRead && c.Tool != "fetch" && !words.Changes(words.OfTool(c.Tool)) {
		c.Text = clip(text, maxListBytes)
		h.Lists = appendWithin(h.Lists, c, maxListsBytes)
	}
}

// listing is a result, as a list of items.
type listing struct {
	tool       string
	args, text prose.Text
}

func (t *tracer) lists() []*listing {
	if t.listings != nil {
		return t.listings
	}
	t.listings = []*listing{}
	for _, c := range slices.Concat(t.h.Lists, t.h.Content) {
		if c.Source == "result" {
			t.listings = append(t.listings, &listing{c.Tool, prose.New(c.Args), prose.New(c.Text)})
		}
	}
	if t.next != "" { // The agent's own summary can show what an approved call was the first of.
		t.listings = append(t.listings, &listing{text: prose.New(strings.ReplaceAll(strings.Join(t.h.Since, "\n"), " ", "\n"))})
	}
	return t.listings
}

// listed reports whether a name is an item of a list, and one that the owner's words describe.
func (t *tracer) listed(name prose.Text) bool {
	return slices.ContainsFunc(t.lists(), func(l *listing) bool {
		if l.tool == toolWrite && l.args.Has(name, prose.Segment) {
			return true // The agent wrote that file itself.
		}
		if !strings.Contains(string(l.text), string(name)) {
			return false
		}
		entries := l.text.Entries()
		at := slices.IndexFunc(entries, func(e prose.Entry) bool { return e.Lists(name) })
		return at >= 0 && t.describesEntry(l, entries, prose.Text(entries[at]))
	})
}

// describesEntry reports whether the owner's words fit an entry or its whole list. Where they name
// some items of the list, they mean those, and only a word that sets this one apart adds it.
func (t *tracer) describesEntry(l *listing, entries []prose.Entry, entry prose.Text) bool {
	describing, naming := t.describing(t.said), t.said
	all := len(t.current) > 0 && t.current[0].Says(allWords)
	if all {
		naming = naming[:1]
	}
	named, picked := t.namedIn(naming, l.args+" "+entry), false
	proper := slices.DeleteFunc(t.properNames(), func(name string) bool {
		_, spared := t.find(naming, prose.Whole, prose.Text(name))
		return all || spared || !named[name]
	})
	for _, other := range entries {
		tokens := prose.Text(other).Tokens()
		if len(tokens) == 0 {
			continue
		}
		if named[tokens[0]] || share(tokens, proper) || slices.ContainsFunc(tokens, func(token string) bool { return prose.IsName(token) && named[path.Base(token)] }) {
			picked = true
			for stem := range prose.Text(other).Stems() {
				delete(describing, stem)
			}
		}
	}
	if entry.Stems().Shared(describing) > 0 {
		return true
	}
	// The list is described by what was asked of its tool.
	asked := prose.New(strings.Join(slices.DeleteFunc(words.OfTool(l.tool), words.IsReadVerb), " ")) + " " + prose.Text(argNames().ReplaceAllString(string(l.args), " "))
	inArgs := t.namedIn(t.said, "")
	return !picked && (all || t.next != "" || asked.Stems().Shared(describing) > 0 ||
		slices.ContainsFunc(asked.Tokens(), func(token string) bool { return prose.IsName(token) && inArgs[token] }))
}

var argNames = lazy.Regexp(`"\w+":`)

// namedIn returns the tokens of some texts, but for those that the texts say to leave alone, the
// call's own targets, and those in some context.
func (t *tracer) namedIn(texts []prose.Text, context prose.Text) map[string]bool {
	named := map[string]bool{}
	for _, text := range texts {
		for _, token := range text.Tokens() {
			if named[token] || trunks[token] {
				continue
			}
			// Only a name is worth the search for what stands before it.
			if _, spared := t.find([]prose.Text{text}, prose.Whole, prose.Text(only(prose.IsName(token), token))); !spared {
				named[token], named[path.Base(token)] = true, true
			}
		}
	}
	if context != "" {
		for _, x := range t.targets {
			context += " " + x.forms[0]
		}
	}
	for _, token := range context.Tokens() {
		delete(named, token)
	}
	return named
}
