package redis

import (
	"cmp"
	"context"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// takeScript takes due keys from one shard. If its reply is lost, they come back after the hold.
//
//	KEYS  due
//	ARGV  now, the end of the hold, how many keys to take at most
//
// It returns the keys that it took.
const takeScript = `
local keys = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
for _, key in ipairs(keys) do redis.call('ZADD', KEYS[1], ARGV[2], key) end
return keys
`

// Due implements [store.Store]. When nothing is due it is one round trip at most, and writes nothing.
func (s *Store) Due(ctx context.Context, now time.Time, hold time.Duration, limit int) ([]string, error) {
	if limit <= 0 {
		return nil, nil
	}
	var keys []string
	err := s.do(ctx, "take due keys", func(ctx context.Context) error {
		shares, err := s.dueShares(ctx, now, limit)
		if err != nil {
			return err
		}
		keys, err = s.take(ctx, shares, now, now.Add(hold))
		return err
	})
	return keys, err
}

// dueShares counts each shard's part of the limit keys that have been due the longest, so that
// a busy shard cannot starve the others.
func (s *Store) dueShares(ctx context.Context, now time.Time, limit int) (map[shard]int, error) {
	type wake struct {
		shard shard
		at    float64
	}
	shards := s.horizon.toLookAt(now)
	pipe := s.conn.client.Pipeline()
	var pages []*goredis.ZSliceCmd
	for _, i := range shards {
		pages = append(pages, pipe.ZRangeWithScores(ctx, s.layout.shards[i].due(), 0, int64(limit)-1))
	}
	_, err := pipe.Exec(ctx) // An empty pipeline sends nothing.
	var wakes []wake
	for n, i := range shards {
		if err != nil {
			s.horizon.expect(i, 0)
		}
		for _, member := range pages[n].Val() {
			if s.horizon.expect(i, int64(member.Score)); member.Score > float64(now.UnixMilli()) {
				break
			}
			wakes = append(wakes, wake{s.layout.shards[i], member.Score})
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(wakes, func(a, b wake) int { return cmp.Compare(a.at, b.at) })
	shares := map[shard]int{}
	for _, w := range wakes[:min(limit, len(wakes))] {
		shares[w.shard]++
	}
	return shares, nil
}

func (s *Store) take(ctx context.Context, shares map[shard]int, now, until time.Time) ([]string, error) {
	pipe := s.conn.client.Pipeline()
	var replies []*goredis.Cmd
	for shard, count := range shares {
		reply := pipe.Eval(ctx, takeScript, []string{shard.due()}, now.UnixMilli(), until.UnixMilli(), count)
		replies = append(replies, reply)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var keys []string
	for _, reply := range replies {
		taken, err := reply.StringSlice()
		if err != nil {
			return nil, err
		}
		keys = append(keys, taken...)
	}
	return keys, nil
}
