package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

func TestOnlyNodsOwnFolderIsMadePrivate(t *testing.T) {
	shared := t.TempDir()
	own := filepath.Join(shared, "nod")
	must(t, os.Mkdir(own, 0o700))
	for path, want := range map[string]fs.FileMode{shared: 0o755, own: 0o700} {
		must(t, os.Chmod(path, 0o755))
		must(t, Dir(path).Create())
		wantMode(t, path, want)
	}
}

func TestReplicasAndRestartsShareOnePrivateToken(t *testing.T) {
	d := Dir(t.TempDir())
	tokens := make([]string, 8)
	var replicas sync.WaitGroup
	for i := range tokens {
		replicas.Go(func() { tokens[i], _ = d.Token(HostToken) })
	}
	replicas.Wait()
	wantMode(t, d.Path(HostToken), 0o600)

	must(t, os.Chmod(d.Path(HostToken), 0o644))
	later, err := d.Token(HostToken)
	must(t, err)
	wantMode(t, d.Path(HostToken), 0o600)
	for _, token := range tokens {
		if token != later || len(token) < 26 {
			t.Errorf("got %q and %q", token, later)
		}
	}
}

func TestAServerRetractsOnlyItsOwnAddress(t *testing.T) {
	d := Dir(t.TempDir())
	first, err := d.Announce("http://127.0.0.1:1")
	must(t, err)
	second, err := d.Announce("http://127.0.0.1:2")
	must(t, err)
	must(t, first())
	if got, _ := d.Read(Address); got != "http://127.0.0.1:2" {
		t.Errorf("the address is %q", got)
	}
	must(t, second())
	if _, err := d.Read(Address); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the address is still there: %v", err)
	}
}
