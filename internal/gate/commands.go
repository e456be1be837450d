package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nod/auto"
	"nod/cards"
	"nod/presence"
	"nod/session"
)

const clockFormat = "2 Jan 15:04 MST"

// command obeys a command, and names the session that it addressed.
func (h *heard) command(ctx context.Context, owners roster) ([]cards.Line, error) {
	var apply func(scene) []cards.Line
	switch h.typed.Command {
	case "help", "start":
		return h.help(), nil
	case "status":
		return h.status(ctx)
	case "back":
		return say("Welcome back."), nil // Like any message, it ends away.
	case "away":
		err := h.notePresence(ctx, h.from.name, func(p *presence.Person, _ time.Time) { p.Away = true })
		return say("You are away. Calls that Auto flags are refused, and listed for you, until your next message or click."), err
	case "mode":
		apply = h.mode
	case "why":
		apply = h.why
	case "grants":
		apply = func(s scene) []cards.Line { return h.grants(ctx, s) }
	case "revoke":
		apply = func(s scene) []cards.Line { s.Revoke(h.from.String()); return say("Every grant is revoked.") }
	case "stop":
		apply = func(s scene) []cards.Line {
			h.inOrder(s)
			return say(fmt.Sprintf("Stopped. Calls cancelled: %d.", s.Stop()))
		}
	case "new":
		apply = func(s scene) []cards.Line {
			s.Renew(h.from.String())
			return say("A fresh start: waiting calls are cancelled, and messages, denials and session grants forgotten. Only revoke ends Always allow here.")
		}
	default:
		return say("There is no command %s. Send help for the list.", h.masker.Mask(h.typed.Command)), nil
	}
	if h.cfg.Agent != nil && h.chat.Own == "" && h.repliesTo == nil && h.Thread == "" && h.Addressed {
		if _, err := h.openOwn(ctx, owners, h.Chat); err != nil {
			return nil, err
		}
	}
	key := h.addressed()
	if lives, err := h.exists(ctx, key); err != nil {
		return nil, err
	} else if !lives {
		return say("No session has posted here yet, so there is none to address."), nil
	}
	if err := h.stopAgent(ctx, key); err != nil {
		return nil, err
	}
	return h.act(ctx, key, func(s scene) []cards.Line {
		lines := apply(s)
		lines[0] = slices.Concat(cards.Say("%s: ", h.title(s)), lines[0])
		return lines
	})
}

// stopAgent ends the turn before its calls are cancelled, so that it makes no new ones.
func (h *heard) stopAgent(ctx context.Context, key string) error {
	if h.cfg.Agent == nil || (h.typed.Command != "stop" && h.typed.Command != "new") {
		return nil
	}
	var sessionID string
	err := h.updateIfAny(ctx, key, func(s scene) error {
		if s.Chat != "" && s.obeys(h.from) {
			sessionID = s.ID
		}
		return nil
	})
	if err != nil || sessionID == "" {
		return err
	}
	return h.cfg.Agent.Stop(ctx, sessionID, h.typed.Command == "new")
}

func (h *heard) help() []cards.Line {
	lines := say("Answer a card with its buttons, or reply to it: yes allows it, other text denies it and reaches the agent.")
	commands := [][2]string{
		{"status", "your sessions, and the judge"},
		{"mode auto|ask|shadow|off", "how a session's calls are checked"},
		{"away, back", "say whether you are here"},
		{"why", "why the last call ran or asked"},
		{"grants", "a session's grants and denials"},
		{"revoke", "end its grants"},
		{"stop", "cancel its waiting calls"},
		{"new", "stop, and forget its messages, grants and denials"},
	}
	if isTerminal(h.Chat) {
		commands = append(commands, [2]string{"run COMMAND", "submit a shell command, and run it if it is allowed"})
	}
	for _, c := range commands {
		lines = append(lines, cards.Say("%s: "+c[1], c[0]))
	}
	return append(lines, cards.Say("A command addresses the session that last posted here, or the one whose card it replies to."))
}

// inOrder reports whether no later mode or stop command has been obeyed already.
func (h *heard) inOrder(s scene) bool {
	if h.At.Before(s.OrderedAt) {
		return false
	}
	s.OrderedAt = h.At.UTC()
	return true
}

func (h *heard) mode(s scene) []cards.Line {
	mode := auto.Mode(h.typed.Arg)
	switch {
	case mode == "":
	case !slices.Contains([]auto.Mode{auto.ModeAuto, auto.ModeAsk, auto.ModeShadow, auto.ModeOff}, mode):
		return say("The modes are auto, ask, shadow and off. Nothing changed.")
	case !h.inOrder(s) && mode != auto.ModeAsk:
		return say("That command arrived after a later one. Nothing changed.")
	case !s.SetMode(mode, h.from.String()):
		return say("The operator forbids unchecked modes (allow_unchecked). Nothing changed.")
	}
	text := "The mode is " + string(s.Mode()) + ". " + map[auto.Mode]string{
		auto.ModeAuto:   "What you asked for runs; the rest gets a card.",
		auto.ModeAsk:    "All but reads, allow rules and grants gets a card.",
		auto.ModeShadow: "Calls now run unchecked, except for deny rules, and the audit log notes what auto would have done.",
		auto.ModeOff:    "Calls now run unchecked, except for deny rules.",
	}[s.Mode()]
	if s.Unchecked != "" {
		text += " This lapses at " + s.UncheckedUntil.Local().Format(clockFormat) + "."
	}
	return say(text)
}

func (h *heard) why(s scene) []cards.Line {
	var calls []*session.Call
	if h.repliesTo != nil && h.repliesTo.Kind == session.CardPost {
		calls = s.Card(h.repliesTo.Post)
	} else if c := s.Call(s.LastCall); c != nil {
		calls = append(calls, c)
	}
	if len(calls) == 0 {
		return say("It has had no call yet.")
	}
	return explainAll(calls)
}

func explainAll(calls []*session.Call) (lines []cards.Line) {
	for _, c := range calls {
		lines = append(lines, explain(c)...)
	}
	return lines
}

// explain says what became of a call, and why.
func explain(c *session.Call) []cards.Line {
	status := string(c.Status)
	if c.Status == session.Claimed {
		status = "released"
	}
	if c.Reason != "" {
		status += " (" + c.Reason + ")"
	}
	lines := say("%s %s is "+status+".", c.Profile.Tool, c.Preview)
	if c.Why != "" {
		lines = append(lines, cards.Say(c.Why))
	} else if c.Status != session.Refused && c.Reason != "" {
		lines = append(lines, cards.Say(allowedBecause[c.Reason]))
	}
	var answers []string
	for id, value := range c.Answers {
		answers = append(answers, fmt.Sprintf("%s %.2f", id, value))
	}
	if slices.Sort(answers); answers != nil {
		lines = append(lines, cards.Say("The judge's answers: "+strings.Join(answers, ", ")+"."))
	}
	return lines
}

func (h *heard) grants(ctx context.Context, s scene) []cards.Line {
	standing, err := h.standing(ctx, s)
	if err != nil {
		h.warn("list the standing grants", err)
		return say("The grants could not be read. Try again.")
	}
	grants, denials := s.History.Grants(time.Now()), s.History.Denials()
	lines := say(fmt.Sprintf("Grants: %d. Denials: %d.", len(standing)+len(grants), len(denials)))
	for _, g := range standing {
		lines = append(lines, cards.Say("Granted: %s, always in this workspace", g.Covers))
	}
	for _, g := range grants {
		lines = append(lines, cards.Say("Granted: %s, until "+g.Until.Local().Format(clockFormat), g.Covers))
	}
	for _, d := range denials {
		lines = append(lines, cards.Say("Denied: %s, on "+d.At.Local().Format(clockFormat), d.Of))
	}
	return lines
}
