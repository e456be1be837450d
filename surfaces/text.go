package surfaces

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nod/internal/lazy"
)

// Kind is what a typed message is, taken as a whole.
type Kind int

// The kinds of message. Anything in doubt is Other, never Yes.
const (
	Other      Kind = iota // ordinary text
	Yes                    // a plain yes and nothing else
	No                     // a plain no and nothing else
	Objection              // a plain no, and then more words
	Resume                 // "ok, continue", which is never consent
	Question               // asks something, and so decides nothing
	Command                // a command for nod
	Pleasantry             // "thanks!", which neither gives nor takes back anything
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
	Does     string
	Shows    bool // It changes nothing: "status?" asks for the status, but "stop?" is no order to stop.
	TakesArg bool // One more word may follow it.
}

const (
	questionMarks = "?؟¿‽❓❔"
	stops         = ".,:!¡。、،۔।" // A semicolon is none: in Greek it is the question mark.
	closingMarks  = " " + stops + questionMarks
	// botMention is one that a surface has not resolved. Any other may be a condition, as in "ok @5pm".
	botMention = `@(?:\w*bot|nod)`
	// maxAnswerWords bounds a plain answer, and each phrase of one.
	maxAnswerWords = 8
)

var (
	yeses, noes, shortNoes = phrases(yesPhrases), phrases(noPhrases), phrases(shortNoPhrases)
	neither, polite        = phrases(neitherPhrases), phrases(politePhrases)
	pleasantries, pauses   = phrases(pleasantPhrases), phrases(pausePhrases)

	leadingMention  = lazy.Regexp(`^` + botMention + `[,:]? `)
	trailingMention = lazy.Regexp(` ` + botMention + `([` + closingMarks + `]*)$`)
	slashCommand    = lazy.Regexp(`^/(\w+)(?:@\w+)?(?: (.*))?$`)
	everything      = lazy.Regexp(` (all|everything)\b`)
	// takeBack is stop or revoke, with words that add nothing but "all".
	takeBack = lazy.Regexp(`^(stop|revoke)(,? (stop|it|them|all|of|my|the|that|this|sessions?|agents?|grants?|🛑))+$`)
	// padding may go around a command.
	padding = lazy.Regexp(`^(please|pls),? |( (it|all|that|everything))?( now)?(,? (please|pls))?$`)
	resume  = lazy.Regexp(`^((ok|okay|okey|o k|k) ?)?((please|pls) )?continue( please| pls)?$`)
	// People leave the question mark out.
	questionOpening = lazy.Regexp(
		`^(what|why|which|how|where|who)('s| is| are| was| do| does| did| will| would| should) `)

	// Slack sends an emoji as its name.
	spellings = strings.NewReplacer("’", "'", ":+1:", "👍", ":thumbsup:", "👍", ":white_check_mark:", "✅",
		":ok_hand:", "👌", ":heavy_check_mark:", "✔", ":-1:", "👎", ":thumbsdown:", "👎", ":x:", "❌",
		":pray:", "🙏", ":tada:", "🎉", ":rocket:", "🚀", ":heart:", "❤", ":slightly_smiling_face:", "🙂", ":)", "🙂", ":-)", "🙂")
	emphasis = lazy.Regexp(`^[*_]+([^*_]+)[*_]+$`)
	codeSpan = lazy.Regexp("^`([^`]+)`$")
	// clauseBreak is a dash, or a semicolon that is not Greek's question mark.
	clauseBreak = lazy.Regexp(` - |[–—]|\b; `)
	// setApart is what people write with no space around it: an emoji, or the Chinese "don't".
	setApart     = lazy.Regexp(`\p{So}|^不要[紧緊]?`)
	emojiVariant = lazy.Regexp(`[\x{FE0F}\x{1F3FB}-\x{1F3FF}]|:skin-tone-\d:`)
)

// Read says what a whole message is. Case, spacing, closing punctuation and the bot's name at either
// end make no difference, except that nothing that ends in a question mark is a yes.
func Read(text string, verbs ...Verb) Typed {
	text = normalize(text)
	body := strings.TrimRight(text, closingMarks)
	if m := slashCommand().FindStringSubmatch(body); m != nil {
		if command, found := commandIn(m[1]+" "+m[2], verbs); found {
			return command
		}
		if verb := verbNamed(verbs, m[1]); verb.Name != "" && !verb.TakesArg && everything().MatchString(body) {
			m[2] = "all"
		}
		return Typed{Kind: Command, Command: m[1], Arg: m[2]}
	}
	if strings.ContainsAny(text[len(body):], questionMarks) {
		if verbNamed(verbs, body).Shows {
			return Typed{Kind: Command, Command: body}
		}
		return Typed{Kind: beforeQuestion(body)}
	}
	if command, found := commandIn(body, verbs); found {
		return command
	}
	switch {
	case resume().MatchString(strings.Join(strings.FieldsFunc(body, isSeparator), " ")):
		return Typed{Kind: Resume}
	case questionOpening().MatchString(body):
		return Typed{Kind: Question}
	}
	kind := answerIn(body)
	if hesitates := strings.HasSuffix(text, ".."); kind == Yes && hesitates {
		kind = Other
	}
	return Typed{Kind: kind}
}

// beforeQuestion reads a text that ends in a question by its first clause: "no, can you use staging?"
func beforeQuestion(body string) Kind {
	body = clauseBreak().ReplaceAllString(body, ",")
	end := strings.IndexAny(body, stops)
	switch {
	case end < 0:
	case answerIn(body[:end]) == No:
		return Objection
	case consistsOf(strings.Fields(body[:end]), pauses):
		return Other
	}
	return Question
}

// commandIn reads a text that is one of the verbs, and nothing more than that takes.
func commandIn(body string, verbs []Verb) (command Typed, found bool) {
	body = codeSpan().ReplaceAllString(strings.TrimSpace(body), "$1")
	body = emphasis().ReplaceAllString(body, "$1")
	bare := takeBack().ReplaceAllString(padding().ReplaceAllString(body, ""), "$1")
	name, arg, _ := strings.Cut(bare, " ")
	verb := verbNamed(verbs, strings.TrimRight(name, ":,"))
	if verb.Name == "" || arg != "" && (!verb.TakesArg || strings.Contains(arg, " ")) {
		return Typed{}, false
	}
	if !verb.TakesArg && everything().MatchString(body) {
		arg = "all"
	}
	return Typed{Kind: Command, Command: verb.Name, Arg: arg}, true
}

// answerIn returns Yes, No, Objection, Pleasantry or Other.
func answerIn(body string) Kind {
	body = emphasis().ReplaceAllString(body, "$1")
	body = setApart().ReplaceAllString(clauseBreak().ReplaceAllString(body, ","), " $0 ")
	clauses := strings.FieldsFunc(body, func(r rune) bool { return strings.ContainsRune(stops, r) })
	if len(clauses) == 0 {
		return Other
	}
	words, opening := strings.Fields(strings.Join(clauses, " ")), strings.Fields(clauses[0])
	if len(opening) > 0 && opening[0] == "please" {
		opening = opening[1:]
	}
	switch {
	case neither.starting(opening) > 0:
		return Other
	case consistsOf(words, yeses):
		return Yes
	case consistsOf(words, pleasantries):
		return Pleasantry
	case consistsOf(words, noes), len(words) == 1 && consistsOf(words, shortNoes):
		return No
	case consistsOf(strings.Fields(clauses[len(clauses)-1]), yeses): // "No changes needed, go ahead."
		return Other
	case noes.starting(opening) > 0, consistsOf(opening, shortNoes):
		return Objection
	}
	return Other
}

// consistsOf reports whether the words are one or more of these answers, and otherwise only polite.
func consistsOf(words []string, answers phraseSet) (answered bool) {
	if len(words) > maxAnswerWords {
		return false
	}
	for len(words) > 0 {
		length := answers.starting(words)
		if length > 0 {
			answered = true
		} else if length = polite.starting(words); length == 0 {
			return false
		}
		words = words[length:]
	}
	return answered
}

type phraseSet func() map[string]bool

func phrases(list string) phraseSet {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for phrase := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
			set[normalize(phrase)] = true
		}
		return set
	})
}

// starting returns the number of words in the longest phrase that words start with, or 0.
func (set phraseSet) starting(words []string) int {
	length := min(len(words), maxAnswerWords)
	for length > 0 && !set()[strings.Join(words[:length], " ")] {
		length--
	}
	return length
}

func verbNamed(verbs []Verb, name string) Verb {
	if i := slices.IndexFunc(verbs, func(v Verb) bool { return v.Name == name }); i >= 0 {
		return verbs[i]
	}
	return Verb{}
}

// normalize folds case, width and spacing, and drops emoji variants and the bot's name at either end.
func normalize(text string) string {
	text = strings.Map(unicode.ToLower, norm.NFKC.String(text))
	text = spellings.Replace(emojiVariant().ReplaceAllString(text, ""))
	text = strings.Join(strings.Fields(text), " ")
	return trailingMention().ReplaceAllString(leadingMention().ReplaceAllString(text, ""), "$1")
}

// isSeparator includes quotation marks, since the notice shows "ok, continue" in them.
func isSeparator(r rune) bool {
	return strings.ContainsRune(" .,;:!-–—\"'“”‘`", r)
}
