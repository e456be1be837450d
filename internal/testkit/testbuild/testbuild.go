// Package testbuild builds the nod binary for tests that drive it from outside.
package testbuild

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const command = "nod/cmd/nod"

// Nod builds the binary into dir and returns its path. Without race it has no cgo, like a release.
func Nod(dir string, race bool) (string, error) {
	binary := filepath.Join(dir, "nod")
	build := exec.Command("go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(race), "-o", binary, command)
	if !race {
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build nod: %w\n%s", err, out)
	}
	return binary, nil
}

// Racing reports whether the running test has the race detector.
func Racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// TouchSources ties a package's cached result to the binary's sources, which it does not import.
// Call it from a test: `go test` notes what a running test opens, but not what TestMain or a child opens.
var TouchSources = sync.OnceValue(func() error {
	const format = `{{if and .Module .Module.Main}}{{println .Dir}}{{println .Module.GoMod}}` +
		`{{range .EmbedFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}`
	out, err := exec.Command("go", "list", "-buildvcs=false", "-deps", "-f", format, command).Output()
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
