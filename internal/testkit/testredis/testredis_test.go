package testredis_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"nod/internal/testkit/testredis"
)

func TestRestartKeepsAddressAndData(t *testing.T) {
	t.Run("as installed", stopAndRestart)
	t.Run("without redis-server", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		t.Setenv("CI", "")
		stopAndRestart(t)
	})
}

func stopAndRestart(t *testing.T) {
	server := testredis.Start(t)
	options, err := redis.ParseURL(server.URL() + "?dialer_retries=1&max_retries=1")
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	if err := client.Set(t.Context(), "key", "kept", 0).Err(); err != nil {
		t.Fatal(err)
	}

	server.Stop()
	if client.Ping(t.Context()).Err() == nil {
		t.Fatal("a stopped server answered")
	}
	for range 2 { // Once stopped, once running.
		server.Restart()
		if got, err := client.Get(t.Context(), "key").Result(); got != "kept" {
			t.Fatalf("after a restart: got %q, %v", got, err)
		}
	}
}

// verdict records how a test ended, in place of ending it.
type verdict struct {
	testing.TB
	failed bool
}

func (v *verdict) Fatalf(string, ...any) { v.failed = true }

func TestCINeedsARealServer(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CI", "true")
	v := &verdict{TB: t}
	testredis.Start(v)
	if !v.failed {
		t.Error("miniredis stood in for redis-server in CI")
	}
}
