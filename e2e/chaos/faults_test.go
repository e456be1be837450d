package chaos

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"time"
)

const (
	takeoverLimit = 15 * time.Second
	// freezeFor outlasts the leases on a surface and on a delivery.
	freezeFor = 10 * time.Second

	// The share of replies that are lost all through the run, and during a fault of the network.
	usualLoss = 0.0005
	heavyLoss = 0.1
)

// fault breaks something, and returns once it has mended it.
type fault struct {
	name   string
	strike func(*world, *rand.Rand)
}

const lostFromRedis = "lost replies from Redis"

var faults = []fault{
	{"kill -9 of the lease holder", func(w *world, _ *rand.Rand) {
		r := w.holder()
		w.awaitTakeover(r, w.kill(r))
		r.start()
	}},
	{"kill -9 of another replica", func(w *world, dice *rand.Rand) {
		r := w.others(w.holder())[dice.IntN(replicaCount-1)]
		w.kill(r)
		time.Sleep(upTo(dice, time.Second))
		r.start()
	}},
	{"SIGSTOP of the lease holder", func(w *world, _ *rand.Rand) {
		r, stopped := w.holder(), time.Now()
		r.signal(syscall.SIGSTOP)
		w.awaitTakeover(r, stopped)
		time.Sleep(freezeFor - time.Since(stopped))
		w.halts = append(w.halts, stopped, time.Now())
		r.signal(syscall.SIGCONT)
		eventually(w.t, "the thawed replica to give up its lease", func() bool { return !r.holdsLease() })
	}},
	{"SIGTERM of the lease holder", func(w *world, _ *rand.Rand) {
		r := w.holder()
		if status := r.end(syscall.SIGTERM); status != 0 {
			w.t.Errorf("a replica exited with status %d on SIGTERM", status)
		}
		r.start()
	}},
	{lostFromRedis, func(w *world, _ *rand.Rand) { w.loseReplies(w.toRedis) }},
	{"lost replies from nod", func(w *world, _ *rand.Rand) { w.loseReplies(w.toNod) }},
	{"kill -9 of Redis", killRedis},
	{"failover of Redis", failRedisOver},
}

// schedule orders n faults so that each kind comes once before any comes again.
func schedule(dice *rand.Rand, n int) (list []fault) {
	for len(list) < n {
		for _, i := range dice.Perm(len(faults)) {
			if !*onCluster || faults[i].name != lostFromRedis { // No proxy stands before a Cluster.
				list = append(list, faults[i])
			}
		}
	}
	return list[:n]
}

func (w *world) kill(r *replica) (at time.Time) {
	at = time.Now()
	w.halts = append(w.halts, at)
	r.end(syscall.SIGKILL)
	return at
}

func (w *world) loseReplies(network *lossy) {
	network.setRate(heavyLoss)
	time.Sleep(2 * time.Second)
	network.setRate(usualLoss)
}

// holder returns the replica that receives from Telegram.
func (w *world) holder() *replica {
	i := -1
	eventually(w.t, "a replica to hold the lease", func() bool {
		i = slices.IndexFunc(w.replicas, (*replica).holdsLease)
		return i >= 0
	})
	return w.replicas[i]
}

func (w *world) others(r *replica) []*replica {
	return slices.DeleteFunc(slices.Clone(w.replicas), func(other *replica) bool { return other == r })
}

func (w *world) awaitTakeover(from *replica, since time.Time) {
	eventually(w.t, "another replica to take the lease", func() bool { return slices.ContainsFunc(w.others(from), (*replica).holdsLease) })
	took := time.Since(since)
	if w.takeovers = append(w.takeovers, took); took > takeoverLimit {
		w.t.Errorf("a lease was taken over after %s", took)
	}
}
