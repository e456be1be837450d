package origin

import (
	"slices"
	"strings"

	"nod/auto/internal/prose"
)

const recentMessages = 6 // How far back the owner's words describe a record, or ask for a kind of action.

// statement is a text that the owner wrote or agreed to.
type statement struct {
	text    prose.Text
	written string
	origin  Origin
	seq     int
	// proposes is false for words of the agent's that the owner went on from, without a yes. They
	// can supply a name, but ask for nothing.
	proposes bool
	accepted bool // It is a pick, or a plan that the owner said yes to.
}

// consent is all that the owner wrote or agreed to, each list newest first.
type consent struct {
	current []statement // This turn's, and what a plain yes stands for.
	recent  []statement // Those, and the few messages before them.
	all     []statement
	since   int // The event that current starts at.
}

func newConsent(h *History) consent {
	c := consent{since: h.Turn}
	agree := func(text string, seq int, accepted bool) {
		plan := prose.New(text)
		c.all = append(c.all, statement{plan, text, FromAgreed, seq, accepted || plan.EndsInQuestion(), accepted})
	}
	if pick, ok := h.latestChoice(Pick); ok {
		if agree(pick.Text, h.Turn, true); prose.New(pick.Text).IsYes() {
			agree(pick.Question, h.Turn, true)
		}
	}
	if plan, ok := h.latestChoice(PlanApproved); ok {
		agree(plan.Text, h.Turn, true)
	}
	current, recent, goesOn := len(c.all), len(c.all), true
	for i, m := range slices.Backward(h.messages) {
		age, reply := len(h.messages)-1-i, m.reply()
		c.all = append(c.all, statement{reply, m.unquoted(), FromOwner, m.Seq, true, false})
		if age < 2 {
			plan := strings.Join(h.planBefore(i), "\n")
			if yes := m.agrees(); plan != "" && (yes || age == 0 && m.goesOn()) {
				agree(plan, m.Seq, yes)
			}
		}
		if goesOn {
			current, c.since = len(c.all), m.Seq
			goesOn = age == 0 && reply.IsYes()
		}
		if age < recentMessages {
			recent = len(c.all)
		}
	}
	c.current, c.recent = c.all[:current], c.all[:recent]
	return c
}

// says reports whether some statements ask with a word that starts with one of the stems.
func says(statements []statement, stems string) bool {
	return slices.ContainsFunc(statements, func(s statement) bool { return s.proposes && s.text.Says(stems) })
}

// ownWords returns the owner's own words among some statements.
func ownWords(statements []statement) (texts []prose.Text) {
	for _, s := range statements {
		if s.origin == FromOwner {
			texts = append(texts, s.text)
		}
	}
	return texts
}

func joined(statements []statement) prose.Text {
	var all strings.Builder
	for _, s := range statements {
		all.WriteString(string(s.text) + "\n")
	}
	return prose.Text(all.String())
}

// mention is the last word on a name.
type mention struct {
	origin Origin // Empty if there is none.
	spared bool
}

func (m mention) names() bool { return m.origin != "" && !m.spared }

// lastMention looks for the last word on any of some names, for an action with these verbs.
func lastMention(statements []statement, verbs []string, fit prose.Fit, names ...prose.Text) mention {
	for _, s := range statements {
		last := -1
		for _, name := range names {
			last = slices.Max(append(s.text.Places(name, fit), last))
		}
		if last >= 0 {
			return mention{s.origin, s.text.Spares(last, verbs)}
		}
	}
	return mention{}
}
