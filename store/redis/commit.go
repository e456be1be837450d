package redis

import (
	"context"
	"strconv"

	goredis "github.com/redis/go-redis/v9"

	"nod/store"
	"nod/store/internal/check"
)

// commitScript is safe to run twice, which go-redis does when a reply is lost.
//
//	KEYS  record, log, due, keys
//	ARGV  expected revision, new revision, key, wake time or "", channel or "", trim, number of events,
//	      the events, then the record's fields and values in pairs
//
// It returns 1 when the record is at the new revision, and 0 for a conflict.
var commitScript = goredis.NewScript(`
local record, log, due, keys = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local expect, revision, key, wake, channel = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local trim, lastEvent = tonumber(ARGV[6]), 7 + tonumber(ARGV[7])

local stored = redis.call('HGET', record, '` + revisionField + `') or ''
if stored == revision then return 1 end
if stored ~= expect then return 0 end

-- Redis does not roll a script back, so a key of the wrong type must fail before the first write.
if trim > 0 or lastEvent > 7 then redis.call('LLEN', log) end
if stored == '' then
	redis.call('ZCARD', due)
	redis.call('ZADD', keys, 0, key)
end
if wake == '' then redis.call('ZREM', due, key) else redis.call('ZADD', due, wake, key) end

if trim > 0 then
	local drop = trim - tonumber(redis.call('HGET', record, '` + trimmedField + `') or '0')
	if drop > 0 then
		redis.call('LTRIM', log, math.min(drop, redis.call('LLEN', log)), -1)
		redis.call('HSET', record, '` + trimmedField + `', ARGV[6])
	end
end
-- Lua unpacks only so many values at once.
for i = 8, lastEvent, 1000 do redis.call('RPUSH', log, unpack(ARGV, i, math.min(i + 999, lastEvent))) end
for i = lastEvent + 1, #ARGV, 1000 do redis.call('HSET', record, unpack(ARGV, i, math.min(i + 999, #ARGV))) end

-- A user who may not publish loses the hint, not the commit.
if channel ~= '' then redis.pcall('PUBLISH', channel, key) end
return 1
`)

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	stored := false
	err := s.do(ctx, "commit", func(ctx context.Context) (err error) {
		if err := check.Commit(c); err != nil {
			return err
		}
		stored, err = commitScript.Run(ctx, s.conn.client, s.layout.shardOf(c.Key).all(c.Key), s.commitArgs(c)...).Bool()
		return err
	})
	if err == nil && !stored {
		return store.ErrConflict
	}
	return err
}

func (s *Store) commitArgs(c store.Commit) []any {
	wake, channel := "", s.layout.channel
	if c.Quiet {
		channel = ""
	}
	if !c.WakeAt.IsZero() {
		wake = strconv.FormatInt(c.WakeAt.UnixMilli(), 10)
	}
	args := []any{c.Expect, c.Revision, c.Key, wake, channel, c.Trim, len(c.Events)}
	for _, event := range c.Events {
		args = append(args, event)
	}
	for name, value := range c.Entries {
		args = append(args, entryField+name, value)
	}
	return append(args, dataField, c.Data, revisionField, c.Revision)
}
