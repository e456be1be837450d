package config

import (
	"strings"
	"testing"
	"time"

	"nod/auto"
	"nod/internal/team"
)

const teamOwners = `owners:
  - {name: ana, accounts: ["slack:U0ANA"], delegates: [kim]}
  - {name: kim, accounts: ["slack:U0KIM", "discord:7"]}
`

func TestTheTeamsExample(t *testing.T) {
	s := newScene(t)
	s.write("nod.yaml", teamOwners+`groups:
  finance: {members: [ana, "Slack:U0BO"], chat: "slack:C0FIN"}
  leads: {members: [kim]}
rules:
  - {tool: "stripe.*", action: ask, approvers: finance, quorum: 2, escalate: {after: 15m, to: leads}}
  - {tool: "db.*", action: deny, unless_in: leads}
  - {tool: deploy, action: ask, approvers: leads, self_approve: true}
members: {who: ["slack:*"], tools: ["tickets.*", "stripe.*"]}
`)
	cfg := s.load()
	equal(t, cfg.Team, team.Settings{
		Groups: map[string]team.Group{
			"finance": {Members: []string{"ana", "slack:U0BO"}, Chat: "slack:C0FIN"}, "leads": {Members: []string{"kim"}},
		},
		Members: team.Members{Who: []string{"slack:*"}, Tools: []string{"tickets.*", "stripe.*"}},
	})
	equal(t, cfg.Rules[0].Approval,
		auto.Approval{Approvers: "finance", Quorum: 2, EscalateAfter: 15 * time.Minute, EscalateTo: "leads"})
	equal(t, cfg.Rules[1].UnlessIn, "leads")
	equal(t, cfg.Rules[2].Approval, auto.Approval{Approvers: "leads", Quorum: 1, SelfApprove: true})
}

func TestTeamsThatCannotWork(t *testing.T) {
	const never = "could never be met"
	rule := func(members, keys string) string {
		return "groups: {g: {members: [" + members + "]}, h: {members: ['slack:U0CY']}}\nrules: [{tool: x, " + keys + "}]"
	}
	for text, want := range map[string]string{
		rule("ana", "action: ask, approvers: f"):                                                               "approvers must be one of groups: g, h",
		rule("ana", "action: deny, unless_in: f"):                                                              "unless_in must be one of",
		rule("ana", "action: allow, approvers: g"):                                                             "needs action: ask",
		rule("ana", "action: ask, quorum: 2"):                                                                  "need approvers",
		rule("ana", "action: ask, approvers: g, quorum: 0"):                                                    "from 1 to 20",
		rule("ana", "action: ask, approvers: g, escalate: {to: h}"):                                            "both after and to",
		rule("ana", "action: ask, approvers: g, escalate: {after: 1m, to: g}"):                                 "its own approvers",
		rule("'slack:*'", "action: ask, approvers: g"):                                                         "needs a chat",
		rule("bo", "action: ask"):                                                                              "member 1 is not an owner's name",
		rule("console", "action: ask"):                                                                         "member 1 is not",
		rule("ana, kim", "action: ask, approvers: g, quorum: 2"):                                               never, // Whoever asks is one of them.
		rule("kim, 'slack:U0KIM', 'discord:7'", "action: ask, approvers: g"):                                   never, // And kim is ana's delegate.
		rule("'telegram:5'", "action: ask, approvers: g"):                                                      never,
		rule("ana, kim", "action: ask, approvers: g, quorum: 2, self_approve: true"):                           "",
		rule("ana", "action: ask, approvers: g, quorum: 2, escalate: {after: 1m, to: h}"):                      "",
		rule("ana, kim", "action: ask, approvers: g, quorum: 2") + "\nmembers: {who: ['slack:*'], tools: [x]}": "",

		"rules: [{tool: x, action: ask, approvers: g}]":   "have no groups",
		"groups: {g: {chat: 'slack:C0FIN'}}":              "members is missing",
		"groups: {g: {members: [ana], chat: '#finance'}}": "chat must be a chat",
		"groups: [ana]":                               "name as a key",
		"members: {who: ['discord:*']}":               "item 1 is neither",
		"members: {tools: [x]}":                       "needs members.who",
		"members: {who: ['slack:*'], tools: [“x.*”]}": "item 1 is not a tool's name",
	} {
		s := newScene(t)
		s.write("nod.yaml", teamOwners+text+"\n")
		_, err := s.try("")
		saysWhatAndWhere := err != nil && strings.Contains(err.Error(), want) && strings.Contains(err.Error(), "line")
		if (want == "" && err != nil) || (want != "" && !saysWhatAndWhere) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func TestMembersNeedAnOwner(t *testing.T) {
	_, err := newScene(t).try("", "NOD_MEMBERS_WHO=slack:*")
	equal(t, err != nil && strings.Contains(err.Error(), "members needs owners"), true)
}
