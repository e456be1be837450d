package bolt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockTimeout is how long Open waits for a process that is shutting down to let go of the file.
const lockTimeout = time.Second

// Open opens the file at path. A missing file, and its folder, are created for this user only.
func Open(path string) (*Store, error) {
	db, err := openFile(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is locked by another process: stop that one first; a second server needs another data_dir, or REDIS_URL", path)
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
		if err := checkLength(path); err != nil {
			return nil, err
		}
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if err != nil {
		return nil, err
	}
	if err := db.Update(createBuckets); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// checkLength refuses a file that was cut short, say by an interrupted copy. Opened for writing,
// it would make bbolt panic; opened for reading, only its header is looked at.
func checkLength(path string) error {
	db, err := bbolt.Open(path, 0, &bbolt.Options{Timeout: lockTimeout, ReadOnly: true})
	if err != nil {
		return err
	}
	err = db.View(func(tx *bbolt.Tx) error {
		info, err := os.Stat(path) // Under the lock: the last process may have grown the file.
		if err == nil && info.Size() < tx.Size() {
			return fmt.Errorf("it has only %d of its %d bytes: restore a backup, or move it away to start empty", info.Size(), tx.Size())
		}
		return err
	})
	return errors.Join(err, db.Close())
}
