package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"nod/internal/client"
	"nod/internal/gate"
)

// asking says how one of an agent's tools puts something to its user.
type asking struct {
	questions func(input object) []question
	// receipts returns what the user picked or approved, from the tool's result.
	receipts func(e event, asked []question) []client.Event
	// answer, if the agent takes one from a hook, returns it in the agent's form.
	answer func(e event, asked []question, answers []gate.Answer) object
}

// question has the fields of every agent's.
type question struct {
	ID, Question          string
	MultiSelect, Multiple bool
	Options               []struct{ Label, Description string }

	plan bool // Question is a plan to approve.
}

func listedQuestions(input object) []question {
	var given struct{ Questions []question }
	convert(input, &given)
	return given.Questions
}

// convert leaves out what does not fit.
func convert(value, into any) {
	data, ok := value.(string) // Some agents give a result as the text of its JSON.
	if !ok {
		encoded, _ := json.Marshal(value) //nolint:errchkjson // It was decoded from JSON.
		data = string(encoded)
	}
	_ = json.Unmarshal([]byte(data), into)
}

// picks returns an event for each question that has an answer.
func picks(asked []question, picked func(i int, q question) string) (events []client.Event) {
	const maxBytes = 4000 // As the API has it.
	for i, q := range asked {
		text := strings.TrimSpace(picked(i, q))
		if text != "" && strings.TrimSpace(q.Question) != "" && max(len(text), len(q.Question)) <= maxBytes {
			events = append(events, client.Event{Type: "answer", Question: q.Question, Text: text})
		}
	}
	return events
}

// text is the question with what its options mean.
func (q question) text() string {
	lines := []string{q.Question}
	for _, o := range q.Options {
		if o.Description != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", o.Label, o.Description))
		}
	}
	return strings.Join(lines, "\n")
}

// card keeps what each option means in that option: a pick is consent to the question's words too.
func (q question) card() client.Question {
	card := client.Question{ID: rand.Text(), Text: q.Question, Plan: q.plan, AbandonAfter: "90s"}
	card.FreeText, card.Multiple = !q.plan, q.MultiSelect || q.Multiple
	for _, o := range q.Options {
		card.Options = append(card.Options, option(o.Label, o.Description))
	}
	return card
}

func option(label, description string) string {
	if description == "" {
		return client.Printable(label)
	}
	return client.Printable(label + ": " + description)
}

// chosen returns an answer as the agent knows it.
func (q question) chosen(a gate.Answer) string {
	text := a.Selected + a.Text
	for _, o := range q.Options {
		text = strings.Replace(text, option(o.Label, o.Description), o.Label, 1)
	}
	return text
}

// putToOwner shows the agent's questions as cards, one at a time, while its own dialog shows too.
// Whatever goes wrong, that dialog stays.
func (x exchange) putToOwner(ctx context.Context, a attempt) response {
	how := x.agent.toolOf(x.event).asks
	if how == nil || how.answer == nil {
		return response{}
	}
	asked := how.questions(x.input)
	if x.subagent != "" || len(asked) == 0 {
		return response{}
	}
	waiting, stop := x.whileAgentAsks(ctx, a)
	answers, err := x.collectAnswers(waiting, asked)
	unposted := err != nil && waiting.Err() == nil
	stop()
	if unposted {
		x.tellOfQuestions(ctx, asked)
	}
	if len(answers) < len(asked) {
		return response{}
	}
	// Unless this is kept, the result would pass for an answer at the keyboard.
	if _, err := x.remember(func(s *state) { s.Answered = true }); err != nil {
		return response{}
	}
	return response{body: how.answer(x.event, asked, answers)}
}

func (x exchange) collectAnswers(ctx context.Context, asked []question) (answers []gate.Answer, err error) {
	s, _ := x.remember(func(*state) {}) // Without its state, there is just no earlier prompt to send.
	if err := x.deliver(ctx, s, nil); err != nil {
		return nil, err
	}
	session := x.sessionOf(s)
	for _, q := range asked {
		card := q.card()
		answer, err := x.api.Answer(ctx, session, card, func(string) {})
		if err != nil {
			x.api.WithdrawQuestion(ctx, session, card.ID)
		}
		if err != nil || answer.Status != "answered" {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// tellOfQuestions is for questions that only the keyboard can answer.
func (x exchange) tellOfQuestions(ctx context.Context, asked []question) {
	var texts []string
	for _, q := range asked {
		texts = append(texts, q.text())
	}
	x.tellStuck(ctx, strings.Join(texts, "\n\n"))
}

// keyboardAnswers returns what the owner picked or approved in the tool that has returned.
func (x exchange) keyboardAnswers(answeredByNod bool) []client.Event {
	how := x.agent.toolOf(x.event).asks
	if how == nil || how.receipts == nil || answeredByNod || x.subagent != "" {
		return nil
	}
	if x.agent.attended != nil && !x.agent.attended(x) {
		return nil
	}
	return how.receipts(x.event, how.questions(x.input))
}
