package action

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// Money is read from what a tool does and takes, never from who makes it.
var (
	moneyVerbs = words.Set("pay buy sell withdraw donate remit reimburse disburse redeem repay invest topup recharge")
	moneyNouns = words.Set(`payment payout refund charge purchase deposit withdrawal fund wire trade money donation
		reimbursement remittance disbursement payroll voucher giftcard loan bet wager`)
	// Those that a description can only mean as verbs when it uses them so.
	payingVerbs = words.Set("refund charge purchase deposit fund wire bill tip")
	// Verbs that commit to spending, whatever follows them.
	bookingVerbs = words.Set("book reserve rent hire preorder rebook")
	// What one commits to spend by creating it.
	commitments = words.Set("order subscription booking reservation bid flight hotel fare ride rental transaction")
	commitVerbs = words.Set("place create submit renew confirm make schedule upgrade execute send start")
	// What is done to goods that were paid for.
	returnVerbs = words.Set("return exchange")
	goods       = words.Set("order item product purchase currency")

	movingVerbs = words.Set("transfer send move issue make process capture collect add release initiate execute")
	moneyThings = words.Set("money fund payment payout refund cash bank wallet balance credit")
	// What is transferred with no money in it.
	transferables = words.Set("issue ticket call chat agent human ownership repo repository file conversation playback")
	// Nouns that turn a word for money into something to read or write: refund policy, payment reminder.
	paperwork = words.Set("history policy detail statu report reminder receipt note link list")
	// What is booked for nothing.
	freeBookings = words.Set("meeting slot desk ip address contact")

	amountKeys = words.Set("amount price cost fee total cent subtotal tip sum")
	sumValue   = lazy.Regexp(`(?i)^(?:[$€£¥₹] ?[\d.,]+|[\d.,]+ ?(?:[$€£¥₹]|usd|eur|gbp))$`)
	// Words that make an amount one of money.
	accountWords = words.Set(`account balance bank wallet invoice bill credit debit currency payee recipient beneficiary
		usd eur gbp cent transaction certificate coupon gift discount compensation expense transfer order customer user`)
	// What a change to an order or a subscription is charged for.
	chargedKeys = words.Set("plan tier seat quantity qty cabin upgrade addon")
	billing     = words.Set("billing subscription")
	advertising = words.Set("ad adset campaign")
	budgetKeys  = words.Set("budget bid spend")
	ledgerNouns = words.Set("deal opportunity lead quote product listing budget forecast alert")
	instruments = words.Set("iban payee cvv cvc")
	spending    = words.Set("book order reserve rent subscribe checkout credit debit")
)

func singulars(name []string) []string {
	name = slices.Clone(name)
	for i, word := range name {
		name[i] = strings.TrimSuffix(word, "s")
	}
	return name
}

// namesPayment reports whether an unknown program's name and subcommands say that it moves money,
// as in "billing refunds create".
func namesPayment(command []string) bool {
	return namePays(nil, words.Split(strings.Join(command, " ")))
}

// namePays reads a name whose last words are its own and whose first may be its server's.
func namePays(server, own []string) bool {
	unread := words.Unread(own)
	if len(unread) == len(own) {
		unread = slices.Concat(server, own)
	}
	rest := singulars(unread)
	leads := func(verbs map[string]bool) bool { return len(unread) > 0 && len(own) > 1 && verbs[own[0]] }
	switch {
	case words.Any(own, moneyVerbs), words.Any(rest, moneyNouns):
		return true
	case slices.Contains(rest, "transfer"):
		return !words.Any(rest, transferables)
	case leads(bookingVerbs):
		return !words.Any(rest, freeBookings)
	case leads(returnVerbs):
		return words.Any(rest, goods)
	case slices.Contains(rest, "checkout"):
		return slices.Contains(rest, "cart") || slices.Contains(rest, "basket")
	}
	return leads(words.Set("order")) && !words.Changes(own) || words.Any(rest, commitVerbs) && words.Any(rest, commitments)
}

func (t serverTool) movesMoney() bool {
	if namePays(t.server, t.name) || slices.ContainsFunc(t.clauses, clausePays) {
		return true
	}
	looks := len(words.Unread(t.name)) < len(t.name) || len(t.clauses) > 0 && showingVerbs[t.clauses[0][0]]
	return (!looks || words.Changes(t.name)) && (t.argumentsPay() || statesCost(t.description))
}

var (
	cost = lazy.Regexp(`(?i)\b(?:charged|billed|debited|prorated|reimburs\w*|(?:charges?|fees?) (?:may |will )?appl\w+|` +
		`incurs?|(?:saved|stored|default) (?:card|payment)|card on file)\b`)
	noCost = lazy.Regexp(`(?i)\b(?:no|not|never|nothing|without)\b`)
)

// statesCost reports whether any sentence of a description says that a call is paid for.
func statesCost(description string) bool {
	return slices.ContainsFunc(sentenceEnd().Split(description, -1), func(sentence string) bool {
		at := cost().FindStringIndex(sentence)
		return at != nil && !noCost().MatchString(sentence[:at[0]])
	})
}

func clausePays(clause []string) bool {
	verb, rest := clause[0], singulars(clause[1:])
	object := rest[:min(len(rest), 3)]
	switch {
	case moneyVerbs[verb]:
		return true
	case words.Any(object, paperwork):
		return false
	case payingVerbs[verb]:
		return slices.Index(object, "of") != 0
	case verb == "checkout", verb == "check" && slices.Index(object, "out") == 0:
		return slices.Contains(rest, "cart") || slices.Contains(rest, "basket")
	case verb == "transfer":
		return words.Any(rest, moneyThings)
	}
	commits := (commitVerbs[verb] || bookingVerbs[verb]) && words.Any(object, commitments)
	return commits || movingVerbs[verb] && words.Any(object, moneyThings)
}

// argumentsPay looks for an amount of money, or a means to pay.
func (t serverTool) argumentsPay() bool {
	about := singulars(slices.Concat(t.server, t.name, slices.Concat(t.clauses...)))
	// A deal's amount or a product's price is written down, not paid.
	recorded := words.Any(singulars(t.name), ledgerNouns)
	amount, ofMoney := false, words.Any(about, accountWords)
	for _, l := range t.leaves {
		key := singulars(l.key)
		if isInstrument(key, about) || t.setsSpending(key, about) {
			return true
		}
		if sumValue().MatchString(l.Text) && !proseKeys[l.lastWord()] {
			amount, ofMoney = true, true
		} else if words.Any(key, amountKeys) && strings.ContainsAny(l.Text, "0123456789") && !slices.Contains(key, "count") {
			amount = amount || !slices.Contains(key, "total") || len(key) == 1 || slices.Contains(key, "price")
			ofMoney = ofMoney || !slices.Contains(key, "amount") && key[0] != "total"
		}
		ofMoney = ofMoney || words.Any(key, accountWords)
	}
	return amount && ofMoney && !recorded
}

// setsSpending reports whether an argument says how much an order, a subscription or an advertisement will cost.
func (t serverTool) setsSpending(key, about []string) bool {
	committed := words.Any(singulars(t.name), commitments) || words.Any(about, billing)
	return committed && words.Any(key, chargedKeys) || words.Any(about, advertising) && words.Any(key, budgetKeys)
}

// isInstrument reports whether an argument names a means to pay. A card by itself may be one on a board.
func isInstrument(key, about []string) bool {
	card := slices.Contains(key, "card") && (words.Any(key, words.Set("credit debit gift")) || words.Any(about, spending))
	return card || words.Any(key, instruments) || slices.Contains(key, "payment") && !slices.Contains(key, "term")
}
