package action

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// stepVariables may be set for a read or a step: none makes a program start another, or reach another
// machine. A name may be a glob, and may be followed by the only values that are harmless.
var stepVariables = strings.Fields(`
	CI TZ LANG LANGUAGE LC_* TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE DO_NOT_TRACK
	DEBUG VERBOSE V LOG_LEVEL SEED COVERAGE HEADLESS PORT UPDATE UPDATE_SNAPSHOTS UPDATE_GOLDEN UPDATE_EXPECT
	APP_ENV=test,testing ENV=test MIX_ENV=test DOCKER_BUILDKIT
	PAGER=cat, GIT_PAGER=cat, GH_PAGER=cat, AWS_PAGER=cat, EDITOR=true,: GIT_EDITOR=true,: GIT_SEQUENCE_EDITOR=true,:
	GIT_TERMINAL_PROMPT=0 GIT_CONFIG_GLOBAL=/dev/null GIT_MERGE_AUTOEDIT GIT_OPTIONAL_LOCKS GIT_TRACE=1
	GH_FORCE_TTY GH_PROMPT_DISABLED
	CGO_ENABLED GOOS GOARCH GOARM GOAMD64 GOEXPERIMENT GODEBUG GOMAXPROCS GOGC GOMEMLIMIT GOTRACEBACK GO111MODULE
	GORACE=halt_on_error=1 GOWORK=off GOTOOLCHAIN=local GOPROXY=off
	GOFLAGS=-mod=mod,-mod=vendor,-mod=readonly,-count=1,-buildvcs=false,-race
	NODE_ENV=test,development,production NODE_NO_WARNINGS NEXT_TELEMETRY_DISABLED DEBUG_PRINT_LIMIT
	NODE_OPTIONS=--max-old-space-size=[0-9][0-9][0-9][0-9],--experimental-vm-modules,--no-warnings,--enable-source-maps
	PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING PYTHONFAULTHANDLER
	PYTHONDEVMODE PYTHONPATH=.,src,./src,lib,.:src,src:. PYTHONWARNINGS=error,ignore,default
	PYTEST_DISABLE_PLUGIN_AUTOLOAD HYPOTHESIS_PROFILE UV_NO_SYNC UV_FROZEN UV_OFFLINE
	DJANGO_SETTINGS_MODULE=*.test,*.testing,*.test_settings,*.settings_test
	RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_LOG RUST_TEST_THREADS RUST_MIN_STACK INSTA_UPDATE
	RUSTFLAGS=-Dwarnings,-D?warnings,-Awarnings RUSTDOCFLAGS=-Dwarnings,-D?warnings
	CARGO_TERM_COLOR CARGO_INCREMENTAL CARGO_BUILD_JOBS
	MAVEN_OPTS=-Xmx[0-9][gG] GRADLE_OPTS=-Xmx[0-9][gG]
	RAILS_ENV=test RACK_ENV=test RUBYOPT=-W0,-w DISABLE_SPRING`)

// harmlessVariables may be shown: they hold no secret.
var harmlessVariables = words.Set(`HOME PWD OLDPWD PATH USER LOGNAME SHELL TERM TMPDIR HOSTNAME OSTYPE UID RANDOM
	SECONDS EDITOR PIPESTATUS BASH_VERSION ZSH_VERSION GOPATH GOROOT GOBIN GOFLAGS GOMODCACHE JAVA_HOME VIRTUAL_ENV
	CONDA_DEFAULT_ENV CONDA_PREFIX PYTHONPATH NODE_PATH NVM_DIR CARGO_HOME RUSTUP_HOME GEM_HOME
	SSH_AUTH_SOCK # $ ! ?`)

var (
	// A name in capitals is the line's own only if it is made of these. Any other may be one that programs read.
	plainNameWords = words.Set(`base before after branch changed commit count cur current d date dest dir exit
		expected f file files first found hash head i id input last len line lines list log main max min mod msg n name
		new next num old out output pkg pr prefix prev ref repo res result results rev root sha size slug src start
		status suffix target timestamp title today total ts val value ver version x`)
	// Names in lower case that shells or programs read.
	specialNames = words.Set(`path cdpath fpath manpath module_path mailpath histchars prompt psvar argv options
		commands functions`)
	// A variable holds a secret if one of its words is or ends with one of these, as in PGPASSWORD.
	secretEndings = strings.Fields("apikey credential credentials passphrase passwd password secret secrets token")
	secretWords   = words.Set("bearer creds dsn jwt key keys mnemonic pat pw pwd salt sk sshpass tokens webhook")
	// These tell of a secret only as the last word.
	lastSecretWords = words.Set("auth cert cookie pass private session signing string uri url")
	// With one of these, a variable only describes a secret, or is some other sort of key or address.
	publicWords = words.Set(`cache callback count expiry foreign frontend header len length limit max min name
		partition prefix public redirect site size sort timeout ttl type`)
	publicNames = words.Set("API_URL APP_URL BASE_URL PRIMARY_KEY QUERY_STRING")
	// The environment in the text of a program, and the variable that is taken from it.
	codeEnvironment = lazy.Regexp(`(?:(?:process|Deno|Bun)\.env|os\.environ|getenv|dotenv_values|\b_?ENV)\b` +
		`(?:\.toObject|(?:\.get|\.fetch)?[.[({]['"]?(\w+))?`)
)

// listedVariable reports whether stepVariables has a name, and whether it has this value for it.
func listedVariable(name, value string) (named, harmless bool) {
	for _, entry := range stepVariables {
		glob, values, limited := strings.Cut(entry, "=")
		if matched, _ := path.Match(glob, name); matched { // The globs are constants.
			return true, !limited || value == "" || fitsRole("("+values+")", shell.Word{Text: value})
		}
	}
	return false, false
}

// stage is an assignment such as NODE_ENV=test.
type stage struct {
	shell.Word
	source *shell.Command
}

// stagesOf returns those that may hold for a command. That is known of its own, and of an export that starts
// the line.
func (l *lineReader) stagesOf(c *Command) (all []shell.Word) {
	for _, s := range l.stages {
		isOwn := s.source == c.source
		s.Unknown = !isOwn && s.source != l.firstExport
		if lasts := s.source.Builtin || len(s.source.Words) == 0; isOwn || lasts || c.StartedBy != nil {
			all = append(all, s.Word)
		}
	}
	return all
}

// picksStage reports whether a variable tells a program which database and services are its own.
func picksStage(name string) bool {
	return strings.HasSuffix("_"+name, "_ENV") || strings.HasSuffix(name, "_SETTINGS_MODULE")
}

func isOwnVariable(name string) bool {
	if name == strings.ToLower(name) {
		return !specialNames[name] && !strings.HasSuffix(name, "_proxy") && !strings.Contains(name, "_config_")
	}
	return !slices.ContainsFunc(nameWords(name), func(word string) bool { return !plainNameWords[word] })
}

// readAssignment adds an Unknown action for a variable that may change what programs do.
func (l *lineReader) readAssignment(a shell.Assignment, s start) {
	l.loose = append(l.loose, placedWord{a.Value, s.folders})
	_, harmless := listedVariable(a.Name, a.Value.Text)
	if harmless && picksStage(a.Name) {
		l.Unreadable = l.Unreadable || len(l.stages) >= maxStages
		assignment := withText(a.Value, a.Name+"="+a.Value.Text)
		l.stages = append(l.stages[:min(len(l.stages), maxStages)], stage{assignment, s.source})
	}
	if harmless && !a.Value.Unknown || !a.Exported && isOwnVariable(a.Name) {
		return
	}
	l.mentionWord(a.Value, s.folders)
	value := Target{Role: Name, Value: a.Value.Text, Key: a.Name, Unresolved: a.Value.Unknown}
	l.add(Action{Kind: a.Name + "=", Targets: []Target{value}})
}

// readVariable adds an Unknown action for a value from the environment that may be a secret.
func (l *lineReader) readVariable(name string) {
	if named, _ := listedVariable(name, ""); !named && !harmlessVariables[name] {
		l.add(Action{Kind: "$" + name, ShowsSecret: namesSecret(name)})
	}
}

func namesSecret(variable string) bool {
	name := nameWords(variable)
	if len(name) == 0 || harmlessVariables[variable] || publicNames[variable] {
		return false
	}
	last := name[len(name)-1]
	endsSecretly := func(word string) bool {
		return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	switch {
	case endsSecretly(last):
		return true
	case publicWords[last]:
		return false
	case slices.ContainsFunc(name, endsSecretly):
		return true
	case last == "url" || last == "uri":
		return len(name) > 1 && (name[0] == "cache" || !hasAny(name, publicWords) && !slices.Contains(name, "base"))
	}
	isConnection := last != "string" || slices.Contains(name, "connection")
	return !hasAny(name, publicWords) && (hasAny(name, secretWords) || lastSecretWords[last] && isConnection)
}

// readsSecretVariable reports whether the text of a program uses all of the environment, or a secret of it.
func readsSecretVariable(code string) bool {
	return slices.ContainsFunc(codeEnvironment().FindAllStringSubmatch(code, -1), func(m []string) bool {
		return m[1] == "" || namesSecret(m[1])
	})
}

// unsets proves nothing of a variable that the reading of a line relies on.
func unsets(u *usage) {
	for _, w := range u.operands {
		reliedOn := slices.Contains([]string{"HOME", "IFS", "PATH", "PWD"}, w.Text) ||
			picksStage(w.Text) && len(u.line.stages) > 0
		u.unproved = u.unproved || reliedOn || strings.Trim(w.Text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") != ""
	}
}

// printsVariables is for printenv and its like, which show the variables that are their operands.
func printsVariables(u *usage) {
	u.action.ShowsSecret = len(u.operands) == 0
	for _, w := range u.operands {
		u.action.ShowsSecret = u.action.ShowsSecret || w.Unknown || w.Glob
		u.line.readVariable(w.Text)
	}
}
