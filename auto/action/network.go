package action

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

var (
	// An address that is fetched over HTTP, which curl and wget take it to be if it has no scheme.
	webAddress = lazy.Regexp(`(?i)^(?:https?://|(?:localhost|127\.0\.0\.1)(?:[:/]|$))`)
	// Where a cloud hands a machine its credentials.
	metadataService = lazy.Regexp(`(?i)169\.254\.|metadata\.google|fd00:ec2`)
	plainHeader     = lazy.Regexp(`(?i)^(?:accept[\w-]*|content-type|user-agent|cache-control|origin|range):`)
	remotePath      = lazy.Regexp(`^(?:rsync://|scp://)?([^/:]+)(?::|$)`)
)

func curl(u *usage) {
	const data = "-d --data-raw --data-binary --data-urlencode --json -F"
	for _, g := range u.named(data + " -H -b -w") {
		// A value may name a file to send: @FILE, NAME=@FILE, NAME=<FILE or, for cookies, just FILE.
		at := strings.IndexAny(g.word.Text, "@<")
		fromFile := at == 0 || at > 0 && (g.name() == "--form" || g.name() == "--data-urlencode")
		if fromFile || g.name() == "--cookie" && !strings.Contains(g.word.Text, "=") {
			file, _, _ := strings.Cut(g.word.Text[at+1:], ";")
			u.addPath(withText(g.word, file), Opens, strings.TrimLeft(g.name(), "-"))
			u.raise(Send)
		}
		u.unproved = u.unproved || strings.Contains(g.word.Text, "%output")
	}
	for _, g := range u.named("--json") { // Other programs take this option for a way to report.
		u.command.terms = append(u.command.terms, g.word)
	}
	if u.has(data + " -T") {
		u.raise(Send)
	}
	if u.has(data) && !u.has("-X -G") {
		u.impliesPost("--request")
	}
	if u.has("-O") {
		u.saveUnderOwnNames()
	}
	u.request(u.named("-X"), u.named("-o"))
	u.action.Looks = u.action.Looks && !u.has("-u -b")
}

// impliesPost tells rules of the method that a body stands for.
func (u *usage) impliesPost(option string) {
	u.command.options = append(u.command.options, "-X", option)
	means("POST")(u)
}

func wget(u *usage) {
	if u.has("--post-data --body-data --post-file --body-file") {
		u.raise(Send)
	}
	if !u.has("-O --spider") {
		u.raise(Change)
	}
	u.request(u.named("--method"), u.named("-O"))
}

func (u *usage) saveUnderOwnNames() {
	u.raise(Change)
	for _, w := range u.operands {
		name, _, _ := strings.Cut(w.Text, "?")
		u.addSaved(shell.Word{Text: path.Base(name), Unknown: w.Unknown})
	}
}

// request gives a request the effect of its method, and makes one that saves its answer a download.
func (u *usage) request(methods, outputs []given) {
	for _, g := range methods {
		method := strings.ToUpper(g.word.Text)
		if method == "GET" || method == "HEAD" {
			continue
		}
		u.kind = append(u.kind, method)
		u.raise(Send)
		if method == "DELETE" {
			u.raise(Destroy)
		}
	}
	if slices.ContainsFunc(outputs, func(g given) bool { return g.word.Text != "-" && g.word.Text != "/dev/null" }) {
		u.raise(Change)
	}
	if u.source.Fed { // Its input may be the body, which tells a server what to do.
		u.command.terms = append(u.command.terms, shell.Word{Text: "*", Unknown: true})
	}
	for _, g := range u.named("--header") {
		u.action.Looks = u.action.Looks && plainHeader().MatchString(g.word.Text)
	}
	for _, w := range u.operands {
		u.unproved = u.unproved || !webAddress().MatchString(w.Text)
		u.action.Looks = u.action.Looks && !hasHarmfulStem(nameWords(addressPath(w.Text)), destroyingStems)
		u.action.ShowsSecret = u.action.ShowsSecret || metadataService().MatchString(w.Text)
	}
	if u.action.Effect == Send && namesPayment(nameWords(addressPath(shell.Join(u.operands)))) {
		u.raise(Pay)
	}
}

// addressPath returns what follows the host.
func addressPath(address string) string {
	_, rest, _ := strings.Cut(webAddress().ReplaceAllString(address, ""), "/")
	return rest
}

// transfers is for scp and rsync, whose operands may be on other machines.
func transfers(u *usage) {
	u.transfer(func(w shell.Word) bool {
		m := remotePath().FindStringSubmatch(w.Text)
		if m == nil || !strings.Contains(w.Text, ":") {
			return false
		}
		u.addTarget(Host, withText(w, m[1]), "")
		u.addTarget(Name, withText(w, w.Text[len(m[0]):]), "")
		return true
	})
}

// transfer reads a copy to the last operand from the others. addIfRemote takes those that are not on this disk.
func (u *usage) transfer(addIfRemote func(shell.Word) bool) {
	for i, w := range u.operands {
		switch last, remote := i == len(u.operands)-1, addIfRemote(w); {
		case last && remote:
			u.raise(Send)
		case last:
			u.addPath(w, Replaces, "")
		case !remote:
			u.addPath(w, Opens, "")
		}
	}
}

// withoutPlusWords drops the settings of dig, such as +short.
func withoutPlusWords(args []shell.Word) []shell.Word {
	return slices.DeleteFunc(args, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "+") && !w.Unknown })
}

// addServer notes whether a read leaves this machine, which would let it carry data away.
func (u *usage) addServer(w shell.Word, key string) {
	if !slices.Contains([]string{"", "localhost", "127.0.0.1", "::1"}, w.Text) {
		u.addTarget(Host, w, key)
		u.asksElsewhere = true
		u.unproved = u.unproved || w.Unknown
	}
}

func (u *usage) addDatabase(w shell.Word, key string) {
	address, err := url.Parse(w.Text)
	switch {
	case w.Unknown || err != nil || strings.Contains(w.Text, "="):
		u.addTarget(Scope, w, key)
		u.unproved = true
	case address.Scheme == "":
		u.addTarget(Scope, w, key)
	default:
		u.addServer(shell.Word{Text: address.Hostname()}, key)
		u.addTarget(Scope, shell.Word{Text: strings.TrimPrefix(address.Path, "/")}, key)
	}
}
