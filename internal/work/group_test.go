package work

import (
	"context"
	"log/slog"
	"strings"
	"testing"
)

func TestAPanicEndsOnlyItsTask(t *testing.T) {
	var log strings.Builder
	g := NewGroup(slog.New(slog.NewTextHandler(&log, nil)))
	g.Go(func(context.Context) { panic("rm secret.txt") })
	g.Stop()
	if got := log.String(); g.Busy() || !strings.Contains(got, "group_test.go") || strings.Contains(got, "secret.txt") {
		t.Errorf("busy: %v, logged %s", g.Busy(), got)
	}
}
