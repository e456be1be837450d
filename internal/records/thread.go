package records

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"nod/session"
)

// A session starts a new thread when its last one is this long or this old.
const (
	maxThreadPosts = 30
	maxThreadAge   = 8 * time.Hour
)

// Thread is a session's posts in one chat: the first, and those that were sent as replies to it.
type Thread struct {
	Latest PostRef   `json:"latest"`
	Posts  int       `json:"posts"`
	Began  time.Time `json:"began"`
}

// Root is the id of the thread's first message, or "" for a thread that has not begun.
func (t Thread) Root() string {
	return t.Latest.Root()
}

// Root is the id of the first message of the thread that this one is in, or would begin.
func (r PostRef) Root() string {
	return cmp.Or(r.Under, r.Message)
}

// ThreadEntry names the entry of a chat that holds the Thread with this root, once it has a second post.
func ThreadEntry(root string) string {
	return "thread/" + session.HashID(root)
}

// sessionThreadEntry names the entry of a chat that holds a session's newest Thread.
func sessionThreadEntry(sessionKey string) string {
	return "thread-of/" + session.HashID(sessionKey)
}

// NextThread returns the thread that a session's next post in a chat belongs in. It may not have begun.
func (db *DB) NextThread(ctx context.Context, chat, sessionKey string) (t Thread, err error) {
	name := sessionThreadEntry(sessionKey)
	_, entries, err := db.LoadChat(ctx, chat, name)
	if err != nil || entries[name] == nil {
		return Thread{}, err
	}
	if err := json.Unmarshal(entries[name], &t); err != nil {
		return Thread{}, fmt.Errorf("decode a chat's thread: %w", err)
	}
	if t.Posts >= maxThreadPosts || time.Since(t.Began) >= maxThreadAge {
		return Thread{}, nil
	}
	return t, nil
}

// postEntries are what a chat keeps of a new post, and of its thread if it has one.
func postEntries(ref PostRef, thread *Thread) (map[string][]byte, error) {
	values := map[string]any{PostEntry(ref.Message): ref}
	if thread != nil {
		grown := Thread{Latest: ref, Posts: thread.Posts + 1, Began: cmp.Or(thread.Began, time.Now().UTC())}
		values[sessionThreadEntry(ref.Session)] = grown
		if ref.Under != "" {
			values[ThreadEntry(ref.Under)] = grown
		}
	}
	entries := map[string][]byte{}
	for name, value := range values {
		entry, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("encode a chat's post: %w", err)
		}
		entries[name] = entry
	}
	return entries, nil
}
