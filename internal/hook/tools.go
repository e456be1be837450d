package hook

import "strings"

// tool says how one of an agent's built-in tools becomes a call. An argument that is not listed
// is passed on as it is, and then keeps the call from passing as a read or by a narrow rule.
type tool struct {
	fixed    string // The name that nod knows it by. Empty for AGENT.tool.
	args     string // "ours=theirs ...", for the fixed tool's arguments.
	harmless string // Arguments that change neither what the call does nor what it touches.
	switches string // Arguments that are left out while they are false.
	folder   string // The argument that says where it runs.
	// own is true when the tool touches only the agent's own state, or starts a subagent whose
	// calls come here too.
	own bool
	// shape finishes a call whose arguments are not just the fixed tool's under other names.
	shape func(*call)
}

// withOwn adds tools that touch only the agent's own state.
func withOwn(names string, tools map[string]tool) map[string]tool {
	for name := range strings.FieldsSeq(names) {
		tools[name] = tool{own: true}
	}
	return tools
}

// sharedTools are those that deepagents presents as Claude Code does.
func sharedTools() map[string]tool {
	return map[string]tool{
		"Bash":  {fixed: "shell", args: "command=command", harmless: "description timeout", switches: "run_in_background dangerouslyDisableSandbox"},
		"Read":  {fixed: "read", args: "path=file_path", harmless: "offset limit pages allow_large"},
		"LS":    {fixed: "read", args: "path=path", harmless: "ignore"},
		"Write": {fixed: "write", args: "path=file_path content=content"},
		"Edit":  {fixed: "edit", args: "path=file_path old=old_string new=new_string", switches: "replace_all"},
		"Glob":  {fixed: "search", args: "pattern=pattern path=path", shape: searchNames},
		"Grep": {
			fixed: "search", args: "pattern=pattern path=path", shape: searchOnly("glob"),
			harmless: "output_mode -A -B -C -n -i -o context type head_limit offset multiline",
		},
	}
}

func claudeTools() map[string]tool {
	tools := sharedTools()
	tools["NotebookEdit"] = tool{fixed: "edit", args: "path=notebook_path new=new_source"}
	tools["WebFetch"] = tool{fixed: "fetch", args: "url=url", harmless: "prompt offset"}
	tools["WebSearch"] = tool{fixed: "websearch", args: "query=query", harmless: "allowed_domains blocked_domains"}
	tools["Skill"] = tool{fixed: "skill", args: "name=skill"}
	tools["Monitor"] = tool{fixed: "shell", args: "command=command", harmless: "description", shape: inBackground}
	tools["Agent"] = tool{fixed: "task", args: "prompt=prompt", harmless: "description subagent_type model effort name run_in_background", own: true}
	tools["Task"] = tools["Agent"]
	return withOwn(`TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop EnterPlanMode ExitPlanMode
		AskUserQuestion ToolSearch CronList ReadNotifications ReportFindings StructuredOutput`, tools)
}

func deepagentsTools() map[string]tool {
	tools := sharedTools()
	tools["fetch_url"] = tool{fixed: "fetch", args: "url=url", harmless: "timeout"}
	tools["web_search"] = tool{fixed: "websearch", args: "query=query", harmless: "max_results topic include_raw_content"}
	tools["task"] = tool{fixed: "task", args: "prompt=description", harmless: "subagent_type", own: true}
	return withOwn("write_todos ask_user compact_conversation get_current_thread_id get_goal get_rubric", tools)
}

func codexTools() map[string]tool {
	return withOwn("update_plan request_user_input get_goal update_goal wait_agent list_agents list_agent_models close_agent", map[string]tool{
		// All but the command comes from the transcript. The event's cwd is the workdir already.
		"Bash": {
			fixed: "shell", args: "command=command", switches: "tty",
			harmless: "workdir description justification prefix_rule login timeout_ms yield_time_ms max_output_tokens",
		},
		"apply_patch": {fixed: "edit", args: "patch=command", harmless: "description", shape: patchPaths},
		"view_image":  {fixed: "read", args: "path=path", harmless: "detail"},
		"spawn_agent": {
			fixed: "task", args: "prompt=message", own: true,
			harmless: "agent_type task_name model reasoning_effort service_tier fork_context fork_turns",
		},
	})
}

func geminiTools() map[string]tool {
	return withOwn(`write_todos ask_user enter_plan_mode exit_plan_mode complete_task update_topic get_internal_docs
		list_background_processes read_background_output
		tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`, map[string]tool{
		"run_shell_command": {fixed: "shell", args: "command=command", folder: "dir_path", harmless: "description delay_ms wait_for_previous", switches: "is_background"},
		"read_file":         {fixed: "read", args: "path=file_path", harmless: "start_line end_line wait_for_previous"},
		"read_many_files":   {fixed: "read", args: "path=include", harmless: "exclude recursive useDefaultExcludes file_filtering_options wait_for_previous", shape: readMany},
		"list_directory":    {fixed: "read", args: "path=dir_path", harmless: "ignore file_filtering_options wait_for_previous"},
		"write_file":        {fixed: "write", args: "path=file_path content=content", harmless: "wait_for_previous"},
		"replace":           {fixed: "edit", args: "path=file_path old=old_string new=new_string", harmless: "instruction wait_for_previous", switches: "allow_multiple"},
		"glob": {
			fixed: "search", args: "pattern=pattern path=dir_path", shape: searchNames,
			harmless: "case_sensitive respect_git_ignore respect_gemini_ignore wait_for_previous",
		},
		"grep_search": {
			fixed: "search", args: "pattern=pattern path=dir_path", switches: "no_ignore", shape: searchOnly("include_pattern"),
			harmless: "exclude_pattern names_only case_sensitive fixed_strings context after before max_matches_per_file total_max_matches wait_for_previous",
		},
		"web_fetch":         {fixed: "fetch", args: "url=url", harmless: "wait_for_previous", shape: urlInPrompt},
		"google_web_search": {fixed: "websearch", args: "query=query", harmless: "wait_for_previous"},
		"activate_skill":    {fixed: "skill", args: "name=name", harmless: "wait_for_previous"},
		"invoke_agent":      {fixed: "task", args: "prompt=prompt", harmless: "wait_for_previous", own: true, shape: localAgent},
	})
}

func opencodeTools() map[string]tool {
	return withOwn("todowrite todoread question plan_enter plan_exit invalid", map[string]tool{
		"bash":        {fixed: "shell", args: "command=command", folder: "workdir", harmless: "description timeout"},
		"read":        {fixed: "read", args: "path=filePath", harmless: "offset limit"},
		"write":       {fixed: "write", args: "path=filePath content=content"},
		"edit":        {fixed: "edit", args: "path=filePath old=oldString new=newString", switches: "replaceAll"},
		"apply_patch": {fixed: "edit", args: "patch=patchText", shape: patchPaths},
		"glob":        {fixed: "search", args: "pattern=pattern path=path", shape: searchNames},
		"grep":        {fixed: "search", args: "pattern=pattern path=path", shape: searchOnly("include")},
		"webfetch":    {fixed: "fetch", args: "url=url", harmless: "format timeout"},
		"websearch":   {fixed: "websearch", args: "query=query", harmless: "numResults livecrawl type contextMaxCharacters"},
		"skill":       {fixed: "skill", args: "name=name"},
		"task":        {fixed: "task", args: "prompt=prompt", harmless: "description subagent_type task_id command background", own: true},
	})
}
