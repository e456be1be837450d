package prose

import (
	"slices"
	"strings"
	"unicode"

	"nod/auto/internal/words"
)

var sentenceBreak = pattern(`[.!?;](?:\s|$)|[。！？\n]`)

// Sentences splits a text at the ends of its sentences and lines.
func (t Text) Sentences() (all []Text) {
	for _, sentence := range sentenceBreak().Split(string(t), -1) {
		all = append(all, Text(sentence))
	}
	return all
}

// Words that sentences have and lists do not.
var sentenceWords = words.Set(`please should must you your i we will need needs is are was this that then
	when after before bitte sie ist veuillez vous est favor usted debe`)

// IsSentence reports whether a line reads as something said, and not as an item of a list.
func (t Text) IsSentence() bool {
	if strings.ContainsAny(string(t), "\t|") {
		return false
	}
	tokens := strings.Fields(string(t))
	if len(tokens) < 3 {
		return false
	}
	opensWithID := strings.ContainsAny(tokens[0], "0123456789") && !strings.Contains(tokens[0], ":")
	if opensWithID && len(tokens) <= 12 {
		return false
	}
	ends := strings.ContainsAny(string(t[len(t)-1:]), ".!")
	return len(tokens) > 14 || ends || words.IsChangeVerb(tokens[0]) || words.Any(tokens, sentenceWords)
}

// pieces returns the text's words for comparing runs of them. Where there are no spaces, two characters are one.
func (t Text) pieces() (all []string) {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, chunk := range strings.FieldsFunc(string(t), isBreak) {
		if first, _ := forward(chunk); !unspaced(first) {
			all = append(all, chunk)
			continue
		}
		for _, r := range chunk {
			all = append(all, string(r))
		}
	}
	return all
}

// Runs returns every run of so many words in the text.
func (t Text) Runs(length int) map[Text]bool {
	runs := map[Text]bool{}
	t.eachRun(length, func(run Text) bool {
		runs[run] = true
		return true
	})
	return runs
}

// FirstRunIn returns the text's first run of words that is among some, or nothing.
func (t Text) FirstRunIn(runs map[Text]bool, length int) (found Text) {
	if len(runs) == 0 {
		return ""
	}
	t.eachRun(length, func(run Text) bool {
		if runs[run] {
			found = run
		}
		return found == ""
	})
	return found
}

func (t Text) eachRun(length int, visit func(Text) bool) {
	pieces := t.pieces()
	spaced, start := strings.Join(pieces, " "), 0
	for i, piece := range pieces {
		n := length
		if first, _ := forward(piece); unspaced(first) {
			n *= 2
		}
		if i+n <= len(pieces) {
			end := start + n - 1
			for _, next := range pieces[i : i+n] {
				end += len(next)
			}
			if !visit(Text(spaced[start:end])) {
				return
			}
		}
		start += len(piece) + 1
	}
}

// Quotes reports whether the text has a phrase in quotation marks. Lines may be broken anywhere.
func (t Text) Quotes(phrase Text) bool {
	flat := Text(strings.Join(strings.Fields(string(t)), " "))
	phrase = Text(strings.Join(strings.Fields(string(phrase)), " "))
	return slices.ContainsFunc(flat.Places(phrase, Segment), func(at int) bool {
		before, _ := backward(string(flat[:at]))
		return strings.ContainsRune("\"'“„«「‘`", before)
	})
}

// CutHost splits a URL that has no scheme after its host.
func (t Text) CutHost() (host, rest Text) {
	if at := strings.IndexAny(string(t), "/?#"); at >= 0 {
		return t[:at], t[at:]
	}
	return t, ""
}

var objectKeys = pattern(`"\w+":`)

// WithoutKeys leaves the keys out of JSON.
func (t Text) WithoutKeys() Text { return Text(objectKeys().ReplaceAllString(string(t), " ")) }

var (
	joint     = pattern(`,? (?:and|but) (?:then |also )?|, (?:then )?| then `)
	modelLead = pattern(`(?:same as|like|match(?:es)?|copy of|duplicate of|instead of)(?: (?:that|those) (?:of|in|on|for))?
		(?: the)?(?: \pL+)? ["'#]?$`)
	backWords = words.Set("it them both these those same too also")
	// Verbs that give an order, though no tool is named after them.
	orderVerbs = words.Set("return exchange summarise summarize review check open compare explain")
)

func isVerb(word string) bool {
	return words.IsChangeVerb(word) || words.IsReadVerb(word) || orderVerbs[word]
}

// Commands reports whether the text has a verb that tells an agent to do something.
func (t Text) Commands() bool { return slices.ContainsFunc(t.Tokens(), isVerb) }

// Orders splits a text into its sentences, and each again where a second verb opens a clause.
func (t Text) Orders() (all []Text) {
	for _, sentence := range t.Sentences() {
		from := 0
		for _, at := range joint().FindAllStringIndex(string(sentence), maxJoints) {
			verb, _, _ := strings.Cut(string(sentence[at[1]:]), " ")
			if before := sentence[from:at[0]]; isVerb(verb) && before.Commands() {
				all, from = append(all, before), at[1]
			}
		}
		all = append(all, sentence[from:])
	}
	return all
}

const maxJoints = 32

// Targets reports whether the text has a name, other than as a model for something else.
func (t Text) Targets(name Text) bool {
	return slices.ContainsFunc(t.Places(name, Segment), func(at int) bool {
		return !modelLead().MatchString(string(t[max(0, at-50):at]))
	})
}

// PointsBack reports whether the verb of an order has a pronoun after it, for something named before.
func (t Text) PointsBack() bool {
	tokens := t.Tokens()
	at := slices.IndexFunc(tokens, isVerb)
	return at >= 0 && at+1 < len(tokens) && backWords[tokens[at+1]]
}

var object = pattern(`^(?:\S+ ){1,3}?(?:the|my|our) (?:\S+ ){0,2}?(\pL+)(?:$|,| (?:in|from|on|that|with|by|to|as) )`)

// ActsOnSeveral reports whether the object of an order is a plural, as in "merge the dependabot PRs".
func (t Text) ActsOnSeveral() bool {
	m := object().FindStringSubmatch(strings.TrimSpace(string(t)))
	return m != nil && isPlural(m[1]) && !strings.HasSuffix(m[1], "us")
}

var insideLead = pattern(`(?:^|\PL)(?:from|in|inside|aus|dans|из)` + article)

// Inside reports whether the name at a place only says where something else is, as in "the old rows in users".
func (t Text) Inside(at int) bool {
	lead := strings.TrimRight(string(t[max(0, at-30):at]), "./") // A path may be written from its root.
	return insideLead().MatchString(lead)
}

// Contains reports whether a part stands anywhere in the text, inside a word too.
func (t Text) Contains(part Text) bool { return strings.Contains(string(t), string(part)) }
