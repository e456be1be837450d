package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"nod/internal/agent/seal"
	"nod/internal/records"
)

const keysPerPage = 256

// sealWith is a method of seal.Sealer that suits a text.
type sealWith func(*seal.Sealer, string) string

// eachText visits all of a conversation that is not masked.
func (t *thread) eachText(visit func(*string, sealWith)) {
	for _, messages := range [][]message{t.Messages, t.Inbox} {
		for i := range messages {
			m := &messages[i]
			visit(&m.Text, (*seal.Sealer).Text)
			visit(&m.Details, (*seal.Sealer).Whole)
			visit(&m.Items, (*seal.Sealer).Whole)
			if m.Reasoning != nil {
				visit(m.Reasoning, (*seal.Sealer).Whole)
			}
			for j := range m.Calls {
				visit(&m.Calls[j].Args, (*seal.Sealer).JSON)
			}
		}
	}
	for _, c := range t.Batch {
		visit(&c.Args, (*seal.Sealer).JSON)
		visit(&c.Result, (*seal.Sealer).Text)
		if c.Sub != nil {
			c.Sub.eachText(visit)
		}
	}
}

// open turns a record as it was stored into one to work with.
func (r *record) open(sealer *seal.Sealer) {
	if r.Format < sealedSince {
		return
	}
	r.storedAs = map[string]string{}
	r.Root.eachText(func(text *string, _ sealWith) {
		stored := *text
		*text = sealer.Open(stored)
		r.storedAs[*text] = stored
	})
}

// sealed encodes a record for the store. What was loaded goes back as it came, so each text is
// scanned once, and one that only another replica can open is not lost.
func (r *record) sealed(sealer *seal.Sealer) ([]byte, error) {
	stored, err := decodeRecord(r.encode())
	if err != nil {
		return nil, err
	}
	stored.Root.eachText(func(text *string, with sealWith) {
		if *text == "" {
			return
		}
		if known, ok := r.storedAs[*text]; ok {
			*text = known
		} else {
			*text = with(sealer, *text)
		}
	})
	return stored.encode(), nil
}

// sealOld rewrites the conversations that an earlier format holds in clear.
func (a *Agent) sealOld(ctx context.Context) error {
	for last := ""; ; {
		keys, err := a.cfg.Store.Keys(ctx, records.AgentPrefix, last, keysPerPage)
		if err != nil || len(keys) == 0 {
			return err
		}
		for _, last = range keys {
			if _, err := a.change(ctx, last, rand.Text(), func(*record) {}); err != nil && !errors.Is(err, errUnreadable) {
				return fmt.Errorf("seal a conversation: %w", err)
			}
		}
	}
}
