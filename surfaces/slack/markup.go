package slack

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nod/internal/lazy"
)

var (
	// Slack escapes what a person types, so every angle bracket left is its own.
	token     = lazy.Regexp(`<([^<>|]*)(?:\|([^<>]*))?>`)
	mention   = lazy.Regexp(`<@(\w+)(?:\|[^<>]*)?>([,:] |[,:]$| )?`)
	scheme    = lazy.Regexp(`^(?:https?://|mailto:|tel:)`)
	quoteLine = lazy.Regexp(`(?m)^[ \t]*(?:&gt;|>)`)
	unescape  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// withoutMentions cuts each mention of user out of markup, and reports whether there was one.
func withoutMentions(markup, user string) (_ string, found bool) {
	return mention().ReplaceAllStringFunc(markup, func(whole string) string {
		if mention().FindStringSubmatch(whole)[1] != user {
			return whole
		}
		found = true
		return ""
	}), found
}

// unmark turns Slack's markup back into what was typed, as far as it can be told.
func unmark(markup string) string {
	return unescape.Replace(token().ReplaceAllStringFunc(markup, func(whole string) string {
		parts := token().FindStringSubmatch(whole)
		target, label := parts[1], parts[2]
		switch {
		case strings.HasPrefix(target, "#"):
			return "#" + cmp.Or(label, target[1:])
		case strings.HasPrefix(target, "!date^"):
			return label
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "!"):
			return "@" + strings.TrimPrefix(cmp.Or(label, target[1:]), "@")
		case label == "":
			return target
		case label == target, label == scheme().ReplaceAllString(target, ""), strings.HasPrefix(target, "tel:"):
			return label // Slack made the link, as it does of a file named run.sh.
		}
		return label + " (" + target + ")"
	}))
}

// withEmoji puts back the emoji that Slack spells out in text, such as :+1:.
func withEmoji(text string, blocks any) string {
	for _, e := range elements(blocks, "emoji") {
		name, _ := e["name"].(string)
		code, _ := e["unicode"].(string)
		var emoji []rune
		for digits := range strings.SplitSeq(code, "-") {
			if r, err := strconv.ParseInt(digits, 16, 32); err == nil {
				emoji = append(emoji, rune(r))
			}
		}
		if tone, ok := e["skin_tone"].(float64); ok {
			name += "::skin-tone-" + strconv.Itoa(int(tone))
		}
		if len(emoji) > 0 { // A workspace's own emoji has only its name.
			text = strings.Replace(text, ":"+name+":", string(emoji), 1)
		}
	}
	return text
}

func quotes(markup string, blocks any) bool {
	return quoteLine().MatchString(markup) || len(elements(blocks, "rich_text_quote")) > 0
}

// blockTexts is what an app's blocks say beyond its message's text, which is often a mere summary.
func blockTexts(blocks any, summary string) []string {
	var texts []string
	for _, e := range elements(blocks, "mrkdwn", "plain_text", "markdown", "text") {
		if text, _ := e["text"].(string); !strings.Contains(summary, text) {
			if e["type"] == "mrkdwn" {
				text = unmark(text)
			}
			texts = append(texts, text)
		}
	}
	return texts
}

// elements finds the objects of these types at any depth of decoded JSON.
func elements(in any, types ...string) (found []map[string]any) {
	switch in := in.(type) {
	case []any:
		for _, child := range in {
			found = append(found, elements(child, types...)...)
		}
	case map[string]any:
		if kind, _ := in["type"].(string); slices.Contains(types, kind) {
			return []map[string]any{in}
		}
		// Backwards, a section's text comes before its fields and its accessory.
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(in))) {
			found = append(found, elements(in[key], types...)...)
		}
	}
	return found
}
