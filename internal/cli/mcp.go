package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/mcp"
	"nod/internal/mcp/upstream"
	"nod/internal/mcp/wrap"
)

type mcpCommand struct {
	Proxy  proxyCommand  `cmd:"" default:"withargs" help:"Stand in front of a server. The word proxy may be left out."`
	Wrap   wrapCommand   `cmd:"" help:"Put nod in front of each server in a client's settings file."`
	Unwrap unwrapCommand `cmd:"" help:"Undo wrap."`
	Login  loginCommand  `cmd:"" help:"Sign in to a server that needs OAuth."`
}

type proxyCommand struct {
	Name    string   `help:"The server's name. Its tools are NAME.tool in rules and on cards."`
	URL     string   `help:"The server's address, in place of a command."`
	URLFrom string   `name:"url-from" placeholder:"VARIABLE" help:"In place of --url, for an address with a secret in it."`
	Trusted bool     `help:"Believe the server when it says that a tool only reads."`
	Header  []string `sep:"none" placeholder:"NAME=VARIABLE" help:"Send a variable's value to the URL, as this header."`
	Keep    []string `placeholder:"VARIABLE" help:"Pass on a variable that nod would take for its own: SLACK_BOT_TOKEN."`
	DataDir string   `placeholder:"PATH" help:"In place of NOD_DATA_DIR."`
	Was     []string `hidden:"" sep:"none" help:"A note from wrap to unwrap."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"The server's program and its arguments."`
}

func (c *proxyCommand) Validate() error {
	if c.URLFrom != "" {
		c.URL = os.Getenv(c.URLFrom)
	}
	switch {
	case c.URLFrom != "" && c.URL == "":
		return errors.New("--url-from must name a variable that is set")
	case c.Name == "" || (len(passedThrough(c.Command)) == 0) == (c.URL == ""):
		return errors.New("expected --name NAME, and then either --url URL or -- COMMAND")
	case !wrap.IsName(c.Name):
		return errors.New("--name must be up to 64 letters, digits, - and _")
	case c.URL == "" && c.Header != nil:
		return errors.New("--header needs --url")
	}
	return checkServerURL(c.URL)
}

func checkServerURL(url string) error {
	if lower := strings.ToLower(url); url != "" && !strings.HasPrefix(lower, "http://") &&
		!strings.HasPrefix(lower, "https://") {
		return errors.New("--url must start with http:// or https://")
	}
	return nil
}

func (c *proxyCommand) Run(parts Parts) error {
	environ := os.Environ()
	if c.DataDir != "" {
		environ = append(environ, "NOD_DATA_DIR="+c.DataDir)
	}
	settings, err := config.LoadClient(environ)
	if err != nil {
		return err
	}
	server := config.ToolServer{Name: c.Name, Trusted: c.Trusted, URL: c.URL, DataDir: settings.DataDir}
	if c.URL != "" {
		server.Headers, err = c.headers()
	} else {
		argv := passedThrough(c.Command)
		server.Command, server.Args, server.Env = argv[0], argv[1:], c.environment(settings, parts)
		server.Dir, err = client.Folder()
	}
	if err != nil {
		return err
	}
	// SIGPIPE too: a client that has gone must not end nod before its cards are withdrawn.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	api := client.New(settings)
	defer api.Close()
	return mcp.Serve(ctx, upstream.Server{ToolServer: server, Stderr: os.Stderr}, api, os.Stdin, os.Stdout)
}

func (c *proxyCommand) headers() (map[string]string, error) {
	headers := map[string]string{}
	for _, pair := range c.Header {
		name, variable, _ := strings.Cut(pair, "=")
		value, set := os.LookupEnv(variable)
		if !set || strings.ContainsAny(name, ": ") { // It is not quoted, since it may be the secret itself.
			return nil, errors.New("each --header must name a variable that is set, as in Authorization=MY_TOKEN")
		}
		headers[name] = value
	}
	return headers, nil
}

// environment is nod's own without its tokens, under any name.
func (c *proxyCommand) environment(settings config.Client, parts Parts) map[string]string {
	tokens := []string{settings.Token}
	for _, file := range []string{datadir.HostToken, datadir.AdminToken} {
		token, _ := datadir.Dir(settings.DataDir).Read(file) // A remote nod has left none.
		tokens = append(tokens, token)
	}
	kept := slices.DeleteFunc(config.WithoutSecrets(os.Environ(), tokens, nil), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isNods(name, parts) && !slices.Contains(c.Keep, name)
	})
	env := map[string]string{}
	for _, entry := range kept {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func isNods(variable string, parts Parts) bool {
	return len(config.WithoutSecrets([]string{variable + "="}, nil, parts.Platforms)) == 0
}

type wrapCommand struct {
	File string `arg:"" help:"A JSON file that lists MCP servers, such as claude_desktop_config.json or mcp.json."`
}

type unwrapCommand wrapCommand

func (c *wrapCommand) Run(parts Parts) error {
	settings, err := config.LoadClient(os.Environ())
	if err != nil {
		return err
	}
	file := wrap.File{Path: c.File, Out: os.Stdout, IsNods: func(name string) bool { return isNods(name, parts) }}
	if file.Binary, err = ownPath(); err != nil {
		return fmt.Errorf("find nod's own path: %w", err)
	}
	if cmp.Or(os.Getenv("NOD_DATA_DIR"), os.Getenv("XDG_STATE_HOME")) != "" {
		file.DataDir = settings.DataDir
	}
	if settings.URL != "" {
		fmt.Println(`For a nod on another machine, also put NOD_URL and NOD_API_TOKEN into each server's "env".`)
	}
	return file.Wrap()
}

func (c *unwrapCommand) Run() error {
	binary, _ := ownPath() // Without it, nod is known by its name.
	return wrap.File{Path: c.File, Binary: binary, Out: os.Stdout}.Unwrap()
}

type loginCommand struct {
	Name     string       `arg:"" help:"The server's name under mcp_servers."`
	URL      string       `help:"The address of a server that is not in the settings, as for nod mcp --url."`
	ClientID string       `placeholder:"ID" help:"A client that you have registered. Its secret is in MCP_CLIENT_SECRET."`
	Port     int          `help:"The browser returns to http://127.0.0.1:PORT/callback. Default: a free port."`
	Settings settingsFlag `embed:""`
}

func (c *loginCommand) Validate() error { return checkServerURL(c.URL) }

func (c *loginCommand) Run(parts Parts) error {
	server, err := c.server(parts)
	if err != nil {
		return err
	}
	err = upstream.SignIn{
		Server: upstream.Server{ToolServer: server}, ClientID: c.ClientID, ClientSecret: os.Getenv("MCP_CLIENT_SECRET"),
		Port: c.Port, In: os.Stdin, Out: os.Stdout,
	}.Run(context.Background())
	if err != nil {
		return fmt.Errorf("sign in to %s: %w", c.Name, err)
	}
	_, err = fmt.Printf("Signed in to %s. The login is kept in %s.\n", c.Name, server.DataDir)
	return err
}

func (c *loginCommand) server(parts Parts) (config.ToolServer, error) {
	if c.URL != "" {
		settings, err := config.LoadClient(os.Environ())
		if err == nil && settings.DataDir == "" {
			err = errors.New("there is no home folder to keep the login in: set NOD_DATA_DIR")
		}
		return config.ToolServer{Name: c.Name, URL: c.URL, DataDir: settings.DataDir}, err
	}
	cfg, err := c.Settings.load(parts)
	if err != nil {
		return config.ToolServer{}, err
	}
	for _, server := range cfg.Agent.Servers {
		if server.Name == c.Name && server.URL != "" {
			return server, nil
		}
	}
	return config.ToolServer{}, fmt.Errorf("mcp_servers has no %q with a url: check the name, or give --url", c.Name)
}
