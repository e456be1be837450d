package work

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
)

// ErrPanicked is the failure of work that met a bug in nod.
var ErrPanicked = errors.New("nod failed on this: see its log")

// Recover is deferred to make a panic cost only the work at hand. It sets *failure, unless that is nil.
// Of the panic's value it logs only the runtime's own words, since any other may hold a call's arguments.
func Recover(log *slog.Logger, failure *error) {
	value := recover()
	if value == nil {
		return
	}
	cause := fmt.Sprintf("a value of type %T", value)
	if fault, ok := value.(runtime.Error); ok {
		cause = fault.Error()
	}
	log.Error("some work panicked, and was given up; please report this", "cause", cause, "stack", string(debug.Stack()))
	if failure != nil {
		*failure = ErrPanicked
	}
}

// Safely runs task, and returns ErrPanicked if it panics.
func Safely(ctx context.Context, log *slog.Logger, task func(context.Context) error) (err error) {
	defer Recover(log, &err)
	return task(ctx)
}
