package client

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"nod/internal/gate"
)

// script answers with each step in turn, and with the last for ever. A step is an Outcome or an error.
func script(waits *[]time.Duration, steps ...any) post {
	return func(_ context.Context, wait time.Duration) (gate.Outcome, error) {
		step := steps[min(len(*waits), len(steps)-1)]
		*waits = append(*waits, wait)
		outcome, _ := step.(gate.Outcome)
		err, _ := step.(error)
		return outcome, err
	}
}

var (
	checking = gate.Outcome{ID: "c", Status: gate.Pending, Message: "The call is being checked."}
	carded   = gate.Outcome{ID: "c", Status: gate.Pending, Message: "A card is waiting."}
	allowed  = gate.Outcome{ID: "c", Status: gate.Allowed}
)

func TestEachMessageIsToldOnceAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waits []time.Duration
		var told []string
		post := script(&waits, checking, checking, checking, carded, ErrUnreachable, ErrUnreachable, carded, allowed)
		got, err := await(t.Context(), "c", post, func(message string) { told = append(told, message) })
		if got != allowed || err != nil || len(told) != 3 || told[0] != checking.Message || told[1] != carded.Message {
			t.Errorf("got %v, %v after telling %q", got, err, told)
		}
		if want := []time.Duration{0, checkingWait, checkingWait, checkingWait, cardWait}; !slices.Equal(waits[:5], want) {
			t.Errorf("waited %v", waits)
		}
	})
}

func TestRetriesAreBounded(t *testing.T) {
	for want, steps := range map[time.Duration][]any{0: {ErrUnreachable, allowed}, maxOutage: {carded, ErrUnreachable}} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := await(t.Context(), "c", script(new([]time.Duration), steps...), func(string) {})
			if took := time.Since(start).Round(time.Second); !errors.Is(err, ErrUnreachable) || took != want {
				t.Errorf("got %v after %s, want it after %s", err, took, want)
			}
		})
	}
}

func TestAWaitOutlastsSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waits []time.Duration
		awake := script(&waits, carded, ErrUnreachable, ErrUnreachable, carded, allowed)
		got, err := await(t.Context(), "c", func(ctx context.Context, wait time.Duration) (gate.Outcome, error) {
			if len(waits) == 1 {
				time.Sleep(time.Hour)
			}
			return awake(ctx, wait)
		}, func(string) {})
		if got != allowed || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
