package team

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"

	"nod/internal/records"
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
func (d *Directory) pairs() bool {
	for name := range d.Surfaces {
		if name != surfaces.Console {
			return len(d.current.Load().owners) == 0
		}
	}
	return false
}

func (d *Directory) offerPairing(ctx context.Context) error {
	if !d.pairs() {
		return nil
	}
	p, err := records.Change(ctx, d.DB, pairingKey, func(p *pairing) {
		if p.Account == "" && p.Code == "" {
			p.Code = rand.Text()[:pairingCodeChars]
		}
	})
	if err == nil && p.Account == "" {
		d.Tasks.Log.Warn("nod has no owner yet: send this one-time pairing code to the bot in a direct chat", "code", p.Code)
	}
	return err
}

func (d *Directory) pairedAccount(ctx context.Context) (string, error) {
	if !d.pairs() {
		return "", nil
	}
	if account := d.paired.Load(); account != nil {
		return *account, nil
	}
	p, err := records.Load[pairing](ctx, d.DB, pairingKey)
	if err == nil && p.Account != "" {
		d.paired.Store(&p.Account)
	}
	return p.Account, err
}

// AwaitsPairing reports whether nod has no owner yet, and gets one by pairing.
func (d *Directory) AwaitsPairing(ctx context.Context) (bool, error) {
	account, err := d.pairedAccount(ctx)
	return d.pairs() && account == "", err
}

// Pair makes an account the owner if it shows the code, and reports whether it is the owner.
func (d *Directory) Pair(ctx context.Context, account, code string) (bool, error) {
	code = strings.TrimPrefix(strings.ToUpper(code), "CODE=") // As the log spells it.
	p, err := records.Change(ctx, d.DB, pairingKey, func(p *pairing) {
		if p.Code != "" && subtle.ConstantTimeCompare([]byte(code), []byte(p.Code)) == 1 {
			*p = pairing{Account: account}
		}
	})
	if err != nil || p.Account != account {
		return false, err
	}
	d.Tasks.Log.Info("paired", "owner", account)
	d.NoteActivity(ctx, unnamedOwner)
	return true, nil
}
