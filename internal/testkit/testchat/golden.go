package testchat

import (
	"os"
	"path/filepath"
	"testing"
)

// Golden reads the golden files in dir of one kind of request, "post" or "edit".
func Golden(t testing.TB, dir, kind string) (bodies [][]byte) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, kind+"-*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no golden %s in %s: %v", kind, dir, err)
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		bodies = append(bodies, body)
	}
	return bodies
}
