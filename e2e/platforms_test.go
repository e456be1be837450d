package e2e

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"nod/internal/testkit/testchat"
)

// platforms names each one that `on` takes.
var platforms = testchat.Names

// person is someone with an account on every platform.
type person = testchat.Person

const (
	owner person = iota
	colleague
	stranger
	castSize
)

// chat is one conversation on a platform, as the people in it see it.
type chat struct {
	platform testchat.Platform
	room     testchat.Chat
	cast     person // Who plays the owner. The others follow.
}

// in is another chat of the same people on the same platform.
func (c chat) in(room testchat.Chat) chat { return chat{c.platform, room, c.cast} }

func (c chat) thread() chat           { return c.in(c.platform.Thread()) }
func (c chat) direct(who person) chat { return c.in(c.platform.Direct(c.cast + who)) }

// name and account are how nod's settings write this chat and a person.
func (c chat) name() string              { return c.room.Name() }
func (c chat) account(who person) string { return c.platform.Account(c.cast + who) }

// mention is how people address the bot.
func (c chat) mention() string { return c.platform.Mention() }

// pass moves the platform's clock on.
func (c chat) pass(d time.Duration) { c.platform.Advance(d) }

// send does not wait for nod.
func (c chat) send(from person, text string) testchat.Event { return c.room.Send(c.cast+from, text) }

// say returns once nod has handled the message.
func (c chat) say(from person, text string) {
	c.send(from, text)
	c.room.WaitHandled()
}

// reply is say, in answer to a message.
func (c chat) reply(from person, to message, text string) {
	c.room.Reply(c.cast+from, to.shown, text)
	c.room.WaitHandled()
}

// press presses a button as the message showed it, even if it has since gone.
func (c chat) press(from person, on message, label string) testchat.Click {
	return c.room.Press(c.cast+from, on.shown, label)
}

// click is press, and returns what whoever clicked sees first. On Slack that may be the edited card:
// use clickShows to check an answer there.
func (c chat) click(from person, on message, label string) string {
	return c.press(from, on, label).Seen()
}

// messages lists nod's messages as they are now, oldest first.
func (c chat) messages() (list []message) {
	for _, m := range c.room.Messages() {
		list = append(list, message{id: m.ID, text: m.Text, buttons: m.Buttons, quiet: m.Quiet, shown: m})
	}
	return list
}

// on makes this the only platform, with the owner's direct chat as their home.
func on(platform string) option {
	return func(w *world) {
		if w.chat.platform != nil {
			for name := range w.chat.platform.Env() {
				delete(w.env, name)
			}
		}
		w.useChat(w.join(platform))
		w.env["NOD_OWNERS"] = w.chat.account(owner)
	}
}

// join turns on a platform beside the others, and returns the owner's direct chat there.
func (w *world) join(platform string) chat {
	p := testchat.Start(w.t, platform)
	maps.Copy(w.env, p.Env())
	return chat{platform: p}.direct(owner)
}

type story = func(*testing.T, *world)

// onEachPlatform tells a story on each platform, each time with a nod of its own.
func onEachPlatform(t *testing.T, tell story, options ...option) {
	t.Parallel()
	for _, platform := range platforms {
		t.Run(platform, func(t *testing.T) { tell(t, start(t, append([]option{on(platform)}, options...)...)) })
	}
}

// share tells stories on each platform, one after another, with one nod that serves all three.
// Each telling has its own owner, direct chat and sessions, and starts with a sound judge. Its
// colleague is an owner too. A platform has one thread, which only one of the stories may use.
func share(t *testing.T, stories []story, options ...option) {
	shareAs(t, func(i int) string { return nameOf(stories[i]) }, stories, options...)
}

// shareTable is share for stories that have no function name.
func shareTable(t *testing.T, table map[string]story) {
	names := slices.Sorted(maps.Keys(table))
	var stories []story
	for _, name := range names {
		stories = append(stories, table[name])
	}
	shareAs(t, func(i int) string { return names[i] }, stories)
}

func shareAs(t *testing.T, name func(int) string, stories []story, options ...option) {
	host := prepare(t, options...)
	var joined, homes []chat
	for _, platform := range platforms {
		joined = append(joined, host.join(platform))
	}
	var owners []string
	for n := range len(stories) * len(joined) {
		home := chat{platform: joined[n%len(joined)].platform, cast: person(n) * castSize}.direct(owner)
		homes, owners = append(homes, home), append(owners, home.account(owner), home.account(colleague))
	}
	host.env["NOD_OWNERS"] = strings.Join(owners, ",")

	for n, home := range homes {
		tell := stories[n/len(joined)]
		t.Run(name(n/len(joined))+"/"+home.platform.Name(), func(t *testing.T) {
			if host.nod == nil || !host.nod.running() {
				host.serve()
			}
			host.judge.Up()
			host.judge.Answer(goodModel)
			w := *host
			w.t, w.nod, w.env, w.suffix = t, &process{t, host.nod.child}, maps.Clone(host.env), fmt.Sprint("-", n)
			w.useChat(home)
			tell(t, &w)
		})
	}
}

func nameOf(tell story) string {
	parts := strings.Split(runtime.FuncForPC(reflect.ValueOf(tell).Pointer()).Name(), ".")
	return parts[len(parts)-1]
}
