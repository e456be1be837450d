package hook

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"nod/auto/action"
	"nod/internal/client"
)

// Gemini is Gemini CLI.
var Gemini = Agent{
	Name: "gemini", Title: "Gemini CLI", Program: "gemini", Tested: "0.72.0",
	Settings: Settings{
		Variable: "GEMINI_CLI_HOME", Folder: ".gemini", Project: ".gemini", File: "settings.json",
		Comments: true, Milliseconds: true, ShowsName: true,
		Todo:        "Restart Gemini CLI, and check that /hooks lists nod.",
		ProjectTodo: "Start Gemini CLI in this folder, and trust the folder: elsewhere it skips a project's hooks.",
		Limits:      []string{timeoutRuns, "It does not say when a subagent makes a call."},
	},
	Events: []Event{
		{Name: "BeforeAgent", kind: prompted},
		{Name: "BeforeTool", kind: called},
		{Name: "AfterTool", kind: returned},
		{Name: "Notification", kind: stuck},
		{Name: "AfterAgent", kind: finished},
	},
	defaultTimeout: time.Minute, form: plainForm, hidesSubagents: true, harmless: "wait_for_previous",
	adapt: fromGemini, complete: checkGeminiPaths, ownFolders: geminiFolders,
	tools: sync.OnceValue(geminiTools),
}

func geminiTools() tools {
	return toolTable(
		geminiBasics(),
		tools{"ask_user": {own: true, asks: geminiQuestion}},
		each(ownState, `write_todos enter_plan_mode exit_plan_mode complete_task update_topic get_internal_docs
			list_background_processes read_background_output tracker_create_task tracker_update_task tracker_get_task
			tracker_list_tasks tracker_add_dependency tracker_visualize`),
		each(judged, "list_mcp_resources read_mcp_resource"),
	)
}

func geminiBasics() tools {
	return tools{
		"run_shell_command": {
			fixed: "shell", args: "command=command run_in_background=is_background", folder: "dir_path",
			harmless: "description delay_ms", switches: "is_background",
		},
		"read_file": {fixed: "read", args: "path=file_path", harmless: "start_line end_line"},
		"read_many_files": {
			fixed: "read", args: "path=include", shape: readMany,
			harmless: "exclude recursive useDefaultExcludes file_filtering_options",
		},
		"list_directory": {fixed: "read", args: "path=dir_path", harmless: "ignore file_filtering_options"},
		"write_file":     {fixed: "write", args: "path=file_path content=content"},
		"replace": {
			fixed: "edit", args: "path=file_path old=old_string new=new_string replace_all=allow_multiple",
			harmless: "instruction", switches: "allow_multiple",
		},
		"glob": {
			fixed: "search", args: "pattern=pattern path=dir_path", shape: searchNames,
			harmless: "case_sensitive respect_git_ignore respect_gemini_ignore",
		},
		"grep_search": {
			fixed: "search", args: "pattern=pattern path=dir_path", switches: "no_ignore", shape: searchOnly("include_pattern"),
			harmless: `exclude_pattern names_only case_sensitive fixed_strings context after before max_matches_per_file
			total_max_matches`,
		},
		"web_fetch":         {fixed: "fetch", args: "url=url", shape: urlInPrompt},
		"google_web_search": {fixed: "websearch", args: "query=query"},
		"activate_skill":    {fixed: "skill", args: "name=name"},
		"invoke_agent":      {fixed: "task", args: "prompt=prompt", own: true, shape: localAgent},
	}
}

var geminiQuestion = &asking{
	questions: listedQuestions,
	receipts: func(e event, asked []question) []client.Event {
		var response struct{ LLMContent string }
		var result struct{ Answers map[string]string }
		convert(e.response, &response)
		convert(response.LLMContent, &result)
		return picks(asked, func(i int, _ question) string { return result.Answers[strconv.Itoa(i)] })
	},
}

func fromGemini(p *payload) {
	p.LastMessage = p.TurnResponse
	p.Prompt, p.attached, _ = strings.Cut(p.Prompt, "--- Content from referenced files ---") // As it expands @PATH.
}

func geminiFolders(at site) action.AgentFolders {
	folders := action.AgentFolders{
		Library: existing(at.own("skills"), at.inHome(".agents/skills"), at.workspace+"/.gemini/skills"),
	}
	// The project's settings can point the variable anywhere.
	plans := at.getenv("GEMINI_PLANS_DIR")
	if below, ok := strings.CutPrefix(filepath.Clean(plans), at.settings+"/tmp/"); ok && filepath.Base(below) == "plans" {
		project, _, _ := strings.Cut(below, "/")
		folders.Plans = []string{at.own("tmp", below)}
		folders.Memory = []string{at.own("tmp", project, "memory")}
		folders.Library = append(folders.Library, existing(at.own("tmp", project, "tool-outputs"))...)
	}
	return folders
}

// checkGeminiPaths refuses a path that Gemini CLI would take for another than the one that nod
// checks. It decodes %XX, drops NULs, file:// and a leading @, and searches the project for a file
// to edit that is not where the call says.
func checkGeminiPaths(_ context.Context, e event) (object, error) {
	if _, fixed := geminiBasics()[e.tool]; !fixed || e.serverTool != "" {
		return e.input, nil
	}
	exists := func(path string) bool {
		_, err := os.Stat(client.Under(e.cwd, path))
		return err == nil
	}
	for _, path := range textsIn([]any{e.input["file_path"], e.input["dir_path"], e.input["include"]}) {
		decoded, err := url.PathUnescape(path)
		first, _, _ := strings.Cut(path, "/")
		if err == nil && decoded != path || strings.Contains(path, "\x00") || strings.HasPrefix(path, "file://") ||
			strings.HasPrefix(path, "@") && !exists(first) {
			return nil, fmt.Errorf("the path %.200q would be read as another; write it out plainly and try again", path)
		}
		if e.tool == "replace" && e.input["old_string"] != "" && !filepath.IsAbs(path) && !exists(path) {
			return nil, fmt.Errorf("there is no %.200q in the working folder; give the file's full path and try again", path)
		}
	}
	return e.input, nil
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
