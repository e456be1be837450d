// Package console is the terminal as a surface. Whoever is at the keyboard is the owner.
//
// A card with buttons gets a number. Typing "3a" presses the first button of card 3, and
// "#3 some words" replies to it.
package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"nod/cards"
	"nod/surfaces"
)

// Options configure the terminal.
type Options struct {
	In  io.Reader // Default: standard input.
	Out io.Writer // Default: standard output.
	// Run is called, in a goroutine of its own, for a line "run COMMAND". It must return when ctx
	// ends. What it writes to out is shown a line at a time, set apart and without terminal escapes.
	// When Run is nil, such a line is an ordinary message.
	Run func(ctx context.Context, command string, out io.Writer)
}

// Console is a surfaces.Surface.
type Console struct {
	options Options
	style   style
	process string // Keeps ids apart from those of earlier processes.
	lastID  atomic.Int64
	closed  atomic.Bool

	mu   sync.Mutex // Guards deck, and is held for every write to the terminal.
	deck deck
}

var _ surfaces.Surface = (*Console)(nil)

var errClosed = fmt.Errorf("%w: standard input is closed, so nobody can answer in the terminal", surfaces.ErrPermanent)

// New returns a console. It reads nothing until Run.
func New(o Options) *Console {
	if o.In == nil {
		o.In = os.Stdin
	}
	if o.Out == nil {
		o.Out = os.Stdout
	}
	c := &Console{options: o, process: rand.Text()[:12], deck: newDeck()}
	if f, ok := o.Out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		c.style = style{terminal: f, colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	}
	return c
}

// Writer wraps w, such as the log's standard error, so that nothing written to it breaks into a
// card. It passes on whole lines, and keeps an unfinished one until its end arrives.
func (c *Console) Writer(w io.Writer) io.Writer {
	return &lineWriter{emit: func(lines []byte) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		_, err := w.Write(lines)
		return err
	}}
}

// Fits keeps a card to about a screen.
func (*Console) Fits(card cards.Card) bool {
	return card.Units() <= cards.MaxUnits
}

// Active is true for the account "console" until its input closes.
func (c *Console) Active(_ context.Context, account string) (bool, error) {
	return account == surfaces.Console && !c.closed.Load(), nil
}

// Post prints a card. Once the input is closed it fails with surfaces.ErrPermanent.
func (c *Console) Post(_ context.Context, _ string, card cards.Card) (surfaces.Posted, error) {
	if c.closed.Load() {
		return surfaces.Posted{}, errClosed
	}
	id := c.newID()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.write(c.style.card(card, c.deck.show(id, card))); err != nil {
		return surfaces.Posted{}, err
	}
	return surfaces.Posted{ID: id, At: time.Now()}, nil
}

// Edit prints the card again or, when its buttons are gone, its summary.
func (c *Console) Edit(_ context.Context, _, message string, card cards.Card) error {
	if hasButtons(card) && c.closed.Load() {
		return errClosed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.deck.show(message, card)
	text := c.style.card(card, e)
	switch {
	case e == nil && !strings.HasPrefix(message, c.process+"-"):
		// It has no number here, so only its whole text says which it is.
		text = "\n" + c.style.paint(bold, "── From before nod restarted ──") + "\n" + text + "\n"
	case !hasButtons(card) && card.Summary != "":
		text = c.style.summary(card.Summary, e)
	}
	if e == nil {
		return c.write(text)
	}
	if text == e.lastEdit {
		return nil
	}
	if err := c.write(text); err != nil {
		return err
	}
	e.lastEdit = text
	select {
	case e.edits <- card.Summary:
	default:
	}
	return nil
}

func (c *Console) newID() string {
	return c.process + "-" + strconv.FormatInt(c.lastID.Add(1), 10)
}

// write needs mu to be held.
func (c *Console) write(text string) error {
	if _, err := io.WriteString(c.options.Out, text); err != nil {
		return fmt.Errorf("%w: write to the terminal: %w", surfaces.ErrPermanent, err)
	}
	return nil
}

// say prints one line for whoever typed.
func (c *Console) say(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.write(visible(text) + "\n") // There is nowhere else to say it.
}
