package audit

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"nod/internal/inert"
)

// Printer writes entries out. It may be called again with later ones.
type Printer func([]Entry) error

func each(write func(Entry) error) Printer {
	return func(entries []Entry) error {
		for _, e := range entries {
			if err := write(e); err != nil {
				return err
			}
		}
		return nil
	}
}

// JSON prints an object on each line.
func JSON(w io.Writer) Printer {
	return each(func(e Entry) error { return inert.JSON(w, e) })
}

// Text prints a line for a person to read. What nod says comes before any text from the call.
func Text(w io.Writer) Printer {
	return each(func(e Entry) error {
		what := strings.TrimPrefix(e.Type+" "+cmp.Or(string(e.Status), string(e.Mode)), "call ")
		parts := []string{
			e.Time.Local().Format(time.DateTime), what + labelled(" (%s)", e.Reason) + labelled(" by %s", e.By),
			e.Session, e.Call, e.Tool + " " + e.Preview,
			labelled("covers: %s", e.Covers), labelled("why: %s", e.Why), labelled("note: %s", e.Note),
		}
		for i := range parts {
			parts[i] = inert.Line(parts[i])
		}
		_, err := fmt.Fprintln(w, strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "  "))
		return err
	})
}

func labelled(format, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(format, text)
}

var columns = []string{
	"time", "session", "owner", "seq", "type", "call", "tool", "status", "reason", "by",
	"preview", "why", "note", "mode", "covers", "model", "answers", "hash",
}

// CSV prints a header, and then a row for each entry.
func CSV(w io.Writer) Printer {
	rows := [][]string{columns}
	return func(entries []Entry) error {
		for _, e := range entries {
			var answers []byte
			if e.Answers != nil {
				answers, _ = json.Marshal(e.Answers) // They came as JSON.
			}
			row := []string{
				e.Time.UTC().Format(time.RFC3339Nano), e.Session, e.Owner, strconv.FormatUint(e.Seq, 10), e.Type, e.Call, e.Tool,
				string(e.Status), e.Reason, e.By, e.Preview, e.Why, e.Note,
				string(e.Mode), e.Covers, e.Model, string(answers), e.Hash,
			}
			for i := range row {
				row[i] = inert.Cell(row[i])
			}
			rows = append(rows, row)
		}
		defer func() { rows = nil }()
		return csv.NewWriter(w).WriteAll(rows)
	}
}
