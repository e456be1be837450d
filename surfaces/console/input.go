package console

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"nod/internal/lazy"
	"nod/surfaces"
)

const (
	maxLineBytes = 64 << 10
	// readAhead lets lines be dated as they are typed while the inbox is slow, so that an early
	// "yes" does not seem to follow a later card.
	readAhead    = 256
	inboxTimeout = 30 * time.Second
	editWait     = 300 * time.Millisecond // How long a click's answer waits for the edit that it may repeat.
	repostRetry  = 2 * time.Second
)

type line struct {
	text    string
	at      time.Time
	tooLong bool
}

// Run hands over what is typed until ctx ends, and goes on after the input closes. Call it once.
// It waits for the commands that it started, but not for a read that is blocked.
func (c *Console) Run(ctx context.Context, in surfaces.Inbox) error {
	var commands sync.WaitGroup
	defer commands.Wait()
	lines := make(chan line, readAhead)
	go readLines(ctx, c.options.In, lines)

	// Codes that an earlier process printed mean nothing to this one.
	c.repost(ctx, in)
	for {
		select {
		case <-ctx.Done():
			return nil
		case l, ok := <-lines:
			switch {
			case ctx.Err() != nil:
			case ok:
				c.handle(ctx, in, l, &commands)
			default:
				lines = nil
				c.closed.Store(true)
				c.repost(ctx, in)
			}
		}
	}
}

func (c *Console) repost(ctx context.Context, in surfaces.Inbox) {
	for told := false; ; told = true {
		err := in.Repost(ctx, surfaces.Console)
		if err == nil || ctx.Err() != nil {
			return
		}
		if !told {
			c.say(fmt.Sprintf("Cannot look for open cards; trying again: %v", err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(repostRetry):
		}
	}
}

func readLines(ctx context.Context, in io.Reader, lines chan<- line) {
	defer close(lines)
	r := bufio.NewReaderSize(in, maxLineBytes+len("\n"))
	for tooLong := false; ; {
		text, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return // Half a line could mean something else than the whole.
		}
		select {
		case lines <- line{text: string(bytes.TrimSpace(text)), at: time.Now(), tooLong: tooLong}:
		case <-ctx.Done():
			return
		}
		if tooLong = false; err != nil {
			return
		}
	}
}

var runForm = lazy.Regexp(`^(?i:/?run)(?:\s+(.*))?$`)

func (c *Console) handle(ctx context.Context, in surfaces.Inbox, l line, commands *sync.WaitGroup) {
	switch run := runForm().FindStringSubmatch(l.text); {
	case l.tooLong:
		c.say(fmt.Sprintf("Nothing was done: a line may have at most %d KiB.", maxLineBytes>>10))
	case l.text == "":
	case run == nil || c.options.Run == nil:
		if err := c.deliver(ctx, in, l); err != nil && ctx.Err() == nil {
			c.say(fmt.Sprintf("nod could not take that; please type it again: %v", err))
		}
	case run[1] == "":
		c.say(`Say what to run, as in "run ls".`)
	default:
		commands.Go(func() { c.runCommand(ctx, run[1]) })
	}
}

func (c *Console) runCommand(ctx context.Context, command string) {
	out := &lineWriter{emit: func(lines []byte) error {
		text := strings.ReplaceAll(string(lines), "\r\n", "\n")
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.write(c.style.barred(strings.TrimSuffix(text, "\n")))
	}}
	c.options.Run(ctx, command, out)
	out.flush()
}

func (c *Console) deliver(ctx context.Context, in surfaces.Inbox, l line) error {
	ctx, cancel := context.WithTimeout(ctx, inboxTimeout)
	defer cancel()
	c.mu.Lock()
	r := c.deck.read(l.text)
	open := r.card != nil && r.card.open
	c.mu.Unlock()

	switch {
	case r.problem != "":
		c.say(r.problem)
		return nil
	case r.data != "":
		return c.click(ctx, in, r, open)
	}
	m := surfaces.Message{
		ID: c.newID(), Chat: surfaces.Console, From: surfaces.Console, Text: r.text, At: l.at, Direct: true, Addressed: true,
	}
	if r.card != nil {
		m.ReplyTo = r.card.id
	}
	return in.Message(ctx, m)
}

func (c *Console) click(ctx context.Context, in surfaces.Inbox, r reading, open bool) error {
	select {
	case <-r.card.edits: // From before this click.
	default:
	}
	answer, err := in.Click(ctx, surfaces.Click{
		ID: c.newID(), Chat: surfaces.Console, Message: r.card.id, From: surfaces.Console, Data: r.data,
	})
	if err != nil || answer == "" {
		return err
	}
	if open {
		select {
		case summary := <-r.card.edits:
			if repeats(answer, summary) {
				return nil
			}
		case <-time.After(editWait):
		}
	}
	c.say(answer)
	return nil
}

// repeats reports whether answer has no word that summary lacks.
func repeats(answer, summary string) bool {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	}
	said := words(summary)
	return !slices.ContainsFunc(words(answer), func(w string) bool { return !slices.Contains(said, w) })
}
