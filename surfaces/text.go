package surfaces

import (
	"slices"
	"strings"
	"unicode"

	"nod/internal/lazy"
)

// Kind is what a typed message is, taken as a whole.
type Kind int

// The kinds of message. Anything in doubt is Other, never Yes.
const (
	Other    Kind = iota // ordinary text
	Yes                  // a plain yes and nothing else
	No                   // a plain no and nothing else
	Resume               // "ok, continue", which is never consent
	Question             // asks something, and so decides nothing
	Command              // a command for nod
)

// Typed is the reading of one message.
type Typed struct {
	Kind Kind
	// Command and Arg are set for a Command, in lower case. After a slash, Command may be a word
	// that nod does not know, and Arg holds all the words that follow it.
	Command, Arg string
}

// Verb is a word that is a command even with no slash before it.
type Verb struct {
	Name     string
	Shows    bool // It changes nothing: "status?" asks for the status, but "stop?" is no order to stop.
	TakesArg bool // One more word may follow it.
}

const (
	questionMarks = "?？؟¿‽⁇⁈⁉❓❔"
	closingMarks  = " .,;:!…。！，" + questionMarks
)

var (
	yeses = []string{
		"yes", "y", "yeah", "yep", "yup", "sure", "ok", "okay", "allow", "allow it", "allow once",
		"approve", "approved", "go ahead", "yes please", "yes go ahead", "👍", "✅",
	}
	noes = []string{"no", "n", "nope", "nah", "no thanks", "deny", "deny it", "denied", "reject", "👎", "❌"}

	leadingMention  = lazy.Regexp(`^@\w+[,:]? `)
	trailingMention = lazy.Regexp(` @\w+([` + closingMarks + `]*)$`)
	slashCommand    = lazy.Regexp(`^/(\w+)(?:@\w+)?(?: (.*))?$`)
	resume          = lazy.Regexp(`^((ok|okay|okey|o k|k) ?)?((please|pls) )?continue( please| pls)?$`)
	// People leave the question mark out, and a reply that is no question denies a card.
	questionOpening = lazy.Regexp(
		`^(what|why|which|how|where|who)(['’]s| is| are| was| do| does| did| will| would| should) `)
)

// Read says what a whole message is. Case, spacing, closing punctuation and a mention at either
// end make no difference, except that nothing with a question mark is a Yes, a No or a Resume.
func Read(text string, verbs ...Verb) Typed {
	text = normalize(text)
	body := strings.TrimRight(text, closingMarks)
	if m := slashCommand().FindStringSubmatch(body); m != nil {
		return Typed{Kind: Command, Command: m[1], Arg: m[2]}
	}
	if strings.ContainsAny(text[len(body):], questionMarks) {
		if verbNamed(verbs, body).Shows {
			return Typed{Kind: Command, Command: body}
		}
		return Typed{Kind: Question}
	}

	words := strings.Fields(strings.ReplaceAll(body, ",", " "))
	phrase := strings.Join(words, " ")
	switch {
	case slices.Contains(yeses, phrase):
		return Typed{Kind: Yes}
	case slices.Contains(noes, phrase):
		return Typed{Kind: No}
	case resume().MatchString(strings.Join(strings.FieldsFunc(body, isSeparator), " ")):
		return Typed{Kind: Resume}
	case verbNamed(verbs, phrase).Name != "":
		return Typed{Kind: Command, Command: phrase}
	case len(words) == 2 && verbNamed(verbs, strings.TrimSuffix(words[0], ":")).TakesArg:
		return Typed{Kind: Command, Command: strings.TrimSuffix(words[0], ":"), Arg: words[1]}
	case questionOpening().MatchString(phrase):
		return Typed{Kind: Question}
	}
	return Typed{}
}

func verbNamed(verbs []Verb, name string) Verb {
	if i := slices.IndexFunc(verbs, func(v Verb) bool { return v.Name == name }); i >= 0 {
		return verbs[i]
	}
	return Verb{}
}

// normalize folds case and spacing, and drops emoji variants and a mention at either end.
func normalize(text string) string {
	text = strings.Map(func(r rune) rune {
		const emojiStyle, firstSkinTone, lastSkinTone = 0xFE0F, 0x1F3FB, 0x1F3FF
		if r == emojiStyle || (firstSkinTone <= r && r <= lastSkinTone) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	text = strings.Join(strings.Fields(text), " ")
	return trailingMention().ReplaceAllString(leadingMention().ReplaceAllString(text, ""), "$1")
}

// isSeparator includes quotation marks, since the notice shows "ok, continue" in them.
func isSeparator(r rune) bool {
	return strings.ContainsRune(" .,;:!…，-–—\"'“”‘’`", r)
}
