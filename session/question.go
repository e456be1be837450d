package session

import (
	"fmt"
	"slices"
	"time"
)

const maxLiveQuestions = 8

// errTooManyQuestions refuses a question for which the session has no room.
var errTooManyQuestions = fmt.Errorf("a session holds at most %d unanswered questions", maxLiveQuestions)

// Question is the agent asking the owner to pick an option. Its text is masked.
type Question struct {
	ID      string   `json:"id"`
	Ref     string   `json:"ref"`  // Random, like a call's.
	Hash    string   `json:"hash"` // Of the raw question and options.
	Text    string   `json:"text"`
	Options []string `json:"options"`

	FreeText bool `json:"free_text,omitempty"` // A reply in the owner's own words answers it too.
	Multiple bool `json:"multiple,omitempty"`  // So does a list of numbers.
	Plan     bool `json:"plan,omitempty"`      // Text is only the first line of a plan: see Tx.Text.
	Seen     bool `json:"seen,omitempty"`      // The owner has been shown all of the plan.

	AbandonAfter time.Duration `json:"abandon_after,omitempty"`
	AbandonAt    time.Time     `json:"abandon_at,omitzero"`

	Turn     uint64        `json:"turn"`
	CardTTL  time.Duration `json:"card_ttl"`
	Deadline time.Time     `json:"deadline"`

	Ended     bool   `json:"ended,omitempty"`
	Selected  int    `json:"selected,omitempty"` // Counts from 1; 0 for none.
	By        string `json:"by,omitempty"`
	Typed     string `json:"typed,omitempty"`
	Withdrawn bool   `json:"withdrawn,omitempty"`
	Restored  bool   `json:"restored,omitempty"` // It comes from a backup, and may have been answered since.
}

// Ask posts a question that the session has not had before.
func (t *Tx) Ask(q *Question) error {
	if len(t.Questions) >= maxLiveQuestions {
		return errTooManyQuestions
	}
	q.Turn, q.CardTTL, q.Deadline = t.Turn, t.Settings.CardTTL, t.now.Add(t.Settings.CardTTL)
	q.ID = StoredID(q.ID, t.Settings.Mask)
	t.Questions = append(t.Questions, q)
	t.audit(Event{Type: "question", Call: q.ID, Status: Pending, Preview: q.Text})
	if p := t.addPost(&Post{ID: q.Ref, Kind: QuestionPost}); len(p.Copies) == 0 {
		t.endQuestion(q)
	}
	return nil
}

// Question returns the question with this id, live or ended, or nil.
func (t *Tx) Question(id string) *Question {
	id = StoredID(id, t.Settings.Mask)
	return t.findQuestion("id/"+id, func(q *Question) bool { return q.ID == id })
}

// QuestionByRef is Question for the ref on a button.
func (t *Tx) QuestionByRef(ref string) *Question {
	return t.findQuestion("ref/"+ref, func(q *Question) bool { return q.Ref == ref })
}

func (t *Tx) findQuestion(name string, is func(*Question) bool) *Question {
	if i := slices.IndexFunc(t.Questions, is); i >= 0 {
		return t.Questions[i]
	}
	var ended Question
	if t.get(entryName(questionEntry, name), &ended) {
		return &ended
	}
	return nil
}

// answer records a person's pick, and reports whether it did. The pick is a receipt only in the
// turn in which the question was asked, and it replaces that turn's earlier receipt.
func (t *Tx) answer(q *Question, selected int, by string) bool {
	if q.Ended || selected < 1 || selected > len(q.Options) {
		return false
	}
	q.Selected, q.By = selected, by
	t.endQuestion(q)
	if q.Turn == t.Turn {
		t.addPick(q)
	}
	return true
}

func (t *Tx) endQuestion(q *Question) {
	q.Ended = true
	if q.By != "" {
		t.clearUp(q.Ref)
	}
	t.Questions = slices.DeleteFunc(t.Questions, func(live *Question) bool { return live == q })
	t.put(entryName(questionEntry, "id/"+q.ID), q)
	t.put(entryName(questionEntry, "ref/"+q.Ref), q)
	if q.By != "" || !q.Restored {
		t.Post(q.Ref).revise()
	}
	e := Event{Type: "question", Call: q.ID, Status: Refused, Reason: reasonExpired}
	switch {
	case q.Selected > 0:
		e.Status, e.Reason, e.By, e.Note = Approved, reasonOwner, q.By, q.Options[q.Selected-1]
	case q.Typed != "":
		e.Status, e.Reason, e.By, e.Note = Approved, reasonOwner, q.By, q.Typed
	case q.Withdrawn:
		e.Reason = reasonCancelled
	}
	t.audit(e)
}
