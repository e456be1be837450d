package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"nod/internal/gate"
	"nod/internal/records"
	"nod/store"
)

const retention = 20 * time.Minute

func retaining(c *gate.Config) { c.Retention = retention }

func (w *world) stored(prefix string) []string {
	keys, err := w.conn.Keys(context.Background(), prefix, "", 100)
	w.must(err)
	return keys
}

func TestAnIdleSessionIsDeletedAndStandingGrantsStay(t *testing.T) {
	story(t, func(w *world) {
		card := w.asks("deploy", "v1")
		w.click(owner, card, "Always allow here")
		w.want("v1", "allowed owner")
		conversation := records.AgentPrefix + strings.TrimPrefix(w.stored("session/")[0], "session/")
		w.must(w.conn.Commit(context.Background(), store.Commit{Key: conversation, Revision: "r", Data: []byte("{}")}))

		w.pass(retention - time.Minute)
		w.check(len(w.stored("session/"))+len(w.stored("agent/"))+len(w.stored("chat/")) == 3, "too little is left: %v", w.stored(""))
		w.pass(retention / 4)
		w.check(len(w.stored("session/"))+len(w.stored("agent/"))+len(w.stored("chat/")) == 0, "too much is left: %v", w.stored(""))
		w.check(len(w.stored("hash-key")) == 1, "the hash key is gone")
		_, err := w.try(gate.Submission{ID: "v1"})
		w.check(errors.Is(err, gate.ErrNotFound), "a call in the deleted session got %v", err)
		w.check(strings.Contains(w.click(owner, card, "Allow once"), "does not know"), "the old button still means something")

		w.open("s", gate.SessionOptions{})
		w.want(w.submit("deploy", "v1"), "allowed grant")
	}, retaining)
}

func TestRevokeAllReachesAWorkspaceWhoseSessionsAreGone(t *testing.T) {
	story(t, func(w *world) {
		w.click(owner, w.asks("deploy", "v1"), "Always allow here")
		w.want("v1", "allowed owner")
		w.pass(2 * retention)
		w.say("revoke all")
		w.sees("No workspace has a grant")
		w.open("s", gate.SessionOptions{})
		w.want(w.submit("deploy", "v2"), "pending")
	}, retaining)
}

func TestALiveSessionLosesOnlyItsOldEvents(t *testing.T) {
	story(t, func(w *world) {
		w.open("s", gate.SessionOptions{CardTTL: new(10 * retention)})
		w.click(owner, w.asks("deploy", "old"), "Deny")
		card := w.asks("restart", "waiting")
		first, err := w.gate.Audit(context.Background(), host, "s", "", 1)
		w.must(err)

		w.pass(2 * retention)
		w.check(w.audit() == "", "old events stay:\n%s", w.audit())
		w.want("old", "refused denied")
		w.click(owner, card, "Allow once")
		w.pass(retention / 2)
		rest, err := w.gate.Audit(context.Background(), host, "s", first.Next, 1)
		w.must(err)
		w.check(len(rest.Items) == 1 && strings.HasPrefix(string(rest.Items[0]), `{"seq":`+rest.Next+`,`) &&
			strings.Contains(string(rest.Items[0]), `"approved"`), "an old cursor gave %s and %q", rest.Items, rest.Next)
	}, retaining)
}

// racing is a store in which something happens just before each delete.
type racing struct {
	store.Store
	before func()
}

func (r racing) Delete(ctx context.Context, key, expect string) error {
	r.before()
	return r.Store.Delete(ctx, key, expect)
}

func TestASessionThatWakesWhileBeingDeletedStays(t *testing.T) {
	story(t, func(w *world) {
		raced := make(chan error, 10)
		cfg := w.cfg
		cfg.Retention, cfg.Surfaces = retention, nil
		cfg.Store = racing{w.conn, func() {
			raced <- w.gate.Record(context.Background(), host, "s", gate.Event{Type: "owner", Text: "Go on"})
		}}
		janitor, err := gate.New(context.Background(), cfg)
		w.must(err)
		ctx, cancel := context.WithTimeout(context.Background(), retention*3/2)
		defer cancel()
		w.must(janitor.Run(ctx))
		w.check(len(raced) == 1 && <-raced == nil && len(w.stored("session/")) == 1, "the session did not outlive the race")
	})
}

func TestAChatStartsAfreshOnceItsSessionIsGone(t *testing.T) {
	story(t, func(w *world) {
		w.say("Tidy up, please")
		for range 3 { // The chat stays in use, and its session does not.
			w.pass(retention / 2)
			w.say("help")
		}
		w.check(len(w.stored("session/")) == 0 && len(w.stored("chat/")) == 1, "stored: %v", w.stored(""))
		w.say("Tidy up again, please")
		w.count("Noted.", 2)
	}, retaining)
}
