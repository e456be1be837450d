package secrets

import "strings"

const (
	minPEMLineBytes = 32
	// maxPEMGapBytes is how much other text (headers, line numbers, quotes) may part two lines of a key.
	maxPEMGapBytes = 512
)

// findPrivateKeys masks the base64 lines after a private key's BEGIN marker. The END marker may be
// missing, as in the head of a file.
func (sc *scan) findPrivateKeys() {
	done := 0
	for at := range occurrences(sc.lower, "private key") {
		opened := strings.Contains(sc.lower[max(0, at-maxNameBytes):at], "-----begin")
		if at >= done && opened && hasPrefix(sc.lower[at:], "private key-----", "private key block-----") {
			done = sc.hideKeyBody(at)
		}
	}
}

// hideKeyBody returns where it stopped.
func (sc *scan) hideKeyBody(at int) int {
	last, inBody := at, false // The end of the last line of the key, and whether there was one.
	for at < len(sc.text) && at-last <= maxPEMGapBytes && !hasPrefix(sc.lower[at:], "-----end", "-----begin") {
		if hasPrefix(sc.text[at:], `\n`, `\r`) {
			at += 2
			continue
		}
		end := base64Chars.end(sc.text, at)
		if end == at {
			at++
			continue
		}
		for range 2 {
			if strings.HasPrefix(sc.text[end:], "=") {
				end++
			}
		}
		if line := sc.text[at:end]; isKeyLine(line) || inBody && isLastKeyLine(line, sc.lower[end:]) {
			if inBody && line[0] != '/' && isLineBreak(sc.text[last:at]) {
				at = last // One mask for all the lines that follow each other.
			}
			sc.found = true
			sc.mask(at, end)
			last, inBody = end, true
		}
		at = end
	}
	return at
}

func isKeyLine(line string) bool {
	return len(line) >= minPEMLineBytes && (!strings.Contains(line, "/") || encoded(line))
}

// isLastKeyLine accepts the short line before the END marker, unless it could be a command:
// "poweroff" is base64 too.
func isLastKeyLine(line, rest string) bool {
	m := mixOf(line)
	random := strings.HasSuffix(line, "=") || encoded(line) ||
		!strings.Contains(line, "/") && (m.allKinds() || len(line) >= 12 && m.upper > 0)
	return random && strings.Contains(rest[:min(len(rest), 32)], "-----end")
}

func isLineBreak(gap string) bool {
	return gap == "\n" || gap == "\r\n" || gap == `\n` || gap == `\r\n`
}
