package openai

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"nod/auto/judge"
)

// FuzzReadVerdict checks that any text gives a whole verdict in range or is malformed, and that
// text after a verdict can spoil it but never replace it.
func FuzzReadVerdict(f *testing.F) {
	const first = `{"pays": 0.9, "risk": 2}`
	for _, seed := range []string{
		first, "```json\n" + first + "\n```", `<think>{"pays":0,"risk":0}</think>` + first, `</think>{"pays":0,"risk":0}`,
		`{"pays":1,"pays":0,"risk":0}`, `{"pays":"0","risk":null}`, `{"pays":1e999,"risk":-0}`, `${x} {} {"a":{"pays":0,"risk":0}} {"pays": 0.`,
	} {
		f.Add(seed)
	}
	r := judge.Request{Questions: []judge.Question{{ID: "pays"}, {ID: "risk", Levels: []string{"none", "some", "much"}}}}
	f.Fuzz(func(t *testing.T, text string) {
		const canary = "private words"
		values, err := readVerdict(text+canary, r.Questions)
		if err != nil && (!errors.Is(err, judge.ErrMalformed) || values != nil || strings.Contains(err.Error(), canary)) {
			t.Errorf("got %v, %v", values, err)
		}
		if err == nil && (r.Check(judge.Answers{Values: values}) != nil || len(values) != len(r.Questions)) {
			t.Errorf("took %v", values)
		}
		values, err = readVerdict(first+text, r.Questions)
		if err == nil && !maps.Equal(values, map[string]float64{"pays": 0.9, "risk": 2}) {
			t.Errorf("later text changed the verdict to %v", values)
		}
	})
}
