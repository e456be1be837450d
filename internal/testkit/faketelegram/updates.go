package faketelegram

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	maxBatch       = 100
	maxAnswerUnits = 200
	messageLife    = 24 * time.Hour
	clickLife      = 150 * time.Second
	answerDeadline = time.Minute // Telegram has one, and does not say what it is.
)

// Update is something that a user did.
type Update struct {
	ID        int
	MessageID int // Of the message that was sent, edited or clicked.

	kind    string
	body    object
	expires time.Time
}

type query struct {
	at       time.Time
	answered bool
	answer   string
}

// Click presses the first button with this label, as m showed it, and waits for the bot's answer.
// An m from before an edit clicks like a phone that has not caught up.
func (s *Server) Click(from int64, m Message, label string) string {
	s.t.Helper()
	data, ok := m.Button(label)
	if !ok {
		s.t.Fatalf("no button %q among %v on %q", label, m.Buttons, m.Text)
	}
	return s.Answer(s.Press(from, m, data))
}

// Press sends any data as a click on m, and does not wait.
func (s *Server) Press(from int64, m Message, data string) Update {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	id := fmt.Sprint("9", s.lastID+1)
	s.queries[id] = &query{at: s.now()}
	message := object{"message_id": m.ID, "chat": m.chat.object(), "date": 0}
	if current := s.rooms[m.chat.id].find(m.ID); current != nil {
		message = current.object()
	}
	return s.enqueue(Update{MessageID: m.ID, kind: "callback_query", body: object{
		"id": id, "from": user(from), "message": message, "chat_instance": fmt.Sprint(m.chat.id), "data": data,
	}})
}

// Answer waits for the bot's answer to a Press.
func (s *Server) Answer(press Update) (answer string) {
	s.t.Helper()
	s.mu.Wait("the answer to a click", func() bool {
		q := s.queries[press.body["id"].(string)]
		answer = q.answer
		return q.answered
	})
	return answer
}

// Answered is Answer without waiting, for any goroutine. ok is false until the bot has answered.
func (s *Server) Answered(press Update) (answer string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queries[press.body["id"].(string)]
	return q.answer, q.answered
}

// Redeliver hands the bot the same message or click again, in a new update.
func (s *Server) Redeliver(u Update) Update {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	return s.enqueue(u)
}

// RestartIDs gives the next update this id, as Telegram does after a silent week.
func (s *Server) RestartIDs(next int) {
	s.mu.Lock()
	defer s.mu.UnlockChanged()
	s.lastID = next - 1
}

// WaitHandled waits until the bot has confirmed every update so far.
func (s *Server) WaitHandled() {
	s.t.Helper()
	s.mu.Wait("the bot to confirm its updates", func() bool { return len(s.queue) == 0 })
}

func (s *Server) enqueue(u Update) Update {
	s.lastID++
	u.ID, u.expires = s.lastID, s.now().Add(messageLife)
	if u.kind == "callback_query" {
		u.expires = s.now().Add(clickLife)
	}
	if len(s.allowed) == 0 || slices.Contains(s.allowed, u.kind) {
		s.queue = append(s.queue, u)
	}
	return u
}

// getUpdates lets go of the lock while it waits.
func (s *Server) getUpdates(ctx context.Context, params url.Values) (any, *Failure) {
	var allowed []string
	if json.Unmarshal([]byte(params.Get("allowed_updates")), &allowed) == nil {
		s.allowed = allowed // Otherwise the last list holds.
	}
	offset, limit := number(params, "offset"), number(params, "limit")
	if limit < 1 || limit > maxBatch {
		limit = maxBatch
	}
	s.queue = slices.DeleteFunc(s.queue, func(u Update) bool { return u.ID < offset || s.now().After(u.expires) })
	s.poller++
	me := s.poller
	s.mu.UnlockChanged()
	s.mu.Lock()

	timeout := time.After(time.Duration(number(params, "timeout")) * time.Second)
	for waiting := true; waiting && len(s.queue) == 0 && s.poller == me; {
		changed := s.mu.Changed()
		s.mu.Unlock()
		waiting = false
		select {
		case <-changed:
			waiting = true
		case <-timeout:
		case <-ctx.Done():
		case <-s.closed:
		}
		s.mu.Lock()
		if f := s.injected("getUpdates", params); f != nil {
			return nil, f
		}
	}
	if s.poller != me {
		return nil, &Failure{Code: 409, Description: "Conflict: terminated by other getUpdates request"}
	}
	batch := []object{}
	for _, u := range s.queue[:min(limit, len(s.queue))] {
		batch = append(batch, object{"update_id": u.ID, u.kind: u.body})
	}
	return batch, nil
}

func (s *Server) answerCallbackQuery(params url.Values) *Failure {
	q := s.queries[params.Get("callback_query_id")]
	switch {
	case q == nil || q.answered || s.now().Sub(q.at) > answerDeadline:
		return badRequest("query is too old and response timeout expired or query ID is invalid")
	case units(params.Get("text")) > maxAnswerUnits:
		return badRequest("MESSAGE_TOO_LONG")
	}
	q.answered, q.answer = true, params.Get("text")
	return nil
}

// number reads what is missing or malformed as zero, like the real server.
func number(params url.Values, name string) int {
	n, _ := strconv.Atoi(params.Get(name))
	return n
}
