package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

var (
	// The commands of psql and sqlite3 that describe a database.
	describesDatabase = lazy.Regexp(`^(?:\\(?:d[fimnstuvxT]?S?|l|conninfo)\+?|\.(?:tables|schema|indexes|databases))` +
		`(?: [\w.*"%]+)?;?\s*$`)
	selectsSecret = lazy.Regexp(`(?i)passw|secret|token|api_?key|private_?key|credential|pg_shadow|pg_authid|mysql\.user`)
)

// addSQL lets the statements decide the effect of a row that reads.
func (u *usage) addSQL(w shell.Word) {
	u.action.Scripted = true
	u.unproved = u.unproved || w.Unknown || w.Glob
	if describesDatabase().MatchString(w.Text) {
		return
	}
	sql := readSQL(w.Text)
	u.action.Targets, u.action.Width = append(u.action.Targets, sql.Targets...), u.action.Width|sql.Width
	u.action.ShowsSecret = u.action.ShowsSecret || sql.Effect == Reads && selectsSecret().MatchString(w.Text)
	u.unproved = u.unproved || sql.Effect == Unknown
	u.raise(sql.Effect)
}

// readsStatements is for a client that, given no statement, takes them from its input.
func readsStatements(u *usage) {
	switch {
	case u.source.Input != nil:
		u.addSQL(*u.source.Input)
	case !u.action.Scripted || u.source.Fed:
		u.action.Scripted, u.unproved = true, true
	}
}

// sqlite opens the file that it is given, and writes to it if a statement does.
func sqlite(u *usage) {
	readsStatements(u)
	if len(u.operands) == 0 || u.operands[0].Text == ":memory:" {
		return
	}
	use := "alters"
	if u.action.Effect == Reads {
		use = "opens"
	}
	u.apply(use, u.operands[0], "", false)
	u.unproved = u.unproved || strings.Contains(u.operands[0].Text, ":")
}

// mongo is given JavaScript, which proves nothing. Its words can still tell of harm.
func mongo(u *usage) {
	u.action.Scripted = true
	for _, g := range u.named("--eval") {
		if hasHarmfulStem(nameWords(g.word.Text), destroyingStems) {
			u.raise(Destroy)
			u.unproved = true
		}
	}
}

// djangoMigrate undoes all of an app's migrations if it is told to go to "zero".
func djangoMigrate(u *usage) {
	if slices.ContainsFunc(u.operands, func(w shell.Word) bool { return w.Text == "zero" }) {
		u.raise(Destroy)
	}
}
