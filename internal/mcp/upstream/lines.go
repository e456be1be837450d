package upstream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"nod/internal/lazy"
)

// endBytes of a line's end are enough to find an id there.
const endBytes = 256

// Lines carries one message a line. Unlike the SDK's transport, it can go on after a bad one.
type Lines struct {
	in *bufio.Reader

	writing sync.Mutex
	out     io.Writer
}

// NewLines reads from in and writes to out.
func NewLines(in io.Reader, out io.Writer) *Lines {
	return &Lines{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

// BadLineError is a line that is no message. The next line can still be read.
type BadLineError struct {
	Line  []byte // Of one that is too large, the middle is missing.
	Cause error
}

func (e *BadLineError) Error() string { return e.Cause.Error() }

var (
	errNotMessage = errors.New("it is not a valid JSON-RPC message")
	errBatch      = errors.New("it is a batch, which MCP no longer allows")
)

// Read returns the next message.
func (l *Lines) Read() (jsonrpc.Message, error) {
	line, err := l.next()
	for err == nil && len(line) == 0 {
		line, err = l.next()
	}
	if err != nil {
		return nil, err
	}
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case err == nil:
		return message, nil
	case bytes.HasPrefix(line, []byte("[{")):
		return nil, &BadLineError{line, errBatch}
	}
	return nil, &BadLineError{line, errNotMessage}
}

func (l *Lines) next() ([]byte, error) {
	var line []byte
	for {
		part, more, err := l.in.ReadLine()
		if err != nil {
			return nil, err
		}
		line = append(line, part...)
		if len(line) > MaxMessageBytes+endBytes {
			line = append(line[:MaxMessageBytes], line[len(line)-endBytes:]...)
		}
		switch {
		case more:
		case len(line) > MaxMessageBytes:
			return nil, &BadLineError{line, errTooLarge}
		default:
			return bytes.TrimSpace(line), nil
		}
	}
}

// Write sends a message. It is safe for concurrent use.
func (l *Lines) Write(message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return l.WriteLine(line)
}

// WriteLine sends a message that is encoded already.
func (l *Lines) WriteLine(line []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}

const idField = `"id"\s*:\s*(\d+|"[^"\\]*")`

var (
	leadingID  = lazy.Regexp(`^\{\s*(?:"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*,\s*)*` + idField + `\s*,`)
	trailingID = lazy.Regexp(`"jsonrpc"\s*:\s*"2.0"\s*,\s*` + idField + `\s*\}\s*$`)
)

// ID returns the line's id, if that stands where the official SDKs write it: first or last.
func (e *BadLineError) ID() jsonrpc.ID {
	match := leadingID().FindSubmatch(e.Line)
	if match == nil {
		match = trailingID().FindSubmatch(e.Line[max(0, len(e.Line)-endBytes):])
	}
	var value any
	if match != nil {
		_ = json.Unmarshal(match[1], &value) // If it fails, there is no id.
	}
	id, _ := jsonrpc.MakeID(value)
	return id
}
