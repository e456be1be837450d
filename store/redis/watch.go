package redis

import (
	"context"
	"errors"
	"os"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// quietPeriod without a message earns a ping. A second one means that the link is dead.
	quietPeriod      = 5 * time.Second
	resubscribeDelay = 250 * time.Millisecond
)

// Watch implements [store.Store]. It calls changed from its caller's goroutine, and subscribes
// again whenever the connection is lost. Commits made in the gap give no hint.
func (s *Store) Watch(ctx context.Context, changed func(key string)) error {
	for {
		s.listen(ctx, changed)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(resubscribeDelay):
		}
	}
}

// listen returns when its subscription fails or ctx ends. It reports no error: hints may be lost,
// and the other operations tell of an outage.
func (s *Store) listen(ctx context.Context, changed func(key string)) {
	sub := s.conn.client.Subscribe(ctx, s.layout.channel)
	hangUp := func() { _ = sub.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)() // Cancelling alone does not interrupt a read.

	subscriptions := 0
	defer func() { s.horizon.listening(-subscriptions) }()
	for pinged := false; ctx.Err() == nil; {
		reply, err := sub.ReceiveTimeout(ctx, quietPeriod)
		switch {
		case err == nil:
			pinged = false
			s.hear(reply, changed)
			if _, confirmed := reply.(*goredis.Subscription); confirmed {
				s.horizon.listening(1)
				subscriptions++
			}
		case errors.Is(err, os.ErrDeadlineExceeded) && !pinged && sub.Ping(ctx) == nil:
			pinged = true
		default:
			return
		}
	}
}

func (s *Store) hear(reply any, changed func(key string)) {
	hint, ok := reply.(*goredis.Message)
	if !ok {
		return
	}
	if shard, isDueSet := s.layout.dueSets[hint.Payload]; isDueSet {
		s.horizon.expect(shard, 0)
	} else {
		changed(hint.Payload)
	}
}
