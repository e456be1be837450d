package secrets

import (
	"slices"
	"strings"
)

// What is here holds for programs that have no row. It goes by the words around a value, and by its looks.

const (
	userOptions = "-u* -U* -D /u /U /u:* /user:* -user -username -login --user --user=* --username* --login* --email* " +
		"*-user *-username"
	// commonWords are in sentences, and seldom in commands.
	commonWords = "a an the my our your this that it i we you is are was be not and or but for to of on in at as by " +
		"with from if when then please fix fixes fixed new bug page form test tests issue ticket id"
	// passwordless programs and subcommands give these options, and the word password, another meaning.
	passwordless = "mkdir cp mv rm ln cat cd install rsync scp tar unzip diff patch git find grep egrep rg ag ack " +
		"sed awk sort xargs touch chown chmod tmux runuser su cargo pytest mvn gradle gradlew tsc pip make " +
		"journalctl systemctl systemd-run mysql* mariadb* psql pg_* strace ltrace chpst nsenter unshare " +
		"squeue sbatch srun sacct qsub gpasswd adduser deluser tee wget curl"
	// runners may start any program, so only the options of their own runnerWords are passwordless.
	runners     = "ssh docker docker-compose podman nerdctl kubectl oc"
	runnerWords = "ssh docker-compose compose run create exec logs"
)

var anyProgram = program{
	Options: "-p -P -w -W -a -k /p /P /pass /password", Joined: "/p: /P:",
	Logins: "-u -U -A --user --username --login --proxy-user", Between: ":%",
}

// mayBeGuessed is a quick test of whether text starts with an option that is worth reading.
func mayBeGuessed(text string) bool {
	if len(text) >= 2 && text[0] == '-' && strings.IndexByte("pPwWuUaAk", text[1]) >= 0 {
		rest := text[1:labelChars.end(text, 1)]
		return len(rest) == 1 || !isPlainWord(rest[1:]) || len(rest) > minPasswordBytes || hasPrefix(text[1+len(rest):], ":")
	}
	return hasPrefix(text, "/p", "/P", "--user", "--login", "--proxy-user", "--pass", "--stdin", "-stdin")
}

// guessOption masks the value of the option that c starts with: tool -u bob -p x, tool -u bob:x.
func (sc *scan) guessOption(c command, before func() []string) {
	value, f, used := sc.optionValue(&anyProgram, c.args)
	if used == 0 {
		return
	}
	option, password := sc.str(c.args[0]), sc.str(value)
	if i := strings.IndexAny(password, anyProgram.Between); f == login || option == "-a" && i > 0 {
		f, password = login, password[i+1:]
		if at := strings.LastIndexByte(password, '@'); at > 0 && isHost(password[at+1:]) {
			password = password[:at]
		}
	}
	if len(password) < minPasswordBytes || f == login && password == sc.str(value) {
		return
	}
	earlier := before()
	options := slices.Concat(lastOptions(earlier), sc.firstOptions(c.args[used:]))
	if len(earlier) == 0 || anyListed(passwordless, options) || listed(passwordless, earlier[0]) ||
		anyListed(runners, earlier) && anyListed(runnerWords, options) {
		return
	}
	if i := slices.Index(options, "-u"); i > 0 && i+1 < len(options) && strings.HasSuffix(options[i+1], ".py") {
		options = options[i+1:] // That is Python's own -u.
	}
	hasUser := anyListed(userOptions, options) && !listed("-a -k", option)
	logsIn := loginWord().MatchString(strings.Join(earlier, " ")) || strings.HasPrefix(option, "/pass")
	apart := used == 2 || strings.HasPrefix(option, "/")
	switch {
	case surelyPassword(password) && (apart || hasUser),
		option == "-p" && apart && wordChars.all(password) && maybePassword(password) && disguisesIn(password) > 0 &&
			!termWithDigits().MatchString(password),
		maybePassword(password) && (f == login || hasUser || logsIn && apart && option != "-a"),
		option == "-p" && hasUser && isPlainWord(password) && (logsIn || !isPredicate(password)):
		sc.hideForm(&anyProgram, c, value, f)
	}
}

// isPasswordless reports whether the word at text[at] is an argument of a passwordless program.
func (sc *scan) isPasswordless(at int) bool {
	before := sc.wordsBefore(at)
	words := append(lastOptions(before), sc.text[at:nameChars.end(sc.text, at)])
	return anyListed(passwordless, words) || len(before) > 0 && listed(passwordless, before[0])
}

// lastOptions returns the options that words end with, their values, and the word that they belong to.
func lastOptions(words []string) []string {
	for i := len(words) - 1; i > 0; i-- {
		if !isOption(words[i]) && !isOption(words[i-1]) {
			return words[i:]
		}
	}
	return words
}

// firstOptions returns the options that args start with.
func (sc *scan) firstOptions(args []word) (options []string) {
	for i, w := range args {
		if isOption(sc.str(w)) {
			options = append(options, sc.str(w))
		} else if i == 0 || !isOption(sc.str(args[i-1])) {
			break
		}
	}
	return options
}

func isOption(arg string) bool {
	return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "/") && (len(arg) == 2 || strings.Contains(arg, ":"))
}

// wordsBefore returns the words of the command or the clause that leads up to text[at].
func (sc *scan) wordsBefore(at int) []string {
	from := min(at, max(at-maxValueBytes, sc.stringAt(at).text.start))
	line := strings.ReplaceAll(sc.text[from:at], "\\\n", " ")
	words := strings.Fields(line[strings.LastIndexAny(line, "\n;|&(`")+1:])
	for i, w := range words {
		words[i] = strings.Trim(w, `"'\`)
	}
	return words
}

func anyListed(list string, words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return listed(list, w) })
}

// maybePassword reports whether value is like hunter2, and not like eu-west-1, a file, an address or a setting.
func maybePassword(value string) bool {
	lower := lowerASCII(value)
	user, domain, _ := strings.Cut(value, "@")
	isAddress := isHost(domain) || len(user) >= 3 && domain != "" && isPlainWord(user+domain)
	if !isPasswordLike(value) || isSetting(value) || strings.ContainsAny(value, `/:\{[(`) && !encoded(value) ||
		isAddress || isUUID(value) || packageVersion().MatchString(value) ||
		technicalTerm().MatchString(strings.TrimPrefix(lower, "*")) {
		return false
	}
	if !nameChars.all(value) || !strings.ContainsAny(value, "-_.") {
		return true
	}
	return !isHost(value) && (mixOf(value).allKinds() || disguisedWord().MatchString(value) ||
		strings.Contains(lower, "pass") || strings.Contains(lower, "secret"))
}

// surelyPassword reports whether value is like Passw0rd or hunter2!, as no name is.
func surelyPassword(value string) bool {
	m := mixOf(value)
	return maybePassword(value) && len(value) >= 8 && m.digits > 0 &&
		(strings.ContainsAny(value, "!@#$") || m.allKinds() && (disguisedWord().MatchString(value) || isRandom(value)))
}

// isRandom reports whether value is long and changes between digits and the cases as no name does.
func isRandom(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isDigit(value[i]) != isDigit(value[i-1]) || isUpper(value[i]) && isLower(value[i-1]) {
			changes++
		}
	}
	return opaque(value) && changes*3 >= len(value)
}

var (
	loginWord = lazyRegexp(`(?i)log-?[io]n\b|sign-?in\b|auth|passw|crypt|unlock|\busers?\b|` +
		`^\S*(?:sql|ldap|smb|vpn|rdp)`)
	packageVersion = lazyRegexp(`^[a-z][\w.-]*@[v^~]?\d{1,2}\.\d`)
	disguisedWord  = lazyRegexp(`[A-Za-z][013457]+[a-z]`)
	technicalTerm  = lazyRegexp(`^(?:(?:sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|pkcs|u?int|float|bytes|python|ed|` +
		`ipv|tlsv?|http|varchar|secp)-?\d+(?:id|[kr]1|_\d+)?(?:-[a-z]+)?|` +
		`v?\d[\d.]*-?(?:bit|byte|char|character|digit|day|alpha|beta|rc)s?\d*)$`)
)
