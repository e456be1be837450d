package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"nod/internal/team"
)

// foldPlatform lower-cases the platform in an account or chat. The id keeps its case.
func foldPlatform(text string) string {
	platform, _, hasID := strings.Cut(text, ":")
	if !hasID && !strings.EqualFold(text, "console") {
		return text
	}
	return strings.ToLower(platform) + text[len(platform):]
}

func (l *loader) addOwner(item node) error {
	var o team.Owner
	switch {
	case item.kind == scalar:
		o.Accounts = []string{strings.TrimSpace(item.text)}
	case len(item.fields) == 1 && l.isPlatform(item.fields[0].key):
		return item.at.errorf("an account has no space after its colon: %s", l.accountHint(""))
	default:
		err := fieldsOf("an owner", item, map[string]any{
			"name": &o.Name, "accounts": &o.Accounts, "home": &o.Home, "delegates": &o.Delegates,
		})
		if err != nil {
			return err
		}
	}
	l.Owners, l.ownersAt = append(l.Owners, o), append(l.ownersAt, item.at)
	return nil
}

// setOwners replaces the owners with one for each account.
func (l *loader) setOwners(accounts []string) error {
	l.Owners, l.ownersAt = nil, nil
	for _, account := range accounts {
		l.Owners = append(l.Owners, team.Owner{Accounts: []string{account}})
		l.ownersAt = append(l.ownersAt, l.origins["owners"])
	}
	if len(accounts) == 0 {
		return fmt.Errorf("lists no account: %s", l.accountHint(""))
	}
	return nil
}

func (l *loader) isOwner(nameOrAccount string) bool {
	return slices.ContainsFunc(l.Owners, func(o team.Owner) bool {
		return o.Name == nameOrAccount || slices.Contains(o.Accounts, nameOrAccount)
	})
}

func (l *loader) checkOwners() error {
	accounts, names := map[string]int{}, map[string]int{}
	for i := range l.Owners {
		o, at, number := &l.Owners[i], l.ownersAt[i], i+1
		if err := l.completeOwner(o); err != nil {
			return at.errorf("owners, item %d: %w", number, err)
		}
		for _, account := range o.Accounts {
			if first, ok := accounts[account]; ok {
				return at.errorf("owners, item %d: %s is already an account of item %d", number, account, first)
			}
			accounts[account] = number
		}
		if first, ok := names[strings.ToLower(o.Name)]; ok {
			return at.errorf("owners, item %d: item %d has the same name", number, first)
		}
		names[strings.ToLower(o.Name)] = number
	}
	for i, o := range l.Owners {
		for j, delegate := range o.Delegates {
			if account := foldPlatform(delegate); l.isAccount(account) {
				o.Delegates[j] = account
			} else if !l.isOwner(delegate) {
				return l.ownersAt[i].errorf("owners, item %d: delegate %d is neither an owner's name nor an account (%s)",
					i+1, j+1, l.accountHint(account))
			}
		}
	}
	return nil
}

// completeOwner checks one owner, and names one who has no name by their first account.
func (l *loader) completeOwner(o *team.Owner) error {
	if len(o.Accounts) == 0 {
		return fmt.Errorf("accounts is missing: %s", l.accountHint(""))
	}
	for i, account := range o.Accounts {
		if o.Accounts[i] = foldPlatform(account); !l.isAccount(o.Accounts[i]) {
			return fmt.Errorf("account %d is not valid: %s", i+1, l.accountHint(o.Accounts[i]))
		}
	}
	if o.Home = foldPlatform(o.Home); o.Home != "" && !l.isChat(o.Home) {
		return fmt.Errorf("home must be a chat, such as %s", l.chatHint(o.Home))
	}
	if o.Name == "" {
		o.Name = o.Accounts[0]
	}
	// Wherever an owner is named an account will do too, so the two must not be confused.
	confusing := strings.Contains(o.Name, ":") || l.isAccount(strings.ToLower(o.Name))
	if confusing && !slices.Contains(o.Accounts, o.Name) || strings.ContainsFunc(o.Name, unicode.IsControl) {
		return errors.New(`name must be one line, with no colon, and not "console"`)
	}
	return nil
}
