package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func onEmbedded(w *world) {
	w.redis, w.data = nil, w.t.TempDir()
	w.env["NOD_DATA_DIR"] = w.data
	delete(w.env, "REDIS_URL")
}

func TestBackupMovesStateBetweenStores(t *testing.T) {
	t.Parallel()
	for name, stores := range map[string][2]option{"to Redis": {onEmbedded, onRedis}, "from Redis": {onRedis, onEmbedded}} {
		t.Run(name, func(t *testing.T) {
			a := prepareToKeep(t, stores[0])
			k := a.leaveState()
			contains(t, a.ops("backup", "nod.backup").exits(0).output(), "Backed up")
			info, err := os.Stat(filepath.Join(a.folder, "nod.backup"))
			must(t, err)
			equal(t, "the backup's mode", info.Mode(), 0o600)

			stores[1](a.world)
			contains(t, a.ops("restore", "nod.backup").exits(0).output(), "Restored")
			a.findsState(k, true)
		})
	}
}

func TestRestoreNeverReleasesACallAgain(t *testing.T) {
	w := start(t, onRedis)
	s := w.open("tidy", "Tidy up")
	c := s.deleteFile("report.txt")
	w.chat.click(owner, c.asks("path: report.txt"), "Allow once")
	backup := w.ops("backup", "-").exits(0).stdout.String() // Redis is backed up while nod runs.
	c.runs("owner")
	w.open("later", "Hello")

	restore := func(args ...string) *process {
		p := command(t, w.folder, w.env, binary, append([]string{"restore", "-"}, args...)...)
		p.cmd.Stdin = strings.NewReader(backup)
		return p.start()
	}
	contains(t, restore("--force").exits(1).output(), "nod is running on this store")
	w.stop()
	contains(t, restore().exits(1).output(), "not empty")
	restore("--force").exits(0)

	w.serve()
	c.with("claim", "another attempt").isRefused("expired")
	lacks(t, w.request("GET", "/v1/sessions", nil).body, "later")
}

func TestBadBackupsAndRestoresChangeNothing(t *testing.T) {
	w := prepare(t)
	contains(t, w.ops("backup", "nod.backup").exits(1).output(), "there is no store at")
	w.serve()
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	c.asks("path: report.txt")
	contains(t, w.ops("restore", "--force", os.DevNull).exits(1).output(), "is locked")
	w.stop()
	w.ops("backup", "nod.backup").exits(0)
	whole := opsRead(t, filepath.Join(w.folder, "nod.backup"))

	contains(t, w.ops("backup", "nod.backup").exits(1).output(), "exists")
	contains(t, w.ops("backup", "--force", filepath.Join(w.data, "nod.db")).exits(1).output(), "the embedded store itself")
	contains(t, w.ops("backup", "--force", ".").exits(1).output(), "not a plain file")
	contains(t, w.ops("restore", "--force", "missing").exits(1).output(), "no such file")
	flipped := []byte(whole)
	flipped[len(flipped)-6] ^= 1
	for content, cause := range map[string]string{
		"": "not a file that nod backup wrote", "mode: ask\n": "not a file that nod backup wrote",
		whole[:len(whole)-4]: "damaged or cut short", string(flipped): "damaged or cut short",
	} {
		contains(t, w.ops("restore", "--force", writeFile(t, w.folder, "bad", content)).exits(1).output(), cause, "the store is unchanged")
	}

	w.serve()
	c.runsOnceAllowed("path: report.txt")
}
