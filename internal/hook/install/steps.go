package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"nod/internal/config"
	"nod/internal/lazy"
)

const stepsOffer = `With auto.steps: run, edits, builds, tests and local commits run with no card, in every workspace.
A build or a test executes the agent's edits, so with it the agent can run any code as you.
Without it, the first such call in each workspace gets a card that offers "Allow work here".`

// offerSteps offers the setting auto.steps: run, unless the user has it.
func (s *Setup) offerSteps(known settings) error {
	path := filepath.Join(known.folder, "nod.yaml")
	switch {
	case known.err != nil && s.AllowSteps != nil && *s.AllowSteps:
		return fmt.Errorf("auto.steps was not set: %w", known.err)
	case known.err != nil:
		return nil
	case known.Steps == "run":
		s.say("auto.steps is already set to run.")
		return nil
	}
	hint := "To let edits, builds and tests run with no card in every workspace, run this again with --allow-rules."
	if !s.agrees(s.AllowSteps, stepsOffer, "Set it in "+path+"?", hint) {
		return nil
	}
	if err := s.setSteps(path, known.Config); err != nil {
		return fmt.Errorf("auto.steps was not set: %w", err)
	}
	s.say("Set auto.steps to run in %s.", path)
	s.todo = append(s.todo, "Restart nod, if it is running, so that it reads the setting.")
	return nil
}

// setSteps writes the new file only once nod has loaded it as the old settings with that one change.
func (s *Setup) setSteps(path string, want config.Config) error {
	if s.getenv("NOD_AUTO_STEPS") != "" {
		return errors.New("NOD_AUTO_STEPS overrides the file: unset it")
	}
	f, err := readFile(path)
	if err != nil {
		return err
	}
	text := withSteps(f.text, f.newline())
	got, err := s.loadDraft(filepath.Dir(path), text)
	want.Steps = "run"
	for _, c := range []*config.Config{&want, &got} {
		c.Files, c.Places, c.Warnings = nil, nil, nil
	}
	if _, io := errors.AsType[*os.PathError](err); io {
		return err
	}
	if err != nil || !reflect.DeepEqual(want, got) {
		return fmt.Errorf("%s is laid out in a way that nod cannot add to safely: set it there yourself", path)
	}
	_, err = f.replace(text)
	return err
}

// loadDraft loads a text from the folder where it will be, so that its paths mean the same.
func (s *Setup) loadDraft(folder, text string) (_ config.Config, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return config.Config{}, err
	}
	draft, err := os.CreateTemp(folder, ".nod-*.yaml")
	if err != nil {
		return config.Config{}, err
	}
	defer func() { err = errors.Join(err, os.Remove(draft.Name())) }()
	_, err = draft.WriteString(text)
	if err := errors.Join(err, draft.Close()); err != nil {
		return config.Config{}, err
	}
	return config.Load(config.Source{Path: draft.Name(), Dir: folder, Environ: s.Environ, Platforms: s.Platforms})
}

var (
	// content finds the next line that holds YAML, and its indentation.
	content = lazy.Regexp(`(?m)^( *)(?:[^\s#%.-]|-[^-])`)
	// endMark is the optional last line of a YAML document.
	endMark  = lazy.Regexp(`(?m)^\.\.\.\s`)
	stepsAsk = lazy.Regexp(`(?m)^(?:[^#\n]*[\s{,])?["']?steps["']?\s*:\s*["']?(ask)\b`)
	flowAuto = lazy.Regexp(`(?m)^(?:[^#\n]*[\s{,])?["']?auto["']?\s*:\s*\{`)
)

// withSteps sets auto.steps to run in a YAML file. It edits text, since printing a parsed file
// would change its layout. The result must be checked.
func withSteps(text, newline string) string {
	if text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		text += newline
	}
	insert := func(at int, parts ...string) string {
		return strings.Join(slices.Concat([]string{text[:at]}, parts, []string{text[at:]}), "")
	}
	if value := stepsAsk().FindStringSubmatchIndex(text); value != nil {
		return text[:value[2]] + "run" + text[value[3]:]
	}
	if brace := flowAuto().FindStringIndex(text); brace != nil {
		return insert(brace[1], `"steps": "run", `)
	}
	indent := ""
	if first := content().FindStringSubmatchIndex(text); first != nil {
		if indent = text[first[2]:first[3]]; text[first[3]] == '{' {
			return insert(first[3]+1, `"auto": {"steps": "run"}, `)
		}
	}
	inner := indent + "  "
	if key := regexp.MustCompile(`(?m)^` + indent + `["']?auto["']?[ \t]*:.*\n`).FindStringIndex(text); key != nil {
		if next := content().FindStringSubmatch(text[key[1]:]); next != nil && len(next[1]) > len(indent) {
			inner = next[1]
		}
		return insert(key[1], inner, "steps: run", newline)
	}
	at := len(text)
	if end := endMark().FindStringIndex(text); end != nil {
		at = end[0]
	}
	return insert(at, indent, "auto:", newline, inner, "steps: run", newline)
}
