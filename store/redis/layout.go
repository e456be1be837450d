package redis

import (
	"hash/crc32"
	"strconv"
)

// The layout is a stored format: every later version must read it.
//
//	PREFIX:{SHARD}:record:KEY  hash: revision, data, trimmed (0 if missing), and entry:NAME for each entry
//	PREFIX:{SHARD}:log:KEY     list: the event with Seq n is at index n-1-trimmed
//	PREFIX:{SHARD}:due         sorted set: KEY, scored by its wake time in Unix milliseconds
//	PREFIX:{SHARD}:keys        sorted set: KEY, scored 0, so that it sorts by bytes
//	PREFIX:{SHARD}:life        string: a random token, only where scripts cannot call INFO
//	PREFIX:{SHARD}:copy:ID:…   a large key's hash and list while a backup reads them; they expire
//	PREFIX:changed             channel: the KEY of each commit, or the name of a due set that has a new first member
//
// A key owns its hash, its list and one member of each set. The hash tag puts them in one slot.
const (
	shardCount = 16

	revisionField = "revision"
	dataField     = "data"
	trimmedField  = "trimmed"
	entryField    = "entry:"
)

// shard is the start, up to and including the hash tag, of one shard's Redis keys.
type shard string

func (s shard) record(key string) string { return string(s) + ":record:" + key }
func (s shard) log(key string) string    { return string(s) + ":log:" + key }
func (s shard) due() string              { return string(s) + ":due" }
func (s shard) keys() string             { return string(s) + ":keys" }
func (s shard) life() string             { return string(s) + ":life" }
func (s shard) copy(id string) shard     { return s + shard(":copy:"+id) }

// all lists the Redis keys in which a key has a part: record, log, due, keys.
func (s shard) all(key string) []string {
	return []string{s.record(key), s.log(key), s.due(), s.keys()}
}

type layout struct {
	shards  [shardCount]shard
	channel string
	dueSets map[string]int // The number of each one's shard.
}

func newLayout(prefix string) layout {
	l := layout{channel: prefix + ":changed", dueSets: map[string]int{}}
	for i := range l.shards {
		l.shards[i] = shard(prefix + ":{" + strconv.Itoa(i) + "}")
		l.dueSets[l.shards[i].due()] = i
	}
	return l
}

func (l *layout) shardOf(key string) shard {
	return l.shards[shardNumber(key)]
}

func shardNumber(key string) int {
	return int(crc32.ChecksumIEEE([]byte(key)) % shardCount)
}
