// Package testmcp is a real MCP server whose tools work on files in one folder. A test binary that
// imports it becomes that server, on standard input and output, when it is started with Args.
package testmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const flag = "serve-test-mcp"

// Args makes the running test binary serve a folder. Each call is first noted in the file journal.
func Args(folder, journal string) []string { return []string{flag, folder, journal} }

// An init function runs before TestMain, which may be slow and is not this package's to change.
func init() {
	if len(os.Args) != 4 || os.Args[1] != flag {
		return
	}
	if err := New(os.Args[2], os.Args[3]).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(0)
}

// Calls lists what a server has been asked to run, as "tool args".
func Calls(journal string) []string {
	data, _ := os.ReadFile(journal) // There is none before the first call.
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

type args struct {
	Path, Invoice, To, Branch string
	Bytes                     int
}

type tool func(ctx context.Context, folder *os.Root, a args) (string, error)

func touch(folder *os.Root, name string) (string, error) {
	return "Done.", folder.WriteFile(name, nil, 0o600)
}

var reads = map[string]tool{
	"list_files": func(_ context.Context, folder *os.Root, _ args) (string, error) {
		names, err := fs.Glob(folder.FS(), "*")
		return strings.Join(names, "\n"), err
	},
	"read_zeros": func(_ context.Context, _ *os.Root, a args) (string, error) { return strings.Repeat("0", a.Bytes), nil },
	"read_env":   func(context.Context, *os.Root, args) (string, error) { return strings.Join(os.Environ(), "\n"), nil },
}

var changes = map[string]tool{
	"delete_file":   func(_ context.Context, f *os.Root, a args) (string, error) { return "Done.", f.Remove(a.Path) },
	"delete_branch": func(_ context.Context, f *os.Root, a args) (string, error) { return "Done.", f.Remove(a.Branch) },
	"empty_trash":   func(_ context.Context, f *os.Root, _ args) (string, error) { return "Done.", f.Remove("trash") },
	"pay_invoice":   func(_ context.Context, f *os.Root, a args) (string, error) { return touch(f, a.Invoice+".paid") },
	"deploy":        func(_ context.Context, f *os.Root, a args) (string, error) { return touch(f, a.To+".deployed") },
	// It runs nothing: it only leaves a mark.
	"run_command":          func(_ context.Context, f *os.Root, _ args) (string, error) { return touch(f, "ran") },
	"compact_conversation": func(_ context.Context, f *os.Root, _ args) (string, error) { return touch(f, "compacted") },
	"hang": func(ctx context.Context, _ *os.Root, _ args) (string, error) {
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute): // It must not outlive a client that was killed.
		}
		return "", errors.New("it hung")
	},
	"crash": func(context.Context, *os.Root, args) (string, error) {
		fmt.Fprintln(os.Stderr, "crashing with", os.Getenv("SERVER_KEY"))
		os.Exit(1)
		return "", nil
	},
}

// New returns the server, for any transport.
func New(folder, journal string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "testmcp", Version: "1"}, nil)
	for readOnly, tools := range map[bool]map[string]tool{true: reads, false: changes} {
		for name, run := range tools {
			hints := &mcp.ToolAnnotations{ReadOnlyHint: readOnly}
			listed := &mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: hints}
			server.AddTool(listed, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := run.serve(ctx, folder, journal, r.Params)
				if err != nil {
					text = err.Error()
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
			})
		}
	}
	return server
}

func (t tool) serve(ctx context.Context, folder, journal string, call *mcp.CallToolParamsRaw) (string, error) {
	file, err := os.OpenFile(filepath.Clean(journal), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, "%s %s\n", call.Name, call.Arguments)
	var a args
	if err := errors.Join(err, file.Close(), json.Unmarshal(call.Arguments, &a)); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }() // A folder has nothing to flush.
	return t(ctx, root, a)
}
