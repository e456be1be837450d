package cards

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// What nod answers to a command. Each %s is for Say.
const (
	NoSuchCommand = "There is no command %s. Send help for the list."
	NoSessionHere = "No session has posted here yet, so there is none to address."
	WelcomeBack   = "Welcome back."
	YouAreAway    = "You are away. Calls that Auto flags are refused, and listed for you, " +
		"until your next message or click."
	RevokedEverywhere = "No workspace has a grant of yours any more."

	Revoked    = "Every grant is revoked."
	FreshStart = "A fresh start: waiting calls are cancelled, and messages, denials and session grants forgotten. " +
		"Only revoke ends Always allow here."
	NoSuchMode      = "The modes are auto, ask, shadow and off. Nothing changed."
	CameLate        = "That command arrived after a later one. Nothing changed."
	ModeForbidden   = "The operator forbids unchecked modes (allow_unchecked). Nothing changed."
	NoCallYet       = "It has had no call yet."
	NoActiveSession = "You have no active session."
)

var modes = map[string]string{
	"auto":   "What you asked for runs; the rest gets a card.",
	"ask":    "All but reads, allow rules and grants gets a card.",
	"shadow": "Calls now run unchecked, except for deny rules, and the audit log notes what auto would have done.",
	"off":    "Calls now run unchecked, except for deny rules.",
}

var allowedBecause = map[string]string{
	"rule":       "Allowed by a rule.",
	"read":       "Allowed: it only reads.",
	"routine":    "Allowed: it is a routine read for the owner's request.",
	"authorized": "Allowed: the owner asked for it.",
	"grant":      "Allowed by a grant from the owner.",
	"owner":      "Allowed by the owner.",
	"unchecked":  "Allowed unchecked: nod is not gating this session.",
}

// AllowedBecause puts the reason of an approval in words. None holds a score.
func AllowedBecause(reason string) string {
	return allowedBecause[reason]
}

func clock(t time.Time) string {
	return t.Local().Format("2 Jan 15:04 MST")
}

// Usage is a command's line in the help.
type Usage struct {
	Typed, Does string
}

// Help lists the commands.
func Help(commands []Usage, inTerminal bool) []Line {
	lines := Reply("Answer a card with its buttons, or reply to it: " +
		"yes allows it, no denies it, and what follows a no reaches the agent.")
	if inTerminal {
		commands = append(commands, Usage{"run COMMAND", "submit a shell command, and run it if it is allowed"})
	}
	for _, c := range commands {
		lines = append(lines, Say("%s: "+c.Does, c.Typed))
	}
	return append(lines,
		Say("A command addresses the session that last posted here, or the one whose card it replies to."))
}

// About starts an answer with the name of the session that it is about.
func About(title string, lines []Line) []Line {
	return slices.Concat([]Line{slices.Concat(Say("%s: ", title), lines[0])}, lines[1:])
}

// Stopped answers stop.
func Stopped(calls int) []Line {
	return Reply(fmt.Sprintf("Stopped. Calls cancelled: %d.", calls))
}

// Mode says which mode is in force. lapses is zero for one that stays.
func Mode(mode string, lapses time.Time) []Line {
	text := "The mode is " + mode + ". " + modes[mode]
	if !lapses.IsZero() {
		text += " This lapses at " + clock(lapses) + "."
	}
	return Reply(text)
}

// Fate is what became of a call.
type Fate struct {
	Tool, Preview  string
	Status, Reason string // As the audit log has them.
	Why            string
	Answers        map[string]float64 // The judge's.
}

// Lines answers why.
func (f Fate) Lines() []Line {
	status := strings.Replace(f.Status, "claimed", "released", 1)
	if f.Reason != "" {
		status += " (" + f.Reason + ")"
	}
	lines := Reply("%s %s is "+status+".", f.Tool, f.Preview)
	if f.Why != "" {
		lines = append(lines, Say(f.Why))
	} else if f.Status != "refused" && f.Reason != "" {
		lines = append(lines, Say(AllowedBecause(f.Reason)))
	}
	var answers []string
	for _, id := range slices.Sorted(maps.Keys(f.Answers)) {
		answers = append(answers, fmt.Sprintf("%s %.2f", id, f.Answers[id]))
	}
	if answers != nil {
		lines = append(lines, Say("The judge's answers: "+strings.Join(answers, ", ")+"."))
	}
	return lines
}

// Dated is a grant and its end, or a denial and its time. A standing grant has no time.
type Dated struct {
	What string
	At   time.Time
}

// Grants answers grants.
func Grants(grants, denials []Dated) []Line {
	lines := Reply(fmt.Sprintf("Grants: %d. Denials: %d.", len(grants), len(denials)))
	for _, g := range grants {
		lasts := "until " + clock(g.At)
		if g.At.IsZero() {
			lasts = "always in this workspace"
		}
		lines = append(lines, Say("Granted: %s, "+lasts, g.What))
	}
	for _, d := range denials {
		lines = append(lines, Say("Denied: %s, on "+clock(d.At), d.What))
	}
	return lines
}

// JudgeHealth is what a process last heard from the judge.
type JudgeHealth struct {
	Name    string
	AskedAt time.Time // Zero if it has not been reached since nod started.
	Failure string
	Down    bool // The failure is an outage.
}

// Line is the judge's line of status.
func (j JudgeHealth) Line() Line {
	switch when := clock(j.AskedAt); {
	case j.AskedAt.IsZero():
		return Say("Judge: %s. It has not been reached since nod started.", j.Name)
	case j.Down:
		return Say("Judge: %s. It could not be reached on "+when+": %s.", j.Name, j.Failure)
	case j.Failure != "":
		return Say("Judge: %s. It gave no usable answer on "+when+": %s.", j.Name, j.Failure)
	default:
		return Say("Judge: %s. It last answered on "+when+".", j.Name)
	}
}

// SessionStatus is how a session stands.
type SessionStatus struct {
	Title, Mode       string
	Waiting           int
	Paused, Suspended bool
}

// Line is the session's line of status.
func (s SessionStatus) Line() Line {
	text := fmt.Sprintf("mode %s, %d waiting", s.Mode, s.Waiting)
	if s.Paused {
		text += `, paused until you reply "ok, continue"`
	} else if s.Suspended {
		text += ", Auto suspended while the judge is down"
	}
	return Say("%s: "+text+".", s.Title)
}
