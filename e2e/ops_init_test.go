package e2e

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"nod/internal/testkit/fakejudge"
	"nod/internal/testkit/testchat"
)

const pairingCode = `in a direct chat: (\w{10})`

// ops starts a command of nod's with the server's environment.
func (w *world) ops(args ...string) *process {
	w.t.Helper()
	return command(w.t, w.folder, w.env, binary, args...).start()
}

func (w *world) usersFile(name string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(w.home, "Library", "Application Support", "nod", name)
	}
	return filepath.Join(w.home, ".config", "nod", name)
}

func opsRead(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// unconfigured starts a platform that nod's environment says nothing of, and returns its API's URL.
func (w *world) unconfigured(name string) (apiURL string) {
	p := testchat.Start(w.t, name)
	w.useChat(chat{platform: p}.direct(owner))
	return p.Env()["NOD_"+strings.ToUpper(name)+"_API_URL"]
}

func (w *world) initInTerminal(args ...string) terminal {
	w.t.Helper()
	keyboard, tty, err := pty.Open()
	must(w.t, err)
	w.t.Cleanup(func() { _ = keyboard.Close() })
	must(w.t, pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 200}))
	p := command(w.t, w.folder, w.env, binary, append([]string{"init"}, args...)...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, tty, tty
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	go func() { _, _ = io.Copy(&p.stdout, keyboard) }() // It ends with an error when nod does.
	w.nod = p.start()
	must(w.t, tty.Close())
	return terminal{p, keyboard}
}

// answers waits until a question has been asked this many times.
func (t terminal) answers(question string, times int, answer string) {
	t.t.Helper()
	t.waitUntil(question, func() bool { return strings.Count(t.output(), question) >= times })
	t.types(answer)
}

// gatesACommand starts the server in a project with a .env of its own, and has a card allowed.
func (w *world) gatesACommand() {
	w.t.Helper()
	w.folder = w.t.TempDir()
	writeFile(w.t, w.folder, ".env", "DATABASE_URL=postgres://127.0.0.1/shop\n")
	file := writeFile(w.t, w.folder, "hello.txt", "")
	w.serve()
	run := w.run(w.folder, "rm", "hello.txt")
	w.allow("rm hello.txt")
	run.exits(0)
	equal(w.t, "whether the file is left", exists(w.t, file), false)
	lacks(w.t, w.nod.output(), "pairing code")
}

func TestInitInATerminalLeadsToAFirstCard(t *testing.T) {
	w := emptyWorld(t)
	w.judge = fakejudge.New(t)
	term := w.initInTerminal("--api-url", w.unconfigured("telegram"))
	token, wrong := w.chat.platform.Tokens()[0], "4242:"+strings.Repeat("wrong", 6)

	term.answers("Where should cards go?", 1, "te") // It could be the terminal too.
	term.answers("Where should cards go?", 2, "Tel")
	term.answers("Bot token (", 1, wrong)
	term.prints("get the current one from BotFather")
	term.answers("Bot token (", 2, ` "`+token+`" `)
	code := term.finds(pairingCode)
	w.chat.direct(stranger).say(stranger, "AAAAAAAAAA")
	w.chat.thread().say(stranger, code)
	w.chat.room.Send(0, code, testchat.Forwarded)
	w.message("send me the code")
	lacks(t, term.output(), "Paired")
	w.chat.send(owner, "/start "+code)
	w.message("Paired")

	w.judge.Down()
	for try := 1; try <= 2; try++ {
		term.answers("Which judge?", try, "hosted")
		term.answers("Base URL", try, w.judge.OpenAIURL())
		term.answers("Model:", try, fakejudge.Model)
		term.answers("API key (", try, judgeKey)
		term.prints("gave no verdict")
		w.judge.Up()
	}
	term.exits(0).prints("nod serve")
	lacks(t, term.output(), token, wrong, judgeKey)

	yaml := opsRead(t, w.usersFile("nod.yaml"))
	contains(t, yaml, w.chat.account(owner), fakejudge.Model, "# ")
	lacks(t, yaml, token, judgeKey)
	equal(t, ".env", opsRead(t, w.usersFile(".env")), "TELEGRAM_BOT_TOKEN="+token+"\nNOD_JUDGE_API_KEY="+judgeKey+"\n")
	info, err := os.Stat(w.usersFile(".env"))
	must(t, err)
	equal(t, "the mode of .env", info.Mode().Perm(), 0o600)
	w.ops("doctor").exits(0)
	w.gatesACommand()
	equal(t, "answers to the code", w.count("Paired"), 1)
}

func TestInitWithFlagsAlonePairsOnEachPlatform(t *testing.T) {
	t.Parallel()
	for _, name := range testchat.Names {
		t.Run(name, func(t *testing.T) {
			w := emptyWorld(t)
			args := []string{"init", "--platform", name, "--api-url", w.unconfigured(name)}
			env := w.chat.platform.Env()
			args = append(args, "--token", env[strings.ToUpper(name)+"_BOT_TOKEN"], "--app-token", env["SLACK_APP_TOKEN"])
			p := w.ops(args...)
			w.chat.send(owner, strings.ToLower(p.finds(pairingCode)))
			lacks(t, p.exits(0).output(), w.chat.platform.Tokens()...)
			contains(t, opsRead(t, w.usersFile("nod.yaml")), w.chat.account(owner))
			w.gatesACommand()

			contains(t, w.ops(append(args, "--force")...).exits(1).output(), "nod is running", "Nothing was written")
		})
	}
}

func TestInitReplacesNothingUnlessTold(t *testing.T) {
	w := emptyWorld(t)
	w.unconfigured("telegram")
	maps.Copy(w.env, w.chat.platform.Env())
	const rules, dotenv = "rules: [{tool: x, action: deny}]\n", "# mine\r\nexport TELEGRAM_BOT_TOKEN=1:old\r\nOTHER='a b'\r\n"
	yamlPath, dotenvPath := writeFile(t, w.folder, "nod.yaml", rules), writeFile(t, w.folder, ".env", dotenv)
	must(t, os.Chmod(dotenvPath, 0o644))
	args := []string{"--config", ".", "--platform", "telegram", "--owner", "1001"}
	flags := append([]string{"init"}, args...)

	contains(t, w.ops(flags...).exits(1).output(), "nod.yaml already exists", "--force")
	term := w.initInTerminal(args...)
	term.answers("Replace it?", 1, "")
	term.exits(1)
	equal(t, "nod.yaml", opsRead(t, yamlPath), rules)
	must(t, os.Remove(yamlPath))
	contains(t, w.ops(flags...).exits(1).output(), "has another TELEGRAM_BOT_TOKEN")
	equal(t, ".env", opsRead(t, dotenvPath), dotenv)

	writeFile(t, w.folder, "nod.yaml", rules)
	kept := w.ops(append(flags, "--force")...).exits(0).finds(`earlier settings are in (.*\.old)`)
	equal(t, "the copy", opsRead(t, kept), rules)
	equal(t, ".env", opsRead(t, dotenvPath), strings.Replace(dotenv, "1:old", w.env["TELEGRAM_BOT_TOKEN"], 1))
	info, err := os.Stat(dotenvPath)
	must(t, err)
	equal(t, "the mode of .env", info.Mode().Perm(), 0o600)
}

func TestInitWritesNothingWhenItFails(t *testing.T) {
	w := emptyWorld(t)
	base := []string{"init", "--platform", "telegram", "--api-url", w.unconfigured("telegram")}
	token := w.chat.platform.Tokens()[0]
	for cause, args := range map[string][]string{
		"set TELEGRAM_BOT_TOKEN": nil,
		"rejected by Telegram":   {"--token", token + "x"},
		"numeric id":             {"--token", token, "--owner", "@me"},
		"nobody sent the code":   {"--token", token, "--pair-timeout", "10ms"},
		"need --judge":           {"--token", token, "--judge-model", "m"},
	} {
		out := w.ops(append(base, args...)...).exits(1).output()
		contains(t, out, cause, "Nothing was written")
		lacks(t, out, token)
	}
	contains(t, w.ops("init").exits(1).output(), "pass --platform")
	term := w.initInTerminal(base[1:]...)
	term.prints("Bot token (")
	term.presses("\x03")
	term.exits(1).prints("Nothing was written")
	equal(t, "whether there is a config folder", exists(t, w.usersFile("")), false)

	w.ops("init", "--platform", "terminal").exits(0)
	w.serveInTerminal().prints("nod.yaml")
}
