package openai

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/sashabaranov/go-openai"

	"nod/auto/judge"
	"nod/auto/judge/internal/endpoint"
)

const thinkOpen, thinkClose = "<think>", "</think>"

func readReply(choices []sdk.ChatCompletionChoice, questions []judge.Question) (map[string]float64, error) {
	if len(choices) != 1 {
		return nil, endpoint.Malformed("it does not hold one completion")
	}
	choice := choices[0]
	switch {
	case choice.FinishReason == sdk.FinishReasonLength:
		return nil, endpoint.Malformed("it was cut short")
	case choice.FinishReason == sdk.FinishReasonContentFilter, choice.FinishReason == "error",
		choice.Message.Refusal != "":
		return nil, endpoint.Malformed("the model did not finish its answer")
	}
	text := choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		if part.Type == sdk.ChatMessagePartTypeText {
			text += part.Text
		}
	}
	return readVerdict(text, questions)
}

// readVerdict finds the answers among prose, fences and reasoning. Verdicts that differ are not
// chosen between: one of them may be quoted from the evidence.
func readVerdict(text string, questions []judge.Question) (map[string]float64, error) {
	if strings.HasPrefix(strings.TrimSpace(text), thinkOpen) {
		_, text, _ = strings.Cut(text, thinkClose) // Drafts in here do not count.
	}
	var verdict map[string]float64
	var afterVerdict string
	for rest := text; ; {
		brace := strings.IndexByte(rest, '{')
		if brace < 0 {
			break
		}
		object, after, err := cutObject(rest[brace:])
		if err != nil {
			return nil, err
		}
		opened := rest[brace:]
		rest = after
		if !slices.ContainsFunc(questions, func(q judge.Question) bool { return object[q.ID] != nil }) {
			if slices.ContainsFunc(questions, func(q judge.Question) bool { return hidesAnswer(opened, object, q.ID) }) {
				return nil, endpoint.Malformed("it holds answers in another form")
			}
			continue
		}
		values, err := endpoint.Values(questions, func(q judge.Question) jsontext.Value { return object[q.ID] })
		if err != nil {
			return nil, err
		}
		if verdict != nil && !maps.Equal(verdict, values) {
			return nil, endpoint.Malformed("it holds verdicts that differ")
		}
		verdict, afterVerdict = values, rest
	}
	stillThinking := strings.Contains(afterVerdict, thinkClose) ||
		strings.LastIndex(text, thinkOpen) > strings.LastIndex(text, thinkClose)
	if verdict == nil || stillThinking {
		return nil, endpoint.Malformed("it holds no verdict")
	}
	return verdict, nil
}

// hidesAnswer reports whether text that opens with a brace, and is no verdict, answers a question
// all the same: inside another object, or without JSON's quotes. It may be the model's own verdict.
func hidesAnswer(text string, object map[string]jsontext.Value, id string) bool {
	for _, value := range object {
		if bytes.Contains(value, []byte(`"`+id+`"`)) {
			return true
		}
	}
	after, named := strings.CutPrefix(strings.TrimLeft(text[1:], " \t\r\n'"), id)
	return named && strings.HasPrefix(strings.TrimLeft(after, " '"), ":")
}

// cutObject reads the JSON object that opens text. A brace that is only prose gives no object.
func cutObject(text string) (object map[string]jsontext.Value, rest string, err error) {
	if inside := strings.TrimSpace(text[1:]); inside != "" && inside[0] != '"' {
		return nil, inside, nil
	}
	dec := jsontext.NewDecoder(strings.NewReader(text))
	if json.UnmarshalDecode(dec, &object) != nil {
		return nil, "", endpoint.Malformed("its JSON is broken, is cut short or repeats a key")
	}
	return object, text[dec.InputOffset():], nil
}
