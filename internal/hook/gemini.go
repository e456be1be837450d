package hook

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"nod/internal/client"
)

// checkGeminiPaths refuses a path that Gemini CLI would take for another than the one that nod
// checks. It decodes %XX, drops NULs, file:// and a leading @, and searches the project for a file
// to edit that is not where the call says.
func checkGeminiPaths(e event) error {
	exists := func(path string) bool {
		_, err := os.Stat(client.Under(e.cwd, path))
		return err == nil
	}
	for _, path := range textsIn([]any{e.input["file_path"], e.input["dir_path"], e.input["include"]}) {
		decoded, err := url.PathUnescape(path)
		first, _, _ := strings.Cut(path, "/")
		if err == nil && decoded != path || strings.Contains(path, "\x00") || strings.HasPrefix(path, "file://") ||
			strings.HasPrefix(path, "@") && !exists(first) {
			return fmt.Errorf("the path %.200q would be read as another; write it out plainly and try again", path)
		}
		if e.tool == "replace" && e.input["old_string"] != "" && !filepath.IsAbs(path) && !exists(path) {
			return fmt.Errorf("there is no %.200q in the working folder; give the file's full path and try again", path)
		}
	}
	return nil
}

func readMany(c *call) {
	if paths, ok := c.Args["path"].([]any); ok && len(paths) > 0 {
		if c.Args["path"] = paths[0]; len(paths) > 1 {
			c.Args["paths"] = paths
		}
	}
}

// urlInPrompt is for a tool that fetches each address in a text. The text stays on the card.
func urlInPrompt(c *call) {
	if prompt, ok := c.Args["prompt"].(string); ok && c.Args["url"] == nil {
		c.Args["url"] = cmp.Or(strings.Join(regexp.MustCompile(`\S+://\S+`).FindAllString(prompt, -1), " "), prompt)
	}
}

// localAgent knows Gemini CLI's own subagents. Another may be remote, where no hook sees its calls.
func localAgent(c *call) {
	if name, _ := c.Args["agent_name"].(string); listed("generalist codebase_investigator cli_help", name) {
		delete(c.Args, "agent_name")
	}
}
