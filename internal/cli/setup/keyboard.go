package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

var errStopped = errors.New("stopped")

// Keyboard asks questions at a terminal.
type Keyboard struct {
	fd     int
	editor *term.Terminal
}

// NewKeyboard returns nil unless both files are terminals.
func NewKeyboard(in, out *os.File) *Keyboard {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	return &Keyboard{int(in.Fd()), term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, "")}
}

// read turns the terminal's own echo off before it prompts, and on again even after Ctrl-C.
func (k *Keyboard) read(prompt string, secret bool) (line string, err error) {
	before, err := term.MakeRaw(k.fd)
	if err != nil {
		return "", fmt.Errorf("prepare the terminal: %w", err)
	}
	defer func() { err = cmp.Or(err, term.Restore(k.fd, before)) }()
	if width, height, err := term.GetSize(k.fd); err == nil && width > 0 {
		_ = k.editor.SetSize(width, height) // Only a long line would look wrong.
	}
	if secret {
		line, err = k.editor.ReadPassword(prompt)
	} else {
		k.editor.SetPrompt(prompt)
		line, err = k.editor.ReadLine()
	}
	if err != nil {
		_, _ = k.editor.Write([]byte("\n")) // The terminal may be gone.
		return "", errStopped
	}
	return strings.TrimSpace(line), nil
}

// ask takes an empty answer for the usual one.
func (k *Keyboard) ask(question, usual string) (string, error) {
	if usual != "" {
		question += " [" + usual + "]"
	}
	answer, err := k.read(question+": ", false)
	return cmp.Or(answer, usual), err
}

// askSecret shows nothing of the answer. An empty one keeps the known secret.
func (k *Keyboard) askSecret(question, known string) (string, error) {
	hint := " (not shown): "
	if known != "" {
		hint = " (not shown; Enter keeps the one that is set): "
	}
	answer, err := k.read(question+hint, true)
	return cmp.Or(answer, known), err
}

// choose accepts a choice, or a start that only one has. The first is the usual one.
func (k *Keyboard) choose(question string, choices ...string) (string, error) {
	for {
		answer, err := k.ask(question+" ("+strings.Join(choices, ", ")+")", choices[0])
		if err != nil {
			return "", err
		}
		var fitting []string
		for _, choice := range choices {
			if strings.HasPrefix(choice, strings.ToLower(answer)) {
				fitting = append(fitting, choice)
			}
		}
		if len(fitting) == 1 {
			return fitting[0], nil
		}
	}
}
