package words

import (
	"slices"
	"strings"
)

// What a name says that it does. These lists only ever send a call to the judge or the owner.
var (
	readVerbs = Set("get list search read fetch show view find describe count lookup preview estimate")
	// Verbs that mean a change wherever they stand in a name.
	changeVerbs = Set(`delete remove destroy drop purge erase wipe truncate terminate kill create write overwrite edit
		modify replace rename insert upsert send publish upload revoke reset restart cancel execute exec rm rmdir mkdir mv`)
	// Verbs that are also nouns, as in get_commit, or that can be harmless. They count unless a read verb governs them.
	leadingVerbs = Set(`abort accept acknowledge activate add adjust alter amend announce append apply approve
		archive assign attach authorize ban block book broadcast bump change chmod chown clean clear clone close comment
		commit complete configure confirm copy cp deactivate decline decrease del demote deploy deprecate detach disable
		discard disconnect dismiss dispatch downgrade drain empty enable end engage enqueue enroll escalate evict expire
		export fill finalize finish flush follow fork forward grant hide import increase increment install invalidate
		invite join kick launch leave like link lock login logout make mark merge migrate move mute notify patch pause
		pin place post press promote provision prune push put react reassign reboot rebuild redeploy register reject
		release reload reopen reply repost rerun reschedule resend reserve resize resolve restore resume retry retweet
		revert rollback rotate run save scale schedule set share shut shutdown sign snooze star start stop store submit
		subscribe suspend switch sync tag toggle touch transfer transition trash trigger turn tweet undo update upgrade
		vote`)
	destroyVerbs = Set(`delete remove destroy drop purge erase wipe truncate terminate kill rm rmdir del trash
		discard prune revoke cancel reset clear empty flush evict ban kick uninstall`)
	sendVerbs = Set(`send resend post repost publish reply forward share invite tweet retweet comment notify broadcast
		announce push upload`)
	conjunctions = Set("and or then")
)

// IsReadVerb reports whether a word says that something is only looked at.
func IsReadVerb(word string) bool { return readVerbs[word] }

// IsChangeVerb reports whether a word can say that something changes, also as in unlock or reinstall.
func IsChangeVerb(word string) bool {
	known := func(verb string) bool { return changeVerbs[verb] || leadingVerbs[verb] }
	repeats := len(word) > 5 && word != "return" && known(strings.TrimPrefix(word, "re"))
	return known(word) || known(strings.TrimPrefix(word, "un")) || repeats
}

// Unread returns the words of a name that no read verb governs: get_refund has none.
func Unread(name []string) (rest []string) {
	// In charges_list the verb comes last.
	if n := len(name); n > 1 && readVerbs[name[n-1]] && strings.HasSuffix(name[n-2], "s") && !Any(name, conjunctions) {
		return name[:n-2]
	}
	reading := false
	for _, word := range name {
		reading = readVerbs[word] || reading && !conjunctions[word]
		if !reading {
			rest = append(rest, word)
		}
	}
	return rest
}

// Changes reports whether a name says that it changes something.
func Changes(name []string) bool {
	return Any(name, changeVerbs) || slices.ContainsFunc(Unread(name), IsChangeVerb)
}

// AlwaysChanges reports whether a word means a change wherever it stands.
func AlwaysChanges(word string) bool { return changeVerbs[word] }

// Any reports whether any word is in the set.
func Any(name []string, set map[string]bool) bool {
	return slices.ContainsFunc(name, func(word string) bool { return set[word] })
}

// Destroys reports whether a name says that something is lost.
func Destroys(name []string) bool {
	always := func(word string) bool { return destroyVerbs[word] && changeVerbs[word] }
	return slices.ContainsFunc(name, always) || Any(Unread(name), destroyVerbs)
}

// IsSendVerb reports whether a word says that something is put before other people.
func IsSendVerb(word string) bool { return sendVerbs[word] }
