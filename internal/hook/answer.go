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
func (p Process) answer(a agent, k kind, v verdict, err error) int {
	reply, reason := object{}, ""
	switch {
	case err != nil && (k.gates() || k == unknown):
		reason = "nod: Not run: " + client.Printable(err.Error())
		if errors.Is(err, client.ErrUnreachable) {
			reason += ". Do not try another way: ask the owner to " + howToStart(p.Environ, runtime.GOOS) + "."
		}
		reply = a.denial(k, reason)
	case err != nil && k == prompted:
		reply["systemMessage"] = "nod has not got this prompt: " + client.Printable(err.Error())
	case err != nil:
		p.tell(err.Error())
	case k.gates():
		reply = a.passing(k, v)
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

func (a agent) denial(k kind, reason string) object {
	switch {
	case a.name == gemini || a.name == opencode:
		return object{"decision": "deny", "reason": reason}
	case k == askedAgain:
		return permission(object{"behavior": "deny", "message": reason})
	}
	return preToolUse("deny", reason)
}

func (a agent) passing(k kind, v verdict) object {
	switch {
	case v == noOpinion && a.name == opencode:
		return object{"decision": "none"} // The plugin takes silence for a failure.
	case v == noOpinion:
		return object{}
	case a.name == gemini || a.name == opencode:
		return object{"decision": "allow"}
	case k == askedAgain:
		return permission(object{"behavior": "allow"})
	case a.name == codex:
		return object{} // Codex counts "allow" here as a failed hook.
	}
	return preToolUse("allow", "Allowed by nod.")
}

func preToolUse(decision, reason string) object {
	return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}}
}

func permission(decision object) object {
	return object{"hookSpecificOutput": object{"hookEventName": "PermissionRequest", "decision": decision}}
}
