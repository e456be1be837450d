package testwait

import (
	"fmt"
	"strings"
	"testing"
)

// Always makes Fail last until the next Fail of that method.
const Always = -1

// API keeps the requests R that a fake has answered, and the failures F that it is to answer with.
type API[R, F any] struct {
	mu       *Monitor
	requests map[string][]R // By method, and all of them under "".
	faults   map[string]*fault[F]
}

type fault[F any] struct {
	failure F
	left    int
}

// New returns an empty log, and the lock of the fake that it belongs to.
func New[R, F any](t testing.TB, platform string) (*API[R, F], *Monitor) {
	a := &API[R, F]{requests: map[string][]R{}, faults: map[string]*fault[F]{}}
	a.mu = &Monitor{t: t, platform: platform, changed: make(chan struct{}), transcript: func() string {
		var b strings.Builder
		for _, r := range a.Requests("") {
			fmt.Fprintf(&b, "%.600s\n", any(r))
		}
		return b.String()
	}}
	return a, a.mu
}

// Fail refuses the next calls of a method. Zero times mends it.
func (a *API[R, F]) Fail(method string, times int, f F) {
	a.mu.Lock()
	defer a.mu.UnlockChanged()
	a.faults[method] = &fault[F]{f, times}
}

// Injected uses up one failure of a method, unless spares says that it does not apply to this
// request. spares may be nil. The lock must be held.
func (a *API[R, F]) Injected(method string, spares func(F) bool) *F {
	f := a.faults[method]
	if f == nil || f.left == 0 || (spares != nil && spares(f.failure)) {
		return nil
	}
	f.left--
	return &f.failure
}

// Record notes an answered request. The lock must be held.
func (a *API[R, F]) Record(method string, r R) {
	a.requests[method], a.requests[""] = append(a.requests[method], r), append(a.requests[""], r)
}

// Requests lists the calls that were answered so far, of one method or, for "", of all.
func (a *API[R, F]) Requests(method string) []R { return a.WaitRequests(method, 0) }

// WaitRequests waits until n calls of a method were answered, and returns all so far.
func (a *API[R, F]) WaitRequests(method string, n int) (found []R) {
	a.mu.t.Helper()
	a.mu.Wait(fmt.Sprintf("%d calls of %s", n, method), func() bool {
		found = append(found[:0], a.requests[method]...)
		return len(found) >= n
	})
	return found
}
