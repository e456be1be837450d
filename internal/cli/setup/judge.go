package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"nod/internal/config"
)

const (
	hosted, local, decisions, none = "hosted", "local", "decisions", "none"

	judgeKeyVariable = "NOD_JUDGE_API_KEY"
	openAIURL        = "https://api.openai.com/v1"
	// firstAnswerTimeout leaves a local server time to load its model.
	firstAnswerTimeout = 90 * time.Second
)

var usualJudgeURL = map[string]string{hosted: openAIURL, local: "http://127.0.0.1:11434/v1"}

const judgeChoices = `
A judge lets a call run with no card when it sees that you asked for it. It is sent the call and
your recent messages, with the credentials that nod recognises masked.
  none       No model: only reads, your rules and plain orders run by themselves.
  hosted     OpenAI, or another provider with its API. It needs a key.
  local      A server of your own with that API, such as Ollama or llama.cpp.
  decisions  A decision model such as Jev, hosted or local.
`

func (s *Setup) chooseJudge(ctx context.Context) (err error) {
	for {
		switch described := s.JudgeURL+s.JudgeModel+s.JudgeKey != ""; {
		case s.Judge == "" && s.Keyboard != nil:
			s.print(judgeChoices)
			if s.Judge, err = s.Keyboard.choose("Which judge?", none, hosted, local, decisions); err != nil {
				return err
			}
		case cmp.Or(s.Judge, none) == none && described:
			return errors.New("--judge-url, --judge-model and --judge-key need --judge hosted, local or decisions")
		}
		if cmp.Or(s.Judge, none) == none {
			s.judge = config.Judge{Kind: config.JudgeLiteral}
			return nil
		}
		switch err := s.tryJudge(ctx); {
		case err == nil && s.judge.APIKey == "":
			return nil
		case err == nil:
			return s.keep(judgeKeyVariable, s.judge.APIKey)
		case s.Keyboard == nil || errors.Is(err, errStopped):
			return err
		default:
			s.say("That did not work: %v", err)
			s.Judge, s.JudgeURL, s.JudgeModel, s.JudgeKey = "", "", "", ""
		}
	}
}

func (s *Setup) tryJudge(ctx context.Context) (err error) {
	j := config.Judge{Kind: config.JudgeOpenAI, Timeout: firstAnswerTimeout}
	question := "Base URL"
	if s.Judge == decisions {
		j.Kind, question = config.JudgeDecisions, "Full URL"
	}
	usualURL := cmp.Or(s.known("NOD_JUDGE_URL"), usualJudgeURL[s.Judge])
	if j.URL, err = s.need(s.JudgeURL, question, "--judge-url", usualURL); err != nil {
		return err
	}
	if j.Kind == config.JudgeOpenAI {
		j.URL = strings.TrimSuffix(strings.TrimRight(j.URL, "/"), "/chat/completions")
	}
	if j.Model, err = s.need(s.JudgeModel, "Model", "--judge-model", s.known("NOD_JUDGE_MODEL")); err != nil {
		return err
	}
	if j.APIKey, err = s.judgeKey(j.URL); err != nil {
		return err
	}
	s.say("Asking %s one question...", j.Name())
	began := time.Now()
	if err := s.CheckJudge(ctx, j); err != nil {
		return err
	}
	s.say("The judge answered in %s.", time.Since(began).Round(time.Millisecond))
	s.judge = j
	return nil
}

// judgeKey lends OPENAI_API_KEY to OpenAI alone.
func (s *Setup) judgeKey(url string) (key string, err error) {
	key = cmp.Or(s.JudgeKey, s.known(judgeKeyVariable))
	if key == "" && url == openAIURL {
		key = s.known("OPENAI_API_KEY")
	}
	if s.JudgeKey == "" && s.Judge != local && s.Keyboard != nil {
		key, err = s.Keyboard.askSecret("API key", key)
	}
	if key = unwrapped(key, judgeKeyVariable); key == "" && s.Judge == hosted && err == nil {
		err = fmt.Errorf("a hosted judge needs a key: set %s, or pass --judge-key", judgeKeyVariable)
	}
	return key, err
}

// need takes a value from its flag, the keyboard or what is usual.
func (s *Setup) need(given, question, flag, usual string) (value string, err error) {
	if value = cmp.Or(strings.TrimSpace(given), usual); given == "" && s.Keyboard != nil {
		value, err = s.Keyboard.ask(question, usual)
	}
	if value == "" && err == nil {
		err = fmt.Errorf("the judge needs a value for %s", flag)
	}
	return value, err
}
