package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"nod/internal/records"
	"nod/store"
)

const (
	recordFormat  = 2
	sealedSince   = 2 // An earlier format holds its conversation in clear.
	commitTimeout = 5 * time.Second
	maxConflicts  = 64
	maxEditIDs    = 32
)

var errUnreadable = errors.New("the agent's record cannot be read")

func keyOf(sessionID string) string { return records.AgentPrefix + digest(sessionID) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// after is a time as precise as the store's wake times.
func after(d time.Duration) time.Time { return time.Now().Add(d).Truncate(time.Millisecond) }

func lastOf[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

func (a *Agent) load(ctx context.Context, key string) (r *record, revision string, err error) {
	stored, err := a.cfg.Store.Load(ctx, key)
	if err != nil {
		return nil, "", fmt.Errorf("load the agent's record: %w", err)
	}
	if r, err = decodeRecord(stored.Data); err != nil {
		return nil, "", err
	}
	r.open(a.cfg.Sealer)
	return r, stored.Revision, nil
}

// decodeRecord reads a stored record. With no data it returns a new one.
func decodeRecord(data []byte) (r *record, err error) {
	r = &record{Format: recordFormat}
	if len(data) > 0 {
		err = json.Unmarshal(data, r)
	}
	if r.Format > recordFormat {
		err = fmt.Errorf("it has format %d and this nod knows %d: upgrade nod", r.Format, recordFormat)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return r, nil
}

// change edits a record and returns it as it then is. edit may run more than once, each time on a
// fresh load, but takes effect once for each id, even when the reply to its commit is lost.
func (a *Agent) change(ctx context.Context, key, id string, edit func(*record)) (r *record, err error) {
	err = store.ErrConflict
	for n := 0; n < maxConflicts && errors.Is(err, store.ErrConflict); n++ {
		var revision string
		if r, revision, err = a.load(ctx, key); err != nil || slices.Contains(r.Edits, id) {
			return r, err
		}
		before := r.encode()
		r.Format = recordFormat
		if edit(r); bytes.Equal(before, r.encode()) {
			return r, nil
		}
		r.Edits = lastOf(append(r.Edits, id), maxEditIDs)
		err = a.commit(ctx, key, revision, r)
	}
	return r, err
}

// commit does not give up when its caller does, which would leave the outcome unknown.
func (a *Agent) commit(ctx context.Context, key, revision string, r *record) error {
	data, err := r.sealed(a.cfg.Sealer)
	if err != nil {
		return err
	}
	c := store.Commit{Key: key, Expect: revision, Revision: rand.Text(), Data: data, WakeAt: r.WakeAt}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	if err := a.cfg.Store.Commit(ctx, c); err != nil {
		return fmt.Errorf("commit the agent's record: %w", err)
	}
	return nil
}

func (r *record) encode() []byte {
	data, _ := json.Marshal(r) // It holds only text, numbers and times of this era.
	return data
}
