package redis_test

import (
	"fmt"
	"strings"
	"testing"

	"nod/internal/testkit/testredis"
	"nod/store/redis"
)

func TestCheckNamesWhatWouldLoseRecords(t *testing.T) {
	for _, c := range []struct{ config, note, fault string }{
		{config: "appendfsync always"},
		{config: "appendfsync everysec", note: "appendfsync is everysec"},
		{config: "appendfsync always\nmaxmemory-policy volatile-lru", note: "noeviction is safer"},
		{config: "appendfsync always\nmaxmemory-policy allkeys-lru", fault: "set it to noeviction"},
		{config: "appendonly no", fault: "set appendonly yes"},
		{config: "appendonly no\nrename-command CONFIG \"\"", fault: "set appendonly yes"},
		{config: `rename-command INFO ""`, note: "did not tell its eviction policy"},
	} {
		t.Run(c.config, func(t *testing.T) {
			s, err := redis.Open(t.Context(), redis.Options{URL: testredis.StartReal(t, strings.Split(c.config, "\n")...).URL()})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = s.Close() }()
			notes, err := s.Check(t.Context())
			if (err != nil) != (c.fault != "") || !strings.Contains(fmt.Sprint(err), c.fault) ||
				(notes != nil) != (c.note != "") || !strings.Contains(fmt.Sprint(notes), c.note) {
				t.Errorf("got the notes %q and the error %v", notes, err)
			}
		})
	}
}
