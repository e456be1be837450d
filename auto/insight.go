package auto

import (
	"slices"
	"strings"
	"sync"

	"nod/auto/action"
	"nod/internal/lazy"
)

// decidingWords returns a test for the words of a shell line that its card must show, though they read like a
// password: a program, a path, or several operands of a command that does more than print them.
func decidingWords(r *action.Reading) func(string) bool {
	if r.Call.Tool != action.ToolShell {
		return nil
	}
	deciding := sync.OnceValue(func() map[string]bool { return decidingWordsOf(r) })
	return func(guess string) bool {
		words := strings.Fields(guess)
		for i := 1; i < len(words); i++ {
			if deciding()[words[i-1]+"\x00"+words[i]] {
				return true
			}
		}
		return deciding()[guess]
	}
}

// decidingWordsOf returns programs and paths, and each two neighbouring operands with a zero byte between them.
func decidingWordsOf(r *action.Reading) map[string]bool {
	deciding := map[string]bool{}
	add := func(word string) {
		deciding[word] = true
		for _, part := range strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune(".,:*?/", c) }) {
			deciding[part] = true // A sentence's punctuation is no part of a guess.
		}
	}
	for _, c := range r.Commands {
		words := c.Words()
		add(words[0])
		for i := 1; i < len(words) && !slices.Contains([]string{"echo", "printf"}, c.Program); i++ {
			deciding[words[i-1]+"\x00"+strings.TrimRight(words[i], ".,")] = true
		}
	}
	for _, a := range r.Actions {
		for _, t := range a.Targets {
			if t.Role == action.Path && a.Effect != action.Unknown {
				add(t.Value)
			}
		}
	}
	return deciding
}

// targetWords tells whether a word names what the call acts on. Of an unknown program, only a host is sure to.
func targetWords(r *action.Reading) func(string) bool {
	targets := sync.OnceValue(func() map[string]bool {
		targets := map[string]bool{}
		for _, a := range slices.Concat(r.Actions, r.Line().Actions) {
			isKnown := a.Command == nil || a.Effect != action.Unknown
			for _, t := range a.Targets {
				isValue := t.Role == action.Detail || t.Role == action.Amount || valueKey().MatchString(t.Key)
				if t.Role == action.Host || isKnown && !isValue {
					targets[t.Value] = true
				}
			}
		}
		return targets
	})
	return func(word string) bool {
		user, host, _ := strings.Cut(word, "@")
		isName := !strings.ContainsAny(word, "!$")
		return isName && (targets()[word] || host != "" && targets()[host] && !strings.ContainsAny(user, ":/"))
	}
}

var valueKey = lazy.Regexp(`^-*(?:keys?|value)$`)
