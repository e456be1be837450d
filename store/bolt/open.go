package bolt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"nod/store"
)

// lockTimeout is how long Open waits for a process that is shutting down to let go of the file.
const lockTimeout = time.Second

// Open opens the file at path. A missing file, and its folder, are created for this user only.
// It reads the whole file first, and refuses one that is damaged.
func Open(path string) (*Store, error) {
	db, err := openFile(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is %w: stop that one first; a second server needs another data_dir, or REDIS_URL",
			path, store.ErrLocked)
	}
	if cause, ok := errors.AsType[damage](err); ok {
		return nil, fmt.Errorf("%s is damaged (%w), and was left as it is: move it away, then restore a backup "+
			"with nod restore FILE, or start nod with no state", path, cause)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	return &Store{db: db, watchers: map[chan string]struct{}{}}, nil
}

func openFile(path string) (*bbolt.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if err := verify(path); err != nil {
			return nil, err
		}
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if err != nil {
		return nil, err
	}
	if err := createBuckets(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
