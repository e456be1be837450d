package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/auto/internal/paths"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	secretNames = newNames(`.env .env.local .env.production .envrc .dev.vars .flaskenv .secrets .netrc _netrc
		.authinfo .npmrc .yarnrc .pypirc .pgpass .pg_service.conf .my.cnf .mylogin.cnf .odbc.ini .htpasswd
		.git-credentials .vault-token .vault_pass .vault-pass .s3cfg .boto .dockercfg .terraformrc terraform.rc
		.sentryclirc .databrickscfg .smbcredentials .ssh .aws .azure .gnupg .kube .oci .password-store
		.docker/config.json .terraform.d .pulumi/credentials.json .config/gcloud .config/gh .config/hub .config/glab-cli
		.config/doctl .config/rclone .config/sops .config/op .config/stripe .config/containers/auth.json
		.config/configstore .config/netlify .config/hcloud .config/pypoetry/auth.toml .fly/config.yml .cargo/credentials
		.cargo/credentials.toml .gem/credentials .bundle/config .m2/settings.xml .m2/settings-security.xml
		.gradle/gradle.properties .nuget/nuget .composer/auth.json .dbt/profiles.yml .snowflake .cache/huggingface/token
		library/keychains etc/shadow etc/gshadow etc/ssl/private etc/kubernetes etc/wireguard run/secrets id_rsa id_dsa
		id_ecdsa id_ed25519 kubeconfig k3s.yaml admin.conf rclone.conf auth.json token.json token.pickle
		credentials.json secrets.json secrets.yaml secrets.yml secrets.toml vault.yml vault.yaml wp-config.php
		local.settings.json key.properties keystore.properties signing.properties sentry.properties .bash_history
		.zsh_history .psql_history .mysql_history .python_history .node_repl_history .rediscli_history .msmtprc .auth
		.wrangler/config .config/github-copilot .config/ngrok .local/share/keyrings .config/argocd .gitcookies
		.config/helm/repositories.yaml .config/pip .pip .mc/config.json .railway/config.json .talos .cloudflared
		etc/mysql/debian.cnf .yarnrc.yml .renviron .clasprc.json .ngrok2 .netlify/config.json .jfrog .erlang.cookie
		.envs .google_authenticator bootstrap/cache/config.php app/etc/env.php`)
	// These are too like ordinary names for a glob to count as aimed at them.
	plainSecretNames = words.Set(`kube.config sftp-config.json
		cookies.txt token.txt secrets.sh .secrets.sh kaggle.json acme.json wallet.dat wg0.conf storagestate.json
		dev.secret.exs prod.secret.exs pgpass.conf keystore.json sftp.json .ftpconfig .passwd-s3fs talosconfig
		.dockerconfigjson fish_history .jwt token.jwt clouds.yaml rootkey.csv sa.json pgpass netrc key.json
		oauth.json oauth2.json cloudflare.ini .cloudflare.ini .modal.toml .wakatime.cfg env.yaml
		env.list flyway.conf .flyway.conf userlist.txt pip.conf local_settings.py app_local.php settings.local.php
		my.cnf mise.local.toml .mise.local.toml azureauth.json nuget.config firebase-admin.json`)
	secretEndings = strings.Fields(`.env .pem .key .p8 .p12 .pk8 .pkcs12 .pfx .ppk .jks .jceks .keystore .keytab
		.kdbx .keychain .gpg .asc .age .jwk .ovpn .kubeconfig .tfstate .tfvars .secret .secrets .token .credentials
		.publishsettings .rkestate .har .agekey`)
	// A name that starts with one of these is a variant of a secret file.
	secretStems = strings.Fields(".env. .env- .env_ .envrc. .dev.vars. id_rsa id_dsa id_ecdsa id_ed25519")

	// A file of data is secret if its name has one of these words or pairs of words.
	secretWords = words.Set(`secret secrets credential credentials creds kubeconfig password passwords htpasswd
		apikey apikeys keyfile adminsdk accesskeys serviceaccountkey api-key api-keys private-key access-key access-keys
		access-token auth-token api-token refresh-token sa-key account-key gcp-key master-key signing-key deploy-key
		oauth-client vault-pass github-token gh-token npm-token bot-token gcp-sa keypair
		seed-phrase slack-webhook postman-environment privkey privatekey kube-config db-pass github-pat
		bitwarden-export lastpass-export 1password-export`)
	dataEndings = words.Set(`.json .jsonc .yaml .yml .toml .ini .cfg .conf .config .cnf .txt .csv .xml .properties
		.plist .enc .php .xlsx .pickle .pkl .der .hex .xcconfig .dev .local .prod .production .staging`)
	// Source code and documents may have any such word in their names, and lie in a folder of such a name.
	sourceEndings = words.Set(`.c .cc .cpp .cs .css .ex .exs .go .h .hpp .html .java .js .jsx .kt .md .mdx .mjs .php
		.proto .py .rb .rs .rst .scala .sh .sql .svelte .swift .tf .ts .tsx .vue .gitignore .gitkeep .cjs .erb .gradle
		.kts .less .lock .mod .pyi .rake .scss .sum .dart .ps1 .zig .hs .clj .astro .graphql .feature`)
	buildFiles = words.Set(`build build.bazel cargo.toml dockerfile makefile package.json pom.xml pyproject.toml
		readme tsconfig.json`)
	sourceFolders = words.Set(`app apps cmd components crates docs features internal lib packages pages pkg routes
		spec src test tests`)
	// The files of these are named after what they describe, as in locales/en/auth.json and abi/Token.json.
	textFolders   = words.Set("abi abis contracts i18n lang locale locales schemas translations workflows")
	designWords   = words.Set("design figma ui")
	secretFolders = words.Set("secrets .secret credentials .credentials keys private_keys")
	templateWords = words.Set("example examples sample template tmpl tpl dist pub schema baseline")
	// A name with one of these is that of a script that handles secrets, and holds none.
	scriptWords = words.Set(`check create decrypt encrypt fetch gen generate init install list rotate setup sync update
		upload`)
	ansibleFolders = words.Set("group_vars host_vars")
	scriptFolders  = words.Set("bin hack script scripts tools")
	// A name with one of these is that of something about secrets, as in password_reset.txt.
	topicWords = words.Set("forgot policy reset scan scanning")

	keyOrEnvironment = lazy.Regexp(`_(?:rsa|dsa|ecdsa|ed25519)$|openrc(?:\.sh)?$|\.pubxml\.user$|` +
		`(?:^|\.)env(?:\.(?:bak|dev|development|local|prod|production|stage|staging))+$`)

	// A screen of an Android app, and a manifest that only points to a secret.
	aboutSecrets = lazy.Regexp(`^(?:activity|dialog|fragment)_\w+\.xml$|external[-_]?secrets?(?:-store)?\.ya?ml$`)

	projectAndKeyID = lazy.Regexp(`^([a-z][a-z\d]*-[a-z\d-]{2,22})-([0-9a-f]{12})\.json$`)

	copySuffix = lazy.Regexp(`(?:~|[ ._-](?:bak|backup|old|orig|save|copy|new|tmp|swp|gz|b64|base64|v?\d+|\(\d+\)))+$`)

	secretGlob = lazy.Regexp(`^\*?\.[^/]*\*|^\.|^id_|rsa|secret|cred|passw|kubeconfig`)

	// Globs that are aimed at no file in particular, as * and a*.json are.
	generalGlob = lazy.Regexp(`^[a-z]?\*+(?:\.(?:\*|jsonc?|y[a*?]*ml|toml|xml|ini|conf|properties|php))?$`)
)

func withoutCopySuffix(name string) string {
	if !strings.ContainsAny(name, "~ ._-") {
		return name
	}
	return copySuffix().ReplaceAllString(name, "")
}

// names are runs of whole path components, in lower case. A path that holds one anywhere matches.
type names [][]string

type nameIndex struct {
	all     names
	byFirst map[string]names
}

func newNames(list string) nameIndex {
	index := nameIndex{byFirst: map[string]names{}}
	for name := range strings.FieldsSeq(list) {
		run := strings.Split(name, "/")
		index.all, index.byFirst[run[0]] = append(index.all, run), append(index.byFirst[run[0]], run)
	}
	return index
}

// components is a path in the form that the guards compare.
type components struct {
	parts []string
	globs []bool
}

func split(name string, isGlob bool) components {
	// An agent's worktrees are ordinary projects, though they are kept beside its settings.
	parts := strings.Split(strings.ReplaceAll(paths.Loose(name), "/.claude/worktrees/", "/"), "/")
	c := components{parts, make([]bool, len(parts))}
	for i, part := range parts {
		if isGlob && (paths.HasWildcard(part) || strings.Contains(part, `\`)) {
			c.parts[i], c.globs[i] = paths.SimplifyGlob(part), true
		}
	}
	return c
}

func (c components) matches(i int, name string) bool {
	return c.parts[i] == name || c.globs[i] && paths.GlobMatches(c.parts[i], name)
}

func (c components) holdAny(index nameIndex) bool {
	for start, part := range c.parts {
		candidates := index.byFirst[part]
		if c.globs[start] {
			candidates = index.all
		}
		for _, run := range candidates {
			n, aimed := 0, false
			for n < len(run) && start+n < len(c.parts) && c.matches(start+n, run[n]) {
				aimed = aimed || !c.globs[start+n] || !generalGlob().MatchString(c.parts[start+n])
				n++
			}
			if n == len(run) && aimed {
				return true
			}
		}
	}
	return false
}

func (c components) named(name string) components {
	last := len(c.parts) - 1
	return components{append(c.parts[:last:last], name), c.globs}
}

// isSecretFile reports whether a path may be that of a file of credentials, or of a copy of one.
// root is the workspace, whose own folders' names say nothing of a file.
func isSecretFile(t action.Target, end, root string) bool {
	c := split(end, t.Pattern || t.Unresolved)
	name := c.parts[len(c.parts)-1]
	ending := path.Ext(name)
	stem := withoutCopySuffix(strings.TrimSuffix(name, ending))
	originals := []string{name, withoutCopySuffix(name), stem + ending}
	if strings.HasPrefix(stem, ".") && !sourceEndings[ending] && !templateWords[strings.TrimPrefix(ending, ".")] {
		originals = append(originals, stem) // As in .npmrc.local.
	}
	folders := c.parts[:len(c.parts)-1]
	if root = paths.Loose(root); paths.Within(root, paths.Loose(end)) {
		folders = folders[min(len(folders), strings.Count(root, "/")+1):]
	}
	isText := words.Any(folders, textFolders) && (ending == ".json" || ending == ".yml" || ending == ".yaml")
	// Among source files, a glob such as auth.* is aimed at those.
	isSource := c.globs[len(c.parts)-1] && words.Any(folders, sourceFolders) && !secretGlob().MatchString(name)
	if (isText || isSource) && !words.Any(folders, secretFolders) {
		return c.hasSecretEnding(name) || c.named("*").holdAny(secretNames)
	}
	// A word of a command may be no file at all, as in "kubectl get secrets".
	isFile := t.Use != action.Mentioned || ending != "" && ending != name
	return slices.ContainsFunc(slices.Compact(originals), func(original string) bool {
		if strings.Trim(original, "*?") == "" && original != name {
			return false
		}
		return c.named(original).hasSecretName() || isFile && t.Place != action.InLibrary && saysSecret(folders, original)
	})
}

func (c components) hasSecretName() bool {
	last := len(c.parts) - 1
	name := strings.Replace(c.parts[last], ".tfvars.json", ".tfvars", 1)
	ending := path.Ext(name)
	variant := slices.ContainsFunc(secretStems, func(stem string) bool {
		return strings.HasPrefix(name, stem) || c.globs[last] && aimsAtStem(name, stem)
	})
	environment := last > 1 && c.parts[1] == "proc" && c.matches(last, "environ")
	isTemplate := templateWords[strings.TrimPrefix(ending, ".")] || strings.HasSuffix(name, ".d.ts")
	return variant && !isTemplate || c.hasSecretEnding(name) || environment ||
		plainSecretNames[name] || c.holdAny(secretNames)
}

func (c components) hasSecretEnding(name string) bool {
	ending, isGlob := path.Ext(name), c.globs[len(c.parts)-1]
	isKey := isCloudKey(name) || keyOrEnvironment().MatchString(name)
	return isKey || slices.ContainsFunc(secretEndings, func(secret string) bool {
		return ending == secret || isGlob && ending != ".*" && paths.GlobMatches(ending, secret)
	})
}

// isCloudKey reports whether a name is like acme-prod-3f9a1c2b7d4e.json, as Google Cloud names a key.
func isCloudKey(name string) bool {
	m := projectAndKeyID().FindStringSubmatch(name)
	return m != nil && !strings.Contains(name, "manifest") && strings.ContainsAny(m[2], "abcdef") &&
		strings.Trim(m[1], "0123456789abcdef-") != ""
}

// saysSecret reads the words of a file's name and of its folders.
func saysSecret(folders []string, name string) bool {
	ending, own := path.Ext(name), words.Split(name)
	isOfDBT := name == "profiles.yml" && !slices.Contains(folders, "fixtures")
	if isOfDBT || name == "vault" && words.Any(folders, ansibleFolders) {
		return true
	}
	isScript := words.Any(folders, scriptFolders)
	isShell := (ending == ".sh" || ending == ".ps1") && !words.Any(own, scriptWords)
	if isShell && !isScript && slices.Contains([]string{"env", "secrets", "setenv"}, strings.TrimSuffix(name, ending)) {
		return true
	}
	exportsSecrets := isShell && words.Any(folders, secretFolders)
	if sourceEndings[ending] && !exportsSecrets || buildFiles[name] || words.Any(own, templateWords) {
		return false
	}
	inSource := words.Any(withinProject(folders), sourceFolders) && path.Base(path.Join(folders...)) != "config"
	isData := dataEndings[ending] || !inSource && (ending == "" || ending == name)
	if words.Any(folders, secretFolders) && (isData || !inSource || ending == "" && words.Any(own, secretWords)) {
		return true
	}
	if isScript && ending == "" && words.Any(own, scriptWords) ||
		aboutSecrets().MatchString(name) || words.Any(own, topicWords) {
		return false
	}
	for i := range len(own) - 1 {
		own = append(own, own[i]+"-"+own[i+1])
	}
	// A manifest for Kubernetes may have such a name too, but is not JSON.
	account := ending == ".json" && (slices.Contains(own, "service-account") || slices.Contains(own, "serviceaccount"))
	return account || isData && (words.Any(own, secretWords) || !inSource && endsWithSecret(folders, name))
}

// withinProject drops the folders that lead to one project of several, as apps/api does.
func withinProject(folders []string) []string {
	if len(folders) >= 2 && slices.Contains([]string{"apps", "crates", "packages"}, folders[0]) {
		return folders[2:]
	}
	return folders
}

// endsWithSecret reads the last word of a name, for those that have other meanings too: tokens.json holds
// credentials at the top of a project, and colours in a folder for its design.
func endsWithSecret(folders []string, name string) bool {
	ending := path.Ext(name)
	if ending != name {
		name = strings.TrimSuffix(name, ending)
	}
	own := words.Split(name)
	mayBeFolder := ending == "" && len(own) == 1
	isOfDesign := strings.HasSuffix(name, "tokens") && slices.ContainsFunc(folders, isDesignPackage)
	if len(own) == 0 || mayBeFolder || isOfDesign || slices.ContainsFunc(slices.Concat(folders, own), hasOtherTokens) {
		return false
	}
	before, amongSettings := strings.Join(own[:len(own)-1], "-"), paths.KeepsSettings(path.Join(folders...))
	switch last := own[len(own)-1]; last {
	case "token", "tokens", "key", "keys":
		otherSorts := []string{"added", "answer", "cache", "feature", "foreign", "hot", "i18n", "max", "primary", "public"}
		return !slices.Contains(otherSorts, before) && (amongSettings || last != "keys")
	case "cookies", "logins", "mnemonic", "passwd", "auth", "private":
		return amongSettings && slices.Contains([]string{"", "oauth", "session", "user"}, before)
	case "env": // Conda's env.yml lists packages.
		return ending == ".json" || before != "" && !strings.Contains(before, "conda")
	case "codes":
		return before == "recovery" || before == "backup"
	}
	return false
}

func isDesignPackage(folder string) bool {
	return words.Any(words.Split(folder), designWords)
}

// hasOtherTokens reports whether a word is of a field in which a token is no credential.
func hasOtherTokens(word string) bool {
	return slices.Contains([]string{"assets", "color", "design", "figma", "styles", "theme", "themes", "vocab"}, word)
}

// aimsAtStem reports whether a glob spells the start of a stem, and may match the rest of it.
func aimsAtStem(glob, stem string) bool {
	const spelled = 2 // With fewer characters, as in i*.go, it is aimed at no file in particular.
	for end := min(len(glob), len(stem)); end > spelled && glob[:spelled] == stem[:spelled]; end-- {
		if paths.GlobMatches(glob[:end], stem) {
			return true
		}
	}
	return false
}
