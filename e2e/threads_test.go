package e2e

import "testing"

func TestThreads(t *testing.T) {
	share(t, []story{twoAgentsKeepTheirOwnThreads, aDeletedRootLosesNoCard})
}

func twoAgentsKeepTheirOwnThreads(t *testing.T, w *world) {
	sessions := map[string]*session{"ann": w.open("ann", "Tidy up"), "bob": w.open("bob", "Tidy up")}
	roots, later := map[string]message{}, map[string]*call{}
	for name, s := range sessions {
		first := s.deleteFile(name + "-1.txt")
		roots[name] = first.asks("path: " + name + "-1.txt")
		w.chat.click(owner, roots[name], "Allow once")
		first.runs("owner")
	}
	cards := map[string]message{}
	for name, s := range sessions {
		later[name] = s.deleteFile(name + "-2.txt")
		cards[name] = later[name].asks("path: " + name + "-2.txt")
		under := w.chat.room.Replies(roots[name].shown)
		equal(t, "the messages under "+name+"'s first card", len(under), 1)
		contains(t, under[0].Text, name+"-2.txt")
	}
	w.chat.pass(readingTime)
	w.chat.reply(owner, cards["ann"], "yes")
	later["ann"].runs("owner")
	later["bob"].waits()
}

func aDeletedRootLosesNoCard(_ *testing.T, w *world) {
	s := w.open("tidy", "Tidy up")
	first := s.deleteFile("a.txt")
	root := first.asks("path: a.txt")
	w.chat.click(owner, root, "Allow once")
	first.runs("owner")
	w.chat.room.Delete(w.ended(root, "Allowed once").shown)

	second := s.deleteFile("b.txt")
	card := second.asks("path: b.txt")
	w.chat.pass(readingTime)
	w.chat.reply(owner, card, "yes")
	second.runs("owner")
}
