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
			"do it", "proceed", "LGTM", "looks good, continue", "yeah go ahead", "ok, do it. thanks", ":+1::skin-tone-3:",
			"yes✅", "👍👍", "好的👍", "yes :)", "OK - do it", "*yes*", "go for it 🚀", "Great, go ahead",
			"yes, thanks a lot",
			"¡Sí!", "si\u0301", "oui, merci", "D’accord", "Ja, bitte", "да", "允许", "好的，谢谢。", "はい", "네", "نعم", "हाँ।", "ＯＫ",
		},
		surfaces.No: {"no", "N", "Deny.", "no, thanks", "👎🏻", "@bot nope", "don't", "拒绝", "Não", "nein danke", "нет", "いいえ", "لا", ":-1:"},
		surfaces.Objection: {
			"no, use the other file", "no use staging", "No. Problem is the path", "don't delete a.txt", "nope - yes to b only",
			"no—use staging", "no; use staging", "不要删除", "please don't delete it",
			"不，用另一个文件", "non, pas celui-là", "nie, później", "👎 wrong branch",
			"No, can you use staging instead?", "nope - why not b?",
		},
		surfaces.Resume: {
			"ok, continue", "OK continue", "ok,continue", "Okay. Continue!", "ok - continue", "continue",
			"please continue", "ok, continue please", `"ok, continue"`, "“Ok, continue.”", "@bot ok, continue",
		},
		surfaces.Question: {
			"yes?", "yes?!", "ok？", "yes @bot?", "yes? @bot", "no?", "ok, continue?", "?", "stop?", "mode off?",
			"why that file?", "is this safe?", "what does this do", "what’s in it", "yes, but why?", "no idea, is it safe?",
		},
		surfaces.Pleasantry: {"thanks", "Great, thank you!", "🙏", "thank you so much!", "vielen Dank", "thanks..."},
		surfaces.Other: {
			"", " ", "...", "@bot", "@yes", "yes but not that", "allow all", "yes no", "no problem", "no that's fine", "no te preocupes", "No worries, go ahead", "no sé", "don't know", "tak", "ναι;", "ne touche pas",
			"go to staging", "do it tomorrow", "ok but wait", "sí, pero mañana", "好像不对", "notes", "nothing yet",
			"not ok", "yes\nand delete the rest",
			"y\u200bes", "¿yes", `"yes"`, "> yes", "👍👎", "allow @scope/package", "yes @a @b",
			"ok, continue and pay", "stop the server", "new branch please", "mode of the file",
			"why not", "start", "start abc", "/etc/hosts", "/etc/hosts is wrong", "/notes.txt", "/", "// stop",
			"really? no way", "yes - after the backup", "👍 tomorrow", "yes 🤔", "~yes~", "yes*", "ναι; ok", "不要紧", "ya no",
			"ok...", "yes…", "`yes`", "please", "please don't worry", "new sessions", "stop all the servers",
			"wait, can you not do that?",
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
		"/mode ask please": {"mode", "ask"}, "`mode ask`": {"mode", "ask"}, "revoke grants": {"revoke"},
		"*stop*": {"stop"}, "stop, stop": {"stop"}, "STOP 🛑": {"stop"}, "/stop the server": {"stop", "the server"},
		"/stop everything": {"stop", "all"}, "stop them all": {"stop", "all"}, "stop all agents now": {"stop", "all"},
		"/stop all please": {"stop", "all"}, "revoke all my grants": {"revoke", "all"},
		"/revoke all of them": {"revoke", "all"}, "/stop all that is running": {"stop", "all"}, "revoke the grant": {"revoke"},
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
