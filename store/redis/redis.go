// Package redis keeps nod's state in Redis: one server, a master behind Sentinel, or a Cluster.
// Any number of processes can share it.
package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"nod/store"
)

// Store is a [store.Store] in Redis. An operation fails within two seconds when Redis is gone,
// and the store reconnects by itself.
type Store struct {
	conn    connection
	patient connection // For dumps, whose replies can be long. It dials only if one is made.
	layout  layout
	horizon horizon
	convoys convoys  // Unused on a Cluster, where one node that hangs would hold up the others' commands.
	lives   sync.Map // A lifeScript for each shard whose life is a token.

	allowVolatile bool
	mustBeDurable atomic.Bool
	durableLives  sync.Map
}

var _ store.Store = (*Store)(nil)

// Open connects, and fails unless Redis answers. It turns off go-redis's logger, which is global
// and would write to standard error.
func Open(ctx context.Context, o Options) (*Store, error) {
	logging.Disable()
	if strings.ContainsAny(o.Prefix, "{}") {
		return nil, errors.New("bad Redis settings: the prefix cannot contain { or }")
	}
	conn, err := o.connection(timeout)
	if err != nil {
		return nil, fmt.Errorf("bad Redis settings: %w", err)
	}
	patient, _ := o.connection(dumpTimeout) // The same settings.
	s := &Store{conn: conn, patient: patient, layout: newLayout(cmp.Or(o.Prefix, "nod")), allowVolatile: o.AllowVolatile}
	s.convoys.client, _ = conn.client.(*goredis.Client)
	// Unlike a PING, reading every shard finds a missing permission, or a Cluster node given as a URL.
	err = s.do(ctx, "connect", func(ctx context.Context) error {
		_, err := s.keysFrom(ctx, "", 1)
		return err
	})
	if err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("%w (%s)", err, advice(err))
	}
	return s, nil
}

// advice says what to do about a failure to connect.
func advice(err error) string {
	if _, moved := goredis.IsMovedError(err); moved {
		return "this is a Cluster node: give it as a Cluster address, not as a URL"
	}
	if errors.Is(err, goredis.Nil) {
		return "no Sentinel knows a master of that name"
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "use an address that its certificate names, and give its authority's certificate as redis.ca_file"
	}
	return "check that Redis is running, its address and credentials, and whether it needs redis.tls"
}

// Close implements [store.Store].
func (s *Store) Close() error {
	err := errors.Join(s.conn.client.Close(), s.patient.client.Close())
	if err != nil && !errors.Is(err, goredis.ErrClosed) {
		return fmt.Errorf("%s: close: %w", s.conn.name, err)
	}
	return nil
}

// Load implements [store.Store], in one round trip.
func (s *Store) Load(ctx context.Context, key string, entries ...string) (store.Record, error) {
	args := []any{"load", revisionField, dataField}
	for _, name := range entries {
		args = append(args, entryField+name)
	}
	var values []any
	err := s.do(ctx, "load a record", func(ctx context.Context) error {
		reply, err := s.runInLife(ctx, key, args)
		if err == nil {
			values, err = reply.Slice()
		}
		return err
	})
	if err != nil {
		return store.Record{}, err
	}
	record := store.Record{Entries: map[string][]byte{}}
	record.Life, _ = values[0].(string)
	if err := s.checkLife(ctx, record.Life); err != nil {
		return store.Record{}, err
	}
	record.Revision, _ = values[1].(string)
	if data, ok := values[2].(string); ok {
		record.Data = []byte(data)
	}
	for i, name := range entries {
		if value, ok := values[3+i].(string); ok {
			record.Entries[name] = []byte(value)
		}
	}
	return record, nil
}

// eventsScript reads a page of a log.
//
//	KEYS  record, log
//	ARGV  the Seq to start after, how many events to read at most
//
// It returns the Seq before the first that it read, and the events.
var eventsScript = goredis.NewScript(`
local trimmed = tonumber(redis.call('HGET', KEYS[1], '` + trimmedField + `') or '0')
local first = math.min(math.max(tonumber(ARGV[1]) - trimmed, 0), redis.call('LLEN', KEYS[2]))
return {trimmed + first, redis.call('LRANGE', KEYS[2], first, first + tonumber(ARGV[2]) - 1)}
`)

// Events implements [store.Store].
func (s *Store) Events(ctx context.Context, key string, after uint64, limit int) ([]store.Event, error) {
	if limit <= 0 {
		return nil, nil
	}
	after = min(after, math.MaxInt64) // No log is that long, and not every server's Lua reads a larger number.
	var events []store.Event
	err := s.do(ctx, "read events", func(ctx context.Context) error {
		shard := s.layout.shardOf(key)
		keys := []string{shard.record(key), shard.log(key)}
		reply, err := eventsScript.Run(ctx, s.conn.client, keys, after, min(limit, math.MaxInt32)).Slice()
		if err != nil {
			return err
		}
		before, _ := reply[0].(int64)
		items, _ := reply[1].([]any)
		for i, item := range items {
			data, _ := item.(string)
			events = append(events, store.Event{Seq: uint64(before) + uint64(i) + 1, Data: []byte(data)})
		}
		return nil
	})
	return events, err
}

// Keys implements [store.Store]. It reads the shards' indexes, and never scans the database.
func (s *Store) Keys(ctx context.Context, prefix, after string, limit int) ([]string, error) {
	if limit <= 0 {
		return nil, nil
	}
	var keys []string
	err := s.do(ctx, "list keys", func(ctx context.Context) (err error) {
		keys, err = s.keysFrom(ctx, max(prefix, after+"\x00"), limit)
		return err
	})
	return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, prefix) }), err
}

// keysFrom returns the lowest keys that do not sort before first.
func (s *Store) keysFrom(ctx context.Context, first string, limit int) ([]string, error) {
	pipe := s.conn.client.Pipeline()
	var pages []*goredis.StringSliceCmd
	span := &goredis.ZRangeBy{Min: "[" + first, Max: "+", Count: int64(limit)}
	for _, shard := range s.layout.shards {
		pages = append(pages, pipe.ZRangeByLex(ctx, shard.keys(), span))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var keys []string
	for _, page := range pages {
		keys = append(keys, page.Val()...)
	}
	slices.Sort(keys)
	return keys[:min(limit, len(keys))], nil
}

// do runs one operation under the store's timeout, and words its error for an operator.
func (s *Store) do(ctx context.Context, action string, run func(context.Context) error) error {
	return s.doWithin(ctx, timeout, action, run)
}

func (s *Store) doWithin(
	ctx context.Context, limit time.Duration, action string, run func(context.Context) error,
) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := run(bounded)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer in time: %w", context.DeadlineExceeded)
	case s.conn.password != "" && strings.Contains(err.Error(), s.conn.password):
		// Redis quotes the arguments of a command that it does not know, AUTH included.
		err = errors.New(strings.ReplaceAll(err.Error(), s.conn.password, "***"))
	}
	return fmt.Errorf("%s: %s: %w", s.conn.name, action, err)
}
