package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"nod/internal/testkit/testredis"
)

// usage is what a Redis has done so far.
type usage struct {
	sent     float64 // Commands from clients.
	commands float64 // With those that scripts run.
	commits  float64
	cpu      time.Duration
}

var commandCount = regexp.MustCompile(`cmdstat_(\S+):calls=(\d+)`)

func (s server) usage(b *testing.B) (u usage) {
	info, err := s.redis.Info(b.Context(), "commandstats").Result()
	must(b, err)
	for _, match := range commandCount.FindAllStringSubmatch(info, -1) {
		calls, _ := strconv.ParseFloat(match[2], 64)
		u.commands += calls
		switch match[1] {
		case "hset":
			u.commits = calls
		case "eval", "evalsha", "ping", "zrange":
			u.sent += calls
		}
	}
	info, err = s.redis.Info(b.Context(), "cpu").Result()
	must(b, err)
	for _, match := range regexp.MustCompile(`used_cpu_(?:sys|user):([\d.]+)`).FindAllStringSubmatch(info, -1) {
		used, _ := time.ParseDuration(match[1] + "s")
		u.cpu += used
	}
	return u
}

// cpu is the time for which the process has run.
func (s server) cpu(b *testing.B) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.pid))
	if len(threads) == 0 {
		b.Skip("this needs Linux")
	}
	for _, thread := range threads {
		var ran time.Duration
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &ran) // A thread that has just ended counts for nothing.
		total += ran
	}
	return total
}

func BenchmarkIdle(b *testing.B) {
	const length = time.Minute
	nod := startGate(b)
	reads(b, nod.open(b, 1, ownerName), 10)
	time.Sleep(time.Second)
	before := nod.usage(b)
	time.Sleep(length)
	state("Redis commands a second while idle", (nod.usage(b).commands-before.commands)/length.Seconds(), target{atMost: 5})
}

// BenchmarkCommits has each owner answer ten cards, each after the one before has been edited.
func BenchmarkCommits(b *testing.B) {
	const cardsEach = 10
	nod := startGate(b)
	sessions := nod.open(b, owners, ownerName)
	before := nod.usage(b)
	for range cardsEach {
		rate(b, sessions, allowedAtOnce, time.Millisecond)
		time.Sleep(200 * time.Millisecond)
	}
	state("Commits for one card, from call to edit", (nod.usage(b).commits-before.commits)/owners/cardsEach, target{atMost: 6})
}

// BenchmarkCrowd has calls come together in one session, wait five seconds, and be allowed card by card.
func BenchmarkCrowd(b *testing.B) {
	nod := startGate(b)
	spent := map[int][]float64{}
	for range 3 {
		for _, calls := range []int{10, 100} {
			crowded := converse(b, nod.open(b, 1, ownerName))[0]
			time.Sleep(time.Second)
			before := nod.cpu(b)
			var waiters errgroup.Group
			for range calls {
				waiters.Go(func() error { _, err := crowded.run(asking); return err })
			}
			time.Sleep(5 * time.Second)
			for clicks := nod.cards(b); len(clicks) > 0; clicks = nod.cards(b) {
				for _, click := range clicks {
					_, err := nod.send(http.MethodPost, "/click", click)
					must(b, err)
				}
			}
			must(b, waiters.Wait())
			time.Sleep(200 * time.Millisecond)
			spent[calls] = append(spent[calls], (nod.cpu(b)-before).Seconds()*1000)
		}
	}
	report("CPU for 100 waiting calls in one session, against 10", median(spent[100]), median(spent[10]), "ms",
		target{atMost: 15})
}

func BenchmarkLargeCalls(b *testing.B) {
	nod := startGate(b)
	const item = `{"sku":"a1","n":1},`
	args := `{"items":[` + strings.Repeat(item, 4_000_000/len(item)) + `{}]}`
	var group errgroup.Group
	for _, s := range nod.open(b, 16, ownerName) {
		group.Go(func() error {
			for body := callBody(serial.Add(1), asks, args); ; {
				if _, err := s.post(body, "5s", "pending"); err == nil || !strings.Contains(err.Error(), "status 429") {
					return err
				}
			}
		})
	}
	must(b, group.Wait())
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", nod.pid))
	must(b, err)
	peakKB, err := strconv.ParseFloat(string(highWaterMark.FindSubmatch(status)[1]), 64)
	must(b, err)
	state("Memory with 16 calls of 4 MB at once, in MB", peakKB/1000, target{atMost: 400})
}

// BenchmarkReplicas counts what a read costs a Redis that syncs its file at each commit.
func BenchmarkReplicas(b *testing.B) {
	const calls = 20_000
	for _, count := range []int{1, 2, 3} {
		redis := testredis.StartReal(b, "appendfsync always")
		var replicas []server
		for range count {
			replicas = append(replicas, startOn(b, redis, os.Args[0], roleVariable+"=gate"))
		}
		sessions := converse(b, replicas[0].open(b, 64, ownerName))
		for _, sticky := range slices.Compact([]bool{true, count == 1}) {
			before := replicas[0].usage(b)
			var group errgroup.Group
			for i, s := range sessions {
				group.Go(func() (err error) {
					for n := 0; n < calls/len(sessions) && err == nil; n++ {
						if s.server = replicas[(i+n)%count]; sticky {
							s.server = replicas[i%count]
						}
						_, err = s.run(aRead)
					}
					return err
				})
			}
			must(b, group.Wait())
			after, made := replicas[0].usage(b), float64(calls/len(sessions)*len(sessions))
			fmt.Printf("%d replicas, sessions stay on one: %-5v  a call sends %.2f commands, runs %.1f, and takes Redis %.0f µs\n",
				count, sticky, (after.sent-before.sent)/made, (after.commands-before.commands)/made,
				(after.cpu-before.cpu).Seconds()*1e6/made)
		}
	}
}

// cards returns what would allow each card that was posted since it was last called.
func (s server) cards(b *testing.B) (clicks []json.RawMessage) {
	answer, err := s.send(http.MethodPost, "/cards", nil)
	must(b, err)
	must(b, json.Unmarshal(answer, &clicks))
	return clicks
}
