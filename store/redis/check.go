package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

var errVolatile = errors.New(
	"appendonly is off, so a restart of Redis would lose decisions and forget which calls have run: " +
		"set appendonly yes and appendfsync always or, if this Redis persists in another way, redis.allow_volatile: true")

var errEvicts = errors.New("so Redis may forget which calls have run: set it to noeviction")

// CheckDurable fails if a master reports that it may evict records, or that it has no append-only file unless
// that is allowed. From then on, so does each load from a Redis that has restarted or failed over into that.
func (s *Store) CheckDurable(ctx context.Context) error {
	s.mustBeDurable.Store(true)
	masters, err := s.mastersSettings(ctx)
	for _, settings := range masters {
		policy := settings["maxmemory_policy"]
		switch {
		case settings["aof_enabled"] == "0" && !s.allowVolatile:
			return fmt.Errorf("%s: %w", s.conn.name, errVolatile)
		case strings.HasPrefix(policy, "allkeys-") && settings["maxmemory"] != "0":
			return fmt.Errorf("%s: maxmemory-policy is %s, %w", s.conn.name, policy, errEvicts)
		}
	}
	return err
}

// checkLife is CheckDurable, once for each life.
func (s *Store) checkLife(ctx context.Context, life string) error {
	if _, checked := s.durableLives.Load(life); checked || !s.mustBeDurable.Load() {
		return nil
	}
	err := s.CheckDurable(ctx)
	_, isCluster := s.conn.client.(*goredis.ClusterClient)
	// On a Cluster, one master that is down must not stop the others. It is checked when it answers, in a new life.
	isOthersFault := isCluster && ctx.Err() == nil && !errors.Is(err, errVolatile) && !errors.Is(err, errEvicts)
	if err != nil && !isOthersFault {
		return err
	}
	s.durableLives.Store(life, true)
	return nil
}

// Check reports whether every master keeps what it has acknowledged. Its error names each setting that
// would lose records, and what to do. Notes are smaller risks, and what Redis would not tell.
func (s *Store) Check(ctx context.Context) (notes []string, err error) {
	masters, err := s.mastersSettings(ctx)
	var faults []string
	for _, settings := range masters {
		found, risks := s.judgeSettings(settings)
		faults, notes = append(faults, found...), append(notes, risks...)
	}
	for _, fault := range slices.Compact(slices.Sorted(slices.Values(faults))) {
		err = errors.Join(err, errors.New(fault))
	}
	return slices.Compact(slices.Sorted(slices.Values(notes))), err
}

func (s *Store) mastersSettings(ctx context.Context) (masters []map[string]string, err error) {
	var mu sync.Mutex
	ask := func(ctx context.Context, master *goredis.Client) error {
		settings := settingsOf(ctx, master)
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, settings)
		return master.Ping(ctx).Err()
	}
	err = s.do(ctx, "read its settings", func(ctx context.Context) error {
		if cluster, ok := s.conn.client.(*goredis.ClusterClient); ok {
			return cluster.ForEachMaster(ctx, ask)
		}
		return ask(ctx, s.conn.client.(*goredis.Client))
	})
	return masters, err
}

// settingsOf returns what a server is willing to tell. Hosted ones often forbid CONFIG, but not INFO.
func settingsOf(ctx context.Context, server goredis.Cmdable) map[string]string {
	settings := map[string]string{"appendfsync": server.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]}
	for line := range strings.Lines(server.Info(ctx).Val()) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		settings[name] = value
	}
	return settings
}

func (s *Store) judgeSettings(settings map[string]string) (faults, notes []string) {
	switch policy := settings["maxmemory_policy"]; {
	case policy == "":
		notes = append(notes, "Redis did not tell its eviction policy: make sure that maxmemory-policy is noeviction")
	case strings.HasPrefix(policy, "volatile-"):
		notes = append(notes,
			fmt.Sprintf("maxmemory-policy is %s, which evicts only keys that expire: noeviction is safer", policy))
	case policy != "noeviction":
		faults = append(faults, fmt.Sprintf("maxmemory-policy is %s, %v", policy, errEvicts))
	}
	switch log, fsync := settings["aof_enabled"], settings["appendfsync"]; {
	case log == "":
		notes = append(notes, "Redis did not tell how it persists: make sure that appendonly is yes")
	case log != "1" && s.allowVolatile:
		notes = append(notes,
			"appendonly is off, which redis.allow_volatile accepts: a restart or failover loses what Redis has not saved")
	case log != "1":
		faults = append(faults, errVolatile.Error())
	case settings["aof_last_write_status"] == "err":
		faults = append(faults, "Redis could not write its append-only file: check its disk and its log")
	case fsync == "":
		notes = append(notes,
			"Redis did not tell its appendfsync: with anything but always, a crash can lose the last commits")
	case fsync != "always":
		notes = append(notes,
			fmt.Sprintf("appendfsync is %s, so a crash can lose the last commits: always loses none", fsync))
	}
	return faults, notes
}
