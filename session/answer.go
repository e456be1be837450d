package session

import (
	"slices"
	"strconv"
	"strings"

	"nod/auto/judge"
	"nod/auto/origin"
	"nod/cards"
)

// The options of a plan, as Question.Selected counts them.
const planApproved, planSentBack = 1, 2

// AskPlan is Ask for a plan to approve. Its text stays out of the record.
func (t *Tx) AskPlan(q *Question) error {
	t.put(entryName(textEntry, q.Ref), q.Text)
	first, _, _ := strings.Cut(q.Text, "\n")
	q.Text = cards.Clip(first, 200).Head
	return t.Ask(q)
}

// PollQuestion is Poll for a question.
func (t *Tx) PollQuestion(q *Question) {
	if q.AbandonAfter > 0 && !q.Ended && q.AbandonAt.Before(t.now.Add(q.AbandonAfter)) {
		q.AbandonAt = t.now.Add(q.AbandonAfter + q.AbandonAfter/4)
	}
}

// WithdrawQuestion ends a question that nobody waits for any more.
func (t *Tx) WithdrawQuestion(q *Question) {
	if !q.Ended {
		q.Withdrawn = true
		t.endQuestion(q)
	}
}

func (t *Tx) abandonQuestions() {
	for _, q := range slices.Clone(t.Questions) {
		if q.AbandonAfter > 0 && t.passed(q.AbandonAt) {
			if q.AbandonAt = t.given.UpSince.Add(q.AbandonAfter).UTC(); t.passed(q.AbandonAt) {
				t.WithdrawQuestion(q)
			}
		}
	}
}

// answerInWords takes a reply that names no option, and reports whether the question allows one.
func (t *Tx) answerInWords(q *Question, m Message) bool {
	const maxTypedBytes = 4000
	switch {
	case len(m.Text) > maxTypedBytes || strings.TrimSpace(m.Text) == "":
		return false
	case q.Plan && m.Stance == Yes:
		return t.answer(q, planApproved, m.From.Shown)
	case q.Plan:
		q.Typed = t.Settings.Mask(m.Text)
		return t.answer(q, planSentBack, m.From.Shown)
	case !q.FreeText && !q.Multiple:
		return false
	}
	typed := q.several(m.Text)
	if typed == "" && q.FreeText {
		typed = t.Settings.Mask(m.Text)
	}
	if typed == "" {
		return false
	}
	q.Typed, q.By = typed, m.From.Shown
	t.endQuestion(q)
	if q.Turn == t.Turn {
		t.addPick(q)
	}
	return true
}

// several returns the options that a list such as "1, 3" names, or "".
func (q *Question) several(text string) string {
	var picked []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		number, err := strconv.Atoi(word)
		if !q.Multiple || err != nil || number < 1 || number > len(q.Options) {
			return ""
		}
		if option := q.Options[number-1]; !slices.Contains(picked, option) {
			picked = append(picked, option)
		}
	}
	return strings.Join(picked, ", ")
}

// addPick makes an answer to a question of this turn its receipt. A plan is agreed only if it was seen whole.
func (t *Tx) addPick(q *Question) {
	switch {
	case q.Plan && q.Selected == planApproved && q.Seen:
		t.agree(t.Text(q.Ref))
	case q.Plan && q.Typed != "":
		t.keepEvidence(Evidence{Type: origin.Denied, Tool: "plan", Args: q.Text, Text: q.Typed})
		t.object()
	case q.Plan:
	case q.Selected > 0:
		t.addReceipt(judge.Receipt{Question: q.Text, Selected: q.Options[q.Selected-1]})
	default:
		t.addReceipt(judge.Receipt{Question: q.Text, Selected: q.Typed})
	}
}
