package action

import (
	"cmp"
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/auto/internal/words"
	"nod/internal/lazy"
)

const githubSite = "https://github.com/"

var (
	githubRecord  = lazy.Regexp(`^https://github\.com/([\w.-]+/[\w.-]+)/(?:pull|issues|actions/runs)/(\d+)(?:[/#?]|$)`)
	githubName    = lazy.Regexp(`^[\w-]+(?:/[\w.-]+)?$`)
	graphQLChange = lazy.Regexp(`(?i)\b(?:mutation|subscription)\b`)
	// A field that is given arguments, and the id of a node.
	graphQLCall = lazy.Regexp(`(\w+)\s*\(\s*input\b`)
	graphQLNode = lazy.Regexp(`\b[A-Z]{1,6}_[a-z][\w-]{8,}`)
	// The fields of a request that hold what is said.
	proseFields = words.Set("body title message description query")
)

// addRepository proves nothing of one on another host, to which gh would send the request.
func (u *usage) addRepository(w shell.Word, key string) {
	name := strings.TrimPrefix(strings.TrimPrefix(w.Text, githubSite), "github.com/")
	u.addTarget(Scope, withText(w, name), key)
	u.unproved = u.unproved || !githubName().MatchString(name)
}

func (u *usage) addGitHubRecord(w shell.Word, key string) {
	number := strings.TrimPrefix(w.Text, "#")
	switch m := githubRecord().FindStringSubmatch(w.Text); {
	case m != nil:
		u.addTarget(Scope, shell.Word{Text: m[1]}, key)
		u.addTarget(Record, withText(w, m[2]), key)
	case strings.Contains(w.Text, "://"):
		u.addTarget(URL, w, key)
		u.unproved = true
	case isNumber(number) || w.Unknown:
		u.addTarget(Record, withText(w, number), key)
	default:
		u.addTarget(Branch, w, key)
	}
}

// ghPullRequest is for a command that, given no pull request, acts on that of the current branch.
func ghPullRequest(u *usage) {
	if len(u.operands) == 0 && !u.has("--head") {
		u.action.Targets = append(u.action.Targets, u.currentBranch())
	}
}

// ghCheckout is a step only for the workspace's own repository: another's would bring its code in.
func ghCheckout(u *usage) {
	leavesBranch(u)
	if slices.ContainsFunc(u.action.Targets, func(t Target) bool { return t.Role == Scope }) {
		u.raise(Change)
	}
}

// ghPrintsNumber knows the filters that print the number of one record.
func ghPrintsNumber(u *usage) {
	numbers := []string{".number", ".[0].number", ".[0].databaseId"}
	if filters := u.named("--jq"); len(filters) == 1 && slices.Contains(numbers, filters[0].word.Text) {
		printsNumber(u)
	}
}

// ghAPI reads a request by its method, or for GraphQL by its query.
func ghAPI(u *usage) {
	if len(u.operands) != 1 {
		u.unproved = true
		return
	}
	endpoint := u.operands[0]
	route, _, _ := strings.Cut(strings.TrimPrefix(endpoint.Text, "https://api.github.com"), "?")
	route = strings.Trim(route, "/")
	if strings.Contains(endpoint.Text, "://") && !strings.HasPrefix(endpoint.Text, "https://api.github.com/") {
		u.addTarget(URL, endpoint, "")
		u.unproved, route = true, ""
	}
	method := "GET"
	if u.has("-f -F --input") {
		method = "POST"
	}
	for _, g := range u.named("-X") {
		method = strings.ToUpper(g.word.Text)
	}
	if method == "POST" && route != "graphql" && !u.has("-X") {
		u.impliesPost("--method")
	}
	query := u.readFields()
	switch {
	case route == "graphql":
		u.readGraphQL(query)
	case method == "GET" || method == "HEAD":
		u.unproved = u.unproved || u.has("--input") || strings.Contains(route, "graphql")
		u.action.ShowsSecret = strings.Contains(route, "actions/variables")
		u.readRoute(route)
	default:
		u.action.Effect = Send
		if method == "DELETE" {
			u.action.Effect = Destroy
		}
		u.unproved = u.unproved || strings.Contains(method, "*")
		u.kind = append(u.kind, method, u.readRoute(route))
	}
}

// readFields adds the fields of a request, and returns its GraphQL query.
func (u *usage) readFields() (query shell.Word) {
	for _, g := range u.named("-f -F") {
		key, text, _ := strings.Cut(g.word.Text, "=")
		value := withText(g.word, text)
		file, fromFile := strings.CutPrefix(text, "@")
		switch {
		case fromFile && g.name() == "--field":
			u.addPath(withText(value, file), Opens, key)
			value.Unknown = true
		case proseFields[key]:
			u.applyRole("text", value, key)
		case strings.HasSuffix(strings.ToLower(key), "id") || key == "in_reply_to":
			u.addTarget(Record, value, key)
		default:
			u.addTarget(Detail, value, key)
		}
		if key == "query" || strings.Contains(key, "*") {
			query = shell.Word{Text: query.Text + value.Text, Unknown: query.Unknown || value.Unknown}
		}
	}
	return query
}

func (u *usage) readGraphQL(query shell.Word) {
	u.kind = append(u.kind, "graphql")
	u.unproved = u.unproved || query.Unknown || query.Text == "" || u.has("--input")
	if !graphQLChange().MatchString(query.Text) {
		return
	}
	u.action.Effect = Send
	calls := graphQLCall().FindAllStringSubmatch(query.Text, -1)
	u.unproved = u.unproved || len(calls) == 0
	for _, call := range calls {
		if !slices.Contains(u.kind, call[1]) {
			u.kind = append(u.kind, call[1])
		}
		if words.Destroys(nameWords(call[1])) {
			u.action.Effect = Destroy
		}
	}
	for _, id := range graphQLNode().FindAllString(query.Text, -1) {
		u.addTarget(Record, shell.Word{Text: id}, "")
	}
}

// readRoute adds the repository, records and branch of a path such as repos/acme/shop/pulls/12/merge,
// and returns what is left of it: pulls/*/merge.
func (u *usage) readRoute(route string) string {
	word := func(text string) shell.Word { return shell.Word{Text: text, Unknown: strings.Contains(text, "*")} }
	parts := strings.Split(route, "/")
	if len(parts) > 2 && parts[0] == "repos" {
		if repository := parts[1] + "/" + parts[2]; repository != "{owner}/{repo}" && repository != ":owner/:repo" {
			u.addTarget(Scope, word(repository), "")
		}
		parts = parts[3:]
	}
	if len(parts) > 3 && strings.Join(parts[:3], "/") == "git/refs/heads" {
		parts = append(parts[:3], strings.Join(parts[3:], "/"))
	}
	for i, part := range parts {
		switch {
		case i > 0 && (parts[i-1] == "branches" || parts[i-1] == "heads"):
			u.addTarget(Branch, word(part), "")
		case isNumber(part) || strings.Contains(part, "*"):
			u.addTarget(Record, word(part), "")
		default:
			continue
		}
		parts[i] = "*"
	}
	return cmp.Or(strings.Join(parts, "/"), "/")
}
