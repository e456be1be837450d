package redis_test

import (
	"context"
	"crypto/rand"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/internal/testkit/testredis"
	"nod/store"
	"nod/store/redis"
)

const slotCount = 16384

// cluster is the nodes of a Redis Cluster, and a client for each.
type cluster struct {
	t     *testing.T
	nodes []*testredis.Server
	raw   []*goredis.Client
}

// startCluster shares the slots among three masters. The spare nodes after them get none.
func startCluster(t *testing.T, spares int, config ...string) cluster {
	const masters = 3
	var nodes []*testredis.Server
	var raw []*goredis.Client
	ctx := t.Context()
	for i := range masters + spares {
		node := testredis.StartReal(t, append([]string{"cluster-enabled yes", "cluster-announce-ip 127.0.0.1",
			"requirepass " + password, "masterauth " + password, "repl-diskless-sync-delay 0"}, config...)...)
		nodes, raw = append(nodes, node), append(raw, admin(t, node, password))
		must(t, raw[i].Do(ctx, "cluster", "set-config-epoch", i+1).Err())
		if i < masters {
			must(t, raw[i].ClusterAddSlotsRange(ctx, i*slotCount/masters, (i+1)*slotCount/masters-1).Err())
		}
		for _, earlier := range nodes[:i] {
			host, port, _ := strings.Cut(earlier.Addr(), ":")
			must(t, raw[i].ClusterMeet(ctx, host, port).Err())
		}
	}
	c := cluster{t, nodes, raw}
	c.await()
	return c
}

func (c cluster) await() {
	for _, node := range c.raw {
		eventually(c.t, "the Cluster is up", func() bool {
			return strings.Contains(node.ClusterInfo(c.t.Context()).Val(), "cluster_state:ok")
		})
	}
}

func (c cluster) Stop() {
	for _, node := range c.nodes {
		node.Stop()
	}
}

func (c cluster) Restart() {
	for _, node := range c.nodes {
		node.Restart()
	}
	c.await()
}

// via names one node. The client must find the others.
func (c cluster) via(node int) redis.Options {
	return redis.Options{ClusterAddrs: []string{c.nodes[node].Addr()}, Password: password}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 0)
	conform(t, c.via(0))
	for i, master := range c.raw {
		if master.DBSize(t.Context()).Val() == 0 {
			t.Errorf("master %d holds no key", i+1)
		}
	}
	survivesOutage(t, c, c.via(0), c.nodes[0].Addr())
}

func TestClusterFailover(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := startCluster(t, 1)
	master, replica := c.raw[0], c.raw[3]
	id := master.ClusterMyID(ctx).Val()
	eventually(t, "the replica knows its master", func() bool { return replica.ClusterReplicate(ctx, id).Err() == nil })
	awaitReplica(t, master)

	// The node that fails is the only one that the settings name.
	survivesFailover(t, c.via(0), master, func() {
		c.nodes[0].Stop()
		must(t, replica.Do(ctx, "cluster", "failover", "takeover").Err())
	}, c.via(1))
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	master := testredis.StartReal(t, "requirepass "+password)
	options := func(config ...string) redis.Options {
		sentinel := testredis.StartSentinel(t, "main", master, append(config, "sentinel auth-pass main "+password)...)
		return redis.Options{SentinelMaster: "main", SentinelAddrs: []string{sentinel.Addr()}, Password: password}
	}
	o := options()
	conform(t, o)
	t.Run("outage", func(t *testing.T) { survivesOutage(t, master, o, `"main"`) })
	t.Run("a Sentinel with the master's password", func(t *testing.T) { open(t, options("requirepass "+password)) })
	t.Run("an unknown master", func(t *testing.T) {
		o.SentinelMaster = "mian"
		_, err := redis.Open(t.Context(), o)
		wantError(t, err, `"mian"`, "no Sentinel knows")
	})
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	master := testredis.StartReal(t, "repl-diskless-sync-delay 0")
	testredis.StartReal(t, "replicaof "+master.HostPort())
	raw := admin(t, master, "")
	awaitReplica(t, raw)
	sentinel := testredis.StartSentinel(t, "main", master, "sentinel down-after-milliseconds main 3000")
	rawSentinel := admin(t, sentinel, "")
	eventually(t, "the Sentinel has heard from the replica", func() bool {
		return strings.Contains(rawSentinel.Do(t.Context(), "sentinel", "replicas", "main").String(), "master-link-status ok")
	})
	o := redis.Options{SentinelMaster: "main", SentinelAddrs: []string{sentinel.Addr()}}
	survivesFailover(t, o, raw, master.Stop, o)
}

func TestAMasterThatNeedsAReplicaRefusesCommitsWithoutOne(t *testing.T) {
	t.Parallel()
	master := testredis.StartReal(t, "min-replicas-to-write 1", "repl-diskless-sync-delay 0")
	s, c := open(t, redis.Options{URL: master.URL()}), creation("k")
	wantError(t, s.Commit(t.Context(), c), "NOREPLICAS")
	testredis.StartReal(t, "replicaof "+master.HostPort())
	eventually(t, "the commit is taken", func() bool { return s.Commit(t.Context(), c) == nil })
	wantStored(t, s, c)
}

func awaitReplica(t *testing.T, master *goredis.Client) {
	eventually(t, "the replica is attached", func() bool {
		return strings.Contains(master.Info(t.Context(), "replication").Val(), "state=online")
	})
}

// survivesFailover has a master fail under a store that is being written to. The store must go on,
// with all that was replicated and no half of a commit. Then the suite runs with the options after.
func survivesFailover(t *testing.T, o redis.Options, master *goredis.Client, fail func(), after redis.Options) {
	const keys = 32 // Enough to have some on every master.
	s := open(t, o)
	hears := watch(t, open(t, o)) // Apart, so that the writer cannot learn of the failover from a subscription.
	hears(s)

	var acknowledged [keys]atomic.Int64
	var writers sync.WaitGroup
	writing, stop := context.WithCancel(t.Context())
	defer func() { stop(); writers.Wait() }()
	for k := range keys {
		writers.Go(func() {
			for ; writing.Err() == nil; time.Sleep(50 * time.Millisecond) {
				if count(writing, s, strconv.Itoa(k)) == nil {
					acknowledged[k].Add(1)
				}
			}
		})
	}
	progress := func() (reached [keys]int64) {
		for k := range keys {
			reached[k] = acknowledged[k].Load() + 2 // One may have been on its way.
		}
		for k := range keys {
			eventually(t, "every key takes commits", func() bool { return acknowledged[k].Load() >= reached[k] })
		}
		return reached
	}

	replicated := progress()
	before := lives(t, s, keys)
	conn := master.Conn()
	must(t, conn.Publish(t.Context(), "mark", "").Err()) // WAIT covers what came before this connection's last command.
	eventually(t, "the replica has caught up", func() bool { return conn.Wait(t.Context(), 1, time.Second).Val() == 1 })
	must(t, conn.Close())
	fail()
	progress()
	hears(s)
	stop()
	writers.Wait()
	if slices.Equal(lives(t, s, keys), before) {
		t.Error("no key is in another life after the failover")
	}

	for k := range keys {
		record, err := s.Load(t.Context(), strconv.Itoa(k))
		must(t, err)
		events, err := s.Events(t.Context(), strconv.Itoa(k), 0, math.MaxInt)
		must(t, err)
		if n, _ := strconv.Atoi(string(record.Data)); int64(n) <= replicated[k] || n != len(events) {
			t.Errorf("key %d counts %d and has %d events; it had %d before the failover", k, n, len(events), replicated[k])
		}
	}
	conform(t, after)
}

// count adds one to a record, and an event to its log.
func count(ctx context.Context, s store.Store, key string) error {
	record, err := s.Load(ctx, key)
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(string(record.Data)) // A new key counts as zero.
	next := []byte(strconv.Itoa(n + 1))
	return s.Commit(ctx, store.Commit{Key: key, Expect: record.Revision, Revision: rand.Text(), Data: next, Events: [][]byte{next}})
}
