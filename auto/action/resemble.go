package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
)

// Resembles reports whether the command starts pattern's program, under any path or case, with
// pattern's options under any of their names, and its other words in order. In a command that
// starts others or runs a script, the program may be any word.
func (c *Command) Resembles(pattern *Command) bool {
	script, wanted := c.packageScript(), pattern.packageScript()
	if script != nil && wanted != nil && c.Program != "turbo" { // That one takes several.
		// A rule against "npm test" may be there to have another package manager used.
		return (c.Program == pattern.Program || !isStepTask(wanted.Program)) && script.resembles(wanted, 0)
	}
	// A script is named after the program that it runs, and with no such script pnpm runs that program.
	return c.resembles(pattern, 0) || c.respelled().resembles(pattern.respelled(), 0) ||
		script != nil && (script.resembles(pattern, 0) || wanted != nil && script.resembles(wanted, 0))
}

// synonyms are the leading words of commands that do the same.
var synonyms = [][2]string{
	{"docker container rm", "docker rm"}, {"docker container kill", "docker kill"},
	{"docker container stop", "docker stop"}, {"docker container run", "docker run"},
	{"docker container exec", "docker exec"}, {"docker container create", "docker create"},
	{"docker container start", "docker start"}, {"docker container restart", "docker restart"},
	{"docker container ls", "docker ps"}, {"docker container logs", "docker logs"},
	{"docker image rm", "docker rmi"}, {"docker image ls", "docker images"}, {"docker image tag", "docker tag"},
	{"docker image push", "docker push"}, {"docker image pull", "docker pull"},
	{"docker image build", "docker build"}, {"docker buildx build", "docker build"},
	{"mise run", "mise"}, {"rake", "rails"},
}

// respelled returns the command under the second of its synonyms, if it has the first.
func (c *Command) respelled() *Command {
	if c.Program != "docker" && c.Program != "mise" && c.Program != "rake" {
		return c
	}
	for _, pair := range synonyms {
		long := strings.Fields(pair[0])
		if c.Program != long[0] || len(c.canonical) < len(long) || !hasPrefix(c.canonical[1:], long[1:]) {
			continue
		}
		other := *c
		other.canonical, other.words = strings.Fields(pair[1]), nil
		for _, word := range other.canonical {
			other.words = append(other.words, shell.Word{Text: word})
		}
		other.words = append(other.words, c.plain[len(long):]...)
		other.Program, other.plain = other.canonical[0], other.words
		if len(other.words) > 1 { // A rule on all of rake is none on all of rails.
			return &other
		}
	}
	return c
}

// packageScript returns the script of package.json that the command runs, with its words, or nil.
func (c *Command) packageScript() *Command {
	if c.Program == "node" && len(c.words) > 2 && c.words[1].Text == "--run" {
		return newCommand(start{words: c.words[2:]})
	}
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "turbo"}, c.Program) {
		return nil
	}
	name := c.task
	if slices.Contains([]string{"publish", "start", "test"}, c.Subcommand) {
		name = c.Subcommand
	}
	args := c.words[1:]
	at := slices.IndexFunc(args, func(w shell.Word) bool { return w.Text == name })
	if name == "" || at < 0 {
		return nil
	}
	before := slices.DeleteFunc(slices.Clone(args[:at]), func(w shell.Word) bool { return w.Text == c.Subcommand })
	script := newCommand(start{words: slices.Concat(args[at:], before)})
	script.options = c.options
	return script
}

// Script returns the file that an interpreter is given as a command of its own, or nil.
func (c *Command) Script() *Command {
	at := 1 + slices.IndexFunc(c.words[1:], func(w shell.Word) bool { return !isOption(w) })
	folder, _ := path.Split(c.words[0].Text)
	isScriptItself := folder != "" && !slices.Contains(systemFolders, folder)
	if !c.runsScript || at == 0 || isScriptItself || !strings.ContainsAny(c.words[at].Text, "./") {
		return nil
	}
	return newCommand(start{words: c.words[at:]})
}

// resembles lets some of pattern's words be missing.
func (c *Command) resembles(pattern *Command, spare int) bool {
	at := slices.IndexFunc(c.words, func(w shell.Word) bool {
		name := programName(w.Text)
		isVariant := pattern.Program == "mkfs" && strings.HasPrefix(name, "mkfs.")
		return name == pattern.Program || isVariant || c.launcher && name == pattern.Program+"-cli" // Its package.
	})
	rest, wanted := c.words[at+1:], pattern.words[1:]
	switch {
	case len(pattern.canonical) > 0 && hasPrefix(c.canonical, pattern.canonical):
		rest, wanted = c.plain[len(pattern.canonical):], pattern.plain[len(pattern.canonical):]
		if len(pattern.plain) < len(pattern.words) { // It names options before its subcommand.
			rest, wanted = c.words[1:], pattern.words[1:]
		}
	case at == 0 && c.harmless && len(c.canonical) > 1 && len(pattern.canonical) > 1: // git stash push is no git push.
		return false
	case at == 0 && c.partsWaysWith(pattern):
		return false
	case at < 0 || at > 0 && !c.mayStart(at, pattern):
		return false
	}
	rest = slices.Concat(rest, c.meant)
	for _, g := range c.given {
		if g.hasValue && g.role != "text" { // It may be attached, as in -XDELETE.
			rest = append(rest, g.word)
		}
	}
	for _, want := range wanted {
		if isOption(want) {
			if !c.hasOption(want.Text) {
				return false
			}
			continue
		}
		i := slices.IndexFunc(rest, func(w shell.Word) bool {
			return sameWord(w, want) || c.Program == "kubectl" && isOfKind(w.Text, want.Text)
		})
		if i < 0 {
			spare--
		}
		if spare < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

// partsWaysWith reports whether two commands differ only in their last subcommand, as "gh pr create" and
// "gh pr merge" do.
func (c *Command) partsWaysWith(pattern *Command) bool {
	last := len(pattern.canonical) - 1
	return last >= 2 && len(c.canonical) == last+1 && hasPrefix(c.canonical, pattern.canonical[:last])
}

// mayStart reports whether a later word, which is pattern's program, may stand for that program.
func (c *Command) mayStart(at int, pattern *Command) bool {
	// pip install is a part of uv.
	isPartOf := len(pattern.canonical) > 1 && hasPrefix(c.canonical[min(1, len(c.canonical)):], pattern.canonical)
	handsOn := c.Open && (c.words[at-1].Text == "--" || len(pattern.words) > 1)
	isBundled := at == 1 && !c.harmless && len(c.canonical) <= 1 && len(pattern.words) > 1 // As in minikube kubectl.
	return c.wrapper || c.runsScript || isPartOf || handsOn || isBundled
}

// sameWord also finds a word as the value of an option, as where a refspec leads, as a folder whose files a glob
// takes, as a number with a leading zero, as a host after a user, and as the start of an address.
func sameWord(w, want shell.Word) bool {
	end := w.Text[strings.LastIndexAny(w.Text, "=:+")+1:]
	spellings := []string{w.Text, end, strings.TrimPrefix(end, "refs/heads/")}
	if strings.HasSuffix(w.Text, "/*") || isNumber(w.Text) {
		spellings = append(spellings, strings.TrimPrefix(strings.TrimSuffix(w.Text, "*"), "0"))
	}
	spellings = append(spellings, w.Text[strings.LastIndexByte(w.Text, '@')+1:], strings.TrimSuffix(w.Text, ".service"))
	rest, found := strings.CutPrefix(w.Text, strings.TrimSuffix(want.Text, "/"))
	if found && strings.Contains(want.Text, "://") {
		return strings.IndexAny(rest+"/", "/?#") == 0
	}
	return slices.ContainsFunc(spellings, func(text string) bool {
		return strings.EqualFold(path.Clean(text), path.Clean(want.Text))
	})
}

func (c *Command) hasOption(want string) bool {
	wantName, wantValue, valued := strings.Cut(want, "=")
	hasValue := func(w shell.Word) bool { return sameWord(w, shell.Word{Text: wantValue}) }
	if valued && !slices.ContainsFunc(c.words, hasValue) {
		return false
	}
	if slices.Contains(c.options, wantName) {
		return true
	}
	var letters strings.Builder
	for _, w := range c.words {
		name := optionName(w)
		// getopt takes any start of a long option, unless that is an option itself.
		abbreviated := len(name) > 2 && name[1] == '-' && strings.HasPrefix(wantName, name)
		forces := name == "-f" && wantName == "--force" || name == "--force" && wantName == "-f"
		if name == wantName || (abbreviated || forces) && !slices.Contains(c.options, name) {
			return true
		}
		if isOption(w) && name != "-" && name[1] != '-' {
			letters.WriteString(name[1:])
		}
	}
	for _, name := range c.options {
		if len(name) == 2 {
			letters.WriteString(name[1:])
		}
	}
	return len(wantName) > 1 && wantName[1] != '-' && strings.Trim(wantName[1:], letters.String()) == ""
}
