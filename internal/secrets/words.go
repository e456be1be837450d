package secrets

import "strings"

// A shell parser would refuse most of what is scanned: prose, logs, code, a command inside another's
// quotes. So a command's words are read leniently, from the name of its program on.

const (
	maxCommandWords = 64
	maxCommandBytes = 4 << 10
	// argvQuote stands for the quote of a string in a JSON array, which no shell has read.
	argvQuote = "argv"
)

// word is an argument, without the quote around it.
type word struct {
	span
	quote string
}

// command is the arguments of a program and what it is given to read.
type command struct {
	at    int // Where the program's name starts.
	args  []word
	input []word
	end   int
	// direct reports whether nothing stands before the program that could read its arguments as code.
	direct func() bool
	sure   bool // The word being read can be nothing but a credential.
}

func (sc *scan) str(w word) string { return sc.text[w.start:w.end] }

// skip returns w without its first n bytes, and without a quote that opens there.
func (sc *scan) skip(w word, n int) word {
	w.start += n
	if quote, rest := cutShellQuote(sc.str(w)); quote != "" && w.quote != argvQuote {
		inside, _, _ := strings.Cut(rest, quote)
		start := w.start + len(quote)
		return word{span{start, start + len(inside)}, quote}
	}
	return w
}

// cutShellQuote also knows the ways to write a single quote inside single quotes.
func cutShellQuote(text string) (quote, rest string) {
	for _, q := range []string{`'\''`, `'"'"'`} {
		if after, ok := strings.CutPrefix(text, q); ok {
			return q, after
		}
	}
	return cutQuote(text)
}

// readCommand reads the arguments that start at text[at].
func (sc *scan) readCommand(at int) command {
	text := sc.text[:min(len(sc.text), at+maxCommandBytes)]
	if hasPrefix(text[at:], `",`, `',`, `\",`) {
		return readList(text, at)
	}
	var c command
	for range maxCommandWords {
		at = skipBlanks(text, at)
		operator := text[at:redirectChars.end(text, at)]
		w, end := readWord(text, skipBlanks(text, at+len(operator)))
		if end == w.start {
			break
		}
		switch operator {
		case "":
			c.args = append(c.args, w)
		case "<<<":
			c.input = append(c.input, w)
		case "<<":
			c.input = append(c.input, readDocument(text, end, strings.TrimPrefix(sc.str(w), "-"))...)
		}
		at = end
	}
	c.end = at
	return c
}

var redirectChars = &charset{'<': true, '>': true}

func skipBlanks(text string, at int) int {
	for {
		switch rest := text[at:]; {
		case rest != "" && (rest[0] == ' ' || rest[0] == '\t'):
			at++
		case strings.HasPrefix(rest, "\\\n"):
			at += 2
		case strings.HasPrefix(rest, "\\\r\n"):
			at += 3
		default:
			return at
		}
	}
}

// readWord returns the word at text[start] and where it ends. A quote that cannot open a value, or is
// not closed on its line, is taken to close a string that the command stands in.
func readWord(text string, start int) (w word, end int) {
	if strings.HasPrefix(text[start:], "#") {
		return word{span: span{start, start}}, start
	}
	if strings.HasPrefix(text[start:], "$'") {
		start++
	}
	for end = start; end < len(text) && strings.IndexByte(" \t\r\n\x00;&|<>)`", text[end]) < 0; {
		if tokenChars[text[end]] {
			end++
			continue
		}
		quote, _ := cutShellQuote(text[end:])
		if quote == "" {
			end = skipUnquoted(text, end)
			continue
		}
		closing := closingQuote(text, end+len(quote), quote)
		if closing < 0 || !opensValue(text[start:end]) {
			break
		}
		if end == start {
			return word{span{start + len(quote), closing}, quote}, closing + len(quote)
		}
		end = closing + len(quote)
	}
	return word{span: span{start, end}}, end
}

// opensValue reports whether a quote after the start of a word opens a value: -p'x', name='x', bob:'x'.
func opensValue(before string) bool {
	shortOption := len(before) <= 3 && strings.HasPrefix(before, "-")
	return before == "" || shortOption || hasSuffix(before, "=", ":", "%", "/", ",")
}

// skipUnquoted steps over one byte, an escape or a substitution.
func skipUnquoted(text string, at int) int {
	if text[at] == '\\' {
		return min(len(text), at+2)
	}
	if strings.HasPrefix(text[at:], "$(") {
		return max(at, closingQuote(text, at, ")")) + 1
	}
	return at + 1
}

// closingQuote returns where quote is next on the line, or -1.
func closingQuote(text string, at int, quote string) int {
	for ; at < len(text) && text[at] != '\n'; at++ {
		switch {
		case strings.HasPrefix(text[at:], "\"\n\x00"): // The end of a JSON string; see flattenJSON.
			return -1
		case strings.HasPrefix(text[at:], quote):
			return at
		case text[at] == '\\' && quote == `"`:
			at++
		}
	}
	return -1
}

// readList reads the rest of a list in code, such as ["zip", "-P", "x"], from the end of its first string.
func readList(text string, at int) command {
	var c command
	at += strings.IndexByte(text[at:], ',')
	for len(c.args) < maxCommandWords && strings.HasPrefix(text[at:], ",") {
		at = len(text) - len(strings.TrimLeft(text[at+1:], " \t\r\n["))
		w, end := readWord(text, at)
		if w.quote == "" {
			end = nameChars.end(text, at)
			w = word{span: span{at, at}} // A variable: it holds a place, and nothing to mask.
		}
		c.args, at = append(c.args, w), end
	}
	return c
}

// readDocument returns the lines of a here-document, which starts on the line after text[at].
func readDocument(text string, at int, delimiter string) []word {
	var lines []word
	for line := range strings.Lines(text[at:]) {
		content := strings.TrimRight(line, "\r\n")
		// The quote is that of a JSON string, which ends here.
		if strings.TrimSuffix(strings.TrimSpace(content), `"`) == delimiter && len(lines) > 0 {
			return lines[1:]
		}
		if content == "\x00" || len(lines) > maxCommandWords {
			break
		}
		lines = append(lines, word{span: span{at, at + len(content)}})
		at += len(line)
	}
	return nil
}
