package serve

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"nod/internal/client"
	"nod/internal/config"
	"nod/internal/datadir"
)

// Welcome says how a server that has started in dir is set up, and what to try next.
func Welcome(cfg config.Config, address, dir string) string {
	lines := []string{
		"nod is listening on http://" + address,
		"  settings  " + cmp.Or(strings.Join(cfg.Files, ", "), "no nod.yaml or .env was found"),
		"  store     " + DescribeStore(cfg),
		"  judge     " + describeJudge(cfg),
		"  cards     " + describeSurfaces(cfg),
	}
	if cfg.Agent.On() {
		lines = append(lines, "  agent     "+describeAgent(cfg.Agent))
	}
	for _, warning := range cfg.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	lines = append(lines, "")
	switch {
	case cfg.Console:
		if dir == "/" || client.IsHome(dir) {
			lines = append(lines,
				"A home folder or / cannot be a workspace, so even reads get a card here. Start nod in a project's folder.")
		}
		lines = append(lines, "Type here:")
		if cfg.Agent.On() {
			lines = append(lines, "  What can you do?   anything but a command goes to the agent")
		}
		lines = append(lines,
			"  run ls             a read runs by itself",
			"  run rm hello.txt   a delete gets a card",
			"  help               lists the commands",
			"Or, from another terminal:")
	case cfg.Agent.On():
		lines = append(lines, "Write to your bot to talk to the agent, or get a card by running this in another terminal:")
	default:
		lines = append(lines, "Send help to your bot, or get a card by running this in another terminal:")
	}
	return strings.Join(append(lines, "  "+runExample(cfg), "", ""), "\n")
}

// DescribeStore says where the state is kept, with no password.
func DescribeStore(cfg config.Config) string {
	r := cfg.Redis
	switch {
	case !r.On():
		return "embedded, in " + datadir.Dir(cfg.DataDir).Path(datadir.Store)
	case len(r.ClusterAddrs) > 0:
		return "Redis Cluster at " + strings.Join(r.ClusterAddrs, ", ")
	case r.SentinelMaster != "":
		return fmt.Sprintf("Redis master %s, through Sentinel at %s", r.SentinelMaster, strings.Join(r.SentinelAddrs, ", "))
	}
	u, err := url.Parse(r.URL)
	if err != nil {
		return "Redis"
	}
	return "Redis at " + u.Host + u.Path
}

func describeJudge(cfg config.Config) string {
	name := cfg.Judge.Name()
	if cfg.Judge.Kind == config.JudgeLiteral {
		name += ", which needs no model"
	}
	return fmt.Sprintf("%s; mode %s", name, cfg.Mode)
}

func describeAgent(a config.Agent) string {
	if len(a.Servers) == 0 {
		return a.Model + ", with no tool server (see mcp_servers)"
	}
	var names []string
	for _, s := range a.Servers {
		names = append(names, s.Name)
	}
	return a.Model + ", with tools from " + strings.Join(names, ", ")
}

func describeSurfaces(cfg config.Config) string {
	places := cfg.PlatformTitles()
	if len(places) == 0 {
		for _, p := range cfg.AllPlatforms {
			places = append(places, p.Title)
		}
		return "in this terminal (nod init sets up " + strings.Join(places, " or ") + ")"
	}
	if cfg.Console {
		places = append(places, "this terminal")
	}
	return "in " + strings.Join(places, " and in ")
}

// runExample is a line that works as it stands, in a terminal without nod's settings.
func runExample(cfg config.Config) string {
	var line string
	if usual, err := config.LoadClient(append(os.Environ(), "NOD_DATA_DIR=")); err != nil || usual.DataDir != cfg.DataDir {
		line += "NOD_DATA_DIR=" + client.Quote(cfg.DataDir) + " "
	}
	if cfg.APIToken != "" {
		line += "NOD_API_TOKEN=YOUR_TOKEN "
	}
	binary, err := os.Executable()
	if err != nil {
		binary = "nod"
	}
	return line + client.Quote(binary, "run", "--", "rm", "hello.txt")
}
