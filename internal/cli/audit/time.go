package audit

import (
	"errors"
	"strings"
	"time"

	"nod/internal/config"
)

// ParseTime reads a length of time before now, or a date and time, which is in now's zone unless it
// names one. No text is the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	layouts := []string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04",
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	ago, err := config.ParseDuration(text)
	if err != nil {
		return time.Time{}, errors.New(
			`must be a length of time such as 2h or 7d, or a date such as 2026-01-31 or "2026-01-31 14:00"`)
	}
	return now.Add(-ago), nil
}
