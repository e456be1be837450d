package auto

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
)

// What a tool's name says it does. These lists only ever send a call to the judge or the owner.
var (
	readVerbs = words.Set("get list search read fetch show view find describe count lookup preview estimate")
	// Verbs that mean a change wherever they stand in a name.
	changeVerbs = words.Set(`delete remove destroy drop purge erase wipe truncate terminate kill create write overwrite edit
		modify replace rename insert upsert send publish upload revoke reset restart cancel execute exec rm rmdir mkdir mv`)
	// Verbs that are also nouns, as in get_commit. They count unless a read verb governs them.
	leadingVerbs = words.Set(`add append apply approve archive assign book clear close comment commit copy deploy disable
		enable forward grant import install invite mark merge move patch post push put reply restore run save scale
		schedule set share start stop submit sync touch trash trigger update`)
	conjunctions = words.Set("and or then")

	moneyVerbs = words.Set("pay buy sell withdraw donate remit reimburse disburse")
	moneyNouns = words.Set(`payment payout refund charge transfer purchase deposit withdrawal fund wire trade money
		donation reimbursement`)
	// What one commits to spend by creating it.
	commitments = words.Set("order subscription booking bid")
	commitVerbs = words.Set("place create submit renew confirm")
)

// unread returns the words of a name that no read verb governs: get_refund has none.
func unread(name []string) (rest []string) {
	// In charges_list the verb comes last.
	if n := len(name); n > 1 && readVerbs[name[n-1]] && strings.HasSuffix(name[n-2], "s") && !anyOf(name, conjunctions) {
		return name[:n-2]
	}
	reading := false
	for _, word := range name {
		reading = readVerbs[word] || reading && !conjunctions[word]
		if !reading {
			rest = append(rest, word)
		}
	}
	return rest
}

func anyOf(name []string, set map[string]bool) bool {
	return slices.ContainsFunc(name, func(word string) bool { return set[word] })
}

func nameChanges(tool string) bool {
	name := words.OfTool(tool)
	return anyOf(name, changeVerbs) || anyOf(unread(name), leadingVerbs)
}

// nameMovesMoney reads a name whose last words are its own and whose first may be its server's.
func nameMovesMoney(server, own []string) bool {
	rest := unread(own)
	if len(rest) == len(own) {
		rest = slices.Concat(server, own)
	}
	isMoney := func(word string) bool { return moneyNouns[strings.TrimSuffix(word, "s")] }
	return anyOf(own, moneyVerbs) || slices.ContainsFunc(rest, isMoney) || anyOf(rest, commitVerbs) && anyOf(rest, commitments)
}

// movesMoney reports whether the tool's name, description or arguments show that it does.
func (p *parsed) movesMoney(all []leaf) bool {
	if _, fixed := fixedTools[p.Tool]; fixed {
		return slices.ContainsFunc(p.line.All(), commandMovesMoney)
	}
	own, whole := words.OfTool(p.Tool), words.Split(p.Tool)
	if nameMovesMoney(whole[:max(0, len(whole)-len(own))], own) {
		return true
	}
	if opening := words.Split(head(p.Description, 32)); len(opening) > 0 {
		if verb := strings.TrimSuffix(opening[0], "s"); moneyVerbs[verb] || verb == "refund" || verb == "charge" || verb == "purchase" {
			return true
		}
	}
	var roles role
	for _, l := range all {
		roles |= l.role
	}
	return roles&roleAmount != 0 && roles&roleCurrency != 0 && len(unread(own)) == len(own)
}

// commandMovesMoney reads an unfamiliar program and its subcommands as a name: stripe refunds create.
func commandMovesMoney(c shell.Command) bool {
	if c.Kind() != shell.Unfamiliar {
		return false
	}
	name := words.Split(c.Program())
	for _, w := range c.Words[1:min(3, len(c.Words))] {
		if !isBareWord(w.Text) {
			break
		}
		name = append(name, words.Split(w.Text)...)
	}
	return nameMovesMoney(nil, name)
}

// isBareWord reports whether a word could be a subcommand.
func isBareWord(text string) bool {
	return text != "" && text[0] >= 'a' && text[0] <= 'z' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789:_-") == ""
}
