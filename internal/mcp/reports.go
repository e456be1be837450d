package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"

	"nod/internal/client"
)

// These keep an event within the API's limit on a body, whatever JSON escapes.
const (
	maxReportedEndBytes  = 256 << 10
	maxReportedArgsBytes = 64 << 10
)

// reports are results on their way to the gate. The client need not wait for that, but its next call
// does: no call that a result steers is decided without it.
type reports struct {
	sending sync.Mutex

	mu    sync.Mutex
	queue []client.Event
}

func (s *session) report(c *toolCall, text string, failed bool) {
	if len(text) > 2*maxReportedEndBytes {
		text = text[:maxReportedEndBytes] + "\n…\n" + text[len(text)-maxReportedEndBytes:]
	}
	event := client.Event{
		ID: rand.Text(), Type: "result", Tool: s.server + "." + c.name, Text: strings.ToValidUTF8(text, ""),
		Call: c.gateID, Failed: failed,
	}
	if len(c.rawArgs) <= maxReportedArgsBytes {
		event.Args = c.argsForGate()
	}
	s.reports.mu.Lock()
	defer s.reports.mu.Unlock()
	s.reports.queue = append(s.reports.queue, event)
	go func() { _ = s.sendReports(context.Background()) }() // The next call tries again.
}

// sendReports returns nil once the gate has every result so far.
func (s *session) sendReports(ctx context.Context) error {
	r := &s.reports
	r.sending.Lock()
	defer r.sending.Unlock()
	r.mu.Lock()
	queue := r.queue
	r.mu.Unlock()
	for _, event := range queue {
		err := s.api.Record(ctx, s.named(), event)
		if errors.Is(err, client.ErrUnreachable) {
			return err
		}
		r.mu.Lock()
		r.queue = r.queue[1:]
		r.mu.Unlock()
		if err != nil {
			s.opened.Store(false)
			return err
		}
	}
	return nil
}
