package fakediscord

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"time"

	"nod/internal/testkit/testwait"
)

// Failure is a refusal by the REST API or the gateway.
type Failure struct {
	Code        int     // An HTTP status or, for Identify and Resume, a close code.
	ErrorCode   int     // Discord's own, in the JSON.
	Description string  // Empty for a proxy's HTML page instead of JSON.
	RetryAfter  float64 // In seconds.
	Global      bool    // The rate limit is on all of the bot's requests.
	Applied     bool    // The request takes effect all the same.
	op          int     // The gateway sends this, and keeps the socket open.
}

// Failures to give to Fail.
var (
	TooManyRequests = Failure{Code: 429, Description: "You are being rate limited.", RetryAfter: 1}
	BadGateway      = Failure{Code: 502}
	LostReply       = Failure{Code: 502, Applied: true}
	Blocked         = Failure{Code: 403, ErrorCode: 50007, Description: "Cannot send messages to this user"}
	MissingAccess   = Failure{Code: 403, ErrorCode: 50001, Description: "Missing Access"}
	Unauthorized    = Failure{Code: 401, Description: "401: Unauthorized"}

	// These are for Identify and Resume. Silence is for Connect too, which then gets no Hello.
	Reconnect      = Failure{Description: "op 7", op: opReconnect}
	InvalidSession = Failure{Description: "op 9", op: opInvalidSession}
	Silence        = Failure{Description: "no answer"}
)

// Always makes Fail last until the next Fail of that method.
const Always = testwait.Always

func (f *Failure) write(w http.ResponseWriter) {
	reply := object{"code": f.ErrorCode, "message": f.Description}
	if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(f.RetryAfter)))
		reply["retry_after"], reply["global"] = f.RetryAfter, f.Global
	}
	if f.Description == "" {
		http.Error(w, "<html><h1>"+http.StatusText(f.Code)+"</h1></html>", f.Code)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Code)
	_ = json.NewEncoder(w).Encode(reply) // The bot may have hung up.
}

func invalid(what string) *Failure {
	return &Failure{Code: 400, ErrorCode: 50035, Description: "Invalid Form Body: " + what}
}

func unknown(code int, what string) *Failure {
	return &Failure{Code: 404, ErrorCode: code, Description: "Unknown " + what}
}

type rateLimit struct {
	posts int
	per   time.Duration
}

// Limit allows only so many posts to each chat in a period, and says so in the headers as Discord
// does. Until it is called there is no limit.
func (s *Server) Limit(posts int, per time.Duration) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.limit = rateLimit{posts, per}
}

func (s *Server) spend(c *Chat, header http.Header) *Failure {
	if s.limit.posts == 0 {
		return nil
	}
	if !s.now().Before(c.resetAt) {
		c.postsLeft, c.resetAt = s.limit.posts, s.now().Add(s.limit.per)
	}
	c.postsLeft--
	f := TooManyRequests
	f.RetryAfter = c.resetAt.Sub(s.now()).Seconds()
	header.Set("X-RateLimit-Remaining", fmt.Sprint(max(c.postsLeft, 0)))
	header.Set("X-RateLimit-Reset-After", fmt.Sprint(f.RetryAfter))
	if c.postsLeft < 0 {
		return &f
	}
	return nil
}
