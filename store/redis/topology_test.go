package redis_test

import (
	"strings"
	"testing"

	"nod/internal/testredis"
	"nod/store/redis"
)

// One node is enough to refuse a script whose keys lie in different slots.
func TestCluster(t *testing.T) {
	t.Parallel()
	node := testredis.StartReal(t, "cluster-enabled yes", "cluster-announce-ip 127.0.0.1", "requirepass "+password)
	raw := admin(t, node, password)
	must(t, raw.ClusterAddSlotsRange(t.Context(), 0, 16383).Err())
	eventually(t, "the cluster is up", func() bool {
		return strings.Contains(raw.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	})
	o := redis.Options{ClusterAddrs: []string{node.Addr()}, Password: password}
	conform(t, o)
	t.Run("outage", func(t *testing.T) { survivesOutage(t, node, o, node.Addr()) })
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
	ctx := t.Context()
	master := testredis.StartReal(t, "repl-diskless-sync-delay 0")
	replica := testredis.StartReal(t, "replicaof "+master.HostPort())
	rawMaster, rawReplica := admin(t, master, ""), admin(t, replica, "")
	eventually(t, "the replica is attached", func() bool {
		return strings.Contains(rawMaster.Info(ctx, "replication").Val(), "state=online")
	})
	sentinel := testredis.StartSentinel(t, "main", master)
	s := open(t, redis.Options{SentinelMaster: "main", SentinelAddrs: []string{sentinel.Addr()}})
	hears := watch(t, s)
	before := creation("k")
	must(t, s.Commit(ctx, before))
	eventually(t, "the replica has the commit", func() bool { return rawReplica.DBSize(ctx).Val() > 0 })

	rawSentinel := admin(t, sentinel, "")
	eventually(t, "the failover starts", func() bool { return rawSentinel.Do(ctx, "sentinel", "failover", "main").Err() == nil })
	master.Stop()

	hears(s)
	wantStored(t, s, before)
}
