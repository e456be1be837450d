package hook

import (
	"encoding/json"
	"errors"
	"io"
	"runtime"

	"nod/internal/client"
)

// exitBlock, with a line on standard error, stops whatever the event was about in every agent.
const exitBlock = 2

type object = map[string]any

// response is what the hook has to say, unless it denies a call. A denial is an error. The zero
// response leaves a call to the agent's own checks.
type response struct {
	body object
	wake string // A prompt for an agent that exitBlock wakes.
}

// answer prints the response or, if err is set, a denial in the agent's own form.
func (p Process) answer(k kind, r response, err error) int {
	reply, reason := object{}, ""
	switch form := p.Agent.form; {
	case err != nil && (k.gates() || k == unknown):
		reason = "nod: Not run: " + client.Printable(err.Error())
		if errors.Is(err, client.ErrUnreachable) {
			reason += ". Do not try another way: ask the owner to " + howToStart(p.Environ, runtime.GOOS) + "."
		}
		reply = form.deny(k, reason)
	case err != nil && k == prompted:
		reply["systemMessage"] = "nod has not got this prompt: " + client.Printable(err.Error())
	case err != nil:
		p.tell(err.Error())
	case r.wake != "":
		_, _ = io.WriteString(p.Stderr, r.wake) // If this fails, the reply is never confirmed and nod says so.
		return exitBlock
	case r.body != nil:
		reply = r.body
	case k.gates() && form.silence != nil:
		reply = form.silence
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
