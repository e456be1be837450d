package hook

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nod/auto/action"
	"nod/internal/client"
)

// site is where a session is, for an agent to say where its own files are.
type site struct {
	session, transcript, workspace string
	home                           string
	settings                       string // The agent's folder under the home folder.
	environ                        []string
}

func (x exchange) site(workspace string) site {
	home, s := Getenv(x.Environ, "HOME"), x.agent.Settings
	base := cmp.Or(Getenv(x.Environ, s.Variable), filepath.Join(home, s.Home))
	return site{
		session: x.session, transcript: x.transcript, workspace: workspace,
		home: home, settings: filepath.Join(base, s.Folder), environ: x.Environ,
	}
}

func (at site) getenv(name string) string { return Getenv(at.environ, name) }

// own and inHome follow no link below the agent's folder or the home folder. The agent may write
// in some of these folders, and so could put a link to anywhere in the place of one.
func (at site) own(names ...string) string {
	return filepath.Join(realFolder(at.settings), filepath.Join(names...))
}

func (at site) inHome(name string) string { return filepath.Join(realFolder(at.home), name) }

// realFolder leaves a relative path as it is, and so never to be reported.
func realFolder(path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Join("unknown", path)
	}
	return client.RealPath(path)
}

// existing keeps the session's record small.
func existing(folders ...string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		_, err := os.Lstat(folder)
		return err != nil
	})
}

func isName(text string) bool {
	return filepath.IsLocal(text) && text != "." && !strings.Contains(text, "/")
}

func (x exchange) agentFolders(workspace string) *action.AgentFolders {
	var f action.AgentFolders
	if x.agent.ownFolders != nil {
		f = x.agent.ownFolders(x.site(workspace))
	}
	return &action.AgentFolders{
		Scratch: client.Reportable(f.Scratch), Plans: client.Reportable(f.Plans),
		Memory: client.Reportable(f.Memory), Library: client.Reportable(f.Library),
	}
}

// addedFolder is one that the owner added to the session. It leads for good where it led at first:
// the agent may be able to put a link in its place.
type addedFolder struct {
	Written string `json:"written"`
	Real    string `json:"real"`
}

func (s *state) addFolder(written string) {
	known := slices.ContainsFunc(s.Added, func(f addedFolder) bool { return f.Written == written })
	inside := client.Within(s.Workspace, filepath.Clean(written)) && !client.IsHome(s.Workspace)
	if !known && !inside && filepath.IsAbs(written) {
		s.Added = append(s.Added, addedFolder{written, client.RealPath(written)})
	}
}

// followTranscript notes the folders that the agent has listed since the last call.
func (x exchange) followTranscript(s *state) {
	if x.agent.addedFolders == nil || x.subagent != "" {
		return
	}
	file, size := openRegular(x.transcript)
	if file == nil {
		return
	}
	defer func() { _ = file.Close() }()
	s.Followed = min(max(s.Followed, size-maxTranscriptBytes), size)
	lines := bufio.NewReaderSize(io.NewSectionReader(file, s.Followed, size-s.Followed), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return // A line that is still being written is read next time.
		}
		s.Followed += int64(len(line))
		if folders, lists := x.agent.addedFolders(line); lists {
			s.Added = slices.DeleteFunc(s.Added, func(f addedFolder) bool { return !slices.Contains(folders, f.Written) })
			for _, folder := range folders {
				s.addFolder(folder)
			}
		}
	}
}

// folders returns what counts as the workspace besides itself.
func (s state) folders(cwd string) *[]string {
	var added []string
	for _, f := range s.Added {
		added = append(added, f.Real)
	}
	return new(client.FurtherFolders(s.Workspace, cwd, added))
}
