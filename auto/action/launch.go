package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

// This file has the Refine and Respell functions of the programs that start others.

var (
	virtualEnvironment = lazy.Regexp(`(?:^|/)\.?v?env[\w.-]*/bin/activate$`)
	coreTool           = lazy.Regexp(`^(?:bun|deno|go|java|node|python|ruby|rust)(?:@(?:[\d.]+|latest|lts))?$`)
	rubyTest           = lazy.Regexp(`(?:^|/)(?:test|spec)/(?:.*/)?(?:test_\w+|\w+_(?:test|spec))\.rb$`)
)

// env prints the environment if it is given no command.
func env(u *usage) { u.action.ShowsSecret = len(u.starts) == 0 }

// hidesCommand is for a program that builds its commands in a way of its own.
func hidesCommand(u *usage) { u.line.Opaque = true }

// obeysText is for a program that takes commands in a language that nod does not read.
func obeysText(u *usage) {
	u.action.Scripted = true
	for _, w := range u.operands {
		u.line.mentionText(w.Text, u.folders)
	}
}

// interprets is for a program that, given no script, runs what its input holds.
func interprets(u *usage) {
	if u.action.Script == "" && !u.action.Scripted && len(u.starts) == 0 {
		u.readsCode()
	}
}

// runsInput is interprets for a shell, whose input nod can read.
func runsInput(u *usage) {
	if u.action.Script != "" || len(u.starts) > 0 {
		return
	}
	u.action.Scripted, u.action.Local, u.line.Opaque = true, false, true
	if u.source.Input != nil {
		u.startLine(*u.source.Input)
	}
}

// sources is a step for the script that enters a project's Python environment. Any other is a script.
func sources(u *usage) {
	if len(u.operands) == 1 && virtualEnvironment().MatchString(u.operands[0].Text) {
		return
	}
	u.action, u.unproved, u.command.Open = Action{}, false, true
	if len(u.operands) > 0 {
		u.applyRest("program", u.operands)
	}
	runsInput(u)
	u.action.Local = false // It can change what the rest of the line means.
}

// launches is for "python manage.py" and its like, whose script has rows of its own.
func launches(u *usage) {
	command := slices.Clone(u.command.plain[1:])
	command[0].Text = "./" + command[0].Text
	u.startCommand(command)
}

// ruby is given the file of a test to run it.
func ruby(u *usage) {
	interprets(u)
	if !rubyTest().MatchString(u.line.ownWords(u.action.Script)) || !u.action.Local {
		return
	}
	u.action, u.command.Open = Action{Effect: Step}, false
	u.addLoaded(u.operands[0], "")
	u.applyRest("rest", u.operands[1:])
}

// fdExec starts the words after -x, with names that are only known at run time.
func fdExec(u *usage) {
	at := slices.IndexFunc(u.words, func(w shell.Word) bool {
		return slices.Contains([]string{"-x", "-X", "--exec", "--exec-batch"}, w.Text)
	})
	if at < 0 {
		hidesCommand(u)
		return
	}
	u.startCommand(append(slices.Clone(u.words[at+1:]), shell.Word{Text: "*", Unknown: true, Deep: true}))
}

// plusOptions spells the options that a shell is told to turn off, as in +x, with a dash.
func plusOptions(args []shell.Word) []shell.Word {
	for i, w := range args {
		letters, isPlus := strings.CutPrefix(w.Text, "+")
		switch {
		case isPlus && letters != "" && strings.Trim(letters, "eouvx") == "":
			args[i].Text = "-" + letters
		case isPlus:
			args[i].Text = "-" + w.Text
		case !isOption(w) && (i == 0 || !strings.HasSuffix(args[i-1].Text, "o")):
			return args
		}
	}
	return args
}

// killSignal spells "-s KILL" as -KILL.
func killSignal(args []shell.Word) []shell.Word {
	if len(args) > 1 && args[0].Text == "-s" {
		args[1].Text = "-" + args[1].Text
		return args[1:]
	}
	return args
}

// miseExec runs the words after "--". Those before it name tools, which it installs if need be.
func miseExec(u *usage) {
	if u.dashes < 0 {
		u.unproved = u.unproved || len(u.starts) == 0 || len(u.operands) > 0
		return
	}
	for _, tool := range u.operands[:u.dashes] {
		if !coreTool().MatchString(tool.Text) {
			u.applyRole("package", tool, "")
		}
	}
	u.applyRest("command", u.operands[u.dashes:])
}

// means is for a command that stands for one with a further word, as vercel does for vercel deploy.
func means(word string) func(*usage) {
	return func(u *usage) { u.command.meant = append(u.command.meant, shell.Word{Text: word}) }
}

// needsOption is for a row that is true only of a command with one of its options.
func needsOption(u *usage) { u.unproved = u.unproved || len(u.options) == 0 }

// namesVerb is for a command whose last operand says what it does.
func namesVerb(u *usage) {
	if len(u.operands) > 0 {
		u.kind = append(u.kind, u.operands[len(u.operands)-1].Text)
	}
}
