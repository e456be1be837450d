package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nod/cards"
	"nod/internal/testkit/fakeslack"
	"nod/surfaces"
	"nod/surfaces/internal/inbound"
)

const emulatorVersion = "0.12.2" // Later versions under this name are an unrelated package.

// startEmulator returns a scene whose surface talks to the emulator, and a user there.
func startEmulator(t *testing.T, folder string) (s *scene, user string) {
	var manifest struct{ Version string }
	text, err := os.ReadFile(filepath.Join(folder, "node_modules", "emulate", "package.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil || manifest.Version != emulatorVersion {
		t.Fatalf("run npm install --save-exact emulate@%s in %s: found %q, %v", emulatorVersion, folder, manifest.Version, err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	s = newScene(t, func(o *Options) { o.APIURL = "http://" + address.String() + "/api" })

	options := object{"service": "slack", "hostname": "127.0.0.1", "port": address.Port, "seed": object{"slack": object{
		"strict_scopes": true, "users": []object{{"name": "nod"}},
		"tokens": []object{{"token": s.sl.BotToken, "user": "nod", "scopes": fakeslack.Scopes}},
	}}}
	// Its library runs on Node 20, which its command does not.
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval",
		`import {createEmulator} from "emulate"; await createEmulator(JSON.parse(process.env.OPTIONS))`)
	node.Dir, node.Env, node.Stderr = folder, []string{"HOME=" + t.TempDir(), "OPTIONS=" + encode(t, options)}, t.Output()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // It is killed.

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for _, err = s.api.authenticate(ctx); err != nil; _, err = s.api.authenticate(ctx) {
		if inbound.Sleep(ctx, 100*time.Millisecond); ctx.Err() != nil {
			t.Fatalf("the emulator did not start: %v", err)
		}
	}
	return s, "slack:U000000001"
}

func encode(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestThirdPartyEmulator posts and edits against a Slack that others wrote. It has no Socket Mode.
func TestThirdPartyEmulator(t *testing.T) {
	folder := os.Getenv("NOD_TEST_SLACK_EMULATOR")
	if folder == "" {
		t.Skip("set NOD_TEST_SLACK_EMULATOR to a folder with npm's emulate@" + emulatorVersion)
	}
	s, user := startEmulator(t, folder)
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const general = "slack:C000000001"
	first, err := s.Post(ctx, general, note("A thread."))
	must(err)
	for _, chat := range []string{user, general, general + ":" + first.ID} {
		at, err := s.locate(ctx, chat)
		must(err)
		posted, err := s.Post(ctx, chat, shellCard(hostile[0], nil))
		must(err)
		want := func(text string, buttons bool) {
			t.Helper()
			var page page
			must(s.api.page(ctx, "conversations.replies", url.Values{"channel": {at.Channel}, "ts": {posted.ID}}, &page))
			m := page.Messages[0]
			shown := strings.Join(blockTexts(m.Blocks, ""), "")
			if m.Thread != at.Thread || !strings.Contains(shown, hostile[0]) || !strings.Contains(shown, text) || (len(elements(m.Blocks, "button")) > 0) != buttons {
				t.Errorf("%s holds %s", chat, encode(t, m))
			}
		}
		want("Allow once", true)
		must(s.Edit(ctx, chat, posted.ID, shellCard(hostile[0], &cards.Ending{Refusal: "denied", By: "me"})))
		want("Denied", false)
	}
	if err := s.Edit(ctx, general, root, note("x")); !errors.Is(err, surfaces.ErrPermanent) {
		t.Errorf("an edit of no message gave %v", err)
	}
	if active, err := s.Active(ctx, user); err != nil || !active {
		t.Errorf("the emulator's user is active: got %t, %v", active, err)
	}
}
