package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"nod/internal/cli/demo"
	"nod/store"
	"nod/store/bolt"
	"nod/surfaces"
	"nod/surfaces/console"
)

type demoCommand struct{}

func (*demoCommand) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return demo.Run(ctx, demo.Options{
		In:        os.Stdin,
		OpenStore: func(path string) (store.Store, error) { return bolt.Open(path) },
		Terminal: func(in io.Reader) (surfaces.Surface, io.Writer) {
			terminal := console.New(console.Options{In: in})
			return terminal, terminal.Writer(os.Stdout)
		},
	})
}
