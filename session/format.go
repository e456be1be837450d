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
	case s.Format == 1:
		old := struct{ History *format1History }{&s.format1}
		if err := json.Unmarshal(data, &old); err != nil {
			return nil, fmt.Errorf("decode a session of format 1: %w", err)
		}
	}
	return &s, nil
}
