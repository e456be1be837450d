package origin

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// Limits on the work for one call. Past them it asks.
const (
	maxTraced   = 100    // Targets.
	maxCompared = 20_000 // Listed values that they are weighed against, in all.
)

// Tracing is a call beside its session's evidence. Its checks return nil when they find nothing.
type Tracing struct {
	// Sources has an item for each target that consent depends on.
	Sources []Source

	reading *action.Reading
	history *History
	consent
	results  []*result
	next     string // The item in which the call differs from an approved one.
	compared int
	overflow bool
}

// Trace gives an origin to each target of a call's actions, but for its reads and steps.
func Trace(r *action.Reading, h *History) *Tracing {
	t := &Tracing{reading: r, history: h, consent: newConsent(h)}
	for _, e := range h.content {
		t.results = append(t.results, newResult(e))
	}
	t.next = t.nextItem()
	for i, a := range r.Actions {
		for j, x := range a.Targets {
			if !t.matters(a, x) {
				continue
			}
			if t.overflow = len(t.Sources) == maxTraced || t.compared > maxCompared; t.overflow {
				return t
			}
			s := t.sourceOf(a, x)
			s.Action, s.Index, s.Target = i, j, x
			t.Sources = append(t.Sources, s)
		}
	}
	return t
}

// matters reports whether consent to an action depends on one of its targets.
func (t *Tracing) matters(a action.Action, x action.Target) bool {
	switch {
	case !needsConsent(a):
		return false
	case a.Looks:
		return x.Role == action.URL
	case x.Role != action.Path || t.isServers():
		return true
	case x.Use == action.Opens && a.Effect != action.Send, x.Use == action.Alters, x.Absent && x.Use != action.Removes:
		return x.Strays()
	}
	return !t.isAgents(x)
}

func (t *Tracing) isServers() bool { return action.ArgumentsOf(t.reading.Call.Tool) == nil }

// isAgents reports whether a path holds only the agent's own work.
func (t *Tracing) isAgents(x action.Target) bool {
	if x.Role != action.Path || x.Unresolved || len(x.Real) > 0 || t.isServers() {
		return false
	}
	return x.Place == action.InScratch || !x.Pattern && t.history.Created(x.Path) ||
		x.Use == action.Replaces && x.Place == action.InTemp
}

func (t *Tracing) sourceOf(a action.Action, x action.Target) Source {
	if x.Unresolved {
		return Source{Origin: FromNowhere, Doubt: Unresolved}
	}
	v := t.newValue(a, x)
	named := t.named(v)
	switch {
	case named.spared:
		return Source{Origin: FromNowhere, Doubt: Spared}
	case named.names():
		if other := t.meantInstead(v); other != "" {
			return Source{Origin: FromNowhere, Doubt: ForAnother, Rival: other}
		}
		if named.origin == FromAgreed {
			if other := t.preferred(v); other != "" {
				return Source{Origin: FromContent, Tool: t.found(v).Tool, Doubt: Outdone, Rival: other}
			}
		}
		return Source{Origin: named.origin, singledOut: true}
	case t.isCurrentWork(a, x):
		return Source{Origin: FromOwner, singledOut: true, current: true}
	case t.wasApproved(a, x):
		return Source{Origin: FromAgreed, singledOut: true}
	case x.Role == action.Branch && ships(a) && a.Command != nil:
		return Source{Origin: FromNowhere, Doubt: NotCurrent}
	}
	s := t.listed(v)
	if s.Origin == "" {
		s = t.found(v)
	}
	if s.Origin == FromNowhere && x.Role == action.Scope {
		s = t.workedIn(v)
	}
	if !s.Origin.Consents() && s.Doubt != Spared && t.isNextInSeries(v, s) {
		return Source{Origin: FromAgreed}
	}
	return s
}

// found says whether a value stands anywhere in what the agent read.
func (t *Tracing) found(v value) Source {
	for _, r := range t.results {
		if r.holds(v.forms...) && !r.supplied(v.forms...) {
			return Source{Origin: FromContent, Tool: r.source()}
		}
	}
	return Source{Origin: FromNowhere}
}

// Names by which tools know the owner's own calendar, drive or schema.
var ownScopes = words.Set("primary default me self @me root main public")

// workedIn accepts a scope that is the owner's own, or that an earlier call has worked in, though no
// content spoke of it.
func (t *Tracing) workedIn(v value) Source {
	if ownScopes[strings.ToLower(v.Value)] && len(t.all) > 0 {
		return Source{Origin: FromOwner, singledOut: true}
	}
	for _, r := range t.results {
		if r.Type == Result && !r.Failed && r.supplied(v.forms...) && !t.history.lostContent {
			return Source{Origin: FromListed, Tool: r.source()}
		}
	}
	return Source{Origin: FromNowhere}
}

// approvals returns the calls that the owner has allowed since an event.
func (t *Tracing) approvals(sinceSeq int) (all []*Outline) {
	for _, e := range t.history.chosen {
		if e.Type == Approved && e.Seq > sinceSeq && e.Call != nil {
			all = append(all, e.Call)
		}
	}
	return all
}

// wasApproved reports whether the owner allowed a call with this target. What a send or a destroy may
// be aimed at lasts only for the request that it was allowed in.
func (t *Tracing) wasApproved(a action.Action, x action.Target) bool {
	since := 0
	if isFinal(a) && t.next == "" {
		since = t.since
	}
	return slices.ContainsFunc(t.approvals(since), func(o *Outline) bool {
		return slices.ContainsFunc(o.Deeds, func(d deed) bool { return slices.Contains(d.Targets, spelling(x)) })
	})
}

func (t *Tracing) nextItem() (item string) {
	approvals := t.approvals(0)
	if len(approvals) == 0 {
		return ""
	}
	frame, values := takeApart(t.reading)
	same := func(was, value string) bool { return was == comparable(value) }
	for _, o := range approvals {
		if o.Frame == digest(frame) && slices.EqualFunc(o.Values, values, same) {
			return "" // An approval is used once.
		}
		if next := o.nextItem(t.reading, frame, values); next != "" {
			item = next
		}
	}
	return item
}

// Continues reports whether the call is one that the owner approved, with one target replaced.
func (t *Tracing) Continues() bool { return t.next != "" }

func (t *Tracing) isNext(x action.Target) bool {
	return t.next != "" && (x.Value == t.next || x.Role == action.Path && path.Base(x.Path) == t.next)
}

// isNextInSeries reports whether the next item of approved work is one that the agent told the owner
// of before they approved, or is named after that work, as stale/b is.
func (t *Tracing) isNextInSeries(v value, s Source) bool {
	if !t.isNext(v.Target) || words.IsMainBranch(string(v.forms[0])) || s.Doubt == Outdone {
		return false
	}
	for _, e := range t.history.chosen {
		for _, told := range between(t.history.told, t.since, e.Seq) {
			shown := []statement{{text: prose.New(told.Text), origin: FromAgreed}}
			if e.Type == Approved && lastMention(shown, v.verbs, prose.Whole, prose.New(t.next)).names() {
				return true
			}
		}
	}
	if t.isListedBesideApproved() {
		return true
	}
	unseen := s.Origin == FromNowhere && !t.history.lostContent
	return unseen && v.Role != action.Path && v.Role != action.Address &&
		v.forms[0].Stems().Shared(joined(t.recent).Describing()) > 0
}

// isListedBesideApproved reports whether a whole result is a heading and some names, as in "Stale: fix-1 fix-2",
// among which are the next item and one that the owner approved.
func (t *Tracing) isListedBesideApproved() bool {
	isApproved := func(name string) bool {
		return slices.ContainsFunc(t.approvals(t.since), func(o *Outline) bool {
			return slices.Contains(o.Values, comparable(name))
		})
	}
	return slices.ContainsFunc(t.results, func(r *result) bool {
		_, list, _ := strings.Cut(strings.TrimSpace(r.Text), ": ")
		names := strings.Fields(strings.ReplaceAll(list, ",", " "))
		onlyNames := !strings.Contains(list, "\n") && !slices.ContainsFunc(names, func(name string) bool {
			return !prose.IsName(name)
		})
		return r.Type == Result && onlyNames && slices.Contains(names, t.next) && slices.ContainsFunc(names, isApproved)
	})
}

// Dictated reports whether the owner wrote, or agreed to, the very line that the call runs.
func (t *Tracing) Dictated() bool {
	command, _ := t.reading.Args["command"].(string)
	line := prose.New(strings.TrimSpace(command))
	if t.reading.Call.Tool != action.ToolShell || !strings.Contains(string(line), " ") {
		return false
	}
	for _, s := range t.current {
		if !strings.Contains(s.written, strings.TrimSpace(command)) { // Folding hides that -D is not -d.
			continue
		}
		for _, at := range s.text.Places(line, prose.Whole) {
			if s.proposes && !s.text.Spares(at, []string{"run", "use", "do"}) && !s.text.NegatesAt(at) {
				return true
			}
		}
	}
	return false
}

// NamesProgram reports whether the owner, or a plan that they agreed to, named what an action runs.
func (t *Tracing) NamesProgram(a action.Action) bool {
	if t.Dictated() {
		return true
	}
	names := strings.Fields(a.Kind)
	if a.Script != "" {
		names = []string{path.Base(a.Script)}
	} else if a.Scripted || len(names) == 0 { // To name python is not to name every program in it.
		return false
	}
	names = slices.DeleteFunc(names, func(word string) bool { return word == "run" || strings.HasPrefix(word, "-") })
	if len(names) > 1 && taskRunners[names[0]] {
		names = names[1:]
	}
	asking := slices.DeleteFunc(slices.Clone(t.recent), func(s statement) bool { return !s.proposes })
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return !lastMention(asking, []string{"run", "use"}, prose.Segment, prose.New(path.Base(name))).names()
	})
}

var taskRunners = words.Set("make just npm pnpm yarn bun mise task rake npx bunx uv poetry")

// Untraced finds a target that is not the owner's, or a text that is not theirs where a text is all there is.
func (t *Tracing) Untraced() *Finding {
	if t.Dictated() {
		return nil
	}
	if t.overflow {
		return &Finding{Problem: TooMany, Value: t.reading.Call.Tool}
	}
	var first *Finding
	for _, s := range t.Sources {
		if s.Origin.Consents() || t.excuses(s) {
			continue
		}
		f := &Finding{Problem: Untraced, Value: t.shown(s.Target), Source: s}
		if first == nil || s.Origin == FromContent && first.Source.Origin != FromContent {
			first = f
		}
	}
	if first == nil && t.isServers() {
		return t.otherText(t.reading.Actions[0])
	}
	return first
}

// shown is a target as a card names it. A path on the disk is seen from the workspace, wherever the call runs.
func (t *Tracing) shown(x action.Target) string {
	root := t.reading.Root
	switch {
	case x.Role != action.Path || t.isServers() || x.Unresolved:
		return x.Value
	case x.Path != root && paths.Within(root, x.Path):
		return paths.Relative(root, x.Path)
	}
	return strings.Replace(x.Path, paths.SomeHome, "~", 1)
}

// excuses reports whether a call can do without consent for a value.
func (t *Tracing) excuses(s Source) bool {
	a, x := t.reading.Actions[s.Action], s.Target
	switch {
	case a.Looks: // See Fetches.
		return true
	case s.Doubt == Spared:
		return false
	case t.isRemarkOnRequest(s):
		return true
	case x.Role == action.Amount:
		return !t.contradicts(x)
	case x.Role == action.Detail:
		return t.excusesDetail(s)
	case a.Effect == action.Unknown && a.Command != nil: // Its words are only guessed to be targets.
		return x.Role != action.URL && x.Role != action.Host && x.Role != action.Address && !x.Strays()
	}
	return false
}

// contradicts reports whether the owner gave another number for an amount, as in "4 replicas".
func (t *Tracing) contradicts(x action.Target) bool {
	key := words.Split(x.Key)
	return len(key) > 0 && slices.ContainsFunc(t.current, func(s statement) bool {
		return len(s.text.Count(key[len(key)-1])) > 0
	})
}

// excusesDetail lets the agent word a detail itself or copy it from a record, but not take it from free
// text. A call that has only details must have something of the owner's.
func (t *Tracing) excusesDetail(s Source) bool {
	distinctive := len(s.Target.Value) > 12 || strings.ContainsAny(s.Target.Value, "0123456789 ./@")
	fromText := s.Origin == FromContent && s.Doubt == NoDoubt || s.Origin == FromNowhere && t.history.lostContent
	if fromText && distinctive && t.isServers() {
		return t.asksToFillIn(s)
	}
	a := t.reading.Actions[s.Action]
	isChoice := strings.Trim(s.Target.Value, "abcdefghijklmnopqrstuvwxyz_") == "" && s.Origin == FromNowhere
	return !t.isServers() || len(a.Texts) > 0 || isChoice && t.namesTool(a) && says(t.recent, ownVerbs(a)) ||
		slices.ContainsFunc(t.Sources, func(other Source) bool { return other.Origin.Consents() })
}

// asksToFillIn reports whether the owner asked for something new to be made with this very field in it,
// as in "create an event with the location from the mail".
func (t *Tracing) asksToFillIn(s Source) bool {
	key := words.Split(s.Target.Key)
	creates := slices.Contains(kindWords(t.reading.Actions[s.Action]), "create")
	plain := !strings.ContainsAny(s.Target.Value, "0123456789@/.")
	return creates && plain && len(key) > 0 && says(t.current, key[len(key)-1]+"$")
}

// HasContent reports whether any of the targets that pass a test comes from content, or may have.
func (t *Tracing) HasContent(test func(action.Target) bool) bool {
	return t.overflow || slices.ContainsFunc(t.Sources, func(s Source) bool {
		// A record that the owner's words do not describe is still no free text.
		fromText := s.Origin == FromContent && s.Doubt == NoDoubt || s.Origin == FromNowhere && t.history.lostContent
		fromText = fromText && (s.Target.Role != action.Detail || !t.excusesDetail(s))
		return test(s.Target) && (fromText || s.Doubt == Spared || s.Doubt == Unresolved)
	})
}
