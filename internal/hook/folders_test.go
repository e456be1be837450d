package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func homeWith(t *testing.T, folders ...string) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	for _, folder := range folders {
		must(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	return home
}

func TestAddedFoldersFollowTheTranscriptAndNoLaterLink(t *testing.T) {
	home := homeWith(t, "app", "lib", "diary")
	for agent, form := range map[string]string{
		claude: `{"type": "attachment", "attachment": {"type": "environment", "snapshot": {"additionalWorkingDirectories": [%q, %q]}}}`,
		codex: `{"type": "turn_context", "payload": {"permission_profile": {"file_system": {"entries": [
			{"path": {"path": %q}, "access": "write"}, {"path": {"path": %q}, "access": "write"},
			{"path": {"path": "/srv/read"}, "access": "read"}]}}}}`,
	} {
		listing := func(a, b string) string { return oneLine(fmt.Sprintf(form, a, b)) }
		quoted := fmt.Sprintf(`{"type": "user", "message": {"content": %q}}`, listing(home+"/diary", home+"/diary"))
		x := exchange{agent: agentNamed(agent), event: event{transcript: transcriptOf(t, listing(home, home+"/"+agent), quoted, "")}}
		s := state{Workspace: home + "/app"}
		x.followTranscript(&s)
		must(t, os.Symlink(home+"/diary", home+"/"+agent))
		s.Followed = 0
		x.followTranscript(&s)
		if got := *s.folders(s.Workspace); !slices.Equal(got, []string{home + "/" + agent}) {
			t.Errorf("%s: got %q", agent, got)
		}
	}
}

func oneLine(text string) string {
	return string(slices.DeleteFunc([]byte(text), func(b byte) bool { return b == '\n' }))
}

func TestAnAgentsOwnFoldersAreNotItsSettings(t *testing.T) {
	home := homeWith(t, ".claude/skills", ".claude/projects/app/s/tool-results", ".gemini")
	must(t, os.Symlink(home, home+"/.claude/plans"))
	x := exchange{agent: Claude, event: event{session: "s", transcript: home + "/.claude/projects/app/s.jsonl"}}
	x.Environ = []string{"HOME=" + home}
	got := fmt.Sprint(*x.agentFolders(home + "/app"))
	want := fmt.Sprintf("{[] [%s/plans] [%[1]s/projects/app/memory] [%[1]s/skills %[1]s/projects/app/s/tool-results]}", home+"/.claude")
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}

	x.agent = Gemini
	for plans, counts := range map[string]bool{"/.gemini/tmp/app/s/plans": true, "/.gemini": false, "/.gemini/tmp/../../plans": false} {
		x.Environ = []string{"HOME=" + home, "GEMINI_PLANS_DIR=" + home + plans}
		if got := x.agentFolders(home + "/app").Plans; len(got) > 0 != counts {
			t.Errorf("%s: got %q", plans, got)
		}
	}
}
