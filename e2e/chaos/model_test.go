package chaos

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
)

// route is what the settings and the judge say of a call, before anyone clicks.
type route int

const (
	asks      route = iota // Only the owner can let it run.
	routine                // The judge lets it run. If judging is interrupted, it asks.
	permitted              // By a rule.
	forbidden              // By a rule.
	voted                  // Only a quorum of approvers can let it run.
)

type subject struct {
	id        string
	route     route
	mayExpire bool // Its card is short-lived.
}

type verb string

const (
	// A claim is one attempt to run a call, from its first post to a final answer.
	claim verb = "claim"
	// A poll is one post of such an attempt, that was answered "pending".
	poll verb = "poll"
	// A blind claim is a post with no claim value whose reply was lost. It may use up an approval.
	blindClaim verb = "blind claim"
	allow      verb = "allow"
	deny       verb = "deny"
	withdraw   verb = "withdraw"
	// A vote is an approver's Allow. Its claim is the voter's number.
	vote verb = "vote"
	// A restart of Redis takes back each approval that has not been claimed.
	restart verb = "restart"
)

// What a click's answer or an ended card says, beside the API's reasons.
const (
	allowed       = "allowed"
	allowedNotRun = "allowed, then cancelled"
	counted       = "counted"     // A vote, and the call still waits.
	superseded    = "superseded"  // The call has a newer card.
	unspecified   = "unspecified" // The answer to "Allow all" or "Deny all", or one that never came.
)

type request struct {
	subject
	verb  verb
	claim string
}

// reply is the API's answer. For a click, status is how the card is said to have ended.
type reply struct{ status, reason string }

var alreadyClaimed = reply{"refused", "already_claimed"}

// state is the specification of one call. The zero value is pending.
type state struct {
	approved string // The reason, once it is approved.
	refused  string // The reason, once it is refused.
	claimed  bool
	claim    string
	voters   [voterCount]bool
}

func (s state) pending() bool { return s.approved == "" && s.refused == "" }

// withVote approves the call once enough different people have voted.
func (s state) withVote(voter string) state {
	votes := 0
	for i := range s.voters {
		if s.voters[i] = s.voters[i] || voter == strconv.Itoa(i); s.voters[i] {
			votes++
		}
	}
	if votes >= quorum {
		s.approved = "owner"
	}
	return s
}

// step reports whether one correct server could answer so in this state, and the state after.
func step(s state, in request, out reply) (bool, state) {
	s = s.unprompted(in, out)
	switch in.verb {
	case poll:
		return s.pending(), s
	case allow, deny:
		if s.pending() {
			s = map[verb]state{allow: {approved: "owner"}, deny: {refused: "denied"}}[in.verb]
		}
		return out.status == unspecified || out.status == s.ending(), s
	case vote:
		if s.pending() {
			s = s.withVote(in.claim)
		}
		return out.status == unspecified || out.status == s.ending(), s
	case restart:
		if s.approved == "owner" && s.refused == "" && !s.claimed {
			s = state{}
		}
		return true, s
	case withdraw:
		if !s.claimed && s.refused == "" {
			s.refused = "cancelled"
		}
	case claim, blindClaim:
		released := s.claimed && in.claim != "" && in.claim == s.claim
		if s.approved != "" && s.refused == "" && !s.claimed {
			released, s.claimed, s.claim = true, true, in.claim
		}
		if in.verb == blindClaim {
			return true, s
		}
		if released {
			return out == reply{"allowed", s.approved}, s
		}
	}
	if s.claimed {
		return out == alreadyClaimed, s
	}
	return s.refused != "" && out == reply{"refused", s.refused}, s
}

// unprompted applies what a rule, the judge or the clock may have done to a pending call.
func (s state) unprompted(in request, out reply) state {
	expiry := slices.IndexFunc(expiries, func(reason string) bool { return reason == out.reason || reason == out.status })
	switch {
	case !s.pending():
	case in.route == permitted:
		s.approved = "rule"
	case in.route == forbidden:
		s.refused = "rule"
	case in.route == routine && (in.verb == blindClaim || out == reply{"allowed", "routine"}):
		s.approved = "routine"
	case in.mayExpire && expiry >= 0:
		s.refused = expiries[expiry]
	}
	return s
}

var expiries = []string{"expired", "undeliverable"}

// ending is what the call's card says in this state.
func (s state) ending() string {
	switch {
	case s.pending():
		return counted
	case s.approved != "owner":
		return s.refused
	case s.refused != "":
		return allowedNotRun
	}
	return allowed
}

var model = porcupine.Model{
	Init: func() any { return state{} },
	Step: func(s, in, out any) (bool, any) { return step(s.(state), in.(request), out.(reply)) },
}

// history is all that agents and owners asked and were told, by call.
type history struct {
	mu    sync.Mutex
	began time.Time
	calls map[string][]porcupine.Operation
}

// never is when a request whose reply was lost returns: it may take effect at any later time.
const never = time.Duration(math.MaxInt64)

func newHistory() *history {
	return &history{began: time.Now(), calls: map[string][]porcupine.Operation{}}
}

func (h *history) now() time.Duration { return time.Since(h.began) }

func (h *history) add(in request, out reply, from, to time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls[in.id] = append(h.calls[in.id], porcupine.Operation{Input: in, Output: out, Call: int64(from), Return: int64(to)})
}

// violations describes each call whose history no single correct server could have given.
func (h *history) violations() (found []string) {
	for id, ops := range h.calls {
		if result := porcupine.CheckOperationsTimeout(model, ops, time.Minute); result != porcupine.Ok {
			found = append(found, fmt.Sprintf("the history of %s is %s:\n%s", id, strings.ToLower(string(result)), describe(ops)))
		}
	}
	slices.Sort(found)
	return found
}

func describe(ops []porcupine.Operation) string {
	var lines []string
	for _, op := range ops {
		in, to := op.Input.(request), "never"
		if time.Duration(op.Return) != never {
			to = fmt.Sprintf("%.3f", time.Duration(op.Return).Seconds())
		}
		lines = append(lines, fmt.Sprintf("%9.3f to %-9s %s %s: %v", time.Duration(op.Call).Seconds(), to, in.verb, in.claim, op.Output))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
