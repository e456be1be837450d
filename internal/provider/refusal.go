package provider

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"nod/cards"
	"nod/internal/secrets"
)

const maxReasonUnits = 260

// Refusal is an answer with another status than 200.
type Refusal struct {
	Status     int
	RetryAfter time.Duration // Zero if the provider names no wait.
	// Reason is the provider's own words, masked, clipped and on one line. It may be empty.
	Reason string

	body []byte
}

// Error names the status, and leaves the reason out.
func (r *Refusal) Error() string {
	format := "it answered %d"
	switch {
	case r.Status == http.StatusUnauthorized:
		format = "its key was refused (%d)"
	case r.Status == http.StatusPaymentRequired:
		format = "its account is out of credit (%d)"
	case r.Status == http.StatusNotFound:
		format = "its URL or model was not found (%d)"
	case r.Status == http.StatusTooManyRequests:
		format = "it is over its rate limit or quota (%d)"
	case r.Status/100 == 3:
		format = "it answered with a redirect (%d)"
	}
	return fmt.Sprintf(format, r.Status)
}

// Mentions reports whether the provider's whole answer matches.
func (r *Refusal) Mentions(words *regexp.Regexp) bool { return words.Match(r.body) }

func (c *Client) refusal(resp *http.Response, body []byte) *Refusal {
	r := &Refusal{Status: resp.StatusCode, Reason: c.Reason(body), body: body}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		r.RetryAfter = time.Duration(seconds) * time.Second
	}
	return r
}

// Reason returns what an error in JSON says, as Refusal.Reason holds it.
func (c *Client) Reason(body []byte) string {
	var decoded any
	if json.NewDecoder(bytes.NewReader(body)).Decode(&decoded) != nil {
		return ""
	}
	reason := messageOf(decoded)
	if reason == "" {
		return ""
	}
	scanner, err := secrets.NewScanner(c.secrets...)
	if err != nil {
		return ""
	}
	start, _, _ := scanner.Keyed([]byte(rand.Text())).Ends(reason, 2*maxReasonUnits)
	return cards.Quote(start, maxReasonUnits).Text
}

// reasonFields lead to an error's words, best first. OpenRouter has the upstream's in
// error.metadata.raw; Ollama's error is a string; decision servers have detail, or detail[].msg.
var reasonFields = []string{"error", "metadata", "raw", "message", "detail", "msg"}

func messageOf(value any) string {
	switch v := value.(type) {
	case string:
		var inner any
		if json.Unmarshal([]byte(v), &inner) == nil {
			return messageOf(inner)
		}
		return strings.TrimSpace(v)
	case []any: // Gemini wraps its error in one.
		if len(v) > 0 {
			return messageOf(v[0])
		}
	case map[string]any:
		for _, field := range reasonFields {
			if message := messageOf(v[field]); message != "" {
				return message
			}
		}
	}
	return ""
}
