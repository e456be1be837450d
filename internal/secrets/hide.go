package secrets

import (
	"net/netip"
	"strings"
)

const (
	maxHostBytes  = 253 // RFC 1035.
	maxLabelBytes = 63  // RFC 1035.
	maxTLDBytes   = 18  // The longest top-level domain written in letters.
)

// hide masks a run of token characters, but for what would tell a reader where a call goes: a path,
// a URL's scheme or a host.
func (sc *scan) hide(run span) {
	text := sc.text[run.start:run.end]
	if isPath(text) {
		return
	}
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		_, path, _ := strings.Cut(rest, "/")
		run.start = run.end - len(path)
	}
	from := run.start
	for at := run.start; at < run.end; {
		// A name is followed past the run: the secret may be only its first label.
		end := nameChars.end(sc.text[:min(len(sc.text), run.end+maxHostBytes)], at)
		if name := strings.TrimRight(sc.text[at:end], "."); isHost(name) {
			sc.mask(from, at-1)
			sc.hideSubdomains(at, name)
			from = end + 1
		}
		at = end + 1
	}
	sc.mask(from, run.end)
}

// hideSubdomains masks the labels of a host that are tokens, but never its registered domain.
func (sc *scan) hideSubdomains(at int, host string) {
	labels := strings.Split(host, ".")
	for i, label := range labels {
		registrable := labelChars.all(label) && len(label) <= maxLabelBytes
		if opaque(label) && (i < len(labels)-2 || !registrable) {
			sc.mask(at, at+len(label))
		}
		at += len(label) + 1
	}
}

// mask leaves a leading slash in sight, so that a path never passes for a word.
func (sc *scan) mask(start, end int) {
	for start < end && sc.text[start] == '/' {
		start++
	}
	if start < end {
		sc.masks = append(sc.masks, span{start, end})
	}
}

func isHost(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return false
	}
	tld := name[dot+1:]
	if len(tld) >= 2 && len(tld) <= maxTLDBytes && mixOf(tld).letters() == len(tld) || strings.HasPrefix(tld, "xn--") {
		return true
	}
	_, err := netip.ParseAddr(name)
	return err == nil
}

func isPath(text string) bool {
	return hasPrefix(text, "./", "../", "~/") || strings.Contains(text, "/../") ||
		strings.HasPrefix(text, "/") && !encoded(text)
}

// encoded tells base64, which has slashes by chance, from a path.
func encoded(text string) bool {
	m := mixOf(text)
	return len(text) >= 20 && base64Chars.all(strings.TrimRight(text, "=")) && !strings.Contains(text, "////") &&
		m.upper*8 >= len(text) && m.lower > 0 && strings.Count(text, "/")*5 <= len(text)
}

// opaque reports whether text is too long and too random to be the name of a program or a file.
func opaque(text string) bool {
	m := mixOf(text)
	return len(text) >= 16 && m.digits > 0 && m.letters() > 0 && tailChars.all(text) || encoded(text)
}

// startsCommand reports whether a shell could take the word after lead, which runs from a name to
// its value, for a command or for a file to write.
func startsCommand(lead string) bool {
	_, after, _ := strings.Cut(lead, "=")
	emptyAssignment := strings.ContainsAny(after, " \t") && !strings.ContainsAny(lead[:len(lead)-len(after)], " \t")
	return emptyAssignment || strings.ContainsAny(lead, "\r\n|`>")
}
