package redis_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"nod/internal/testkit/testredis"
	"nod/store"
	"nod/store/redis"
)

func TestOutage(t *testing.T) {
	server := testredis.Start(t)
	survivesOutage(t, server, redis.Options{URL: server.URL()}, server.Addr())
}

// stoppable is a server, or all the nodes of a Cluster.
type stoppable interface {
	Stop()
	Restart()
}

// survivesOutage stops and restarts the server under two stores, as under two replicas.
func survivesOutage(t *testing.T, server stoppable, o redis.Options, name string) {
	ctx := t.Context()
	writer, watcher := open(t, o), open(t, o)
	hears := watch(t, watcher)
	hears(writer)
	before, during := creation("before"), creation("during")
	must(t, writer.Commit(ctx, before))

	server.Stop()
	errs := []error{writer.Commit(ctx, during), nil, nil, nil, nil, nil}
	_, errs[1] = writer.Load(ctx, "before")
	_, errs[2] = writer.Events(ctx, "before", 0, 1)
	_, errs[3] = writer.Due(ctx, time.Now(), time.Minute, 1)
	_, errs[4] = writer.Keys(ctx, "", "", 1)
	_, errs[5] = redis.Open(ctx, o)
	for _, err := range errs {
		wantError(t, err, "Redis", name)
	}

	server.Restart()
	hears(writer)
	wantStored(t, writer, before)
	must(t, writer.Commit(ctx, during))
	wantStored(t, writer, during)
}

// The logger holds the real standard error, so only another process can see what it writes.
func TestOutageWritesNothingToStderr(t *testing.T) {
	t.Parallel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOutage$")
	cmd.Stderr = &stderr
	if out, err := cmd.Output(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v\nstdout: %s\nstderr: %s", err, out, &stderr)
	}
}

// link is a faulty network in front of a server.
type link struct {
	url      string
	cutReply atomic.Bool // Hang up in place of the next reply.
	silent   atomic.Bool // Drop every reply.
}

func newLink(t *testing.T, server *testredis.Server) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	l := &link{url: "redis://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client, server.Addr())
		}
	}()
	return l
}

func (l *link) carry(client net.Conn, addr string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for reply := make([]byte, 4096); ; {
		n, err := server.Read(reply)
		if err != nil || l.cutReply.Swap(false) {
			return
		}
		if !l.silent.Load() {
			_, _ = client.Write(reply[:n])
		}
	}
}

func TestLostReplyAppliesOnce(t *testing.T) {
	l := newLink(t, testredis.Start(t))
	s := open(t, redis.Options{URL: l.url})
	must(t, s.Commit(t.Context(), creation("loads the script")))

	l.cutReply.Store(true)
	c := creation("k")
	must(t, s.Commit(t.Context(), c))
	if l.cutReply.Load() {
		t.Fatal("no reply was lost")
	}
	wantStored(t, s, c)
}

func TestSilentServerTimesOut(t *testing.T) {
	t.Parallel()
	l := newLink(t, testredis.Start(t))
	// With so long a read timeout, only a context's deadline can end a read.
	s := open(t, redis.Options{URL: l.url + "?read_timeout=24h"})
	wantStored(t, s, store.Commit{Key: "k"})

	l.silent.Store(true)
	hurried, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	for _, ctx := range []context.Context{hurried, t.Context()} {
		if _, err := s.Load(ctx, "k"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Load = %v, want a deadline error", err)
		}
	}
	l.silent.Store(false)
	wantStored(t, s, store.Commit{Key: "k"})
}

func TestCommitThatRedisRefusesAppliesNothing(t *testing.T) {
	server, ctx := testredis.StartReal(t), t.Context()
	s, raw := open(t, redis.Options{URL: server.URL()}), admin(t, server, "")
	const key = "123456789" // In shard 6.
	for _, taken := range []string{"record:" + key, "log:" + key, "due", "keys"} {
		must(t, raw.Set(ctx, "nod:{6}:"+taken, "another program's", 0).Err())
		wantError(t, s.Commit(ctx, creation(key)), "WRONGTYPE")
		must(t, raw.Del(ctx, "nod:{6}:"+taken).Err())
	}
	must(t, raw.ConfigSet(ctx, "maxmemory", "1").Err())
	wantError(t, s.Commit(ctx, creation(key)), "OOM")
	if left, err := raw.Keys(ctx, "*").Result(); err != nil || len(left) > 0 {
		t.Errorf("failed commits left %q, %v", left, err)
	}
}
