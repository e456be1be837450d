package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"nod/cards"
	"nod/internal/client"
	"nod/internal/config"
	"nod/surfaces"
)

const (
	codeChars = 10 // 50 bits
	// settleFor lets a surface confirm the code's message, or the server would get it again.
	settleFor = time.Second
)

func (s *Setup) chooseOwner(ctx context.Context) error {
	if s.Platform == terminal {
		return nil
	}
	if s.Owner = strings.TrimSpace(s.Owner); s.Owner != "" {
		platform, id, found := strings.Cut(s.Owner, ":")
		if !found {
			platform, id = s.Platform, s.Owner
		}
		if s.Owner = s.Platform + ":" + id; !strings.EqualFold(platform, s.Platform) {
			return fmt.Errorf("--owner must be an account on %s", s.Platform)
		}
		return nil
	}
	s.draft.YAML = s.yaml()
	cfg, err := s.draft.Load()
	if err != nil {
		return err
	}
	server := client.NewAdmin(config.Client{DataDir: cfg.DataDir, Token: cfg.APIToken})
	defer server.Close()
	if status, err := server.Status(ctx); err == nil && slices.Contains(status.Surfaces, s.Platform) {
		return errors.New("nod is running on that platform, and pairing would take its messages: stop it, or pass --owner")
	}
	s.Owner, err = s.pair(ctx)
	return err
}

// pair returns the account of whoever first sends a fresh code to the bot.
func (s *Setup) pair(ctx context.Context) (string, error) {
	troubles := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	surface, err := s.chosen.New(s.access(), troubles)
	if err != nil {
		return "", err
	}
	in := &inbox{surface: surface, code: rand.Text()[:codeChars], paired: make(chan string, 1)}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	running.Go(func() { stop(surface.Run(ctx, in)) })

	s.print("\n")
	s.say("To become the owner, send this code to %s in a direct chat: %s", s.bot, in.code)
	if s.chosen.PairingLink != nil {
		s.say("Or open %s and press Start.", s.chosen.PairingLink(s.bot, in.code))
	}
	select {
	case account := <-in.paired:
		s.say("Paired with %s.", account)
		time.Sleep(settleFor)
		return account, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case <-time.After(s.PairTimeout):
		return "", fmt.Errorf("nobody sent the code within %s: run nod init again, or pass --owner", s.PairTimeout)
	}
}

// inbox hears nothing but the code.
type inbox struct {
	surface surfaces.Surface
	code    string
	once    sync.Once
	paired  chan string
}

func (in *inbox) Message(ctx context.Context, m surfaces.Message) error {
	code := strings.Trim(m.Text, " \t\n`.")
	if typed := surfaces.Read(m.Text); typed.Command == "start" {
		code = typed.Arg
	}
	if !m.Direct || m.Edited {
		return nil
	}
	// The terminal tells the outcome too, so an answer may be lost.
	answer := func(text string) {
		_, _ = in.surface.Post(ctx, m.Chat, cards.Card{Lines: []cards.Line{cards.Say(text)}})
	}
	if m.Relayed || subtle.ConstantTimeCompare([]byte(strings.ToUpper(code)), []byte(in.code)) != 1 {
		answer("nod is being set up. If that is you, send me the code that nod init shows.")
		return nil
	}
	in.once.Do(func() {
		answer("Paired. Once nod is started, your cards will come here.")
		in.paired <- m.From
	})
	return nil
}

func (*inbox) Click(context.Context, surfaces.Click) (string, error) {
	return "nod is not running. Press again once it is.", nil
}

func (*inbox) Commands() []surfaces.Verb                       { return nil }
func (*inbox) Repost(context.Context, string) error            { return nil }
func (*inbox) Offset(context.Context, string) (string, error)  { return "", nil }
func (*inbox) SetOffset(context.Context, string, string) error { return nil }
