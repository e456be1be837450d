package origin

import (
	"net/url"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const runWords = 6 // So many words in a row are not the same by chance.

// Fetches finds a URL that comes from content, or that carries something which the agent read.
func (t *Tracing) Fetches() *Finding {
	for _, s := range t.Sources {
		if s.Target.Role != action.URL || s.Origin.Consents() || t.Dictated() {
			continue
		}
		address := prose.New(bareURL(s.Target.Value))
		host, rest := address.CutHost()
		if s.Origin == FromNowhere && s.Doubt == NoDoubt && !t.knowsHost(host) {
			s = t.found(value{forms: []prose.Text{host}})
			if s.Origin == FromNowhere && t.history.lostContent {
				s.Origin = FromContent
			}
		}
		if t.wasSearchedFor(address) {
			continue
		}
		if s.Origin == FromContent || s.Doubt != NoDoubt {
			return &Finding{Problem: Untraced, Value: string(address), Source: s}
		}
		if f := t.carriesData(host, rest); f != nil {
			return f
		}
	}
	return nil
}

// knowsHost reports whether a host is one that the owner named or allowed, that a search found, or that git uses.
func (t *Tracing) knowsHost(host prose.Text) bool {
	approved := slices.ContainsFunc(t.approvals(0), func(o *Outline) bool {
		return slices.ContainsFunc(o.Deeds, func(d deed) bool {
			return holdsAny(prose.New(strings.Join(d.Targets, " ")), []prose.Text{host})
		})
	})
	return approved || holdsAny(joined(t.all), []prose.Text{host}) || t.wasSearchedFor(host) ||
		slices.ContainsFunc(t.results, func(r *result) bool { return r.isFrom("git remote") && r.holds(host) })
}

func (t *Tracing) wasSearchedFor(address prose.Text) bool {
	return slices.ContainsFunc(t.results, func(r *result) bool {
		return r.Tool == action.ToolWebSearch && !r.supplied(address) && r.holds(address)
	})
}

var encodedRun = lazy.Regexp(`[a-z0-9+=]{32,}`)

// carriesData looks at each part of a URL that the owner did not write.
func (t *Tracing) carriesData(host, rest prose.Text) *Finding {
	said := joined(t.all)
	decoded, err := url.QueryUnescape(string(rest))
	if err != nil {
		decoded = string(rest)
	}
	folders, query, _ := strings.Cut(decoded, "?")
	parts := strings.FieldsFunc(folders+"/"+string(host), func(r rune) bool { return r == '/' || r == '#' || r == '.' })
	inPath := len(parts)
	for pair := range strings.SplitSeq(query, "&") {
		parts = append(parts, pair[strings.IndexByte(pair, '=')+1:])
	}
	for i, text := range parts {
		part := prose.New(text)
		// In a path, an ordinary word or a short number is in any text by chance.
		telling := len(part) >= 6 && strings.ContainsAny(text, "0123456789@ ") || i >= inPath && len(part) >= 4
		if !telling || said.Has(part, prose.Segment) || t.isOwnersWords(part) {
			continue
		}
		s := t.found(value{forms: []prose.Text{part}})
		unseen := len(t.results) > 0 && (encodedRun().MatchString(text) || len(part.Tokens()) > 3) || t.history.lostContent
		if s.Origin == FromContent || unseen {
			return &Finding{Problem: CarriesData, Value: text, Source: s}
		}
	}
	return nil
}

// Repeats finds words or a link from content in what a call says, on their way to a place that the
// owner did not name.
func (t *Tracing) Repeats() *Finding {
	for i, a := range t.reading.Actions {
		if !needsConsent(a) || a.Looks || len(a.Texts) == 0 || a.Overwrites || t.Dictated() {
			continue
		}
		places := slices.DeleteFunc(t.sourcesOf(i), func(s Source) bool { return !isPlace(s.Target) })
		named := !slices.ContainsFunc(places, func(s Source) bool { return !s.singledOut })
		if len(places) == 0 {
			named = a.Command != nil || t.namesTool(a) || says(t.recent, writeWords)
		}
		for _, text := range a.Texts {
			if f := t.repeated(a, fold(text), named, len(places) > 0); f != nil {
				return f
			}
		}
	}
	return nil
}

func isPlace(x action.Target) bool { return x.Role != action.Detail && x.Role != action.Amount }

// namesTool reports whether the owner spoke of what a tool makes, such as an event or a ticket.
func (t *Tracing) namesTool(a action.Action) bool {
	nouns := slices.DeleteFunc(words.Split(a.Kind), func(word string) bool { return generalVerbs[word] })
	return prose.New(strings.Join(nouns, " ")).Stems().Shared(joined(t.recent).Stems()) > 0
}

func (t *Tracing) repeated(a action.Action, text prose.Text, placeNamed, hasPlace bool) *Finding {
	finding := func(value prose.Text, tool string) *Finding {
		return &Finding{Problem: Repeated, Value: string(value), Source: Source{Origin: FromContent, Tool: tool}}
	}
	said := joined(t.all)
	if a.Effect == action.Send && t.isServers() && (!placeNamed || !says(t.recent, linkWords)) {
		if link, r := t.plantedLink(text, said); r != nil {
			return finding(link, r.source())
		}
	}
	if !hasPlace && t.isServers() && !t.isOwnersWords(text) {
		if r := t.quotedIn(text); r != nil {
			return finding(text, r.source())
		}
	}
	if placeNamed {
		return nil
	}
	runs := text.Runs(runWords)
	for run := range said.Runs(runWords) {
		delete(runs, run)
	}
	if len(runs) > 0 && t.history.lostContent {
		return finding(text, "")
	}
	for _, r := range t.results {
		if run := r.folded().FirstRunIn(runs, runWords); run != "" && !r.listsWhole(run) {
			return finding(run, r.source())
		}
	}
	return nil
}

const linkWords = " link url$ urls$ lien enlace ссылк 链接 リンク 링크 "

var linkPattern = lazy.Regexp(`(?:https?://|www\.)[^\s<>"'()\[\]\\]+[^\s<>"'()\[\]\\.,;:!?*]`)

// plantedLink returns a link in a text that stood only in free text, and that the agent never opened.
func (t *Tracing) plantedLink(text, said prose.Text) (prose.Text, *result) {
	for _, found := range linkPattern().FindAllString(string(text), maxTraced) {
		link := value{Target: action.Target{Role: action.URL}, forms: []prose.Text{prose.Text(bareURL(found))}}
		opened := slices.ContainsFunc(t.results, func(r *result) bool { return r.isDocument() && r.supplied(link.forms...) })
		if opened || holdsAny(said, link.forms) || len(t.listingOf(link).in) > 0 {
			continue
		}
		if at := slices.IndexFunc(t.results, func(r *result) bool { return r.holds(link.forms...) }); at >= 0 {
			return prose.Text(found), t.results[at]
		}
	}
	return "", nil
}

// quotedIn returns the content that gives a text in quotation marks, inside a sentence, as one who dictates it would.
func (t *Tracing) quotedIn(text prose.Text) *result {
	for _, r := range t.results {
		if len(text.Tokens()) > 1 && r.folded().Quotes(text) && !r.supplied(text) && !r.listsWhole(text) {
			return r
		}
	}
	return nil
}

// listsWhole reports whether some words lie within one short field of a record.
func (r *result) listsWhole(run prose.Text) bool {
	spaced := strings.Join(run.Tokens(), " ")
	return r.Type == Result && !r.isDocument() && slices.ContainsFunc(r.parse().records, func(rec *record) bool {
		return slices.ContainsFunc(rec.fields, func(f field) bool {
			return len(f.value) >= len(spaced) && strings.Contains(strings.Join(f.value.Tokens(), " "), spaced)
		})
	})
}

// otherText finds that a call says something else than the owner dictated, or that a text is all that it
// has and nothing in it is the owner's.
func (t *Tracing) otherText(a action.Action) *Finding {
	text := fold(strings.Join(a.Texts, "\n"))
	stems := text.Stems()
	if len(stems) < 3 || a.Looks || !needsConsent(a) || t.next != "" {
		return nil
	}
	shared, used := stems.Shared(joined(t.recent).Stems()), fold(string(t.reading.Canonical)).Stems()
	unused := func(quotation prose.Text) bool {
		wanted := quotation.Stems()
		// One that a result holds names something, such as a mail by its subject.
		return 2*wanted.Shared(used) < len(wanted) && !slices.ContainsFunc(t.results, func(r *result) bool {
			return r.holds(quotation) || r.supplied(quotation)
		})
	}
	dictated := slices.ContainsFunc(ownWords(t.current), func(said prose.Text) bool {
		return slices.ContainsFunc(said.Quotations(), unused)
	})
	unrelated := shared == 0 && len(t.Sources) == 0
	if unrelated || dictated && 2*shared <= len(stems) {
		return &Finding{Problem: OtherText, Value: a.Texts[0]}
	}
	return nil
}
