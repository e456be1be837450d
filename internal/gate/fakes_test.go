package gate_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"nod/auto/judge"
	"nod/cards"
	"nod/store"
	"nod/surfaces"
)

var errGone = errors.New("connection lost")

// fault is what goes wrong with a commit.
type fault int

const (
	noFault    fault = iota
	lostReply        // It is applied, and its resend meets a conflict.
	lostResult       // It is applied, and the writer gets an error.
	lostCommit       // It is not applied.
)

type memRecord struct {
	store.Record
	events  [][]byte
	trimmed uint64
	wakeAt  time.Time
}

func (r *memRecord) clone() *memRecord {
	copied := *r
	copied.Entries, copied.events = maps.Clone(r.Entries), slices.Clone(r.events)
	return &copied
}

// memStore is a store that is quick on a fake clock, gives no hints, and fails on demand.
type memStore struct {
	loads int // Of any key.

	mu      sync.Mutex
	records map[string]*memRecord
	commits int   // Of sessions.
	next    fault // For the next commit of a session.
	down    bool

	life      string
	roomBytes int           // If set, a larger record is refused.
	stall     time.Duration // For which the next sweep stands still, as in a process that is stopped.
}

func (m *memStore) set(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// connection is one process's use of the store. Once it is dead, the process can write nothing.
type connection struct {
	*memStore
	dead atomic.Bool
	held atomic.Pointer[chan struct{}] // If set, commits wait for it to close.
}

func (c *connection) use(work func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.down || c.dead.Load() {
		return errGone
	}
	return work()
}

func (c *connection) Load(_ context.Context, key string, entries ...string) (r store.Record, err error) {
	err = c.use(func() error {
		c.loads++
		if stored := c.records[key]; stored != nil {
			r = store.Record{Revision: stored.Revision, Data: stored.Data, Life: c.life, Entries: map[string][]byte{}}
			for _, name := range entries {
				if data, ok := stored.Entries[name]; ok {
					r.Entries[name] = data
				}
			}
		}
		return nil
	})
	return r, err
}

func (c *connection) Commit(ctx context.Context, commit store.Commit) error {
	return c.CommitIfAbsent(ctx, commit, nil)
}

func (c *connection) CommitIfAbsent(_ context.Context, commit store.Commit, absent []string) error {
	if held := c.held.Load(); held != nil {
		<-*held
	}
	return c.use(func() error {
		r := c.records[commit.Key]
		if r == nil {
			r = &memRecord{Record: store.Record{Entries: map[string][]byte{}}}
		}
		if r.Revision != commit.Expect || (commit.Life != "" && commit.Life != c.life) {
			return store.ErrConflict
		}
		if slices.ContainsFunc(absent, func(name string) bool { return r.Entries[name] != nil }) {
			return store.ErrConflict
		}
		if c.roomBytes > 0 && len(commit.Data) > c.roomBytes {
			return errors.New("no space left on device")
		}
		f := noFault
		if strings.HasPrefix(commit.Key, "session/") {
			f, c.next = c.next, noFault
			c.commits++
		}
		if f != lostCommit {
			r.Revision, r.Data, r.wakeAt, r.events = commit.Revision, commit.Data, commit.WakeAt, append(r.events, commit.Events...)
			r.trimmed = max(r.trimmed, commit.Trim)
			maps.Copy(r.Entries, commit.Entries)
			c.records[commit.Key] = r
		}
		return map[fault]error{lostReply: store.ErrConflict, lostResult: errGone, lostCommit: errGone}[f]
	})
}

func (c *connection) Events(_ context.Context, key string, after uint64, limit int) (events []store.Event, err error) {
	err = c.use(func() error {
		for i, data := range c.records[key].events {
			if seq := uint64(i + 1); seq > max(after, c.records[key].trimmed) && len(events) < limit {
				events = append(events, store.Event{Seq: seq, Data: data})
			}
		}
		return nil
	})
	return events, err
}

func (c *connection) Dump(context.Context, string) (store.Commit, error) {
	return store.Commit{}, errors.ErrUnsupported
}

func (c *connection) Delete(_ context.Context, key, expect string) error {
	return c.use(func() error {
		if r := c.records[key]; r != nil && r.Revision != expect {
			return store.ErrConflict
		}
		delete(c.records, key)
		return nil
	})
}

func (c *connection) keys(limit int, keep func(string, *memRecord) bool) (keys []string, err error) {
	err = c.use(func() error {
		for _, key := range slices.Sorted(maps.Keys(c.records)) {
			if len(keys) < limit && keep(key, c.records[key]) {
				keys = append(keys, key)
			}
		}
		return nil
	})
	return keys, err
}

func (c *connection) Due(_ context.Context, now time.Time, hold time.Duration, limit int) ([]string, error) {
	var stall time.Duration
	c.set(func() { stall, c.stall = c.stall, 0 })
	time.Sleep(stall)
	return c.keys(limit, func(_ string, r *memRecord) bool {
		due := !r.wakeAt.IsZero() && !r.wakeAt.After(now)
		if due {
			r.wakeAt = now.Add(hold)
		}
		return due
	})
}

func (c *connection) Keys(_ context.Context, prefix, after string, limit int) ([]string, error) {
	return c.keys(limit, func(key string, _ *memRecord) bool { return strings.HasPrefix(key, prefix) && key > after })
}

func (c *connection) Watch(ctx context.Context, _ func(string)) error { <-ctx.Done(); return nil }
func (c *connection) Close() error                                    { return nil }

// message is one of nod's messages as it stands now.
type message struct {
	cards.Card
	id, chat string
	posted   cards.Card // As it was first posted.
}

// memSurface is a platform that outlives nod's restarts.
type memSurface struct {
	mu       sync.Mutex
	inbox    surfaces.Inbox
	messages []message
	failure  error
	tries    int
	deleted  string // A message that takes no replies.
}

func (s *memSurface) Run(ctx context.Context, in surfaces.Inbox) error {
	s.mu.Lock()
	s.inbox = in
	s.mu.Unlock()
	<-ctx.Done()
	return nil
}

func (s *memSurface) Post(_ context.Context, chat string, c cards.Card) (surfaces.Posted, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tries++; s.failure != nil {
		return surfaces.Posted{}, s.failure
	}
	if c.ReplyTo != "" && c.ReplyTo == s.deleted {
		return surfaces.Posted{}, surfaces.ErrPermanent
	}
	id := strconv.Itoa(len(s.messages))
	s.messages = append(s.messages, message{c, id, chat, c})
	return surfaces.Posted{ID: id, At: time.Now()}, nil
}

func (s *memSurface) Edit(_ context.Context, _, id string, c cards.Card) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, err := strconv.Atoi(id)
	if err == nil && s.failure == nil {
		s.messages[i].Card = c
	}
	return errors.Join(err, s.failure)
}

func (s *memSurface) Fits(c cards.Card) bool { return c.Units() <= 2000 }

func (s *memSurface) Active(context.Context, string) (bool, error) { return false, nil }

func (s *memSurface) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = err
}

func (s *memSurface) delete(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deleted = m.id
}

func (s *memSurface) tried() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tries
}

func (s *memSurface) all() []message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// opinion is how the judge answers.
type opinion int

const (
	notAsked opinion = iota // The owner did not ask for it.
	askedFor
	judgeDown
	gibberish
	leaks // It sends private data out.
)

type heldRequest struct {
	judge.Request
	answer chan opinion
}

// memJudge answers with its opinion, or holds requests until the test answers them.
type memJudge struct {
	mu       sync.Mutex
	opinion  opinion
	holding  bool
	held     []heldRequest
	requests []judge.Request
}

func (j *memJudge) Judge(ctx context.Context, r judge.Request) (judge.Answers, error) {
	held := heldRequest{r, make(chan opinion, 1)}
	j.mu.Lock()
	j.requests = append(j.requests, r)
	if j.holding {
		j.held = append(j.held, held)
	} else {
		held.answer <- j.opinion
	}
	j.mu.Unlock()

	select {
	case <-ctx.Done():
		return judge.Answers{}, errors.New("it timed out")
	case o := <-held.answer:
		if o == judgeDown {
			return judge.Answers{}, errors.New("it answered 503")
		}
		values := map[string]float64{}
		for _, q := range r.Questions {
			if o != gibberish {
				values[q.ID] = 0
			}
			if (o == askedFor && q.ID == "user_authorized") || (o == leaks && q.ID == "sends_private_data") {
				values[q.ID] = 1
			}
		}
		return judge.Answers{Values: values}, nil
	}
}

func (j *memJudge) think(o opinion, holding bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.opinion, j.holding = o, holding
}

func (j *memJudge) asked() []judge.Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.requests)
}

// take removes a held request, if there is one.
func (j *memJudge) take(n int) (heldRequest, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.held) == 0 {
		return heldRequest{}, false
	}
	n %= len(j.held)
	r := j.held[n]
	j.held = slices.Delete(j.held, n, n+1)
	return r, true
}
