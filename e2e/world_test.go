package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"nod/internal/testkit/fakejudge"
	"nod/internal/testkit/testbuild"
	"nod/internal/testkit/testredis"
)

// world is one nod and everything around it.
type world struct {
	t      *testing.T
	home   string
	data   string
	folder string            // Where nod is started.
	env    map[string]string // nod's whole environment.

	chat   chat   // The owner's home chat.
	suffix string // Of the ids that open gives sessions, in a nod that several stories share.
	judge  *fakejudge.Server
	redis  *testredis.Server // Nil for the embedded store.

	nod   *process
	url   string
	token string // Of scope admin.
}

// option changes a world before nod starts.
type option func(*world)

var judgeKey = "judge-" + strings.Repeat("k3Y", 8)

// start runs nod with one owner, on Telegram and the embedded store, judged by goodModel over the
// openai protocol. It makes the test parallel.
func start(t *testing.T, options ...option) *world {
	t.Helper()
	w := prepare(t, options...)
	w.serve()
	return w
}

// prepare is start without starting nod.
func prepare(t *testing.T, options ...option) *world {
	t.Helper()
	w := emptyWorld(t)
	w.judge = fakejudge.New(t)
	w.judge.Answer(goodModel)
	w.data = t.TempDir()
	w.env["NOD_DATA_DIR"] = w.data
	w.env["NOD_JUDGE_KIND"], w.env["NOD_JUDGE_URL"] = "openai", w.judge.OpenAIURL()
	w.env["NOD_JUDGE_MODEL"], w.env["NOD_JUDGE_API_KEY"] = fakejudge.Model, judgeKey
	w.env["NOD_JUDGE_TIMEOUT"] = patience.String()
	on("telegram")(w)
	for _, apply := range options {
		apply(w)
	}
	return w
}

// emptyWorld has an empty home, and no setting but the port.
func emptyWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	must(t, testbuild.TouchSources())
	w := &world{t: t, home: t.TempDir(), folder: t.TempDir()}
	w.data = filepath.Join(w.home, ".local", "state", "nod")
	if runtime.GOOS == "darwin" {
		w.data = filepath.Join(w.home, "Library", "Application Support", "nod")
	}
	w.env = map[string]string{"HOME": w.home, "NOD_LISTEN": "127.0.0.1:0"}
	return w
}

// everywhere tells one story on each store. The two also differ in the judge's protocol.
func everywhere(t *testing.T, tell story, options ...option) {
	onEachStore(t, func(t *testing.T, store option) { tell(t, start(t, append([]option{store}, options...)...)) })
}

func onEachStore(t *testing.T, run func(t *testing.T, store option)) {
	t.Parallel()
	t.Run("embedded,openai", func(t *testing.T) { run(t, func(*world) {}) })
	t.Run("redis,decisions", func(t *testing.T) { run(t, func(w *world) { onRedis(w); decisionsJudge(w) }) })
}

func onRedis(w *world) {
	w.redis = testredis.Start(w.t)
	w.env["REDIS_URL"] = w.redis.URL()
}

func decisionsJudge(w *world) {
	w.env["NOD_JUDGE_KIND"], w.env["NOD_JUDGE_URL"] = "decisions", w.judge.DecisionsURL()
}

func noOwner(w *world) { delete(w.env, "NOD_OWNERS") }

func setting(variable, value string) option {
	return func(w *world) { w.env[variable] = value }
}

// settingsFile writes the user's nod.yaml.
func settingsFile(lines ...string) option {
	return func(w *world) {
		must(w.t, os.MkdirAll(w.usersFile(""), 0o700))
		writeFile(w.t, w.usersFile(""), "nod.yaml", strings.Join(lines, "\n")+"\n")
	}
}

func (w *world) serveCommand() *process {
	return command(w.t, w.folder, w.env, binary, "serve")
}

func (w *world) serve() {
	w.t.Helper()
	w.launch(w.serveCommand())
}

// launch starts a server, and waits until it says where it listens.
func (w *world) launch(p *process) {
	w.t.Helper()
	_ = os.Remove(filepath.Join(w.data, "address")) // A killed server leaves its own behind.
	w.nod = p.start()
	p.waitUntil("nod's address", func() bool {
		w.url = w.dataFile("address")
		return w.url != ""
	})
	w.token = w.dataFile("admin.token")
}

func (w *world) dataFile(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.data, name))
	if !errors.Is(err, fs.ErrNotExist) {
		must(w.t, err)
	}
	return strings.TrimSpace(string(data))
}

// stop ends nod as a service manager would.
func (w *world) stop() {
	w.t.Helper()
	w.nod.signal(syscall.SIGTERM)
	w.nod.exits(0)
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func exists(t *testing.T, path string) bool {
	t.Helper()
	_, err := os.Lstat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	return err == nil
}
