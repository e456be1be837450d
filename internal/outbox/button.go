package outbox

import (
	"cmp"
	"strconv"
	"strings"

	"nod/internal/records"
	"nod/session"
)

// buttonData names a choice about something in a session. Anyone can make it up: it holds no authority.
func buttonData(s records.Session, ref string, choice session.Choice) string {
	return strings.TrimPrefix(s.Key, records.SessionPrefix) + "." + ref + "." + string(choice)
}

// numberedData is buttonData for an option, or for a part of the arguments.
func numberedData(s records.Session, ref string, choice session.Choice, number int) string {
	return buttonData(s, ref, choice) + strconv.Itoa(number)
}

// ReadButton returns the key of the session that a button's data names, and the vote that it stands for.
func ReadButton(data string) (key string, v session.Vote, ok bool) {
	parts := strings.Split(data, ".")
	if len(parts) != 3 || parts[2] == "" {
		return "", v, false
	}
	number, err := strconv.Atoi(cmp.Or(parts[2][1:], "0"))
	v = session.Vote{Ref: parts[1], Choice: session.Choice(parts[2][:1]), Number: number}
	return records.SessionPrefix + parts[0], v, err == nil
}
