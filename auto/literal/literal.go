// Package literal is the judge that needs no model.
package literal

import (
	"context"

	"nod/auto"
)

// Judge says yes only to a plain order.
type Judge struct{}

// Judge implements auto.Judge.
func (Judge) Judge(context.Context, auto.Request) (auto.Answers, error) {
	return auto.Answers{}, auto.ErrMalformed
}
