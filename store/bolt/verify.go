package bolt

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// damage says what is wrong with the file.
type damage string

func (d damage) Error() string { return string(d) }

// verify reads the file without writing to it. bbolt trusts each page, and panics at a bad one.
// Its own Check does so in a goroutine, where a bad address would end the process.
func verify(path string) error {
	// The list of free pages is safe to read only in a file that has all its pages.
	if err := inspect(path, false, checkLength); err != nil {
		return err
	}
	return inspect(path, true, func(tx *bbolt.Tx) error {
		w := &walk{tx: tx}
		return errors.Join(w.pages(), tx.ForEach(func(_ []byte, b *bbolt.Bucket) error { return w.bucket(b) }))
	})
}

func inspect(path string, withFreePages bool, check func(*bbolt.Tx) error) (err error) {
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damage("a page is not what it should be")
			// A panic in Open leaves the file mapped, and so closing it would not let go of the lock.
			_, _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close()
		}
	}()
	db, err := bbolt.Open(path, 0, &bbolt.Options{
		Timeout: lockTimeout, ReadOnly: true, PreLoadFreelist: withFreePages,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(name, flag, mode)
			return file, err
		},
	})
	if _, ofSystem := errors.AsType[syscall.Errno](err); ofSystem || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	}
	if err != nil {
		return damage(err.Error())
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return db.View(check)
}

// checkLength finds a file that was cut short, say by an interrupted copy.
func checkLength(tx *bbolt.Tx) error {
	info, err := os.Stat(tx.DB().Path()) // Under the lock: the last process may have grown the file.
	if err == nil && info.Size() < tx.Size() {
		return damage(fmt.Sprintf("it has only %d of its %d bytes", info.Size(), tx.Size()))
	}
	return err
}

// walk visits all that a transaction sees, with little of the file in memory at a time.
type walk struct {
	tx    *bbolt.Tx
	steps int
}

func (w *walk) step() {
	if w.steps++; w.steps%pageItems == 0 {
		release(w.tx)
	}
}

// pages checks the two headers and the list of free pages. With a header gone, bbolt would
// silently go back to the commit before the last.
func (w *walk) pages() error {
	const headers = 2
	free := 0
	for id := 0; ; id++ {
		w.step()
		page, err := w.tx.Page(id)
		switch {
		case err != nil:
			return err
		case page == nil && free != w.tx.DB().Stats().FreePageN:
			return damage("its list of free pages is wrong")
		case page == nil:
			return nil
		case id < headers && page.Type != "meta":
			return damage("one of its headers is gone")
		case page.Type == "free":
			free++
		}
	}
}

func (w *walk) bucket(b *bbolt.Bucket) error {
	return b.ForEach(func(key, value []byte) error {
		w.step()
		if value == nil && b.Bucket(key) != nil {
			return w.bucket(b.Bucket(key))
		}
		return nil
	})
}

// release takes the pages that have been read out of the process's memory. They stay in the
// system's cache, and the transaction keeps them mapped at their address.
func release(tx *bbolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED)
}
