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
		state := cmp.Or(string(e.Status), string(e.Mode), e.Result)
		what := strings.TrimPrefix(e.Type+" "+state, "call ")
		parts := []string{
			e.Time.Local().Format(time.DateTime), what + labelled(" (%s)", e.Reason) + labelled(" by %s", e.By),
			e.Session, e.Call, e.Tool + " " + e.Preview,
			labelled("covers: %s", e.Covers), labelled("why: %s", e.Why), labelled("note: %s", e.Note),
			labelled("group: %s", e.Group), labelled("asked by: %s", e.Requester), labelled("card: %s", e.Link),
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

func (e Entry) cells() []string {
	var answers []byte
	if e.Answers != nil {
		answers, _ = json.Marshal(e.Answers) // They came as JSON.
	}
	return []string{
		timeCell(e.Time), e.Session, e.Owner, strconv.FormatUint(e.Seq, 10), e.Type, e.Call, e.Tool,
		string(e.Status), e.Reason, e.By, e.Preview, e.Why, e.Note,
		string(e.Mode), e.Covers, e.Model, string(answers), e.Hash,
	}
}

func timeCell(t time.Time) string {
	return t.UTC().Format(time.RFC3339Nano)
}

// CSV prints a header, and then a row for each entry.
func CSV(w io.Writer) Printer {
	rows := [][]string{slices.Concat(columns, []string{"group", "result", "link"})}
	return func(entries []Entry) error {
		for _, e := range entries {
			rows = append(rows, append(e.cells(), e.Group, e.Result, e.Link))
		}
		defer func() { rows = nil }()
		return writeRows(w, rows)
	}
}

// CallsCSV prints a header, and then a row for each call.
func CallsCSV(w io.Writer, calls []*Call) error {
	rows := [][]string{slices.Concat(columns, callColumns)}
	for _, c := range calls {
		rows = append(rows, c.cells())
	}
	return writeRows(w, rows)
}

func writeRows(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i := range row {
			row[i] = inert.Cell(row[i])
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
