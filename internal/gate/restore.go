package gate

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"nod/session"
	"nod/store"
)

// RestoringKey exists while a backup is being restored. No gate starts on such a store.
const RestoringKey = "restoring"

var errRestoring = errors.New("the store holds a restore that has not finished: wait for it, or run nod restore --force again")

// Restorable readies a key from a backup for the store. An approval that was unclaimed then may
// have been used since, so it ends.
func Restorable(c store.Commit) (store.Commit, error) {
	if !strings.HasPrefix(c.Key, sessionPrefix) {
		return c, nil
	}
	s, err := session.Decode(c.Data)
	if err != nil {
		return c, err
	}
	if s.EndApprovals(); len(s.Calls) > 0 {
		c.WakeAt = time.Now()
	}
	c.Data, err = json.Marshal(s)
	return c, err
}
