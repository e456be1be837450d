package session

import (
	"encoding/json"
	"fmt"
)

// format is the version of the record and its entries.
const format = 2

// Decode reads a stored record. It refuses one from a newer version, which it would damage. One
// of an older format is migrated by its first transition.
func Decode(data []byte) (*Session, error) {
	var s Session
	err := json.Unmarshal(data, &s)
	switch {
	case s.Format > format:
		return nil, fmt.Errorf("the session has format %d and this nod knows %d: upgrade nod", s.Format, format)
	case err != nil:
		return nil, fmt.Errorf("decode session: %w", err)
	case s.Format < 1:
		return nil, fmt.Errorf("decode session: it has format %d", s.Format)
	}
	return &s, nil
}

// migrate brings a record of format 1 up to date. Its entries are read as they are.
func (t *Tx) migrate() {
	if t.Format == format {
		return
	}
	t.Format = format
	t.maskIDs()
}

// maskIDs gives a stand-in to each id that holds a secret.
func (t *Tx) maskIDs() {
	mask := func(id *string) { *id = StoredID(*id, t.Settings.Mask) }
	if t.Chat == "" { // The chat agent finds its conversation by the id, which nod made.
		mask(&t.ID)
	}
	mask(&t.LastCall)
	for _, c := range t.Calls {
		mask(&c.ID)
	}
	for _, q := range t.Questions {
		mask(&q.ID)
	}
	for _, p := range t.Posts {
		for i := range p.Calls {
			mask(&p.Calls[i])
		}
		if p.Digest != nil {
			for i := range p.Digest.Items {
				mask(&p.Digest.Items[i].Call)
			}
		}
	}
}
