package client

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"nod/internal/gate"
)

// Question is as the HTTP API has it.
type Question struct {
	ID      string   `json:"id"`
	Text    string   `json:"question"`
	Options []string `json:"options,omitempty"`

	FreeText     bool   `json:"free_text,omitempty"`
	Multiple     bool   `json:"multiple,omitempty"`
	Plan         bool   `json:"plan,omitempty"`
	AbandonAfter string `json:"abandon_after,omitempty"`
}

// Pick puts a question to the owner, and returns the option that they pick: none if its card expires.
// It leaves the card as it is when it returns an error.
func (c *Client) Pick(ctx context.Context, s Session, q Question, tell func(message string)) (string, error) {
	answer, err := c.Answer(ctx, s, q, tell)
	return answer.Selected, err
}

// Answer is Pick for a question that may be answered in words.
func (c *Client) Answer(ctx context.Context, s Session, q Question, tell func(message string)) (gate.Answer, error) {
	var answer gate.Answer
	if s.Options != nil {
		if err := c.Open(ctx, s); err != nil {
			return answer, err
		}
	}
	_, err := await(ctx, q.ID, func(ctx context.Context, wait time.Duration) (gate.Outcome, error) {
		err := c.do(ctx, http.MethodPost, fmt.Sprintf("%s/questions?wait=%s", sessionPath(s.ID), wait), wait, q, &answer)
		if answer.Status == "pending" {
			return gate.Outcome{ID: q.ID, Status: gate.Pending, Message: "Waiting for the owner to pick."}, err
		}
		return gate.Outcome{ID: q.ID, Status: gate.Refused}, err
	}, tell)
	return answer, err
}

// WithdrawQuestion is Withdraw for a question.
func (c *Client) WithdrawQuestion(ctx context.Context, s Session, question string) {
	c.delete(ctx, sessionPath(s.ID)+"/questions/"+question)
}
