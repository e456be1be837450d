package redis_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/testredis"
	"nod/store"
	"nod/store/redis"
)

func TestAStoreThatListensAsksOnlyWhenAKeyMayBeDue(t *testing.T) {
	server := testredis.StartReal(t)
	raw, options := admin(t, server, ""), redis.Options{URL: server.URL()}
	listener, other := open(t, options), open(t, options)
	ctx, cancel := context.WithCancel(t.Context())
	watched := make(chan error)
	go func() { watched <- listener.Watch(ctx, func(key string) { t.Errorf("a quiet commit hinted %q", key) }) }()
	defer func() { cancel(); must(t, <-watched) }()

	now := time.Now()
	due := func(at time.Time) []string {
		keys, err := listener.Due(ctx, at, time.Hour, 10)
		must(t, err)
		return keys
	}
	isSilent := func() bool {
		must(t, raw.ConfigResetStat(ctx).Err())
		return len(due(now)) == 0 && !strings.Contains(raw.Info(ctx, "commandstats").Val(), "zrange")
	}
	put := func(by *redis.Store, key string, in time.Duration) {
		must(t, by.Commit(ctx, store.Commit{Key: key, Revision: "r", Data: []byte("d"), WakeAt: now.Add(in), Quiet: true}))
	}
	eventually(t, "an idle store sends nothing", isSilent)

	put(listener, "own", time.Second)
	if keys := due(now.Add(time.Second)); !slices.Equal(keys, []string{"own"}) {
		t.Fatalf("due: %q", keys)
	}
	eventually(t, "keys that are not due cost nothing", isSilent)

	put(other, "another's", time.Minute)
	eventually(t, "word of another's key comes", func() bool { return !isSilent() })
	if keys := due(now.Add(time.Minute)); !slices.Equal(keys, []string{"another's"}) {
		t.Fatalf("due: %q", keys)
	}
}
