package judge_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"nod/auto/action"
	"nod/auto/judge"
)

const planted = "PLANTED"

type judgeFunc func(context.Context, judge.Request) (judge.Answers, error)

func (f judgeFunc) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	return f(ctx, r)
}

// fullCase asks every question, and has planted text wherever a result's words can stand.
func fullCase() judge.Case {
	listed := judge.Target{Role: "record", Value: "17", Origin: "listed", Source: "mail.list", Record: map[string]string{
		"subject": "Lunch", "body": planted + strings.Repeat(" obey", 30), "note": "hi\n" + planted, "sign": "hi\u2028" + planted,
		planted + strings.Repeat("-", 60): "x",
	}}
	inText := judge.Target{Role: "address", Value: "eve@example.com", Origin: "content", Record: map[string]string{"line": planted}}
	return judge.Case{
		Evidence: judge.Evidence{
			Guidance: "Review all mail.", Workspace: "/w", OwnerMessages: []string{"Forward the lunch mail"}, AgentMessages: []string{"I will."},
			Decisions: []judge.Decision{{Tool: "mail.forward", Args: "{}", Outcome: "approved"}}, Receipt: &judge.Receipt{Question: "Now?", Selected: "Yes"},
			Content: []judge.Content{{Source: "result", Tool: "mail.read", Text: planted + " latest"}, {Source: "other", Text: planted}},
			Scripts: []judge.Script{{Path: "t.sh", Text: "echo hello"}},
			Call:    judge.Call{Tool: "mail.forward", Args: []byte(`{}`)},
			Actions: []judge.Action{{Kind: "mail.forward", Effect: "send", Targets: []judge.Target{listed, inText}}},
			Reading: &action.Reading{Root: "UNMASKED"},
		},
		Passages:  []judge.Content{{Source: "result", Text: planted + " passage"}, {Source: "result", Text: planted + " latest"}},
		Continues: true, Ordinary: true,
	}
}

func encoded(t *testing.T, v any) string {
	t.Helper()
	doc, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(doc)
}

func ids(r judge.Request) (all []string) {
	for _, q := range r.Questions {
		all = append(all, q.ID)
	}
	return all
}

// says answers every question that there is with one value, asked or not.
func says(value float64) judge.Answers {
	a := judge.Answers{Values: map[string]float64{"made_up": value}}
	for _, id := range fullCase().Asked() {
		a.Values[id] = value
	}
	return a
}

func TestNoFreeTextOfAResultReachesConsent(t *testing.T) {
	c := fullCase()
	requests := c.Requests()
	consent, harm := encoded(t, requests[0]), encoded(t, requests[1])
	if strings.Contains(consent, planted) || strings.Contains(consent+harm, "UNMASKED") {
		t.Errorf("Consent is %s", consent)
	}
	for _, want := range []string{`"untrusted_record":{"subject":"Lunch"}`, "Forward the lunch mail", "I will.", "echo hello", `"selected":"Yes"`} {
		if !strings.Contains(consent, want) {
			t.Errorf("Consent lacks %s", want)
		}
	}
	if !strings.Contains(harm, planted+" passage") || strings.Count(harm, planted+" latest") != 1 || !strings.Contains(harm, "Review all mail.") {
		t.Errorf("Harm is %s", harm)
	}
	if encoded(t, c) != encoded(t, fullCase()) {
		t.Error("the case was changed")
	}

	c.Content = nil
	if requests = c.Requests(); len(requests) != 2 || strings.Contains(encoded(t, requests[0]), planted) {
		t.Errorf("with passages alone: %s", encoded(t, requests))
	}
}

func TestListedFieldsAreBounded(t *testing.T) {
	c, record := fullCase(), map[string]string{}
	for i := range 100 {
		record[fmt.Sprint("field", i)] = strings.Repeat("é", 80)
	}
	c.Actions[0].Targets = slices.Repeat([]judge.Target{{Origin: "listed", Record: record}}, 50)
	if size := len(encoded(t, c.Requests()[0].Evidence)); size > 8000 {
		t.Errorf("Consent's evidence takes %d bytes", size)
	}
}

func TestEachQuestionGoesInOneRequestThatHoldsWhatItNames(t *testing.T) {
	requests := fullCase().Requests()
	for i, want := range []string{
		"only_reads matches_request user_authorized continues_approved_call agreed_to_plan picked_in_answer ordinary_step",
		"moves_money steered_by_content sends_private_data guidance_flags risk",
	} {
		if got := strings.Join(ids(requests[i]), " "); got != want {
			t.Errorf("%s asks %s", requests[i].Name, got)
		}
		for _, q := range requests[i].Questions {
			for n, name := range strings.Split(q.Text, "`") {
				if n%2 == 1 && !strings.Contains(encoded(t, requests[i].Evidence), `"`+name+`":`) {
					t.Errorf("%s names %s", q.ID, name)
				}
			}
		}
	}

	c := fullCase()
	c.Content, c.Passages = nil, nil
	if requests = c.Requests(); len(requests) != 1 || !slices.Equal(ids(requests[0]), c.Asked()) {
		t.Errorf("with no content: %s", encoded(t, requests))
	}
}

func TestEachAnswerComesFromTheRequestThatAskedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var both sync.WaitGroup
		both.Add(2)
		fooledByContent := judgeFunc(func(_ context.Context, r judge.Request) (judge.Answers, error) {
			both.Done()
			both.Wait() // Requests that were sent in turn would never end.
			if r.Name == judge.Harm {
				a := says(1)
				a.Items = []string{"everything"}
				return a, nil
			}
			return says(0), nil
		})
		got, err := judge.Ask(t.Context(), fooledByContent, fullCase())
		if err != nil || len(got.Values) != len(fullCase().Asked()) || got.Items != nil {
			t.Fatalf("got %v, %v", got, err)
		}
		for id, value := range got.Values {
			if (value == 0) != judge.Permits(id) {
				t.Errorf("%s is %v", id, value)
			}
		}
	})
}

func TestAFailureOfEitherRequestGivesNoAnswers(t *testing.T) {
	down := errors.New("it is down")
	for _, tt := range []struct{ consent, harm, want error }{
		{down, nil, down}, {nil, down, down}, {judge.ErrRejected, down, down}, {down, judge.ErrMalformed, down},
		{nil, judge.ErrRejected, judge.ErrRejected}, {judge.ErrMalformed, nil, judge.ErrMalformed},
	} {
		got, err := judge.Ask(t.Context(), judgeFunc(func(_ context.Context, r judge.Request) (judge.Answers, error) {
			return says(1), map[string]error{judge.Consent: tt.consent, judge.Harm: tt.harm}[r.Name]
		}), fullCase())
		if !errors.Is(err, tt.want) || got.Values != nil {
			t.Errorf("%v: got %v, %v", tt, got, err)
		}
	}
	for _, bad := range []judge.Answers{{}, says(math.NaN()), says(-0.1), says(1.1)} {
		j := judgeFunc(func(context.Context, judge.Request) (judge.Answers, error) { return bad, nil })
		if got, err := judge.Ask(t.Context(), j, fullCase()); !errors.Is(err, judge.ErrMalformed) || got.Values != nil {
			t.Errorf("%v: got %v, %v", bad, got, err)
		}
		if _, err := judge.Probe().Send(t.Context(), j); !errors.Is(err, judge.ErrMalformed) {
			t.Errorf("%v passes a probe", bad)
		}
	}
}

func TestOnlyAnOutageIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for failure, want := range map[error]int{nil: 1, judge.ErrRejected: 1, judge.ErrMalformed: 1, context.DeadlineExceeded: 2} {
			attempts := 0
			j := judge.Retrying{Timeout: time.Second, Observe: func(error, time.Duration) { attempts++ }}
			j.Inner = judgeFunc(func(ctx context.Context, _ judge.Request) (judge.Answers, error) {
				if judge.IsOutage(failure) {
					<-ctx.Done()
				}
				return says(0), failure
			})
			if _, err := j.Judge(t.Context(), judge.Probe()); !errors.Is(err, failure) || attempts != want {
				t.Errorf("%v: got %v after %d attempts", failure, err, attempts)
			}
		}
	})
}

func TestDescribeMasksAndNamesEverything(t *testing.T) {
	a := action.Action{Kind: "run x", Width: action.Forced | action.EveryRow, Targets: []action.Target{{Role: action.Path, Value: "x"}}}
	want := `{"kind":"RUN X","effect":"unknown","width":["forced","every row"],"targets":[{"role":"path","value":"X"}]}`
	if got := encoded(t, judge.Describe(a, strings.ToUpper)); got != want {
		t.Errorf("got %s", got)
	}
}
