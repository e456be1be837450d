package readme

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	checkout = "../.."
	tag      = "v0.0.1-readme"
)

// publish commits the checkout's files, as they are now, to a new repository and returns its URL.
// Reading them here also ties this package's cached result to them.
func publish(t *testing.T) string {
	for _, program := range []string{"git", "make", "bash"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this folder is no git checkout")
	}
	origin := newUser(t)
	for name := range strings.SplitSeq(output(t, checkout, nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		from, to := filepath.Join(checkout, name), filepath.Join(origin.home, name)
		if info, err := os.Stat(from); err == nil && info.Mode().IsRegular() { // A tracked file may be deleted.
			writeFile(t, to, readFile(t, from))
			must(t, os.Chmod(to, info.Mode()&fs.ModePerm))
		}
	}
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m Publish", "tag " + tag} {
		output(t, origin.home, origin.environ, "git", strings.Fields(args)...)
	}
	output(t, checkout, nil, "go", "list", "-deps", "./cmd/nod") // Fetches modules, which the new users cannot.
	return "file://" + origin.home
}

// user has an empty home, and nothing of the environment in which the test runs.
type user struct {
	t       *testing.T
	home    string
	folder  string // Where a new terminal starts.
	environ []string
	startUp []string // Lines that a new terminal runs first.
}

func newUser(t *testing.T, programs ...string) *user {
	home, bin := t.TempDir(), t.TempDir()
	for _, program := range append(programs, "git") {
		path, err := exec.LookPath(program)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, program)))
	}
	return &user{t: t, home: home, folder: home, environ: []string{
		"HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1",
		"NOD_LISTEN=127.0.0.1:0", // A real nod may have the usual port.
	}}
}

// newDeveloper also has Go and make, and shares this machine's module and build caches.
func newDeveloper(t *testing.T) *user {
	u := newUser(t, "go", "make")
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		u.environ = append(u.environ, name+"="+strings.TrimSpace(output(t, checkout, nil, "go", "env", name)))
	}
	u.environ = append(u.environ, "GOPROXY=off", "GOTOOLCHAIN=local")
	output(t, u.home, u.environ, "go", "telemetry", "off") // Its child process would outlive the home.
	return u
}

func (u *user) clones(url string) {
	output(u.t, u.home, u.environ, "git", "clone", url, "nod")
	u.folder = filepath.Join(u.home, "nod")
}

// output runs a program to its end. With no environ, it has the test's own.
func output(t *testing.T, dir string, environ []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, environ, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, &stderr)
	}
	return string(out)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func wantFile(t *testing.T, path string, want bool) {
	t.Helper()
	if _, err := os.Stat(path); (err == nil) != want {
		t.Fatalf("%s should exist: %t; got %v", path, want, err)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is missing from:\n%s", part, text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
