package install

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"nod/internal/lazy"
)

const versionTimeout = 10 * time.Second

var versionNumber = lazy.Regexp(`\d+\.\d+\.\d+`)

// versionNotes asks the agent on the PATH for its version. It says nothing if there is no such agent.
func (s *Setup) versionNotes(ctx context.Context, a agent) []string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	for _, folder := range filepath.SplitList(s.getenv("PATH")) {
		program, err := exec.LookPath(filepath.Join(folder, a.Program))
		if err != nil || !filepath.IsAbs(folder) {
			continue
		}
		command := exec.CommandContext(ctx, program, "--version")
		command.Dir, command.WaitDelay = "/", time.Second
		command.Env = []string{"PATH=" + s.getenv("PATH"), "HOME=" + s.getenv("HOME")}
		output, _ := command.Output() // A failure shows as no version.
		switch version := versionNumber().FindString(string(output)); {
		case version == "":
			return []string{fmt.Sprintf("%s --version gave none. The hook was tested with %s", program, a.Tested)}
		case slices.Compare(numbers(version), numbers(a.Tested)) > 0:
			return []string{fmt.Sprintf(
				"%s %s is newer than %s, which the hook was tested with: a tool that it has added is judged, and may get cards",
				a.Title, version, a.Tested)}
		}
		return nil
	}
	return nil
}

func numbers(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]) // It has that form.
	return n
}
