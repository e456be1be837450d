package backup

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"testing"

	"nod/internal/records"
	"nod/store"
	"nod/store/bolt"
)

// fullStore takes no commit but the mark of a restore.
type fullStore struct{ store.Store }

func (s fullStore) Commit(ctx context.Context, c store.Commit) error {
	if c.Key != records.RestoringKey {
		return errors.New("no space left on device")
	}
	return s.Store.Commit(ctx, c)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnInterruptedRestoreBringsBackNoRevokedGrant(t *testing.T) {
	const key = "standing/shop"
	granted := []byte(`{"format":1,"value":{"grants":[{"key":"deploy"}]}}`)
	revoked := []byte(`{"format":1,"value":{"grants":[],"ends":1}}`)
	s, err := bolt.Open(filepath.Join(t.TempDir(), "nod.db"))
	must(t, err)
	defer func() { must(t, s.Close()) }()
	must(t, s.Commit(t.Context(), store.Commit{Key: key, Revision: "1", Data: granted}))
	var backup bytes.Buffer
	_, err = Write(t.Context(), s, &backup)
	must(t, err)
	must(t, s.Commit(t.Context(), store.Commit{Key: key, Expect: "1", Revision: "2", Data: revoked}))

	if _, err := Restore(t.Context(), bytes.NewReader(backup.Bytes()), fullStore{s}, true); err == nil {
		t.Fatal("a restore to a full store succeeded")
	}
	_, err = Restore(t.Context(), bytes.NewReader(backup.Bytes()), s, true)
	must(t, err)
	restored, err := s.Load(t.Context(), key)
	must(t, err)
	if bytes.Contains(restored.Data, []byte("deploy")) {
		t.Errorf("the grant is back: %s", restored.Data)
	}
}

func TestRevokeAllOutlastsAForcedRestore(t *testing.T) {
	s, err := bolt.Open(filepath.Join(t.TempDir(), "nod.db"))
	must(t, err)
	defer func() { must(t, s.Close()) }()
	must(t, s.Commit(t.Context(), store.Commit{Key: "workspaces/a", Revision: "1", Data: []byte(`{"format":1,"value":{}}`)}))
	var backup bytes.Buffer
	_, err = Write(t.Context(), s, &backup)
	must(t, err)
	revoked := []byte(`{"format":1,"value":{"revoked":true}}`)
	for key, revision := range map[string]string{"workspaces/a": "1", "workspaces/b": ""} {
		must(t, s.Commit(t.Context(), store.Commit{Key: key, Expect: revision, Revision: "2", Data: revoked}))
	}

	_, err = Restore(t.Context(), bytes.NewReader(backup.Bytes()), s, true)
	must(t, err)
	for _, key := range []string{"workspaces/a", "workspaces/b"} {
		if restored, _ := s.Load(t.Context(), key); !bytes.Contains(restored.Data, []byte(`"revoked":true`)) {
			t.Errorf("%s is %s", key, restored.Data)
		}
	}
}
