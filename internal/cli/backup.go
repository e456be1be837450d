package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"nod/internal/cli/backup"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/store"
)

type backupCommand struct {
	settingsFlag
	File  string `arg:"" help:"Where to write it, or - for standard output."`
	Force bool   `help:"Replace the file if it exists."`
}

func (b *backupCommand) Run(parts Parts) error {
	cfg, err := b.load(parts)
	if err != nil {
		return err
	}
	if err := b.check(cfg); err != nil {
		return err
	}
	err = parts.withStore(cfg, func(ctx context.Context, state store.Store) error {
		return b.save(cfg, func(to io.Writer) (int, error) { return backup.Write(ctx, state, to) })
	})
	if errors.Is(err, backup.ErrUnreadable) {
		return fmt.Errorf("%s is damaged, or of a later version, and was left as it is: %w; "+
			"upgrade nod, or put an earlier backup in its place with nod restore --force FILE", storeName(cfg), err)
	}
	if !errors.Is(err, store.ErrLocked) {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return b.save(cfg, func(to io.Writer) (int, error) { return backup.Collect(ctx, cfg, to) })
}

func (b *backupCommand) save(cfg config.Config, write func(io.Writer) (int, error)) (err error) {
	var keys int
	if b.File == "-" {
		keys, err = write(os.Stdout)
	} else {
		keys, err = backup.Save(b.File, write)
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "Backed up %d keys from %s. The backup is not encrypted: keep it private.\n",
			keys, storeName(cfg))
	}
	return err
}

func (b *backupCommand) check(cfg config.Config) error {
	embedded, err := os.Stat(embeddedPath(cfg))
	if !cfg.Redis.On() && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: give the server's settings with --config", embeddedPath(cfg))
	}
	if b.File == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup is not text: name a file, or redirect the output")
		}
		return nil
	}
	switch info, err := os.Lstat(b.File); {
	case err != nil:
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file: name another, or use -", b.File)
	case os.SameFile(info, embedded):
		return fmt.Errorf("%s is the embedded store itself: name another file", b.File)
	case !b.Force:
		return fmt.Errorf("%s exists: name another file, or replace it with --force", b.File)
	}
	return nil
}

type restoreCommand struct {
	settingsFlag
	File  string `arg:"" help:"A file from nod backup, or - for standard input."`
	Force bool   `help:"Delete what the store holds now."`
}

func (r *restoreCommand) Run(parts Parts) error {
	cfg, err := r.load(parts)
	if err != nil {
		return err
	}
	file := os.Stdin
	if r.File != "-" {
		if file, err = os.Open(r.File); err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
	}
	from, err := rewindable(file)
	if err != nil {
		return fmt.Errorf("read the backup: %w", err)
	}
	return parts.withStore(cfg, func(ctx context.Context, state store.Store) error {
		summary, err := backup.Restore(ctx, from, state, r.Force)
		if err == nil {
			fmt.Fprintf(os.Stderr,
				"Restored %d keys into %s, as of %s. Check grants in chat, in case you have ended one since.\n",
				summary.Keys, storeName(cfg), summary.MadeAt.Format(time.RFC3339))
		}
		return err
	})
}

// rewindable keeps a pipe in memory, since a backup is read twice.
func rewindable(file *os.File) (io.ReadSeeker, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, nil
	}
	data, err := io.ReadAll(file)
	return bytes.NewReader(data), err
}

func (p Parts) withStore(cfg config.Config, use func(context.Context, store.Store) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	state, err := p.OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, state), state.Close())
}

func embeddedPath(cfg config.Config) string {
	return datadir.Dir(cfg.DataDir).Path(datadir.Store)
}

func storeName(cfg config.Config) string {
	if cfg.Redis.On() {
		return "Redis"
	}
	return embeddedPath(cfg)
}
