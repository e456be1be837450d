package auto

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const maxNesting = 64

// Canonical returns arguments with keys sorted, numbers as written and no spaces; absent or null
// is {}. It refuses what two programs might read differently: duplicate keys, invalid UTF-8 and
// lone surrogates. It also refuses anything but an object, and nesting past 64 levels.
func Canonical(args []byte) ([]byte, error) {
	object, err := decodeArgs(args)
	if err != nil {
		return nil, err
	}
	return encode(object), nil
}

// Fingerprint is a keyed hash of a call's tool, working folder and raw arguments.
// Two calls are the same exactly when their fingerprints are.
func Fingerprint(c Call, workspace string, s Secrets) (string, error) {
	canonical, err := Canonical(c.Args)
	if err != nil {
		return "", err
	}
	return fingerprint(c.Tool, newPlace(c, workspace).cwd, canonical, s), nil
}

func fingerprint(tool, cwd string, canonical []byte, s Secrets) string {
	return s.Hash(fmt.Sprintf("call %q %q %s", tool, cwd, canonical))
}

func decodeArgs(args []byte) (map[string]any, error) {
	args = bytes.Trim(args, " \t\r\n")
	if len(args) == 0 || string(args) == "null" {
		return map[string]any{}, nil
	}
	if args[0] != '{' {
		return nil, errors.New("args must be a JSON object")
	}
	if !utf8.Valid(args) {
		return nil, errors.New("args are not valid UTF-8")
	}
	written, err := surveyJSON(args)
	if err != nil {
		return nil, err
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil || decoder.InputOffset() != int64(len(args)) {
		return nil, errors.New("args are not valid JSON") // The decoder's own error would quote them.
	}
	if countKeys(object) != written {
		return nil, errors.New("args have a duplicate key")
	}
	return object, nil
}

// surveyJSON counts the keys as written, and finds the faults that the decoder would let pass.
func surveyJSON(doc []byte) (keys int, err error) {
	depth, inString := 0, false
	for i := 0; i < len(doc); i++ {
		switch c := doc[i]; {
		case inString && c == '\\':
			if unit := escapedUnit(doc[i:]); utf16.IsSurrogate(unit) {
				if utf16.DecodeRune(unit, escapedUnit(doc[i+6:])) == unicode.ReplacementChar {
					return 0, errors.New("args have a lone surrogate in a string")
				}
				i += 6
			}
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == ':':
			keys++
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > maxNesting {
				return 0, fmt.Errorf("args are nested more than %d deep", maxNesting)
			}
		}
	}
	return keys, nil
}

// escapedUnit returns the value of a leading \uXXXX, or 0.
func escapedUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // The decoder reports bad digits.
	return rune(unit)
}

func countKeys(value any) (n int) {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range v {
			n += 1 + countKeys(inner)
		}
	case []any:
		for _, inner := range v {
			n += countKeys(inner)
		}
	}
	return n
}

// encode writes strings and decoded JSON, neither of which can fail to encode.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
