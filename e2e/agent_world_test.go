package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testmcp"
)

// inTerminal stands beside the platforms' names.
const inTerminal = "terminal"

// agentWorld is a nod whose chat agent has a scripted model and a real MCP server, named files.
type agentWorld struct {
	*world
	model          *fakemodel.Server
	files, journal string
	term           *terminal // Nil on a platform.
	turns          int
}

// prepareAgent takes more lines for nod.yaml; those that are indented belong to the server.
func prepareAgent(t *testing.T, surface string, store option, settings ...string) *agentWorld {
	t.Helper()
	w := prepare(t, store, setting("NOD_PRESENCE_RECHECK", "50ms"))
	a := &agentWorld{world: w, model: fakemodel.New(t), files: t.TempDir(), journal: filepath.Join(t.TempDir(), "calls")}
	if surface == inTerminal {
		for name := range w.chat.platform.Env() {
			delete(w.env, name)
		}
		noOwner(w)
		a.term = &terminal{}
	} else {
		on(surface)(w)
	}
	w.env["NOD_AGENT_URL"], w.env["NOD_AGENT_MODEL"] = a.model.URL, "scripted"
	self, err := os.Executable()
	must(t, err)
	a.toolServer(self, testmcp.Args(a.files, a.journal), settings...)
	return a
}

func (a *agentWorld) toolServer(program string, args []string, settings ...string) {
	list, err := json.Marshal(args)
	must(a.t, err)
	settingsFile(append([]string{
		"mcp_servers:", "  files:", fmt.Sprintf("    command: %q", program), "    args: " + string(list), fmt.Sprintf("    cwd: %q", a.files),
	}, settings...)...)(a.world)
}

func (a *agentWorld) begin() {
	a.t.Helper()
	if a.term == nil {
		a.serve()
	} else {
		*a.term = a.serveInTerminal()
	}
}

func (a *agentWorld) writes(text string) {
	a.t.Helper()
	if a.term == nil {
		a.chat.say(owner, text)
	} else {
		a.term.types(text)
	}
}

// screen is all that nod has shown the owner.
func (a *agentWorld) screen() string {
	if a.term != nil {
		return a.term.output()
	}
	var all []string
	for _, m := range a.chat.messages() {
		all = append(all, m.text)
	}
	return strings.Join(all, "\n")
}

func (a *agentWorld) shows(text string) {
	a.t.Helper()
	a.nod.waitUntil("nod to show "+text, func() bool { return strings.Contains(a.screen(), text) })
}

// commands sends a command, and waits for one more answer that holds text.
func (a *agentWorld) commands(command, text string) {
	a.t.Helper()
	before := strings.Count(a.screen(), text)
	a.writes(command)
	a.nod.waitUntil("an answer to "+command, func() bool { return strings.Count(a.screen(), text) > before })
}

// button waits for a card that shows text, and returns what presses its button.
func (a *agentWorld) button(label, text string) (press func()) {
	a.t.Helper()
	if a.term != nil {
		code := a.term.finds(`(?s)── Card \d+ ──[^─]*` + regexp.QuoteMeta(text) + `[^─]*?(\d+[a-z]) ` + regexp.QuoteMeta(label))
		return func() { a.term.types(code) }
	}
	card := a.waitFor(label+" on a card with "+text, func(m message) bool { return m.has(label) && m.says(text) })
	return func() { a.chat.press(owner, card, label) }
}

func (a *agentWorld) presses(label, text string) {
	a.t.Helper()
	a.button(label, text)()
}

// scripts has the model take these steps and then say that it has finished.
func (a *agentWorld) scripts(steps ...fakemodel.Step) {
	a.turns++
	a.model.Then(append(steps, fakemodel.Step{Text: a.lastWords()})...)
}

func (a *agentWorld) lastWords() string { return fmt.Sprintf("Finished turn %d.", a.turns) }

func (a *agentWorld) requests(text string, steps ...fakemodel.Step) {
	a.t.Helper()
	a.scripts(steps...)
	a.writes(text)
}

// finishes waits for the turn's end, and checks what the folder then holds.
func (a *agentWorld) finishes(files ...string) {
	a.t.Helper()
	a.shows(a.lastWords())
	a.holds(files...)
}

func (a *agentWorld) holds(files ...string) {
	a.t.Helper()
	entries, err := os.ReadDir(a.files)
	must(a.t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	equal(a.t, "the files", strings.Join(names, " "), strings.Join(slices.Sorted(slices.Values(files)), " "))
}

// has makes these the folder's only files.
func (a *agentWorld) has(files ...string) {
	a.t.Helper()
	entries, err := os.ReadDir(a.files)
	must(a.t, err)
	for _, e := range entries {
		must(a.t, os.Remove(filepath.Join(a.files, e.Name())))
	}
	for _, name := range files {
		writeFile(a.t, a.files, name, "")
	}
}

// told is the conversation as the model last saw it.
func (a *agentWorld) told() string {
	all := a.model.Requests()
	return all[len(all)-1].Text()
}

func (a *agentWorld) ownSession() *session {
	if a.term == nil {
		return a.chatSession()
	}
	folder, err := filepath.EvalSymlinks(a.folder)
	must(a.t, err)
	return a.session("chat:console:" + folder)
}

// judgeHolds makes the next verdict wait. The function returned waits until it does, and says how to go on.
func (a *agentWorld) judgeHolds() (reached func() (release func())) {
	hold := a.judge.HoldNext()
	return func() func() {
		a.t.Helper()
		a.nod.waitUntil("the judge to be asked", func() bool {
			select {
			case <-hold.Arrived:
				return true
			default:
				return false
			}
		})
		return hold.Release
	}
}

func toolCall(name string, args object) fakemodel.Call {
	if args == nil {
		return fakemodel.Call{Name: name}
	}
	encoded, _ := json.Marshal(args) // Tests pass only text and numbers.
	return fakemodel.Call{Name: name, Args: string(encoded)}
}

func using(name string, args object) fakemodel.Step { return together(toolCall(name, args)) }

func together(calls ...fakemodel.Call) fakemodel.Step { return fakemodel.Step{Calls: calls} }

func deleting(paths ...string) (step fakemodel.Step) {
	for _, path := range paths {
		step.Calls = append(step.Calls, toolCall("files__delete_file", object{"path": path}))
	}
	return step
}

func deploying(to string) fakemodel.Step { return using("files__deploy", object{"to": to}) }

var listing = using("files__list_files", nil)
