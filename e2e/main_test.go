// Package e2e tests the built nod binary from outside: through its HTTP API, a chat platform, a
// terminal and `nod run`. Each test has a process, a home and a store of its own, unless its
// stories share them.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/testbuild"
)

// patience bounds every wait. Only a test that fails uses it up.
const patience = time.Minute

var binary string

func TestMain(m *testing.M) {
	// The tests mostly wait, so more run at once than there are cores. A -parallel flag still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(min(3*runtime.GOMAXPROCS(0), 16)))
	if signal.Ignored(os.Interrupt) {
		// A background job ignores interrupts, and its children would inherit that.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "nod-e2e-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if binary, err = testbuild.Nod(dir, testbuild.Racing()); err != nil {
		return err
	}
	m.Run()
	return nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}
