package action

const grepOptions = `-[abGhHnoPsTUzZ] -c|--count -E|--extended-regexp -F|--fixed-strings -i|--ignore-case -I -l|--files-with-matches
	-L|--files-without-match -q|--quiet -v|--invert-match -w|--word-regexp -x|--line-regexp -e|--regexp=pattern -m|--max-count=
	-A|--after-context= -B|--before-context= -C|--context= -# --color[=] --line-number --only-matching --null `

// fileRows are the programs that work on files and text.
var fileRows = []row{
	{Command: "cat", Effect: Reads, Options: "-[AbEensTtuv]", Operands: "opens...", Traits: anyName},
	{
		Command: "ls", Effect: Reads, Options: "-[1aAbBcCdfFgGhHiklmnNopqQrRsStuUvxX] --color[=]", Operands: "opens...",
		Traits: anyName | inFolder, Refine: listsNames("-1 -A -d -r -S -t"),
	},
	{
		Command: "head|tail", Effect: Reads, Options: "-[qvz] -c|--bytes= -n|--lines= -#", Operands: "opens...",
		Traits: anyName, Refine: filtersNames("-n -# -z"),
	},
	{Command: "wc", Effect: Reads, Options: "-[cLlmw]", Operands: "opens...", Traits: anyName},
	{Command: "cut", Effect: Reads, Options: "-[nsz] -b= -c= -f= -d=label", Operands: "opens...", Traits: anyName},
	{Command: "tr", Effect: Reads, Options: "-[cCdst]", Operands: "label..."},
	{Command: "sort", With: "-o|--output=replaces", Effect: Step, Operands: "opens..."},
	{Command: "sort", Effect: Reads, Options: "-[bdfghMnrsuVz] -k= -t=label", Operands: "opens...", Refine: filtersNames("-n -r -u -z")},
	{Command: "uniq", Effect: Reads, Options: "-[cdDiuz] -f= -s= -w=", Operands: "opens?", Traits: optionsFirst, Refine: filtersNames("")},
	{Command: "diff", Effect: Reads, Options: "-[abBcEiNpqrstTuwyZ] -U=", Operands: "opens..."},
	{
		Command: "grep|egrep|fgrep", Effect: Reads, Operands: "pattern? opens...", Traits: anyName, Refine: searches,
		Options: grepOptions + "-r|--recursive --include=selects --exclude=excluded --exclude-dir=excluded",
	},
	{
		Command: "rg", Effect: Reads, Operands: "pattern? opens...", Refine: searches,
		Options: `-[0aFHiIlnNopPqsSUvwxc] -e|--regexp=pattern -A= -B= -C= -m= -g|--glob=selects -t|--type= --files --hidden --no-ignore`,
	},
	{Command: "find", Effect: Reads, Traits: ownSyntax | wraps, Refine: find},
	{Command: "sed", With: "-i|--in-place[=label]", Effect: Step, Operands: "sed alters...", Refine: sed},
	{Command: "sed", With: "-e|--expression=label", Effect: Reads, Operands: "opens...", Refine: sed},
	{Command: "sed", Effect: Reads, Options: "-[Enrsuz]", Operands: "sed opens..."},
	{Command: "awk|gawk|mawk", Effect: Reads, Options: "-F=label -v=label", Operands: "awk opens..."},
	{Command: "jq", Effect: Reads, Options: "-[acCejMnrRsS]", Operands: "jq opens..."},

	{Command: "mkdir", Effect: Step, Options: "-p|--parents -v", Operands: "alters..."},
	{Command: "touch", Effect: Step, Operands: "alters..."},
	{Command: "tee", With: "-a|--append", Effect: Step, Operands: "alters..."},
	{Command: "tee", Effect: Step, Operands: "replaces..."},
	{Command: "cp", Effect: Step, Options: "-[pvn]", Forces: "-f|--force", Recurses: "-r|-R|--recursive -a|--archive", Operands: "opens... into"},
	{Command: "mv", Effect: Step, Options: "-[vn]", Forces: "-f|--force", Operands: "alters... into"},
	{Command: "rm", Effect: Destroy, Options: "-[dvi]", Forces: "-f|--force", Recurses: "-r|-R|--recursive", Operands: "removes..."},
}
