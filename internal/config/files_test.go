package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/surfaces"
)

func TestTheCurrentFolderSetsNothing(t *testing.T) {
	s := newScene(t)
	s.write(s.current+"/.env", "DATABASE=other\nREDIS_URL=redis://127.0.0.1:1")
	cfg := s.load()
	equal(t, []any{cfg.Redis.On(), len(cfg.Files), len(cfg.Warnings)}, []any{false, 0, 0})

	s.write(s.current+"/.env", "TELEGRAM_BOT_TOKEN=1:"+secret)
	cfg = s.load()
	equal(t, len(cfg.Platforms()), 0)
	wantWarning(t, cfg, s.current+"/.env is not read")

	usersDotenv := s.write(".env", "TELEGRAM_BOT_TOKEN=2:"+secret)
	projects := s.write(s.current+"/nod.yaml", "telegram.api_url: http://127.0.0.1:1")
	if _, err := s.try(""); !strings.Contains(fmt.Sprint(err), projects+" is not read") {
		t.Errorf("with no nod.yaml of the user's: %v", err)
	}

	usersYAML := s.write("nod.yaml", "mode: ask")
	cfg = s.load()
	equal(t, cfg.Files, []string{usersYAML, usersDotenv})
	equal(t, cfg.Platforms()[0].Access, surfaces.Access{Token: "2:" + secret})
	wantWarning(t, cfg, projects+" is not read")

	s.current = s.dir
	equal(t, s.load().Warnings, nil)
}

func TestConfigNamesTheFiles(t *testing.T) {
	s := newScene(t)
	users := s.write("nod.yaml", "mode: ask")
	named := s.write(s.current+"/etc/prod.yaml", "mode: ask")
	plain := s.write(s.current+"/etc/nod.yaml", "# nothing")
	env := s.write(s.current+"/etc/.env", "A=1")
	for path, want := range map[string][]string{"etc": {plain, env}, "etc/prod.yaml": {named, env}, "etc/.env": {plain, env}} {
		cfg, err := s.try(path)
		equal(t, err, nil)
		equal(t, cfg.Files, want)
		for _, place := range append(want, users) {
			if !slices.Contains(cfg.Places, place) {
				t.Errorf("--config %s: %s is not among the places", path, place)
			}
		}
	}
	if _, err := s.try("missing.yaml"); err == nil {
		t.Error("a missing --config was accepted")
	}
}

func TestAMisnamedFileIsRefused(t *testing.T) {
	for _, name := range []string{"nod.yml", "nod.yaml.txt", "config.yaml"} {
		s := newScene(t)
		s.write(name, "mode: ask")
		if _, err := s.try(""); !strings.Contains(fmt.Sprint(err), "rename") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnEnvFileIsKnownInAnyCase(t *testing.T) {
	s := newScene(t)
	cfg, err := s.try(s.write("NOD.ENV", "NOD_CARD_TTL=3m"))
	equal(t, []any{err, len(cfg.Files)}, []any{nil, 1})
}

func TestStepsAndNotices(t *testing.T) {
	cfg := newScene(t).load("NOD_AUTO_STEPS=run", "NOD_HOOK_NOTIFY_AFTER=Never")
	equal(t, []any{cfg.Steps, cfg.NotifyAfter, len(cfg.Warnings)}, []any{"run", time.Duration(0), 0})
	equal(t, newScene(t).load("NOD_HOOK_NOTIFY_AFTER=30s").NotifyAfter, 30*time.Second)
}

func TestACAFileTurnsTLSOn(t *testing.T) {
	s := newScene(t)
	s.write("nod.yaml", "redis: {cluster_addrs: ['h:1'], ca_file: ca.pem}")
	equal(t, s.load().Redis, Redis{ClusterAddrs: []string{"h:1"}, TLS: true, CAFile: s.dir + "/ca.pem"})
}

func TestADescriptorIsAllThatAPlatformNeeds(t *testing.T) {
	from := Source{
		Platforms: []surfaces.Platform{{Name: "matrix", Title: "Matrix", Account: `@\w+`}},
		Environ:   []string{"HOME=" + t.TempDir(), "MATRIX_BOT_TOKEN=" + secret, "NOD_OWNERS=matrix:@ana"},
	}
	before, err := Load(from)
	equal(t, err, nil)
	equal(t, []any{before.Serves("matrix:@ana"), before.Console, before.Secrets}, []any{true, false, []string{secret}})
	equal(t, len(WithoutSecrets([]string{"MATRIX_BOT_TOKEN=a"}, nil, from.Platforms)), 0)

	from.Environ = append(from.Environ, "NOD_MATRIX_API_URL=http://127.0.0.1:1")
	after, err := Load(from)
	equal(t, err, nil)
	equal(t, Changed(before, after), []string{"matrix.api_url"})
}

func TestRulesInAnotherFolderAreNotPassedOverInSilence(t *testing.T) {
	home := t.TempDir()
	load := func(path string, environ ...string) (Config, error) {
		return Load(Source{Path: path, Dir: t.TempDir(), Environ: append(environ, "HOME="+home)})
	}
	cfg, _ := load(home)
	wantWarning(t, cfg, "there are no rules")

	equal(t, os.Symlink(home+"/dotfiles", home+"/.config"), nil)
	if _, err := load(""); !strings.Contains(fmt.Sprint(err), "leads nowhere") {
		t.Errorf("with a dangling link: %v", err)
	}

	equal(t, os.MkdirAll(home+"/dotfiles/nod", 0o700), nil)
	equal(t, os.WriteFile(home+"/dotfiles/nod/nod.yaml", []byte("mode: ask"), 0o600), nil)
	cfg, _ = load("", "XDG_CONFIG_HOME="+t.TempDir())
	wantWarning(t, cfg, ".config/nod/nod.yaml is not read")
}
