package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// reloads rewrites nod.yaml, sends SIGHUP, and waits for one more line of the log with this text.
func (w *world) reloads(logged string, lines ...string) {
	w.t.Helper()
	before := strings.Count(w.nod.output(), logged)
	if lines != nil {
		settingsFile(lines...)(w)
	}
	w.nod.signal(syscall.SIGHUP)
	w.nod.waitUntil(logged, func() bool { return strings.Count(w.nod.output(), logged) > before })
}

func TestSIGHUPReloadsRulesGuidanceAndOwners(t *testing.T) {
	const first, deny = "owners: [telegram:1001]", "rules: [{tool: files.delete_file, action: deny}]"
	w := start(t, noOwner, settingsFile(first))
	s := w.open("s", "Delete a.txt, b.txt, c.txt and d.txt")
	s.deleteFile("a.txt").runs("authorized")

	w.reloads("reloaded", first, deny, "guidance: Ask about reports.")
	lacks(t, w.nod.output(), "restart")
	s.deleteFile("b.txt").isRefused("rule")
	s.call("files.list_files", object{}).runs("routine")
	equal(t, "the guidance", w.lastJudged().Evidence.Guidance, "Ask about reports.")

	w.reloads("stay in force", first, "rules:", "  - {tool: x, action: permit}")
	contains(t, w.nod.output(), "nod.yaml, line 3")
	s.deleteFile("c.txt").isRefused("rule")
	for _, blank := range []string{"", "\n"} {
		writeFile(t, w.usersFile(""), "nod.yaml", blank)
		w.reloads("is empty")
	}
	must(t, os.Remove(w.usersFile("nod.yaml")))
	w.reloads("is gone")
	s.deleteFile("d.txt").isRefused("rule")

	w.reloads("reloaded", "owners: ["+w.chat.account(stranger)+"]", "card.ttl: 1h", "mode: off")
	contains(t, w.nod.output(), `need a restart" settings="mode, card.ttl"`)
	contains(t, w.ops("status").exits(0).output(), "mode auto", "owners    "+w.chat.account(stranger), "rules     0")
	w.stop()
}

func TestNodEndsWithItsTerminal(t *testing.T) {
	w := emptyWorld(t)
	term := w.serveInTerminal()
	w.reloads("reloaded")
	term.types("run rm hello.txt")
	term.allowCode("rm hello.txt")

	must(t, term.keyboard.Close())
	// The test's blocked read keeps the terminal open until nod prints something, as it does on a reload.
	_ = term.cmd.Process.Signal(syscall.SIGHUP)
	term.exits(0)
	equal(t, "the address that is left", w.dataFile("address"), "")
}
