package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxRounds = 32 // A loop over more words is followed once, with its variable unknown.

// walker follows a line's statements in the order in which they run.
type walker struct {
	line                *Line
	made                map[*syntax.Stmt]*Command
	depth, steps, words int
	wordBytes           int
	substitutions       int // How many $(...) the walk is inside.
}

func (w *walker) exhausted() bool {
	return w.steps > maxSteps || w.words > maxWords || w.wordBytes > maxWordBytes
}

func (w *walker) list(stmts []*syntax.Stmt, s state) outcome {
	result := always(s)
	for _, stmt := range stmts {
		result = w.statement(stmt, result.either())
	}
	return result
}

func (w *walker) statement(stmt *syntax.Stmt, s state) outcome {
	w.steps++
	if w.depth >= maxTreeDepth || w.exhausted() {
		w.line.Broken = true
		return always(s)
	}
	w.depth++
	defer func() { w.depth-- }()

	result := w.run(stmt, s)
	switch {
	case stmt.Background:
		return always(s)
	case stmt.Negated:
		return outcome{result.failed, result.succeeded}
	}
	return result
}

func (w *walker) run(stmt *syntax.Stmt, s state) outcome {
	c := &Command{Folders: s.reached()}
	for _, r := range stmt.Redirs {
		w.redirect(r, c, s)
	}
	if call, simple := stmt.Cmd.(*syntax.CallExpr); simple {
		w.made[stmt] = c
		return w.call(call, c, s)
	}
	if len(stmt.Redirs) == 0 {
		return w.compound(stmt.Cmd, s)
	}
	w.line.Commands = append(w.line.Commands, c)
	result := w.compound(stmt.Cmd, s)
	return outcome{result.succeeded, merge(result.failed, s)} // A redirect can fail before anything runs.
}

func (w *walker) compound(command syntax.Command, s state) outcome {
	switch n := command.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return w.binary(n, s)
	case *syntax.Block:
		return w.list(n.Stmts, s)
	case *syntax.Subshell:
		w.list(n.Stmts, s)
	case *syntax.IfClause:
		return always(w.branches(n, s))
	case *syntax.CaseClause:
		return always(w.cases(n, s))
	case *syntax.ForClause:
		return always(w.forLoop(n, s))
	case *syntax.WhileClause:
		s = unsettled(n, s)
		s = w.list(n.Cond, s).either()
		return always(merge(s, w.list(n.Do, s).either()))
	case *syntax.TimeClause:
		if n.Stmt != nil {
			return w.statement(n.Stmt, s)
		}
	case *syntax.DeclClause:
		return always(w.declare(n, s))
	case *syntax.TestClause:
		c := &Command{Words: []Word{{Text: "[["}}, Folders: s.reached()}
		w.condition(n.X, c, s)
		w.line.Commands = append(w.line.Commands, c)
	default:
		w.unusual(n, s)
		return always(s.forgetting())
	}
	return always(s)
}

func (w *walker) binary(n *syntax.BinaryCmd, s state) outcome {
	left := w.statement(n.X, s)
	switch n.Op {
	case syntax.AndStmt:
		right := w.statement(n.Y, left.succeeded)
		return outcome{right.succeeded, merge(left.failed, right.failed)}
	case syntax.OrStmt:
		right := w.statement(n.Y, left.failed)
		return outcome{merge(left.succeeded, right.succeeded), right.failed}
	}
	right := w.statement(n.Y, s)
	if consumer := w.made[n.Y]; consumer != nil {
		if n.Op == syntax.Pipe && !consumer.Fed {
			consumer.PipedFrom = w.made[lastOfPipe(n.X)]
		}
		consumer.Fed = true
	}
	return always(merge(s, right.either())) // zsh runs the end of a pipe in the line's own shell.
}

// lastOfPipe returns the statement whose output is a pipeline's.
func lastOfPipe(s *syntax.Stmt) *syntax.Stmt {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe && len(s.Redirs) == 0 {
		return pipe.Y
	}
	return s
}

func (w *walker) branches(n *syntax.IfClause, s state) state {
	test := w.list(n.Cond, s)
	taken := w.list(n.Then, test.succeeded).either()
	if n.Else == nil {
		return merge(taken, test.failed)
	}
	return merge(taken, w.branches(n.Else, test.failed))
}

// cases takes each branch to run after any of those before it, since one may fall through.
func (w *walker) cases(n *syntax.CaseClause, s state) state {
	w.line.Loose = append(w.line.Loose, w.value(n.Word, s))
	for _, item := range n.Items {
		for _, pattern := range item.Patterns {
			w.value(pattern, s)
		}
		s = merge(s, w.list(item.Stmts, s).either())
	}
	return s
}

func (w *walker) forLoop(n *syntax.ForClause, s state) state {
	over, ok := n.Loop.(*syntax.WordIter)
	if !ok || n.Select {
		w.unusual(n, s)
		return s.forgetting()
	}
	var items []Word
	for _, item := range over.Items {
		items = append(items, w.expand(item, s)...)
	}
	w.line.Loose = append(w.line.Loose, items...)
	if len(items) == 0 || len(items) > maxRounds {
		items = []Word{unknownWord}
	}
	name := over.Name.Value
	w.line.Commands = append(w.line.Commands, &Command{
		Folders: s.reached(), Assignments: []Assignment{{Name: name, Value: unknownWord}},
	})
	s = unsettled(n, s)
	for _, item := range items {
		w.list(n.Do, s.with(name, item))
	}
	return s
}

// unsettled is the state at the start of any round of a loop, and after it: whatever the loop may
// have changed is not known.
func unsettled(loop syntax.Node, s state) state {
	forget := func(name string) {
		if _, set := s.variables[name]; set {
			s = s.with(name, unknownWord)
		}
	}
	syntax.Walk(loop, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			return false
		case *syntax.Assign:
			if n.Name != nil {
				forget(n.Name.Value)
			}
		case *syntax.WordIter:
			forget(n.Name.Value)
		case *syntax.CallExpr:
			if len(n.Args) == 0 {
				break
			}
			program := n.Args[0].Lit()
			spelledOddly := program == "" || strings.ContainsAny(program, `\{`)
			if program == "cd" || program == "pushd" || program == "popd" || spelledOddly {
				s = merge(s, state{[]string{UnknownFolder}, s.variables})
			}
			if program == "read" || program == "unset" || spelledOddly {
				for name := range s.variables {
					forget(name)
				}
			}
		}
		return true
	})
	return s
}

// condition adds the operands of a [[ ]] to its command.
func (w *walker) condition(test syntax.TestExpr, c *Command, s state) {
	switch n := test.(type) {
	case *syntax.Word:
		w.line.Loose = append(w.line.Loose, w.value(n, s))
	case *syntax.ParenTest:
		w.condition(n.X, c, s)
	case *syntax.UnaryTest:
		file, isWord := n.X.(*syntax.Word)
		switch {
		case n.Op == syntax.TsNot || n.Op == syntax.TsEmpStr || n.Op == syntax.TsNempStr:
			w.condition(n.X, c, s)
		case isWord && n.Op != syntax.TsVarSet && n.Op != syntax.TsRefVar:
			c.Words = append(c.Words, w.value(file, s))
		default:
			w.unusual(n, s)
		}
	case *syntax.BinaryTest:
		// To compare numbers, bash evaluates its operands, which can start a command.
		textual := []syntax.BinTestOperator{
			syntax.AndTest, syntax.OrTest, syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch, syntax.TsReMatch,
		}
		onlyDigits := isDigits(n.X) && isDigits(n.Y)
		w.line.Unusual = w.line.Unusual || !slices.Contains(textual, n.Op) && !onlyDigits
		w.condition(n.X, c, s)
		w.condition(n.Y, c, s)
	}
}

// isDigits reports whether an operand is a number, or the $? that is always one.
func isDigits(operand syntax.TestExpr) bool {
	word, isWord := operand.(*syntax.Word)
	if !isWord || len(word.Parts) != 1 {
		return false
	}
	status, isVariable := word.Parts[0].(*syntax.ParamExp)
	return isNumber(word.Lit()) || isVariable && status.Short && status.Param.Value == "?"
}

// unusual notes syntax that is not followed, and still finds the commands in it.
func (w *walker) unusual(node syntax.Node, s state) {
	w.line.Unusual = true
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch n := inner.(type) {
		case *syntax.Stmt:
			w.statement(n, s.forgetting())
			return false
		case *syntax.ParamExp:
			if n.Param != nil {
				w.line.Variables = append(w.line.Variables, n.Param.Value)
			}
		case *syntax.Lit:
			w.line.Loose = append(w.line.Loose, Word{Text: n.Value})
		}
		return true
	})
}
