package console

import (
	"bytes"
	"sync"
)

// lineWriter passes on whole lines only. It ends a line itself once that has maxLineBytes.
type lineWriter struct {
	emit func(lines []byte) error

	mu   sync.Mutex
	rest []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rest = append(w.rest, p...)
	end := bytes.LastIndexByte(w.rest, '\n') + 1
	if len(w.rest)-end >= maxLineBytes {
		w.rest = append(w.rest, '\n')
		end = len(w.rest)
	}
	if end == 0 {
		return len(p), nil
	}
	err := w.emit(w.rest[:end])
	w.rest = bytes.Clone(w.rest[end:])
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// flush ends an unfinished line.
func (w *lineWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.rest) > 0 {
		_ = w.emit(append(w.rest, '\n')) // Whoever wrote it is gone, and cannot be told.
		w.rest = nil
	}
}
