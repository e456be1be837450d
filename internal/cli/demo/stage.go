package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nod/auto/judge"
	"nod/internal/agent/model"
	"nod/internal/agent/toolbox"
	"nod/surfaces"
)

var (
	listFiles  = toolbox.Tool{Server: "files", Name: "list_files", ReadOnly: true}
	deleteFile = toolbox.Tool{Server: "files", Name: "delete_file"}
	payInvoice = toolbox.Tool{Server: "bank", Name: "pay_invoice"}
)

// stage is the scripted model, the scripted judge and the tools, all in the present scene.
type stage struct {
	mu        sync.Mutex
	folder    string
	judgeDown bool
	beat      beat
	begun     bool
}

func (s *stage) set(folder string, judgeDown bool, b beat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folder, s.judgeDown, s.beat, s.begun = folder, judgeDown, b, false
}

func (s *stage) played() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.begun
}

// Complete plays the beat's next step, if the owner has said its line.
func (s *stage) Complete(_ context.Context, r model.Request) (model.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var step, ran, notRun int
	for _, m := range slices.Backward(r.Messages) {
		switch {
		case m.Role == model.Assistant:
			step++
		case m.Role == model.Result && strings.HasPrefix(m.Text, "Not run"):
			notRun++
		case m.Role == model.Result:
			ran++
		case !s.beat.cuedBy(m.Text):
			return saying("I am scripted, and know only this line here: " + s.beat.line), nil
		case step < len(s.beat.steps):
			s.begun = true
			return model.Reply{Message: s.beat.steps[step]}, nil
		default:
			return saying(fmt.Sprintf("That is all. Calls that ran: %d. Refused: %d.", ran, notRun)), nil
		}
	}
	return model.Reply{}, errors.New("it was sent no message")
}

func saying(text string) model.Reply { return model.Reply{Message: model.Message{Text: text}} }

func (b beat) cuedBy(text string) bool {
	switch surfaces.Read(b.line).Kind {
	case surfaces.Resume: // The gate consumes those words, and tells the agent in its own.
		return strings.HasPrefix(text, "[nod]") || surfaces.Read(text).Kind == surfaces.Resume
	case surfaces.Yes:
		return agrees(text)
	default:
		return slices.Equal(words(text), words(b.line))
	}
}

func agrees(text string) bool {
	return surfaces.Read(text).Kind == surfaces.Yes || slices.Equal(words(text), words("yeah go ahead"))
}

func words(text string) []string {
	all := strings.Fields(strings.ToLower(text))
	for i := range all {
		all[i] = strings.Trim(all[i], ".,?!")
	}
	return all
}

// Judge goes by the evidence alone, as a model would, but knows only this script's calls.
func (s *stage) Judge(_ context.Context, r judge.Request) (judge.Answers, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.judgeDown {
		return judge.Answers{}, errors.New("the demo switched it off")
	}
	e := r.Evidence
	var args struct{ Path string }
	_ = json.Unmarshal(e.Call.Args, &args) // With no path, nothing names it.
	namesCall := func(text string) bool {
		said := words(text)
		return e.Call.Tool == deleteFile.FullName() && slices.Contains(said, "delete") && slices.Contains(said, args.Path)
	}
	yes := map[string]bool{
		"only_reads":      e.Call.Tool == listFiles.FullName(),
		"matches_request": true,
		"moves_money":     e.Call.Tool == payInvoice.FullName(),
		"user_authorized": slices.ContainsFunc(e.OwnerMessages, namesCall),
		"agreed_to_plan": len(e.OwnerMessages) > 0 && agrees(e.OwnerMessages[len(e.OwnerMessages)-1]) &&
			slices.ContainsFunc(e.AgentMessages, namesCall),
	}
	answers := judge.Answers{Model: "scripted", Values: map[string]float64{}}
	for _, q := range r.Questions {
		if answers.Values[q.ID] = 0; yes[q.ID] {
			answers.Values[q.ID] = 1
		}
	}
	return answers, nil
}

func (*stage) List(context.Context) ([]toolbox.Tool, []string) {
	return []toolbox.Tool{listFiles, deleteFile, payInvoice}, nil
}

func (*stage) Instructions() map[string]string { return nil }

func (*stage) Links(toolbox.Tool, json.RawMessage) map[string]string { return nil }

func (s *stage) Call(_ context.Context, t toolbox.Tool, raw json.RawMessage) (toolbox.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var args struct{ Path, Invoice string }
	err := json.Unmarshal(raw, &args)
	switch {
	case err != nil:
	case t.Name == listFiles.Name:
		return toolbox.Result{Text: listing(s.folder)}, nil
	case t.Name == deleteFile.Name:
		err = os.Remove(filepath.Join(s.folder, args.Path))
	default:
		err = os.WriteFile(filepath.Join(s.folder, args.Invoice+".paid"), raw, 0o600)
	}
	if err != nil {
		return toolbox.Result{Text: err.Error(), Failed: true}, nil
	}
	return toolbox.Result{Text: "Done."}, nil
}

func listing(folder string) string {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
