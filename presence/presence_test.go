package presence_test

import (
	"errors"
	"testing"
	"time"

	"nod/presence"
)

func TestOf(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	seen := func(ago time.Duration, away, active bool, err error) presence.Sighting {
		return presence.Sighting{
			Person: presence.Person{SeenAt: now.Add(-ago), Away: away},
			Active: func() (bool, error) { return active, err },
		}
	}
	idle, here := seen(time.Hour, false, false, nil), seen(time.Minute, false, false, nil)
	for name, tc := range map[string]struct {
		owner     presence.Sighting
		delegates []presence.Sighting
		want      presence.State
	}{
		"within the window":         {here, nil, presence.Present},
		"at the window's end":       {seen(10*time.Minute, false, false, nil), nil, presence.Idle},
		"active on the platform":    {seen(time.Hour, false, true, nil), nil, presence.Present},
		"the look-up fails":         {seen(time.Hour, false, false, errors.New("down")), nil, presence.Present},
		"away overrides every sign": {seen(0, true, true, nil), []presence.Sighting{idle}, presence.Away},
		"a delegate stands in":      {seen(0, true, true, nil), []presence.Sighting{here}, presence.Present},
		"a delegate is here":        {idle, []presence.Sighting{idle, here}, presence.Present},
		"the only delegate is away": {idle, []presence.Sighting{seen(0, true, true, nil)}, presence.Idle},
	} {
		if got := presence.Of(tc.owner, tc.delegates, 10*time.Minute, now); got != tc.want {
			t.Errorf("%s: got state %d, want %d", name, got, tc.want)
		}
	}
}

func TestOnlyAnActEndsAway(t *testing.T) {
	p := presence.Person{Away: true}
	if p.Heartbeat(time.Now()); !p.Away {
		t.Error("a heartbeat ended away")
	}
	if p.Act(time.Now()); p.Away {
		t.Error("a message did not end away")
	}
}
