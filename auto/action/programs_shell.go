package action

// shellRows are the shell's built-ins, the shells, and the programs that only start others.
var shellRows = []row{
	{Command: "{true false :}", Effect: Reads, Operands: "text...", Traits: anyName | optionsFirst},
	{Command: "echo", Effect: Reads, Traits: ownSyntax, Refine: echo},
	{
		Command: "printf", Effect: Reads, Operands: "text text...", Traits: optionsFirst | anyName, Refine: printf,
		Respell: printfFormat,
	},
	{Command: "test|[", Effect: Reads, Traits: ownSyntax | namesOnly, Refine: test},
	{Command: "[[", Effect: Reads, Operands: "opens...", Traits: optionsFirst | anyName | namesOnly},
	{Command: "pwd", Effect: Reads, Options: "-[LP]"},
	{Command: "{sleep expr}", Effect: Reads, Operands: "label...", Traits: anyName},
	{Command: "seq", Effect: Reads, Options: "-w -f=label -s=label -#", Operands: "label...", Traits: anyName},
	{Command: "{which type whereis}", Effect: Reads, Options: "-[abpPst]", Operands: "label...", Traits: anyName},
	{Command: "jobs", Effect: Reads, Options: "-[lprs]"},
	{Command: "ulimit", Effect: Reads, Options: "-[acdfHlmnsStuv]"},
	{Command: "umask", Effect: Reads, Options: "-S"},
	{Command: "printenv", Effect: Reads, Options: "-0|--null", Operands: "label...", Refine: printsVariables},
	{Command: "{set export declare typeset}", Effect: Reads, Options: "-[px]", Traits: showsSecret},
	{Command: "history", Effect: Reads, Operands: "label?", Traits: showsSecret},
	{Command: "unset", Effect: Reads, Operands: "label...", Refine: unsets},
	{Command: "history", With: "-c", Effect: Destroy, Traits: global},

	{Command: "command", With: "-[vV]", Effect: Reads, Operands: "label..."},
	{Command: "command", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: "env", With: "-S|--split-string=starts", Operands: "command?", Refine: hidesCommand},
	{
		Command: "env", Effect: Reads, Options: "-0|--null -i|--ignore-environment -u|--unset=label -C|--chdir=folder",
		Operands: "command?", Traits: wraps, Refine: env,
	},
	{
		Command: "timeout|gtimeout", Effect: Reads,
		Options: "-s|--signal= -k|--kill-after= -v|--verbose --foreground --preserve-status", Operands: "label command",
		Traits: wraps,
	},
	{Command: "nice", Effect: Reads, Options: "-n|--adjustment= -#", Operands: "command", Traits: wraps},
	{Command: "ionice", Effect: Reads, Options: "-c= -n= -t", Operands: "command", Traits: wraps},
	{
		Command: "stdbuf", Effect: Reads, Options: "-i|--input= -o|--output= -e|--error=", Operands: "command",
		Traits: wraps,
	},
	{Command: "time", Effect: Reads, Options: "-[hplv] -f|--format=label", Operands: "command", Traits: wraps},
	{Command: "caffeinate", Effect: Reads, Options: "-[dimsu] -t=", Operands: "command", Traits: wraps},
	{Command: "{unbuffer chronic}", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: "taskset", Effect: Reads, Options: "-c|--cpu-list", Operands: "label command", Traits: wraps},
	{Command: "{nohup xvfb-run}", Effect: Step, Options: "-a", Operands: "command"},
	{Command: "{exec builtin setsid busybox xcrun unshare nsenter valgrind}", Operands: "command", Refine: runsInput},
	{Command: "{strace ltrace}", Options: "-[cfrtT] -e= -o=replaces -s= -p=record", Operands: "command"},
	{Command: "{chroot chrt}", Operands: "any command?", Traits: global, Refine: runsInput},
	{
		Command: "{sudo doas pkexec}", Effect: Change,
		Options: "-[AbEHkKnisS] -u|--user=name -g|--group=name -D|--chdir=folder --preserve-env[=]", Operands: "command?",
		Traits: global, Refine: runsInput,
	},
	{
		Command: "{su runuser}", Effect: Change, Options: "-[lmp] --login -c|--command=line -s|--shell=starts -g=name",
		Operands: "name...", Traits: global, Refine: runsInput,
	},
	{Command: "runuser", With: "-u|--user=name", Effect: Change, Operands: "command", Traits: global},
	{Command: "{eval trap}", Operands: "lines"},
	{Command: "watch", Options: "-[bcdegtx] -n|--interval=", Operands: "lines"},
	{Command: "parallel", Options: "-[0kX] -j|--jobs= -n= --bar", Operands: "lines?", Refine: hidesCommand},
	{Command: "flock", Options: "-[nsux] -w= -c|--command=line", Operands: "alters command?"},
	{Command: "script", Options: "-[aefq] -c|--command=line", Operands: "replaces? command?", Refine: runsInput},
	{
		Command: "nix-shell", Options: "-p|--packages --pure --command=line --run=line", Operands: "any...",
		Refine: runsInput,
	},
	{Command: "entr", Options: "-[acdnprsz]", Operands: "lines"},
	{
		Command: "hyperfine", Options: "-[iN] -w|--warmup= -r|--runs= -p|--prepare=line -s|--setup=line -c|--cleanup=line",
		Operands: "line...",
	},
	{Command: "nod run", Operands: "command"},
	{
		Command: "xargs", Effect: Reads, Operands: "command?", Traits: wraps, Refine: xargs,
		Options: `-0|--null -r|--no-run-if-empty -t|--verbose -I=label -i[=label] -n|--max-args= -L= -P|--max-procs= -s=
			-d|--delimiter=(\\n)`,
	},

	{Command: "{bash sh zsh dash}", With: "-c", Effect: Reads, Operands: "line label...", Traits: wraps | optionsFirst},
	{Command: "{bash sh zsh dash}", With: "-n", Effect: Reads, Operands: "opens...", Traits: optionsFirst},
	{
		Command: "{bash sh zsh dash}", Operands: "program?", Refine: runsInput, Respell: plusOptions,
		Options: "-[eulvx] -o=(pipefail,errexit,nounset,posix,xtrace) --login --noprofile --norc",
	},
	{Command: "{ash ksh csh tcsh fish}", With: "-c", Operands: "line label...", Traits: optionsFirst},
	{
		Command: "{ash ksh csh tcsh fish}", Options: "-[eulx] -o=", Operands: "program?", Refine: runsInput,
		Respell: plusOptions,
	},
	{Command: "source|.", Effect: Step, Operands: "loads", Refine: sources},
	{Command: "source|.", Operands: "program", Refine: runsInput},

	// rtk shortens what a command prints.
	{Command: "rtk", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: "rtk proxy", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: "rtk {err test summary}", Effect: Reads, Operands: "lines", Traits: wraps},
	{Command: "rtk read", Effect: Reads, Options: "-n -l|--level= -m|--max-lines= --tail-lines=", Operands: "opens..."},
	{Command: "rtk gain", Effect: Reads, Options: "--history --graph --daily"},
	{Command: "rtk lint", Effect: Step, Operands: "rest?"},
}

// interpreterRows are the programs that run a script or a text.
var interpreterRows = []row{
	{Command: "python|pypy|py", With: "-V", Effect: Reads},
	{Command: "python|pypy|py", With: "-m", Effect: Reads, Operands: "command", Traits: wraps, Fetches: "pypi"},
	{Command: "python|pypy|py", With: "-c=code", Operands: "any...", Traits: optionsFirst},
	{
		Command:  "python|pypy|py",
		Options:  "-[bBEsSuIOq] -W=(error,ignore,default,always,error::*Warning) -X=(dev,utf8,importtime)",
		Operands: "program?", Refine: interprets,
	},
	{Command: "python manage.py|./manage.py", Effect: Reads, Traits: wraps | ownSyntax, Refine: launches},

	{Command: "node|nodejs", With: "-v", Effect: Reads},
	{Command: "node|nodejs", With: "-c|--check", Effect: Reads, Operands: "opens"},
	{
		Command: "{node|nodejs tsx}", With: "--test", Effect: Step, Operands: "passed...",
		Options: `--test-name-pattern=label --test-skip-pattern=label --test-only --test-concurrency= --test-timeout=
			--test-reporter=(spec,tap,dot,junit,lcov) --test-force-exit --test-update-snapshots --experimental-test-coverage
			--watch`,
	},
	{Command: "{node|nodejs tsx ts-node}", With: "-e|--eval=code -p|--print=code", Operands: "any..."},
	{
		Command: "{node|nodejs tsx ts-node}", Operands: "program?", Refine: interprets, From: "npm",
		Options: `--no-warnings --enable-source-maps --trace-warnings --experimental-strip-types
			--experimental-vm-modules --input-type= --max-old-space-size= --transpile-only --import=(tsx,tsx/esm)
			-r|--require=(ts-node/register,tsx/cjs)`,
	},

	{Command: "ruby", With: "-v", Effect: Reads},
	{Command: "ruby", With: "-c", Effect: Reads, Operands: "opens"},
	{Command: "ruby", With: "-e=code", Operands: "any..."},
	{
		Command: "ruby", Options: "-w -W[=] -I=(lib,test,spec,lib:test,test:lib,.) -r=(json,yaml,csv,date,time,set)",
		Operands: "program?", Refine: ruby,
	},
	{Command: "perl", With: "-v", Effect: Reads},
	{Command: "perl", With: "-e=label -E=label", Options: "-i[=label]", Operands: "opens...", Refine: perl},
	{Command: "perl", Options: "-[0alnpw7]", Operands: "program?", Refine: interprets},
	{Command: "php", With: "-v -m", Effect: Reads},
	{Command: "php", With: "-l", Effect: Reads, Operands: "opens..."},
	{Command: "php", With: "-r=code", Operands: "any..."},
	{Command: "php", Operands: "program?", Refine: interprets},
	{Command: "php artisan", Effect: Reads, Traits: wraps | ownSyntax, Refine: launches},
	{Command: "{lua julia rscript}", With: "-e=code", Operands: "any..."},
	{Command: "{lua julia rscript tclsh}", Operands: "program?", Refine: interprets},
	{
		Command: "{osascript powershell pwsh expect tmux screen ed ex vi vim nvim emacs alias at}", Operands: "any...",
		Refine: obeysText,
	},
}
