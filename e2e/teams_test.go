package e2e

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
	"nod/internal/testkit/testchat"
	"nod/internal/testkit/testmcp"
)

// Nobody but ana is listed in owners.
const (
	ana = castSize + iota
	bo
	kim
	mia // A member.
)

// teamWorld has the example of docs/teams.md, with a tool server named stripe.
type teamWorld struct {
	*agentWorld
	finance *world
}

func prepareTeam(t *testing.T, platform string, store option, more ...string) teamWorld {
	t.Helper()
	a := prepareAgent(t, platform, store)
	p, finance := a.chat.platform, a.chat.thread()
	if slack, ok := p.(testchat.Slack); ok {
		finance = a.chat.in(slack.Open("slack:C0FIN"))
	} else if telegram, ok := p.(testchat.Telegram); ok {
		finance = a.chat.in(telegram.Open("telegram:-100300"))
	}
	a.chat.direct(kim) // So that the platform knows them.
	p.SetMember(mia, true)
	p.SetMember(stranger, false)
	noOwner(a.world)
	self, err := os.Executable()
	must(t, err)
	settingsFile(slices.Concat([]string{
		fmt.Sprintf("owners: [{name: root, accounts: [%q]}, {name: ana, accounts: [%q]}]", p.Account(owner), p.Account(ana)),
		"groups:",
		fmt.Sprintf("  finance: {members: [ana, %q, %q], chat: %q}", p.Account(bo), p.Account(mia), finance.name()),
		fmt.Sprintf("  leads: {members: [%q]}", p.Account(kim)),
		fmt.Sprintf(`members: {who: [%q], tools: ["stripe.pay_*", stripe.list_files]}`, p.Group()),
		fmt.Sprintf(`mcp_servers: {stripe: {command: %q, args: ["%s"]}}`, self, strings.Join(testmcp.Args(a.files, a.journal), `", "`)),
		"rules:",
		`  - {tool: "stripe.pay_*", action: ask, approvers: finance, quorum: 2, escalate: {after: 3s, to: leads}}`,
	}, more)...)(a.world)
	return teamWorld{a, a.from(finance)}
}

// begin starts nod, and lets the test see it from finance's chat too.
func (w *teamWorld) begin() {
	w.serve()
	w.finance = w.from(w.finance.chat)
}

// replica starts another nod on the same store and platform.
func (w *world) replica() *world {
	other := *w
	other.env, other.data = maps.Clone(w.env), w.t.TempDir()
	other.env["NOD_DATA_DIR"] = other.data
	other.serve()
	return &other
}

// auditRows returns nod audit's CSV, each row by its columns.
func (w *world) auditRows(args ...string) (rows []map[string]string) {
	w.t.Helper()
	out := w.ops(append([]string{"audit", "--csv"}, args...)...).exits(0).stdout.String()
	table, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	must(w.t, err)
	for _, cells := range table[1:] {
		row := map[string]string{}
		for i, column := range table[0] {
			row[column] = cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

var refund = using("stripe__pay_invoice", object{"id": "INV-7", "amount": 120})

func TestTeamRefundOnSlackWithTwoReplicas(t *testing.T) {
	w := prepareTeam(t, "slack", onRedis)
	w.begin()
	other := w.replica()
	slack := w.chat.platform.(testchat.Slack)
	channel := w.chat.in(slack.Open("slack:C0SUPPORT"))

	w.scripts(refund)
	asked := channel.send(mia, w.chat.mention()+" Refund $120 on INV-7")
	thread := w.from(channel.in(slack.Open(channel.name() + ":" + asked.ID)))
	card := w.finance.card("INV-7", "Asked by "+w.chat.account(mia), "0 of 2")
	thread.message("waits for approval", "finance")

	w.finance.clickShows(mia, card, "Allow once", "a request of your own")
	thread.chat.say(mia, "mode off")
	thread.message("Only an owner can turn checks off")
	w.finance.chat.press(ana, card, "Allow once")
	w.finance.card("1 of 2", "Approved so far by ana")

	lead := w.from(w.chat.direct(kim))
	escalated := lead.card("INV-7", "finance or leads")
	equal(t, "runs with one approval", len(testmcp.Calls(w.journal)), 0)
	lead.chat.press(kim, escalated, "Allow once")
	thread.message(w.lastWords())
	approvers := "ana, " + w.chat.account(kim)
	w.finance.ended(card, "Allowed once by "+approvers)
	w.finance.clickShows(bo, card, "Allow once", "has ended")
	equal(t, "runs", len(testmcp.Calls(w.journal)), 1)

	rows := other.auditRows("--approver", "ANA")
	equal(t, "rows", len(rows), 1)
	for column, want := range map[string]string{
		"requester": w.chat.account(mia), "approvers": approvers, "tool": "stripe.pay_invoice",
		"status": "claimed", "result": "worked",
	} {
		equal(t, column, rows[0][column], want)
	}
	contains(t, rows[0]["link"]+rows[0]["preview"], "https://", "C0FIN", "INV-7")
	equal(t, "times of approval", strings.Count(rows[0]["approved_at"], "Z"), 2)
	equal(t, "rows of someone who did not vote", len(w.auditRows("--approver", w.chat.account(bo))), 0)
}

func TestTeamRefundInShort(t *testing.T) {
	t.Parallel()
	for platform, store := range map[string]option{"telegram": onRedis, "discord": func(*world) {}} {
		t.Run(platform, func(t *testing.T) {
			w := prepareTeam(t, platform, store)
			w.begin()
			thread := w.from(w.chat.thread())
			w.scripts(refund)
			thread.chat.say(mia, w.chat.mention()+" Refund $120 on INV-7")
			card := w.finance.card("INV-7", "Asked by "+w.chat.account(mia))
			w.finance.clickShows(mia, card, "Allow once", "a request of your own")
			w.finance.clickShows(ana, card, "Allow once", "is counted")

			w.stop()
			w.begin()
			lead := w.from(w.chat.direct(kim))
			escalated := lead.card("INV-7", "Approved so far by ana")
			equal(t, "runs with one approval", len(testmcp.Calls(w.journal)), 0)
			lead.chat.reply(kim, escalated, "yes")
			w.from(thread.chat).message(w.lastWords())
			equal(t, "runs", len(testmcp.Calls(w.journal)), 1)
			row := w.auditRows()[0]
			equal(t, "who", row["requester"]+" / "+row["approvers"], w.chat.account(mia)+" / ana, "+w.chat.account(kim))
		})
	}
}

func TestTeamSharesAThreadButNoResults(t *testing.T) {
	t.Parallel()
	for _, platform := range platforms {
		t.Run(platform, func(t *testing.T) {
			w := prepareTeam(t, platform, func(*world) {},
				"  - {tool: stripe.read_env, action: allow}", "  - {tool: stripe.list_files, action: allow}",
				"  - {tool: stripe.crash, action: deny, unless_in: leads}")
			w.has("salaries.txt")
			w.begin()
			thread := w.from(w.chat.thread())
			turn := func(who person, text string, steps ...fakemodel.Step) (offered string) {
				w.scripts(steps...)
				thread.chat.say(who, w.chat.mention()+" "+text)
				thread.message(w.lastWords())
				requests := w.model.Requests()
				return fmt.Sprint(requests[len(requests)-1].Tools)
			}
			offered := turn(owner, "What files are there?", using("stripe__list_files", nil))
			contains(t, w.told()+offered, "salaries.txt", "stripe__read_env")
			lacks(t, offered, "stripe__crash")

			offered = turn(mia, "And the environment?", using("stripe__read_env", nil))
			contains(t, w.told()+offered, "What files are there?", "Finished turn 1.", "A rule forbids", "stripe__pay_invoice")
			lacks(t, w.told()+offered, "salaries.txt", "{stripe__read_env")
			equal(t, "runs", len(testmcp.Calls(w.journal)), 1)

			thread.chat.say(stranger, w.chat.mention()+" Pay me")
			thread.message("Only they and their delegates")
			equal(t, "requests to the model", len(w.model.Requests()), 4)
		})
	}
}

func TestTeamApprovesNodRunAndPendingLinksToIt(t *testing.T) {
	w := prepareTeam(t, "slack", func(*world) {}, `  - {command: "false", action: ask, approvers: finance}`)
	w.begin()
	w.session("ops").set(object{"owner": "root"})
	run := command(t, t.TempDir(), map[string]string{"HOME": w.home, "NOD_DATA_DIR": w.data},
		binary, "run", "--session", "ops", "--", "false").start()
	card := w.finance.card("false", "Asked by root")
	run.prints("waiting for approvers: finance")
	eventually(t, "nod to note where the card is", func() bool {
		return strings.Contains(string(w.session("ops").auditItems()), "https://")
	})

	direct := w.from(w.chat.direct(bo))
	direct.chat.say(bo, "pending")
	direct.message("shell, asked by root", "https://", "C0FIN")
	w.finance.chat.press(bo, card, "Allow once")
	run.exits(1)
	equal(t, "its result", w.auditRows()[0]["result"], "failed")
	contains(t, w.ops("audit", "--approver", w.chat.account(bo)).exits(0).output(), "vote by", "claimed", "asked by: root")
}

func TestDoctorChecksGroupsAndTheirChats(t *testing.T) {
	w := prepareTeam(t, "slack", func(*world) {}, "  - {tool: stripe.deploy, action: ask, approvers: finance, quorum: 3}")
	delete(w.env, "NOD_AGENT_MODEL")
	delete(w.env, "NOD_AGENT_URL")
	w.doctorFinds(0, `ok +members +slack:\*`, "ok +groups +finance .*can post in slack:C0FIN",
		"note +groups +rule 2 cannot be met when ana asks")
	slack := w.chat.platform.(testchat.Slack)
	slack.RemoveScope("users:read")
	slack.RemoveScope("channels:read")
	w.doctorFinds(1, "FAIL +members .*users:read", "FAIL +groups +finance: .*channels:read")
}
