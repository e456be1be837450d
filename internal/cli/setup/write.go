package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nod/internal/config"
)

const yamlHead = `# nod's settings. Tokens and keys are in .env, beside this file.
# nod doctor checks both. SIGHUP reloads owners, rules and guidance; the rest needs a restart.

`

const yamlTail = `
# The strictest rule that matches wins. nod report suggests more.
rules:
#  - {tool: shell, command: "git push", action: ask}
#  - {tool: edit, args: {path: "docs/**"}, action: allow}

# What a model judge should always leave to you, in your own words.
# guidance: Anything that touches production.
`

func (s *Setup) yaml() string {
	var b strings.Builder
	b.WriteString(yamlHead)
	if s.Platform == terminal {
		b.WriteString("# Cards appear in the terminal that runs nod serve.\nconsole: true\n\n")
	}
	if s.Owner != "" {
		b.WriteString("# Whose consent counts. Cards go to the direct chat with the first account.\n")
		fmt.Fprintf(&b, "owners:\n  - accounts: [%q]\n\n", s.Owner)
	}
	if s.APIURL != "" {
		fmt.Fprintf(&b, "%s:\n  api_url: %q\n\n", s.Platform, s.APIURL)
	}
	b.WriteString("# What decides whether you asked for a call: literal (no model), openai or decisions.\njudge:\n")
	if s.judge.URL == "" {
		fmt.Fprintf(&b, "  kind: %s\n", config.JudgeLiteral)
	} else {
		fmt.Fprintf(&b, "  kind: %s\n  url: %q\n  model: %q\n", s.judge.Kind, s.judge.URL, s.judge.Model)
	}
	if s.Judge == local {
		b.WriteString("  timeout: 60s # A local model can be slow.\n")
	}
	return b.String() + yamlTail
}

func (s *Setup) write() error {
	d := s.draft
	if err := os.MkdirAll(filepath.Dir(d.YAMLPath), 0o700); err != nil {
		return fmt.Errorf("create the settings' folder: %w", err)
	}
	if d.Dotenv != "" {
		if old, _ := os.ReadFile(d.DotenvPath); bytes.Contains(old, []byte("\r\n")) {
			d.Dotenv = strings.ReplaceAll(d.Dotenv, "\n", "\r\n")
		}
		if err := replace(d.DotenvPath, d.Dotenv); err != nil {
			return fmt.Errorf("write %s: %w", d.DotenvPath, err)
		}
		s.say("Wrote %s, which only you can read.", d.DotenvPath)
	}
	if old, err := os.ReadFile(d.YAMLPath); err == nil && string(old) != d.YAML {
		kept, err := writeNew(d.YAMLPath+".*.old", string(old))
		if err != nil {
			return fmt.Errorf("keep a copy of %s: %w", d.YAMLPath, err)
		}
		s.say("Your earlier settings are in %s. Their rules no longer apply: copy over those that you want.", kept)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := replace(d.YAMLPath, d.YAML); err != nil {
		return fmt.Errorf("write %s: %w", d.YAMLPath, err)
	}
	s.say("Wrote %s.", d.YAMLPath)
	return nil
}

// replace gives a file, or the file that it links to, a new text all at once, with mode 0600.
func replace(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary, err := writeNew(path+".*", text)
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// writeNew makes a private file whose path is pattern with its last * filled in.
func writeNew(pattern, text string) (string, error) {
	file, err := os.CreateTemp(filepath.Split(pattern))
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
