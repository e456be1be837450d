package agent

import (
	"fmt"
	"strconv"

	"nod/internal/inbox"
	"nod/surfaces"
)

const maxFileNameBytes = 200

// readFiles gives the model a message's files as quoted information, in at most room bytes. It tells
// an owner who sent them what the model did not get.
func (a *Agent) readFiles(r *record, m inbox.Heard, room int) {
	for _, f := range m.Files {
		share := fitting(f.Text, room/len(m.Files))
		r.Root.admit(userMessage(fileText(m.From, f, share), false), a.inboxBytes())
		switch name := a.show(f.Name); {
		case !m.FromOwner:
		case f.Unread != "":
			r.tell(warning("The agent did not read %s: "+f.Unread+".", name))
		case len(f.Text) > share:
			cut := sizeText(share) + " of " + sizeText(len(f.Text))
			r.tell(warning("The agent read only the two ends of %s: "+cut+" fit its context.", name))
		case m.Text == "":
			r.tell(aside("The agent has %s. Say what it should do with it.", name))
		}
	}
}

// fitting returns how many bytes of a text take no more than room once they are quoted.
func fitting(text string, room int) int {
	share := room
	for share > 0 && len(strconv.Quote(clip(text, share))) > room {
		share = share * 7 / 8
	}
	return share
}

func fileText(from string, f surfaces.File, maxBytes int) string {
	name := clip(f.Name, maxFileNameBytes)
	if f.Unread != "" {
		return fmt.Sprintf(fileUnread, from, name, f.Unread)
	}
	return fmt.Sprintf(fileAttached, from, name, clip(f.Text, maxBytes))
}
