package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"nod/internal/cli/report"
	"nod/internal/cli/serve"
	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
)

// server checks the server that uses the settings' data folder, and reports whether there is one.
func (d *doctor) server(ctx context.Context) (running bool) {
	c := client.NewAdmin(config.Client{DataDir: d.cfg.DataDir, Token: d.cfg.APIToken})
	defer c.Close()
	status, err := c.Status(ctx)
	switch _, unannounced := datadir.Dir(d.cfg.DataDir).Read(datadir.Address); {
	case err == nil:
		d.tell("server", fmt.Sprintf("running, in mode %s. Its judge: %s", status.Mode, report.Judge(status.Judge)), nil, nil)
		return true
	case unannounced == nil && !errors.Is(err, syscall.ECONNREFUSED): // A server that was killed leaves its address.
		d.tell("server", "", nil,
			fmt.Errorf("it gave no status (%w): see its log, or restart it if its settings have changed", err))
		return true
	}
	listener, _, err := serve.Listen(ctx, d.cfg.Listen)
	if err == nil {
		err = listener.Close()
	}
	d.tell("server", "not running, and its address is free; nod serve starts it", nil, err)
	return false
}

// durable is a store that can tell whether it keeps what it is given.
type durable interface {
	Check(context.Context) (notes []string, err error)
}

func (d *doctor) store(ctx context.Context, running bool) {
	summary, embedded := serve.DescribeStore(d.cfg), !d.cfg.Redis.On()
	if err := canCreateIn(d.cfg.DataDir); err != nil {
		d.tell("store", "", nil,
			fmt.Errorf("the data folder cannot be written (%w): change its owner or mode, or set data_dir", err))
		return
	}
	switch _, err := os.Stat(datadir.Dir(d.cfg.DataDir).Path(datadir.Store)); {
	case embedded && running:
		d.tell("store", summary+", which the server holds", nil, nil)
		return
	case embedded && errors.Is(err, fs.ErrNotExist):
		d.tell("store", summary+", which the first start creates", nil, nil)
		return
	}
	state, err := d.OpenStore(ctx, d.cfg)
	if err != nil {
		d.tell("store", "", nil, err)
		return
	}
	var notes []string
	if checked, ok := state.(durable); ok {
		notes, err = checked.Check(ctx)
	}
	d.tell("store", summary, notes, errors.Join(err, state.Close()))
}

// canCreateIn looks at a folder or, if there is none yet, at the nearest one above it.
func canCreateIn(folder string) error {
	const writeAndEnter = 0o3
	err := syscall.Access(folder+"/.", writeAndEnter)
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		return canCreateIn(parent)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return nil
}
