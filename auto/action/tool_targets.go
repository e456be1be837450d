package action

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const maxValueBytes = 200 // A longer value names nothing: it is a text.

// What the last word of an argument's name says about its value.
var (
	settingKeys = words.Set(`mode type kind status state priority severity scope format method strategy unit units color
		colour language lang locale encoding order sort direction timezone zone tz date time datetime timestamp start end due
		at until since when day deadline transition duration timeout limit offset page cursor output action operation op
		version sha etag response event currency country level frequency recurrence interval`)
	stateKeys  = words.Set("status state priority severity type transition stage resolution color")
	recordKeys = words.Set("id ids identifier uuid guid key keys number numbers no num pr pid iid sid ts arn sku ref")
	scopeKeys  = words.Set(`repo repository owner org organization project workspace database db schema namespace region
		cluster calendar team board space drive base tenant cloud site spreadsheet environment env`)
	personKeys = words.Set(`to cc bcc recipient recipients receiver receivers user users username usernames login handle
		member members assignee assignees reviewer reviewers collaborator collaborators email emails phone mention mentions
		channel channels chat room group contact`)
	guestKeys = words.Set("attendee attendees participant participants guest guests invitee invitees")
	// Values that open something to all, whatever their argument is called.
	audiences  = words.Set("anyone everyone public")
	branchKeys = words.Set("branch branches head base")
	hostKeys   = words.Set("host hostname domain ip server")
	urlKeys    = words.Set("url urls uri href endpoint webhook link")
	// Things that a call acts on, whatever its tool is called.
	thingKeys = words.Set(`name table collection bucket index topic queue service instance container pod deployment job
		workflow pipeline function package device entity issue ticket task document record account customer invoice label
		labels tag symbol target`)

	forceKeys     = words.Set("force forced overwrite hard permanent permanently purge")
	recursiveKeys = words.Set("recursive recursively recurse cascade")
	reachKeys     = words.Set("scope mode apply applies range")
	filterKeys    = words.Set("filter filters where selector pattern glob regex prefix match criteria query")

	momentValue  = lazy.Regexp(`^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|^\d\d?:\d\d(?::\d\d)?$`)
	numberValue  = lazy.Regexp(`^-?\d+(?:\.\d+)?$`)
	mailboxValue = lazy.Regexp(`[\pL\d._%+'-]+@[\pL\d-]+(?:\.[\pL\d-]+)+`)
)

// identifies reports whether a field with this name picks one thing out.
func identifies(key []string) bool {
	return len(key) > 0 && (recordKeys[key[len(key)-1]] || personKeys[key[len(key)-1]] || key[len(key)-1] == "name")
}

func (l Leaf) isURL() bool {
	text := strings.ToLower(strings.TrimSpace(l.Text))
	named := urlKeys[l.lastWord()] && text != ""
	return named || strings.Contains(text, "://") || strings.HasPrefix(text, "www.") || strings.HasPrefix(text, "//")
}

func (l Leaf) isFilter() bool { return words.Any(words.Split(l.Name), filterKeys) }

// hasGuests reports whether the call invites people, as an event with attendees does.
func (t serverTool) hasGuests() bool {
	return slices.ContainsFunc(t.leaves, func(l Leaf) bool { return words.Any(words.Split(l.Name), guestKeys) })
}

// addArguments gives an action its targets, texts and width.
func (t serverTool) addArguments(a *Action) {
	changes := !a.Looks
	for _, l := range t.leaves {
		text := strings.TrimSpace(l.Text)
		switch {
		case text == "" || text == "false" || l.IsSQL():
		case text == "true" || isYes(text) && words.Any(l.key, forceKeys):
			a.Width |= switchWidth(l.key)
		case reachKeys[l.lastWord()] && words.Any(words.Split(text), words.Set("all entire series following recursive")):
			a.Width |= Recursive
		case t.isText(l):
			a.Texts = append(a.Texts, l.Text)
		default:
			a.Targets = append(a.Targets, t.targets(l, text, a)...)
		}
	}
	if changes && slices.ContainsFunc(a.Targets, func(x Target) bool { return x.Pattern }) {
		a.Width |= ByPattern
	}
	if changes {
		a.Width |= t.sweep(a)
	}
	t.settleScopes(a)
}

func isYes(text string) bool {
	return slices.Contains([]string{"1", "y", "yes", "on", "true"}, strings.ToLower(text))
}

func switchWidth(key []string) Width {
	switch {
	case words.Any(key, forceKeys):
		return Forced
	case words.Any(key, recursiveKeys), slices.Contains(key, "all") && !slices.Contains(key, "day"):
		return Recursive
	}
	return 0
}

// sweep is the width of a tool that changes many records that no value picks, as delete_many does.
func (t serverTool) sweep(a *Action) Width {
	many := words.Any(t.name, words.Set("all many bulk rows"))
	filtered := slices.ContainsFunc(t.leaves, func(l Leaf) bool { return l.isFilter() && !l.IsSQL() })
	picked := slices.ContainsFunc(a.Targets, func(x Target) bool { return x.Role == Record || x.Role == Path })
	switch {
	case picked || a.Effect != Destroy && !slices.Contains(t.name, "update"):
		return 0
	case filtered:
		return ByPattern
	case many:
		return EveryRow
	}
	return 0
}

func (t serverTool) isText(l Leaf) bool {
	text := strings.TrimSpace(l.Text)
	if l.Key || l.isURL() && !strings.ContainsAny(text, " \n") && !proseKeys[l.lastWord()] {
		return false
	}
	list := personKeys[l.lastWord()] || guestKeys[l.lastWord()] || pathKeys[l.lastWord()]
	long := len(text) > maxValueBytes || strings.Contains(text, "\n")
	return proseKeys[l.lastWord()] || l.Script && !filterKeys[l.lastWord()] || long && !list
}

// targets returns what one value names: nothing for a setting or a date, several for a list of mailboxes.
func (t serverTool) targets(l Leaf, text string, a *Action) (all []Target) {
	role := t.roleOf(l, text)
	if role == "" {
		return nil
	}
	x := Target{Role: role, Value: text, Key: l.Name}
	switch role {
	case Address:
		for _, mailbox := range mailboxValue().FindAllString(text, -1) {
			all = append(all, Target{Role: Address, Value: mailbox, Key: l.Name})
		}
		if len(all) == strings.Count(text, "@") && len(all) > strings.Count(text, ",") {
			return all
		}
	case Path:
		x.Value, x.Use = strings.TrimPrefix(text, "file://"), t.useOf(l, a)
	case Record, Amount:
		if whole, fraction, _ := strings.Cut(text, "."); numberValue().MatchString(text) && fraction == "0" {
			x.Value = whole
		}
	}
	x.Pattern = role != URL && role != Detail && strings.Contains(text, "*")
	return []Target{x}
}

func (t serverTool) roleOf(l Leaf, text string) Role {
	last, about := l.lastWord(), l.lastWord()
	if len(l.key) > 1 && (recordKeys[last] || last == "name") { // It is about what stands before: repo_name, user_id.
		about = l.key[len(l.key)-2]
	}
	ownThing := slices.Contains(t.name, about) || slices.Contains(t.name, strings.TrimSuffix(about, "s"))
	switch {
	case l.isURL() && !strings.HasPrefix(text, "file:") && !strings.Contains(text, " "):
		return URL
	case (about == "destination" || about == "dest") && verbEffect(t.name) == Send && !spellsPath(text):
		return Address
	case l.Key, spellsPath(text) && l.Path, pathKeys[about] && !recordKeys[last] && !strings.Contains(text, ", "):
		return Path
	case momentValue().MatchString(text):
		return ""
	case slices.Equal(t.name, []string{"create", "branch"}) && !slices.Contains(l.key, "from") &&
		(ownThing || about == "name"):
		// A new branch harms nothing, whatever it is called.
		return ""
	case mailboxValue().MatchString(text), guestKeys[about], personKeys[about] && (!recordKeys[last] || !ownThing):
		return Address
	case branchKeys[about] && !recordKeys[last]:
		return Branch
	case scopeKeys[about]:
		return Scope
	case audiences[strings.ToLower(text)]:
		return Address
	case recordKeys[last] && stateKeys[about]: // The id of a state, not of a record.
		return Detail
	case recordKeys[last], ownThing && numberValue().MatchString(text) && !settingKeys[last] && thingKeys[last]:
		return Record
	case settingKeys[last] && !ownThing || settingKeys[last] && last != "order" && last != "event" && last != "page":
		return ""
	}
	return valueRole(l, text, ownThing)
}

// valueRole is the role of a value whose name says little.
func valueRole(l Leaf, text string, ownThing bool) Role {
	last := l.lastWord()
	partOfName := len(l.key) > 1 && slices.Contains([]string{"first", "last", "middle", "given", "family"}, l.key[0])
	switch {
	case hostKeys[last]:
		return Host
	case numberValue().MatchString(text) && !thingKeys[last]:
		return Amount
	case (thingKeys[last] || ownThing || pathKeys[last]) && !partOfName:
		return Name
	}
	return Detail
}

func (t serverTool) useOf(l Leaf, a *Action) Use {
	isSource := slices.ContainsFunc(l.key, func(word string) bool { return word == "source" || word == "src" })
	copies := slices.Contains(t.name, "copy") || slices.Contains(t.name, "cp")
	switch {
	case a.Looks, a.Effect == Send, copies && isSource:
		return Opens
	case words.Destroys(t.name):
		return Removes
	case words.Any(t.name, words.Set("create mkdir touch append edit")):
		return Alters
	}
	return Touches
}

// settleScopes makes a scope the target itself when nothing in it is named, or when the tool is about such scopes.
func (t serverTool) settleScopes(a *Action) {
	alone := len(a.Texts) == 0 && !slices.ContainsFunc(a.Targets, func(x Target) bool { return x.Role != Scope })
	for i, x := range a.Targets {
		itself := len(t.name) > 0 && slices.Contains(words.Split(x.Key), t.name[len(t.name)-1])
		if x.Role == Scope && (alone && a.Effect == Destroy || itself && x.Key != "table") {
			a.Targets[i].Role = Name
		}
	}
}
