package gate

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"

	"nod/cards"
	"nod/surfaces"
)

const (
	pairingKey       = "pairing"
	pairingCodeChars = 10 // 50 bits
)

// pairing makes an owner of whoever first shows the code from the log.
type pairing struct {
	Code    string `json:"code,omitempty"`
	Account string `json:"account,omitempty"`
}

// pairs reports whether the owner comes from pairing: there is a platform, and no owner is set.
func (g *Gate) pairs() bool {
	for name := range g.cfg.Surfaces {
		if name != surfaces.Console {
			return len(g.terms.Load().owners) == 0
		}
	}
	return false
}

func (g *Gate) offerPairing(ctx context.Context) error {
	if !g.pairs() {
		return nil
	}
	p, err := change(ctx, g, pairingKey, func(p *pairing) {
		if p.Account == "" && p.Code == "" {
			p.Code = rand.Text()[:pairingCodeChars]
		}
	})
	if err == nil && p.Account == "" {
		g.cfg.Log.Warn("nod has no owner yet: send this one-time pairing code to the bot in a direct chat", "code", p.Code)
	}
	return err
}

func (g *Gate) pairedAccount(ctx context.Context) (string, error) {
	if !g.pairs() {
		return "", nil
	}
	if account := g.paired.Load(); account != nil {
		return *account, nil
	}
	p, _, err := load[pairing](ctx, g.cfg.Store, pairingKey)
	if err == nil && p.Account != "" {
		g.paired.Store(&p.Account)
	}
	return p.Account, err
}

// pair answers a direct message to a nod that has no owner.
func (g *Gate) pair(ctx context.Context, m surfaces.Message) ([]cards.Line, error) {
	code := strings.TrimSpace(m.Text)
	if typed := surfaces.Read(m.Text); typed.Command == "start" {
		code = typed.Arg
	}
	code = strings.TrimPrefix(strings.ToUpper(code), "CODE=") // As the log spells it.
	p, err := change(ctx, g, pairingKey, func(p *pairing) {
		if p.Code != "" && !m.Relayed && subtle.ConstantTimeCompare([]byte(code), []byte(p.Code)) == 1 {
			*p = pairing{Account: m.From}
		}
	})
	if err != nil || p.Account != m.From {
		return say("nod has no owner yet. If you run it, send me the pairing code from its log."), err
	}
	g.cfg.Log.Info("paired", "owner", m.From)
	g.noteActivity(ctx, unnamedOwner)
	return say("Paired: %s is now the owner, and cards will come here. Send help for the commands.", m.From), nil
}
