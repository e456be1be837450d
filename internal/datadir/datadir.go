// Package datadir keeps the data folder: the embedded store's file, and the address and tokens by
// which local commands find the server.
package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Dir is the path of a data folder.
type Dir string

// The files in a data folder.
const (
	Store      = "nod.db"
	Address    = "address"
	HostToken  = "host.token"
	AdminToken = "admin.token"
	AgentKey   = "agent.key"
	Backups    = "backup-*.part" // A pattern, for those that the server hands to nod backup.
)

// Path returns the path of one of the folder's files.
func (d Dir) Path(name string) string {
	return filepath.Join(string(d), name)
}

// Create makes the folder, for its user alone. One that holds other files keeps its mode.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the data folder (set data_dir to move it): %w", err)
	}
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return fmt.Errorf("read the data folder: %w", err)
	}
	for _, entry := range entries {
		if !slices.Contains([]string{Store, Address, HostToken, AdminToken, AgentKey}, entry.Name()) {
			return nil
		}
	}
	// A mounted volume may belong to another user. Each file in it is still private.
	_ = os.Chmod(string(d), 0o700)
	return nil
}

// RemoveBackups removes those that a server left when it ended.
func (d Dir) RemoveBackups() {
	left, _ := fs.Glob(os.DirFS(string(d)), Backups)
	for _, name := range left {
		_ = os.Remove(d.Path(name))
	}
}

// Read returns the one line in a file.
func (d Dir) Read(name string) (string, error) {
	data, err := os.ReadFile(d.Path(name))
	return strings.TrimSpace(string(data)), err
}

// Token returns the token in the named file, making one the first time.
func (d Dir) Token(name string) (token string, err error) {
	err = d.locked(func() error {
		if token, err = d.Read(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if token != "" {
			return os.Chmod(d.Path(name), 0o600)
		}
		token = "nod_" + rand.Text()
		return d.write(name, token)
	})
	if err != nil {
		return "", fmt.Errorf("keep a token in the data folder: %w", err)
	}
	return token, nil
}

// Update replaces the line in a file, which is empty if there is none, while no other process does.
func (d Dir) Update(name string, change func(line string) (string, error)) error {
	return d.locked(func() error {
		line, err := d.Read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if line, err = change(line); err != nil {
			return err
		}
		return d.write(name, line)
	})
}

// Announce leaves the server's URL for local commands. The function that it returns takes it
// away again, so that they do not send a token to whatever has the port next.
func (d Dir) Announce(url string) (retract func() error, err error) {
	if err := d.locked(func() error { return d.write(Address, url) }); err != nil {
		return nil, fmt.Errorf("leave the address in the data folder: %w", err)
	}
	return func() error {
		return d.locked(func() error {
			if current, _ := d.Read(Address); current != url {
				return nil // Another replica's.
			}
			return os.Remove(d.Path(Address))
		})
	}, nil
}

// locked runs do while no other process does: replicas on Redis may share a folder.
func (d Dir) locked(do func() error) error {
	folder, err := os.Open(string(d))
	if err != nil {
		return err
	}
	// Some network file systems cannot lock a folder, which matters only to replicas that start together.
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	return errors.Join(do(), folder.Close())
}

// write replaces a file whole, with mode 0600.
func (d Dir) write(name, line string) error {
	file, err := os.CreateTemp(string(d), name+".*")
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), d.Path(name))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
