package redis

import (
	"context"
	"strconv"

	"nod/store"
	"nod/store/internal/check"
)

// commitSource ends lifeSource. It is safe to run twice, which go-redis does when a reply is lost.
//
//	ARGV  "commit", expected life or "", expected revision, new revision, key, wake time or "", channel,
//	      whether it is quiet, trim, number of fields that must not exist, number of events,
//	      those fields, the events, then the record's fields and values in pairs
//
// It returns 1 when the record is at the new revision, and 0 for a conflict.
const commitSource = `
local record, log, due, keys = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local expectLife, expect, revision, key, wake, channel = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7]
local quiet, trim, lastAbsent = ARGV[8] == '1', tonumber(ARGV[9]), 11 + tonumber(ARGV[10])
local lastEvent = lastAbsent + tonumber(ARGV[11])

local found = redis.call('HMGET', record, '` + revisionField + `', unpack(ARGV, 12, lastAbsent))
local stored = found[1] or ''
if stored == revision then return 1 end
if stored ~= expect then return 0 end
for i = 2, #found do
	if found[i] then return 0 end
end
if expectLife ~= '' then
	local current = life()
	if not current then return redis.error_reply('` + noLife + `') end
	if current ~= expectLife then return 0 end
end

-- Redis does not roll a script back, so a key of the wrong type must fail before the first write.
if trim > 0 or lastEvent > lastAbsent then redis.call('LLEN', log) end
if stored == '' then
	redis.call('ZCARD', due)
	redis.call('ZADD', keys, 0, key)
end
local soonest = wake ~= '' and redis.call('ZCOUNT', due, '-inf', wake) == 0
if wake == '' then redis.call('ZREM', due, key) else redis.call('ZADD', due, wake, key) end

if trim > 0 then
	local drop = trim - tonumber(redis.call('HGET', record, '` + trimmedField + `') or '0')
	if drop > 0 then
		redis.call('LTRIM', log, math.min(drop, redis.call('LLEN', log)), -1)
		redis.call('HSET', record, '` + trimmedField + `', ARGV[9])
	end
end
-- Lua unpacks only so many values at once.
for i = lastAbsent + 1, lastEvent, 1000 do
	redis.call('RPUSH', log, unpack(ARGV, i, math.min(i + 999, lastEvent)))
end
for i = lastEvent + 1, #ARGV, 1000 do redis.call('HSET', record, unpack(ARGV, i, math.min(i + 999, #ARGV))) end

-- A user who may not publish loses the hint, not the commit.
if not quiet then redis.pcall('PUBLISH', channel, key) end
if soonest then redis.pcall('PUBLISH', channel, due) end
return 1
`

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	return s.CommitIfAbsent(ctx, c, nil)
}

// CommitIfAbsent implements [store.AbsenceChecker].
func (s *Store) CommitIfAbsent(ctx context.Context, c store.Commit, entries []string) error {
	stored := false
	err := s.do(ctx, "commit", func(ctx context.Context) error {
		if err := check.Commit(c); err != nil {
			return err
		}
		reply, err := s.runInLife(ctx, c.Key, s.commitArgs(c, entries))
		if err == nil {
			stored, err = reply.Bool()
		}
		return err
	})
	if !c.WakeAt.IsZero() {
		s.horizon.expect(shardNumber(c.Key), c.WakeAt.UnixMilli())
	}
	if err == nil && !stored {
		return store.ErrConflict
	}
	return err
}

func (s *Store) commitArgs(c store.Commit, absent []string) []any {
	wake := ""
	if !c.WakeAt.IsZero() {
		wake = strconv.FormatInt(c.WakeAt.UnixMilli(), 10)
	}
	args := make([]any, 0, 15+len(absent)+len(c.Events)+2*len(c.Entries))
	args = append(args, "commit", c.Life, c.Expect, c.Revision, c.Key, wake, s.layout.channel, c.Quiet)
	args = append(args, c.Trim, len(absent), len(c.Events))
	for _, name := range absent {
		args = append(args, entryField+name)
	}
	for _, event := range c.Events {
		args = append(args, event)
	}
	for name, value := range c.Entries {
		args = append(args, entryField+name, value)
	}
	return append(args, dataField, c.Data, revisionField, c.Revision)
}
