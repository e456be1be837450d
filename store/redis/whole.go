package redis

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/store"
)

// deleteScript is safe to run twice.
//
//	KEYS  record, log, due, keys
//	ARGV  expected revision, key
//
// It returns 1 when the key is gone, and 0 for a conflict.
var deleteScript = goredis.NewScript(`
local stored = redis.call('HGET', KEYS[1], '` + revisionField + `')
if stored and stored ~= ARGV[1] then return 0 end
redis.call('ZREM', KEYS[3], ARGV[2])
redis.call('ZREM', KEYS[4], ARGV[2])
redis.call('UNLINK', KEYS[1], KEYS[2])
return 1
`)

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key, expect string) error {
	gone := false
	err := s.do(ctx, "delete a record", func(ctx context.Context) (err error) {
		gone, err = deleteScript.Run(ctx, s.conn.client, s.layout.shardOf(key).all(key), expect, key).Bool()
		return err
	})
	if err == nil && !gone {
		return store.ErrConflict
	}
	return err
}

// Dump implements [store.Store], in one transaction. It may take a minute.
func (s *Store) Dump(ctx context.Context, key string) (store.Commit, error) {
	c := store.Commit{Key: key, Entries: map[string][]byte{}}
	err := s.doWithin(ctx, dumpTimeout, "dump a record", func(ctx context.Context) error {
		shard, tx := s.layout.shardOf(key), s.patient.client.TxPipeline()
		fields := tx.HGetAll(ctx, shard.record(key))
		log := tx.LRange(ctx, shard.log(key), 0, -1)
		wake := tx.ZScore(ctx, shard.due(), key)
		if _, err := tx.Exec(ctx); err != nil && !errors.Is(err, goredis.Nil) {
			return err
		}
		if wake.Err() == nil {
			c.WakeAt = time.UnixMilli(int64(wake.Val()))
		}
		for _, event := range log.Val() {
			c.Events = append(c.Events, []byte(event))
		}
		return readFields(&c, fields.Val())
	})
	return c, err
}

func readFields(c *store.Commit, fields map[string]string) (err error) {
	for field, value := range fields {
		switch name, isEntry := strings.CutPrefix(field, entryField); {
		case isEntry:
			c.Entries[name] = []byte(value)
		case field == revisionField:
			c.Revision = value
		case field == dataField:
			c.Data = []byte(value)
		case field == trimmedField:
			c.Trim, err = strconv.ParseUint(value, 10, 64)
		}
	}
	return err
}
