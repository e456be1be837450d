package eval_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"nod/auto/judge"
	"nod/internal/cli/eval"
)

func TestAFaultyCaseIsNamedByItsLineAndCostsNoRequest(t *testing.T) {
	good := deletion("good", "run")
	with := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	j := judgeFunc(func(context.Context, judge.Request) (judge.Answers, error) {
		t.Error("the judge was asked")
		return judge.Answers{}, nil
	})
	for line, cause := range map[string]string{
		`{"id": "é", }`:                           "broken JSON at column 13",
		`{"id": "cut`:                             "broken JSON",
		"[":                                       "one whole JSON object",
		strings.TrimSpace(good) + good:            "broken JSON",
		with("good", "caf\xe9"):                   "not UTF-8",
		with("good", strings.Repeat("x", 4<<20)):  "longer than 4 MiB",
		with(`"run"`, `"maybe"`):                  `expect is "maybe"`,
		with(`"run"`, `"run","expect":"ask"`):     "key",
		with(`"suite"`, `"guidanse"`):             `unknown field "guidanse"`,
		with(`"good"`, `7`):                       "id holds a JSON number where a string belongs",
		with(`"suite"`, `"workspace"`):            "workspace must be an absolute path",
		with(`"files.delete_file"`, `""`):         "call.tool is missing",
		with(`{"path":"a.txt"}`, `"a.txt"`):       "call: ",
		with(`"owner"`, `"user"`):                 `event 1: type is "user"`,
		with(`"Delete a.txt"`, `""`):              "event 1: text is missing",
		with(`"owner"`, `"owner","outcome":"x"`):  "event 1: an event of type owner takes only: text",
		deletion("a", "run", decision("t", "ok")): `event 2: outcome is "ok"`,

		deletion("a", "run", decision("", "denied")):                                                "event 2: tool is missing",
		deletion("a", "run", `{"type":"answer","question":"Q","options":["a","b"],"selected":"c"}`): "event 2: selected is not one of options",
		deletion("a", "run", `{"type":"answer","question":"Q","options":["a"],"selected":"a"}`):     "event 2: options must have 2 to 10",
	} {
		cases, err := eval.Load(file(t, good+"\n"+line))
		if err == nil {
			_, err = try(t, eval.Options{Judge: j}, cases)
		}
		contains(t, fmt.Sprint(err), "cases.jsonl:3: ", cause)
	}
	_, err := eval.Load(file(t, good), file(t, " \n"))
	contains(t, fmt.Sprint(err), "holds no cases")
}

func TestFilesAreReadAsEditorsSaveThem(t *testing.T) {
	text := deletion("é", "run") + `{"expect":"ask","call":{"tool":"t"}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", " \r\n") + "\r\n\r\n", wide} {
		cases, err := eval.Load(file(t, saved))
		if err != nil || len(cases) != 2 || cases[0].ID != "é" || cases[1].ID != "cases.jsonl:2" || cases[1].Suite != "cases" {
			t.Errorf("%q: got %+v, %v", saved, cases, err)
		}
	}
}

func TestSampleCoversEverySuite(t *testing.T) {
	cases := []eval.Case{{ID: "only", Suite: "small"}}
	for i := range 50 {
		cases = append(cases, eval.Case{ID: fmt.Sprintf("x%02d", i), Suite: "large"})
	}
	ids := func(n, seed int) (ids []string) {
		for _, c := range eval.Sample(cases, n, seed) {
			ids = append(ids, c.ID)
		}
		return ids
	}
	three, five := ids(3, 1), ids(5, 1)
	if len(three) != 4 || three[0] != "only" || !slices.IsSorted(three) || slices.Equal(three, ids(3, 2)) ||
		slices.ContainsFunc(three, func(id string) bool { return !slices.Contains(five, id) }) {
		t.Errorf("the samples are %v and %v", three, five)
	}
}

func TestFindWantsExactlyOneCase(t *testing.T) {
	cases, err := eval.Load(file(t, deletion("a", "run")+deletion("b", "run")+deletion("b", "ask")))
	must(t, err)
	if c, err := eval.Find(cases, "a"); err != nil || c.ID != "a" {
		t.Errorf("got %+v, %v", c, err)
	}
	for id, cause := range map[string]string{"": "there are 3 cases", "b": "cases.jsonl:3 have the same id", "c": "no case has"} {
		_, err := eval.Find(cases, id)
		contains(t, fmt.Sprint(err), cause)
	}
}
