package chaos

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/internal/records"
	"nod/internal/testkit/testredis"
)

const (
	clusterShards = 3
	slotCount     = 16384
)

type node struct {
	*testredis.Server
	*goredis.Client
}

// pair is a master and the replica that can take over from it.
type pair struct{ master, standby node }

// storage is one pair behind an address that follows its master, as hosted services have, or a Cluster of pairs.
type storage struct {
	t        *testing.T
	pairs    []*pair
	endpoint *proxy // Nil for a Cluster, whose clients find the nodes themselves.
}

func startNode(t *testing.T, config ...string) node {
	server := testredis.StartReal(t, append(config, "appendfsync always", "repl-diskless-sync-delay 0")...)
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr(), Protocol: 2})
	t.Cleanup(func() { must(t, client.Close()) })
	return node{server, client}
}

func startPair(t *testing.T, network *lossy) *storage {
	p := &pair{startNode(t), startNode(t)}
	s := &storage{t: t, pairs: []*pair{p}, endpoint: newProxy(t, network, p.master.Addr())}
	s.follow(p)
	return s
}

func startCluster(t *testing.T) *storage {
	s, ctx := &storage{t: t}, t.Context()
	var nodes []node
	for i := range 2 * clusterShards {
		// Only the run fails a master over.
		n := startNode(t, "cluster-enabled yes", "cluster-announce-ip 127.0.0.1", "cluster-replica-no-failover yes")
		must(t, n.Do(ctx, "cluster", "set-config-epoch", i+1).Err())
		for _, earlier := range nodes {
			host, port, _ := strings.Cut(earlier.Addr(), ":")
			must(t, n.ClusterMeet(ctx, host, port).Err())
		}
		nodes = append(nodes, n)
	}
	for i := range clusterShards {
		p := &pair{nodes[i], nodes[clusterShards+i]}
		must(t, p.master.ClusterAddSlotsRange(ctx, i*slotCount/clusterShards, (i+1)*slotCount/clusterShards-1).Err())
		s.pairs = append(s.pairs, p)
		s.follow(p)
	}
	for _, n := range nodes {
		eventually(t, "the Cluster", func() bool { return strings.Contains(n.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	}
	return s
}

// setting tells nod where its store is.
func (s *storage) setting() string {
	if s.endpoint != nil {
		return "REDIS_URL=redis://" + s.endpoint.addr
	}
	var addrs []string
	for _, p := range s.pairs {
		addrs = append(addrs, p.master.Addr())
	}
	return "NOD_REDIS_CLUSTER_ADDRS=" + strings.Join(addrs, ",")
}

// follow returns once the standby replicates its master.
func (s *storage) follow(p *pair) {
	ctx := s.t.Context()
	eventually(s.t, "a standby to know its master", func() bool {
		if s.endpoint == nil {
			return p.standby.ClusterReplicate(ctx, p.master.ClusterMyID(ctx).Val()).Err() == nil
		}
		host, port, _ := strings.Cut(p.master.Addr(), ":")
		return p.standby.Do(ctx, "replicaof", host, port).Err() == nil
	})
	s.awaitLink(p)
}

func (s *storage) awaitLink(p *pair) {
	eventually(s.t, "a standby to replicate", func() bool {
		return s.replication(p.standby, "master_link_status") == "up" &&
			s.replication(p.standby, "master_replid") == s.replication(p.master, "master_replid")
	})
}

func (s *storage) replication(n node, field string) string {
	_, rest, _ := strings.Cut(n.Info(s.t.Context(), "replication").Val(), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// failOver kills a master once its standby has all that it acknowledged, so that no decision may be lost.
func (s *storage) failOver(p *pair) {
	ctx := s.t.Context()
	s.awaitLink(p)
	must(s.t, p.master.Do(ctx, "client", "pause", patience.Milliseconds(), "write").Err())
	eventually(s.t, "a standby to catch up", func() bool {
		return s.replication(p.standby, "master_repl_offset") == s.replication(p.master, "master_repl_offset")
	})
	p.master.Stop()
	p.master, p.standby = p.standby, p.master
	if s.endpoint == nil {
		must(s.t, p.master.Do(ctx, "cluster", "failover", "takeover").Err())
		return
	}
	must(s.t, p.master.Do(ctx, "replicaof", "no", "one").Err())
	s.endpoint.target.Store(p.master.Addr())
}

// strikeRedis has strike end the life of one master, and returns once nod is ready again.
func (w *world) strikeRedis(dice *rand.Rand, strike func(*pair)) {
	p := w.redis.pairs[dice.IntN(len(w.redis.pairs))]
	held, err := p.master.Keys(w.ctx, "*:record:"+records.SessionPrefix+"*").Result()
	must(w.t, err)
	var struck [sessionCount]bool
	for n := range struck {
		key := records.SessionKey(sessionID(n))
		struck[n] = slices.ContainsFunc(held, func(name string) bool { return strings.HasSuffix(name, key) })
	}

	began := w.history.now()
	w.restarted.Store(true)
	strike(p)
	for _, c := range w.calls {
		if struck[c.session] && (c.route == asks || c.route == routine || c.route == voted) && c.playing.Load() {
			w.history.add(request{c.subject, restart, ""}, reply{}, began, w.history.now())
		}
	}
	for _, r := range w.replicas {
		eventually(w.t, "a replica to be ready again", r.ready)
	}
}

func killRedis(w *world, dice *rand.Rand) {
	w.strikeRedis(dice, func(p *pair) {
		p.master.Stop()
		back := time.Now().Add(upTo(dice, 10*time.Second))
		for _, r := range w.replicas {
			if status, _ := r.get("/readyz"); status != http.StatusServiceUnavailable && w.redis.endpoint != nil {
				w.t.Errorf("/readyz is %d while Redis is gone", status)
			}
		}
		time.Sleep(time.Until(back))
		p.master.Restart()
	})
}

func failRedisOver(w *world, dice *rand.Rand) {
	var struck *pair
	w.strikeRedis(dice, func(p *pair) { struck = p; w.redis.failOver(p) })
	struck.standby.Restart()
	w.redis.follow(struck)
}
