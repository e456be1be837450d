package action

import (
	"slices"
	"strings"

	"nod/auto/internal/words"
	"nod/internal/lazy"
)

var (
	// secretThing is how the name of a tool ends that returns a credential.
	secretThing = lazy.Regexp(`(?:^| )(?:(?:secrets?|credentials?|password|kubeconfig|(?:access|api|auth|session) token|` +
		`(?:access|account|anon|api|private|secret) keys?|connection (?:string|uri|url)|config vars|` +
		`env|printenv|environment (?:variables?|vars))(?: (?:by \w+|values?|variables?|vars?|version))?|configuration view)$`)
	// With these in its name such a tool returns names, or what is said about one.
	namingVerbs = words.Set("check count describe list validate verify")
)

// showsSecret reports whether a tool that changes nothing would return a credential.
func (t serverTool) showsSecret() bool {
	if words.Any(t.name, namingVerbs) && !slices.Contains(t.name, "env") {
		return false
	}
	return secretThing().MatchString(strings.Join(t.name, " ")) || slices.ContainsFunc(t.leaves, func(l Leaf) bool {
		isSort := l.namesSort() || slices.Equal(l.key, []string{"resource"})
		return isSort && strings.TrimSuffix(strings.ToLower(l.Text), "s") == "secret"
	})
}
