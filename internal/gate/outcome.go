package gate

import (
	"maps"
	"slices"
	"strings"

	"nod/cards"
	"nod/internal/records"
	"nod/session"
	"nod/surfaces"
)

// refusedBecause is what the agent is told, by reason. No sentence holds a score.
var refusedBecause = map[string]string{
	"rule":    "A rule forbids this call. Do not try another way to do the same.",
	"denied":  "The owner denied this call. Do not try another way to do the same.",
	"expired": "This call expired before it could run. Do not try another way; tell the owner.",
	"away": "The owner is away and this call needs their approval. " +
		"Go on without it, and have them ask again when they are back.",
	"model_down": "The judge model is down, so the session is paused. " +
		`Stop here; once the owner replies "ok, continue", submit the call again under a new id.`,
	"paused": "The session is paused because the judge model is down. " +
		`Once the owner replies "ok, continue", submit the call again under a new id.`,
	"cancelled":       "This call was cancelled before it ran. Do not submit it again unless the owner asks.",
	"undeliverable":   "This call needs the owner's approval, but its card did not reach them",
	"already_claimed": "This call was already released to another attempt. Do not run it again.",
}

// outcomeOf is the answer for a call, but for its ID. released says that this request's claim holds.
func outcomeOf(s records.Session, c *session.Call, released bool) Outcome {
	o := Outcome{Status: Pending, Message: "The call is being checked."}
	switch {
	case released:
		o.Status, o.Reason, o.Message = Allowed, c.Reason, cards.AllowedBecause(c.Reason)
	case c.Status == session.Claimed:
		o.Status, o.Reason, o.Message = Refused, "already_claimed", refusedBecause["already_claimed"]
	case c.Status == session.Refused:
		o.Status, o.Reason, o.Message, o.Note = Refused, c.Reason, refusedBecause[c.Reason], c.Note
		if c.Restored {
			o.Message = cards.WhyRestored + " Do not run it; tell the owner."
		} else if c.Fault != "" {
			o.Message += ": " + c.Fault + "."
		}
	case c.Status == session.Pending:
		o.Message = "A card is waiting for the owner " + places(s.Post(c.Card)) + "."
	}
	if c.Referral != nil {
		o.Message = forApprovers(o, s, c)
	}
	o.WantsResult = released && s.WantsResults()
	return o
}

func places(p *session.Post) string {
	var names []string
	for _, chat := range slices.Sorted(maps.Keys(p.Copies)) {
		if name := surfaces.NameOf(chat); name == surfaces.Console {
			names = append(names, "in the terminal where nod is running")
		} else {
			names = append(names, "on "+strings.ToUpper(name[:1])+name[1:])
		}
	}
	return strings.Join(names, " and ")
}
