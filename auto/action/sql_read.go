package action

import (
	"slices"
	"strings"
	"unicode"

	"github.com/DataDog/go-sqllexer"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	sqlReadOpeners = words.Set("select with show explain describe desc values table")
	sqlReadPragmas = words.Set(`table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list
		database_list`)
	// Words that no read holds anywhere: SQL Server starts a new statement with no semicolon before it.
	sqlNeverRead = words.Set(`insert update delete drop alter create truncate grant revoke deny merge upsert into call exec
		execute copy vacuum set lock share nextval next declare use shutdown kill backup restore dbcc waitfor reconfigure
		checkpoint attach detach load begin commit rollback disable enable bulk writetext updatetext receive send setuser
		pg_shadow pg_authid pg_user_mappings authentication_string sql_logins`)
	// What may stand before an opening bracket: keywords, types, and functions with no side effect.
	sqlPure = words.Set(`select from join where and or not in on as by any all some exists between like ilike is case when
		then else having over filter using values union intersect except distinct lateral partition group within limit
		offset top explain materialized rollup cube sets row array interval varchar char numeric decimal timestamp
		count sum avg min max stddev stddev_pop stddev_samp variance median mode percentile_cont percentile_disc bool_and
		bool_or every array_agg string_agg group_concat listagg json_agg jsonb_agg json_group_array count_if countif
		row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
		coalesce nullif ifnull isnull nvl if iif greatest least cast convert try_cast safe_cast typeof pg_typeof
		abs ceil ceiling floor round trunc mod power pow sqrt exp ln log sign random rand
		lower upper initcap length char_length octet_length len trim ltrim rtrim btrim substr substring left right concat
		concat_ws replace reverse lpad rpad position strpos instr locate split_part substring_index format printf md5 hex
		regexp_replace regexp_match regexp_matches regexp_like regexp_substr starts_with to_char to_date to_number
		now date time datetime julianday strftime unixepoch extract date_part date_trunc date_format date_add date_sub
		dateadd datediff datepart timestampdiff age year month week day hour minute curdate getdate to_timestamp
		from_unixtime unix_timestamp generate_series unnest array_length cardinality array_to_string
		json_extract json_value json_object json_array json_each json_array_length json_build_object jsonb_build_object
		jsonb_array_elements jsonb_array_length jsonb_each jsonb_object_keys jsonb_pretty jsonb_typeof to_json to_jsonb
		row_to_json version database current_database current_schema pg_size_pretty pg_database_size pg_relation_size
		pg_table_size pg_total_relation_size pg_indexes_size`)

	// Text that some dialect or client splits otherwise than the lexer does: escapes and meta-commands,
	// other kinds of quotation, and comments that run or nest.
	sqlAmbiguous = lazy.Regexp(`(?im)[\\\x00#]|\r[^\n]|'''|"""|\$\w*\$|\$\(|\bn?q'|\[[^\]]*['"\x60;/-]|^\s*[.:!@]|//|` +
		`--\S|/\*[!+m]|(?s:/\*.*/\*)`)
)

// sqlOnlyReads reports whether statements provably change nothing, whichever database gets them.
func sqlOnlyReads(text string) bool {
	if sqlAmbiguous().MatchString(text) {
		return false
	}
	for _, dialect := range []sqllexer.DBMSType{sqllexer.DBMSPostgres, sqllexer.DBMSMySQL} {
		statements := lexSQL(text, dialect)
		if len(statements) == 0 || slices.ContainsFunc(statements, func(s sqlStatement) bool { return !s.onlyReads() }) {
			return false
		}
	}
	return true
}

func (s sqlStatement) onlyReads() bool {
	if s[0].word == "pragma" {
		return sqlReadPragmas[s.at(1).word] && (len(s) == 2 || len(s) == 5 && s[2].text == "(" && s[4].text == ")")
	}
	if !sqlReadOpeners[s[0].word] {
		return false
	}
	for i, token := range s {
		showsDefinition := i == 1 && s[0].word == "show" && token.word == "create"
		if !showsDefinition && !token.isHarmless(s.at(i-1), s.at(i+1)) {
			return false
		}
	}
	return true
}

func (t sqlToken) isHarmless(previous, next sqlToken) bool {
	opensFile := previous.word == "from" || previous.word == "join" // As DuckDB does, given a quoted name.
	switch t.kind {
	case sqllexer.ERROR, sqllexer.INCOMPLETE_STRING:
		return false
	case sqllexer.STRING:
		return !opensFile && next.text != "("
	case sqllexer.QUOTED_IDENT:
		return next.text != "(" && !sqlNeverRead[strings.ToLower(t.name())] && (!opensFile || !strings.Contains(t.text, "/"))
	case sqllexer.UNKNOWN:
		return t.text == "`"
	}
	if t.word == "" {
		return !strings.Contains(t.text, "--") && !strings.Contains(t.text, "/*") && !strings.Contains(t.text, ":=")
	}
	// The lexer leaves some operators inside a name, so a word may hold several.
	parts := strings.FieldsFunc(t.word, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	swallows := strings.HasSuffix(t.word, "/") && next.text == "*" || strings.Count(t.word, `"`)%2 != 0
	if swallows || words.Any(parts, sqlNeverRead) || t.word == "mysql.user" {
		return false
	}
	function := strings.TrimPrefix(t.word[strings.LastIndexByte(t.word, '/')+1:], "pg_catalog.")
	return next.text != "(" || function == "" || sqlPure[function] && previous.text != "."
}
