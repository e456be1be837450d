package origin

import (
	"slices"
	"strings"

	"nod/auto/internal/prose"
	"nod/auto/judge"
)

// Limits on what a judge is shown.
const (
	latestMessagesBytes  = 12 << 10 // The latest message and the first come on top.
	earlierMessagesBytes = MaxMessageBytes
	otherMessagesBytes   = 8 << 10 // Of the earlier ones, for those that name no target.
	shownDecisions       = 8
	shownArgsBytes       = 240
	latestResults        = 4
	latestResultBytes    = 1200
	passageMarginBytes   = 400
	maxPassages          = 8
)

// doubtMark stands before a message that later words, which the judge is not shown, may have taken back.
const doubtMark = "(Background only. The owner may have withdrawn this since, so it consents to nothing.) "

// Case returns what a judge is shown of the session, and the call's reading with each target's origin.
func (t *Tracing) Case(mask func(string) string) judge.Case {
	h, c := t.history, judge.Case{Continues: t.Continues()}
	c.Reading = t.reading
	later := h.undoubted()
	c.OwnerMessages, c.AgentMessages = t.shownMessages(), later.planBefore(len(later.messages)-1)
	if plan, ok := h.latestChoice(PlanApproved); ok {
		c.AgentMessages = []string{plan.Text}
		c.Receipt = &judge.Receipt{Question: "Carry out this plan?", Selected: "Yes, I approve the plan"}
	}
	if pick, ok := h.latestChoice(Pick); ok {
		c.Receipt = &judge.Receipt{Question: pick.Question, Selected: pick.Text}
	}
	for _, e := range h.chosen {
		if e.Type == Approved || e.Type == Denied {
			d := judge.Decision{Tool: e.Tool, Args: clip(e.Args, shownArgsBytes), Outcome: string(e.Type)}
			d.Note = e.Text
			if d.Tool == "" && e.Call != nil {
				d.Tool = e.Call.Tool
			}
			c.Decisions = append(c.Decisions[max(0, len(c.Decisions)+1-shownDecisions):], d)
		}
	}
	for _, r := range t.results[max(0, len(t.results)-latestResults):] {
		c.Content = append(c.Content, r.content(clip(r.Text, latestResultBytes)))
	}
	c.Passages = t.passages()
	for _, a := range t.reading.Actions {
		c.Actions = append(c.Actions, judge.Describe(a, mask))
		script := judge.Script{Path: mask(a.Script)}
		var known bool
		if script.Text, known = h.Script(a.Script); known && !slices.Contains(c.Scripts, script) {
			c.Scripts = append(c.Scripts, script)
		}
	}
	for _, s := range t.Sources {
		x := &c.Actions[s.Action].Targets[s.Index]
		x.Origin, x.Source, x.Record = string(s.Origin), s.Tool, s.Record
	}
	return c
}

func (r *result) content(text string) judge.Content {
	return judge.Content{Source: string(r.Type), Tool: r.Tool, Args: clip(r.Args, shownArgsBytes), Text: text}
}

// names returns the spellings of the call's targets.
func (t *Tracing) names() (all []prose.Text) {
	for _, a := range t.reading.Actions {
		for _, x := range a.Targets[:min(len(a.Targets), max(0, maxTraced-len(all)))] {
			name := t.newValue(a, x).forms[0]
			all = append(all, name[strings.LastIndexByte(string(name), '/')+1:])
		}
	}
	return slices.DeleteFunc(all, func(name prose.Text) bool { return len(name) < 2 })
}

// shownMessages returns the owner's messages that a judge gets, oldest first. One that is left out may have
// taken back those before it, so they are marked.
func (t *Tracing) shownMessages() (texts []string) {
	messages, shown := t.history.messages, t.pickMessages()
	doubtedTo := t.history.doubtedTo
	for i, m := range messages {
		if !shown[i] {
			doubtedTo = max(doubtedTo, m.Seq)
		}
	}
	for i, m := range messages {
		if shown[i] && m.Seq <= doubtedTo {
			texts = append(texts, doubtMark+m.Text)
		} else if shown[i] {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// pickMessages takes the first, the latest, and those that name a target. Then the shortest of the rest fill the room.
func (t *Tracing) pickMessages() (shown []bool) {
	messages := t.history.messages
	names, latestRoom, room := t.names(), latestMessagesBytes, earlierMessagesBytes
	shown = make([]bool, len(messages))
	var rest []int
	for i, m := range slices.Backward(messages) {
		latestRoom -= len(m.Text)
		switch {
		case latestRoom >= 0 || i == 0 || i == len(messages)-1:
			shown[i] = true
		case len(m.Text) <= room && holdsAny(prose.New(m.Text), names):
			shown[i], room = true, room-len(m.Text)
		default:
			rest = append(rest, i)
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int { return len(messages[a].Text) - len(messages[b].Text) })
	room = min(room, otherMessagesBytes)
	for _, i := range rest {
		room -= len(messages[i].Text)
		shown[i] = room >= 0
	}
	return shown
}

// passages returns the text around the call's values, wherever the agent read them. Those that are not
// the owner's come first.
func (t *Tracing) passages() (all []judge.Content) {
	var names []prose.Text
	for _, s := range t.Sources {
		if s.Origin != FromOwner {
			names = append(names, t.newValue(t.reading.Actions[s.Action], s.Target).forms[0])
		}
	}
	for _, a := range t.reading.Actions {
		for _, text := range a.Texts[:min(len(a.Texts), maxPassages)] {
			names = append(names, prose.New(slice(strings.TrimSpace(text), 0, 40)))
		}
	}
	for _, name := range append(names, t.names()...) {
		for _, r := range slices.Backward(t.results) {
			for _, text := range r.around(name) {
				if passage := r.content(text); len(all) < maxPassages && !slices.Contains(all, passage) {
					all = append(all, passage)
				}
			}
		}
	}
	return all
}

// around returns the text around the first and the last place of a name.
func (r *result) around(name prose.Text) (passages []string) {
	text := string(r.folded())
	places := r.folded().Places(name, prose.Segment)
	if len(places) == 0 {
		return nil
	}
	if len(text) == len(r.Text) { // Folding moved nothing, so the judge can have it as it was written.
		text = r.Text
	}
	first, last := places[0], places[len(places)-1]
	passages = []string{slice(text, first-passageMarginBytes, first+len(name)+passageMarginBytes)}
	if last-first > passageMarginBytes {
		passages = append(passages, slice(text, last-passageMarginBytes, last+len(name)+passageMarginBytes))
	}
	return passages
}
