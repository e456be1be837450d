package origin

import (
	"slices"
	"strings"
)

// History is a session's evidence. Its zero value is that of a new session.
type History struct {
	// Turn tells the owner's latest message from every other one of the session.
	Turn int

	messages []stored // Those of the owner's that give consent, oldest first.
	told     []stored
	content  []stored
	chosen   []stored
	done     []stored

	lostContent bool // The agent has read more than is here.
	lostBefore  int  // Calls that ran before this event may be missing.
	doubtedTo   int
}

// Load gathers the entries of an index. Get decodes one, and reports whether it could.
func Load(x Index, get func(name string, into any) bool) *History {
	h := &History{doubtedTo: x.DoubtedTo}
	var whole bool
	h.told, _ = x.Told.load(toldLimits, get)
	h.chosen, _ = x.Chosen.load(chosenLimits, get)
	h.content, whole = x.Read.load(readLimits, get)
	h.lostContent = !whole || slices.ContainsFunc(h.content, func(e stored) bool { return e.Clipped })
	if h.done, whole = x.Done.load(doneLimits, get); !whole {
		h.lostBefore = x.Events
		if len(h.done) > 0 {
			h.lostBefore = h.done[0].Seq
		}
	}
	said, whole := x.Said.load(saidLimits, get)
	if !whole && len(said) == 0 {
		h.Turn = x.Events
	}
	for _, e := range said {
		h.hear(e)
	}
	return h
}

// hear applies an owner's message, or its withdrawal. One that is gone or could not be read ends the
// consent of those before it too, since it may have taken them back.
func (h *History) hear(e stored) {
	if e.Type == Withdrawn {
		if i := slices.IndexFunc(h.messages, func(m stored) bool { return m.ID == e.ID && m.ID != "" }); i >= 0 {
			h.messages = h.messages[i+1:]
		}
		return
	}
	h.Turn = e.Seq
	if h.messages = append(h.messages, e); e.Clipped {
		h.messages = nil
	}
}

// LatestRequest returns the owner's latest message, or nothing if it gives no consent.
func (h *History) LatestRequest() string {
	if len(h.messages) == 0 {
		return ""
	}
	return h.messages[len(h.messages)-1].Text
}

// planBefore returns what the agent last said before one of the owner's messages, if it is all here.
func (h *History) planBefore(message int) (texts []string) {
	if message < 0 {
		return nil
	}
	from, to := 0, h.messages[message].Seq
	if message > 0 {
		from = h.messages[message-1].Seq
	}
	told := between(h.told, from, to)
	// What it said before its last result was a remark on its work, unless it has said nothing since.
	kept := 1
	if len(told) > 0 && isSignOff(told[len(told)-1]) {
		kept = 2
	}
	for _, e := range between(h.content, from, to) {
		for len(told) > kept && told[0].Seq < e.Seq && e.Type == Result {
			told = told[1:]
		}
	}
	whole := true
	for _, e := range told {
		if e.Type == Narrowed {
			texts, whole = nil, true
		}
		if whole = whole && !e.Clipped; e.Text != "" {
			texts = append(texts, e.Text)
		}
	}
	if !whole {
		return nil
	}
	return texts
}

// isSignOff reports whether the agent's message is too short to be a plan, and asks nothing.
func isSignOff(e stored) bool {
	const maxSignOffBytes = 24
	return e.Type == Agent && len(e.Text) <= maxSignOffBytes && !strings.ContainsAny(e.Text, "?？")
}

func between(events []stored, afterSeq, beforeSeq int) []stored {
	return slices.DeleteFunc(slices.Clone(events), func(e stored) bool { return e.Seq <= afterSeq || e.Seq >= beforeSeq })
}

// latestChoice returns this turn's last pick or approved plan.
func (h *History) latestChoice(of Type) (Event, bool) {
	for _, e := range slices.Backward(h.chosen) {
		if e.Type == of && e.Seq > h.Turn {
			return e.Event, !e.Clipped
		}
	}
	return Event{}, false
}

// uses returns what the agent has done with a path, oldest first.
func (h *History) uses(path string) (all []fileUse) {
	for _, e := range h.done {
		for _, use := range e.Call.Files {
			if use.Path == path || use.Tree && strings.HasPrefix(path, strings.TrimSuffix(use.Path, "/")+"/") {
				all = append(all, use)
			}
		}
	}
	return all
}

// Knows reports whether the agent has read or written a file in this session.
func (h *History) Knows(path string) bool {
	return slices.ContainsFunc(h.uses(path), func(use fileUse) bool { return use.Path == path && use.Knows })
}

// Created reports whether a path did not exist until the agent made it, and holds only the agent's work.
func (h *History) Created(path string) (created bool) {
	for _, use := range h.uses(path) {
		created = use.Path == path && use.Creates || created && !use.Removes
	}
	for _, e := range h.done {
		for _, use := range e.Call.Files {
			if use.MovedIn && (use.Path == path || strings.HasPrefix(use.Path, path+"/")) {
				return false
			}
		}
	}
	return created
}

// Script returns the whole text of a file, if the agent wrote it and every change since is known.
func (h *History) Script(path string) (text string, known bool) {
	for _, use := range h.uses(path) {
		switch {
		case !use.Changes:
		case use.Text != nil:
			text, known = *use.Text, true
		case use.Old != "" && strings.Count(text, use.Old) == 1:
			text = strings.Replace(text, use.Old, use.New, 1)
		default:
			text, known = "", false
		}
	}
	return text, known
}

// Of returns the history of a session that has had these events, with no store.
func Of(events ...Event) *History {
	var index Index
	entries := map[string]stored{}
	for _, e := range events {
		if entry := index.Add(e); entry.Name != "" {
			entries[entry.Name], _ = entry.Value.(stored)
		}
	}
	return Load(index, func(name string, into any) (found bool) {
		*into.(*stored), found = entries[name]
		return found
	})
}
