package bolt_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nod/store"
	"nod/store/bolt"
)

func TestADamagedFileIsRefusedAndLeftAsItIs(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "nod.db")
	s, err := bolt.Open(path)
	check(err)
	var keys []string
	for k := range 4 {
		c := store.Commit{Key: fmt.Sprint("key", k), Revision: "r", Data: []byte("data"), Entries: map[string][]byte{}}
		for i := range 100 {
			c.Entries[fmt.Sprint(i)] = bytes.Repeat([]byte("e"), 100)
			c.Events = append(c.Events, bytes.Repeat([]byte("v"), 100))
		}
		check(s.Commit(t.Context(), c))
		keys = append(keys, c.Key)
	}
	contents := func(s store.Store) (all string) {
		for _, key := range keys {
			c, err := s.Dump(t.Context(), key)
			check(err)
			all += fmt.Sprint(c)
		}
		return all
	}
	want := contents(s)
	check(s.Close())
	whole, err := os.ReadFile(path)
	check(err)

	// A file opens only if the harm fell on pages that are not in use.
	refused := func(harm func(file []byte)) bool {
		file := bytes.Clone(whole)
		harm(file)
		check(os.WriteFile(path, file, 0o600))
		s, err := bolt.Open(path)
		if err == nil {
			if contents(s) != want {
				t.Error("a file opened with other contents")
			}
			check(s.Close())
			return false
		}
		if text := err.Error(); !strings.HasPrefix(text, path+" is damaged") || !strings.Contains(text, "nod restore") {
			t.Errorf("got: %s", text)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, file) {
			t.Error("a damaged file was changed")
		}
		return true
	}
	if !refused(func(file []byte) { clear(file[len(file)/4:]) }) || !refused(func(file []byte) { clear(file) }) {
		t.Error("a file of zeros opened")
	}
	noise, size := rand.NewChaCha8([32]byte{}), os.Getpagesize()
	used := len(bytes.TrimRight(whole, "\x00"))
	for at := 0; at < used; at += size {
		if !refused(func(file []byte) { _, _ = noise.Read(file[at : at+size]) }) && at < 2*size {
			t.Errorf("a file with noise for the header at %d opened", at)
		}
	}
}
