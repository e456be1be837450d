package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// The scripts know no command. At each Tab they hand nod the line up to the cursor, and offer
// files when it has nothing to say, so a saved script still fits after an upgrade.
const (
	bashScript = `_nod() {
	local word
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		[[ $COMP_WORDBREAKS == *=* ]] && word=${word#*=}
		[[ $word ]] && COMPREPLY+=("$word")
	done <<<"$(command nod completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)"
}
complete -o default -F _nod nod
`
	zshScript = `#compdef nod
_nod() {
	local -a found
	found=(${(f)"$(command nod completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
	if (($#found)); then
		found=(${found/$'\t'/:})
		_describe nod found
	else
		compset -P '--[^=]#='
		_files
	fi
}
if [[ $funcstack[1] == _nod ]]; then
	_nod
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit }
	compdef _nod nod
fi
`
	fishScript = `function __nod_complete
	set -l line (commandline --current-process --cut-at-cursor | string collect)
	set -g __nod_found (command nod completion fish --line="$line" 2>/dev/null)
	set -q __nod_found[1]
end
complete -c nod -e
complete -c nod -f -n __nod_complete -a '$__nod_found'
`
)

type completionCommand struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"One of: ${enum}."`
	Line  *string `hidden:"" help:"Print the words that can end this line, instead of the script."`
}

func (*completionCommand) Help() string {
	return `Put one line into your shell's start-up file:

  eval "$(nod completion bash)"    # ~/.bashrc
  eval "$(nod completion zsh)"     # ~/.zshrc
  nod completion fish | source     # ~/.config/fish/config.fish`
}

func (c *completionCommand) Run(parsed *kong.Context) error {
	text := map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.Shell]
	if c.Line != nil {
		text = strings.Join(complete(parsed.Model.Node, *c.Line), "\n")
	}
	_, err := fmt.Print(text)
	return err
}

// complete returns the words that can replace the last one of line. A tab and a description
// follow those that have one.
func complete(root *kong.Node, line string) []string {
	cut := strings.LastIndexAny(line, " \t\n") + 1
	words, last := strings.Fields(line[:cut]), line[cut:]
	at := cursor{command: root}
	for _, word := range words[min(1, len(words)):] {
		if at.advance(word); at.foreign {
			return nil
		}
	}
	return slices.DeleteFunc(at.choices(last), func(choice string) bool { return !strings.HasPrefix(choice, last) })
}

// cursor is a place in the grammar.
type cursor struct {
	command *kong.Node
	args    int        // How many of the command's arguments are given.
	open    *kong.Flag // The flag that waits for its value.
	foreign bool       // The rest of the line is not for nod to complete.
}

func (c *cursor) advance(word string) {
	child := slices.IndexFunc(c.command.Children, func(n *kong.Node) bool { return n.Name == word })
	switch {
	case c.open != nil:
		c.open = nil
	case word == "--":
		c.foreign = true
	case strings.HasPrefix(word, "-"):
		if flag := c.flag(word); flag != nil && !flag.IsBool() {
			c.open = flag
		}
	case child >= 0:
		c.command = c.command.Children[child]
	default:
		c.foreign = !c.command.Leaf() || c.args < len(c.command.Positional) && c.command.Positional[c.args].Passthrough
		c.args++
	}
}

func (c *cursor) flags() []*kong.Flag {
	return slices.Concat(c.command.AllFlags(true)...)
}

func (c *cursor) flag(word string) *kong.Flag {
	for _, flag := range c.flags() {
		if word == "--"+flag.Name || word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

func (c *cursor) choices(word string) (choices []string) {
	name, value, joined := strings.Cut(word, "=")
	switch {
	case c.open != nil:
		return enumChoices(c.open.Value, "", word)
	case joined && c.flag(name) != nil:
		return enumChoices(c.flag(name).Value, name+"=", value)
	case strings.HasPrefix(word, "-"):
		for _, flag := range c.flags() {
			choices = append(choices, described("--"+flag.Name, flag.Help))
			if flag.Tag.Negatable != "" {
				choices = append(choices, "--no-"+flag.Name)
			}
		}
	case c.args < len(c.command.Positional):
		return enumChoices(c.command.Positional[c.args], "", word)
	default:
		for _, child := range c.command.Children {
			choices = append(choices, described(child.Name, child.Help))
		}
	}
	return choices
}

// enumChoices returns what value can be, after prefix and any items of a list that are typed.
func enumChoices(value *kong.Value, prefix, typed string) (choices []string) {
	if value.IsSlice() {
		prefix += typed[:strings.LastIndex(typed, ",")+1]
	}
	for _, choice := range value.EnumSlice() {
		if choice != "" {
			choices = append(choices, prefix+choice)
		}
	}
	return choices
}

func described(word, help string) string {
	sentence, _, _ := strings.Cut(help, ". ")
	return word + "\t" + strings.TrimSuffix(sentence, ".")
}
