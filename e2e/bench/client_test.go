package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2000}}
	serial atomic.Int64
)

func (s server) send(method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: status %d: %s", method, path, response.StatusCode, answer)
	}
	return answer, errors.Join(err, response.Body.Close())
}

// session is a client's view of one.
type session struct {
	server
	path string
}

// open makes n sessions. owner, if it is not nil, names the owner of each.
func (s server) open(b *testing.B, n int, owner func(int) string) []session {
	sessions := make([]session, n)
	var group errgroup.Group
	group.SetLimit(64)
	for i := range sessions {
		sessions[i] = session{s, fmt.Sprint("/v1/sessions/s", serial.Add(1))}
		body := `{"workspace":"/srv/shop"}`
		if owner != nil {
			body = fmt.Sprintf(`{"workspace":"/srv/shop","owner":%q}`, owner(i))
		}
		group.Go(func() error { _, err := s.send(http.MethodPut, sessions[i].path, []byte(body)); return err })
	}
	must(b, group.Wait())
	return sessions
}

const prose = "the order page lists each item with its price and the day on which it ships "

// newCall is the body of a call that has not been made before, with arguments of this many bytes.
func newCall(tool string, size int) []byte {
	n := serial.Add(1)
	args := fmt.Sprintf(`{"path":"src/orders/page%d.go","pattern":"`, n)
	args += strings.Repeat(prose, size/len(prose)+1)[:size-len(args)-2] + `"}`
	return callBody(n, tool, args)
}

func asking() []byte        { return newCall(asks, 200) }
func allowedAtOnce() []byte { return newCall(clickAtOnce, 200) }

// post submits a call, checks its status, and returns how long that took.
func (s session) post(body []byte, wait, status string) (time.Duration, error) {
	began := time.Now()
	answer, err := s.send(http.MethodPost, s.path+"/calls?wait="+wait, body)
	took := time.Since(began)
	if err == nil && !bytes.Contains(answer, []byte(`"status":"`+status+`"`)) {
		err = fmt.Errorf("the call should be %s, and got %s", status, answer)
	}
	return took, err
}

// run makes a call, and waits until it is allowed.
func (s session) run(call func() []byte) (time.Duration, error) {
	return s.post(call(), "60s", "allowed")
}

// rate gives each session a client that makes calls for this long, and returns the calls a second.
func rate(b *testing.B, sessions []session, call func() []byte, length time.Duration) float64 {
	var group errgroup.Group
	var calls atomic.Int64
	began := time.Now()
	for _, s := range sessions {
		group.Go(func() (err error) {
			for again := true; again; again = err == nil && time.Since(began) < length {
				_, err = s.run(call)
				calls.Add(1)
			}
			return err
		})
	}
	must(b, group.Wait())
	return float64(calls.Load()) / time.Since(began).Seconds()
}

func reads(b *testing.B, sessions []session, n int) []time.Duration {
	return timed(b, sessions, aRead, n)
}

// timed makes n calls, one at a time and in one session after the other.
func timed(b *testing.B, sessions []session, call func() []byte, n int) (times []time.Duration) {
	for range n {
		took, err := sessions[int(serial.Load())%len(sessions)].run(call)
		must(b, err)
		times = append(times, took)
	}
	return times
}
