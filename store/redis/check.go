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

// Check reports whether every master keeps what it has acknowledged. Its error names each setting that
// would lose records, and what to do. Notes are smaller risks, and what Redis would not tell.
func (s *Store) Check(ctx context.Context) (notes []string, err error) {
	var mu sync.Mutex
	var faults []string
	one := func(ctx context.Context, master goredis.Cmdable) error {
		found, risks := judgeSettings(settingsOf(ctx, master))
		mu.Lock()
		defer mu.Unlock()
		faults, notes = append(faults, found...), append(notes, risks...)
		return master.Ping(ctx).Err()
	}
	errs := []error{s.do(ctx, "read its settings", func(ctx context.Context) error {
		if cluster, ok := s.conn.client.(*goredis.ClusterClient); ok {
			return cluster.ForEachMaster(ctx, func(ctx context.Context, master *goredis.Client) error { return one(ctx, master) })
		}
		return one(ctx, s.conn.client)
	})}
	for _, fault := range slices.Compact(slices.Sorted(slices.Values(faults))) {
		errs = append(errs, errors.New(fault))
	}
	return slices.Compact(slices.Sorted(slices.Values(notes))), errors.Join(errs...)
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

func judgeSettings(settings map[string]string) (faults, notes []string) {
	switch policy := settings["maxmemory_policy"]; {
	case policy == "":
		notes = append(notes, "Redis did not tell its eviction policy: make sure that maxmemory-policy is noeviction")
	case strings.HasPrefix(policy, "volatile-"):
		notes = append(notes, fmt.Sprintf("maxmemory-policy is %s, which evicts only keys that expire: noeviction is safer", policy))
	case policy != "noeviction":
		faults = append(faults, fmt.Sprintf("maxmemory-policy is %s, so Redis may forget which calls have run: set it to noeviction", policy))
	}
	switch log, fsync := settings["aof_enabled"], settings["appendfsync"]; {
	case log == "":
		notes = append(notes, "Redis did not tell how it persists: make sure that appendonly is yes")
	case log != "1":
		faults = append(faults, "appendonly is off, so after a restart of Redis an approval could be used again: set appendonly yes and appendfsync always")
	case settings["aof_last_write_status"] == "err":
		faults = append(faults, "Redis could not write its append-only file: check its disk and its log")
	case fsync == "":
		notes = append(notes, "Redis did not tell its appendfsync: with anything but always, a crash can lose the last commits")
	case fsync != "always":
		notes = append(notes, fmt.Sprintf("appendfsync is %s, so a crash can lose the last commits: always loses none", fsync))
	}
	return faults, notes
}
