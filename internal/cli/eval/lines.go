package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nod/auto/action"
)

const (
	maxFileBytes = 64 << 20
	maxLineBytes = 4 << 20 // As for a request to the API.
)

// readLines decodes a JSON Lines file, in UTF-8 or, after a byte order mark, UTF-16. It passes
// over blank lines. Its errors name the file and the line.
func readLines[T any](path string, each func(item T, line int) error) error {
	data, err := readText(path)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		var item T
		if err = decodeLine(line, &item); err == nil {
			err = each(item, number)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	return nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", path, maxFileBytes>>20)
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err != nil {
			return nil, fmt.Errorf("decode %s: %w", path, err)
		}
	}
	return data, nil
}

func decodeLine(line []byte, into any) error {
	switch {
	case len(line) > maxLineBytes:
		return fmt.Errorf("the line is longer than %d MiB", maxLineBytes>>20)
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return errors.New("the line is not UTF-8 text: save the file as UTF-8")
	case line[0] != '{' || len(line) == 1:
		return errors.New("each line must be one whole JSON object; `jq -c` writes them so")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(line, new(json.RawMessage))); ok {
		return fmt.Errorf("broken JSON at column %d: %w", utf8.RuneCount(line[:syntax.Offset]), syntax)
	}
	if _, err := action.Canonical(line); err != nil {
		return errors.New(strings.Replace(err.Error(), "args", "the line", 1))
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s holds a JSON %s where %s belongs", wrong.Field, wrong.Value, jsonName(wrong.Type))
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}
