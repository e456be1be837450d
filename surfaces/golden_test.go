package surfaces_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/auto/action"
	"nod/cards"
	"nod/internal/testkit/testchat"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type object = map[string]any

const why = "You did not ask for this."

var (
	heading = cards.Heading{Title: "storefront", Request: "tidy up the repo"}
	push    = call("shell", object{"command": "git push origin main"})
)

func call(tool string, args object) cards.Call {
	encoded, _ := json.Marshal(args) // They hold only strings and numbers.
	reading, err := action.Read(action.Call{Tool: tool, Args: encoded}, action.Places{Workspace: "/srv/shop"})
	if err != nil {
		panic(err)
	}
	shown := cards.Call{Tool: tool, Args: encoded}
	shown.Describe(reading, cards.Sight{Show: func(text string) string { return text }, SawDisk: true})
	return shown
}

func approval(c cards.Call) cards.Approval {
	return cards.Approval{
		Heading: heading, Call: c, Why: why, GrantTTL: 8 * time.Hour, CardTTL: 10 * time.Minute,
		AllowOnce: "once", AllowSession: "session", Deny: "deny", SeeAll: "all",
	}
}

// samples has every kind of card and every ending. A name starts with how it reaches the chat.
func samples(fits cards.Fits) map[string]cards.Card {
	grant := approval(push)
	grant.Covers, grant.AllowAlways = "git push", "always"
	mail := approval(call("mail.send", object{"body": "Hello,\n*see* @everyone <!channel> https://example.com", "count": 5, "to": "a\u202eb@example.com"}))
	mail.Call.Cwd, mail.Call.Links, mail.Call.Subagent, mail.Call.Masked, mail.Uncounted = "/srv", map[string]string{"a": "/etc/a"}, true, true, true
	long := call("notes.save", object{"text": strings.Repeat("All work and no play. ", 800)})
	parts := cards.Whole(long, 0, func(from int) string { return fmt.Sprint("more-", from) }, fits)
	notice := cards.Notice{Title: "storefront", Cause: "it timed out", Continue: "continue"}
	paused, recovered := notice, notice
	paused.Paused, recovered.Recovered = true, true
	ask := cards.Question{Title: "storefront", Text: "Which logo?", Options: []string{"Old", "New"}, Data: []string{"1", "2"}, CardTTL: time.Minute}
	unanswered, answered := ask, ask
	unanswered.Ended, answered.Ended, answered.Selected, answered.By = true, true, 2, "ops"
	allowed, refused := &cards.Ending{Allowed: true, By: "ops"}, &cards.Ending{Refusal: "denied", By: "ops"}
	batch := func(endings ...*cards.Ending) cards.Card {
		b := cards.Batch{Heading: heading, CardTTL: time.Minute, AllowAll: "allow-all", DenyAll: "deny-all"}
		for i, ending := range endings {
			b.Items = append(b.Items, cards.BatchItem{
				Call: call("files.delete", object{"path": fmt.Sprint("draft-", i)}), Why: why,
				Allow: fmt.Sprint("allow-", i), Deny: fmt.Sprint("deny-", i), Ending: ending,
			})
		}
		return b.Card(fits)
	}
	retry := cards.DigestItem{Number: 2, Call: push, Why: why, Retry: "retry"}

	all := map[string]cards.Card{
		"post-approval":           approval(push).Card(fits),
		"post-approval-grant":     grant.Card(fits),
		"post-approval-arguments": mail.Card(fits),
		"post-approval-no-args":   approval(call("cache.clear", object{})).Card(fits),
		"post-approval-edit":      approval(call("edit", object{"path": "main.go", "old": "a\nb\nc", "new": "a\nB\nc"})).Card(fits),
		"post-approval-write":     approval(call("write", object{"path": "list.md", "content": "- one\ntwo"})).Card(fits),
		"post-approval-cut":       approval(long).Card(fits),
		"post-see-all":            parts[len(parts)-1],
		"post-batch":              batch(nil, nil, nil, nil, nil),
		"edit-batch-in-part":      batch(allowed, nil),
		"edit-batch-ended":        batch(allowed, refused),
		"post-question":           ask.Card(),
		"edit-question-answered":  answered.Card(),
		"edit-question-expired":   unanswered.Card(),
		"post-notice-paused":      paused.Card(),
		"post-notice-suspended":   notice.Card(),
		"edit-notice-recovered":   recovered.Card(),
		"post-digest":             cards.Digest{Title: "storefront", Items: []cards.DigestItem{retry}}.Card(fits),
		"edit-digest-grown": cards.Digest{Title: "storefront", Earlier: 1, Items: []cards.DigestItem{
			retry, {Number: 3, Call: push, Why: why, Granted: true}, {Number: 4, Call: call("read", object{"path": ".env"}), Why: "It touches a secret file."},
		}}.Card(fits),
		"post-reply": {Lines: []cards.Line{cards.Say("The mode is ask in %s.", "storefront")}},
	}
	for name, ending := range map[string]cards.Ending{
		"allowed":                *allowed,
		"allowed-for-session":    {Allowed: true, Granted: true, By: "ops"},
		"allowed-always":         {Allowed: true, Granted: true, Always: true, By: "ops"},
		"allowed-then-expired":   {Allowed: true, By: "ops", Refusal: "expired"},
		"allowed-then-ruled-out": {Allowed: true, By: "ops", Refusal: "rule"},
		"allowed-then-cancelled": {Allowed: true, By: "ops", Refusal: "cancelled"},
		"denied":                 *refused,
		"denied-with-note":       {Refusal: "denied", By: "ops", Note: "use a branch"},
		"expired":                {Refusal: "expired"},
		"cancelled":              {Refusal: "cancelled"},
		"undeliverable":          {Refusal: "undeliverable"},
	} {
		grant.Ending = &ending
		all["edit-"+name] = grant.Card(fits)
	}
	return all
}

// TestGolden compares what each platform is sent with testdata/PLATFORM. The tests of the packages
// discord and telegram check those files against the platforms' specs.
func TestGolden(t *testing.T) {
	conform(t, func(t *testing.T, s *scene) {
		dir, all := filepath.Join("testdata", s.platform.Name()), samples(s.Fits)
		if *update {
			if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750)); err != nil {
				t.Fatal(err)
			}
		}
		for name, card := range all {
			path, got := filepath.Join(dir, name+".json"), pretty(s.sent(name, card), "")+"\n"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != got {
				t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, got)
			}
		}
		if files, err := os.ReadDir(dir); err != nil || len(files) != len(all) {
			t.Errorf("%s has %d files for %d cards: %v", dir, len(files), len(all), err)
		}
	})
}

// sent returns the request that brings the card to a thread, with what differs by run made the same.
func (s *scene) sent(name string, card cards.Card) object {
	s.t.Helper()
	op := testchat.Post
	if strings.HasPrefix(name, "edit-") {
		op = testchat.Edit
		s.wantLiteral(s.edit(s.thread, s.post(s.thread, question), card), card)
	} else {
		s.wantLiteral(s.post(s.thread, card), card)
	}
	requests := s.platform.Sent(op)
	last := requests[len(requests)-1]
	for _, field := range []string{"nonce", "ts", "message_id"} {
		if last[field] != nil {
			last[field] = "1"
		}
	}
	return last
}

// pretty is JSON that keeps what is short on one line.
func pretty(value any, indent string) string {
	const maxLineBytes = 120
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	compact, inner := strings.TrimSpace(b.String()), indent+" "
	var lines []string
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, fmt.Sprintf("%s%q: %s", inner, key, pretty(value[key], inner)))
		}
	case []any:
		for _, item := range value {
			lines = append(lines, inner+pretty(item, inner))
		}
	}
	if lines == nil || len(compact) <= maxLineBytes {
		return compact
	}
	return compact[:1] + "\n" + strings.Join(lines, ",\n") + "\n" + indent + compact[len(compact)-1:]
}
