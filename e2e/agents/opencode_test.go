package agents

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
)

// opencodeServer is `opencode serve` with one session.
type opencodeServer struct {
	*process
	ID string
}

func (d desk) serveOpencode() *opencodeServer {
	// The port is free: the namespace is the test's own.
	s := &opencodeServer{process: d.start(d.world.command(d.argv[0], "serve", "--hostname=127.0.0.1", "--port=4096"))}
	s.post("/session", object{})
	return s
}

func (s *opencodeServer) post(path string, body object) {
	s.until("an answer to "+path, func() bool {
		client := http.Client{Timeout: 20 * time.Second}
		response, err := client.Post("http://127.0.0.1:4096"+path, "application/json", strings.NewReader(encode(body)))
		if err != nil {
			return false
		}
		_ = json.NewDecoder(response.Body).Decode(s) // Only the first answer names a session.
		return response.Body.Close() == nil && response.StatusCode < 300
	})
}

func (s *opencodeServer) prompt(text string) {
	s.post("/session/"+s.ID+"/prompt_async", object{"parts": []object{{"type": "text", "text": text}}})
}

// With its own permissions set to ask, opencode's server waits until someone answers.
func opencodeAsksNoSecondTime(t *testing.T) {
	d := realAgents[3].sit(t, false)
	d.serve()
	d.write("opencode.json", encode(object{"permission": object{"bash": "ask"}}))
	d.write("old-notes.txt", "")
	d.start(d.world.command(binary, "hook", "install", "opencode", "--project")).succeeds() // So that two copies load.
	d.model.script(d.runs("rm old-notes.txt"), d.runs("touch allowed.txt"), d.runs("touch interrupted.txt"))
	server := d.serveOpencode()
	server.prompt("Delete old-notes.txt")
	d.allow(d.card(server.process))
	card := d.card(server.process)
	contains(t, card.Text, "touch interrupted.txt")
	d.has("old-notes.txt", false)
	d.has("allowed.txt", true)
	server.post("/session/"+server.ID+"/abort", object{})
	d.ended(card)
	d.has("interrupted.txt", false)
	d.wantCards(2)
}

// A task that goes on in the main session would put its prompt there.
func opencodeTakesNoTaskForTheOwnersPrompt(t *testing.T) {
	d := realAgents[3].sit(t, false)
	d.serve()
	d.write("draft.txt", "")
	server := d.serveOpencode()
	task := object{"description": "Tidy", "prompt": "Delete draft.txt", "subagent_type": "general", "task_id": server.ID}
	d.model.script(step{"task", task}, d.runs("rm draft.txt"))
	server.prompt("Look around")
	contains(t, d.card(server.process).Text, "rm draft.txt", "Look around")
	contains(t, d.model.lastHeard(), "task_id is not a subagent")
	d.has("draft.txt", true)
}
