package redis_test

import (
	"testing"

	"nod/internal/testkit/testredis"
	"nod/store/redis"
)

func TestBadOptionsAreNamedWithoutThePassword(t *testing.T) {
	addr := testredis.Start(t).Addr()
	url, addrs := "redis://:"+password+"@"+addr, []string{addr}
	for _, c := range []struct {
		options redis.Options
		want    string
	}{
		{redis.Options{}, "exactly one"},
		{redis.Options{URL: url, ClusterAddrs: addrs}, "exactly one"},
		{redis.Options{URL: url, SentinelMaster: "main", SentinelAddrs: addrs}, "exactly one"},
		{redis.Options{SentinelMaster: "main"}, "needs both"},
		{redis.Options{SentinelAddrs: addrs}, "needs both"},
		{redis.Options{SentinelMaster: "main", SentinelAddrs: []string{""}}, "Sentinel address number 1"},
		{redis.Options{ClusterAddrs: []string{addr, url}}, "Cluster address number 2"},
		{redis.Options{ClusterAddrs: []string{password + "@" + addr}}, "Cluster address number 1"},
		{redis.Options{URL: url, Prefix: "{nod}"}, "prefix"},
		{redis.Options{URL: "http://:" + password + "@" + addr}, "must start with redis://"},
		{redis.Options{URL: "redis://:" + password + "@"}, "no host"},
		{redis.Options{URL: "redis:" + password + "@" + addr}, "no host"},
		{redis.Options{URL: "redis://:" + password + "%@" + addr}, "percent-encode"},
		{redis.Options{URL: "redis://" + addr + "/" + password + "@" + addr}, "percent-encode"},
		{redis.Options{URL: "redis://" + addr + "#" + password + "@" + addr}, "percent-encode"},
		{redis.Options{URL: url + "/" + password}, "database number"},
		{redis.Options{URL: url + "?pool_size=" + password}, "query option"},
	} {
		_, err := redis.Open(t.Context(), c.options)
		wantError(t, err, c.want)
	}
}

func TestCredentials(t *testing.T) {
	server := testredis.StartReal(t, "requirepass right", "user nod on >own ~nod:* resetchannels +@all")
	addr := server.Addr()

	open(t, redis.Options{URL: "redis://:right@" + addr + "\n"})
	open(t, redis.Options{URL: "redis://other:wrong@" + addr, Username: "nod", Password: "own"})

	_, err := redis.Open(t.Context(), redis.Options{URL: server.URL()})
	wantError(t, err, addr, "NOAUTH")
	_, err = redis.Open(t.Context(), redis.Options{URL: "redis://:" + password + "@" + addr})
	wantError(t, err, addr, "WRONGPASS")
	_, err = redis.Open(t.Context(), redis.Options{URL: "redis://nod:own@" + addr, Prefix: "other"})
	wantError(t, err, addr, "NOPERM")

	mute, c := open(t, redis.Options{URL: "redis://nod:own@" + addr}), creation("by a user who may not publish")
	must(t, mute.Commit(t.Context(), c))
	wantStored(t, mute, c)
}

func TestPasswordQuotedByTheServerIsMasked(t *testing.T) {
	server := testredis.StartReal(t, `rename-command HELLO ""`, `rename-command AUTH ""`)
	_, err := redis.Open(t.Context(), redis.Options{URL: server.URL(), Password: password})
	wantError(t, err, "unknown command", "***")
}
