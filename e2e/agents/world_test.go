// Package agents tests `nod hook` from outside, with the built binary. Real coding agents and the
// benchmark take part only through run.sh.
package agents

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nod/internal/testkit/fakejudge"
	"nod/internal/testkit/faketelegram"
	"nod/internal/testkit/testbuild"
)

const (
	patience = 5 * time.Minute // Only a test that fails uses it up.
	owner    = 1001
)

var (
	// scratch is where run.sh has put nod and the packages that it installed.
	scratch = os.Getenv("NOD_TEST_SCRATCH")
	binary  = filepath.Join(scratch, "bin", "nod")
)

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	if scratch == "" {
		dir, err := os.MkdirTemp("", "nod-agents-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if binary, err = testbuild.Nod(dir, false); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// world is one user: a home, a project, a nod and a chat with it.
type world struct {
	t                   *testing.T
	home, project, data string
	env                 []string // For nod's clients.
	settings            []string // For the server.
	telegram            *faketelegram.Server
	chat                *faketelegram.Chat
	server              *process
}

func newWorld(t *testing.T) *world {
	if scratch == "" { // run.sh builds nod itself, and gives the tests no Go.
		must(t, testbuild.TouchSources())
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, home: root + "/home", project: root + "/project", data: root + "/data", telegram: faketelegram.New(t)}
	must(t, cmp.Or(os.Mkdir(w.home, 0o700), os.Mkdir(w.project, 0o700)))
	account := fmt.Sprint("telegram:", owner)
	w.chat = w.telegram.Chat(account)
	w.env = []string{"HOME=" + w.home, "NOD_DATA_DIR=" + w.data}
	w.settings = []string{
		"NOD_LISTEN=127.0.0.1:0", "NOD_OWNERS=" + account, "TELEGRAM_BOT_TOKEN=" + w.telegram.Token, "NOD_TELEGRAM_API_URL=" + w.telegram.URL,
	}
	return w
}

func (w *world) withJudge(script fakejudge.Script) *fakejudge.Server {
	judge := fakejudge.New(w.t)
	judge.Answer(script)
	w.settings = append(w.settings, "NOD_JUDGE_KIND=decisions", "NOD_JUDGE_URL="+judge.DecisionsURL(),
		"NOD_JUDGE_MODEL="+fakejudge.Model, "NOD_JUDGE_TIMEOUT="+patience.String())
	return judge
}

// serve starts nod, with these lines as its nod.yaml.
func (w *world) serve(lines ...string) *world {
	w.t.Helper()
	if len(lines) > 0 {
		w.write(w.home+"/nod.yaml", strings.Join(lines, "\n")+"\n")
	}
	cmd := w.command(binary, "serve", "--config", w.home)
	cmd.Dir, cmd.Env = w.home, append(cmd.Env, w.settings...)
	w.server = w.start(cmd)
	w.server.until("nod's address", func() bool { return exists(w.data + "/address") })
	return w
}

func (w *world) stop() {
	w.t.Helper()
	must(w.t, w.server.cmd.Process.Signal(syscall.SIGTERM))
	w.server.wait()
}

func (w *world) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.project, append([]string{}, w.env...), time.Second
	return cmd
}

// write takes a path that is absolute, or in the project.
func (w *world) write(path, text string) string {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.project, path)
	}
	must(w.t, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	return path
}

// openCard returns a card that waits for the owner, if there is one.
func (w *world) openCard() (card faketelegram.Message, ok bool) {
	for _, m := range w.chat.Messages() {
		if _, ok := m.Button("Allow once"); ok {
			return m, true
		}
	}
	return card, false
}

// card waits for the card that p is held up by.
func (w *world) card(p *process) (card faketelegram.Message) {
	w.t.Helper()
	p.until("a card", func() (ok bool) { card, ok = w.openCard(); return ok })
	return card
}

func (w *world) allow(card faketelegram.Message) {
	w.t.Helper()
	w.telegram.Click(owner, card, "Allow once")
	w.ended(card)
}

func (w *world) deny(card faketelegram.Message, note string) {
	w.t.Helper()
	w.replyTo(card, "no, "+note)
	w.ended(card)
}

func (w *world) replyTo(m faketelegram.Message, text string) {
	w.chat.Send(owner, text, faketelegram.ReplyTo(m.ID))
}

// holding matches a message that has all the parts, in its text or on a button.
func holding(parts ...string) func(faketelegram.Message) bool {
	return func(m faketelegram.Message) bool {
		lacks := func(part string) bool { _, ok := m.Button(part); return !ok && !strings.Contains(m.Text, part) }
		return !slices.ContainsFunc(parts, lacks)
	}
}

func (w *world) audit() string {
	w.t.Helper()
	return w.start(w.command(binary, "audit", "--json")).succeeds().stdout.String()
}

func (w *world) ended(card faketelegram.Message) {
	w.t.Helper()
	w.chat.WaitFor("the card's end", func(m faketelegram.Message) bool { return m.ID == card.ID && len(m.Buttons) == 0 })
}

func (w *world) wantCards(want int) {
	w.t.Helper()
	var cards []string
	for _, m := range w.chat.Messages() {
		if approvalCard.MatchString(m.Text) {
			cards = append(cards, m.Text)
		}
	}
	if len(cards) != want {
		w.t.Fatalf("got %d cards, want %d:\n%s", len(cards), want, strings.Join(cards, "\n\n"))
	}
}

// process is a program that runs. Its output can be read once it has ended.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func (w *world) start(cmd *exec.Cmd) *process {
	w.t.Helper()
	p := &process{t: w.t, cmd: cmd, ended: make(chan struct{})}
	if cmd.Stderr = &p.stderr; cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	must(w.t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Its exit status says how it went.
		close(p.ended)
	}()
	w.t.Cleanup(func() { <-p.ended })
	return p
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) wait() (status int) {
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) output() string {
	<-p.ended
	return p.stdout.String() + p.stderr.String()
}

func (p *process) succeeds() *process {
	p.t.Helper()
	if status := p.wait(); status != 0 {
		p.t.Fatalf("%s exited with %d:\n%s", p.cmd, status, p.output())
	}
	return p
}

func (p *process) until(what string, holds func() bool) {
	p.t.Helper()
	for ; !holds(); time.Sleep(10 * time.Millisecond) {
		if !p.running() && !holds() {
			p.t.Fatalf("%s ended before %s:\n%s", p.cmd, what, p.output())
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text[max(0, len(text)-4000):])
		}
	}
}

// approvalCard matches the text of a card about a call, live or ended.
var approvalCard = regexp.MustCompile(`(?s)\nWhy: | · .*(Allowed|allowed here|Denied|not run|at the keyboard,)`)
