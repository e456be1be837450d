package config

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"nod/internal/lazy"
)

const (
	day = 24 * time.Hour
	// Deadlines add durations to the time and to each other, so stay far from overflow.
	maxDuration = 3650 * day
)

var (
	durationPart  = lazy.Regexp(`^(\d+(?:\.\d+)?|\.\d+)[\s\p{Zs}]*(\pL+)[\s\p{Zs}]*`)
	durationUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
		"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
	}
	errDuration = errors.New("must be a length of time with its unit, such as 30s, 10m, 8h or 30d")
)

// ParseDuration reads "0", Go's forms such as "1h30m", and also "30d" and "10 min". The result is never
// negative. An error continues a sentence that starts with the field's name, and never quotes text.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "0":
		return 0, nil
	case text == "":
		return 0, errDuration
	case text[0] == '-':
		return 0, errors.New("must not be negative")
	}
	var total time.Duration
	for text != "" {
		match := durationPart().FindStringSubmatch(text)
		if match == nil {
			return 0, errDuration
		}
		if match[2] == "M" {
			return 0, errors.New("has the unit M, which could be minutes or months: write m for minutes")
		}
		count, err := strconv.ParseFloat(match[1], 64)
		unit, known := durationUnits[strings.ToLower(match[2])]
		if err != nil || !known {
			return 0, errDuration
		}
		if count*float64(unit) > float64(maxDuration-total) {
			return 0, errors.New("must be at most 3650d")
		}
		total += time.Duration(count*float64(unit) + 0.5)
		text = text[len(match[0]):]
	}
	return total, nil
}

// ParsePositiveDuration is ParseDuration for a length that cannot be zero.
func ParsePositiveDuration(text string) (time.Duration, error) {
	d, err := ParseDuration(text)
	if err == nil && d == 0 {
		return 0, errors.New("must be longer than zero")
	}
	return d, err
}
