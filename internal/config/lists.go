package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"nod/auto"
	"nod/internal/lazy"
)

// words reads a list of single values, or one value that holds them with commas between.
func (n node) words(name string) ([]string, error) {
	if n.kind == scalar || n.kind == empty {
		return strings.Fields(strings.ReplaceAll(n.text, ",", " ")), nil
	}
	if n.kind != list {
		return nil, n.at.errorf("%s must be a list, with no space after a colon in an item", name)
	}
	var words []string
	for _, item := range n.items {
		if item.kind != scalar {
			return nil, item.at.errorf("each item of %s must be a single value, with no space after a colon", name)
		}
		words = append(words, strings.TrimSpace(item.text))
	}
	return words, nil
}

// fieldsOf reads an item of a list. into names the keys that it may have, each with a *string or
// a *[]string to fill, or a function to call.
func fieldsOf(what string, item node, into map[string]any) error {
	keys := slices.Sorted(maps.Keys(into))
	if item.kind != mapping {
		return item.at.errorf("%s must be keys and values (%s)", what, strings.Join(keys, ", "))
	}
	for _, f := range item.fields {
		var err error
		switch to := into[f.key].(type) {
		case *string:
			*to, err = f.text(what + "'s " + f.key)
		case *[]string:
			*to, err = f.value.words(f.key)
		case func(field) error:
			err = to(f)
		default:
			err = f.at.errorf("in %s: %s", what, unknown("key", f.key, keys))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// text refuses an empty value: a rule with no command, or a token with no owner, covers more.
func (f field) text(name string) (string, error) {
	if f.value.kind == list || f.value.kind == mapping {
		return "", f.at.errorf("%s must be a single value: put it in quotes if it holds a colon or brackets", name)
	}
	text := strings.TrimSpace(f.value.text)
	if text == "" {
		return "", f.at.errorf("%s is empty: give it a value, or remove the key", name)
	}
	return text, nil
}

// pasted matches what a web page or a word processor leaves in a pattern.
var pasted = lazy.Regexp(`^[“”‘’„]|[\x{a0}\x{200b}\x{2060}\x{feff}]`)

func (l *loader) addRule(item node) error {
	var rule auto.Rule
	args := func(f field) (err error) {
		if len(f.value.fields) == 0 {
			return f.at.errorf(`a rule's args must be names and patterns, such as {path: "docs/**"}`)
		}
		rule.Args = map[string]string{}
		for _, arg := range f.value.fields {
			if rule.Args[arg.key], err = arg.text("a pattern in a rule's args"); err != nil {
				return err
			}
		}
		return nil
	}
	keys := map[string]any{"tool": &rule.Tool, "command": &rule.Command, "args": args, "action": &rule.Action}
	maps.Copy(keys, approvalFields(&rule))
	if err := fieldsOf("a rule", item, keys); err != nil {
		return err
	}
	patterns := slices.AppendSeq([]string{rule.Tool, rule.Command}, maps.Values(rule.Args))
	if slices.ContainsFunc(patterns, pasted().MatchString) {
		return item.at.errorf("rule %d holds a curly quote, a no-break space or an invisible character, "+
			"so it would not match: type it again", len(l.Rules)+1)
	}
	rule.Action = strings.ToLower(rule.Action)
	if err := cmp.Or(completeApproval(&rule), rule.Validate()); err != nil {
		return item.at.errorf("rule %d: %w", len(l.Rules)+1, err)
	}
	if doubt := rule.Doubt(); doubt != "" {
		l.warnf("%s: rule %d may never match: %s", item.at, len(l.Rules)+1, doubt)
	}
	l.Rules, l.rulesAt = append(l.Rules, rule), append(l.rulesAt, item.at)
	return nil
}

func (l *loader) addToken(item node) error {
	var t Token
	var scope string
	err := fieldsOf("a token", item, map[string]any{"token": &t.Value, "scope": &scope, "owner": &t.Owner})
	if err != nil {
		return err
	}
	if err := token(&t.Value)(t.Value); err != nil {
		return item.at.errorf("each item of api.tokens needs a token, which %w", err)
	}
	if err := oneOf(&scope, scopeNames[ScopeAgent:]...)(scope); err != nil {
		return item.at.errorf("each item of api.tokens needs a scope, which %w", err)
	}
	t.Scope = Scope(slices.Index(scopeNames, scope))
	l.keepSecret(t.Value, false)
	l.Tokens, l.tokensAt = append(l.Tokens, t), append(l.tokensAt, item.at)
	return nil
}

const minTokenBytes = 16

func (l *loader) checkTokens() error {
	seen := map[string]bool{}
	check := func(value string, at place) error {
		if seen[value] {
			return at.errorf("this token is used twice: give each its own value")
		}
		seen[value] = true
		if len(value) < minTokenBytes {
			l.warnf("%s: an API token of under %d characters is easy to guess", at, minTokenBytes)
		}
		return nil
	}
	if l.APIToken != "" {
		if err := check(l.APIToken, l.origins["api.token"]); err != nil {
			return err
		}
	}
	for i, t := range l.Tokens {
		if err := check(t.Value, l.tokensAt[i]); err != nil {
			return err
		}
		// With no owners, the owner is whoever pairs, so any account may turn out to be theirs.
		// With members, any may turn out to be one.
		mayBeServed := (len(l.Owners) == 0 || len(l.Team.Members.Who) > 0) && l.isAccount(t.Owner)
		if t.Owner != "" && !mayBeServed && !l.isOwner(t.Owner) {
			return l.tokensAt[i].errorf("this token's owner is neither the name nor an account of anyone in owners")
		}
	}
	return nil
}
