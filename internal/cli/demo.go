package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"nod/internal/cli/demo"
	"nod/internal/config"
	"nod/store"
	"nod/surfaces"
)

type demoCommand struct{}

func (*demoCommand) Run(parts Parts) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return demo.Run(ctx, demo.Options{
		In:        os.Stdin,
		OpenStore: func(dir string) (store.Store, error) { return parts.OpenStore(ctx, config.Config{DataDir: dir}) },
		Terminal: func(in io.Reader) (surfaces.Surface, io.Writer) {
			terminal := parts.NewTerminal(in, nil)
			return terminal, terminal.Writer(os.Stdout)
		},
	})
}
