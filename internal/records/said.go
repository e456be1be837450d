package records

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
)

// maxSaid is how many of a shared thread's latest messages are kept, each in an entry of its chat.
const maxSaid = 32

// Said is something that all in a shared thread could read. It is masked. No tool's result is ever one.
type Said struct {
	Number  uint64 `json:"number"` // Counts from 1.
	ID      string `json:"id"`
	From    string `json:"from,omitempty"` // An account. It is empty for the agent.
	Text    string `json:"text"`
	Session string `json:"session"` // The key of the session that has it already.
	// Read is the Number up to which that session was given the thread, along with this message.
	Read uint64 `json:"read,omitempty"`
}

func saidEntry(number uint64) string {
	return "said/" + strconv.FormatUint(number%maxSaid, 10)
}

// SaidIn returns what was last said in a shared thread, oldest first.
func (db *DB) SaidIn(ctx context.Context, chat string) (thread []Said, err error) {
	var names []string
	for n := range uint64(maxSaid) {
		names = append(names, saidEntry(n))
	}
	c, entries, err := db.LoadChat(ctx, chat, names...)
	if err != nil {
		return nil, err
	}
	for n := c.Said - min(c.Said, maxSaid) + 1; n <= c.Said; n++ {
		var said Said
		if err := json.Unmarshal(entries[saidEntry(n)], &said); err != nil {
			return nil, fmt.Errorf("decode what was said in a thread: %w", err)
		}
		thread = append(thread, said)
	}
	return thread, nil
}

// AddSaid keeps a message for the thread's other sessions. The agent's words start no thread.
func (db *DB) AddSaid(ctx context.Context, chat string, said Said) error {
	entries := map[string][]byte{}
	return db.ChangeChat(ctx, chat, entries, func(c *Chat) {
		if clear(entries); c.Said == 0 && said.From == "" {
			return
		}
		c.Said++
		said.Number = c.Said
		entries[saidEntry(c.Said)], _ = json.Marshal(said) // It holds only text and numbers.
	})
}
