package redis_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/internal/testkit/testredis"
	"nod/store"
	"nod/store/redis"
	"nod/store/storetest"
)

var password = "open" + "-sesame"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, o redis.Options) *redis.Store {
	t.Helper()
	s, err := redis.Open(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// admin is a client for setting a server up and looking inside it.
func admin(t *testing.T, server *testredis.Server, password string) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr(), Password: password, Protocol: 2})
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

// eventually waits for a real server to get somewhere. Its limit only prevents a hang.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for giveUp := time.After(time.Minute); !done(); {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-giveUp:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func creation(key string) store.Commit {
	return store.Commit{Key: key, Revision: rand.Text(), Data: []byte("data"), Events: [][]byte{[]byte("event")}}
}

func wantStored(t *testing.T, s store.Store, c store.Commit) {
	t.Helper()
	record, err := s.Load(t.Context(), c.Key)
	must(t, err)
	events, err := s.Events(t.Context(), c.Key, 0, 10)
	must(t, err)
	if record.Revision != c.Revision || len(events) != len(c.Events) {
		t.Fatalf("%s has revision %q and %d events, want %q and %d", c.Key, record.Revision, len(events), c.Revision, len(c.Events))
	}
}

// wantError checks that err says each of words, and not the password.
func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	text := fmt.Sprint(err)
	if err == nil || strings.Contains(text, password) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(text, w) }) {
		t.Errorf("got error %q, want one with %q and no password", text, words)
	}
}

// watch starts a watcher. The result waits until that watcher hears of a new commit by writer.
func watch(t *testing.T, s store.Store) (hears func(writer store.Store)) {
	hints, returned := make(chan string, 10000), make(chan error)
	go func() { returned <- s.Watch(t.Context(), func(key string) { hints <- key }) }()
	t.Cleanup(func() { must(t, <-returned) })
	return func(writer store.Store) {
		t.Helper()
		batch := rand.Text()
		eventually(t, "the watcher hears a commit", func() bool {
			_ = writer.Commit(t.Context(), creation(batch+rand.Text())) // It fails until the writer has reconnected.
			for len(hints) > 0 {
				if strings.HasPrefix(<-hints, batch) {
					return true
				}
			}
			return false
		})
	}
}

// conform runs the suite on one Redis, with a prefix for each case.
func conform(t *testing.T, o redis.Options) {
	storetest.Run(t, func(*testing.T) func() (store.Store, error) {
		own := o
		own.Prefix = rand.Text()
		return func() (store.Store, error) { return redis.Open(context.Background(), own) }
	})
}

func TestConformance(t *testing.T) {
	conform(t, redis.Options{URL: testredis.Start(t).URL()})
}

func TestPrefixesKeepInstallationsApart(t *testing.T) {
	url := testredis.Start(t).URL()
	first, second := open(t, redis.Options{URL: url}), open(t, redis.Options{URL: url, Prefix: "nod:staging"})
	a, b := creation("k"), creation("k")
	must(t, first.Commit(t.Context(), a))
	must(t, second.Commit(t.Context(), b))
	wantStored(t, first, a)
	wantStored(t, second, b)
}

// Data written by earlier versions must open, so this listing may gain lines but never change one.
func TestStoredLayout(t *testing.T) {
	server, ctx := testredis.Start(t), t.Context()
	must(t, open(t, redis.Options{URL: server.URL()}).Commit(ctx, store.Commit{
		Key: "123456789", Revision: "r", Data: []byte("d"), WakeAt: time.UnixMilli(1_800_000_000_001),
		Entries: map[string][]byte{"name": []byte("value")}, Events: [][]byte{[]byte("event")},
	}))
	// The key is CRC-32's standard check input. Its sum is 0xCBF43926, which gives shard 6.
	raw := admin(t, server, "")
	got := []any{
		raw.DBSize(ctx).Val(),
		raw.HGetAll(ctx, "nod:{6}:record:123456789").Val(),
		raw.LRange(ctx, "nod:{6}:log:123456789", 0, -1).Val(),
		raw.ZRangeWithScores(ctx, "nod:{6}:due", 0, -1).Val(),
		raw.ZRangeWithScores(ctx, "nod:{6}:keys", 0, -1).Val(),
	}
	want := []any{
		int64(4),
		map[string]string{"revision": "r", "data": "d", "entry:name": "value"},
		[]string{"event"},
		[]goredis.Z{{Score: 1_800_000_000_001, Member: "123456789"}},
		[]goredis.Z{{Score: 0, Member: "123456789"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("Redis holds\n%v\nwant\n%v", got, want)
	}
}

func TestLoadIsOneScriptAndIdleDueOnlyReads(t *testing.T) {
	server, ctx := testredis.StartReal(t), t.Context()
	s, raw := open(t, redis.Options{URL: server.URL()}), admin(t, server, "")
	must(t, raw.ConfigResetStat(ctx).Err())

	_, err := s.Load(ctx, "k", "a", "b")
	must(t, err)
	_, err = s.Due(ctx, time.Now(), time.Minute, 10)
	must(t, err)
	_, err = s.Keys(ctx, "", "", 10)
	must(t, err)

	var got []string
	for line := range strings.Lines(raw.Info(ctx, "commandstats").Val()) {
		if stat, ok := strings.CutPrefix(line, "cmdstat_"); ok && !strings.HasPrefix(stat, "config") && !strings.HasPrefix(stat, "hello") {
			got = append(got, strings.Split(stat, ",")[0])
		}
	}
	slices.Sort(got)
	if want := []string{"eval:calls=1", "evalsha:calls=1", "hmget:calls=1", "info:calls=1", "zrange:calls=16", "zrangebylex:calls=16"}; !slices.Equal(got, want) {
		t.Errorf("Redis ran %q, want %q", got, want)
	}
}
