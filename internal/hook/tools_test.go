package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// Each line is a tool and its input, then the call: its tool, its arguments and any marks.
var translations = map[string]string{
	claude: `
Bash {"command":"ls","description":"List","timeout":5,"run_in_background":false} => shell {"command":"ls"}
Bash {"command":"ls","run_in_background":true,"dangerouslyDisableSandbox":true} => shell {"command":"ls","dangerouslyDisableSandbox":true,"run_in_background":true}
Bash {"command":"ls","limit":12345678901234567890,"dry":false} => shell {"command":"ls","dry":false,"limit":12345678901234567890}
Monitor {"command":"tail -f log","description":"Watch"} => shell {"command":"tail -f log","run_in_background":true}
Read {"file_path":"a","offset":1,"limit":2} => read {"path":"a"}
Read {"file_path":"/b","path":"a","claude_path":"c"} => read {"claude_claude_path":"a","claude_path":"c","path":"/b"}
LS {"path":"a"} => read {"path":"a"}
Write {"file_path":"a","content":""} => write {"content":"","path":"a"}
Edit {"file_path":"a","old_string":"b","new_string":"c","replace_all":true} => edit {"new":"c","old":"b","path":"a","replace_all":true}
Edit {"file_path":"/b","paths":["a"]} => edit {"claude_paths":["a"],"path":"/b"}
NotebookEdit {"notebook_path":"a","new_source":"b","edit_mode":"delete"} => edit {"edit_mode":"delete","new":"b","path":"a"}
Glob {"pattern":"**/*.go"} => search {"pattern":"**/*.go"}
Glob {"pattern":"b/*/c","path":"a"} => search {"path":"a/b/","pattern":"b/*/c"}
Glob {"pattern":"/b/*","path":"a"} => search {"path":"/b/","pattern":"/b/*"}
Glob {"pattern":"*/../../*"} => search {"path":"*/../../*","pattern":"*/../../*"}
Glob {"pattern":"{/b,c}/*"} => search {"path":"{/b,c}/*","pattern":"{/b,c}/*"}
Grep {"pattern":"x","path":"a","glob":"*.pem","-i":true} => search {"path":"a/*.pem","pattern":"x"}
Grep {"pattern":"x","glob":"!*.md"} => search {"pattern":"x"}
Grep {"pattern":"x","glob":"*.go .env"} => search {"glob":"*.go .env","pattern":"x"}
Grep {"pattern":"x","path":"/b","glob":"/srv/app/*"} => search {"glob":"/srv/app/*","path":"/b","pattern":"x"}
Grep {"pattern":"x","path":"/b","glob":"../srv/app"} => search {"glob":"../srv/app","path":"/b","pattern":"x"}
WebFetch {"url":"https://a.example","prompt":"Sum up"} => fetch {"url":"https://a.example"}
WebSearch {"query":"a"} => websearch {"query":"a"}
Skill {"skill":"a","args":"b"} => skill {"args":"b","name":"a"}
Agent {"prompt":"a","description":"b","subagent_type":"c"} => task {"prompt":"a"} own
Task {"prompt":"a","isolation":"remote"} => task {"isolation":"remote","prompt":"a"}
LSP {"operation":"hover","filePath":"a.go","line":1,"character":2} => read {"path":"a.go"}
SubagentHandback {"message":"a"} => claude.SubagentHandback {"message":"a"} own
ListAgents {} => claude.ListAgents {} own
SendMessage {"to":"helper"} => claude.SendMessage {"to":"helper"} own
SendMessage {"to":"main"} => claude.SendMessage {"to":"main"}
SendMessage {"to":"helper [3fa9c1]"} => claude.SendMessage {"to":"helper [3fa9c1]"}
SendMessage {"to":"helper","recipient":"far"} => claude.SendMessage {"recipient":"far","to":"helper"}
ExitWorktree {"action":"keep"} => claude.ExitWorktree {"action":"keep"} own
ExitWorktree {"action":"remove"} => claude.ExitWorktree {"action":"remove"}
AddedNextYear {"path":"a"} => claude.AddedNextYear {"path":"a"}
TodoWrite {"todos":[]} => claude.TodoWrite {"todos":[]} own
CronCreate {"prompt":"a"} => claude.CronCreate {"prompt":"a"}
ScheduleWakeup {"prompt":"a"} => claude.ScheduleWakeup {"prompt":"a"}
shell {"command":"ls"} => claude.shell {"command":"ls"}
mcp__files__Read {"description":"a"} => files.Read {"description":"a"}`,
	deepagents: `
Bash {"command":"ls","timeout":5} => shell {"command":"ls"}
Read {"file_path":"a"} => read {"path":"a"}
LS {"path":"a"} => read {"path":"a"}
Write {"file_path":"a","content":"b"} => write {"content":"b","path":"a"}
Edit {"file_path":"a","old_string":"b","new_string":"c","replace_all":false} => edit {"new":"c","old":"b","path":"a"}
Glob {"pattern":"*"} => search {"pattern":"*"}
Grep {"pattern":"x","glob":null,"head_limit":1} => search {"pattern":"x"}
fetch_url {"url":"https://a.example","timeout":5} => fetch {"url":"https://a.example"}
web_search {"query":"a","max_results":5} => websearch {"query":"a"}
task {"description":"a","subagent_type":"b"} => task {"prompt":"a"} own
write_todos {} => deepagents.write_todos {} own
js_eval {"code":"a"} => deepagents.js_eval {"code":"a"}`,
	codex: `
Bash {"command":"ls"} => shell {"command":"ls"}
apply_patch {"command":"*** Add File: a\n+b"} => edit {"patch":"*** Add File: a\n+b","path":"a"}
apply_patch {"command":"*** Update File: a\r\n*** Move to: b\n  *** Delete File:c "} => edit {"patch":"*** Update File: a\r\n*** Move to: b\n  *** Delete File:c ","path":"a","paths":["a","b","c"]}
apply_patch {"command":"nonsense"} => edit {"patch":"nonsense"}
view_image {"path":"a"} => read {"path":"a"}
spawn_agent {"message":"a","fork_context":true} => task {"prompt":"a"} own
collaborationspawn_agent {"message":"a","task_name":"b","fork_turns":"all"} => task {"prompt":"a"} own
collaborationsend_message {"target":"b"} => codex.collaborationsend_message {"target":"b"} own
clocksleep {"duration_ms":5} => codex.clocksleep {"duration_ms":5} own
update_plan {} => codex.update_plan {} own
create_goal {"objective":"a"} => codex.create_goal {"objective":"a"}
exec "a" => codex.exec {"input":"a"}`,
	gemini: `
run_shell_command {"command":"ls","dir_path":"../b","is_background":true} => shell {"command":"ls","run_in_background":true} in /srv/b
run_shell_command {"command":"ls","dir_path":7} => shell {"command":"ls","dir_path":7}
read_file {"file_path":"a","start_line":1,"wait_for_previous":true} => read {"path":"a"}
read_many_files {"include":["a"]} => read {"path":"a"}
read_many_files {"include":["a","/b"]} => read {"path":"a","paths":["a","/b"]}
list_directory {"dir_path":"a"} => read {"path":"a"}
write_file {"file_path":"a","content":"b"} => write {"content":"b","path":"a"}
replace {"file_path":"a","old_string":"b","new_string":"c","instruction":"d","allow_multiple":true} => edit {"new":"c","old":"b","path":"a","replace_all":true}
glob {"pattern":"*","dir_path":"a"} => search {"path":"a","pattern":"*"}
grep_search {"pattern":"x","include_pattern":"*.go","no_ignore":true} => search {"no_ignore":true,"path":"*.go","pattern":"x"}
web_fetch {"prompt":"Sum up https://a.example"} => fetch {"prompt":"Sum up https://a.example","url":"https://a.example"}
google_web_search {"query":"a"} => websearch {"query":"a"}
activate_skill {"name":"a"} => skill {"name":"a"}
invoke_agent {"agent_name":"generalist","prompt":"a"} => task {"prompt":"a"} own
invoke_agent {"agent_name":"far_away","prompt":"a"} => task {"agent_name":"far_away","prompt":"a"}
write_todos {} => gemini.write_todos {} own`,
	opencode: `
bash {"command":"ls","workdir":"/srv/b","description":"List"} => shell {"command":"ls"} in /srv/b
read {"filePath":"a","limit":1} => read {"path":"a"}
write {"filePath":"a","content":"b"} => write {"content":"b","path":"a"}
edit {"filePath":"a","oldString":"b","newString":"c","replaceAll":true} => edit {"new":"c","old":"b","path":"a","replace_all":true}
apply_patch {"patchText":"*** Delete File: a"} => edit {"patch":"*** Delete File: a","path":"a"}
glob {"pattern":"*"} => search {"pattern":"*"}
grep {"pattern":"x","include":"*.go"} => search {"path":"*.go","pattern":"x"}
webfetch {"url":"https://a.example","format":"text"} => fetch {"url":"https://a.example"}
websearch {"query":"a"} => websearch {"query":"a"}
skill {"name":"a"} => skill {"name":"a"}
task {"prompt":"a","description":"b","subagent_type":"c"} => task {"prompt":"a"} own
todowrite {} => opencode.todowrite {} own
files_delete {"path":"a"} => opencode.files_delete {"path":"a"}`,
}

func TestToolTables(t *testing.T) {
	for _, a := range allAgents {
		name, tested := a.Name, map[string]bool{}
		for line := range strings.SplitSeq(strings.TrimSpace(translations[name]), "\n") {
			given, want, _ := strings.Cut(line, " => ")
			tool, input, _ := strings.Cut(given, " ")
			tested[tool] = true
			e, err := a.read(strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "root_session_id": "s", "cwd": "/srv/app",
				"tool_name": %[2]q, "tool_input": %[3]s, "input": {"sessionID": "s", "tool": %[2]q}, "output": {"args": %[3]s}}`, eventOf(a, called), tool, input)))
			must(t, err)
			c := a.translate(e, state{Launched: []string{digest("helper")}})
			args, err := json.Marshal(c.Args)
			must(t, err)
			got := c.Tool + " " + string(args)
			if c.OwnState {
				got += " own"
			}
			if c.Cwd != "/srv/app" {
				got += " in " + c.Cwd
			}
			if got != want {
				t.Errorf("%s %s:\n got %s\nwant %s", name, given, got, want)
			}
		}
		for tool, row := range a.tools() {
			if row.fixed != "" && !tested[tool] {
				t.Errorf("%s %s has no test", name, tool)
			}
		}
	}
}

func eventOf(a Agent, want kind) string {
	for _, e := range a.Events {
		if e.kind == want {
			return e.Name
		}
	}
	return ""
}

func TestAServersToolIsNeverABuiltInOne(t *testing.T) {
	for _, name := range []string{"read_file", "write_todos"} {
		c := agentNamed(gemini).translate(event{tool: name, serverTool: "far." + name, cwd: "/srv/app", input: object{"file_path": "a"}}, state{})
		if c.Tool != "far."+name || c.OwnState {
			t.Errorf("%s became %+v", name, c)
		}
	}
}

func TestPathsThatGeminiWouldReadAsOthersAreRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(dir+"/@types", 0o700))
	nod := server(t, 200, `{"id": "ID", "status": "allowed", "reason": "rule"}`)
	for given, want := range map[string]string{
		`read_file {"file_path":"%2Eenv"}`:                          "deny",
		`read_file {"file_path":"@.env"}`:                           "deny",
		`write_file {"file_path":".gi\u0000t/config"}`:              "deny",
		`read_many_files {"include":["a","file:///b"]}`:             "deny",
		`run_shell_command {"command":"ls","dir_path":"%2e%2e"}`:    "deny",
		`replace {"file_path":"settings.json","old_string":"a"}`:    "deny",
		`replace {"file_path":"settings.json","old_string":""}`:     "allow",
		`replace {"file_path":"/b/settings.json","old_string":"a"}`: "allow",
		`write_file {"file_path":"@types/100%.ts"}`:                 "allow",
		`run_shell_command {"command":"printf %20s"}`:               "allow",
	} {
		tool, input, _ := strings.Cut(given, " ")
		payload := fmt.Sprintf(`{"hook_event_name": "BeforeTool", "session_id": "s", "cwd": %q, "tool_name": %q, "tool_input": %s}`, dir, tool, input)
		if got := run(t, nod, strings.NewReader(payload), gemini); !strings.HasPrefix(got.stdout, `{"decision":"`+want) {
			t.Errorf("%s: got %+v, want %s", given, got, want)
		}
	}
}
