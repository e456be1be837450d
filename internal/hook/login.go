package hook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Where the file that starts nod at login is kept.
const (
	SystemdUnit = "systemd/user/nod.service"       // Under the user's config folder.
	LaunchAgent = "Library/LaunchAgents/nod.plist" // Under the user's home folder.
)

// howToStart says how to start the server that the hook talks to, on the system goos.
func howToStart(environ []string, goos string) string {
	home := Getenv(environ, "HOME")
	file := filepath.Join(cmp.Or(Getenv(environ, "XDG_CONFIG_HOME"), home+"/.config"), SystemdUnit)
	command := "systemctl --user start nod.service"
	if goos == "darwin" {
		// Only a service that is loaded can be kicked, and only one that is not can be loaded.
		file = filepath.Join(home, LaunchAgent)
		command = fmt.Sprintf("launchctl kickstart gui/%d/nod || launchctl bootstrap gui/%[1]d ~/%s",
			os.Getuid(), LaunchAgent)
	}
	if Getenv(environ, "NOD_URL") != "" {
		return "start the nod at NOD_URL with `nod serve`"
	}
	if _, err := os.Stat(file); err != nil || !filepath.IsAbs(file) {
		command = "nod serve"
	}
	return "start nod with `" + command + "`"
}

// Getenv is os.Getenv for a list as from os.Environ.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found && name != "" {
			return value
		}
	}
	return ""
}
