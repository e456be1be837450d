package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// Arguments that decide what a tool does.
	choosingKeys = words.Set("chart event image mode plan sandbox tier vote")
	// Words of arguments that decide who may do what.
	privilegeKeys = words.Set("access acl cidr permission permissions policy privilege privileges role roles visibility")
	// Arguments that say what sort of record is changed. The id of one of tableKeys does so too.
	recordSorts = words.Set("collection doctype entity model object sobject table")
	tableKeys   = words.Set("collection entity table")
	// With these in its name or its server's, a tool hands its text to an agent or a terminal.
	agentWords   = words.Set("agent claude codex copilot delegate devin gemini iterm terminal tmux")
	browserWords = words.Set("browser chrome click fill hover page playwright puppeteer")
	// Arguments for which 1 is a yes.
	switchKeys = words.Set("active admin archived deleted disabled enabled is preview public publish published trashed")
	// Arguments for which a no is what leaving them out means.
	optInKeys = words.Set("archived deleted double submit trashed")
	// Arguments that hand a program its words, unless they also have one of dataKeys.
	commandKeys = words.Set("args arguments argv input stdin subcommand")
	dataKeys    = words.Set("file path text url")
	// With these in its name a tool takes its input for mere text.
	rewordingVerbs = words.Set("classify embed summarize translate")
	// Words after which an argument is still about what stands before them, as in project_key.
	namingKeys = words.Set("arn id key name ref slug")
	// Arguments beside scopes that say which system a call changes.
	stageKeys = words.Set("account app bucket context profile remote stage zone")
	// States and labels with which it takes a record away, or shows it to all.
	decisiveStates = words.Set(`abandoned canceled cancelled deleted draft publish published refunded spam suspended
		trash void`)
	markingKeys = words.Set("label labels state status")
	// With these in its name a tool sets whatever its key names.
	settingNouns = words.Set("config configuration context setting")
	// With these in its name a tool reaches the person or the channel that it is given.
	reachingWords = words.Set("dm message ping to")
	// Arguments that say who is reached, and values that leave nobody out.
	audienceKeys = words.Set("audience audiences cohort cohorts segment segments subscribers")
	everybody    = words.Set("* all everyone")
	// Arguments that say nothing of what is run.
	idleKeys = words.Set("index limit timeout")
	// With these in its name a tool may take all records, or invite people.
	wideningWords = words.Set("all many bulk event meeting")
	// With these in its name a tool does whatever the script, job or target that it is given does.
	startingVerbs = words.Set("run execute exec make trigger invoke dispatch launch")
	// So it does with one of these verbs, and then one of these nouns.
	callingVerbs = words.Set("build call play retry start use")
	calledNouns  = words.Set("build function job pipeline process service tool workflow")
	fileNouns    = words.Set("file files note object objects")
	// With these in its name a tool runs whatever text it is given.
	scriptingWords = words.Set("eval evaluate javascript")
	// manifest is a text that says what sort of resource is changed, and where.
	manifest = lazy.Regexp(`(?m)^[\s{]*"?(?:apiVersion|kind|Resources)"?:|^resource "`)
	// With these, what a tool destroys holds any number of things.
	containerNouns = words.Set(`app bucket cluster collection database dir directory folder index namespace path project
		repo repository schema stack table truncate volume instance queue topic topics`)
)

// choices returns the arguments with which the same tool does another thing.
func (t serverTool) choices(a Action) (all []Target) {
	t.takesContainer = slices.ContainsFunc(t.leaves, func(l Leaf) bool {
		return l.namesSort() && containerNouns[strings.TrimSuffix(strings.ToLower(l.Text), "s")]
	})
	t.counts = map[string]int{}
	for _, l := range t.leaves {
		t.counts[l.Name]++
	}
	for _, l := range t.leaves {
		text := strings.TrimSpace(l.Text)
		if text != "" && t.isChoice(a, l, text) {
			all = append(all, Target{Role: Detail, Key: l.Name, Value: l.Name + "=" + text})
		}
	}
	return all
}

func (t serverTool) isChoice(a Action, l Leaf, text string) bool {
	switch {
	case a.Effect == Unknown && !a.Looks && l.isCommandWord() && !words.Any(t.name, rewordingVerbs):
		return true
	case l.isFilter() && (a.Effect == Destroy || !a.Looks && !t.picksElement(l)): // Another may take more.
		return true
	case !a.Looks && t.takesOrders(l):
		return true
	case t.isText(l):
		return !a.Looks && !proseKeys[l.lastWord()] && manifest().MatchString(text)
	case slices.Contains([]string{"0", "false", "no", "none", "off"}, strings.ToLower(text)):
		return !a.Looks && l.decidesByNo(text)
	case a.Effect == Destroy && (t.counts[l.Name] > 1 || strings.Contains(text, ",")):
		return true // A grant for one record is none for many.
	}
	return l.picksOperation() || l.namesSort() ||
		!a.Looks && (l.isDecisive(text) || t.picksWork(a, l) || t.picksPlace(a, l, text))
}

// picksElement reports whether the argument says where on a page a browser acts.
func (t serverTool) picksElement(l Leaf) bool {
	return l.lastWord() == "selector" && words.Any(slices.Concat(t.server, t.name), browserWords)
}

// takesOrders reports whether the argument says in words what the tool is to do.
func (t serverTool) takesOrders(l Leaf) bool {
	server := t.server
	if len(server) > 2 && server[0] == "claude" && (server[1] == "ai" || server[1] == "in") { // As in claude_ai_Slack.
		server = server[2:]
	}
	isAgent := words.Any(slices.Concat(server, t.name), agentWords) ||
		slices.Equal(t.name, []string{"conversation", "process"})
	isTask := l.Name == "task" && slices.Contains(t.name, "browser")
	return l.Name == "instructions" || isTask ||
		isAgent && slices.Contains([]string{"keys", "message", "prompt", "task", "text"}, l.Name)
}

func (l Leaf) isCommandWord() bool {
	name := words.Split(l.Name)
	isData := slices.Contains(name, "input") && words.Any(l.key, dataKeys)
	return words.Any(name, commandKeys) && !isData
}

// subject returns the last word of the argument's name that says what it is about.
func (l Leaf) subject() string {
	name := words.Split(l.Name)
	for len(name) > 1 && namingKeys[name[len(name)-1]] {
		name = name[:len(name)-1]
	}
	return strings.Join(name[max(0, len(name)-1):], "")
}

// decidesByNo reports whether a no for the argument may be something else than leaving it out.
func (l Leaf) decidesByNo(text string) bool {
	switch {
	case switchWidth(l.key) != 0 || words.Any(l.key, optInKeys):
		return false
	case l.isDryRun(), words.Any(l.key, switchKeys), l.lastWord() == "replicas":
		return true
	}
	return text == "false"
}

// picksPlace reports whether the argument says where a tool acts, or names what is too much to lose with its like.
func (t serverTool) picksPlace(a Action, l Leaf, text string) bool {
	about := l.subject()
	role := t.roleOf(l, text)
	isName := (role == Name || role == Detail) && !strings.Contains(text, " ")
	switch {
	case slices.Contains(l.key, "time") || slices.Contains(l.key, "color"): // A zone or a space of another sort.
		return false
	case role != Address && (scopeKeys[about] || stageKeys[about] && about != "context" || about == "context" && isName):
		return true
	case isName && namesProduction(text), recordSorts[about] && (role != Record || tableKeys[about]):
		return true
	case personKeys[about] && words.Any(t.name, reachingWords):
		return true
	case (l.Name == "key" || l.Name == "name") && words.Any(t.name, settingNouns):
		return true
	case about == "refspec", about == "ref" && words.IsMainBranch(text), strings.HasPrefix(text, "refs/heads/"):
		return true
	case a.Effect != Destroy:
		return false
	}
	isOwnThing := slices.Contains(t.name, about) && role == Record
	if role == Path {
		return path.Ext(text) == "" && !words.Any(t.name, fileNouns) || path.Base(text) == "."
	}
	isContainer := containerNouns[about] && !isOwnThing || t.takesContainer || l.Name == "type"
	return role == URL || about == "channel" || isContainer || words.IsMainBranch(text)
}

func (l Leaf) isDecisive(text string) bool {
	switch {
	case l.isDryRun(), everybody[strings.ToLower(text)], audienceKeys[l.subject()]:
		return true
	case isYes(text) && (text != "1" || words.Any(l.key, switchKeys)):
		isWidth := len(l.key) == 1 && switchWidth(l.key) != 0 // A grant covers less of that too.
		return !isWidth && !strings.Contains(l.Name, ".annotations.")
	case slices.Contains(l.key, "state") && strings.HasPrefix(strings.ToLower(text), "close"): // As "gh issue close" does.
		return true
	case decisiveStates[strings.ToLower(text)] && words.Any(l.key, markingKeys):
		return true
	case len(l.key) == 1 && choosingKeys[l.key[0]], words.Any(l.key, privilegeKeys), strings.HasSuffix(text, ".0/0"):
		return !strings.HasPrefix(l.Name, "messages.")
	}
	return l.namesStage() && namesProduction(text)
}

// picksWork reports whether the argument names the script that a tool runs, the folder or table that it destroys,
// or the branch that it writes to.
func (t serverTool) picksWork(a Action, l Leaf) bool {
	isBranch := a.Effect != Send && l.lastWord() == "branch" && !slices.Contains(t.name, "branch")
	if isBranch || len(t.name) == 0 || l.Text == "true" || words.Any(l.key, idleKeys) {
		return isBranch
	}
	takesWhole := a.Effect == Destroy && (a.Width&Recursive != 0 || containerNouns[t.name[len(t.name)-1]])
	lead := t.name[:min(2, len(t.name))]
	calls := words.Any(lead, callingVerbs) && words.Any(t.name[1:], calledNouns)
	return takesWhole || calls || words.Any(lead, startingVerbs)
}

func (l Leaf) isDryRun() bool { return len(l.key) > 0 && strings.HasPrefix(l.key[0], "dry") }

// namesSort reports whether the argument is like resourceType.
func (l Leaf) namesSort() bool {
	return slices.Equal(l.key, []string{"kind"}) ||
		len(l.key) == 2 && (l.key[0] == "resource" || l.key[0] == "object") && (l.key[1] == "type" || l.key[1] == "kind")
}

// namesStage reports whether the argument may say where a call takes place.
func (l Leaf) namesStage() bool {
	return words.Any(l.key, scopeKeys) || slices.Contains([]string{"context", "profile", "stage", "target"}, l.lastWord())
}

// namesProduction reports whether a name is like prod, shop-live or Production EU.
func namesProduction(name string) bool {
	return slices.ContainsFunc(words.Split(name), func(word string) bool {
		word = strings.TrimRight(word, "0123456789")
		return word == "prod" || word == "prd" || word == "production" || word == "live"
	})
}

func (t serverTool) mayWiden(a Action) bool {
	isPlace := func(x Target) bool { return x.Role == Path || x.Role == Branch }
	return slices.ContainsFunc(a.Targets, isPlace) ||
		!a.Looks && (words.Any(t.name, wideningWords) || slices.ContainsFunc(t.leaves, Leaf.isFilter))
}
