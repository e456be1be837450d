package hook

import (
	"encoding/json"
	"errors"
	"runtime"

	"nod/internal/client"
)

// exitBlock, with a line on standard error, stops whatever the event was about in every agent.
const exitBlock = 2

// verdict is the answer to a call that is not denied. A denial is an error.
type verdict bool

const (
	noOpinion verdict = false // The agent's own checks decide.
	allow     verdict = true
)

type object = map[string]any

// answer prints the agent's own form of v, or of a denial if err is set.
func (p Process) answer(a Agent, k kind, v verdict, err error) int {
	reply, reason := object{}, ""
	switch {
	case err != nil && (k.gates() || k == unknown):
		reason = "nod: Not run: " + client.Printable(err.Error())
		if errors.Is(err, client.ErrUnreachable) {
			reason += ". Do not try another way: ask the owner to " + howToStart(p.Environ, runtime.GOOS) + "."
		}
		reply = a.form.deny(k, reason)
	case err != nil && k == prompted:
		reply["systemMessage"] = "nod has not got this prompt: " + client.Printable(err.Error())
	case err != nil:
		p.tell(err.Error())
	case k.gates() && v == allow:
		reply = a.form.allow(k)
	case k.gates() && a.form.silence != nil:
		reply = a.form.silence
	}
	failed := json.NewEncoder(p.Stdout).Encode(reply)
	switch {
	case k == unknown:
		// Which form of denial the agent expects is unknown too.
		p.tell(reason[len("nod: "):])
		return exitBlock
	case failed != nil && k.gates():
		p.tell("Not run: the hook could not answer: " + failed.Error())
		return exitBlock
	}
	return 0
}

// form is how an agent wants its calls answered.
type form struct {
	allow   func(kind) object
	deny    func(k kind, reason string) object
	silence object // For no opinion, if that is not {}.
}

var plainForm = form{
	allow: func(kind) object { return object{"decision": "allow"} },
	deny:  func(_ kind, reason string) object { return object{"decision": "deny", "reason": reason} },
}

var claudeForm = form{
	allow: func(k kind) object {
		if k == askedAgain {
			return permission(object{"behavior": "allow"})
		}
		return preToolUse("allow", "Allowed by nod.")
	},
	deny: func(k kind, reason string) object {
		if k == askedAgain {
			return permission(object{"behavior": "deny", "message": reason})
		}
		return preToolUse("deny", reason)
	},
}

func preToolUse(decision, reason string) object {
	return object{"hookSpecificOutput": object{
		"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
	}}
}

func permission(decision object) object {
	return object{"hookSpecificOutput": object{"hookEventName": "PermissionRequest", "decision": decision}}
}
