package api

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/internal/config"
)

const (
	defaultWait  = 30 * time.Second
	maxWait      = 60 * time.Second
	defaultLimit = 100
	maxLimit     = 1000
)

func checkQuery(raw string, known []string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return badRequest("the query string is malformed")
	}
	for name, values := range query {
		switch {
		case len(known) == 0:
			return badRequest("unknown query parameter%s; this route takes none", named(name))
		case !slices.Contains(known, name):
			return badRequest("unknown query parameter%s; this route takes %s", named(name), strings.Join(known, " and "))
		case len(values) > 1:
			return badRequest("the query parameter %s is there twice", name)
		}
	}
	return nil
}

func parseWait(query url.Values) (time.Duration, error) {
	if !query.Has("wait") {
		return defaultWait, nil
	}
	wait, err := config.ParseDuration(query.Get("wait"))
	if err != nil {
		return 0, badRequest("wait %s", err)
	}
	if wait > maxWait {
		return 0, badRequest("wait must be at most 60s: post it again to wait longer")
	}
	return wait, nil
}

func (r request) page() (cursor string, limit int, err error) {
	query := r.URL.Query()
	limit = defaultLimit
	if query.Has("limit") {
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 1 || limit > maxLimit {
			return "", 0, badRequest("limit must be a whole number from 1 to %d", maxLimit)
		}
	}
	return query.Get("cursor"), limit, nil
}
