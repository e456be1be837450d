// Package prose finds names in what people write and tools return. It serves guards, so a
// language that it does not know only costs a card, or leaves a call to the judge.
package prose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// Text is a message in the one spelling in which names are compared.
type Text string

// New folds a message, or a name to look for in one.
func New(text string) Text {
	return Text(strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "’", "'"))
}

// unspaced reports whether a script puts no space between a name and the words around it.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 &&
		(r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !unspaced(r)
}

// joins reports whether a name goes on into the text beside it. The next function gives that
// text's characters, from the nearest.
func joins(beside string, next func(string) (rune, string), joiners string) bool {
	r, beside := next(beside)
	for r != utf8.RuneError && strings.ContainsRune(joiners, r) {
		if r, beside = next(beside); r == '*' {
			return true
		}
	}
	return inWord(r)
}

func forward(text string) (rune, string) {
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}

func backward(text string) (rune, string) {
	r, size := utf8.DecodeLastRuneInString(text)
	return r, text[:len(text)-size]
}

// Fit is how much of a longer name a match may be.
type Fit int

// The fits.
const (
	Whole   Fit = iota // draft-1 is not in draft-10, draft-1.bak, old/draft-1 or draft-1/a.
	Segment            // It may be a part of a path or a URL.
)

// Places returns where a name stands in the text, other than as part of a longer one.
func (t Text) Places(name Text, fit Fit) (at []int) {
	text, joiners := string(t), "-_.@/"
	if fit == Segment {
		joiners = "-_.@"
	}
	const quickBytes = 32 // strings.Index is several times slower with a longer name.
	if len(name) > quickBytes && !strings.Contains(text, string(name[:quickBytes])) {
		return nil
	}
	first, _ := forward(string(name))
	last, _ := backward(string(name))
	for from := 0; name != "" && len(at) < 16; {
		i := strings.Index(text[from:], string(name))
		if i < 0 {
			break
		}
		i += from
		before, after := strings.TrimSuffix(text[:i], "./"), text[i+len(name):]
		if len(before) < i && strings.HasSuffix(before, ".") { // ../name
			before = "x"
		}
		if (unspaced(first) || !joins(before, backward, joiners)) && (unspaced(last) || !joins(after, forward, joiners)) {
			at = append(at, i)
		}
		from = i + 1
	}
	return at
}

// Has reports whether the text holds a name.
func (t Text) Has(name Text, fit Fit) bool { return len(t.Places(name, fit)) > 0 }

// HasNumber reports whether the text holds a number, also as in #12, PR-12 or 12th.
func (t Text) HasNumber(number string) bool {
	return slices.ContainsFunc(numbers().FindAllString(string(t), -1), func(found string) bool {
		whole, fraction, _ := strings.Cut(found, ".")
		if len(fraction) < 3 && strings.Trim(fraction, "0") == "" { // 1.000 may be a thousand.
			found = whole
		}
		return found == number || strings.ReplaceAll(found, ",", "") == number ||
			slices.Contains(strings.Split(found, ","), number)
	})
}

const months = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|
	sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?`

// Numbers that name nothing: dates, times, sums, measures, and those of a list's items.
var quantities = pattern(`\d{4}-\d\d-\d\d|\d+/\d+/\d+|\d+:\d\d|\b(?:` + months + `)\.? \d\d?\b|\b\d\d?(?:st|
	nd|rd|th)\b|\b\d\d? (?:of )?(?:` + months + `)\b|[$€£]\d+|\b\d+ ?(?:%|(?:am|pm|hours?|minutes?|days?|weeks?|months?|
		years?|people)\b)|(?:^|\n|[.:?] )\d[.)] `)

// HasID reports whether the text holds a number in a place where it may name something.
func (t Text) HasID(number string) bool {
	return strings.Contains(string(t), number) && Text(quantities().ReplaceAllString(string(t), " ")).HasNumber(number)
}

// HasExtensionOn reports whether the text holds a name with some extension after it.
func (t Text) HasExtensionOn(name string) bool {
	return strings.Contains(string(t), name+".") && slices.ContainsFunc(t.Tokens(), func(token string) bool {
		return strings.HasPrefix(token[strings.LastIndexByte(token, '/')+1:], name+".")
	})
}

// IsLike reports whether two different names are of one sort, as WEB-1 and WEB-22 are, or a.txt and b.txt.
func (t Text) IsLike(other Text) bool {
	shape := func(name Text) string {
		if dot := strings.LastIndexByte(string(name), '.'); dot > 0 {
			return string(name[dot:])
		}
		return numbers().ReplaceAllString(string(name), "0")
	}
	return t != other && shape(t) == shape(other)
}

var numbers = lazy.Regexp(`\d+(?:[.,]\d+)*`)

// Tokens returns the words and names of the text, without the punctuation around them.
func (t Text) Tokens() (all []string) {
	isBreak := func(r rune) bool { return !inWord(r) && !strings.ContainsRune("-_.@/'", r) }
	for _, token := range strings.FieldsFunc(string(t), isBreak) {
		if token = strings.TrimFunc(token, func(r rune) bool { return !inWord(r) }); token != "" {
			all = append(all, token)
		}
	}
	return all
}

// IsName reports whether a token is no ordinary word or number, but such as a.txt, WEB-12 or fix/cart.
func IsName(token string) bool {
	return strings.ContainsAny(token, "-_.@/") && strings.ContainsFunc(token, unicode.IsLetter)
}

// Words that describe nothing.
var commonWords = words.Set(`about after again all also and any are been before but can could did does each
	every for from had has have her here him his how into its just let like may more most much need not now
	off one only other our out over please should some such than thank thanks that the their them then there
	these they this those too under very want was were what when where which who why will with would yes you
	your das del dem den der des die ein eine las les los para por pour que una und une von`)

// IsCommon reports whether a word describes nothing.
func IsCommon(word string) bool { return commonWords[word] }

const (
	stemRunes       = 5
	cyrillicEndings = "аеиіоуыэюяьй" // A short name changes with its case too: Анна, Анне.
)

// Stems is a set of words without their endings.
type Stems map[string]bool

// Describing returns the stems of the ordinary words of the text. The parts of a name describe
// nothing: draft-1 says nothing about draft-10.
func (t Text) Describing() Stems {
	t = t.withPlainTimes()
	all := t.stems(func(token string) bool { return !IsName(token) && !words.IsChangeVerb(token) })
	for _, token := range t.Tokens() {
		if isTerm(token) || len(token) > 1 && strings.Trim(token, "0123456789") == "" {
			all[token] = true
		}
	}
	return all
}

var (
	clockTime = pattern(`(\d\d?)(?::(\d\d)(?::\d\d)? ?([ap]m)?| ?([ap]m)\b)`)
	plainTime = pattern(`^\d\dh\d\d$`)
)

// withPlainTimes makes each time of day one word, so that 3pm is 15:00 and is not the 15th.
func (t Text) withPlainTimes() Text {
	if !strings.ContainsAny(string(t), "0123456789") {
		return t
	}
	return Text(clockTime().ReplaceAllStringFunc(string(t), func(time string) string {
		m := clockTime().FindStringSubmatch(time)
		hour, _ := strconv.Atoi(m[1]) // The pattern takes only digits.
		if m[3]+m[4] == "pm" && hour < 12 {
			hour += 12
		}
		return fmt.Sprintf(" %02dh%s ", hour, cmp.Or(m[2], "00"))
	}))
}

// isTerm reports whether a token describes as a whole: a date, a mailbox, a file's name.
func isTerm(token string) bool { return len(token) > 3 && strings.ContainsAny(token, "-_.@/") }

// Terms returns all by which the text could be described: its stems, its numbers and its whole names.
func (t Text) Terms() Stems {
	t = t.withPlainTimes()
	all := t.Stems()
	for _, token := range t.Tokens() {
		if isTerm(token) {
			all[token], all[token[:min(len(token), len("2006-01-02"))]] = true, true
		}
		if plainTime().MatchString(token) {
			continue
		}
		for _, number := range strings.FieldsFunc(token, func(r rune) bool { return r < '0' || r > '9' }) {
			all[number] = true
		}
	}
	return all
}

// InCompounds returns those of some stems that stand inside a longer word, as watch does in wristwatch.
func (t Text) InCompounds(stems Stems) Stems {
	const compoundRunes = 8
	found := Stems{}
	for _, word := range words.Split(string(t)) {
		runes := []rune(word)
		for at := 3; len(runes) >= compoundRunes && at+stemRunes <= len(runes); at++ {
			if stem := string(runes[at : at+stemRunes]); stems[stem] {
				found[stem] = true
			}
		}
	}
	return found
}

// Words returns the stems of the words that stand by themselves in the text.
func (t Text) Words() Stems {
	return t.stems(func(token string) bool { return !IsName(token) })
}

// HasWords reports whether all of some stems are among the text's Words.
func (t Text) HasWords(stems Stems) bool {
	for stem := range stems {
		if !strings.Contains(string(t), stem) { // This spares most texts being taken apart.
			return false
		}
	}
	return stems.Shared(t.Words()) == len(stems)
}

// Plurals returns the stems of the words that end as a plural does in several languages, but for those that
// stand so among some names: Chris is one person.
func (t Text) Plurals(names Text) Stems {
	return t.stems(func(token string) bool { return isPlural(token) && !names.Has(Text(token), Segment) })
}

func isPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "'s")
}

// Stems returns the stems of all that the text holds, the parts of names included.
func (t Text) Stems() Stems { return t.stems(func(string) bool { return true }) }

func (t Text) stems(keep func(token string) bool) Stems {
	all := Stems{}
	for _, token := range t.Tokens() {
		if !keep(token) {
			continue
		}
		for _, word := range words.Split(token) {
			runes := []rune(strings.TrimRight(strings.TrimSuffix(word, "s"), cyrillicEndings))
			if len(runes) > 2 && !commonWords[word] && strings.ContainsFunc(word, unicode.IsLetter) {
				all[string(runes[:min(len(runes), stemRunes)])] = true
			}
		}
	}
	var previous rune
	for _, r := range string(t) { // Where there are no spaces, each pair of characters is a word.
		if unspaced(r) && unspaced(previous) && !unicode.Is(unicode.Hiragana, r) {
			all[string([]rune{previous, r})] = true
		}
		previous = r
	}
	return all
}

// Shared counts the stems that two sets have in common.
func (s Stems) Shared(other Stems) (n int) {
	for stem := range s {
		if other[stem] {
			n++
		}
	}
	return n
}
