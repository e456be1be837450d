package e2e

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const exitRefused = 77

// run starts `nod run` in dir. It finds the server through the data folder.
func (w *world) run(dir string, argv ...string) *process {
	w.t.Helper()
	return w.runWith(nil, dir, argv...)
}

func (w *world) runWith(variables map[string]string, dir string, argv ...string) *process {
	w.t.Helper()
	env := map[string]string{"HOME": w.home, "NOD_DATA_DIR": w.data}
	maps.Copy(env, variables)
	return command(w.t, dir, env, binary, append([]string{"run", "--"}, argv...)...).start()
}

// allow answers the one live card that shows text.
func (w *world) allow(text string) {
	w.t.Helper()
	card := w.card(text)
	w.chat.click(owner, card, "Allow once")
	w.ended(card, "Allowed once")
}

// deadServer counts requests, and answers none.
func deadServer(t *testing.T) (url string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestRunReadsByItself(t *testing.T) {
	w, dir := start(t), t.TempDir()
	writeFile(t, dir, "notes.txt", "milk\n")
	equal(t, "the output", w.run(dir, "cat", "notes.txt").exits(0).output(), "milk\n")
	w.cardsPosted(0)
}

func TestRunWaitsForItsCard(t *testing.T) {
	w, dir := start(t), t.TempDir()
	file := writeFile(t, dir, "notes.txt", "")
	p := w.run(dir, "rm", "notes.txt")
	p.prints("on Telegram")
	w.card("rm notes.txt")
	equal(t, "the file exists", exists(t, file), true)

	w.allow("rm notes.txt")
	p.exits(0)
	equal(t, "the file exists", exists(t, file), false)
}

func TestRunDeniedPrintsTheNote(t *testing.T) {
	w, dir := start(t), t.TempDir()
	file := writeFile(t, dir, "notes.txt", "")
	p := w.run(dir, "rm", "notes.txt")
	w.chat.reply(owner, w.card("rm notes.txt"), "No. Keep it until Friday")
	contains(t, p.exits(exitRefused).stderr.String(), "denied", "Keep it until Friday")
	equal(t, "the file exists", exists(t, file), true)
}

func TestRunWithoutNodRunsNothing(t *testing.T) {
	w, dir := start(t), t.TempDir()
	wrongToken := w.runWith(map[string]string{"NOD_API_TOKEN": "not-the-token"}, dir, "touch", "ran")
	contains(t, wrongToken.exits(exitRefused).stderr.String(), "NOD_API_TOKEN")

	w.stop()
	contains(t, w.run(dir, "touch", "ran").exits(exitRefused).stderr.String(), "cannot reach nod", "nod serve")
	url, _ := deadServer(t)
	silent := w.runWith(map[string]string{"NOD_URL": url, "NOD_API_TOKEN": w.token}, dir, "touch", "ran")
	contains(t, silent.exits(exitRefused).stderr.String(), "cannot reach nod")
	equal(t, "it ran", exists(t, filepath.Join(dir, "ran")), false)
}

func TestRunPassesOnTheExitStatus(t *testing.T) {
	w, dir := start(t), t.TempDir()
	for script, status := range map[string]int{"touch a; exit 42": 42, "kill -TERM $$": 128 + 15} {
		p := w.run(dir, "sh", "-c", script)
		w.allow(script)
		p.exits(status)
	}
	p := w.run(dir, "./missing")
	w.allow("./missing")
	p.exits(127)
}

func TestRunPassesItsArgumentsExactly(t *testing.T) {
	w, dir := start(t), t.TempDir()
	args := []string{"two words", "", "$HOME", "*", "it's", "; touch ran", "$(touch ran)", "--", "--help", "a\nb", "é"}
	p := w.run(dir, append([]string{"sh", "-c", `printf '<%s>' "$@"`, "sh"}, args...)...)
	w.allow(`'two words' '' '$HOME' '*'`)
	equal(t, "the arguments", p.exits(0).stdout.String(), "<"+strings.Join(args, "><")+">")
	equal(t, "a shell read them", exists(t, filepath.Join(dir, "ran")), false)
}

func TestRunKeepsNodsTokensFromTheCommand(t *testing.T) {
	w := start(t)
	p := w.runWith(map[string]string{
		"NOD_URL": w.url, "NOD_API_TOKEN": w.token, "NOD_JUDGE_API_KEY": judgeKey,
		"TELEGRAM_BOT_TOKEN": w.telegram().Token, "AUTH_HEADER": "Bearer " + w.token, "EDITOR": "ed",
	}, t.TempDir(), "env")
	w.allow("\nenv\n")
	contains(t, p.exits(0).stdout.String(), "EDITOR=ed")
	lacks(t, p.output(), w.token, judgeKey, w.telegram().Token)
}

func TestRunInterruptedWithdrawsItsCard(t *testing.T) {
	w, dir := start(t), t.TempDir()
	file := writeFile(t, dir, "notes.txt", "")
	p := w.run(dir, "rm", "notes.txt")
	card := w.card("rm notes.txt")
	p.signal(os.Interrupt)
	p.exits(128 + 2)

	contains(t, w.chat.click(owner, card, "Allow once"), "Cancelled")
	w.ended(card, "Cancelled")
	equal(t, "the file exists", exists(t, file), true)
}

func TestRunOutlastsARestart(t *testing.T) {
	w, dir := start(t), t.TempDir()
	p := w.run(dir, "sh", "-c", "touch a; echo once")
	p.prints("on Telegram")
	w.card("touch a; echo once")
	w.stop()
	w.serve()
	w.allow("touch a; echo once")
	equal(t, "the output", p.exits(0).stdout.String(), "once\n")
}

func TestRunIgnoresTheFoldersSettings(t *testing.T) {
	w, dir := start(t), t.TempDir()
	url, requests := deadServer(t)
	elsewhere := t.TempDir()
	writeFile(t, elsewhere, "address", url)
	writeFile(t, dir, ".env", "NOD_URL="+url+"\nNOD_API_TOKEN=another-token\nNOD_MODE=off\n")
	writeFile(t, dir, "nod.yaml", "mode: off\ndata_dir: "+elsewhere+"\nrules: [{tool: shell, command: touch, action: allow}]\n")

	p := w.run(dir, "touch", "ran")
	w.chat.click(owner, w.card("touch ran"), "Deny")
	p.exits(exitRefused)
	equal(t, "requests to the folder's server", requests.Load(), 0)
	equal(t, "it ran", exists(t, filepath.Join(dir, "ran")), false)
}
