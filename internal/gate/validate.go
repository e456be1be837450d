package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxIDBytes          = 1024
	maxToolBytes        = 256
	maxTitleBytes       = 1024
	maxPathBytes        = 4096
	maxDescriptionBytes = 64 << 10
	maxLinks            = 256
)

// refusal is a request's fault: one of the Err values, in words for the caller.
type refusal struct {
	kind error
	text string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

func badRequest(format string, args ...any) error {
	return refusal{ErrBadRequest, fmt.Sprintf(format, args...)}
}

func checkSize(field, value string, maxBytes int) error {
	if len(value) > maxBytes {
		return badRequest("%s is longer than %d bytes", field, maxBytes)
	}
	return nil
}

func checkName(field, value string, maxBytes int) error {
	if value == "" {
		return badRequest("%s is missing", field)
	}
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return badRequest("%s must be UTF-8 text with no control characters", field)
	}
	return checkSize(field, value, maxBytes)
}

func checkChoice(field string, value *string, choices ...string) error {
	if value != nil && !slices.Contains(choices, *value) {
		return badRequest("%s must be one of: %s", field, strings.Join(choices, ", "))
	}
	return nil
}

func checkWorkspace(workspace *string) error {
	if workspace == nil || *workspace == "" {
		return nil
	}
	if !path.IsAbs(*workspace) {
		return badRequest("workspace must be an absolute path")
	}
	return checkSize("workspace", *workspace, maxPathBytes)
}

func checkLinks(links map[string]string) error {
	if len(links) > maxLinks {
		return badRequest("links has more than %d items", maxLinks)
	}
	for from, to := range links {
		if from == "" || to == "" || max(len(from), len(to)) > maxPathBytes {
			return badRequest("each path in links must have 1 to %d bytes", maxPathBytes)
		}
	}
	return nil
}
