package action

import (
	"cmp"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
)

// execOptions are options whose value is a command, in whichever program has them.
var execOptions = words.Set("-exec --exec -toolexec --toolexec --pre --upload-pack --receive-pack")

// readUnknownProgram reads a command that no row describes.
func (u *usage) readUnknownProgram() {
	first := u.words[0]
	u.kind, u.command.Open = []string{first.Text}, true
	if strings.Contains(first.Text, "/") && u.registry == "" {
		u.addScript(first)
	}
	u.readUnknownWords(u.words[1:])
	if namesPayment(nameWords(strings.Join(u.kind, " "))) {
		u.action.Effect = Pay
	}
	if input := u.source.Input; input != nil {
		u.action.Scripted = true
		u.line.mentionText(input.Text, u.folders)
	}
	u.finish()
}

// readUnknownSubcommand reads a command of which the table has only the start.
func (u *usage) readUnknownSubcommand(unlisted, rest []shell.Word) {
	for _, g := range u.options {
		if g.role == "starts" || g.role == "setting" {
			u.applyRole(g.role, g.word, "")
		}
	}
	u.unlisted = unlisted
	u.readUnknownWords(rest)
	u.finish()
}

// readUnknownWords takes leading bare words for a subcommand, and all but options for targets.
func (u *usage) readUnknownWords(words []shell.Word) {
	u.form, u.options, u.operands = form{row: &row{}}, nil, nil
	for taken := 0; len(words) > 0 && taken < maxKindWords && isBareWord(words[0].Text); taken++ {
		if !u.command.Open {
			u.command.Subcommand = cmp.Or(u.command.Subcommand, words[0].Text)
		}
		u.kind, words = append(u.kind, words[0].Text), words[1:]
	}
	for i, w := range words {
		if name, command, attached := strings.Cut(w.Text, "="); execOptions[name] && attached {
			u.startLine(withText(w, command))
		} else if execOptions[name] && i+1 < len(words) {
			u.startLine(words[i+1])
		}
		if isOption(w) {
			u.unlisted = append(u.unlisted, w)
		} else {
			u.action.Targets = append(u.action.Targets, u.guess(w, "")...)
		}
		u.action.Width |= widthOf(w.Text)
	}
}

// widthOf reads the options that widen most programs.
func widthOf(option string) Width {
	switch name, _, _ := strings.Cut(option, "="); name {
	case "--force", "--hard", "--yes", "--auto-approve", "-auto-approve":
		return Forced
	case "--recursive", "--all", "--all-namespaces":
		return Recursive
	}
	return 0
}

// reachesRow reports whether the command names a subcommand of the program's that has a row.
func (s start) reachesRow(program *node) bool {
	trial := usage{start: s, command: newCommand(s)}
	n, _ := trial.descend(program, true)
	return n != program && len(n.rows) > 0
}
