package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/store"
)

// A running server holds the embedded store's lock, so it writes the backup itself. It hands that over
// in the data folder and not in its answer: a token alone must not give all that the store holds.

// collectWithin is how long a backup waits in the data folder for the command that asked for it.
const collectWithin = time.Minute

// Leave writes a backup into the data folder, for Collect.
func Leave(ctx context.Context, from store.Store, dir datadir.Dir) (client.LeftBackup, error) {
	file, err := os.CreateTemp(string(dir), datadir.Backups)
	if err != nil {
		return client.LeftBackup{}, fmt.Errorf("create the backup: %w", err)
	}
	remove := func() { _ = os.Remove(file.Name()) }
	keys, err := Write(ctx, from, file)
	if err := errors.Join(err, file.Close()); err != nil {
		remove()
		return client.LeftBackup{}, err
	}
	time.AfterFunc(collectWithin, remove)
	return client.LeftBackup{File: filepath.Base(file.Name()), Keys: keys}, nil
}

// Collect is Write for the embedded store of a running server.
func Collect(ctx context.Context, cfg config.Config, to io.Writer) (keys int, err error) {
	server := client.NewAdmin(config.Client{DataDir: cfg.DataDir, Token: cfg.APIToken})
	defer server.Close()
	left, err := server.LeaveBackup(ctx)
	if err != nil {
		return 0, fmt.Errorf("the store is locked by another process, which made no backup: %w", err)
	}
	if ours, _ := filepath.Match(datadir.Backups, left.File); !ours {
		return 0, errors.New("the server named a file that is no backup")
	}
	file, err := os.Open(datadir.Dir(cfg.DataDir).Path(left.File))
	if err != nil {
		return 0, fmt.Errorf("collect the server's backup: %w", err)
	}
	defer func() { _ = file.Close() }()
	_ = os.Remove(file.Name()) // If this user may not, the server does.
	if _, err := io.Copy(to, file); err != nil {
		return 0, fmt.Errorf("write the backup: %w", err)
	}
	return left.Keys, nil
}
