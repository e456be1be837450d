// Package wrap puts `nod mcp` in front of the servers in an MCP client's settings file, and takes it out again.
package wrap

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"

	"nod/internal/client"
	"nod/internal/hook/install"
	"nod/internal/lazy"
)

const maxNameBytes = 64

var (
	nameForm   = lazy.Regexp(`^[\w-]{1,64}$`)
	nodsName   = lazy.Regexp(`^nod($|[^a-z])`)
	separators = lazy.Regexp(`[^\w-]+`)

	// serverLists are the places where clients keep their servers. A * is any key.
	serverLists = []string{"mcpServers", "servers", "mcp.servers", "context_servers", "projects.*.mcpServers"}
)

// IsName reports whether a server may have this name. With no dot in it, NAME.tool reads in only one way.
func IsName(name string) bool { return nameForm().MatchString(name) }

// File is a client's settings file.
type File struct {
	Path    string
	Binary  string // nod's own path.
	DataDir string // Empty for the default one. A client passes on little of the user's environment.
	// IsNods reports whether the proxy would keep a variable from its server.
	IsNods func(variable string) bool
	Out    io.Writer
}

// server is one entry in a list of servers.
type server struct {
	object
	key  string // Its name in the file.
	name string // Its name in rules and on cards.
}

// Wrap puts nod in front of each server that it is not in front of yet.
func (f File) Wrap() error { return f.each(f.wrap, "is NOT gated") }

// Unwrap undoes Wrap.
func (f File) Unwrap() error { return f.each(f.unwrap, "is still gated") }

// each changes every server that it can, and fails if there is one that it cannot.
func (f File) each(change func(server) (done string, err error), failure string) error {
	var said []string
	var failures []error
	err := install.EditJSON(f.Path, func(root *hujson.Object) error {
		servers, err := serversIn(object{root})
		for _, s := range servers {
			if done, err := change(s); err != nil {
				failures = append(failures, fmt.Errorf("%s %s: %w", client.Printable(s.key), failure, err))
			} else {
				said = append(said, client.Printable(s.key+": "+done))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(said) > 0 {
		_, err = fmt.Fprintf(f.Out, "%s\nRestart the client if this changed anything.\n", strings.Join(said, "\n"))
	}
	return errors.Join(append(failures, err)...)
}

func serversIn(root object) (servers []server, err error) {
	for _, place := range serverLists {
		for _, list := range root.at(strings.Split(place, ".")) {
			taken := map[string]bool{}
			for i := range list.Members {
				key := text(list.Members[i].Name)
				entry, _ := list.Members[i].Value.Value.(*hujson.Object)
				servers = append(servers, server{object{entry}, key, freeName(key, taken)})
			}
		}
	}
	if len(servers) == 0 {
		return nil, errors.New(`it lists no server under "mcpServers", "servers" or "context_servers"`)
	}
	return servers, nil
}

// freeName makes a name of a key. Two servers never share one, since a grant for one would cover the other.
func freeName(key string, taken map[string]bool) string {
	base := strings.Trim(separators().ReplaceAllString(key, "-"), "-")
	base = base[:min(len(base), maxNameBytes-len("-999"))]
	if base == "" {
		base = "server"
	}
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
