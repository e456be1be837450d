package action

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

const maxArgsDepth = 64

// Canonical returns arguments with keys sorted, numbers as written and no spaces; absent or null
// is {}. It refuses what two programs might read differently: duplicate keys, invalid UTF-8 and
// lone surrogates. It also refuses anything but an object, and nesting past 64 levels.
func Canonical(args []byte) ([]byte, error) {
	_, canonical, err := decodeArgs(args)
	return canonical, err
}

// CheckArgs returns the error that Canonical would, and decodes nothing.
func CheckArgs(args []byte) error {
	args = orEmptyObject(args)
	err := checkStrictly(args)
	if err == nil && args[0] != '{' {
		return errors.New("args must be a JSON object")
	}
	return err
}

func orEmptyObject(args []byte) []byte {
	args = bytes.Trim(args, " \t\r\n")
	if len(args) == 0 || string(args) == "null" {
		return []byte("{}")
	}
	return args
}

func decodeArgs(args []byte) (object map[string]any, canonical []byte, err error) {
	if err := CheckArgs(args); err != nil {
		return nil, nil, err
	}
	args = orEmptyObject(args)
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return nil, nil, errors.New("args must be a JSON object")
	}
	// Stored calls are known by a hash of this very spelling, which is not that of RFC 8785.
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(object)
	return object, bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// checkStrictly gives its own errors, since the decoder's would quote the arguments.
func checkStrictly(args []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(args))
	for {
		_, err := decoder.ReadToken()
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return errors.New("args have a duplicate key")
		case err != nil && jsontext.Value(args).IsValid(jsontext.AllowInvalidUTF8(true)):
			return errors.New("args are not valid UTF-8, or have a lone surrogate in a string")
		case err != nil, decoder.StackDepth() == 0 && decoder.InputOffset() != int64(len(args)):
			return errors.New("args are not valid JSON")
		case decoder.StackDepth() > maxArgsDepth:
			return fmt.Errorf("args are nested more than %d deep", maxArgsDepth)
		case decoder.StackDepth() == 0:
			return nil
		}
	}
}
