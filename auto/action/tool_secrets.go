package action

import (
	"slices"
	"strings"

	"github.com/DataDog/go-sqllexer"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// secretThing is in the name of a tool that returns a credential.
	secretThing = lazy.Regexp(`\b(?:secrets?|credentials?|passwords?|kubeconfig|cookies?|decrypt|env|printenv|getenv|` +
		`dsn|totp|appsettings|(?:access|api|auth|authorization|bearer|refresh|sas|session|tunnel) tokens?|` +
		`connection (?:strings?|uri|url)|database url|config vars|configuration view|function configuration|` +
		`(?:access|account|anon|api|encryption|license|master|private|secret|signing) keys?|storage state|` +
		`(?:ci|environment|group|list|project|service|workspace) (?:variables?|vars)|variable list|helm get|` +
		`inspect container|container inspect)\b|^get token$`)
	// secretStores name the servers that hold nothing else.
	secretStores = words.Set("1password bitwarden doppler infisical keyvault lastpass onepassword secretsmanager vault")
	// With these in its name such a tool only tells something about one.
	aboutWords = words.Set(`check count describe docs expiry health info metadata names policies policy status strength
		validate verify`)
	// secretSort is an argument's value that asks for one.
	secretSort    = lazy.Regexp(`(?i)(?:^|,)(?:secrets?|password|totp)(?:$|[/,])`)
	sortKeys      = words.Set("field kind object resource type")
	searchedBy    = words.Set("pattern regex search")
	revealingKeys = words.Set("decrypt decryption reveal")
)

// showsSecret reports whether a tool that changes nothing would return a credential.
func (t serverTool) showsSecret() bool {
	isOfNotes := slices.Contains(t.server, "vault") && words.Any(t.name, words.Set("note notes")) // As Obsidian has.
	isOfStore := words.Any(t.server, secretStores) && !isOfNotes && !slices.Contains(t.name, "list")
	isNamed := isOfStore || secretThing().MatchString(strings.Join(t.name, " "))
	isOfDesign := slices.Contains(t.server, "figma") // Its variables are colours.
	return isNamed && !isOfDesign && !words.Any(t.name, aboutWords) || slices.ContainsFunc(t.leaves, Leaf.asksForSecret)
}

func (l Leaf) asksForSecret() bool {
	switch {
	case l.isCommand(): // A single word is one of the server's own commands.
		return !strings.Contains(l.Text, " ") && secretThing().MatchString(strings.Join(words.Split(l.Text), " "))
	case l.IsSQL():
		return slices.ContainsFunc(sqlTokens(l.Text, sqllexer.DBMSPostgres), sqlToken.namesSecret)
	case sortKeys[l.lastWord()]:
		return secretSort().MatchString(l.Text)
	case words.Any(l.key, searchedBy):
		return search{patterns: []string{l.Text}}.isForSecretVariable()
	}
	return words.Any(l.key, revealingKeys) && isYes(l.Text)
}

// aboutSecret is a column such as password_changed_at or total_tokens.
var aboutSecret = lazy.Regexp(`(?i)(?:_at|_count|_id|_on|changed|date|expire[ds]|expiry|required)$|` +
	`(?:cached?|completion|input|max|output|prompt|reasoning|total)_tokens$`)

// namesSecret reports whether the token is a table or a column that holds secrets.
func (t sqlToken) namesSecret() bool {
	return !t.isLiteral() && !t.isComment() && selectsSecret().MatchString(t.text) && !aboutSecret().MatchString(t.name())
}
