package origin

import (
	"sync"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

// folding is what is worked out from one event alone, the first time that a call needs it.
type folding struct {
	text, args, reply once[prose.Text]
	unquoted          once[string]
	tool              once[[]string]
	agrees, goesOn    once[bool]
}

type once[T any] struct {
	done  sync.Once
	value T
}

func (o *once[T]) get(work func() T) T {
	o.done.Do(func() { o.value = work() })
	return o.value
}

func (e *stored) folded() prose.Text {
	return e.folding.text.get(func() prose.Text { return fold(e.Text) })
}

func (e *stored) foldedArgs() prose.Text {
	return e.folding.args.get(func() prose.Text { return fold(e.Args) })
}

func (e *stored) toolWords() []string {
	return e.folding.tool.get(func() []string { return words.OfTool(e.Tool) })
}

var quotedLines = lazy.Regexp(`(?m)^[ \t]*>.*$`)

// unquoted is an owner's message without the lines that it quotes.
func (e *stored) unquoted() string {
	return e.folding.unquoted.get(func() string { return quotedLines().ReplaceAllString(e.Text, "") })
}

func (e *stored) reply() prose.Text {
	return e.folding.reply.get(func() prose.Text { return prose.New(e.unquoted()) })
}

func (e *stored) agrees() bool { return e.folding.agrees.get(e.reply().Agrees) }
func (e *stored) goesOn() bool { return e.folding.goesOn.get(e.reply().GoesOn) }
