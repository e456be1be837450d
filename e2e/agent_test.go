package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// The workspace of every API session. nod never looks at the agent's disk, so it need not exist.
const workspace = "/srv/shop"

type object = map[string]any

var client = &http.Client{Timeout: 2 * patience, Transport: &http.Transport{}}

type response struct {
	status int
	body   string
}

// send makes a request from any goroutine. A body that is a string goes as it is.
func send(token, method, address string, body any) (response, error) {
	var data []byte
	var err error
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return response{}, err
		}
	}
	request, err := http.NewRequest(method, address, bytes.NewReader(data))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	data, err = io.ReadAll(answer.Body)
	return response{answer.StatusCode, string(data)}, errors.Join(err, answer.Body.Close())
}

func (w *world) requestAs(token, method, path string, body any) response {
	w.t.Helper()
	r, err := send(token, method, w.url+path, body)
	must(w.t, err)
	return r
}

func (w *world) request(method, path string, body any) response {
	w.t.Helper()
	return w.requestAs(w.token, method, path, body)
}

// decode reads a 200 answer.
func (w *world) decode(r response, into any) {
	w.t.Helper()
	if r.status != http.StatusOK {
		w.t.Fatalf("status %d: %s", r.status, r.body)
	}
	must(w.t, json.Unmarshal([]byte(r.body), into))
}

// session is an agent's side of one session.
type session struct {
	w    *world
	path string
}

// open starts a session with the owner's request, if there is one.
func (w *world) open(id, request string) *session {
	w.t.Helper()
	s := w.session(id + w.suffix)
	s.set(object{"workspace": workspace, "owner": w.owner()})
	if request != "" {
		s.ownerSays(request)
	}
	return s
}

// owner names the owner's account, or nobody where the settings do not.
func (w *world) owner() any {
	if w.env["NOD_OWNERS"] == "" {
		return nil
	}
	return w.chat.account(owner)
}

func (w *world) session(id string) *session {
	return &session{w, "/v1/sessions/" + url.PathEscape(id)}
}

// chatSession is the session that a message in the chat has opened.
func (w *world) chatSession() *session { return w.session("chat:" + w.chat.name()) }

func (s *session) set(options object) {
	s.w.t.Helper()
	s.w.decode(s.w.request(http.MethodPut, s.path, options), new(object))
}

func (s *session) event(e object) {
	s.w.t.Helper()
	s.w.decode(s.w.request(http.MethodPost, s.path+"/events", e), new(object))
}

func (s *session) ownerSays(text string) {
	s.w.t.Helper()
	s.event(object{"type": "owner", "text": text})
}

type sessionState struct {
	Mode    string
	Paused  bool
	Pending []struct{ ID string }
}

func (s *session) state() (state sessionState) {
	s.w.t.Helper()
	s.w.decode(s.w.request(http.MethodGet, s.path, nil), &state)
	return state
}

type auditEvent struct {
	Type, Call, Status, Reason, By string
	Answers                        map[string]float64
}

func (s *session) auditLog() response {
	s.w.t.Helper()
	return s.w.request(http.MethodGet, s.path+"/audit?limit=1000", nil)
}

// audit lists the session's events of one type.
func (s *session) audit(kind string) []auditEvent {
	s.w.t.Helper()
	var page struct{ Items []auditEvent }
	s.w.decode(s.auditLog(), &page)
	return slices.DeleteFunc(page.Items, func(e auditEvent) bool { return e.Type != kind })
}

// call is one attempt to run a tool call. Nothing is sent until a method posts it.
type call struct {
	*session
	id   string
	body object
}

type outcome struct{ Status, Reason, Message, Note string }

func (s *session) call(tool string, args object) *call {
	c := &call{session: s, id: rand.Text()}
	c.body = object{"id": c.id, "claim": rand.Text(), "tool": tool}
	if args != nil {
		c.body["args"] = args
	}
	return c
}

func (s *session) shell(line string) *call { return s.call("shell", object{"command": line}) }

func (s *session) deleteFile(path string) *call {
	return s.call("files.delete_file", object{"path": path})
}

func (c *call) with(field string, value any) *call {
	c.body[field] = value
	return c
}

func (c *call) route(wait time.Duration) string { return fmt.Sprintf("%s/calls?wait=%s", c.path, wait) }

func (c *call) post(wait time.Duration) (o outcome) {
	c.w.t.Helper()
	c.w.decode(c.w.request(http.MethodPost, c.route(wait), c.body), &o)
	return o
}

// block posts the call with the longest wait, as an agent whose turn hangs on it does. The
// function that it returns gives the answer to that one request.
func (c *call) block() func() outcome {
	var r response
	answered := make(chan error, 1)
	go func() {
		var err error
		r, err = send(c.w.token, http.MethodPost, c.w.url+c.route(time.Minute), c.body)
		answered <- err
	}()
	return func() (o outcome) {
		c.w.t.Helper()
		must(c.w.t, <-answered)
		c.w.decode(r, &o)
		return o
	}
}

// waits checks that the call is neither released nor refused.
func (c *call) waits() *call {
	c.w.t.Helper()
	if o := c.post(0); o.Status != "pending" {
		c.w.t.Fatalf("%v should wait, and got %+v", c.body, o)
	}
	return c
}

// asks waits for the call's card, which must show these texts.
func (c *call) asks(shown ...string) message {
	c.w.t.Helper()
	eventually(c.w.t, "the call to ask", func() bool {
		c.w.t.Helper()
		return slices.Contains(c.waits().history(), "pending")
	})
	card := c.w.card(shown...)
	c.waits()
	return card
}

func (c *call) ends(status, reason string) (o outcome) {
	c.w.t.Helper()
	eventually(c.w.t, fmt.Sprintf("%v to be %s (%s)", c.body, status, reason), func() bool {
		c.w.t.Helper()
		o = c.post(time.Second)
		return o.Status != "pending"
	})
	if o.Status != status || o.Reason != reason {
		c.w.t.Fatalf("%v should be %s (%s), and got %+v", c.body, status, reason, o)
	}
	return o
}

func (c *call) runs(reason string) {
	c.w.t.Helper()
	c.ends("allowed", reason)
}

func (c *call) isRefused(reason string) outcome {
	c.w.t.Helper()
	return c.ends("refused", reason)
}

// runsOnceAllowed is the plain way of a card.
func (c *call) runsOnceAllowed(shown ...string) {
	c.w.t.Helper()
	card := c.asks(shown...)
	c.w.chat.click(owner, card, "Allow once")
	c.runs("owner")
	c.w.ended(card, "Allowed once")
}

// isDenied has the owner deny the call's card.
func (c *call) isDenied(shown ...string) {
	c.w.t.Helper()
	card := c.asks(shown...)
	c.w.chat.click(owner, card, "Deny")
	c.isRefused("denied")
	c.w.ended(card, "Denied")
}

// history lists the statuses that the audit log has for the call. It leaves out judging, which
// a guard may spare.
func (c *call) history() (statuses []string) {
	c.w.t.Helper()
	for _, e := range c.audit("call") {
		if e.Call == c.id && e.Status != "judging" {
			statuses = append(statuses, e.Status)
		}
	}
	return statuses
}

// question is one that the agent puts to the owner. Nothing is sent until a method posts it.
type question struct {
	*session
	body object
}

type pick struct{ Status, Selected string }

func (s *session) question(text string, options ...string) *question {
	return &question{s, object{"id": rand.Text(), "question": text, "options": options}}
}

func (q *question) post(wait time.Duration) (p pick) {
	q.w.t.Helper()
	q.w.decode(q.w.request(http.MethodPost, fmt.Sprintf("%s/questions?wait=%s", q.path, wait), q.body), &p)
	return p
}

// isAnswered has the owner press an option's button.
func (q *question) isAnswered(option string) {
	q.w.t.Helper()
	equal(q.w.t, "the question", q.post(0), pick{Status: "pending"})
	card := q.w.waitFor("a question", func(m message) bool { return m.has(option) })
	q.w.chat.click(owner, card, option)
	equal(q.w.t, "the question", q.post(time.Minute), pick{"answered", option})
	q.w.ended(card, "was picked")
}
