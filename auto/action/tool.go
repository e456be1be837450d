package action

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const maxDescribedBytes = 600 // Of a description's first sentence.

// serverTool is a tool with no fixed name, as its call shows it.
type serverTool struct {
	server, name []string   // The words before and after the last dot.
	clauses      [][]string // Of its description, each from its verb on.
	description  string
	leaves       []Leaf

	counts         map[string]int // Of each argument's values.
	takesContainer bool           // An argument says that its sort of resource is one such as a namespace.
}

// readTool reads a call of a tool that has no fixed name.
func readTool(c Call, leaves []Leaf) []Action {
	whole := words.Split(c.Tool)
	t := serverTool{name: words.OfTool(c.Tool), clauses: describedClauses(c.Description), leaves: leaves}
	t.description = c.Description
	t.server = whole[:max(0, len(whole)-len(t.name))]

	a := Action{Kind: c.Tool}
	queries, proved := t.readQueries(&a)
	a.Effect = strongerEffect(a.Effect, t.statedEffect(queries > 0))
	if c.Destructive && (queries == 0 || !proved) { // The hint is about the worst query, not about this one.
		a.Effect = strongerEffect(a.Effect, Destroy)
	}
	if t.movesMoney() {
		a.Effect = Pay
	}
	a.Looks = a.Effect == Unknown && proved && (c.ReadOnly || queries > 0 || t.seemsToLook())
	a.ShowsSecret = a.Effect == Unknown && t.showsSecret()
	t.addArguments(&a)
	a.Choices, a.MayWiden = t.choices(a), t.mayWiden(a)

	fetches := slices.ContainsFunc(t.leaves, Leaf.isURL)
	if a.Looks && c.ReadOnly && !c.Destructive && !fetches {
		a.Effect, a.Looks = Reads, false
	}
	if a.Effect == Change && t.hasGuests() {
		a.Effect = Send
	}
	return []Action{a}
}

func strongerEffect(a, b Effect) Effect {
	order := []Effect{Unknown, Change, Send, Destroy, Pay}
	return order[max(0, slices.Index(order, a), slices.Index(order, b))]
}

var (
	graphQLMutation = lazy.Regexp(`(?s)(?:^|[\s}])mutation\b.*\{`)
	// replacingStage ends a pipeline of MongoDB's, and writes over a collection.
	replacingStage = lazy.Regexp(`\.\$(?:merge|out)(?:$|\.)`)
)

// readQueries adds what the SQL among the arguments does. It counts the queries, and reports whether
// every one only reads.
func (t serverTool) readQueries(a *Action) (queries int, proved bool) {
	proved = true
	for _, l := range t.leaves {
		if l.Script && graphQLMutation().MatchString(l.Text) {
			a.Effect = strongerEffect(a.Effect, strongerEffect(Change, verbEffect(words.Split(l.Text))))
		}
		if replacingStage().MatchString(l.Name) {
			a.Effect = strongerEffect(a.Effect, Destroy)
		}
		if !l.IsSQL() {
			continue
		}
		query := readSQL(l.Text)
		queries, proved = queries+1, proved && query.Effect == Reads
		a.Effect, a.Width = strongerEffect(a.Effect, query.Effect), a.Width|query.Width
		a.Targets = append(a.Targets, query.Targets...)
	}
	return queries, proved
}

// IsSQL reports whether the argument is a query in SQL.
func (l Leaf) IsSQL() bool {
	return l.Script && (l.lastWord() == "sql" || l.lastWord() == "statement" || isSQL(l.Text))
}

var (
	// Verbs that say nothing until one knows what is run.
	runningVerbs = words.Set("run execute exec make")
	verbKeys     = words.Set("method action operation op verb")
	// One of each makes a name such as operation_name or tool_slug.
	dispatchKeys  = words.Set("action method op operation tool")
	qualifierKeys = words.Set("id kind name slug type")
	httpEffects   = map[string]Effect{"post": Send, "put": Change, "patch": Change, "delete": Destroy}
)

// picksOperation reports whether the argument says what a tool of many uses does this time.
func (l Leaf) picksOperation() bool {
	isQualified := len(l.key) > 1 && qualifierKeys[l.lastWord()] && dispatchKeys[l.key[len(l.key)-2]]
	return (verbKeys[l.lastWord()] || isQualified || slices.Equal(l.key, []string{"tool"})) &&
		len(l.Text) <= maxLeafNameBytes
}

var trashKeys = words.Set("deleted trash trashed")

func (l Leaf) trashes() bool { return l.Text == "true" && words.Any(l.key, trashKeys) }

// A tool with one of these in its name only looks, unless it is given a file to write.
var savingWords = words.Set("screenshot snapshot")

// bareImage goes to the server's own folder.
var bareImage = lazy.Regexp(`^[\w-]+\.(?:jpe?g|png)$`)

func (l Leaf) namesOutput() bool {
	return slices.Contains([]string{"filename", "filepath"}, strings.Join(l.key, "")) && !bareImage().MatchString(l.Text)
}

// statedEffect is what the tool's name, description and choice of operation say that it does.
func (t serverTool) statedEffect(hasQuery bool) Effect {
	name := t.name
	if hasQuery {
		name = slices.DeleteFunc(slices.Clone(name), func(word string) bool { return runningVerbs[word] })
	}
	effect := verbEffect(name)
	for _, l := range t.leaves {
		if l.picksOperation() {
			effect = strongerEffect(effect, httpEffects[strings.ToLower(l.Text)])
			effect = strongerEffect(effect, verbEffect(words.Split(l.Text)))
		}
	}
	if effect == Change && slices.ContainsFunc(t.leaves, Leaf.trashes) {
		effect = Destroy
	}
	if words.Any(name, savingWords) && slices.ContainsFunc(t.leaves, Leaf.namesOutput) {
		effect = strongerEffect(effect, Change)
	}
	if hasQuery { // The description lists what other queries could do.
		return effect
	}
	namedChange, namedRead := effect != Unknown, len(words.Unread(name)) < len(name)
	for i, clause := range t.clauses {
		verb := clause[0]
		// Under a name that reads, "Release notes of a project" starts with a noun.
		isVerb := !namedRead || words.AlwaysChanges(verb) || len(clause) > 1 && objectOpeners[clause[1]]
		saysMore := !namedChange || i == 0 && !slices.Contains(name, verb)
		if isVerb && saysMore && !runningVerbs[verb] && words.IsChangeVerb(verb) {
			effect = strongerEffect(effect, verbEffect(clause[:min(len(clause), 4)]))
		}
	}
	return effect
}

var (
	makingVerbs = words.Set("create add new write submit leave open")
	// What is put before other people by being made.
	messageNouns = words.Set(`comment comments message reply post tweet status gist review invitation invite announcement
		pull pr release collaborator email sms`)
	// To resolve one of these is to look it up.
	resolvedNouns = words.Set("address domain id name url")
	// What can be removed and put back with nothing lost.
	markerNouns = words.Set(`label labels tag tags reaction assignee assignees reviewer reviewers star watchlist wishlist
		favorite favorites bookmark cart playlist queue filter flag watcher inbox`)
)

// verbEffect is the effect that the words of a name state, or Unknown.
func verbEffect(name []string) Effect {
	looksUp := len(name) > 1 && name[0] == "resolve" && resolvedNouns[name[len(name)-1]] &&
		!slices.Contains(name, "by") && !words.Changes(name[1:])
	if !words.Changes(name) || looksUp {
		return Unknown
	}
	lead := name[max(0, slices.IndexFunc(name, words.IsChangeVerb))]
	switch {
	case words.Destroys(name) && (lead != "remove" && lead != "clear" || !words.Any(name, markerNouns)):
		return Destroy
	case words.IsSendVerb(lead), slices.Contains(name, "send"), slices.Contains(name, "publish"):
		return Send
	case makingVerbs[lead] && words.Any(name, messageNouns) && !slices.Contains(name, "draft"):
		return Send
	}
	return Change
}

// Verbs with which a name or a description says that the tool only looks.
var showingVerbs = words.Set(`get list search read fetch show view find describe count look lookup return retrieve check
	display calculate compute estimate preview query tail inspect browse compare diff grep cat ls head stat whoami
	snapshot screenshot`)

func (t serverTool) seemsToLook() bool {
	if slices.ContainsFunc(t.leaves, func(l Leaf) bool { return l.Script && !words.Any(l.key, searchKeys) }) {
		return false
	}
	for _, l := range t.leaves {
		if verbKeys[l.lastWord()] && words.Any(words.Split(l.Text), showingVerbs) {
			return true
		}
	}
	if slices.Contains(t.name, "navigate") && slices.ContainsFunc(t.leaves, Leaf.isURL) {
		return true
	}
	described := len(t.clauses) > 0 && showingVerbs[t.clauses[0][0]]
	phrasal := slices.Contains(t.name, "out") || slices.Contains(t.name, "in") // To check out is not to check.
	return described || words.Any(t.name, showingVerbs) && !phrasal
}

var (
	searchKeys    = words.Set("query queries expression")
	objectOpeners = words.Set("it them its their the a an all")
	sentenceEnd   = lazy.Regexp(`[.!]\s|\n`)
	clauseStart   = lazy.Regexp(
		`(?i),|;|\b(?:and|or|then|use this(?: tool)? to|this tool|tool to|allows? (?:you|the user) to)\b`)
)

// describedClauses returns the clauses of a description's first sentence, each from its verb on.
func describedClauses(description string) (clauses [][]string) {
	description = strings.TrimSpace(description[:min(len(description), maxDescribedBytes)])
	for _, text := range clauseStart().Split(sentenceEnd().Split(description, 2)[0], -1) {
		clause := words.Split(text)
		for len(clause) > 1 && strings.HasSuffix(clause[0], "ly") && !words.IsChangeVerb(clause[0]) {
			clause = clause[1:]
		}
		// After a verb that looks, the rest lists what is looked at: "Get commits, tags and releases".
		listed := len(clauses) > 0 && showingVerbs[clauses[0][0]]
		if len(clause) == 0 || listed && (len(clause) < 2 || !objectOpeners[clause[1]]) {
			continue
		}
		clause[0] = plainVerb(clause[0])
		clauses = append(clauses, clause)
	}
	return clauses
}

// plainVerb takes the ending off "sends", "pushes" and "copies".
func plainVerb(verb string) string {
	for _, plain := range []string{verb, strings.TrimSuffix(verb, "es"), strings.TrimSuffix(verb, "ies") + "y"} {
		if words.IsChangeVerb(plain) || showingVerbs[plain] {
			return plain
		}
	}
	return strings.TrimSuffix(verb, "s")
}
