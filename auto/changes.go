package auto

import (
	"slices"
	"strings"

	"nod/auto/internal/act"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// Verbs with which a description says that the tool only looks.
	showingVerbs = words.Set("get list search read fetch show view find describe count look return retrieve check display calculate estimate")
	// Verbs that say nothing until one knows what is run.
	runningVerbs  = words.Set("run execute exec make")
	changeMethods = words.Set("post put patch delete")

	sentenceEnd = lazy.Regexp(`[.!]\s|\n`)
	clauseStart = lazy.Regexp(`(?i),|;|\b(?:and|or|then|use this(?: tool)? to|this tool|tool to|allows? (?:you|the user) to)\b`)
)

// describedActions returns the clauses of a description's first sentence, each from its verb on.
func describedActions(description string) (clauses [][]string) {
	sentence := sentenceEnd().Split(strings.TrimSpace(head(description, maxDescriptionBytes)), 2)[0]
	for _, clause := range clauseStart().Split(sentence, -1) {
		name := words.Split(clause)
		for len(name) > 1 && strings.HasSuffix(name[0], "ly") && !words.IsChangeVerb(name[0]) {
			name = name[1:]
		}
		// After a verb that looks, the rest lists what is looked at: "Get commits, tags and releases".
		listed := len(clauses) > 0 && showingVerbs[clauses[0][0]]
		if len(name) == 0 || listed && (len(name) < 2 || !objectOpeners[name[1]]) {
			continue
		}
		name[0] = plainVerb(name[0])
		clauses = append(clauses, name)
	}
	return clauses
}

var objectOpeners = words.Set("it them its their the a an all")

// plainVerb takes the ending off "sends", "pushes" and "copies".
func plainVerb(verb string) string {
	for _, plain := range []string{verb, strings.TrimSuffix(verb, "es"), strings.TrimSuffix(verb, "ies") + "y"} {
		if words.IsChangeVerb(plain) || showingVerbs[plain] {
			return plain
		}
	}
	return strings.TrimSuffix(verb, "s")
}

// toolChanges reports whether a tool's name, description or arguments show that it changes something.
func (p *parsed) toolChanges(all []leaf) bool {
	name, queries := words.OfTool(p.Tool), false
	for _, l := range all {
		switch {
		case l.isSQL() && act.ReadSQL(l.text).Changes:
			return true
		case l.isSQL():
			queries = true
		case l.key == "method" && changeMethods[fold(l.text)]:
			return true
		case (l.key == "action" || l.key == "operation") && l.kind == textLeaf && words.Changes(words.Split(head(l.text, maxLabelBytes))):
			return true
		}
	}
	if queries {
		name = slices.DeleteFunc(name, func(word string) bool { return runningVerbs[word] })
	}
	reads := len(words.Unread(name)) < len(name)
	return words.Changes(name) || slices.ContainsFunc(describedActions(p.Description), func(clause []string) bool {
		// Under a name that reads, "Release notes of a project" starts with a noun.
		verb := clause[0]
		return !runningVerbs[verb] && words.IsChangeVerb(verb) && (!reads || words.AlwaysChanges(verb) || len(clause) > 1 && objectOpeners[clause[1]])
	})
}
