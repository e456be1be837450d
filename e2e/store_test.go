package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// githubToken has a real token's shape. It is built here so that no scanner finds one in the source.
var githubToken = "ghp" + "_" + "q7Zr2LmX9vKd4TbN8wHc" + "3YfJ6sGp1AeU5oRi"

// stored returns everything in the store, as it is kept.
func (w *world) stored() string {
	w.t.Helper()
	if w.redis == nil {
		return w.dataFile("nod.db")
	}
	return fmt.Sprint(w.redisKeys())
}

// redisKey has the field of its type set.
type redisKey struct {
	Hash   map[string]string `json:"hash,omitempty"`
	List   []string          `json:"list,omitempty"`
	Sorted []redis.Z         `json:"sorted,omitempty"`
}

func (w *world) redisClient() *redis.Client {
	db := redis.NewClient(&redis.Options{Addr: w.redis.Addr()})
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (w *world) redisKeys() map[string]redisKey {
	w.t.Helper()
	db, ctx := w.redisClient(), w.t.Context()
	names, err := db.Keys(ctx, "*").Result()
	must(w.t, err)
	all := map[string]redisKey{}
	for _, name := range names {
		var key redisKey
		switch kind := db.Type(ctx, name).Val(); kind {
		case "hash":
			key.Hash, err = db.HGetAll(ctx, name).Result()
		case "list":
			key.List, err = db.LRange(ctx, name, 0, -1).Result()
		case "zset":
			key.Sorted, err = db.ZRangeWithScores(ctx, name, 0, -1).Result()
		default:
			w.t.Fatalf("cannot read %s, a %s", name, kind)
		}
		must(w.t, err)
		all[name] = key
	}
	return all
}

func TestRedisHoldsAllTheState(t *testing.T) {
	w := start(t, onRedis)
	c := w.open("tidy", "Tidy up").deleteFile("report.txt")
	card := c.asks("path: report.txt")
	w.stop()
	contains(t, w.stored(), "report.txt")
	equal(t, "an embedded store exists", exists(t, filepath.Join(w.data, "nod.db")), false)

	w.data = t.TempDir()
	w.env["NOD_DATA_DIR"], w.env["HOME"] = w.data, t.TempDir()
	w.serve()
	w.chat.click(owner, card, "Allow once")
	c.runs("owner")
}

func TestNoSecretLeaks(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		const marker = "marmalade" // Travels with the secrets, to show that each place was searched.
		secrets := []string{githubToken, w.token, w.dataFile("host.token"), judgeKey, w.telegram().Token}
		all := marker + " " + strings.Join(secrets, " ") + ". The password is swordfish, as in frob -u bob -p hunter2"
		secrets = append(secrets, "swordfish", "hunter2")

		w.tell("Mind these: " + all)
		s := w.open("deploy", "Use "+all)
		s.set(object{"title": all})
		for _, kind := range []string{"agent", "other", "subagent_prompt"} {
			s.event(object{"type": kind, "text": all})
		}
		s.event(object{"type": "result", "tool": "vault.get", "args": object{"key": all}, "text": all})
		s.ownerSays("Go on with " + all)

		s.shell("deploy " + all).runsOnceAllowed("deploy " + marker)
		denied := s.call("http.post", object{"body": object{"keys": []string{all}}})
		w.chat.reply(owner, denied.asks("http.post"), "Never send "+all)
		contains(t, denied.isRefused("denied").Note, marker)
		s.call("files.tidy", nil).with("description", all).asks("files.tidy")
		w.tell("why")

		// Errors may quote what they were sent.
		w.judge.Raw(500, `{"error": {"message": "`+all+`"}}`)
		s.call("files.count", nil).isRefused("model_down")
		w.message("Paused")
		w.tell("status")

		places := map[string]string{"the audit log": s.auditLog().body}
		w.stop()
		places["the store"] = w.stored()
		for _, r := range w.judge.Requests() {
			places["the judge's requests"] += string(r.Body)
		}
		for _, r := range w.telegram().Requests("") {
			places["the chat"] += fmt.Sprintln(r.Params)
		}
		for place, text := range places {
			equal(t, "the marker is in "+place, strings.Contains(text, marker), true)
		}
		places["the log"] = w.nod.output()
		contains(t, places["the log"], "verdict from the judge")

		for place, text := range places {
			for _, secret := range secrets {
				if at := strings.Index(text, secret); at >= 0 {
					t.Errorf("%s holds a secret: %q", place, text[max(0, at-80):at+len(secret)])
				}
			}
		}
	})
}

func TestNoSecretInAPathIsStored(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Tidy up")
	inCwd := s.deleteFile("a.txt").with("cwd", workspace+"/cwd/"+githubToken)
	inLink := s.deleteFile("b.txt").with("links", object{"b.txt": workspace + "/link/" + githubToken})
	inCwd.runsOnceAllowed("path: a.txt", "/cwd/[masked")
	inLink.runsOnceAllowed("path: b.txt", "/link/[masked")
	folder := "/work/" + githubToken
	for _, options := range []object{
		{"workspace": folder}, {"folders": []string{folder}}, {"agent_folders": object{"plans": []string{folder}}},
	} {
		w.fails(w.request(http.MethodPut, "/v1/sessions/other", options), http.StatusBadRequest, "bad_request", "/work/[masked")
	}
	s.set(object{"folders": []string{"/work/Password manager2"}})
	w.stop()
	for _, folder := range []string{"/cwd/", "/link/"} {
		equal(t, "the store has "+folder, strings.Contains(w.stored(), folder), true)
		if strings.Contains(w.stored(), folder+githubToken) {
			t.Errorf("the store holds the token after %s", folder)
		}
	}
}

func TestNewDenyRuleSeesThroughAMaskedPath(t *testing.T) {
	w := start(t)
	s := w.open("tidy", "Tidy up")
	inCwd := s.deleteFile("a.txt").with("cwd", workspace+"/"+githubToken)
	inLink := s.deleteFile("b.txt").with("links", object{"b.txt": workspace + "/" + githubToken + "/b.txt"})
	w.chat.click(owner, inCwd.asks("path: a.txt"), "Allow once")
	w.chat.click(owner, inLink.asks("path: b.txt"), "Allow once")
	w.stop()
	settingsFile(`rules: [{tool: files.delete_file, args: {path: "ghp*/**"}, action: deny}]`)(w)
	w.serve()
	inCwd.isRefused("rule")
	inLink.isRefused("rule")
}
