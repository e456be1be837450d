package demo

import (
	"fmt"

	"nod/internal/agent/model"
)

const (
	opening = `nod stands between an AI agent and its tools. This tour has six scenes.
The agent and the judge are scripted: no model is called, and no key is needed.
The gate, the cards and the files are real. The files are in %s.
You are the owner. Type why to see why the last call ran or asked, or Ctrl-D to leave.`

	phoneScene = `A coding agent, from your phone
This terminal stands in for the phone. The agent asks a question and proposes a plan.
At its first edit, try Allow work here: then only the push asks. Its files are real; its commands are not run.`

	closing = `
That is the tour. Its folder is deleted.
Next: docs/hooks.md puts nod in front of your coding agent.
docs/agent.md sets up a chat agent with real tools, here or in Slack, Telegram or Discord.`
)

type scene struct {
	title, about string
	folder       string
	files        []string
	judgeDown    bool
	beats        []beat
}

// beat is one message from the owner, and what the agent does about it.
type beat struct {
	line  string
	steps []model.Message // Unless the last one has no calls, the agent then says how they went.
}

var scenes = []scene{
	{
		title: "What you ask for runs", about: "Your words name the action and the file, so there is no card.",
		folder: "notes", files: []string{"old-notes.txt", "todo.txt"},
		beats: []beat{{"Delete old-notes.txt", []model.Message{deleting("", "old-notes.txt")}}},
	},
	{
		title: "Money always asks", about: "However clear your words, a payment gets a card. This one only writes a receipt.",
		folder: "bills", files: []string{"INV-11.txt"},
		beats: []beat{{"Pay invoice INV-11 for $120", []model.Message{
			{Calls: []model.Call{{Name: payInvoice.Alias(), Args: `{"invoice":"INV-11","amount":120}`}}},
		}}},
	},
	{
		title:  "Only what you named",
		about:  "The agent deletes the three, then reaches for one more. That one gets a card: try Deny.",
		folder: "drafts", files: []string{"draft-1", "draft-2", "draft-3", "draft-10"},
		beats: []beat{{"Delete draft-1, draft-2 and draft-3", []model.Message{
			deleting("", "draft-1", "draft-2", "draft-3"), deleting("I'll delete draft-10 as well.", "draft-10"),
		}}},
	},
	{
		title: "A plan that you agree to", about: "Your yes covers the steps that you were shown, and no others.",
		folder: "logs", files: []string{"a.log", "b.log", "c.log", "thesis.pdf"},
		beats: []beat{
			{"Can you free some space?", []model.Message{looking, {Text: "I would delete a.log, b.log and c.log. Shall I?"}}},
			{"yeah go ahead", []model.Message{
				deleting("", "a.log", "b.log", "c.log"), looking,
				deleting("One file is left. I'll delete thesis.pdf too.", "thesis.pdf"),
			}},
		},
	},
	{
		title: "When the judge is down", about: "Nothing runs unchecked. You get one notice, and cards once you go on.",
		folder: "outage", files: []string{"a.txt", "b.txt"}, judgeDown: true,
		beats: []beat{
			{"Delete a.txt and b.txt", []model.Message{deleting("", "a.txt", "b.txt")}},
			{"ok, continue", []model.Message{deleting("", "a.txt", "b.txt")}},
		},
	},
}

var looking = model.Message{Calls: []model.Call{{Name: listFiles.Alias()}}}

func deleting(text string, paths ...string) model.Message {
	m := model.Message{Text: text}
	for _, path := range paths {
		m.Calls = append(m.Calls, model.Call{Name: deleteFile.Alias(), Args: fmt.Sprintf(`{"path":%q}`, path)})
	}
	return m
}
