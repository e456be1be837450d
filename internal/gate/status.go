package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"nod/auto"
	"nod/cards"
	"nod/auto/judge"
	"nod/session"
)

// A session with nothing waiting is active for this long after its last event.
const activeFor = 24 * time.Hour

// Status is how this process is doing.
type Status struct {
	Mode     auto.Mode   `json:"mode"`
	Surfaces []string    `json:"surfaces"`
	Owners   []string    `json:"owners"`
	Rules    int         `json:"rules"`
	Judge    JudgeStatus `json:"judge"`
}

// JudgeStatus is what this process last heard from the judge.
type JudgeStatus struct {
	Name    string    `json:"name"`
	AskedAt time.Time `json:"asked_at,omitzero"` // Zero if it has not been reached since nod started.
	Error   string    `json:"error,omitempty"`
}

// Status reports on this process.
func (g *Gate) Status(ctx context.Context, c Caller) (Status, error) {
	owners, err := g.roster(ctx)
	status := Status{
		Mode: g.cfg.Mode, Surfaces: slices.Sorted(maps.Keys(g.cfg.Surfaces)), Owners: []string{},
		Rules: len(g.terms.Load().policy.Rules), Judge: JudgeStatus{Name: g.cfg.JudgeName},
	}
	for _, o := range owners {
		if tied, _ := owners.find(c.Owner); c.Owner == "" || tied.Name == o.Name {
			status.Owners = append(status.Owners, o.Name)
		}
	}
	at, failure := g.health.last()
	if status.Judge.AskedAt = at.UTC(); failure != nil {
		status.Judge.Error = failure.Error()
	}
	return status, err
}

// status reports on the judge and on the writer's active sessions.
func (h *heard) status(ctx context.Context) ([]cards.Line, error) {
	keys, _, err := load[[]string](ctx, h.cfg.Store, recentPrefix+digest(h.from.name))
	if err != nil {
		return nil, err
	}
	slices.Reverse(keys)
	keys = slices.Concat([]string{h.addressed()}, h.chat.sessionsWith(session.CardPost, session.NoticePost), keys)

	lines := []cards.Line{h.judgeStatus()}
	for i, key := range keys {
		if key == "" || slices.Index(keys, key) < i {
			continue
		}
		var line cards.Line
		err := h.updateIfAny(ctx, key, func(s scene) error {
			active := i == 0 || len(s.Calls) > 0 || s.Outage != nil || time.Since(s.ActiveAt) < activeFor
			if active && s.obeys(h.from) {
				line = h.sessionStatus(s)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if line != nil {
			lines = append(lines, line)
		}
	}
	if len(lines) == 1 {
		lines = append(lines, cards.Say("You have no active session."))
	}
	return lines, nil
}

func (g *Gate) judgeStatus() cards.Line {
	at, failure := g.health.last()
	when := at.Local().Format(clockFormat)
	switch {
	case at.IsZero():
		return cards.Say("Judge: %s. It has not been reached since nod started.", g.cfg.JudgeName)
	case judge.IsOutage(failure):
		return cards.Say("Judge: %s. It could not be reached on "+when+": %s.", g.cfg.JudgeName, failure.Error())
	case failure != nil:
		return cards.Say("Judge: %s. It gave no usable answer on "+when+": %s.", g.cfg.JudgeName, failure.Error())
	}
	return cards.Say("Judge: %s. It last answered on "+when+".", g.cfg.JudgeName)
}

func (g *Gate) sessionStatus(s scene) cards.Line {
	text := fmt.Sprintf("mode %s, %d waiting", s.Mode(), len(s.view().Pending))
	if s.Paused() {
		text += `, paused until you reply "ok, continue"`
	} else if s.Outage != nil {
		text += ", Auto suspended while the judge is down"
	}
	return cards.Say("%s: "+text+".", g.title(s))
}
