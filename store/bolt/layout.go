package bolt

import (
	"encoding/binary"
	"time"

	"go.etcd.io/bbolt"
)

// The layout is a stored format: every later version must read it.
//
//	records/KEY/revision
//	records/KEY/data
//	records/KEY/wake          TIME, while the key has a wake time
//	records/KEY/entries/NAME
//	records/KEY/log/SEQ       the bucket's sequence is the last SEQ that was used
//	due/TIME+KEY              empty
//
// A key owns its bucket and one item of due.
var (
	recordsBucket = []byte("records")
	dueBucket     = []byte("due")

	revisionField = []byte("revision")
	dataField     = []byte("data")
	wakeField     = []byte("wake")
	entriesBucket = []byte("entries")
	logBucket     = []byte("log")
)

const timeBytes = 8

// createBuckets writes only to a file that lacks them.
func createBuckets(db *bbolt.DB) error {
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after tx.Commit.
	if tx.Bucket(recordsBucket) != nil && tx.Bucket(dueBucket) != nil {
		return nil
	}
	for _, name := range [][]byte{recordsBucket, dueBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// bucketOf returns nil for a key that does not exist.
func bucketOf(tx *bbolt.Tx, key string) *bbolt.Bucket {
	return tx.Bucket(recordsBucket).Bucket([]byte(key))
}

func createBucketOf(tx *bbolt.Tx, key string) (*bbolt.Bucket, error) {
	b, err := tx.Bucket(recordsBucket).CreateBucket([]byte(key))
	if err != nil {
		return nil, err
	}
	if _, err := b.CreateBucket(entriesBucket); err != nil {
		return nil, err
	}
	_, err = b.CreateBucket(logBucket)
	return b, err
}

// encodeTime gives Unix milliseconds with the sign bit flipped, so that byte order is time order.
func encodeTime(t time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(t.UnixMilli())^(1<<63))
}

func decodeTime(b []byte) time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(b) ^ (1 << 63)))
}

func encodeSeq(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

func decodeSeq(b []byte) uint64 { return binary.BigEndian.Uint64(b) }
