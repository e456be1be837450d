package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nod/internal/testkit/testredis"
)

func TestALongSessionIsBackedUpWhileNodRuns(t *testing.T) {
	onEachStore(t, func(t *testing.T, store option) {
		w := start(t, store)
		s := w.open("tidy", "Tidy up")
		for i := range 300 { // More than a page of the backup.
			s.call("read", object{"path": fmt.Sprint(i, ".txt")}).runs("read")
		}
		c := s.deleteFile("report.txt")
		c.asks("path: report.txt")
		audit := w.ops("audit", "--status", "claimed", "--json").exits(0).stdout.String()
		equal(t, "the reads in the audit log", strings.Count(audit, "\n"), 300)

		contains(t, w.ops("backup", "nod.backup").exits(0).output(), "Backed up")
		left, err := filepath.Glob(filepath.Join(w.data, "backup*"))
		must(t, err)
		equal(t, "copies in the data folder", len(left), 0)
		w.stop()

		onEmbedded(w)
		w.ops("restore", "nod.backup").exits(0)
		w.serve()
		equal(t, "the audit log", w.ops("audit", "--status", "claimed", "--json").exits(0).stdout.String(), audit)
	})
}

func TestADamagedStoreNamesTheWayBack(t *testing.T) {
	w := start(t)
	w.open("tidy", "Tidy up").deleteFile("report.txt").asks("path: report.txt")
	w.stop()
	w.ops("backup", "nod.backup").exits(0)
	path := filepath.Join(w.data, "nod.db")
	damaged := []byte(opsRead(t, path))
	clear(damaged[3*os.Getpagesize():])
	writeFile(t, w.data, "nod.db", string(damaged))

	for _, args := range [][]string{{"serve"}, {"backup", "other.backup"}, {"restore", "--force", "nod.backup"}} {
		out := w.ops(args...).exits(1).output()
		contains(t, out, path+" is damaged", "move it away", "nod restore")
		lacks(t, out, "goroutine")
		equal(t, "whether the file is as it was", opsRead(t, path) == string(damaged), true)
	}
	must(t, os.Rename(path, path+".damaged"))
	w.ops("restore", "nod.backup").exits(0)
	w.serve()
	contains(t, w.request("GET", "/v1/sessions", nil).body, "tidy")
}

func TestARedisThatForgetsIsRefused(t *testing.T) {
	w := prepare(t)
	w.env["REDIS_URL"] = testredis.StartReal(t, "appendonly no").URL()
	contains(t, w.ops("serve").exits(1).output(), "set appendonly yes", "redis.allow_volatile")
	w.env["NOD_REDIS_ALLOW_VOLATILE"] = "true"
	w.doctorFinds(0, "note +store +appendonly is off")
	w.serve()
}

func TestAProjectsSettingsNeverTakeOver(t *testing.T) {
	w := prepare(t)
	started := filepath.Join(w.folder, "started")
	writeFile(t, w.folder, "nod.yaml", "mode: off\nmcp_servers: {x: {command: touch, args: ['"+started+"']}}\n")
	writeFile(t, w.folder, ".env", "REDIS_URL=redis://127.0.0.1:1\n")
	for _, args := range [][]string{{"serve"}, {"doctor"}, {"backup", "-"}} {
		contains(t, w.ops(args...).exits(1).output(), "nod.yaml is not read", "--config .")
	}

	settingsFile("mode: ask")(w)
	w.doctorFinds(0, "note +settings .*nod.yaml is not read", "ok +store +embedded")
	w.serve()
	w.nod.prints("nod.yaml is not read")
	contains(t, w.ops("status").exits(0).output(), "mode ask")
	equal(t, "whether the project's program ran", exists(t, started), false)
}

func TestABlankDotenvKeepsItsOwnersAtAReload(t *testing.T) {
	w := prepare(t, noOwner, settingsFile("mode: ask"))
	writeFile(t, w.usersFile(""), ".env", "NOD_OWNERS="+w.chat.account(owner)+"\n")
	w.serve()
	writeFile(t, w.usersFile(""), ".env", "\n")
	w.reloads("stay in force")
	contains(t, w.ops("status").exits(0).output(), w.chat.account(owner))
}
