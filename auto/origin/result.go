package origin

import (
	"slices"
	"strconv"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// result is something that the agent read. It is folded and parsed only if a call needs that.
type result struct {
	stored
	name   []string // The words of its tool's own name.
	parsed *parsed
}

func newResult(e stored) *result { return &result{stored: e, name: slices.Clip(e.toolWords())} }

var (
	lineEscapes = strings.NewReplacer(
		`\\n`, "\n", `\n`, "\n", `\t`, " ", `\r`, "", `\"`, `"`, `\/`, "/", "\\\n", "\n", `\ `, " ")
	unicodeEscapes = lazy.Regexp(`\\u[0-9a-fA-F]{4}`)
)

// fold gives text that may be JSON or YAML the spelling in which its values are compared.
func fold(text string) prose.Text {
	if strings.Contains(text, `\u`) {
		text = unicodeEscapes().ReplaceAllStringFunc(text, func(escape string) string {
			letter, _ := strconv.Unquote(`"` + escape + `"`)
			return letter
		})
	}
	if strings.Contains(text, `\`) {
		text = lineEscapes.Replace(text)
	}
	return prose.New(text)
}

// source is what a Source calls the result.
func (r *result) source() string {
	if r.Type != Result {
		return string(r.Type)
	}
	return r.Tool
}

func holdsAny(text prose.Text, names []prose.Text) bool {
	return slices.ContainsFunc(names, func(name prose.Text) bool {
		return text.Has(name, prose.Segment) || strings.Contains(string(name), ".") && text.Has("www."+name, prose.Segment)
	})
}

func (r *result) holds(names ...prose.Text) bool { return holdsAny(r.folded(), names) }

// supplied reports whether the agent itself gave a name to the call, so that the result may only echo it.
func (r *result) supplied(names ...prose.Text) bool { return holdsAny(r.foldedArgs(), names) }

// isFrom reports whether the result is of a shell line with a command in it.
func (r *result) isFrom(command string) bool {
	return r.Tool == action.ToolShell && r.foldedArgs().Has(prose.Text(command), prose.Whole)
}

var (
	documentPrograms = lazy.Regexp(
		`(?:^|["|;&(]\s*)(?:cat|head|tail|sed|less|bat|curl|wget|echo|printf|grep|rg) [^|;&]*[./][^|;&]`)
	documentNouns = words.Set("file page webpage url website document doc content text attachment note fetch cat")
	listingVerbs  = words.Set("list ls search find query all glob lookup")
)

// isDocument reports whether whoever wrote a file or a page chose the whole result, its structure too.
func (r *result) isDocument() bool {
	switch r.Tool {
	case action.ToolRead, action.ToolFetch, action.ToolTask, action.ToolSkill:
		return true
	case action.ToolShell:
		return documentPrograms().MatchString(r.Args)
	}
	byID := strings.Contains(r.Args, `id"`) || strings.Contains(r.Args, `Id"`)
	return words.Any(r.name, documentNouns) && !words.Any(r.name, listingVerbs) && !byID && !words.Changes(r.name)
}

// lists reports whether the lines of a plain result are items, and not the lines of something written.
func (r *result) lists() bool {
	if r.Type != Result || r.Failed || r.isDocument() {
		return false
	}
	plural := slices.ContainsFunc(r.name, func(word string) bool {
		return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !writings[word]
	})
	return r.Tool == action.ToolShell || words.Any(r.name, listingVerbs) || plural
}

var writings = words.Set(`logs messages comments reviews details contents notes status replies posts
	log message comment mail email body`)

func (r *result) parse() *parsed {
	if r.parsed != nil {
		return r.parsed
	}
	use := headLines
	switch {
	case r.isDocument():
		use = linesIfBare
	case r.Tool == action.ToolShell:
		use = everyLine
	case r.lists():
		use = linesToProse
	case r.Type == Result && !words.Any(r.name, writings) && !slices.ContainsFunc(r.name, words.IsReadVerb):
		use = linesIfBare // Its name does not say whether it lists things or shows one.
	}
	r.parsed = parse(r.Text, use)
	return r.parsed
}

// canList reports whether the records of a result count. Those of a document do if the owner named it.
func (t *Tracing) canList(r *result) bool {
	if r.Type != Result || r.Failed || r.Clipped {
		return false
	}
	return !r.isDocument() || namedDocument(r, t.recent) != ""
}

// namedDocument returns the name by which the owner pointed to what a result shows, or nothing.
func namedDocument(r *result, statements []statement) prose.Text {
	for _, token := range r.foldedArgs().Tokens() {
		name := prose.Text(token)
		base := name[strings.LastIndexByte(token, '/')+1:]
		if !strings.Contains(string(base), ".") || r.Tool == action.ToolFetch {
			base = name
		}
		if strings.ContainsAny(token, "./") && lastMention(statements, nil, prose.Segment, name, base).origin == FromOwner {
			return base
		}
	}
	return ""
}
