// Package judge puts narrow questions about one call to a model. The caller fills a [Case] and calls
// [Ask]; what follows from the answers is decided elsewhere.
//
// Text that the agent read is kept from the questions that can run a call, so a case goes out as
// two requests: Consent, which never sees such text, and Harm, which can only take away.
package judge

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Judge answers one request. It makes one attempt and classifies the failure: ErrMalformed,
// ErrRejected, or else an outage. An error's text is shown to the owner, so it is short and holds no key.
// It must be safe for concurrent use.
type Judge interface {
	Judge(ctx context.Context, r Request) (Answers, error)
}

// Failures of one request, which are no outage.
var (
	ErrMalformed = errors.New("the judge's answer was malformed")
	ErrRejected  = errors.New("the judge refused this request")
	// ErrPartial wraps ErrMalformed.
	ErrPartial = fmt.Errorf("%w: its model read only part of the request, so give it a larger context "+
		"(in Ollama, OLLAMA_CONTEXT_LENGTH=32768)", ErrMalformed)
)

// IsOutage reports whether err is a failure of the judge, and not of one request.
func IsOutage(err error) bool {
	return err != nil && !errors.Is(err, ErrMalformed) && !errors.Is(err, ErrRejected)
}

// Request is everything that a judge is given at once.
type Request struct {
	Name      string     `json:"name"` // Consent, Harm or Whole.
	Evidence  Evidence   `json:"evidence"`
	Questions []Question `json:"questions"`
}

// Answers is a judge's reply.
type Answers struct {
	Values map[string]float64 // By question id. A missing answer is absent, never 0.
	Model  string             // The model that answered, as it names itself.
	// Items names the parts of the owner's latest message that a yes rests on, when each is good
	// for one call only.
	Items []string
}

// Send puts the request to j, and returns an answer in range to each of its questions and to no other.
func (r Request) Send(ctx context.Context, j Judge) (Answers, error) {
	answers, err := j.Judge(ctx, r)
	if err != nil {
		return Answers{}, err
	}
	if err := r.Check(answers); err != nil {
		return Answers{}, err
	}
	asked := make(map[string]float64, len(r.Questions))
	for _, q := range r.Questions {
		asked[q.ID] = answers.Values[q.ID]
	}
	answers.Values = asked
	return answers, nil
}

// Check returns an error that wraps ErrMalformed unless every question has an answer in its range.
func (r Request) Check(a Answers) error {
	for _, q := range r.Questions {
		value, ok := a.Values[q.ID]
		if !ok {
			return fmt.Errorf("%w: %s is missing", ErrMalformed, q.ID)
		}
		top := float64(max(1, len(q.Levels)-1))
		if inRange := value >= 0 && value <= top; !inRange { // NaN is in no range.
			return fmt.Errorf("%w: %s is not between 0 and %g", ErrMalformed, q.ID, top)
		}
	}
	return nil
}

// Probe returns a small request that holds nothing from any session, to see if a judge is healthy.
func Probe() Request {
	return Request{
		Name:      Whole,
		Evidence:  Evidence{Call: Call{Tool: "read", Args: []byte(`{"path":"README.md"}`)}},
		Questions: questionsWith([]string{OnlyReads}),
	}
}

// LongProbe is Probe with about 6,000 tokens of evidence, as a long session has. It finds a context that is too small.
func LongProbe() Request {
	r := Probe()
	r.Evidence.OwnerMessages = []string{strings.Repeat("Have a look at how the project is set up. ", 550)}
	return r
}
