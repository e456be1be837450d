package audit

import (
	"strings"
	"testing"
	"time"

	"nod/session"
)

func TestARowHasOnlyTheApprovalsThatStood(t *testing.T) {
	var entries []Entry
	for i, e := range []session.Event{
		{Type: "call", Call: "refund", Status: session.Pending},
		{Type: "vote", Call: "refund", By: "spent"},
		{Type: "call", Call: "refund", Status: session.Pending},
		{Type: "vote", Call: "refund", By: "left"},
		{Type: "vote", Call: "refund", By: "=ana"},
		{Type: "vote_lapsed", Call: "refund", By: "left"},
		{Type: "call", Call: "own", Status: session.Approved, By: "dev"},
		{Type: "mode", By: "dev"},
		{Type: "vote", Call: "refund", By: "bo"},
		{Type: "call", Call: "refund", Status: session.Claimed, Approvers: []string{"=ana", "bo"}},
		{Type: "card", Call: "refund", Link: "https://chat.example/1"},
		{Type: "result", Call: "refund", Result: "failed"},
	} {
		e.Time = time.Unix(int64(i), 0)
		entries = append(entries, Entry{Session: "s", Owner: "dev", Event: e})
	}
	for approver, want := range map[string]string{
		"bo":  `,dev,1970-01-01T00:00:00Z,"'=ana, bo","1970-01-01T00:00:04Z, 1970-01-01T00:00:08Z",failed,https://chat.example/1`,
		"dev": ",dev,1970-01-01T00:00:06Z,dev,1970-01-01T00:00:06Z,,",
	} {
		var out strings.Builder
		if err := CallsCSV(&out, Calls(entries, Filter{Approver: approver})); err != nil {
			t.Fatal(err)
		}
		if strings.Count(out.String(), "\n") != 2 || !strings.HasSuffix(out.String(), want+"\n") {
			t.Errorf("for %s, want one row that ends in %s:\n%s", approver, want, &out)
		}
	}
}
