package surfaces_test

import (
	"testing"

	"pgregory.net/rapid"

	"nod/surfaces"
)

var verbs = []surfaces.Verb{
	{Name: "status", Shows: true}, {Name: "why", Shows: true}, {Name: "grants", Shows: true}, {Name: "help", Shows: true},
	{Name: "mode", Shows: true, TakesArg: true}, {Name: "away"}, {Name: "back"}, {Name: "revoke"}, {Name: "stop"}, {Name: "new"},
}

func TestReadKinds(t *testing.T) {
	for kind, texts := range map[surfaces.Kind][]string{
		surfaces.Yes: {
			"yes", "Y", " OK. ", "Approve!", "go\n  ahead", "Yes, please", "👍", "👍🏽", "✅\ufe0f",
			"@bot allow", "allow @bot", "@nod_bot: yes", "yes, @bot!",
		},
		surfaces.No: {"no", "N", "Deny.", "no, thanks", "👎🏻", "@bot nope"},
		surfaces.Resume: {
			"ok, continue", "OK continue", "ok,continue", "Okay. Continue!", "ok - continue", "continue",
			"please continue", "ok, continue please", `"ok, continue"`, "“Ok, continue.”", "@bot ok, continue",
		},
		surfaces.Question: {
			"yes?", "yes?!", "ok？", "yes @bot?", "yes? @bot", "no?", "ok, continue?", "?", "stop?", "mode off?",
			"why that file?", "is this safe?", "what does this do", "what’s in it",
		},
		surfaces.Other: {
			"", " ", "...", "@bot", "@yes", "yes but not that", "allow all", "yes no", "not ok", "yes\nand delete the rest",
			"y\u200bes", "¿yes", `"yes"`, "> yes", "👍👎", "allow @scope/package", "yes @a @b", "no, use the other file",
			"ok, continue and pay", "don't continue", "stop the server", "new branch please", "mode of the file",
			"why not", "start", "start abc", "/etc/hosts", "/etc/hosts is wrong", "/notes.txt", "/", "// stop",
			"really? no way",
		},
	} {
		for _, text := range texts {
			if got := surfaces.Read(text, verbs...); got != (surfaces.Typed{Kind: kind}) {
				t.Errorf("Read(%q) = %+v, want kind %d", text, got, kind)
			}
		}
	}
}

func TestReadCommands(t *testing.T) {
	for text, want := range map[string][2]string{
		"status": {"status"}, "Status?": {"status"}, "/status@Nod_Bot": {"status"}, "@bot status": {"status"},
		"why?": {"why"}, "away.": {"away"}, "BACK!": {"back"}, "grants": {"grants"}, "revoke @bot": {"revoke"},
		"stop": {"stop"}, "new": {"new"}, "help": {"help"}, "mode": {"mode"},
		"Mode  OFF.": {"mode", "off"}, "mode: ask": {"mode", "ask"}, "mode fast": {"mode", "fast"},
		"/mode@bot Shadow": {"mode", "shadow"}, "/mode off later": {"mode", "off later"},
		"/start": {"start"}, "/start AB12-CD34": {"start", "ab12-cd34"}, "/yes": {"yes"}, "/frobnicate x": {"frobnicate", "x"},
	} {
		if got := surfaces.Read(text, verbs...); got != (surfaces.Typed{Kind: surfaces.Command, Command: want[0], Arg: want[1]}) {
			t.Errorf("Read(%q) = %+v, want command %q", text, got, want)
		}
	}
}

func TestNothingWithAQuestionMarkDecides(t *testing.T) {
	part := rapid.SampledFrom([]string{"", " ", "yes", "no", "ok", "continue", "@bot", ",", ".", "!", "\n", "👍"})
	rapid.Check(t, func(t *rapid.T) {
		text := part.Draw(t, "a") + part.Draw(t, "b") + "?" + part.Draw(t, "c") + part.Draw(t, "d")
		if kind := surfaces.Read(text, verbs...).Kind; kind == surfaces.Yes || kind == surfaces.No || kind == surfaces.Resume {
			t.Fatalf("Read(%q) is kind %d", text, kind)
		}
	})
}
