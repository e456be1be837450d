package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"nod/surfaces"
)

const (
	triggerLife = 3 * time.Second // Slack's limit for opening a modal.

	maxTitleRunes = 24 // Slack's limit.
	maxNoteRunes  = 1000
	noteID        = "note" // Of the modal, its block and its input.
)

// interaction is a press of a button or the submission of a modal.
type interaction struct {
	Type      string
	TriggerID string `json:"trigger_id"`
	User      struct{ ID string }
	Channel   struct{ ID string }
	Container struct {
		Channel string `json:"channel_id"`
		Message string `json:"message_ts"`
		Thread  string `json:"thread_ts"`
	}
	Message struct {
		TS     string
		Thread string `json:"thread_ts"`
		Parent string `json:"parent_user_id"`
		Root   struct{ User string }
	}
	Actions []struct {
		ID    string `json:"action_id"`
		TS    string `json:"action_ts"`
		Value string
		Text  struct{ Text string }
	}
	View struct {
		ID       string
		Callback string `json:"callback_id"`
		Metadata string `json:"private_metadata"`
		State    struct {
			Values map[string]map[string]struct{ Value string }
		}
	}
}

// button says which one was pressed. It travels with the modal, so any replica can take the note.
type button struct {
	place
	Message string `json:"message"`
	Data    string `json:"data"`
	// UnderRoot says that nod began the thread, whose cards belong to the chat around it.
	UnderRoot bool `json:"under_root,omitempty"`
}

type click struct {
	button
	id, user, note string
}

func (c *click) chat() string {
	if c.UnderRoot {
		return place{Channel: c.Channel}.chat(c.user)
	}
	return c.place.chat(c.user)
}

func (r *receiver) acceptInteraction(i interaction, self identity) {
	c := &click{user: i.User.ID}
	switch {
	case c.user == "":
		return
	case i.Type == "view_submission" && i.View.Callback == noteID:
		if json.Unmarshal([]byte(i.View.Metadata), &c.button) != nil {
			return
		}
		c.id, c.note = i.View.ID, strings.TrimSpace(i.View.State.Values[noteID][noteID].Value)
	case i.Type == "block_actions" && len(i.Actions) == 1:
		action := i.Actions[0]
		c.button = i.button(action.Value)
		c.UnderRoot = cmp.Or(i.Message.Parent, i.Message.Root.User) == self.user
		if strings.HasPrefix(action.ID, noteAction) {
			r.queue.Go(func(ctx context.Context) { r.askForNote(ctx, c, i.TriggerID, action.Text.Text) })
			return
		}
		// The envelope's id would change when Slack sends the click again.
		c.id = strings.Join([]string{c.user, c.Channel, c.Message, action.ID, cmp.Or(action.TS, i.TriggerID)}, "/")
	default:
		return
	}
	r.decide(c)
}

func (r *receiver) decide(c *click) {
	// Watch first: the edit can be made before the inbox returns.
	edits, unwatch := r.edits.watch(c.chat(), c.Message)
	queued := r.queue.Click(c.chat(), surfaces.Click{
		ID: c.id, Chat: c.chat(), Message: c.Message, From: prefix + c.user, Data: c.Data, Note: c.note,
	})
	r.queue.Go(func(ctx context.Context) {
		defer unwatch()
		if answer, taken := queued.Answer(); !taken {
			r.turnDown(ctx, c)
		} else if answer != "" && !r.editSays(ctx, edits, answer) {
			r.tell(ctx, c, note(answer))
		}
	})
}

func (i interaction) button(data string) button {
	b := button{
		place:   place{cmp.Or(i.Container.Channel, i.Channel.ID), cmp.Or(i.Message.Thread, i.Container.Thread)},
		Message: cmp.Or(i.Container.Message, i.Message.TS), Data: data,
	}
	if b.Thread == b.Message { // A card with replies is the root of a thread, and not in it.
		b.Thread = ""
	}
	return b
}

// askForNote opens the modal. It decides nothing, so it does not wait its turn in the chat.
func (r *receiver) askForNote(ctx context.Context, c *click, trigger, label string) {
	input := slack.NewPlainTextInputBlockElement(nil, noteID)
	input.Multiline, input.MaxLength, input.FocusOnLoad = true, maxNoteRunes, true
	field := slack.NewInputBlock(noteID, plainText("Note for the agent"), nil, input)
	metadata, _ := json.Marshal(c.button) // It holds only strings.
	modal := slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: noteID, PrivateMetadata: string(metadata),
		Title:  plainText(clip(cmp.Or(label, "Add a note"), maxTitleRunes)),
		Submit: plainText("Send"), Close: plainText("Cancel"),
		Blocks: slack.Blocks{BlockSet: []slack.Block{field}},
	}
	opening, cancel := context.WithTimeout(ctx, triggerLife)
	defer cancel()
	err := r.api.call(opening, "views.open", func(ctx context.Context) error {
		_, err := r.api.web.OpenViewContext(ctx, trigger, modal)
		return err
	})
	if err != nil && !failureOf(err).is("exchanged_trigger_id") { // That is a click that came twice.
		r.log.Warn("Could not ask for a note on Slack", "error", err)
		r.turnDown(ctx, c)
	}
}
