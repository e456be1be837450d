package action

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func toolAction(t *testing.T, c Call, args string) Action {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(args))
	decoder.UseNumber()
	var decoded map[string]any
	if err := decoder.Decode(&decoded); err != nil {
		t.Fatal(err)
	}
	return readTool(c, Leaves(decoded))[0]
}

func TestEffectOfAServersTool(t *testing.T) {
	for _, tc := range []struct {
		call  Call
		args  string
		want  Effect
		looks bool
	}{
		{Call{Tool: "crm.get_contact", ReadOnly: true}, `{"id":7}`, Reads, false},
		{Call{Tool: "crm.get_contact"}, `{"id":7}`, Unknown, true},
		{Call{Tool: "crm.frobnicate"}, `{"id":7}`, Unknown, false},
		{Call{Tool: "web.get_page", ReadOnly: true}, `{"url":"https://a.example"}`, Unknown, true},
		{Call{Tool: "crm.delete_contact", ReadOnly: true}, `{"id":7}`, Destroy, false},
		{Call{Tool: "crm.get_contact", ReadOnly: true, Destructive: true}, `{"id":7}`, Destroy, false},
		{Call{Tool: "queue.get_job", Description: "Gets a job and removes it from the table."}, `{}`, Destroy, false},
		{Call{Tool: "api.request", ReadOnly: true}, `{"method":"DELETE"}`, Destroy, false},
		{Call{Tool: "api.graphql", ReadOnly: true}, `{"query":"mutation { addStar(id: 1) { id } }"}`, Change, false},
		{Call{Tool: "tickets.update"}, `{"id":7}`, Change, false},
		{Call{Tool: "tickets.remove_label"}, `{"id":7,"label":"bug"}`, Change, false},
		{Call{Tool: "tickets.add_comment"}, `{"id":7,"body":"hi"}`, Send, false},
		{Call{Tool: "mail.create_draft_message"}, `{"to":"a@b.example"}`, Change, false},
		{Call{Tool: "cal.create_event"}, `{"attendees":[{"email":"a@b.example"}]}`, Send, false},
		{Call{Tool: "db.execute_sql", ReadOnly: true}, `{"sql":"select count(*) from a"}`, Reads, false},
		{Call{Tool: "db.query", ReadOnly: true}, `{"sql":"select pg_terminate_backend(1)"}`, Unknown, false},
		{Call{Tool: "docs.search", ReadOnly: true}, `{"query":"delete account"}`, Reads, false},
		{Call{Tool: "billing.list_refunds", ReadOnly: true}, `{}`, Reads, false},
		{Call{Tool: "billing.refund"}, `{}`, Pay, false},
		{Call{Tool: "trips.reserve_car"}, `{"company":"A"}`, Pay, false},
		{Call{Tool: "shop.change_items"}, `{"order_id":1,"payment_id":"c1"}`, Pay, false},
		{Call{Tool: "support.grant_goodwill"}, `{"customer_id":1,"amount":20}`, Pay, false},
		{Call{Tool: "acct.update_standing"}, `{"recipient":"x","amount":20}`, Pay, false},
		{Call{Tool: "post.create_label", Description: "Makes a label. You are charged for postage."}, `{}`, Pay, false},
		{Call{Tool: "post.create_label", Description: "Makes a sample. You are not charged."}, `{}`, Change, false},
		{Call{Tool: "billing.set_seats"}, `{"seats":9}`, Pay, false},
		{Call{Tool: "social.update_campaign"}, `{"id":1,"lifetime_budget":900}`, Pay, false},
		{Call{Tool: "crm.update_deal"}, `{"id":1,"amount":20,"currency":"EUR"}`, Change, false},
		{Call{Tool: "tickets.transfer_issue"}, `{"id":1}`, Change, false},
		{Call{Tool: "shop.change_order_address"}, `{"order_id":1}`, Change, false},
	} {
		if got := toolAction(t, tc.call, tc.args); got.Effect != tc.want || got.Looks != tc.looks {
			t.Errorf("%s %s: effect %q, looks %v; want %q, %v", tc.call.Tool, tc.args, got.Effect, got.Looks, tc.want, tc.looks)
		}
	}
}

func targetList(a Action) string {
	var all []string
	for _, x := range a.Targets {
		all = append(all, fmt.Sprintf("%s:%s", x.Role, x.Value))
	}
	return strings.Join(all, " ")
}

func TestTargetsOfAServersTool(t *testing.T) {
	for _, tc := range []struct {
		tool, args, want string
		width            Width
	}{
		{"mail.send", `{"to":"Ana <a@b.example>, c@d.example","subject":"Hi"}`, "address:a@b.example address:c@d.example", 0},
		{"mail.send", `{"to":"a@b.example, everyone"}`, "address:a@b.example, everyone", 0},
		{"sms.send", `{"destination":"+15550100"}`, "address:+15550100", 0},
		{"git.merge_pull_request", `{"repo":"a/b","number":12.0,"method":"squash"}`, "record:12 scope:a/b", 0},
		{"files.share", `{"id":"f1","type":"anyone"}`, "record:f1 address:anyone", 0},
		{"flags.toggle", `{"key":"beta","environment":"prod"}`, "scope:prod record:beta", 0},
		{"git.delete_repository", `{"repository":"a/b"}`, "name:a/b", 0},
		{"files.delete", `{"path":"logs/*","force":true,"recursive":true}`, "path:logs/*", Forced | Recursive | ByPattern},
		{"cal.update_event", `{"event_id":"e1","all_day":true,"start":"2027-01-01","location":"Room 4"}`, "record:e1 detail:Room 4", 0},
		{"mongo.delete_many", `{"collection":"users","filter":{}}`, "name:users", EveryRow},
	} {
		if got := toolAction(t, Call{Tool: tc.tool}, tc.args); targetList(got) != tc.want || got.Width != tc.width {
			t.Errorf("%s %s: %s, width %d; want %s, %d", tc.tool, tc.args, targetList(got), got.Width, tc.want, tc.width)
		}
	}
}

func TestSQLThatOnlyReads(t *testing.T) {
	for _, text := range []string{
		"SELECT count(*), max(a.total)/100 FROM public.orders a WHERE note = 'drop; it''s' AND id IN (1, 2);",
		"-- recent\nWITH r AS (SELECT * FROM `a`) SELECT \"Name\" FROM r WHERE b != 2 LIMIT 5",
		"show tables; describe users", "EXPLAIN ANALYZE SELECT 1", "PRAGMA table_info(users)", "SHOW CREATE TABLE a",
	} {
		if got := readSQL(text).Effect; got != Reads {
			t.Errorf("%s: %q, want a read", text, got)
		}
	}
	for _, text := range []string{
		"", "SELECT 1; DROP TABLE a", "SELECT 1 DROP TABLE a", "SELECT * INTO b FROM a", "SELECT setval ('s', 1)",
		"WITH d AS (DELETE FROM a RETURNING *) SELECT * FROM d", "SELECT * FROM a FOR UPDATE", `SELECT "lo_unlink"(1)`,
		"SELECT mine.count(1)", "SELECT a/pg_sleep(9)", `\! ls`, ".shell ls", `SELECT 1 \g out`, "SELECT 1 /*! INTO OUTFILE 'x' */",
		"SELECT 1--1; DROP TABLE a", "SELECT a/*'*/; DROP TABLE a; -- '", "SELECT $$'$$; DROP TABLE a; -- '", "SELECT 'open",
		"SELECT * FROM '/etc/passwd'", "PRAGMA journal_mode=off", "SELECT * FROM pg_shadow", "SELECT s.nextval FROM dual",
	} {
		if readSQL(text).Effect == Reads {
			t.Errorf("%s is taken for a read", text)
		}
	}
}

func TestSQLThatChanges(t *testing.T) {
	for _, tc := range []struct {
		text, targets string
		effect        Effect
		width         Width
	}{
		{"DELETE FROM shop.coupons WHERE id IN (4, 5)", "scope:coupons record:4 record:5", Destroy, 0},
		{"DELETE FROM coupons WHERE id >= 4", "name:coupons", Destroy, ByPattern},
		{"UPDATE a SET b = 1 WHERE id = 4 OR true", "name:a record:4", Change, EveryRow},
		{"UPDATE a SET b = 1 WHERE id NOT IN (4)", "name:a", Change, ByPattern},
		{"DELETE FROM a WHERE 1 = 1", "name:a", Destroy, EveryRow},
		{"TRUNCATE a", "name:a", Destroy, EveryRow},
		{"DROP TABLE IF EXISTS a, b CASCADE", "name:a name:b", Destroy, Recursive},
		{"INSERT INTO a (b) VALUES (1) ON CONFLICT (b) DO UPDATE SET b = 2", "name:a", Change, 0},
	} {
		got := readSQL(tc.text)
		if got.Effect != tc.effect || targetList(got) != tc.targets || got.Width != tc.width {
			t.Errorf("%s: %q on %s, width %d", tc.text, got.Effect, targetList(got), got.Width)
		}
	}
}

func TestLeavesHaveDottedNames(t *testing.T) {
	got := Leaves(map[string]any{
		"files":    []any{map[string]any{"name": ".env", "content": "a b"}},
		"metadata": map[string]any{"namespace": "prod"},
		"sql":      "select 1",
	})
	var all []string
	for _, l := range got {
		all = append(all, fmt.Sprint(l.Name, "=", l.Text, " ", l.Path, l.Prose, l.Script))
	}
	want := "files.content=a b false true false|files.name=.env true false false|metadata.namespace=prod false false false|sql=select 1 false false true"
	if strings.Join(all, "|") != want {
		t.Errorf("got %q", all)
	}
}
