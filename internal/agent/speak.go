package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"nod/cards"
	"nod/internal/agent/markdown"
	"nod/internal/gate"
	"nod/internal/lazy"
	"nod/internal/work"
	"nod/surfaces"
)

const (
	maxReplyBytes = 32 << 10
	// Far more of a call is masked than is shown, so that the cut cannot leave half a secret.
	maxScannedBytes = 32 << 10
	maxShownBytes   = 1 << 10

	sayAttempts   = 4
	sayRetryAfter = 5 * time.Second

	// speechMark sets the model's words apart. No card or message of nod's starts with it.
	speechMark = "💬 "
)

// A reply may be split before any line, so one that opens as nod's do gets a mark of its own.
var likeNods = lazy.Regexp(`(?i)^\PL*(?:(?:tool|why|paused|the agent (?:asks|says)) ?:|` +
	`(?:allowed|denied|waiting for you|ran)\b)`)

// speak delivers the outbox, and returns the record as it is once that is empty.
func (r *runner) speak(ctx context.Context) (*record, error) {
	r.speaking.Lock()
	defer r.speaking.Unlock()
	rec, err := r.look(ctx)
	for err == nil && len(rec.Outbox) > 0 {
		p, ids := nextPost(rec.Outbox)
		if err := r.deliver(ctx, p); err != nil {
			return nil, err
		}
		rec, err = r.edit(ctx, func(rec *record) {
			rec.Outbox = slices.DeleteFunc(rec.Outbox, func(p post) bool { return slices.Contains(ids, p.ID) })
		})
	}
	return rec, err
}

// nextPost joins nod's own lines into one message.
func nextPost(outbox []post) (p post, ids []string) {
	p = post{ID: outbox[0].ID, Agent: outbox[0].Agent, Quiet: true}
	for i, next := range outbox {
		if i > 0 && (p.Agent || next.Agent) {
			break
		}
		p.Lines, p.Quiet, ids = append(p.Lines, next.Lines...), p.Quiet && next.Quiet, append(ids, next.ID)
	}
	return p, ids
}

// deliver gives Auto the model's words only once they have reached the owner, and only as shown.
func (r *runner) deliver(ctx context.Context, p post) error {
	lines := p.Lines
	if p.Agent {
		lines = r.setApart(lines)
	}
	err := r.gate.Say(ctx, r.session, lines, p.Quiet)
	for n := 1; err != nil && n < sayAttempts; n++ {
		if errors.Is(err, surfaces.ErrPermanent) || !work.Sleep(ctx, sayRetryAfter) {
			break
		}
		err = r.gate.Say(ctx, r.session, lines, p.Quiet)
	}
	if err != nil || !p.Agent {
		return ctx.Err() // The gate has logged the failure. To try for longer would hold up the turn.
	}
	return r.evidence(ctx, gate.Event{ID: p.ID, Type: "agent", Text: textOf(p.Lines...)})
}

// setApart keeps the model's words from passing for a card or a line of nod's.
func (r *runner) setApart(lines []cards.Line) (marked []cards.Line) {
	if strings.HasPrefix(r.session, "chat:"+surfaces.Console) {
		// A terminal has no edges between messages, and its buttons are text. It bars a block.
		return []cards.Line{{{Text: textOf(lines...), Style: cards.Block}}}
	}
	for i, line := range lines {
		switch isBlock := len(line) > 0 && line[0].Style == cards.Block; {
		case isBlock && i == 0:
			marked = append(marked, cards.Line{{Text: speechMark}})
		case !isBlock && (i == 0 || likeNods().MatchString(norm.NFKC.String(textOf(line)))):
			line = slices.Concat(cards.Line{{Text: speechMark}}, line)
		}
		marked = append(marked, line)
	}
	return marked
}

func textOf(lines ...cards.Line) string { return cards.Card{Lines: lines}.Text() }

// words turns the model's text into a post, and reports whether it shows anything.
func (a *Agent) words(text string, quiet bool) (post, bool) {
	if len(text) > maxReplyBytes {
		text = clip(a.gate.Mask(text), maxReplyBytes)
	}
	lines := markdown.Lines(text, a.gate.Mask)
	return post{Lines: lines, Quiet: quiet, Agent: true}, strings.TrimSpace(textOf(lines...)) != ""
}

// warning is a line of nod's. Each %s stands for someone else's text, already masked.
func warning(format string, quoted ...string) post {
	return post{Lines: []cards.Line{cards.Say(format, quoted...)}}
}

// aside is a warning that makes no sound.
func aside(format string, quoted ...string) post {
	p := warning(format, quoted...)
	p.Quiet = true
	return p
}

func notReceived(room int) post {
	return warning("The agent did not get that message: at most " + sizeText(room) +
		" of yours can wait for its next step.")
}

// show masks and shortens a text for a line of nod's.
func (a *Agent) show(text string) string {
	return clip(a.gate.Mask(strings.ToValidUTF8(text[:min(len(text), maxScannedBytes)], "")), maxShownBytes)
}

// showCall writes arguments without JSON's escapes, behind which a secret would go unnoticed.
func (a *Agent) showCall(c *call) string {
	var args any
	decoder := json.NewDecoder(strings.NewReader(c.Args))
	decoder.UseNumber()
	_ = decoder.Decode(&args) // They are canonical.
	return a.show(strings.TrimSpace(c.name() + " " + flatten(args)))
}

func flatten(value any) string {
	var parts []string
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name+": "+flatten(v[name]))
		}
	case []any:
		for _, item := range v {
			parts = append(parts, flatten(item))
		}
	case nil:
		return "null"
	default:
		return fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}

func sizeText(bytes int) string {
	switch {
	case bytes >= 1e6:
		return fmt.Sprint(bytes/1e6, " MB")
	case bytes >= 1e3:
		return fmt.Sprint(bytes/1e3, " kB")
	}
	return fmt.Sprint(bytes, " bytes")
}
