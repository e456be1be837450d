package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"nod/internal/records"
	"nod/store"
	"nod/store/bolt"
	"nod/store/redis"
)

var newFixture = flag.String("new-fixture", "", "a new folder in which TestWriteFixture stores today's format")

// TestStoredFormatsOpen starts today's nod on what each release stored. A fixture is never
// rewritten: if this fails, the code needs a migration.
func TestStoredFormatsOpen(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/format-*")
	must(t, err)
	equal(t, "whether there are fixtures", len(folders) > 0, true)
	for _, folder := range folders {
		folder, err := filepath.Abs(folder)
		must(t, err)
		opens := func(name, story string, kind option, put func(*world)) {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) {
				a := prepareToKeep(t, kind)
				put(a.world)
				a.skipMessageIDs()
				a.heardUntilNow()
				var k kept
				readJSON(t, filepath.Join(folder, story), &k)
				a.findsState(k, name == "backup")
			})
		}
		opens("embedded", "embedded-kept.json", onEmbedded, func(w *world) {
			zipped, err := gzip.NewReader(bytes.NewBufferString(opsRead(w.t, filepath.Join(folder, "nod.db.gz"))))
			must(w.t, err)
			file, err := io.ReadAll(zipped)
			must(w.t, err)
			writeFile(w.t, w.data, "nod.db", string(file))
		})
		opens("redis", "redis-kept.json", onRedis, func(w *world) {
			var keys map[string]redisKey
			readJSON(w.t, filepath.Join(folder, "redis.json"), &keys)
			w.putRedisKeys(keys)
		})
		opens("backup", "embedded-kept.json", onRedis, func(w *world) { w.ops("restore", filepath.Join(folder, "nod.backup")).exits(0) })
	}
}

// skipMessageIDs takes a new fake Telegram past the ids that a fixture has seen, as the real one would be.
func (w *world) skipMessageIDs() {
	for range 100 {
		w.chat.send(owner, "Long ago")
	}
	w.chat.pass(25 * time.Hour) // Telegram drops them undelivered.
}

// heardUntilNow makes it seem that the nod which wrote a fixture has only just stopped. After a
// day in which it did not hear from Telegram, the grants would rightly end.
func (w *world) heardUntilNow() {
	w.t.Helper()
	const key = "hearing/telegram"
	ctx, state := w.t.Context(), w.openStore()
	defer func() { must(w.t, state.Close()) }()
	db, err := records.Open(ctx, state, false, 0, nil)
	must(w.t, err)
	stored, err := db.Exists(ctx, key)
	must(w.t, err)
	if stored {
		_, err = records.Change(ctx, db, key, func(h *records.Hearing) { h.Until = time.Now() })
		must(w.t, err)
	}
}

func (w *world) openStore() (state store.Store) {
	w.t.Helper()
	var err error
	if w.redis != nil {
		state, err = redis.Open(w.t.Context(), redis.Options{URL: w.redis.URL()})
	} else {
		state, err = bolt.Open(filepath.Join(w.data, "nod.db"))
	}
	must(w.t, err)
	return state
}

func (w *world) putRedisKeys(keys map[string]redisKey) {
	w.t.Helper()
	pipe, ctx := w.redisClient().Pipeline(), w.t.Context()
	for name, key := range keys {
		for field, value := range key.Hash {
			pipe.HSet(ctx, name, field, value)
		}
		for _, item := range key.List {
			pipe.RPush(ctx, name, item)
		}
		for _, member := range key.Sorted {
			pipe.ZAdd(ctx, name, member)
		}
	}
	_, err := pipe.Exec(ctx)
	must(w.t, err)
}

func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("it runs only with -new-fixture")
	}
	folder, err := filepath.Abs(*newFixture)
	must(t, err)
	equal(t, "whether the fixture exists", exists(t, folder), false)
	must(t, os.MkdirAll(folder, 0o750))
	t.Run("embedded", func(t *testing.T) {
		a := prepareToKeep(t, onEmbedded)
		writeJSON(t, folder, "embedded-kept.json", a.leaveState())
		var zipped bytes.Buffer
		zip := gzip.NewWriter(&zipped)
		_, err := io.WriteString(zip, opsRead(t, filepath.Join(a.data, "nod.db")))
		must(t, errors.Join(err, zip.Close()))
		writeFile(t, folder, "nod.db.gz", zipped.String())
		a.ops("backup", filepath.Join(folder, "nod.backup")).exits(0)
	})
	t.Run("redis", func(t *testing.T) {
		a := prepareToKeep(t, onRedis)
		writeJSON(t, folder, "redis-kept.json", a.leaveState())
		writeJSON(t, folder, "redis.json", a.redisKeys())
	})
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(opsRead(t, path)), into))
}

func writeJSON(t *testing.T, folder, name string, value any) {
	t.Helper()
	data, err := json.MarshalIndent(value, "", " ")
	must(t, err)
	writeFile(t, folder, name, string(data)+"\n")
}
