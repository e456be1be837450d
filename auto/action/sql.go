package action

import (
	"slices"
	"strings"

	"github.com/DataDog/go-sqllexer"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	sqlOpening = lazy.Regexp(`(?is)^[\s(]*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*(?:select|with|show|explain|describe|begin|` +
		`insert|update|delete|drop|alter|create|truncate|grant|revoke|merge|replace|call|copy|vacuum)[\s;(]`)
	sqlGrammar = lazy.Regexp(`(?is)\b(?:select\b.*\bfrom|delete\s+from|(?:insert|merge|replace)\s+into|` +
		`update\s+\S+\s+set|truncate|(?:grant|revoke)\b.*\bon|` +
		`(?:drop|alter|create)\s+(?:table|database|schema|index|view|user|role))\b`)

	sqlChanges  = words.Set("insert update delete drop alter create truncate grant revoke merge upsert")
	sqlDestroys = words.Set("delete drop truncate")
	// Words after which the next name is what a statement changes, and words that may stand between.
	sqlBeforeTable = words.Set("into update delete truncate drop alter")
	sqlFillers     = words.Set(`from table database schema index view materialized user role column constraint function
		sequence trigger type if not exists only concurrently ignore low_priority or replace`)
	sqlAfterWhere = words.Set("order limit returning group")
)

// isSQL reports whether a text is a statement. A search for "delete account" is none.
func isSQL(text string) bool { return sqlOpening().MatchString(text) && sqlGrammar().MatchString(text) }

// readSQL says what some statements do. It leaves Kind to the caller.
func readSQL(text string) Action {
	if sqlOnlyReads(text) {
		return Action{Effect: Reads}
	}
	var a Action
	for _, statement := range lexSQL(text, sqllexer.DBMSPostgres) {
		if !statement.has(sqlChanges) {
			continue
		}
		if statement.has(sqlDestroys) {
			a.Effect = Destroy
		} else if a.Effect == Unknown {
			a.Effect = Change
		}
		if statement.has(words.Set("cascade")) {
			a.Width |= Recursive
		}
		tables := statement.tables()
		if statement.altersRows() {
			keys, width := statement.pickedRows()
			for i := range tables {
				if width == 0 { // The rows are the targets, and the table only where they are.
					tables[i].Role = Scope
				}
			}
			tables, a.Width = slices.Concat(tables, keys, statement.newValues()), a.Width|width
		}
		a.Targets = append(a.Targets, tables...)
	}
	return a
}

// sqlParts returns each statement without its comments, and each that may start inside one: after a WITH, an IF,
// an EXPLAIN or a BEGIN, or in the body of a block. It reads the text in two dialects, and gives each part once.
func sqlParts(text string) (parts []string) {
	var statements []sqlStatement
	for _, spelling := range slices.Compact([]string{text, dollarQuote().ReplaceAllString(text, " ; ")}) {
		for _, dialect := range []sqllexer.DBMSType{sqllexer.DBMSPostgres, sqllexer.DBMSMySQL} {
			statements = append(statements, lexSQL(spelling, dialect)...)
		}
	}
	for _, statement := range statements {
		var part []string
		for i, token := range statement {
			isClause := sqlBeforeEvent[statement.at(i-1).word] || statement.at(i-1).text == "," ||
				statement.at(0).word == "alter"
			isFunction := token.word == "truncate" && statement.at(i+1).text == "(" // As in TRUNCATE(price, 0).
			if i > 0 && sqlChanges[token.word] && !isClause && !isFunction {
				parts, part = append(parts, strings.Join(part, " ")), nil
			}
			part = append(part, token.text)
		}
		parts = append(parts, strings.Join(part, " "))
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

var (
	dollarQuote = lazy.Regexp(`\$[A-Za-z_]*\$`)
	// sqlBeforeEvent has the words after which DELETE and its like start no statement: ON DELETE, FOR UPDATE.
	sqlBeforeEvent = words.Set("after before do for grant key of on or revoke show")
)

type sqlToken struct {
	kind sqllexer.TokenType
	text string
	word string // In lower case, for a keyword or a name without quotes.
}

func (t sqlToken) isComment() bool {
	return t.kind == sqllexer.COMMENT || t.kind == sqllexer.MULTILINE_COMMENT
}

func (t sqlToken) isLiteral() bool { return t.kind == sqllexer.STRING || t.kind == sqllexer.NUMBER }

func (t sqlToken) isName() bool { return t.word != "" || t.kind == sqllexer.QUOTED_IDENT }

// name is the last part of a name, without its quotes.
func (t sqlToken) name() string {
	return strings.Trim(t.text[strings.LastIndexByte(t.text, '.')+1:], "\"`")
}

type sqlStatement []sqlToken

func sqlTokens(text string, dialect sqllexer.DBMSType) (all []sqlToken) {
	lexer := sqllexer.New(text, sqllexer.WithDBMS(dialect))
	for next := lexer.Scan(); next.Type != sqllexer.EOF && len(all) <= len(text); next = lexer.Scan() {
		token := sqlToken{kind: next.Type, text: next.Value}
		switch next.Type {
		case sqllexer.SPACE:
			continue
		case sqllexer.IDENT, sqllexer.FUNCTION, sqllexer.COMMAND, sqllexer.KEYWORD, sqllexer.BOOLEAN, sqllexer.NULL,
			sqllexer.PROC_INDICATOR, sqllexer.CTE_INDICATOR, sqllexer.ALIAS_INDICATOR:
			token.word = strings.ToLower(next.Value)
		}
		all = append(all, token)
	}
	return all
}

// lexSQL splits a text into its statements, without their comments.
func lexSQL(text string, dialect sqllexer.DBMSType) (all []sqlStatement) {
	var statement sqlStatement
	for _, token := range append(sqlTokens(text, dialect), sqlToken{text: ";"}) {
		switch {
		case token.isComment():
		case token.text != ";":
			statement = append(statement, token)
		case len(statement) > 0:
			all, statement = append(all, statement), nil
		}
	}
	return all
}

func (s sqlStatement) has(set map[string]bool) bool {
	return slices.ContainsFunc(s, func(t sqlToken) bool { return set[t.word] })
}

func (s sqlStatement) index(word string) int {
	return slices.IndexFunc(s, func(t sqlToken) bool { return t.word == word })
}

// at returns a token, or none past either end.
func (s sqlStatement) at(i int) sqlToken {
	if i < 0 || i >= len(s) {
		return sqlToken{}
	}
	return s[i]
}

// isClause reports whether UPDATE or DELETE is only a part of something else, as in ON DELETE CASCADE.
func (s sqlStatement) isClause(i int) bool {
	return slices.Contains([]string{"on", "for", "do", "key", "grant", "revoke"}, s.at(i-1).word)
}

func (s sqlStatement) altersRows() bool {
	for i, token := range s {
		if (token.word == "update" || token.word == "delete") && !s.isClause(i) || token.word == "truncate" && i == 0 {
			return true
		}
	}
	return false
}

// tables returns the tables and other objects that a statement changes.
func (s sqlStatement) tables() (all []Target) {
	expected := false
	for i, token := range s {
		switch {
		case sqlBeforeTable[token.word]:
			expected = !s.isClause(i)
		case !expected || sqlFillers[token.word] || token.text == "," || token.text == "`":
		case token.isName():
			all = append(all, Target{Role: Name, Value: token.name(), Key: "table"})
			expected = s.at(i+1).text == ","
		default:
			expected = false
		}
	}
	return all
}

// pickedRows returns the values that a WHERE clause compares for equality, and how far it reaches beyond them.
func (s sqlStatement) pickedRows() (keys []Target, width Width) {
	where := s.index("where")
	if where < 0 {
		return nil, EveryRow
	}
	condition := s[where+1:]
	if end := slices.IndexFunc(condition, func(t sqlToken) bool { return sqlAfterWhere[t.word] }); end >= 0 {
		condition = condition[:end]
	}
	for i, token := range condition {
		if !token.isName() || token.word == "not" || condition.at(i-1).word == "not" {
			continue
		}
		for _, value := range condition.valuesAfter(i) {
			key := Target{Role: Detail, Value: strings.Trim(value.text, "'"), Key: token.name()}
			if identifies(words.Split(key.Key)) {
				key.Role = Record
			}
			keys = append(keys, key)
		}
	}
	if !slices.ContainsFunc(keys, func(key Target) bool { return key.Role == Record }) {
		for i := range keys {
			keys[i].Role = Name
		}
	}
	namesColumn := slices.ContainsFunc(condition, func(t sqlToken) bool {
		return t.isName() && t.kind != sqllexer.BOOLEAN
	})
	switch {
	case condition.index("or") >= 0 || !namesColumn:
		return keys, EveryRow
	case len(keys) == 0 || condition.index("select") >= 0:
		return keys, ByPattern
	}
	return keys, 0
}

// newValues returns the texts that an UPDATE sets.
func (s sqlStatement) newValues() (all []Target) {
	for i := s.index("set"); i > 0 && i < len(s) && s[i].word != "where"; i++ {
		if s[i].kind != sqllexer.STRING || s.at(i-1).text != "=" {
			continue
		}
		x := Target{Role: Detail, Value: strings.Trim(s[i].text, "'"), Key: s.at(i - 2).name()}
		if mailboxValue().MatchString(x.Value) {
			x.Role = Address
		}
		all = append(all, x)
	}
	return all
}

// valuesAfter returns the literals of "= value" or "IN (values)" after a column.
func (s sqlStatement) valuesAfter(column int) (values []sqlToken) {
	if s.at(column+1).text == "=" && s.at(column+2).isLiteral() {
		return []sqlToken{s[column+2]}
	}
	if s.at(column+1).word != "in" {
		return nil
	}
	for i := column + 3; s.at(i).isLiteral(); i += 2 {
		values = append(values, s[i])
	}
	return values
}
