package decisions_test

import (
	"errors"
	"net/http"
	"testing"

	"nod/auto/judge"
	"nod/auto/judge/decisions"
	"nod/internal/testkit/fakejudge"
)

// FuzzReply checks that any body gives every answer, in range, or is malformed.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{
		`{"model":"jev","answers":{"only_reads":{"type":"noul","noul":0.5}}}`, `{"answers":{"only_reads":{"noul":1,"noul":0}}}`,
		`{"answers":{"only_reads":{"type":"score","noul":1e999}}}`, `{"answers":{"only_reads":null},"model":"\u001b"}`, `[]`, `{"answers":{`,
	} {
		f.Add(seed)
	}
	server := fakejudge.New(f)
	j, err := decisions.New(decisions.Options{URL: server.DecisionsURL(), Model: "jev"})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, body string) {
		server.Raw(http.StatusOK, body)
		got, err := j.Judge(t.Context(), judge.Probe())
		if err != nil && (!errors.Is(err, judge.ErrMalformed) || got.Values != nil) {
			t.Errorf("got %v, %v", got, err)
		}
		if err == nil && (judge.Probe().Check(got) != nil || len(got.Values) != 1) {
			t.Errorf("took %v", got)
		}
	})
}
