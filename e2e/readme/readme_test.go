// Package readme types the README's commands into a terminal, as a new user with an empty home
// would. The line above each sh block says which ways of getting nod it belongs to, as in
// <!-- tested: clone install archive -->, or why it is not run: <!-- untested: needs a bot -->.
package readme

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?m)^(.*)\n *```(?:sh|bash|shell)\n((?s:.*?))\n *```$")
	blockMark  = regexp.MustCompile(`^ *<!-- (?:tested:((?: clone| install| archive)+)|untested: .+) -->$`)
)

// commands returns the README's lines for one way of getting nod.
func commands(t *testing.T, way string) (lines []string) {
	t.Helper()
	for _, block := range shellBlock.FindAllStringSubmatch(readFile(t, filepath.Join(checkout, "README.md")), -1) {
		mark := blockMark.FindStringSubmatch(block[1])
		if mark == nil {
			t.Fatalf("put <!-- tested: clone install archive --> (any of the three) or <!-- untested: WHY --> right above:\n%s", block[2])
		}
		if slices.Contains(strings.Fields(mark[1]), way) {
			lines = append(lines, strings.Split(block[2], "\n")...)
		}
	}
	return lines
}

// follow types the lines, and answers the cards that they lead to. When one starts the server,
// the rest go into a second terminal. It fails unless nod gated a command.
func (u *user) follow(lines []string, placeholders ...string) {
	u.t.Helper()
	var server *terminal
	term, gated := u.openTerminal(), false
	for _, line := range lines {
		line = strings.NewReplacer(placeholders...).Replace(strings.TrimSpace(line))
		command, comment, _ := strings.Cut(line, "#")
		switch command = strings.TrimSpace(command); {
		case command == "make test": // This test is part of it, so make only says what it would do.
			contains(u.t, term.runs("make -n test"), "go test")
		case command == "make run" || command == "nod serve":
			server, term = term, u.openTerminal()
			server.types(line)
			server.shows(`nod is listening`)
			if _, read, ok := strings.Cut(comment, "then type: "); ok {
				u.triesInTheServersTerminal(server, read)
				gated = true
			}
		case strings.HasPrefix(command, "nod run -- rm ") && server != nil:
			file := filepath.Join(term.folder(), strings.TrimPrefix(command, "nod run -- rm "))
			term.types(line)
			code := server.card(strings.TrimPrefix(command, "nod run -- "), "Allow once")
			contains(u.t, comment, code)
			wantFile(u.t, file, true)
			server.types(code)
			term.exits(0)
			wantFile(u.t, file, false)

			writeFile(u.t, file, "")
			term.types(line)
			server.types(server.card("rm ", "Deny"))
			term.exits(77)
			wantFile(u.t, file, true)
			gated = true
		case command == "nod version":
			contains(u.t, term.runs(line), "nod "+tag+" ")
		default:
			term.runs(line)
			if strings.HasPrefix(command, "export ") {
				u.startUp = append(u.startUp, line)
			}
		}
	}
	if !gated {
		u.t.Fatalf("these commands never have nod gate one:\n%s", strings.Join(lines, "\n"))
	}
	server.presses("\x03")
	server.shows(prompt)
}

// triesInTheServersTerminal types the README's listing, and then the delete that nod suggests.
func (u *user) triesInTheServersTerminal(server *terminal, listing string) {
	u.t.Helper()
	remove := server.shows(`run (rm \S+) +a delete gets a card`)
	file := filepath.Join(u.folder, strings.TrimPrefix(remove, "rm "))
	writeFile(u.t, file, "")
	server.types(listing)
	server.shows(`Makefile`)

	server.types("run " + remove)
	code := server.card(remove, "Allow once")
	wantFile(u.t, file, true)
	server.types(code)
	server.until("the file to go", func() bool {
		_, err := os.Stat(file)
		return os.IsNotExist(err)
	})
}

func TestReadme(t *testing.T) {
	url := publish(t)
	// One after another: the first fills the build cache for the others.
	t.Run("clone", func(t *testing.T) {
		u := newDeveloper(t)
		u.clones(url)
		u.follow(commands(t, "clone"))
	})

	t.Run("install", func(t *testing.T) {
		u := newDeveloper(t)
		u.follow(commands(t, "install"), " URL", " '"+url+"'")
		for _, shell := range []string{"bash", "zsh", "fish"} {
			t.Run("completion in "+shell, func(t *testing.T) { completes(t, *u, shell) })
		}
	})

	t.Run("archive", func(t *testing.T) {
		packer := newDeveloper(t)
		packer.clones(url)
		packer.openTerminal().runs("make dist PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH)

		u := newUser(t)
		u.folder = filepath.Join(u.home, "Downloads")
		must(t, os.CopyFS(u.folder, os.DirFS(filepath.Join(packer.folder, "dist"))))
		platform := runtime.GOOS + "-" + runtime.GOARCH
		placeholders := []string{"linux-amd64", platform}
		if runtime.GOOS == "darwin" {
			placeholders = append(placeholders, "sha256sum", "shasum -a 256")
		}
		u.follow(commands(t, "archive"), placeholders...)
		for _, name := range []string{"LICENSE", "THIRD-PARTY-LICENSES", "README.md", "docs/deploy.md", "deploy/nod.service"} {
			wantFile(t, filepath.Join(u.folder, "nod-"+tag+"-"+platform, name), true)
		}
	})
}
