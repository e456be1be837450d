package action

// shellRows are the shell's built-ins, the programs that start others, and interpreters.
var shellRows = []row{
	{Command: "true|false|:", Effect: Reads, Operands: "text...", Traits: anyName | optionsFirst},
	{Command: "echo", Effect: Reads, Traits: ownSyntax, Refine: echo},
	{Command: "printf", Effect: Reads, Operands: "text text...", Traits: optionsFirst | anyName, Refine: printf},
	{Command: "test|[", Effect: Reads, Traits: ownSyntax, Refine: test},
	{Command: "[[", Effect: Reads, Operands: "opens...", Traits: optionsFirst | anyName},
	{Command: "pwd", Effect: Reads, Options: "-[LP]"},
	{Command: "sleep", Effect: Reads, Operands: "label...", Traits: anyName},
	{Command: "which|type|whereis", Effect: Reads, Options: "-[apt]", Operands: "label...", Traits: anyName},
	{Command: "printenv", Effect: Reads, Options: "-0|--null", Operands: "label...", Refine: printsVariables},
	{Command: "set|export|declare|typeset", Effect: Reads, Options: "-[px]", Traits: showsSecret},

	{Command: "command", With: "-[vV]", Effect: Reads, Operands: "label..."},
	{Command: "command", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: "env", Effect: Reads, Options: "-0|--null", Traits: showsSecret},
	{Command: "env", Effect: Reads, Options: "-u|--unset=label -C|--chdir=folder", Operands: "command", Traits: wraps},
	{Command: "timeout", Effect: Reads, Options: "-s|--signal= -k|--kill-after= --foreground --preserve-status", Operands: "label command", Traits: wraps},
	{Command: "nice", Effect: Reads, Options: "-n|--adjustment= -#", Operands: "command", Traits: wraps},
	{Command: "time", Effect: Reads, Options: "-[plv] -f|--format=label", Operands: "command", Traits: wraps},
	{Command: "nohup|exec|builtin|setsid|busybox", Operands: "command"},
	{Command: "sudo|doas", Effect: Change, Options: "-[EHnis] -u|--user=name -g|--group=name", Operands: "command", Traits: global, Refine: runsInput},
	{Command: "eval|watch|trap", Operands: "lines"},
	{
		Command: "xargs", Effect: Reads, Operands: "command?", Traits: wraps, Refine: xargs,
		Options: `-0|--null -r|--no-run-if-empty -t -I=label -i[=label] -n|--max-args= -L= -P|--max-procs= -s= -d=(\\n)`,
	},
	{Command: "bash|sh|zsh|dash", With: "-c", Effect: Reads, Operands: "line label...", Traits: wraps | optionsFirst},
	{Command: "bash|sh|zsh|dash", With: "-n", Effect: Reads, Operands: "opens"},
	{Command: "bash|sh|zsh|dash", Options: "-[eulx] -o=(pipefail,errexit,nounset)", Operands: "program?", Refine: runsInput},
	{Command: "source|.", Effect: Step, Operands: "(*venv/bin/activate,env/bin/activate)"},
	{Command: "source|.", Operands: "program"},
	{
		Command: "ssh", Effect: Change, Operands: "host lines?", Traits: elsewhere | optionsFirst, Refine: runsInput,
		Options: "-[46nqtTv] -p= -l=name -i=opens -o=(StrictHostKeyChecking=*,ConnectTimeout=*,BatchMode=*)",
	},

	{Command: "python", With: "-V|--version", Effect: Reads},
	{Command: "python", With: "-m", Effect: Reads, Operands: "command", Traits: wraps, Fetches: "pypi"},
	{Command: "python", With: "-c=code", Operands: "any..."},
	{Command: "python", Options: "-[BuIOq] -W=label", Operands: "program?", Refine: interprets},
	{Command: "node", With: "-v|--version", Effect: Reads},
	{Command: "node", With: "-e|--eval=code -p|--print=code", Operands: "any..."},
	{Command: "node", Operands: "program?", Refine: interprets},
}
