package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"nod/auto"
	"nod/internal/config"
	"nod/internal/lazy"
)

// offerRules offers those of the project's rules that the user's settings lack.
func (s *Setup) offerRules(known settings) error {
	if known.err != nil {
		if s.AllowRules != nil && *s.AllowRules {
			return fmt.Errorf("no rule was written: %w", known.err)
		}
		return nil
	}
	rules := slices.DeleteFunc(OfferedRules(s.Dir), func(r auto.Rule) bool {
		return slices.ContainsFunc(known.Rules, func(have auto.Rule) bool { return sameRule(r, have) })
	})
	path := filepath.Join(known.folder, "nod.yaml")
	if len(rules) == 0 {
		s.say("%s already has the rules for this project.", path)
		return nil
	}
	offer := "These rules would let edits, builds and tests run with no card:\n  - " + strings.Join(ruleLines(rules), "\n  - ") + `
A test run executes the agent's edits, so with them the agent can run any code as you.
They apply in every workspace, not only this one, and a command is allowed with any further arguments.`
	if !s.agrees(s.AllowRules, offer, "Add them to "+path+"?", "To let edits, builds and tests run with no card, run this again with --allow-rules.") {
		return nil
	}
	if err := s.addRules(path, known.Config, rules); err != nil {
		return fmt.Errorf("no rule was written: %w", err)
	}
	s.say("Added the rules to %s.", path)
	s.todo = append(s.todo, "Restart nod, if it is running, so that it reads the rules.")
	if local := filepath.Join(s.Dir, "nod.yaml"); local != path && project(s.Dir).has("nod.yaml") {
		s.todo = append(s.todo, fmt.Sprintf("Start nod from another folder, or with --config: here it reads %s instead.", local))
	}
	return nil
}

// sameRule is also true when the user has an ask or deny rule for exactly this.
func sameRule(a, b auto.Rule) bool {
	return a.Command == b.Command && (a.Command != "" || a.Tool == b.Tool) && maps.Equal(a.Args, b.Args)
}

func ruleLines(rules []auto.Rule) (lines []string) {
	for _, r := range rules {
		match := fmt.Sprintf("command: %q", r.Command)
		if r.Command == "" {
			match = fmt.Sprintf("args: {path: %q}", r.Args["path"])
		}
		lines = append(lines, fmt.Sprintf("{tool: %s, %s, action: %s}", r.Tool, match, r.Action))
	}
	return lines
}

// addRules writes the new file only once nod has loaded it as the old settings and the rules.
func (s *Setup) addRules(path string, before config.Config, rules []auto.Rule) error {
	f, err := readFile(path)
	if err != nil {
		return err
	}
	text := withRules(f, ruleLines(rules))
	after, err := s.loadDraft(filepath.Dir(path), text)
	before.Rules = slices.Concat(rules, before.Rules)
	for _, c := range []*config.Config{&before, &after} {
		c.Files, c.Places, c.Warnings = nil, nil, nil
	}
	if _, io := errors.AsType[*os.PathError](err); io {
		return err
	}
	if err != nil || !reflect.DeepEqual(before, after) {
		return fmt.Errorf("%s is laid out in a way that nod cannot add to safely: put the rules above under its rules yourself", path)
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
	endMark   = lazy.Regexp(`(?m)^\.\.\.\s`)
	flowRules = lazy.Regexp(`[{,\s]["']?rules["']?\s*:\s*\[`)
)

// withRules puts rules, each written on one line, first in a YAML file's list of rules. It edits
// text, since printing a parsed file would change its layout. The result must be checked.
func withRules(f file, rules []string) string {
	text, nl := f.text, f.newline()
	if text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		text += nl
	}
	insert := func(at int, part string) string { return text[:at] + part + text[at:] }
	block := func(indent string) string { return indent + "- " + strings.Join(rules, nl+indent+"- ") + nl }
	flow := func(at int) string {
		if strings.HasPrefix(strings.TrimLeft(text[at:], space), "]") {
			return insert(at, strings.Join(rules, ", "))
		}
		return insert(at, strings.Join(rules, ", ")+", ")
	}

	indent := ""
	if first := content().FindStringSubmatchIndex(text); first != nil {
		if indent = text[first[2]:first[3]]; text[first[3]] == '{' {
			if list := flowRules().FindStringIndex(text); list != nil {
				return flow(list[1])
			}
			return insert(first[3]+1, `"rules": [`+strings.Join(rules, ", ")+"], ")
		}
	}
	key := regexp.MustCompile(`(?m)^` + indent + `["']?rules["']?[ \t]*:([ \t]*(?:\[ *\]|~|null)?)[^\n]*\n`).FindStringSubmatchIndex(text)
	if key == nil {
		at := len(text)
		if end := endMark().FindStringIndex(text); end != nil {
			at = end[0]
		}
		return insert(at, indent+"rules:"+nl+block(indent+"  "))
	}
	value, lineEnd := text[key[2]:key[3]], key[1]
	next := content().FindStringSubmatchIndex(text[lineEnd:])
	switch {
	case strings.TrimSpace(value) != "": // An empty list.
		return text[:key[2]] + text[key[3]:lineEnd] + block(indent+"  ") + text[lineEnd:]
	case text[key[3]] == '[':
		return flow(key[3] + 1)
	case next != nil && text[lineEnd+next[3]] == '[':
		return flow(lineEnd + next[3] + 1)
	case next != nil && text[lineEnd+next[3]] == '-':
		return insert(lineEnd, block(text[lineEnd+next[2]:lineEnd+next[3]]))
	}
	return insert(lineEnd, block(indent+"  "))
}
