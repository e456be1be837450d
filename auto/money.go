package auto

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/auto/shell"
)

var (
	moneyVerbs = words.Set("pay buy sell withdraw donate remit reimburse disburse")
	moneyNouns = words.Set(`payment payout refund charge transfer purchase deposit withdrawal fund wire trade money
		donation reimbursement`)
	// Those of them that a description can only mean as verbs when it uses them so.
	payingVerbs = words.Set("refund charge purchase deposit fund wire bill tip")
	// What one commits to spend by creating it.
	commitments = words.Set("order subscription booking bid flight hotel fare")
	carts       = words.Set("cart basket")
	commitVerbs = words.Set("place create submit renew confirm book")

	movingVerbs = words.Set("transfer send move issue make process capture collect add release initiate execute")
	moneyThings = words.Set("money fund payment payout refund cash bank wallet balance")
	// Words that make an amount one of money.
	accounts    = words.Set("account balance bank wallet invoice bill credit currency price cost fee payee recipient beneficiary usd eur cent")
	instruments = words.Set("iban payee")
)

func singulars(name []string) []string {
	name = slices.Clone(name)
	for i, word := range name {
		name[i] = strings.TrimSuffix(word, "s")
	}
	return name
}

// nameMovesMoney reads a name whose last words are its own and whose first may be its server's.
func nameMovesMoney(server, own []string) bool {
	rest := words.Unread(own)
	if len(rest) == len(own) {
		rest = slices.Concat(server, own)
	}
	return words.Any(own, moneyVerbs) || words.Any(singulars(rest), moneyNouns) || words.Any(rest, commitVerbs) && words.Any(rest, commitments)
}

// movesMoney reports whether the tool's name, description or arguments show that it does.
func (p *parsed) movesMoney(all []leaf) bool {
	if _, fixed := fixedTools[p.Tool]; fixed {
		return slices.ContainsFunc(p.line.All(), commandMovesMoney)
	}
	own, whole := words.OfTool(p.Tool), words.Split(p.Tool)
	clauses := describedActions(p.Description)
	if nameMovesMoney(whole[:max(0, len(whole)-len(own))], own) || slices.ContainsFunc(clauses, clauseMovesMoney) {
		return true
	}
	reads := len(words.Unread(own)) < len(own) || len(clauses) > 0 && showingVerbs[clauses[0][0]]
	return !reads && argsMoveMoney(all, slices.Concat(own, slices.Concat(clauses...)))
}

func clauseMovesMoney(clause []string) bool {
	verb, rest := clause[0], singulars(clause[1:])
	object := rest[:min(len(rest), 3)]
	return moneyVerbs[verb] || payingVerbs[verb] && !words.Any(object, records) && slices.Index(object, "of") != 0 ||
		(verb == "checkout" || verb == "check" && slices.Index(object, "out") == 0) && words.Any(rest, carts) || commitVerbs[verb] && words.Any(object, commitments) ||
		movingVerbs[verb] && words.Any(object, moneyThings) && !words.Any(object, records) || verb == "transfer" && words.Any(rest, moneyThings)
}

// Nouns that turn a word for money into something to read or write: refund policy, payment reminder.
var records = words.Set("history policy detail statu report reminder receipt note link list")

// argsMoveMoney looks for an amount of money, or a means to pay.
func argsMoveMoney(all []leaf, about []string) bool {
	amount, means, seen := false, false, map[string]bool{}
	context := words.Any(singulars(about), accounts)
	for _, l := range all {
		amount = amount || l.role&roleAmount != 0
		context = context || l.role&roleCurrency != 0 || l.role&roleAmount != 0 && strings.ContainsAny(l.text, "$€£¥")
		if seen[l.key] {
			continue
		}
		seen[l.key] = true
		key := singulars(words.Split(l.key))
		context = context || words.Any(key, accounts)
		// A card by itself may be one on a board.
		card := slices.Contains(key, "card") && (slices.Contains(key, "credit") || words.Any(about, spending))
		means = means || card || words.Any(key, instruments) || slices.Contains(key, "payment") && slices.Contains(key, "method")
	}
	return amount && context || means
}

var spending = words.Set("book order reserve rent subscribe checkout credit debit")

// commandMovesMoney reads an unfamiliar program and its subcommands as a name: stripe refunds create.
func commandMovesMoney(c shell.Command) bool {
	if c.Kind() != shell.Unfamiliar {
		return false
	}
	name := words.Split(c.Program())
	for _, w := range c.Words[1:min(3, len(c.Words))] {
		if !isBareWord(w.Text) {
			break
		}
		name = append(name, words.Split(w.Text)...)
	}
	return nameMovesMoney(nil, name)
}

// isBareWord reports whether a word could be a subcommand.
func isBareWord(text string) bool {
	return text != "" && text[0] >= 'a' && text[0] <= 'z' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789:_-") == ""
}
