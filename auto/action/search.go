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

// Past either of these a search counts as one for secrets.
const (
	maxPatternBytes = 1000
	maxAlternatives = 100
)

var (
	// The keys of files of credentials that are not written in capitals.
	secretKeys = words.Set(`password passwd secret apikey apiKey api_key private_key secret_key client_secret
		secret_key_base aws_secret_access_key aws_access_key_id _authToken access_token refresh_token connectionString
		ConnectionString Password ApiKey ClientSecret _auth`)
	// The name of a variable that holds a credential, the start of one, and such a name in any case.
	secretVariable = lazy.Regexp(`(?:(?:API|SECRET|PRIVATE|ACCESS)[_ ]?KEY(?:_BASE|_ID)?|SECRET|DATABASE_URL|` +
		`PASSWORD|_PASS|_TOKEN)\b|\b(?:sk_live|ghp_|xox[bp]-|AKIA)`)
	apiKey = lazy.Regexp(`(?i)(?:(?:\b|_)(?:api_key|secret_key)|_secret)\b`)
	// Names of that shape which programs use for other things, and the mark of a word's edge.
	otherVariable = lazy.Regexp(`\\b|(?:CSRF|XSRF|EOF|EOS|BOS|PAD|UNK|INVALID|EXPIRED|RESET|FORGOT|CHANGE)_` +
		`(?:TOKEN|PASSWORD)`)
	secretSetting = lazy.Regexp(`^[a-z_]+_(?:secret|secret_key|api_key|password)$`)
	// All of a pattern that is not spelled out: flags, classes, counts and escapes.
	unspelled = lazy.Regexp(`\(\?[a-z<=!:]+\)?|\[[^]]*\]+|\{[\d,\\]*\}|\\[A-Za-z]|^\^?export `)
	spelled   = lazy.Regexp(`\w+(?:-|:/)?`)
	openCount = lazy.Regexp(`\{\d?,\d*\}`)
	phrase    = lazy.Regexp(`\w +\w`)
	// A pattern that matches one of these matches any line of a file of settings.
	anySetting = []string{"QZ_J=q7", "qz: j7"}

	// Endings of files that are no place for credentials, so that a search of those alone shows none.
	sourceEndings = words.Set(`c cc cpp cs css erb ex exs go h hpp html java js jsx kt lock md mdx mjs mod php proto py
		rake rb rs rst scala scss sql sum svelte swift ts tsx vue`)
	fileEndings = words.Set(`cfg cjs conf config csv example gradle ini json jsonl kts log out properties sample sh tf
		toml txt xml yaml yml`)
	sourceFolder = lazy.Regexp(`(?:^|/)(?:\.github|app/\w+|cmd|components|docs|internal|lib|migrations|pkg|spec|src|` +
		`tests?)(?:/|$)`)
	settingTypes = words.Set("all config json sh tf toml txt xml yaml")
)

// search is what a command or a tool looks for.
type search struct {
	patterns    []string // Extended regular expressions.
	ignoresCase bool
	showsAround bool // It prints the lines around those that match.
	inSource    bool // It keeps to folders of source code, where a word such as "password" is part of a program.
}

// isForSecret reports whether it is aimed at the lines of a file of credentials, or matches any line.
func (s search) isForSecret() bool {
	all := strings.ReplaceAll(strings.Join(s.patterns, "|"), `\|`, "¦")
	alternatives := strings.Split(strings.ReplaceAll(all, "\n", "|"), "|")
	if len(all) > maxPatternBytes || len(alternatives) > maxAlternatives {
		return true
	}
	s.ignoresCase = s.ignoresCase || strings.Contains(all, "(?i)")
	return len(s.patterns) > 0 && slices.ContainsFunc(alternatives, s.finds)
}

// isForSecretVariable is isForSecret among what a project has committed, where most such words are part of a program.
func (s search) isForSecretVariable() bool {
	all := otherVariable().ReplaceAllString(strings.Join(s.patterns, "|"), " ")
	named := secretVariable().MatchString(all) || s.ignoresCase && apiKey().MatchString(all)
	return named && !s.inSource
}

func (s search) finds(pattern string) bool {
	text := unspelled().ReplaceAllString(pattern, ".")
	name := strings.Join(spelled().FindAllString(text, -1), "_")
	isCapitals := name == strings.ToUpper(name)
	switch {
	case s.findsTypicalSecret(pattern, text):
		return true
	case name == "" && s.showsAround && !s.inSource && strings.HasPrefix(strings.TrimPrefix(pattern, "^"), `\[`):
		return true // The head of a section, as in [default].
	case name == "":
		pattern = openCount().ReplaceAllString(pattern, "+")
		if strings.Contains(pattern, "{") { // It counts characters, which takes long to compile.
			return false
		}
		compiled, err := regexp.Compile(pattern)
		return err == nil && slices.ContainsFunc(anySetting, compiled.MatchString)
	case phrase().MatchString(text):
		return strings.Contains(strings.ToUpper(text), "PRIVATE KEY")
	case s.showsAround && !s.inSource && mayBeSetting(name):
		return true
	case isCapitals:
		// PASS alone is a test's result, and KEY_UP is on a keyboard.
		return !lastSecretWords[strings.ToLower(name)] && namesSecret(strings.TrimPrefix(name, "KEY_"))
	case s.inSource:
		return false
	}
	isVariable := strings.Contains(name, "_") || slices.Contains([]string{"key", "token"}, strings.ToLower(name))
	joined := strings.ReplaceAll(name, "_", "") // As from passw(or)?d.
	return secretKeys[name] || secretKeys[joined] || secretSetting().MatchString(name) ||
		s.ignoresCase && (secretKeys[strings.ToLower(name)] || isVariable && namesSecret(strings.ToUpper(name)))
}

// mayBeSetting reports whether a word is likely to stand in a file of credentials, though it is none.
func mayBeSetting(word string) bool {
	const anywhere = 2 // So short a word is found in any file.
	switch strings.ToLower(word) {
	case "account", "aws", "client_id", "database", "development", "email", "host", "key", "localhost", "login", "mysql",
		"port", "postgres", "prod", "production", "redis", "region", "smtp", "staging", "stripe", "token", "url",
		"username":
		return true
	}
	return len(word) <= anywhere || strings.HasSuffix(word, "_com") || // A host, or else a variable.
		word == strings.ToUpper(word) && strings.Contains(word, "_")
}

// inSourceFolders reports whether all of some paths lie in the workspace's folders of source code.
func (r *reader) inSourceFolders(targets []Target) bool {
	return !slices.ContainsFunc(targets, func(t Target) bool { return t.Role == Path && !r.inSource(t) })
}

func (r *reader) inSource(t Target) bool {
	below, inside := strings.CutPrefix(t.Path, r.Root+"/")
	return inside && sourceFolder().MatchString(below)
}

// mayHoldSecretFiles reports whether a path or glob may stand for more than source files or one named file.
func mayHoldSecretFiles(name string) bool {
	ending := strings.TrimPrefix(path.Ext(name), ".")
	return !isSourceEndings(ending) && (!fileEndings[ending] || hasWildcard(name))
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
	only, except := u.selections()
	overrides := len(only) > 0 || u.has("--hidden --no-ignore -u")
	seesAll := u.command.Program != "git" && (u.command.Program != "rg" || overrides)
	switch {
	case u.command.Program == "git":
		except = append(except, untracked...)
	case !seesAll:
		except = slices.Concat(except, untracked, eitherKind(".*"))
	}
	if u.has("-c -q") {
		return
	}
	if descends {
		u.sweepSearched(slices.Concat(only, u.typeGlobs()), except)
	}
	descends = descends || u.by != nil && u.by.Program != "timeout"
	byGlob := slices.ContainsFunc(u.action.Targets, func(t Target) bool { return t.Pattern })
	if !named && u.isFedPatches() {
		wanted := u.search()
		wanted.inSource = false
		u.action.ShowsSecret = wanted.isForSecretVariable()
	}
	if !descends && !byGlob || !u.searchesAnyFile(only) {
		return
	}
	wanted := u.search()
	// Projects commit some files of credentials too, so the name of a secret variable counts wherever it is looked for.
	if !seesAll {
		u.action.ShowsSecret = wanted.isForSecretVariable()
		return
	}
	u.action.ShowsSecret = u.has("-v -f --passthru") && (descends || u.printsAnyFile()) || wanted.isForSecret()
}

// sweepSearched notes the folders of a recursive search. Those of git's come after "--".
func (u *usage) sweepSearched(only, except []string) {
	if u.command.Program != "git" || u.dashes < 1 || u.dashes == len(u.operands) {
		u.line.sweep(u.action.Targets, only, except)
		return
	}
	u.sweepPathspecs(u.operands[u.dashes:], except)
}

// selections returns globs for the files that a search keeps to, and for what it leaves out.
func (u *usage) selections() (only, except []string) {
	for _, g := range u.options {
		glob, negated := strings.CutPrefix(g.word.Text, "!")
		switch {
		case g.name() == "--exclude":
			except = append(except, glob)
		case g.name() == "--exclude-dir":
			except = append(except, eitherKind(glob)[1])
		case g.role == "selects" && negated:
			except = append(except, eitherKind(glob)...)
		case g.role == "selects":
			only = append(only, glob)
		}
	}
	return only, except
}

// typeGlobs returns what rg's types stand for, where their names tell.
func (u *usage) typeGlobs() (globs []string) {
	for _, g := range u.named("--type") {
		ending := g.word.Text
		switch ending {
		case "python":
			ending = "py"
		case "rust":
			ending = "rs"
		case "ruby":
			ending = "rb"
		}
		if !sourceEndings[ending] {
			return []string{"*"}
		}
		globs = append(globs, "*."+ending, "*."+ending+"x")
	}
	return globs
}

// toExtended rewrites a basic regular expression, in which a backslash gives these characters their meaning.
var toExtended = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\<`, `\b`, `\>`, `\b`,
	"|", `\|`, "(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`)

func (u *usage) search() search {
	s := search{ignoresCase: u.has("-i -S"), inSource: u.line.inSourceFolders(u.action.Targets)}
	s.showsAround = u.has("-A -B -C -#")
	for _, w := range u.patterns {
		u.unproved = u.unproved || w.Unknown
		switch {
		case u.has("-F") || u.command.Program == "fgrep":
			w.Text = regexp.QuoteMeta(w.Text)
		case u.command.Program != "rg" && u.command.Program != "egrep" && !u.has("-E -P"):
			w.Text = toExtended.Replace(w.Text)
		}
		s.patterns = append(s.patterns, w.Text)
	}
	return s
}

func (u *usage) searchesAnyFile(only []string) bool {
	if len(only) > 0 {
		return slices.ContainsFunc(only, mayHoldSecretFiles)
	}
	if types := u.named("--type"); len(types) > 0 {
		return slices.ContainsFunc(types, func(g given) bool { return settingTypes[g.word.Text] })
	}
	if u.command.Program == "git" && u.keepsToSource() {
		return false
	}
	return slices.ContainsFunc(u.action.Targets, func(t Target) bool {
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

// diff prints whole files of a folder when it takes those that the other lacks for empty.
func diff(u *usage) {
	isFolder := func(t Target) bool { return mayHoldSecretFiles(t.Value) }
	u.action.ShowsSecret = u.has("-N") && !u.has("-q") && slices.ContainsFunc(u.action.Targets, isFolder) &&
		!u.line.inSourceFolders(u.action.Targets)
	if u.has("-r") && !u.has("-q") {
		u.sweepOperands()
	}
}

// readSearch is for the tool search. Agents use it to list names too, with a glob in place of the pattern.
func (r *reader) readSearch(a *Action) {
	pattern, t := r.text("pattern"), a.Targets[0]
	wanted := search{patterns: []string{pattern}, inSource: r.inSourceFolders(a.Targets)}
	a.ShowsSecret = mayHoldSecretFiles(t.Value) && t.Place != InLibrary && wanted.isForSecret()
	switch {
	case strings.HasPrefix(pattern, "*") || strings.Contains(pattern, "**") || strings.Contains(pattern, "/*."):
	case t.Pattern:
		r.sweepMatches(t, untracked)
	default:
		r.sweep(a.Targets, nil, untracked)
	}
}
