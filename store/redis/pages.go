package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/store"
)

const (
	pageItems = 256
	// copyTTL removes the copy that a killed backup leaves.
	copyTTL = time.Hour
)

var _ store.Pager = (*Store)(nil)

// copyScript copies a key that does not fit one page, so that its pages are of one instant.
//
//	KEYS  record, log, due, the record's copy, the log's copy
//	ARGV  key, items in a page, the copies' time to live in seconds
//
// It returns the number of copies, the wake time or "", and the record's own fields and values in
// pairs. It returns nothing for a small key, or if Redis cannot copy: it is full, or older than 6.2.
var copyScript = goredis.NewScript(`
if redis.call('HLEN', KEYS[1]) + redis.call('LLEN', KEYS[2]) <= tonumber(ARGV[2]) then return {} end
local copies = 0
for i = 1, 2 do
	local made = redis.pcall('COPY', KEYS[i], KEYS[i + 3], 'REPLACE')
	if type(made) ~= 'number' then return {} end
	redis.call('EXPIRE', KEYS[i + 3], ARGV[3])
	copies = copies + made
end
local reply = {tostring(copies), redis.call('ZSCORE', KEYS[3], ARGV[1]) or ''}
for _, field in ipairs({'` + revisionField + `', '` + dataField + `', '` + trimmedField + `'}) do
	table.insert(reply, field)
	table.insert(reply, redis.call('HGET', KEYS[1], field) or '0')
end
return reply
`)

// DumpPages implements [store.Pager].
func (s *Store) DumpPages(ctx context.Context, key string, use func(store.Commit) error) error {
	shard := s.layout.shardOf(key)
	copied := shard.copy(rand.Text())
	record, log := copied.record(key), copied.log(key)
	var reply []string
	err := s.doWithin(ctx, dumpTimeout, "copy a record", func(ctx context.Context) (err error) {
		keys := []string{shard.record(key), shard.log(key), shard.due(), record, log}
		reply, err = copyScript.Run(ctx, s.patient.client, keys, key, pageItems, int(copyTTL.Seconds())).StringSlice()
		return err
	})
	if err != nil {
		return err
	}
	if len(reply) == 0 {
		whole, err := s.Dump(ctx, key)
		if err != nil || whole.Revision == "" {
			return err
		}
		return use(whole)
	}

	first := store.Commit{Key: key}
	if wake, err := strconv.ParseFloat(reply[1], 64); err == nil {
		first.WakeAt = time.UnixMilli(int64(wake))
	}
	if err = readFields(&first, paired(reply[2:])); err == nil {
		err = use(first)
	}
	if err == nil {
		err = s.entryPages(ctx, key, record, use)
	}
	if err == nil {
		err = s.eventPages(ctx, key, log, use)
	}
	return errors.Join(err, s.do(context.WithoutCancel(ctx), "remove a record's copy", func(ctx context.Context) error {
		removed, err := s.conn.client.Unlink(ctx, record, log).Result()
		if err == nil && strconv.FormatInt(removed, 10) != reply[0] {
			return errors.New("it was lost while it was being read: try again")
		}
		return err
	}))
}

func paired(items []string) map[string]string {
	pairs := map[string]string{}
	for i := 0; i+1 < len(items); i += 2 {
		pairs[items[i]] = items[i+1]
	}
	return pairs
}

func (s *Store) entryPages(ctx context.Context, key, hash string, use func(store.Commit) error) error {
	for cursor := uint64(0); ; {
		page := store.Commit{Key: key, Entries: map[string][]byte{}}
		err := s.doWithin(ctx, dumpTimeout, "dump entries", func(ctx context.Context) error {
			items, next, err := s.patient.client.HScan(ctx, hash, cursor, entryField+"*", pageItems).Result()
			cursor = next
			return errors.Join(err, readFields(&page, paired(items)))
		})
		if err != nil {
			return err
		}
		if err := use(page); err != nil || cursor == 0 {
			return err
		}
	}
}

func (s *Store) eventPages(ctx context.Context, key, list string, use func(store.Commit) error) error {
	for first := int64(0); ; first += pageItems {
		page := store.Commit{Key: key}
		err := s.doWithin(ctx, dumpTimeout, "dump events", func(ctx context.Context) error {
			return s.patient.client.LRange(ctx, list, first, first+pageItems-1).ScanSlice(&page.Events)
		})
		if err != nil || len(page.Events) == 0 {
			return err
		}
		if err := use(page); err != nil {
			return err
		}
	}
}
