// Package check refuses malformed commits, so that every backend refuses the same ones.
package check

import (
	"errors"
	"fmt"

	"nod/store"
)

// maxNameBytes bounds keys and entry names. It is half of bbolt's MaxKeySize.
const maxNameBytes = 16 << 10

// maxSeq bounds the numbers of events, so that Lua holds and prints them exactly.
const maxSeq = 1 << 46

// Commit says why c cannot be stored, or returns nil.
func Commit(c store.Commit) error {
	switch {
	case c.Revision == "":
		return errors.New("the revision is empty")
	case c.Revision == c.Expect:
		// It would pass for a resend, and succeed without being stored.
		return errors.New("the revision is the one that was loaded")
	case c.Trim > maxSeq:
		return errors.New("the trim is past the last number that an event can have")
	case len(c.Data) == 0:
		return errors.New("the record is empty")
	}
	for entry := range c.Entries {
		if err := name("an entry's name", entry); err != nil {
			return err
		}
	}
	return name("the key", c.Key)
}

func name(what, value string) error {
	if value == "" || len(value) > maxNameBytes {
		return fmt.Errorf("%s has %d bytes; it must have 1 to %d", what, len(value), maxNameBytes)
	}
	return nil
}
