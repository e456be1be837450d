package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"nod/cards"
	"nod/surfaces"
)

// watchedTerminal tells the narrator the number that the terminal gives to an agent's notice.
type watchedTerminal struct {
	surfaces.Surface
	numbered atomic.Int64
	notices  chan int64
}

func (w *watchedTerminal) Post(ctx context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	posted, err := w.Surface.Post(ctx, chat, c)
	buttons := slices.Concat(c.Buttons...)
	if err != nil || len(buttons) == 0 {
		return posted, err
	}
	if number := w.numbered.Add(1); buttons[0].Label == cards.Dismiss {
		select {
		case w.notices <- number:
		default:
		}
	}
	return posted, nil
}

// playPhone passes on what is typed until the coding agent has finished.
func (t *tour) playPhone(ctx context.Context, number int) error {
	folder := filepath.Join(t.dir, "shop")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return fmt.Errorf("make the demo's files: %w", err)
	}
	t.stage.set(folder, false, beat{line: "a card's code, or # and its number before a reply"})
	t.say("\n══ %d of %d: %s", number, number, phoneScene)

	ctx, stop := context.WithCancel(ctx)
	done := make(chan error, 1)
	var agent sync.WaitGroup
	defer agent.Wait()
	defer stop()
	onEnter := func() error {
		t.say("> %s", coderTask)
		agent.Go(func() { done <- coder{t.gate, folder, t.say}.work(ctx) })
		return nil
	}
	t.say("\nPress Enter to give it a task, and leave the desk: %s", coderTask)
	for {
		select {
		case <-ctx.Done():
			return errOver
		case err := <-done:
			if ctx.Err() != nil {
				return errOver
			}
			t.say("Files in shop now: %s", listing(folder))
			return err
		case notice := <-t.terminal.notices:
			reply := fmt.Sprintf("#%d %s", notice, coderNext)
			t.say("\nPress Enter to send: %s", reply)
			onEnter = func() error {
				t.say("> %s", reply)
				return t.pass(reply)
			}
		case line, open := <-t.lines:
			var err error
			switch {
			case !open:
				return errOver
			case line == "" && onEnter != nil:
				err, onEnter = onEnter(), nil
			default:
				err = t.pass(line)
			}
			if err != nil {
				return err
			}
		}
	}
}
