package toolbox

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxAliasBytes = 64 // OpenAI's limit on a function's name.
	hashBytes     = 6
)

var (
	aliasForm  = regexp.MustCompile(`^[\w-]+$`)
	separators = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// FullName is the tool's name on cards and in rules. No built-in or fixed tool has a dot in its name.
func (t Tool) FullName() string { return t.Server + "." + t.Name }

// Alias is the tool's name towards the model: server__tool where that can be read in only one way,
// and otherwise a name with no "__" that ends in a hash. It does not depend on the other tools.
func (t Tool) Alias() string {
	alias := t.Server + "__" + t.Name
	if strings.Index(alias, "__") == len(t.Server) && len(alias) <= maxAliasBytes && aliasForm.MatchString(alias) {
		return alias
	}
	alias = separators.ReplaceAllString(alias, "_")
	sum := sha256.Sum256([]byte(t.FullName()))
	return fmt.Sprintf("%.*s-%x", maxAliasBytes-1-2*hashBytes, alias, sum[:hashBytes])
}
