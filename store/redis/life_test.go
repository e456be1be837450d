package redis_test

import (
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/alicebob/miniredis/v2"
	goredis "github.com/redis/go-redis/v9"

	"nod/internal/testkit/testredis"
	"nod/store"
	"nod/store/redis"
)

// lives returns the life of each of the keys "0", "1" and so on.
func lives(t *testing.T, s store.Store, keys int) (all []string) {
	t.Helper()
	for k := range keys {
		record, err := s.Load(t.Context(), strconv.Itoa(k))
		if err != nil || record.Life == "" {
			t.Errorf("key %d has the life %q: %v", k, record.Life, err)
		}
		all = append(all, record.Life)
	}
	return all
}

// outlives has two replicas agree on each life, and see it end.
func outlives(t *testing.T, o redis.Options, end func()) {
	const keys = 32
	first, second := open(t, o), open(t, o)
	agreed := func() []string {
		var a, b []string
		var both sync.WaitGroup
		both.Go(func() { a = lives(t, first, keys) })
		both.Go(func() { b = lives(t, second, keys) })
		both.Wait()
		if started := lives(t, open(t, o), keys); !slices.Equal(a, b) || !slices.Equal(a, started) {
			t.Fatalf("the replicas disagree:\n%q\n%q\n%q", a, b, started)
		}
		return a
	}
	before := agreed()
	inTime, late := creation("0"), creation("1")
	inTime.Life, late.Life = before[0], before[1]
	must(t, first.Commit(t.Context(), inTime))

	end()
	if err := first.Commit(t.Context(), late); !errors.Is(err, store.ErrConflict) {
		t.Errorf("a commit from the life before: %v", err)
	}
	must(t, first.Commit(t.Context(), inTime)) // A resend.
	after := agreed()
	for k := range keys {
		if before[k] == after[k] {
			t.Errorf("key %d is in the same life", k)
		}
	}
	late.Life = after[1]
	must(t, second.Commit(t.Context(), late))
}

const withoutINFO = `rename-command INFO ""`

func TestARestartEndsALife(t *testing.T) {
	for _, config := range []string{"", withoutINFO, "user default on nopass ~* &* +@all -info"} {
		t.Run(config, func(t *testing.T) {
			server := testredis.StartReal(t, config)
			outlives(t, redis.Options{URL: server.URL()}, server.Restart)
		})
	}
	t.Run("miniredis, which keeps its scripts when it restarts", func(t *testing.T) {
		o := redis.Options{URL: "redis://" + miniredis.RunT(t).Addr()}
		raw := goredis.NewClient(&goredis.Options{Addr: strings.TrimPrefix(o.URL, "redis://")})
		defer func() { _ = raw.Close() }()
		outlives(t, o, func() { must(t, raw.ScriptFlush(t.Context()).Err()) })
	})
}

func TestARestartEndsAClustersLivesWithoutINFO(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 0, withoutINFO)
	outlives(t, c.via(0), func() { c.Stop(); c.Restart() })
}

// The first master comes back as a replica and is promoted, all without a restart.
func TestEachPromotionEndsALife(t *testing.T) {
	for _, config := range []string{"", withoutINFO} {
		t.Run(config, func(t *testing.T) {
			ctx, seen := t.Context(), map[string]bool{}
			master := testredis.StartReal(t, config, "repl-diskless-sync-delay 0")
			replica := testredis.StartReal(t, config, "repl-diskless-sync-delay 0")
			for range 3 {
				host, port, _ := strings.Cut(master.Addr(), ":")
				raw := admin(t, replica, "")
				must(t, raw.Do(ctx, "replicaof", host, port).Err())
				inStep := func() {
					mark := rand.Text()
					must(t, admin(t, master, "").Set(ctx, "mark", mark, 0).Err())
					eventually(t, "the replica has caught up", func() bool { return raw.Get(ctx, "mark").Val() == mark })
				}
				inStep()
				life := lives(t, open(t, redis.Options{URL: master.URL()}), 1)[0]
				if seen[life] {
					t.Fatal("a life came back")
				}
				seen[life] = true
				inStep()
				must(t, raw.Do(ctx, "replicaof", "no", "one").Err())
				master, replica = replica, master
			}
		})
	}
}

func TestOnlyAVolatileRedisIsRefused(t *testing.T) {
	volatile := testredis.StartReal(t, "appendonly no").URL()
	wantError(t, open(t, redis.Options{URL: volatile}).CheckDurable(t.Context()), "appendonly yes", "redis.allow_volatile")

	allowed := open(t, redis.Options{URL: volatile, AllowVolatile: true})
	must(t, allowed.CheckDurable(t.Context()))
	if notes, err := allowed.Check(t.Context()); err != nil || !strings.Contains(strings.Join(notes, ""), "appendonly is off") {
		t.Errorf("got the notes %q and the error %v", notes, err)
	}
	for _, config := range []string{"", withoutINFO} {
		must(t, open(t, redis.Options{URL: testredis.StartReal(t, config).URL()}).CheckDurable(t.Context()))
	}
}

func TestARedisThatMayEvictIsRefused(t *testing.T) {
	const evicts = "maxmemory-policy allkeys-lru"
	must(t, open(t, redis.Options{URL: testredis.StartReal(t, evicts).URL()}).CheckDurable(t.Context()))
	limited := open(t, redis.Options{URL: testredis.StartReal(t, evicts, "maxmemory 100mb").URL()})
	wantError(t, limited.CheckDurable(t.Context()), "allkeys-lru", "noeviction")
}

func TestARedisThatComesBackVolatileIsRefused(t *testing.T) {
	server := testredis.StartReal(t, "appendonly no")
	raw := goredis.NewClient(&goredis.Options{Addr: server.Addr()})
	defer func() { _ = raw.Close() }()
	must(t, raw.ConfigSet(t.Context(), "appendonly", "yes").Err())
	s := open(t, redis.Options{URL: server.URL()})
	must(t, s.CheckDurable(t.Context()))
	_, err := s.Load(t.Context(), "a")
	must(t, err)

	server.Restart()
	_, err = s.Load(t.Context(), "a")
	wantError(t, err, "appendonly yes")
}
