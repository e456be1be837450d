package shell

import (
	"slices"
	"strings"
)

// Options of any program whose value is a command.
var execOptions = set("-exec -execdir -ok -okdir --exec -toolexec --toolexec -vettool --vettool --pre --upload-pack --receive-pack")

// starters are one program's options whose value is a command.
type starters struct{ letters, long string }

// By program, or by program and subcommand.
var starterOptions = map[string]starters{
	"git/archive":   {"", "--exec"},
	"git/clone":     {"u", "--upload-pack"},
	"git/difftool":  {"x", "--extcmd"},
	"git/fetch":     {"", "--upload-pack"},
	"git/grep":      {"O", "--open-files-in-pager"},
	"git/ls-remote": {"", "--upload-pack"},
	"git/pull":      {"", "--upload-pack"},
	"git/push":      {"", "--exec --receive-pack"},
	"git/rebase":    {"x", "--exec"},
	"make":          {"E", "--eval"},
	"nix-shell":     {"", "--command --run"},
	"npm":           {"", "--script-shell"},
	"rsync":         {"e", "--rsh --rsync-path"},
	"scp":           {"DSo", ""},
	"sort":          {"", "--compress-program"},
	"tar":           {"FI", "--checkpoint-action --info-script --new-volume-script --rsh-command --to-command --use-compress-program"},
	"zip":           {"", "-TT --unzip-command"},
}

func startersOf(c Command) starters {
	if sub, _ := c.Subcommand(); sub > 0 {
		if s, ok := starterOptions[c.Program()+"/"+c.Words[sub].Text]; ok {
			return s
		}
	}
	return starterOptions[c.Program()]
}

// value returns the command that the first word gives, if that is one of the options.
func (s starters) value(words []Word) (command Word, ok bool) {
	command = words[0]
	if !command.isFlag() || command.Text == "--" {
		return command, false
	}
	name, text, attached := strings.Cut(command.Text, "=")
	long := command.Text[1] == '-'
	if !slices.ContainsFunc(strings.Fields(s.long), func(option string) bool {
		return option == name || long && strings.HasPrefix(option, name) // getopt takes any start.
	}) {
		at := strings.IndexAny(command.Text, s.letters)
		if long || at < 0 {
			return command, false
		}
		text = command.Text[at+1:]
		attached = text != ""
	}
	if !attached && len(words) > 1 {
		return words[1], true
	}
	command.Text = text
	return command, true
}

// options finds the commands that a command's options start.
func (u *unwrapper) options() {
	words := u.outer.Words
	isGit := slices.ContainsFunc(words, func(w Word) bool { return baseName(w) == "git" })
	own := []starters{startersOf(u.outer)}
	for _, inner := range u.inner {
		own = append(own, startersOf(inner))
	}
	for i := 1; i < len(words); i++ {
		w := words[i]
		option, value, attached := strings.Cut(w.Text, "=")
		switch {
		case execOptions[option] && attached:
			u.parse(i, Word{Text: value, Unknown: w.Unknown})
		case execOptions[words[i-1].Text]:
			u.start(i, asWords)
			u.follow(i)
		case isGit && attached && words[i-1].Text == "-c": // Many settings name a command, and an alias hides one.
			u.line.Opaque = u.line.Opaque || strings.HasPrefix(strings.ToLower(option), "alias.")
			u.parse(i, Word{Text: strings.TrimPrefix(value, "!"), Unknown: w.Unknown})
		case !execOptions[option]:
			for _, s := range own {
				if command, ok := s.value(words[i:]); ok {
					u.parse(i, command)
					break
				}
			}
		}
	}
}
