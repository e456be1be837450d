package install

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nod/internal/datadir"
	"nod/internal/hook"
)

const (
	// serviceMark is in every unit and launch agent that nod wrote.
	serviceMark    = "Written by nod hook install, which may write it again."
	managerTimeout = 30 * time.Second
)

// service is how the system starts nod at login.
type service struct {
	path   string
	render func(argv []string) (string, error)
	enable [][]string
	start  []string
	remove string // A line for the user to run.
}

func (s *Setup) service() (service, error) {
	if s.OS == "darwin" {
		folder, err := s.folder("", "")
		path, domain := filepath.Join(folder, hook.LaunchAgent), fmt.Sprintf("gui/%d", os.Getuid())
		log := filepath.Join(folder, "Library", "Logs", "nod.log")
		return service{
			path: path, render: func(argv []string) (string, error) { return launchAgent(argv, log), nil },
			enable: [][]string{{"launchctl", "enable", domain + "/nod"}},
			start:  []string{"launchctl", "bootstrap", domain, path},
			remove: "launchctl bootout " + domain + "/nod; " + shellLine("rm", path),
		}, err
	}
	folder, err := s.folder("XDG_CONFIG_HOME", ".config")
	path := filepath.Join(folder, hook.SystemdUnit)
	return service{
		path: path, render: systemdUnit,
		enable: [][]string{{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "nod.service"}},
		start:  []string{"systemctl", "--user", "start", "nod.service"},
		remove: "systemctl --user disable --now nod.service; " + shellLine("rm", path),
	}, err
}

func systemdUnit(argv []string) (string, error) {
	if strings.ContainsAny(argv[0], `"'\$*?[`) {
		return "", fmt.Errorf(`systemd cannot start %s: move it to a path with none of " ' \ $ * ? [`, argv[0])
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$")
	var words []string
	for _, word := range argv {
		words = append(words, `"`+escape.Replace(word)+`"`)
	}
	return "# " + serviceMark + `
[Unit]
Description=nod, which stands between AI agents and their tools

[Service]
ExecStart=` + strings.Join(words, " ") + `
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`, nil
}

func launchAgent(argv []string, log string) string {
	element := func(text string) string {
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(text)) // A Builder takes every write.
		return "<string>" + escaped.String() + "</string>"
	}
	var arguments strings.Builder
	for _, word := range argv {
		arguments.WriteString("\t\t" + element(word) + "\n")
	}
	return xml.Header + "<!-- " + serviceMark + ` -->
<plist version="1.0">
<dict>
	<key>Label</key><string>nod</string>
	<key>ProgramArguments</key>
	<array>
` + arguments.String() + `	</array>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>StandardOutPath</key>` + element(log) + `
	<key>StandardErrorPath</key>` + element(log) + `
</dict>
</plist>
`
}

// offerLogin offers to start nod at login, or brings up to date what does so already.
// It reports whether it has started nod or said how to.
func (s *Setup) offerLogin(ctx context.Context, known settings, start []string) (handled bool, err error) {
	svc, err := s.service()
	if err != nil {
		return false, err
	}
	f, err := readFile(svc.path)
	ours := strings.Contains(f.text, serviceMark)
	asked := s.StartAtLogin != nil && *s.StartAtLogin
	switch {
	case err != nil:
		return false, err
	case f.text != "" && !ours:
		s.say("Left %s alone: nod did not write it.", svc.path)
		return false, nil
	case !ours && !s.agrees(s.StartAtLogin, "While nod is not running, every tool call is denied.",
		"Start nod at login, with "+svc.path+"?",
		"To start nod at login, run this again with --start-at-login."):
		return false, nil
	}
	argv := slices.Concat(start, []string{"serve", "--config", known.folder})
	if argv[0] == "env" {
		argv[0] = "/usr/bin/env"
	}
	text, err := svc.render(argv)
	if err != nil || text == f.text && !asked {
		return false, err
	}
	if err := os.MkdirAll(known.folder, 0o700); err != nil {
		return false, err
	}
	if _, err := f.replace(text); err != nil {
		return false, err
	}
	if ours && !asked { // The user may have disabled it since.
		s.say("Updated %s for the next login.", svc.path)
		return false, nil
	}
	for _, command := range svc.enable {
		if err := s.run(ctx, command); err != nil {
			return false, fmt.Errorf("%s was written, but is not enabled: %w", svc.path, err)
		}
	}
	s.say("nod starts at login, through %s.", svc.path)
	return true, s.startNow(ctx, svc, known)
}

// startNow starts the service, unless it would find its port taken or have nowhere to post a card.
func (s *Setup) startNow(ctx context.Context, svc service, known settings) error {
	// A service gets none of this shell's variables. Console is then on only for want of a platform.
	alone, err := s.loadFrom(known.folder, []string{"HOME=" + s.getenv("HOME"), "NOD_CONSOLE=false"})
	then := "Then start nod: " + shellLine(svc.start...)
	switch {
	case err != nil:
		s.todo = append(s.todo,
			fmt.Sprintf("Mend nod's settings, which at login get no variable from your shell: %v. %s", err, then))
	case alone.Console:
		s.todo = append(s.todo, fmt.Sprintf(
			"Put a chat platform's token in %s: started at login, nod has no terminal for its cards. %s",
			filepath.Join(known.folder, ".env"), then))
	case known.running():
		s.say("nod seems to be running, so it was not started again.")
	default:
		if err := s.run(ctx, svc.start); err != nil {
			return err
		}
		s.say("Started nod.")
	}
	return nil
}

func (k settings) running() bool {
	address, _ := datadir.Dir(k.DataDir).Read(datadir.Address) // A server takes it away when it stops.
	return k.DataDir != "" && address != ""
}

func (s *Setup) run(ctx context.Context, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, managerTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = s.Environ
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(shellLine(argv...)+" failed. "+string(output)), err)
	}
	return nil
}
