package chaos

import (
	"testing"
	"time"

	"nod/internal/testkit/faketelegram"
)

// op is one request in a history, from one instant to another.
type op struct {
	from, to time.Duration
	verb     verb
	claim    string
	out      reply
}

func TestCheckerTellsGoodHistoriesFromBad(t *testing.T) {
	var (
		byOwner, byJudge, byRule = reply{"allowed", "owner"}, reply{"allowed", "routine"}, reply{"allowed", "rule"}
		denied, cancelled        = reply{"refused", "denied"}, reply{"refused", "cancelled"}
		expired                  = reply{"refused", "expired"}

		clickedAllow = op{1, 2, allow, "", reply{status: allowed}}
		clickedDeny  = op{1, 2, deny, "", reply{status: "denied"}}
		released     = op{3, 4, claim, "a", byOwner}
		votedFirst   = op{1, 2, vote, "0", reply{status: counted}}
		restarted    = op{2, 3, restart, "", reply{}}
		stillPending = op{3, 4, poll, "a", reply{status: "pending"}}
	)
	for name, c := range map[string]struct {
		subject
		legal bool
		ops   []op
	}{
		"one of two claimers wins":        {legal: true, ops: []op{{0, 9, claim, "a", alreadyClaimed}, {0, 9, claim, "b", byOwner}, clickedAllow}},
		"a claim's answer is repeated":    {legal: true, ops: []op{clickedAllow, released, {5, 6, claim, "a", byOwner}}},
		"a denial wins a race":            {legal: true, ops: []op{{0, 3, allow, "", reply{status: "denied"}}, clickedDeny, {4, 5, claim, "a", denied}}},
		"a lost reply uses the approval":  {legal: true, ops: []op{{0, never, blindClaim, "", reply{}}, clickedAllow, {3, 4, claim, "a", alreadyClaimed}}},
		"a lost request uses nothing":     {legal: true, ops: []op{{0, never, blindClaim, "", reply{}}, clickedAllow, released}},
		"withdrawn after it was allowed":  {legal: true, ops: []op{clickedAllow, {3, 4, withdraw, "", cancelled}, {5, 6, deny, "", reply{status: allowedNotRun}}}},
		"the judge lets a routine run":    {subject{route: routine}, true, []op{stillPending, {5, 6, claim, "a", byJudge}}},
		"a short-lived card expires":      {subject{mayExpire: true}, true, []op{{1, 2, allow, "", reply{status: "expired"}}, {3, 4, claim, "a", expired}}},
		"two votes race":                  {subject{route: voted}, true, []op{votedFirst, {1, 2, vote, "1", reply{status: allowed}}, released}},
		"a restart asks again":            {legal: true, ops: []op{clickedAllow, restarted, stillPending}},
		"released on one vote":            {subject{route: voted}, false, []op{votedFirst, released}},
		"one person counts twice":         {subject{route: voted}, false, []op{votedFirst, {1, 2, vote, "0", reply{status: allowed}}}},
		"a vote is lost":                  {subject{route: voted}, false, []op{votedFirst, {1, 2, vote, "1", reply{status: counted}}}},
		"a vote is lost at a restart":     {subject{route: voted}, false, []op{votedFirst, restarted, {4, 5, vote, "1", reply{status: counted}}}},
		"an approval outlives a restart":  {ops: []op{{0, 1, allow, "", reply{status: allowed}}, restarted, {4, 5, claim, "a", byOwner}}},
		"released twice":                  {ops: []op{clickedAllow, released, {3, 4, claim, "b", byOwner}}},
		"released twice with no claim":    {ops: []op{clickedAllow, {3, 4, claim, "", byOwner}, {5, 6, claim, "", byOwner}}},
		"released twice by a rule":        {subject{route: permitted}, false, []op{{1, 2, claim, "a", byRule}, {1, 2, claim, "b", byRule}}},
		"released with no approval":       {ops: []op{released}},
		"released before its approval":    {ops: []op{released, {5, 6, allow, "", reply{status: allowed}}}},
		"released against the judge":      {ops: []op{{1, 2, claim, "a", byJudge}}},
		"released against a rule":         {subject{route: forbidden}, false, []op{{1, 2, claim, "a", byRule}}},
		"released after a denial":         {ops: []op{clickedDeny, {0, 9, allow, "", reply{status: "denied"}}, released}},
		"judged again after a denial":     {subject{route: routine}, false, []op{clickedDeny, {3, 4, claim, "a", byJudge}}},
		"released after a withdrawal":     {ops: []op{clickedAllow, {1, 2, withdraw, "", cancelled}, released}},
		"released after it expired":       {subject{mayExpire: true}, false, []op{{0, 1, claim, "b", expired}, clickedAllow, released}},
		"an approval is lost":             {ops: []op{clickedAllow, stillPending}},
		"an approval expires as pending":  {subject{mayExpire: true}, false, []op{clickedAllow, {3, 4, claim, "a", expired}}},
		"a denial is lost":                {ops: []op{clickedDeny, stillPending}},
		"both racing clicks win":          {ops: []op{clickedAllow, clickedDeny}},
		"claimed by nobody":               {ops: []op{clickedAllow, {3, 4, claim, "a", alreadyClaimed}}},
		"the winner's claim is forgotten": {ops: []op{clickedAllow, released, {5, 6, claim, "a", alreadyClaimed}}},
	} {
		h := newHistory()
		for _, o := range c.ops {
			h.add(request{c.subject, o.verb, o.claim}, o.out, o.from, o.to)
		}
		if found := h.violations(); (len(found) == 0) != c.legal {
			t.Errorf("%s: legal is %v, but the checker found %q", name, c.legal, found)
		}
	}
}

func TestCheckerReadsCards(t *testing.T) {
	final := map[string]string{"call-1": "already_claimed", "call-2": "denied", "call-3": "cancelled"}
	for text, truthful := range map[string]bool{
		"1. call-1\nAllowed once by ada.\n2. call-2\nDenied by ada.":          true,
		"call-3\nAllowed once by ada, but never run: the call was cancelled.": true,
		"1. call-1\nDenied by ada.\n2. call-2\nAllowed once by ada.":          false,
		"1. call-1\nAllowed once by ada.\n2. call-2":                          false,
		"call-3\nAllowed once by ada.":                                        false,
		"call-1\nCancelled. It did not run.":                                  false,
	} {
		if fault := untrue(faketelegram.Message{Text: text}, final); (fault == "") != truthful {
			t.Errorf("%q: truthful is %v, but the checker found %q", text, truthful, fault)
		}
	}

	open := faketelegram.Message{At: time.Unix(100, 0), Text: "call-2\nDenied by ada.", Buttons: []faketelegram.Button{{Label: "Deny"}}}
	if untrue(open, final) == "" {
		t.Error("a card that kept its buttons passed")
	}
	if !orphaned(open, []time.Time{time.Unix(101, 0)}) || orphaned(open, []time.Time{time.Unix(90, 0), time.Unix(110, 0)}) {
		t.Error("only a kill just after its post excuses an open card")
	}
}
