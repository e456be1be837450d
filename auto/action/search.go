package action

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const maxPatternBytes = 1000

var (
	// Lines such as files of credentials hold. A search that would print one is no read.
	secretLines = []string{
		"SECRET_KEY=x", "API_KEY=x", "DB_PASSWORD=x", "ACCESS_TOKEN=x", "password: x", "client_secret: x", "private_key: x",
		"=sk_live_", "=sk-ant-", "=sk-proj-", "=ghp_", "=github_pat_", "=xoxb-", "=AKIA", "=glpat-",
		"=postgres://", "=mongodb+srv://", "-----BEGIN RSA PRIVATE KEY-----",
	}
	variableInPattern = lazy.Regexp(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]*)+`)
	// Endings of files that are no place for credentials, so that a search of those alone shows none.
	sourceEndings = words.Set(`c cc cpp cs css ex exs go h hpp html java js jsx kt lock md mdx mjs mod php proto py rb
		rs rst scala scss sql sum svelte swift ts tsx vue`)
)

// searchesForSecret reports whether a pattern is aimed at the lines of a file of credentials, or matches any line.
func searchesForSecret(patterns []string, ignoresCase bool) bool {
	for _, pattern := range patterns {
		if len(pattern) > maxPatternBytes {
			return true
		}
		names := variableInPattern().FindAllString(pattern, -1)
		if slices.ContainsFunc(names, namesSecret) {
			return true
		}
		expression := strings.NewReplacer(`\|`, "|", `\<`, `\b`, `\>`, `\b`).Replace(pattern)
		if ignoresCase {
			expression = "(?i)" + expression
		}
		compiled, err := regexp.Compile(expression)
		matches := func(line string) bool { return matchesWholeWords(compiled, line) }
		if err == nil && slices.ContainsFunc(secretLines, matches) {
			return true
		}
	}
	return false
}

// matchesWholeWords passes over a pattern that only happens to be a part of a word, or a common word, of the line.
func matchesWholeWords(pattern *regexp.Regexp, line string) bool {
	at := pattern.FindStringIndex(line)
	if at == nil {
		return false
	}
	literal, isLiteral := pattern.LiteralPrefix()
	if isLiteral && literal != "" && literal != "=" || at[1]-at[0] > 1 && !strings.ContainsAny(line[at[0]:at[1]], "=:") {
		return hasAny(nameWords(line[at[0]:at[1]]), secretWords) || strings.HasPrefix(line, "=") && at[1]-at[0] > 3
	}
	return true
}

// mayHoldSecretFiles reports whether a path or glob may stand for more than source files or one named file.
func mayHoldSecretFiles(name string) bool {
	ending := strings.TrimPrefix(path.Ext(name), ".")
	return !slices.ContainsFunc([]string{ending}, isSourceEndings) && (ending == "" || hasWildcard(name))
}

func isSourceEndings(list string) bool {
	endings := strings.Split(strings.Trim(list, "{}"), ",")
	return !slices.ContainsFunc(endings, func(e string) bool { return !sourceEndings[e] })
}

// searches is for grep and its like.
func searches(u *usage) {
	const matching = "-E -F -G -P -e -i -v -w -x "
	// With -e, -f or --files, the first operand is a file too.
	if u.has("-e -f --files") && len(u.operands) > 0 {
		u.addPath(u.operands[0], Opens, "")
		u.patterns = u.patterns[:len(u.patterns)-1]
	} else if len(u.operands) > 0 && u.operands[0].Glob {
		u.addPath(u.operands[0], Opens, "")
	}
	named := slices.ContainsFunc(u.action.Targets, func(t Target) bool { return t.Role == Path })
	descends := u.command.Program == "rg" && !u.source.Fed || u.command.Program == "git" || u.has("--recursive -R")
	if descends && !named {
		u.addCurrentFolder()
	}
	if u.has("-l -L --files") {
		listsNames(matching + "-0 -g -I -l -L --recursive -s -t -Z --files --include --exclude --exclude-dir --null")(u)
		return
	}
	filtersNames(matching + "-z")(u)

	// rg leaves out hidden and ignored files, and git those that it does not track.
	seesAll := u.command.Program != "git" && (u.command.Program != "rg" || u.has("--hidden --no-ignore -u -g --iglob"))
	handedAny := u.by != nil && u.by.Program != "timeout"
	if seesAll && (descends || handedAny) && !u.has("-c -q") && u.searchesAnyFile() {
		var patterns []string
		for _, w := range u.patterns {
			patterns = append(patterns, w.Text)
			u.unproved = u.unproved || w.Unknown
		}
		u.action.ShowsSecret = u.has("-v -f") || searchesForSecret(patterns, u.has("-i"))
	}
}

func (u *usage) searchesAnyFile() bool {
	excludes := func(g given) bool { return strings.HasPrefix(g.word.Text, "!") }
	selections := slices.DeleteFunc(u.named("--include -g --iglob"), excludes)
	if len(selections) > 0 {
		return slices.ContainsFunc(selections, func(g given) bool { return mayHoldSecretFiles(g.word.Text) })
	}
	return !u.has("--type") && slices.ContainsFunc(u.action.Targets, func(t Target) bool {
		return t.Role == Path && t.Place != InLibrary && mayHoldSecretFiles(t.Value)
	})
}

// namesMatching is a glob for the names that a pattern of grep's is aimed at.
func namesMatching(pattern string) shell.Word {
	text := strings.NewReplacer(`\`, "", "^", "", "$", "", ".*", "*").Replace(pattern)
	if !strings.HasPrefix(pattern, "^") {
		text = "*" + text
	}
	if !strings.HasSuffix(pattern, "$") {
		text += "*"
	}
	return shell.Word{Text: text, Glob: true}
}
