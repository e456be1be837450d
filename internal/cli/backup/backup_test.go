package backup

import (
	"errors"
	"io"
	"path/filepath"
	"testing"

	"nod/internal/records"
	"nod/store"
	"nod/store/bolt"
)

func TestAGarbledValueIsNotBackedUp(t *testing.T) {
	garbled, data := []byte("{\"text\":\"a\x00\x00"), []byte("{}")
	for name, c := range map[string]store.Commit{
		"an entry":  {Key: "k", Data: data, Entries: map[string][]byte{"e": garbled}},
		"an event":  {Key: "k", Data: data, Events: [][]byte{garbled}},
		"a session": {Key: records.SessionPrefix + "s", Data: garbled},
	} {
		s, err := bolt.Open(filepath.Join(t.TempDir(), "nod.db"))
		if err != nil {
			t.Fatal(err)
		}
		c.Revision = "r"
		committed := s.Commit(t.Context(), c)
		if _, err := Write(t.Context(), s, io.Discard); !errors.Is(err, ErrUnreadable) {
			t.Errorf("%s: %v", name, err)
		}
		if err := errors.Join(committed, s.Close()); err != nil {
			t.Fatal(err)
		}
	}
}
