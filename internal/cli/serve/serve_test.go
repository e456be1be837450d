package serve

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nod/internal/config"
)

func TestABusyPortIsNamed(t *testing.T) {
	listener, address, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	if _, port, _ := net.SplitHostPort(address); port == "0" {
		t.Errorf("%s is not the real address", address)
	}
	if _, _, err := Listen(t.Context(), address); err == nil || !strings.Contains(err.Error(), address+" is already in use") {
		t.Errorf("got %v", err)
	}
}

func TestTokensAreMadeOnlyWithoutAPIToken(t *testing.T) {
	for token, want := range map[string][]config.Scope{"": {config.ScopeHost, config.ScopeAdmin}, "given": {config.ScopeAdmin}} {
		tokens, err := Tokens(config.Config{DataDir: t.TempDir(), APIToken: token})
		var got []config.Scope
		for _, token := range tokens {
			got = append(got, token.Scope)
		}
		if slices.Sort(got); err != nil || !slices.Equal(got, want) {
			t.Errorf("api.token %q: got %v, %v", token, got, err)
		}
	}
}

func TestOwnPathsHoldBothEndsOfALink(t *testing.T) {
	target, link := realPath(t.TempDir()), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	binary, _ := os.Executable()
	got := Policy(config.Config{DataDir: link, Places: []string{link + "/absent/nod.yaml"}}, "").OwnPaths
	for _, want := range []string{link, target, link + "/absent/nod.yaml", target + "/absent/nod.yaml", binary} {
		if !slices.Contains(got, want) {
			t.Errorf("%s is not in %q", want, got)
		}
	}
}

func TestWelcome(t *testing.T) {
	password := "pass" + "-for-redis"
	cfg := config.Config{
		DataDir: "/srv/my nod", APIToken: password, Console: true, Files: []string{"/etc/nod.yaml"}, Warnings: []string{"careful"},
		Redis: config.Redis{URL: "redis://u:" + password + "@localhost:1/2"}, Judge: config.Judge{Kind: "openai", Model: "m"},
		Agent: config.Agent{Model: "a", Servers: []config.ToolServer{{Name: "files"}, {Name: "git"}}},
	}
	got := Welcome(cfg, "127.0.0.1:1", "/")
	for _, want := range []string{
		"http://127.0.0.1:1", "/etc/nod.yaml", "Redis at localhost:1/2", "openai (m)", "Warning: careful",
		"a, with tools from files, git", "goes to the agent", "cannot be a workspace", "run ls", "NOD_DATA_DIR='/srv/my nod' NOD_API_TOKEN=",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	if strings.Contains(got, password) {
		t.Errorf("a secret is in:\n%s", got)
	}
}
