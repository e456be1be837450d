package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nod/auto"
	"nod/session"
)

const (
	maxFolders     = 32 // In each list.
	maxFolderBytes = 1024
	maxAbsent      = 256
	maxBranchBytes = 256
)

// believed drops from a call whatever could let it run, unless a host says it.
func believed(call auto.Call, c Caller) auto.Call {
	if !c.Host {
		call.ReadOnly, call.OwnState, call.Absent, call.Branch = false, false, nil, ""
	}
	return call
}

func setFolders(s *session.Session, o SessionOptions) {
	if o.Folders != nil {
		s.Folders = *o.Folders
	}
	if o.AgentFolders != nil {
		s.AgentFolders = *o.AgentFolders
	}
}

func checkFolders(o SessionOptions) error {
	agent := deref(o.AgentFolders)
	return cmp.Or(
		checkFolderList("folders", deref(o.Folders)),
		checkFolderList("agent_folders.scratch", agent.Scratch),
		checkFolderList("agent_folders.plans", agent.Plans),
		checkFolderList("agent_folders.memory", agent.Memory),
		checkFolderList("agent_folders.library", agent.Library),
	)
}

// checkNoSecretIn refuses a folder that holds a secret: paths are compared, so they are stored as they are.
func (g *Gate) checkNoSecretIn(o SessionOptions) error {
	agent := deref(o.AgentFolders)
	folders := slices.Concat(deref(o.Folders), agent.Scratch, agent.Plans, agent.Memory, agent.Library)
	for _, folder := range append(folders, deref(o.Workspace)) {
		for word := range strings.FieldsSeq(folder) { // A name with spaces is no sentence.
			if g.masker.Mask(word) != word {
				return badRequest("the folder %s has a secret in its name: rename it", g.masker.Mask(folder))
			}
		}
	}
	return nil
}

func checkFolderList(field string, folders []string) error {
	if len(folders) > maxFolders {
		return badRequest("%s has more than %d items", field, maxFolders)
	}
	for _, folder := range folders {
		if !path.IsAbs(folder) || path.Clean(folder) == "/" || len(folder) > maxFolderBytes {
			return badRequest("each of %s must be an absolute path below /, of up to %d bytes", field, maxFolderBytes)
		}
	}
	return nil
}

func checkAbsent(paths []string) error {
	if len(paths) > maxAbsent {
		return badRequest("absent has more than %d items", maxAbsent)
	}
	for _, p := range paths {
		if p == "" || len(p) > maxPathBytes {
			return badRequest("each path in absent must have 1 to %d bytes", maxPathBytes)
		}
	}
	return nil
}
