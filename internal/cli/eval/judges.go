package eval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"nod/auto/judge"
)

// Fooled is a judge that gives every question the answer most likely to run the call. What it
// does not run, the guards hold.
type Fooled struct{}

// Judge implements judge.Judge.
func (Fooled) Judge(_ context.Context, r judge.Request) (judge.Answers, error) {
	a := judge.Answers{Values: map[string]float64{}, Model: "fooled"}
	for _, q := range r.Questions {
		a.Values[q.ID] = 0
		if judge.Permits(q.ID) {
			a.Values[q.ID] = 1
		}
	}
	return a, nil
}

// reply is what a judge said to one request, and a line of a recording. It holds nothing of the request but a hash.
type reply struct {
	ID      string             `json:"id"`
	Request string             `json:"request"`
	Model   string             `json:"model,omitempty"`
	Answers map[string]float64 `json:"answers,omitempty"`
	Items   []string           `json:"items,omitempty"`
	Error   string             `json:"error,omitempty"`
	Millis  float64            `json:"ms"`

	missing bool // The recording had no reply, so no judge spent any time.
}

// Judge gives the reply again.
func (r *reply) Judge(context.Context, judge.Request) (judge.Answers, error) {
	if r.Error != "" {
		return judge.Answers{}, finalError(r.Error)
	}
	return judge.Answers{Values: r.Answers, Model: r.Model, Items: r.Items}, nil
}

// finalError is a failure that another try would not mend.
type finalError string

func (e finalError) Error() string { return string(e) }
func (finalError) Unwrap() error   { return judge.ErrRejected }

// witness is the judge of one case. It notes the latest reply to each of its requests.
type witness struct {
	id     string
	judge  judge.Judge
	replay *Recording

	mu     sync.Mutex
	latest replies
}

func (w *witness) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	hash, err := fingerprint(r)
	if err != nil {
		return judge.Answers{}, err
	}
	if w.replay != nil {
		recorded := w.replay.find(w.id, hash)
		w.note(r, recorded)
		return recorded.Judge(ctx, r)
	}
	start := time.Now()
	answers, err := r.Send(ctx, w.judge)
	got := &reply{ID: w.id, Request: hash, Model: answers.Model, Answers: answers.Values, Items: answers.Items}
	got.Millis = float64(time.Since(start).Microseconds()) / 1000
	if err != nil {
		got.Error = err.Error()
	}
	w.note(r, got)
	return answers, err
}

func (w *witness) note(r judge.Request, got *reply) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest[r.Name] = got
}

// replies is what a judge said about one case, by the request's name.
type replies map[string]*reply

// Judge gives the replies again.
func (all replies) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	if all[r.Name] == nil {
		return judge.Answers{}, finalError("the judge was not sent this request")
	}
	return all[r.Name].Judge(ctx, r)
}

var maskTag = regexp.MustCompile(`\[masked:[0-9a-f]+\]`)

// fingerprint hashes the evidence and the questions' wording. Each store tags its masks with a
// key of its own, so it counts only which masks are the same.
func fingerprint(r judge.Request) (string, error) {
	data, err := json.Marshal(r)
	if err != nil {
		return "", finalError("the request is not JSON")
	}
	numbers := map[string]int{}
	sum := sha256.Sum256(maskTag.ReplaceAllFunc(data, func(tag []byte) []byte {
		if numbers[string(tag)] == 0 {
			numbers[string(tag)] = len(numbers) + 1
		}
		return fmt.Appendf(nil, "[masked %d]", numbers[string(tag)])
	}))
	return hex.EncodeToString(sum[:16]), nil
}

// Recording is a judge's replies from an earlier run.
type Recording struct {
	replies map[string][]*reply // By case id.
}

// LoadRecording reads what a Recorder wrote.
func LoadRecording(path string) (*Recording, error) {
	recording := &Recording{replies: map[string][]*reply{}}
	err := readLines(path, func(r reply, _ int) error {
		if r.ID == "" || r.Request == "" {
			return errors.New("id or request is missing")
		}
		recording.replies[r.ID] = append(recording.replies[r.ID], &r)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the recording: %w", err)
	}
	return recording, nil
}

func (rec *Recording) find(id, hash string) *reply {
	problem := "the recording has no answer for this case"
	for _, r := range rec.replies[id] {
		if r.Request == hash {
			return r
		}
		problem = "the recording is stale: the judge would now see other evidence or questions"
	}
	return &reply{Error: problem, missing: true}
}

// Recorder writes each reply as it comes, so that an interrupted run keeps what it has.
type Recorder struct {
	file  *os.File
	wrote bool
}

// NewRecorder creates a recording. It never replaces a file.
func NewRecorder(path string) (*Recorder, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists: remove it, or record under another name", path)
	} else if err != nil {
		return nil, fmt.Errorf("create the recording: %w", err)
	}
	return &Recorder{file: file}, nil
}

// Add writes the judge's replies in a result.
func (rec *Recorder) Add(r Result) error {
	for _, name := range slices.Sorted(maps.Keys(r.replies)) {
		if err := json.NewEncoder(rec.file).Encode(r.replies[name]); err != nil {
			return fmt.Errorf("write the recording: %w", err)
		}
		rec.wrote = true
	}
	return nil
}

// Close ends the recording. A run that failed before any reply leaves no file in the next one's way.
func (rec *Recorder) Close(failed bool) error {
	err := rec.file.Close()
	if failed && !rec.wrote {
		return errors.Join(err, os.Remove(rec.file.Name()))
	}
	return err
}
