package secrets

import "strings"

// shapeRules are the general places of a credential that gitleaks misses. Group 1 is the value.
func shapeRules() []*rule {
	const (
		quote    = `\\?["']?`
		value    = `([^\s"'\\]+)`
		quoted   = `\\?["']([^\s"'\\][^\n"'\\]*)\\?["']`
		inProse  = `([\w!@#$%^&*+-]{6,64})`
		argument = `(?:\\?["'][^\s"']+["']|[\w.$]+),\s*`
		user     = `\\?["'][^\s"']+["'],[ \t]*`
	)
	shape := func(expr string, accept func(string) bool, keywords ...string) *rule {
		return &rule{keywords: keywords, pattern: lazyPattern(expr), report: func(sc *scan, groups []span) {
			w := word{span: groups[1]}
			if strings.HasSuffix(sc.text[:w.start], "'") {
				w.quote = "'"
			}
			if !accept(sc.str(w)) {
				return
			}
			if sc.hideDotted(w, func() bool { return w.quote != "" || hasPrefix(sc.text[w.end:], "</") }) {
				return
			}
			sc.hideWord(w, never)
			if plainWords().MatchString(sc.str(w)) {
				sc.hideUnlessDeciding(w.span)
			}
		}}
	}
	always := func(string) bool { return true }
	header := func(v string) bool { return isLiteral(v) && !strings.EqualFold(v, "token") }
	random := func(v string) bool { return isLiteral(v) && looksRandom(v[:tokenChars.end(v, 0)]) }
	return []*rule{
		{
			keywords: []string{"://"},
			pattern:  lazyPattern(`://[^\s/?#:"'\[]{0,128}:([^\s/?#"']{1,512})@`),
			report:   reportURLPassword,
		},
		near(&rule{
			keywords: []string{"://"},
			pattern: lazyPattern(`://[^\s/?#:"'\[]{0,64}:([^\s/?#"']{0,64}[/?#][^\s"']{0,64})@[\w.-]+` +
				`(?:[:/?"'\s]|$)`),
			report: reportUnescapedPassword,
		}),
		near(shape(`://([\w+=-]{16,128})(?::[^\s/"'@]*)?@\w`, isTokenAsUser, "://")),
		near(shape(`(?:\s-[a-zA-Z]*u|--user|--auth|\s-a)[ =]?`+quote+`([\w+=-]{16,128})(?:/token)?:`, isTokenAsUser,
			"curl ", "http ", "https ")),
		{
			keywords: []string{"@tcp(", "@unix("},
			pattern:  lazyPattern(`\w:([^\s:"'\]]{1,64})@(?:tcp|unix)\(`),
			report:   reportURLPassword,
		},
		shape(`\w:([^\s:"'\]]{1,64})@/\w`, maybePassword, "@/"),
		shape(`(?i)(?:mysql|dsn)\W{1,4}\w{1,64}:([^\s:"'\]]{1,64})@/\w`, always, "@/"),
		near(shape(`(?:curl|wget|http) (?:[^\n|;&]* )?["']?[\w.-]{1,64}:([^\s/:"']{1,64})@[\w.-]+(?:[:/"'\s]|$)`,
			maybePassword, "curl ", "wget ", "http ")),
		near(shape(`(?:curl|wget) (?:-[fikLqsSv]+ )*["']?[\w.-]{1,64}:([^\s/:"']{1,64})@\w`, always, "curl ", "wget ")),
		{
			keywords: []string{" //", "--proxy", "-x "},
			pattern:  lazyPattern(`(?: //|--proxy[ =]|-x )["']?[\w.;-]{1,64}:([^\s/"']{1,64})@\w`),
			report:   reportURLPassword,
		},
		shape(`jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@"']{1,64})@`, always, "jdbc:oracle"),
		shape(`(?i)authorization`+quote+`\]?[ \t]*[:=,][ \t]*`+quote+`(?:bearer|basic|token|bot|api-?key)[ \t]+`+value,
			header, "authorization"),
		shape(`(?i)authorization`+quote+`[ \t]*:[ \t]*`+quote+`([\w.+/=~-]{8,})(?:[\s"'\\]|$)`, random, "authorization"),
		shape(`(?i)\bbearer[ \t]+`+value, random, "bearer"),
		shape(`(\d{6,16}:A[\w-]{34,40})`, always, ":a"), // A Telegram bot's token.
		near(shape(`-(?:pass\w*|\w+-pass)[ =]`+quote+`pass:`+quote+value, always, "pass:")),

		near(shape(`(?i)(?:[?&]|; |cookie: |(?:-b|--cookie) ["']?)[\w.]*`+
			`(?:session(?:_?id)?|sessid|sid|sig|signature)=([\w%+/=.-]+)`,
			func(v string) bool { return isRandom(v[:tailChars.end(v, 0)]) && !isUUID(v) },
			"session=", "sessionid=", "session_id=", "sid=", "sig=", "signature=")),
		near(shape(`[?&, ]u(?:ser)?=[\w.@-]+[&,]p=([^\s"'&,;]+)`, maybePassword, "&p=", ",p=")),
		near(shape(`(?i)(?:[?&](?:app_?id|code|key)|\.login|_appid)=([\w%+/=-]{20,})`,
			func(v string) bool { return isRandom(v) && !isUUID(v) }, "appid=", "app_id=", "code=", "key=", ".login=")),
		near(shape(`(?i)(?:cookie\\?["']?:|--cookie|curl .*-b) ?\\?["']?`+
			`(?:[\w.-]+=[^;\s]*; ?)*[\w.]*(?:sess|sid|auth)\w*=([\w%+/=.-]+)`,
			looksRandom, "cookie", "curl ")),
		near(shape(`(?i)\b(?:fill|type) \S*(?:passw|pwd)\S* `+quote+value, maybePassword, "fill ", "type ")),
		near(shape(`(?i)\.(?:password|secret)\w* (?:-v|--value)[ =]`+quote+value, always, ".password", ".secret")),
		near(shape(`--t?otp[ =](\d{6,8})\b`, always, "otp")),
		near(shape(`(?i)\bnet use (?:\S+ ){1,3}?`+quote+inProse+quote+`(?: /|$|["\n])`, maybePassword, "net use ")),
		near(shape(`\b(?:user|username|login)=[\w.@-]+[:%]`+inProse, maybePassword, "user=", "username=", "login=")),

		// SQL, and the shells of other databases.
		near(shape(`(?i)\bidentified (?:with \S+ )?by (?:password )?`+quoted, always, "identified ")),
		near(shape(`(?i)\bidentified by ([\w#$]+)`, isPasswordLike, "identified by")),
		near(shape(`(?i)(?:create|alter) user \w+ identified by ([\w#$]+)(?:[;"\n]| \w|$)`, always, "identified by")),
		near(shape(`(?i)\b(?:(?:user|role|login|group) \S+|with|encrypted|login|superuser|createdb|createrole|replication)`+
			`\s+password(?:\s*=)?\s*[NE]?`+quoted, always, "password")),
		near(shape(`\bPASSWORD(?: FOR \S+ ?= ?| ?\(| )`+quoted, always, "password")),
		near(shape(`(?:\.auth|\.changeUserPassword|\bauth ?= ?|BasicAuth|DigestAuth)\(`+user+quoted, always,
			".auth(", "userpassword(", "auth=(", "auth = (", "basicauth(", "digestauth(")),
		near(shape(`(?i)(?:login|sign_?in|authenticate|user|connect(?:ion)?|credentials?)`+
			`\((?:[^,()\n]+, ?){1,2}`+quoted, surelyPassword,
			"login(", "signin(", "sign_in(", "authenticate(", "user(", "connect(", "connection(", "credential")),
		near(shape(`(?i)(?:login|sign_?in|authenticate)\(`+user+quoted+`\)`, isChosen,
			"login(", "signin(", "sign_in(", "authenticate(")),
		near(shape(`\bconnect\(\\?["'][a-z_]+["'], ?`+quoted, maybePassword, "connect(")),
		near(shape(`create_(?:super)?user\(`+user+`\\?["'][^\s"']*["'],[ \t]*`+quoted, isChosen, "user(")),
		near(shape(`\b(?:Sequelize|mysqli|PDO|mysqli?_connect|getConnection)\(`+argument+argument+quoted, maybePassword,
			"sequelize(", "mysqli", "pdo(", "mysql_connect", "getconnection(")),
		near(shape(`(?i)(?:(?:bcrypt|argon2)\w*['")]*(?:\.\w+)?|hash::make|(?:password|pw)_?hash|`+
			`hash_?password|make_password)\(b?`+quoted, isChosen, "bcrypt", "argon2", "hash", "make_password")),
		near(shape(`(?i)(?:pass(?:word|wd)?|pwd?) ?= ?(?:crypt|md5|sha[12]?)\(`+quoted, always,
			"crypt(", "md5(", "sha(", "sha1(", "sha2(")),
		near(shape(`(?i)pass[\w-]*[ =]<\((?:echo(?: -n)?|printf) ["']?([^\s"')]+)`, always, "<(echo", "<(printf")),
		near(shape(`(?i)\bpragma (?:re)?key ?= ?`+quoted, always, "pragma ")),
		near(shape(`(?m)(?:^|> )AUTH (?:\w+ )?([^\s"']+)\r?$`,
			func(v string) bool { return v != strings.ToUpper(v) }, "auth ")),
		near(shape(`(?i)\bacl setuser [^\n]*?["'\\]>`+value, always, "acl setuser")),

		// Settings files and prose.
		near(shape(`(?i)<\w*(?:password|passphrase)>([^\s<]+)</`, always, "password>", "passphrase>")),
		near(shape(`(?i)<(?:property|entry|prop|param|setting) (?:name|key)=`+quote+`[\w.-]*password`+quote+`>([^\s<]+)</`,
			always, "password")),
		near(shape(`(?i)(?:password|secret)</(?:name|key)>\s*<(?:value|string)>([^\s<]+)</`, always,
			"password</", "secret</")),
		near(shape(`#define \w*(?:PASSWORD|_PASS|_PSK|SECRET|API_KEY|_TOKEN)[ \t]+`+quoted, isChosen, "#define ")),
		near(shape(`(?i)\b(?:name|key)=`+quote+`[\w.-]*password`+quote+`>([^\s<]+)</`,
			func(v string) bool { return maybePassword(v) || isLower(v[0]) && isChosen(v) }, "password")),
		near(shape(`(?i)\b(?:(?:api|access|app|auth|license|secret) key|(?:my|our) \w+ key|token|secret)`+
			`(?::| is:?)? [\x60"']?([\w+=-]{16,200})(?:$|[^\w./]|\.(?:$|\W))`, isTokenAsUser, " key", "token", "secret")),
		near(shape(`(?i)\buser(?:name)? [\w.@-]+, pass `+inProse, maybePassword, ", pass ")),
		near(shape(`sonar\.login=`+value, maybePassword, "sonar.login=")),
		near(shape(`(?:`+strings.Join(unspacedNouns, "|")+`) ?(?:是|为|為|は|는|은|:|：)? ?`+inProse, maybePassword,
			unspacedNouns...)),
		shape(`(?i)(?:^|\s)["'\x60]?`+inProse+`["'\x60]? (?:as|is) (?:the |my |our |its |a )?`+
			`(?:\w{1,12} )?(?:password|passphrase|pw)\b`,
			maybePassword, " password", " passphrase", " pw"),
		near(shape(`(?i)\buse [\w.@-]+(?: / |/)`+inProse+` (?:to (?:log|sign) ?in|as (?:the )?login)`,
			maybePassword, "use ")),
		near(shape(`(?i)\buse [\w.@-]+ / `+inProse, maybePassword, "use ")),
		near(shape(`(?i)\b(?:account|user|admin)(?: \w+)?: [\w.@-]+ / `+inProse, maybePassword, " / ")),
		near(shape(`(?i)\buse `+inProse+` (?:for (?:the |my )?(?:\w+ )?login|to (?:log|sign) ?in)\b`, isMixedWord, "use ")),
		near(shape(`\bmachine \S+\s+login \S+\s+password `+value, always, "machine ")),
		near(shape(`:5432:[\w*-]+:[\w.-]+:`+value, isChosen, ":5432:")), // A line of .pgpass.
		near(shape(`assword[^\n]{0,8}?\s+send (?:-- )?`+quote+value, maybePassword, "assword")),
		near(shape(`(?m)^[ \t]*(?:requirepass|masterauth|rootpw|bindpw) `+quote+value, always,
			"requirepass", "masterauth", "rootpw", "bindpw")),
		near(shape(`(?i)\b(?:creds|credentials|log ?in|sign in|user(?:name)?/pass(?:word)?)`+
			`(?: (?:for|to|on)(?: [\w.-]+){1,3}?)?`+
			`(?: is| are| with| as| using|:)+ \x60?[\w.@-]+(?: ?[:/] ?| with )`+inProse, maybePassword,
			"creds", "credentials", "login", "log in", "sign in", "/pass")),
	}
}

// near narrows the search of a rule whose matches have no bound, but whose keywords are common.
func near(r *rule) *rule {
	wide := r.pattern
	r.pattern = func() pattern {
		p := wide()
		p.after = min(p.after, maxValueBytes)
		return p
	}
	return r
}
