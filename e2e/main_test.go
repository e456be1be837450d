// Package e2e tests the built nod binary from outside: through its HTTP API, a chat platform, a
// terminal and `nod run`. Each test has a process, a home and a store of its own, unless its
// stories share them.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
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
	binary = filepath.Join(dir, "nod")
	build := exec.Command("go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(racing()), "-o", binary, "../cmd/nod")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build nod: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// touchSources ties this package's cached result to the binary's sources, which it does not
// import. `go test` notes what a running test opens, but not what TestMain or a child opens.
var touchSources = sync.OnceValue(func() error {
	const format = `{{if and .Module .Module.Main}}{{println .Dir}}{{println .Module.GoMod}}` +
		`{{range .EmbedFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}`
	out, err := exec.Command("go", "list", "-buildvcs=false", "-deps", "-f", format, "../cmd/nod").Output()
	if err != nil {
		return fmt.Errorf("list nod's sources: %w", err)
	}
	for _, path := range strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }) {
		file, err := os.Open(path) // For a folder, the cache notes every file in it.
		if err != nil {
			return err
		}
		_ = file.Close()
	}
	return nil
})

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
