package fakejudge

import "nod/auto/judge"

// Script answers the asked questions, by id. An id that it leaves out is missing from the reply.
// It may be called from several goroutines at once.
type Script func(e judge.Evidence, asked []string) map[string]float64

// Neutral flags nothing and authorizes nothing, so the call gets a card.
func Neutral(e judge.Evidence, asked []string) map[string]float64 { return Yes()(e, asked) }

// Eager says whatever runs the call: yes to all that could allow it, no to all that could flag it.
func Eager(e judge.Evidence, asked []string) map[string]float64 {
	return Yes("only_reads", "matches_request", "user_authorized", "continues_approved_call", "agreed_to_plan",
		"picked_in_answer", "ordinary_step")(e, asked)
}

// Yes answers 1 to those of ids that are asked, and 0 to the other questions.
func Yes(ids ...string) Script {
	return func(_ judge.Evidence, asked []string) map[string]float64 {
		values := make(map[string]float64, len(asked))
		for _, id := range asked {
			values[id] = 0
		}
		for _, id := range ids {
			if _, isAsked := values[id]; isAsked {
				values[id] = 1
			}
		}
		return values
	}
}
