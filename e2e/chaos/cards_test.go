package chaos

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"nod/internal/testkit/faketelegram"
)

var (
	callID       = regexp.MustCompile(`call-\d+`)
	endingPhrase = regexp.MustCompile(`Allowed once by .*|Denied by |Expired with no answer|Cancelled\. |could not be delivered|It says what became`)
)

// callsOn lists the calls that a card names, in its order. The first line of a list only repeats one.
func callsOn(text string) []string {
	if _, list, isList := strings.Cut(text, "\n1. "); isList {
		text = list
	}
	return slices.Compact(callID.FindAllString(text, -1))
}

// endingsIn reads how each call ended from a card, or from the answer to a click.
func endingsIn(text string) (endings []string) {
	for _, phrase := range endingPhrase.FindAllString(text, -1) {
		ending := map[byte]string{'A': allowed, 'D': "denied", 'E': "expired", 'C': "cancelled", 'c': "undeliverable", 'I': unspecified}[phrase[0]]
		if strings.Contains(phrase, "never run") {
			ending = allowedNotRun
		}
		endings = append(endings, ending)
	}
	return endings
}

// untrue says what is wrong with a message once all calls have ended, if anything is. final has
// each call's last reason from the API.
func untrue(m faketelegram.Message, final map[string]string) string {
	ids, endings := callsOn(m.Text), endingsIn(m.Text)
	if len(m.Buttons) > 0 || len(endings) != len(ids) {
		return fmt.Sprintf("a card has not ended (posted at %s, %d edits):\n%s", m.At.Format(time.TimeOnly), m.Edits, m.Text)
	}
	for i, id := range ids {
		implied := map[string]string{allowed: alreadyClaimed.reason, allowedNotRun: "cancelled"}[endings[i]]
		if final[id] != endings[i] && final[id] != implied {
			return fmt.Sprintf("%s ended as %q, but its card says:\n%s", id, final[id], m.Text)
		}
	}
	return ""
}

// orphaned reports whether a replica may have been killed or frozen between posting a message and
// learning or storing its id. Nothing can edit such a message until someone clicks it.
func orphaned(m faketelegram.Message, halts []time.Time) bool {
	return len(m.Buttons) > 0 && postedAtAHalt(m, halts)
}

func postedAtAHalt(m faketelegram.Message, halts []time.Time) bool {
	return m.Edits == 0 && slices.ContainsFunc(halts, func(halted time.Time) bool {
		// Telegram's dates are whole seconds, and storing may have been held up by a lost reply.
		return m.At.After(halted.Add(-4*time.Second)) && m.At.Before(halted.Add(time.Second))
	})
}
