package auto

import (
	"path"
	"slices"
	"strings"

	"nod/auto/internal/prose"
	"nod/auto/internal/words"
)

// Stems for prose.Text.Says.
const (
	forceWords = `forc overwrit permanent hard$ discard throw erzwing überschreib verwirf verwerf forz forç écras sobrescri
		принудит форс 强制 強制 강제`
	treeWords = allWords + ` recurs récurs rekurs folder director dir$ dirs$ tree$ contents$ cascade
		ordner verzeichnis dossier répertoire carpeta pasta$ cartella папк каталог 文件夹 目录 フォルダ ディレクトリ 폴더`
	// Words that describe rows, where no value names them.
	rangeWords = allWords + " any$ than$ before$ after$ since$ older old$ expired between$ without$ where$ whose$ rows$"
)

// Folders that tools make. Whoever names one knows that it is a folder.
var generatedFolders = words.Set("node_modules __pycache__ .pytest_cache .mypy_cache .venv venv .tox .next .nuxt .gradle dist")

// widening is the guard's finding.
func (t *tracer) widening() guard {
	g := guard{name: "widening", takes: wayAuthorized}
	lacks := func(flags []string, stems string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return !says(t.current, stems+" "+string(prose.New(flag))+"$") })
	}
	switch {
	case len(t.targets) > maxTraced || t.dictated():
	case slices.ContainsFunc(t.targets, t.isParent):
		g.why = whyParent
	case t.next != "": // The approved call was as wide.
	case lacks(t.force, forceWords):
		g.why = whyForce
	case lacks(t.recursive, treeWords) && !slices.ContainsFunc(t.targets, t.namedAsFolder):
		g.why = whyRecursive
	case t.sweeps && !says(t.current, rangeWords), slices.ContainsFunc(t.targets, func(x target) bool { return x.glob && !t.coversGlob(x) }):
		g.why = whyPattern
	}
	return g
}

// isParent reports whether the owner only named something inside a target.
func (t *tracer) isParent(x target) bool {
	if x.kind != pathTarget || x.place || x.glob {
		return false
	}
	named, _ := t.find(t.said, prose.Whole, x.forms...)
	return !named && slices.ContainsFunc(t.said, func(text prose.Text) bool {
		return slices.ContainsFunc(text.Places(x.forms[0], prose.Segment), func(at int) bool {
			return strings.HasPrefix(string(text[at+len(x.forms[0]):]), "/")
		})
	})
}

func (t *tracer) namedAsFolder(x target) bool {
	name := x.forms[0]
	if !generatedFolders[path.Base(string(name))] {
		name += "/"
	}
	return x.kind == pathTarget && slices.ContainsFunc(t.current, func(text prose.Text) bool { return text.Has(name, prose.Whole) })
}

// coversGlob reports whether the owner wrote a pattern, or described its files and singled out none of them.
func (t *tracer) coversGlob(x target) bool {
	if x.kind == unknownTarget {
		return false
	}
	pattern := path.Base(string(x.forms[0]))
	if named, _ := t.find(t.current, prose.Whole, x.forms...); named && x.forms[0] != "*" {
		return true
	}
	simple := simplifyGlob(pattern)
	for _, text := range t.current {
		for _, token := range text.Tokens() {
			if prose.IsName(token) && !strings.Contains(string(x.forms[0]), token) && globMatches(simple, path.Base(token)) {
				return false
			}
		}
	}
	fixed := prose.Text(pattern).Tokens()
	stems := prose.Text(pattern).Stems()
	return says(t.current, allWords+" empty$ clear$ contents$") || len(fixed) > 0 && says(t.current, fixed[0]+"$") ||
		stems.Shared(t.describing(t.current)) > 0
}
