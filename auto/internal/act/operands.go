package act

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
	"nod/internal/lazy"
)

var (
	// Short options whose value is a message, a header or a setting, and no target.
	settingOptions = map[string]string{
		"curl": "AHXdmuw", "gh": "bmt", "git": "Fm", "kill": "s", "kubectl": "o", "mkdir": "m", "sed": "e", "perl": "e",
		"truncate": "s", "mail": "s",
	}
	// Programs whose first operand is a mode or a script.
	modeFirst = words.Set("awk chmod sed")
	// Programs in which -f forces and -r recurses. In many others they name a file.
	filePrograms = words.Set("chgrp chmod chown cp gunzip gzip ln mv rm rsync scp shred")

	forceOption     = lazy.Regexp(`^--?(?:force.*|hard|mirror|no-verify|no-preserve-root|auto-approve)$|^--(?:fo|for|forc|overwrite)$`)
	recursiveOption = lazy.Regexp(`^--(?:rec|recu|recur|recurs.*|all|all-namespaces|cascade)$`)
	address         = lazy.Regexp(`(?:^|[\s'"(=])((?:~?/|https?://)[\w.-]+/[^\s'"),;]*)`)
)

// operands returns what a command names, without its subcommands.
func operands(c shell.Command) (all []Target) {
	program, kind := c.Program(), c.Kind()
	role, verbAt, skipFirst := Name, verbIndex(c), modeFirst[program] && !has(c, "-e")
	if (kind == shell.Utility || modeFirst[program]) && !reachers[program] {
		role = Path
	}
	option, setting := "", false
	for i, w := range c.Words[1:] {
		name, value, attached := strings.Cut(w.Text, "=")
		key, isSetting := option, setting
		option, setting = "", false
		switch {
		case isSetting, w.Text == "", w.Text == "-", w.Text == "--", strings.Contains(w.Text, "{}"):
		case isOption(w) && attached:
			w.Text = value
			all = append(all, Target{Word: w, Option: strings.TrimLeft(name, "-")})
		case strings.HasPrefix(w.Text, "--"):
			if kind != shell.Utility && !forceOption().MatchString(w.Text) && !recursiveOption().MatchString(w.Text) {
				option = w.Text[2:]
			}
		case isOption(w):
			setting = strings.Contains(settingOptions[program], w.Text[len(w.Text)-1:])
			if kind != shell.Utility && len(w.Text) == 2 {
				option = w.Text[1:]
			}
		case i < verbAt && isSubcommand(w.Text):
		case skipFirst:
			skipFirst = false
		case kind == shell.Interpreter && role != Path && strings.ContainsAny(w.Text, " \n("):
			all = append(all, inScript(w)...)
		case attached && program == "dd":
			w.Text = value
			all = append(all, Target{Word: w, Option: name})
		default:
			all = append(all, Target{Word: w, Option: key, Role: role})
		}
	}
	if kind == shell.Interpreter {
		all = append(all, inScript(shell.Word{Text: c.Input})...)
	}
	return all
}

// inScript returns the absolute paths and the URLs in a script.
func inScript(script shell.Word) (all []Target) {
	for _, m := range address().FindAllStringSubmatch(script.Text, -1) {
		all = append(all, Target{Word: shell.Word{Text: m[1]}})
	}
	return all
}

// verbIndex returns the index of the last word that is part of the command's name, as merge is in
// "gh pr merge 12".
func verbIndex(c shell.Command) int {
	sub, _ := c.Subcommand()
	if kind := c.Kind(); kind == shell.Utility || kind == shell.Interpreter && sub == 0 {
		return 0
	}
	last := sub
	for i := max(1, sub); i < min(len(c.Words), sub+4); i++ {
		if !isSubcommand(c.Words[i].Text) {
			break
		}
		verb := words.Split(c.Words[i].Text)[0]
		if words.IsChangeVerb(verb) || verb == "up" || verb == "down" {
			last = i
			break
		}
	}
	// In "kubectl delete pod api" and "gh run rerun 5" the name goes on.
	if next := last + 1; last > 0 && next+1 < len(c.Words) && !isOption(c.Words[next+1]) &&
		(c.Program() == "kubectl" || words.IsChangeVerb(c.Words[next].Text)) {
		last = next
	}
	return last
}

// widens returns the flags that force a command and that make it recursive.
func widens(c shell.Command) (force, recursive string) {
	program := c.Program()
	removes := slices.ContainsFunc(commandName(c), func(word string) bool { return word == "rm" || word == "rmi" || word == "prune" })
	for _, w := range c.Words[1:] {
		name, _, _ := strings.Cut(w.Text, "=")
		short := isOption(w) && w.Text[1] != '-' && (filePrograms[program] || removes)
		if forceOption().MatchString(name) || short && strings.Contains(name, "f") || program == "rsync" && strings.HasPrefix(name, "--del") {
			force = name
		}
		if recursiveOption().MatchString(name) || short && (strings.Contains(name, "R") || strings.Contains(name, "r") && program != "chmod") ||
			short && removes && strings.Contains(name, "a") {
			recursive = name
		}
	}
	return force, recursive
}
