package wrap

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func fileWith(t *testing.T, text string) File {
	t.Chdir(t.TempDir())
	f := File{Path: "mcp.json", Binary: "/bin/nod", Out: io.Discard}
	f.IsNods = func(name string) bool { return name == "SLACK_BOT_TOKEN" || name == "NOD_API_TOKEN" }
	if err := os.WriteFile(f.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return f
}

func after(t *testing.T, f File, change func() error) string {
	t.Helper()
	if err := change(); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(f.Path)
	return string(data)
}

func TestWrapsEachKindOfServer(t *testing.T) {
	const start = `{"command":"/bin/nod","args":["mcp","--name","a",`
	for entry, want := range map[string]string{
		`{"command":"npx","args":["-y","x"]}`:                               start + `"--","npx","-y","x"]}`,
		`{"command":"/my tools/x"}`:                                         start + `"--","/my tools/x"]}`,
		`{"command":"x","args":[]}`:                                         start + `"--was","args","--","x"]}`,
		`{"command":"node","args":["mcp","--name","b"]}`:                    start + `"--","node","mcp","--name","b"]}`,
		`{"command":"x","env":{"SLACK_BOT_TOKEN":"s","NOD_API_TOKEN":"n"}}`: start + `"--keep","SLACK_BOT_TOKEN","--","x"],"env":{"SLACK_BOT_TOKEN":"s","NOD_API_TOKEN":"n"}}`,
		`{"url":"https:\/\/h\/mcp","headers":{}}`:                           start + `"--url","https:\/\/h\/mcp"],"headers":{}}`,
		`{"url":"https://h/mcp?key=k"}`:                                     start + `"--url-from","SERVER_URL"],"env":{"SERVER_URL":"https://h/mcp?key=k"}}`,
		`{"url":"https://h/s/k8fj3n2m9xq7w4e5/mcp","type":"sse"}`: start +
			`"--was","type:sse","--url-from","SERVER_URL"],"env":{"SERVER_URL":"https://h/s/k8fj3n2m9xq7w4e5/mcp"},"type":"stdio"}`,
		`{"httpUrl":"${URL}","type":"http","headers":{"X-Key":"${input:k}"}}`: start +
			`"--was","key:httpUrl","--was","type:http","--header","X-Key=HEADER_X_KEY","--url-from","SERVER_URL"],"type":"stdio","env":{"SERVER_URL":"${URL}","HEADER_X_KEY":"${input:k}"}}`,
	} {
		original := `{"mcpServers":{"a":` + entry + `}}`
		f := fileWith(t, original)
		got, _ := hujson.Minimize([]byte(after(t, f, f.Wrap)))
		if string(got) != `{"mcpServers":{"a":`+want+`}}` {
			t.Errorf("%s became %s", entry, got)
		}
		if back := after(t, f, f.Unwrap); back != original {
			t.Errorf("%s came back as %s", entry, back)
		}
	}
}

const commented = `// My servers
{
	"inputs": [1.50, "\u00e9"],
	"mcp": {"servers": {
		"my files": { // Local
			"command": "npx", /* not bun */
			"args": [
				// Quietly
				"-y",
				"server",
			],
		},
		"my.files": {
			"command": "x",
		},
		"web": {
			"url": "https://h/mcp" // Remote
		}
	}},
	"projects": {"/srv": {"mcpServers": {"db": {"command": "db"}}}}
} // The end`

func TestIsSafeToRepeatAndUndoesItselfExactly(t *testing.T) {
	for name, original := range map[string]string{"plain": commented, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(commented, "\n", "\r\n")} {
		f := fileWith(t, original)
		f.DataDir = "/var/nod"
		wrapped := after(t, f, f.Wrap)
		standard, err := hujson.Standardize([]byte(strings.TrimPrefix(wrapped, "\ufeff") + "\n"))
		if err != nil || !json.Valid(standard) || strings.Count(wrapped, `"/var/nod"`) != 4 || !strings.Contains(wrapped, `"my-files-2"`) {
			t.Errorf("%s became %s", name, wrapped)
		}
		if after(t, f, f.Wrap) != wrapped || after(t, f, f.Unwrap) != original || after(t, f, f.Unwrap) != original {
			t.Errorf("%s came back as %s", name, after(t, f, f.Unwrap))
		}
	}
}

func TestFollowsNodToItsNewPlaceAndUnwrapsWhatWasWrittenByHand(t *testing.T) {
	f := fileWith(t, `{"servers":{"a":{"command":"/gone/nod","args":["mcp","--trusted","--name=b","x","--y"]}}}`)
	if got := after(t, f, f.Wrap); !strings.Contains(got, `"/bin/nod","args":["mcp","--trusted","--name=b","x"`) {
		t.Errorf("got %s", got)
	}
	if got := after(t, f, f.Unwrap); got != `{"servers":{"a":{"command":"x","args":["--y"]}}}` {
		t.Errorf("got %s", got)
	}
}

func TestNamesWhatItCannotWrapAndLeavesIt(t *testing.T) {
	const list = `{"mcpServers":{"a":`
	for text, cause := range map[string]string{
		"[mcp_servers.a]":                            "not valid JSON",
		`{"servers":[]}`:                             "lists no server",
		list + `{"command":["x"]}}}`:                 "a is NOT gated: it needs either",
		list + `"x"}}`:                               "a is NOT gated: it needs either",
		list + `{"command":"x","args":"y"}}}`:        "must be a list",
		list + `{"command":"npx -y x"}}}`:            "several words",
		list + `{"command":"x","command":"y"}}}`:     "twice",
		list + `{"url":"ws://h"}}}`:                  "only HTTP",
		list + `{"url":"h","headersHelper":"key"}}}`: "headersHelper",
	} {
		f := fileWith(t, text)
		err := f.Wrap()
		if data, _ := os.ReadFile(f.Path); err == nil || !strings.Contains(err.Error(), cause) || string(data) != text {
			t.Errorf("%s: got %v, and %s", text, err, data)
		}
	}
}
