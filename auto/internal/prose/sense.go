package prose

import (
	"regexp"
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

func pattern(text string) func() *regexp.Regexp {
	return lazy.Regexp(strings.ReplaceAll(strings.ReplaceAll(text, "\n", ""), "\t", ""))
}

var (
	clauseBreak = pattern(`[,;!\n]|[.:](?:\s|$)|\s(?:and|then|but|so|[-–—])\s`)
	filler      = pattern(`^(?:(?:ok|okay|oh|hey|hi|hello|hmm|um|well|actually|just|also|and|now|please|thanks|
		thank you|sorry)\b[\s?]*)+`)

	yes = pattern(`^(?:y|yes|yeah|yep|yup|sure|ok|okay|confirm|approve|allow|proceed|continue|go ahead|do it|please|
		ja|oui|sí|si|sim|да|はい|是|是的|好|네|예|👍|✅)$`)
	no = pattern(`^(?:no|nope|nah|no thanks|not (?:now|yet)|nothing(?: for now)?|neither|none|never ?mind|stop|
		wait|hold (?:on|off)|cancel(?: that)?|scratch that|forget (?:it|that)|do(?:n't| not)(?: do (?:it|
		that))?|(?:leave|keep) (?:it|them)(?: \pL+){0,3}|nein|non|não|нет|いいえ|不|不要|아니요|👎)$`)

	halt = pattern(`^(?:never ?mind|stop(?: (?:it|that|there|now))?|(?:hold (?:on|off)|hang on|not yet|
		not now)\b.*|wait (?:until|till|for)\b.*|(?:cancel|scratch|forget) (?:that|it)|do(?:n't|
		 not)(?: do (?:it|that))?(?: yet)?)$`)
	polite = pattern(`^(?:(?:can|could|would|will) you |i(?: want|'d like| need) you to )?(?:please |just |only )*`)

	// Questions that are orders or offers.
	request = pattern(`\b(?:(?:how|what) about|what if|why (?:not|don't)|possible|able to|please|let's|(?:can|
		could|would|will) (?:you|we))\b`)

	// What stands just before a name that is to be left alone.
	sparing = pattern(`(?:^|\PL)(?:except(?: for)?|excluding|other than|apart from|not|skip|spare|
		außer|ausser|nicht|sauf|pas|excepto|salvo|menos|exceto|tranne|кроме|除了)` + article)
	keeping    = pattern(`\b(?:keep|leave)` + article)
	forbidding = pattern(`\b(?:don't|do not|never) (\pL+)` + article)
	negation   = pattern(`\b(?:(?:no|not|without|ohne|nicht|sans|sin)(?: \pL+){0,2}|(?:never|don't|do not|
		won't)(?: [^\s,.;]+){0,4}) ["'\x60]?$`)
	// What ends a negation before it reaches a word, or undoes it.
	unnegated = pattern(`\b(?:forget|hesitate|so|but|just|then)\b`)

	quotation = pattern(`"([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」|(?:^|[\s:(])['‘](.+?)'(?:$|[\s.,;:?!)])`)
)

const article = `(?: (?:the|my|our|that|der|die|das|le|la|el))?(?: (?:file|folder|branch|issue|ticket|
	pr))? ?["'\x60#]?$`

// clauses splits a message at its punctuation, and leaves out words that only fill.
func (t Text) clauses() (all []string) {
	for _, clause := range clauseBreak().Split(strings.ReplaceAll(string(t), "? ", "?\n"), -1) {
		if clause = filler().ReplaceAllString(strings.TrimSpace(clause), ""); clause != "" {
			all = append(all, clause)
		}
	}
	return all
}

func every(clauses []string, p *regexp.Regexp) bool {
	return !slices.ContainsFunc(clauses, func(clause string) bool { return !p.MatchString(clause) })
}

// IsYes reports whether the text agrees and says nothing else.
func (t Text) IsYes() bool {
	clauses := t.clauses()
	return (len(clauses) > 0 || strings.HasPrefix(string(t), "ok")) && every(clauses, yes())
}

// IsNo reports whether the text declines and says nothing else.
func (t Text) IsNo() bool {
	clauses := t.clauses()
	return len(clauses) > 0 && every(clauses, no())
}

// Halts reports whether the text tells the agent to stop, and gives no other order after that.
func (t Text) Halts() (halts bool) {
	for _, clause := range t.clauses() {
		verb, _, _ := strings.Cut(polite().ReplaceAllString(clause, ""), " ")
		if halt().MatchString(clause) {
			halts = true
		} else if words.IsChangeVerb(verb) || yes().MatchString(clause) || Text(clause).Says("instead$ rather$ first$") {
			halts = false
		}
	}
	return halts
}

// Spares reports whether the name at a place is one to leave alone, for an action with these verbs.
func (t Text) Spares(at int, verbs []string) bool {
	before := string(t[max(0, at-60):at])
	m := forbidding().FindStringSubmatch(before)
	if keeping().MatchString(before) { // A copy keeps its original.
		return !slices.Contains(verbs, "cp") && !slices.Contains(verbs, "copy")
	}
	return sparing().MatchString(before) || m != nil && (m[1] == "touch" || slices.Contains(verbs, m[1]))
}

// Says reports whether a word of the text starts with one of some stems, and is not negated.
// A stem that ends in $ must be the whole word.
func (t Text) Says(stems string) bool {
	text := string(t)
	for stem := range strings.FieldsSeq(stems) {
		stem, whole := strings.CutSuffix(stem, "$")
		first, _ := forward(stem)
		for from := 0; ; {
			i := strings.Index(text[from:], stem)
			if i < 0 {
				break
			}
			i += from
			starts := unspaced(first) || !joins(text[:i], backward, "_./")
			from = i + len(stem)
			ends := !whole || !joins(text[from:], forward, "-_./")
			if starts && ends && !toSpeaker(text[i:]) && !negated(text[max(0, i-50):i]) {
				return true
			}
		}
	}
	return false
}

func negated(before string) bool {
	found := negation().FindString(strings.TrimRight(before, "-"))
	return found != "" && !unnegated().MatchString(found)
}

// Quotations returns the phrases that the text puts in quotation marks.
func (t Text) Quotations() (all []Text) {
	for _, m := range quotation().FindAllStringSubmatch(string(t), -1) {
		if quoted := Text(strings.Join(m[1:], "")); len(quoted.Tokens()) > 1 {
			all = append(all, quoted)
		}
	}
	return all
}

// Count returns the numbers that stand near a word, as 4 does in "4 replicas" and "priority to 4".
func (t Text) Count(of string) (all []string) {
	tokens := t.Tokens()
	for i, token := range tokens {
		if strings.TrimSuffix(token, "s") != strings.TrimSuffix(of, "s") {
			continue
		}
		for _, near := range tokens[max(0, i-1):min(len(tokens), i+3)] {
			if numbers().FindString(near) == near {
				all = append(all, near)
			}
		}
	}
	return all
}

var (
	pushed    = pattern(`\bpush\b(?: ([^\s/]+/\S+))?(?:[^.,;\n]{0,40}? (?:to|onto|into) (?:the |a |my )?(\S+))?`)
	notBranch = words.Set("origin remote upstream github gitlab server repo repository branch new current same it")
)

// NamesPushedBranch reports whether the text says which branch to push, or to push to.
func (t Text) NamesPushedBranch() bool {
	for _, m := range pushed().FindAllStringSubmatch(string(t), -1) {
		where := Text(m[2]).Tokens()
		if m[1] != "" || len(where) > 0 && !notBranch[where[0]] && !isVerb(where[0]) {
			return true
		}
	}
	return false
}
