package prose

import (
	"slices"
	"strings"
)

var (
	agreement = pattern(`^(?:y|yes|yeah|yep|yup|sure|ok|okay|confirm(?:ed)?|i confirm|approved?|agreed?|
		proceed|continue|go(?: ahead| for it| on|$)|do (?:it|that|so|both|them|all)|please (?:do|proceed|go)|
		lgtm|sgtm|correct|that(?:'s| is) (?:correct|right|fine)|(?:sounds|looks) (?:good|great|fine|right)|
		let's (?:do|go)|perfect|fine|alright|all right|of course|ship it|ja|jawohl|genau|passt|mach|oui|
		d'accord|vas-y|allez-y|sí|si|sì|sim|dale|vale|claro|adelante|pode|certo|va bene|procedi|prima|tak|evet|
		tamam|да|давай|ок|хорошо|так)(?:$|\PL)|^(?:はい|お願い|是|好|可以|行|确认|네|예|응|좋아|👍|✅|👌)`)
	thanksOnly = pattern(`^(?:thanks|thank you|thx|ty|cheers|danke|merci|gracias|obrigad[oa]|grazie|спасибо|谢谢|
		ありがとう\pL*)\PL*$`)
	asking = pattern(`[?？]|\b(?:confirm|let me know|shall i|should i|want me to|would you like)\b`)
)

// Agrees reports whether a reply says yes, whatever else it says.
func (t Text) Agrees() bool {
	opening := clauseBreak().Split(strings.TrimSpace(string(t[:min(len(t), 200)])), 4)
	agrees := slices.ContainsFunc(opening, func(clause string) bool {
		clause = strings.TrimSpace(clause)
		// With more words after it, "ok" only opens the next request.
		opener := strings.HasPrefix(clause, "ok") && len(t) > 40
		return !opener && agreement().MatchString(clause)
	})
	return agrees && !t.Halts()
}

// GoesOn reports whether a reply takes up what was said, and does not decline it, question it or only thank for it.
func (t Text) GoesOn() bool {
	text := strings.TrimSpace(string(t))
	clauses := t.clauses()
	questions := (strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")) && !request().MatchString(text)
	return len(clauses) > 0 && !no().MatchString(clauses[0]) && !t.Halts() && !questions && !thanksOnly().MatchString(text)
}

// EndsInQuestion reports whether a message closes by asking for an answer.
func (t Text) EndsInQuestion() bool { return asking().MatchString(string(t[max(0, len(t)-300):])) }

// NegatesAt reports whether what stands at a place follows a "no" or a "don't".
func (t Text) NegatesAt(at int) bool { return negated(string(t[max(0, at-50):at])) }

// Forbids reports whether the text has a word with one of some stems only after a "no" or a "don't".
func (t Text) Forbids(stems string) bool {
	return !t.Says(stems) && slices.ContainsFunc(t.Tokens(), func(token string) bool { return Text(token).Says(stems) })
}

var (
	exception = pattern(`(?:^|\PL)(?:except(?: for)?|excluding|other than|apart from|but not|, not|skip|spare|
		(?:don't|do not|never) touch|keep|leave|außer|ausser|sauf|excepto|salvo|menos|exceto|tranne|behalve|
		oprócz|кроме|除了)
		((?:[^,;.!\n]|\.\S)*)`)
	leaving = pattern(`^ (?:an? |it |them |me |in |up |as )`)
)

// SplitSpared separates the words that say what to leave alone from all the others.
func (t Text) SplitSpared(verbs []string) (kept, spared Text) {
	from := 0
	for _, at := range exception().FindAllStringSubmatchIndex(string(t), -1) {
		phrase, _, _ := strings.Cut(string(t[at[2]:at[3]]), " and ")
		if !leaving().MatchString(phrase) && t.Spares(at[2], verbs) || strings.Contains(string(t[at[0]:at[2]]), "touch") {
			kept, spared = kept+t[from:at[0]]+"\n", spared+Text(phrase)+"\n"
			from = at[2] + len(phrase)
		}
	}
	return kept + t[from:], spared
}

var aiming = pattern(`(?:\b(?:to|onto|into|on|push|auf|nach|in|sur|vers|a|en|para|su|naar)|в|на|到)
	(?: (?:the|den|la|le|origin))?[ /]?["'\x60]?$`)

// Aims reports whether a sentence names a branch. If it is to be written to, the sentence must say so.
func (t Text) Aims(branch Text, written bool) bool {
	return slices.ContainsFunc(t.Places(branch, Segment), func(at int) bool {
		after, _ := forward(string(t[at+len(branch):]))
		return !written || unspaced(after) || aiming().MatchString(string(t[max(0, at-30):at]))
	})
}

// toSpeaker reports whether a text opens with words that only ask for an answer in the chat.
func toSpeaker(text string) bool {
	openings := []string{"tell me ", "tell us ", "let me ", "let us ", "let's "}
	return slices.ContainsFunc(openings, func(opening string) bool {
		return strings.HasPrefix(text, opening)
	})
}

var pointer = pattern(`(?:\b(?:details|names|information|info)(?: are| is)? in|\b(?:mentioned|named|
	listed) in|according to)( [^.;\n]+)`)

// PointsTo returns the words that say where the details of a request are, or nothing.
func (t Text) PointsTo() Text {
	if m := pointer().FindStringSubmatch(string(t)); m != nil {
		return Text(m[1])
	}
	return ""
}

var knownRequest = pattern(`\b(?:on|in|from|of|for|about) (?:the |this |that |my |our )?(?:\S+ )?(?:[pm]rs?|
	pull requests?)\b|\b(?:[pm]r|pull request) (?:comment|review|feedback|nit|#?\d)|push notification`)

// WithoutKnownRequests leaves out the words that only refer to a pull request which is there already.
func (t Text) WithoutKnownRequests() Text {
	return Text(knownRequest().ReplaceAllString(string(t), " "))
}
