package agent

import "nod/store"

// Restorable readies one of the agent's keys from a backup for the store. A turn that was under
// way then may have made its calls since, so it ends.
func Restorable(c store.Commit) (store.Commit, error) {
	r, err := decodeRecord(c.Data)
	if err != nil || (r.Turn == nil && !r.Paused) {
		return c, err
	}
	r.stop()
	r.tell(warning("nod was restored from a backup, which ended the agent's turn. " +
		"Check what was done before you ask again."))
	r.WakeAt = after(0)
	c.Data, c.WakeAt = r.encode(), r.WakeAt
	return c, nil
}
