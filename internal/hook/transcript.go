package hook

import (
	"bytes"
	"context"
	"iter"
	"os"
	"syscall"
	"time"
)

const (
	maxTranscriptBytes = 64 << 20 // From the end.
	// maxLag is how long an agent may take to write to its transcript.
	maxLag = 2 * time.Second
)

// openRegular returns nil for anything but a readable file. A pipe in its place would never answer.
func openRegular(path string) (*os.File, int64) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, info.Size()
	}
	_ = file.Close()
	return nil, 0
}

// backwards yields a file's lines, the last first, and reads no more than it must.
func backwards(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, size := openRegular(path)
		if file == nil {
			return
		}
		defer func() { _ = file.Close() }()
		var rest []byte
		for at := size; at > 0 && size-at < maxTranscriptBytes; {
			chunk := make([]byte, min(at, max(64<<10, int64(len(rest)))))
			at -= int64(len(chunk))
			if _, err := file.ReadAt(chunk, at); err != nil {
				return
			}
			rest = append(chunk, rest...)
			for i := bytes.LastIndexByte(rest, '\n'); i >= 0; i = bytes.LastIndexByte(rest, '\n') {
				if !yield(rest[i+1:]) {
					return
				}
				rest = rest[:i]
			}
			if at == 0 {
				yield(rest)
			}
		}
	}
}

// catchUp looks until found, or until the transcript has had its time.
func catchUp(ctx context.Context, found func() bool) {
	ctx, cancel := context.WithTimeout(ctx, maxLag)
	defer cancel()
	for pause := 10 * time.Millisecond; !found(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
