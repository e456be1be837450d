package action

const (
	matchOptions = `-c|--count -F|--fixed-strings -i|--ignore-case -l|--files-with-matches -q|--quiet
		-v|--invert-match -w|--word-regexp -e|--regexp=pattern -m|--max-count= -A|--after-context= -B|--before-context=
		-C|--context= -n|--line-number -o|--only-matching -a|--text -H|--with-filename `
	grepOptions = matchOptions + `-[ITUz] -# -b|--byte-offset -h|--no-filename -s|--no-messages -x|--line-regexp
		-Z|--null -E|--extended-regexp -G|--basic-regexp -P|--perl-regexp -L|--files-without-match -r|--recursive
		--silent --color|--colour[=] --binary-files= --line-buffered --null-data -f|--file=opens --include=selects
		--exclude=excluded --exclude-dir=excluded`
	rgOptions = matchOptions + `-0|--null -b|--byte-offset -I|--no-filename -N|--no-line-number -p|--pretty -P|--pcre2
		-s|--case-sensitive -S|--smart-case -U|--multiline -x|--line-regexp -u|--unrestricted -g|--glob=selects
		--iglob=selects -t|--type= -T|--type-not= -d|--max-depth= -M|--max-columns= -j|--threads= -r|--replace=label
		-.|--hidden --no-ignore --files --files-without-match --color= --colors= --no-heading --heading --json --vimgrep
		--column --count-matches --multiline-dotall --sort= --sortr= --stats --trim --no-messages --max-filesize=
		--max-columns-preview --passthru --type-list --no-config --line-buffered --context-separator=label`
	sedOptions = "-[uz] -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate --posix"
	jqOptions  = `-[aCejMR] -c|--compact-output -n|--null-input -r|--raw-output -s|--slurp -S|--sort-keys --tab
		--indent= --raw-input --exit-status --join-output --seq --stream --arg=label --argjson=label --slurpfile=opens
		--rawfile=opens`
	yqOptions = `-[CeMNnPr] -o|--output-format= -p|--input-format= -I|--indent= --no-colors --prettyPrint
		--unwrapScalar[=]`
)

// textRows are the programs that show, search and filter what files hold.
var textRows = []row{
	{
		Command: "cat", Effect: Reads, Options: "-[AbEensTtuv] --number --show-all --squeeze-blank", Operands: "opens...",
		Traits: anyName | printsFiles,
	},
	{
		Command: "{head tail}", Effect: Reads, Options: "-[rvz] -q|--quiet -c|--bytes= -n|--lines= -#",
		Operands: "opens...", Traits: anyName | printsFiles, Refine: filtersNames("-n -# -z"),
	},
	{Command: "tail", With: "-f|--follow -F", Effect: Step, Operands: "opens...", Traits: anyName}, // It does not end.
	{Command: "tac", Effect: Reads, Options: "-[br] -s=label", Operands: "opens...", Traits: anyName | printsFiles},
	{Command: "rev", Effect: Reads, Operands: "opens...", Traits: anyName},
	{
		Command: "nl", Effect: Reads, Options: "-p -b= -i= -n= -v= -w= -s=label",
		Operands: "opens...", Traits: anyName | printsFiles,
	},
	{
		Command: "bat|batcat", Effect: Reads,
		Options: "-[AnpP] --plain -l|--language= -r|--line-range= --style= --color= --paging=(never)", Operands: "opens...",
		Traits: printsFiles,
	},
	{
		Command: "wc", Effect: Reads, Options: "-c|--bytes -L|--max-line-length -l|--lines -m|--chars -w|--words",
		Operands: "opens...", Traits: anyName, Refine: countsInput,
	},
	{
		Command: "cut", Effect: Reads, Operands: "opens...", Traits: anyName | printsFiles,
		Options: `-[nsz] -b|--bytes=label -c|--characters=label -f|--fields=label -d|--delimiter=label --complement
			--only-delimited --output-delimiter=label`,
	},
	{
		Command: "tr", Effect: Reads, Options: "-[Ct] -c|--complement -d|--delete -s|--squeeze-repeats",
		Operands: "label...", Traits: anyName | optionsFirst,
	},
	{
		Command: "paste", Effect: Reads, Options: "-z -s|--serial -d|--delimiters=label", Operands: "opens...",
		Traits: anyName | printsFiles,
	},
	{
		Command: "join", Effect: Reads,
		Options:  "-z -i|--ignore-case -1= -2= -a= -j= -o= -v= -e=label -t=label --header --nocheck-order",
		Operands: "opens...", Traits: anyName,
	},
	{
		Command: "comm", Effect: Reads, Options: "-[123iz] --nocheck-order --output-delimiter=label", Operands: "opens...",
		Traits: anyName,
	},
	{
		Command: "column", Effect: Reads, Options: "-[entx] -c= -o=label -s=label",
		Operands: "opens...", Traits: anyName | printsFiles,
	},
	{
		Command: "{fold fmt}", Effect: Reads, Options: "-[bcsu] -w|--width= -#",
		Operands: "opens...", Traits: anyName | printsFiles,
	},
	{Command: "{expand unexpand}", Effect: Reads, Options: "-[ai] -t|--tabs= -#", Operands: "opens...", Traits: anyName},
	{
		Command: "pr", Effect: Reads, Options: "-[adJmtT] -# -l= -w= -s[=label] -n[=label]", Operands: "opens...",
		Traits: anyName | printsFiles,
	},
	{Command: "colrm", Effect: Reads, Operands: "label..."},
	{
		Command: "numfmt", Effect: Reads, Options: "--to= --from= --field= --suffix=label --padding= --header[=]",
		Operands: "label...",
	},
	{Command: "sort", With: "-o|--output=replaces", Effect: Step, Operands: "opens..."},
	{
		Command: "sort", Effect: Reads, Operands: "opens...", Refine: filtersNames("-n -r -u -z"),
		Options: `-[bcCdimM] -f|--ignore-case -g|--general-numeric-sort -h|--human-numeric-sort -n|--numeric-sort
			-r|--reverse -R|--random-sort -s|--stable -u|--unique -V|--version-sort -z|--zero-terminated -k|--key=
			-t|--field-separator=label --compress-program=starts`,
		Traits: printsFiles,
	},
	{
		Command: "uniq", Effect: Reads, Options: "-[Dz] -c|--count -d|--repeated -i|--ignore-case -u|--unique -f= -s= -w=",
		Operands: "opens?", Traits: optionsFirst, Refine: filtersNames(""),
	},
	{Command: "shuf", Effect: Reads, Options: "-z -n|--head-count= -i|--input-range=", Operands: "opens?"},
	{Command: "cmp", Effect: Reads, Options: "-[bl] -s|--silent|--quiet -n=", Operands: "opens...", Traits: anyName},
	{
		Command: "{diff colordiff}", Effect: Reads, Operands: "opens...", Refine: diff,
		Options: `-[acdeEptTuZ] -b|--ignore-space-change -B|--ignore-blank-lines -i|--ignore-case -N|--new-file
			-q|--brief -r|--recursive -s|--report-identical-files -w|--ignore-all-space -y|--side-by-side -C= -U= -I=label
			-W|--width= -x|--exclude=excluded --unified[=] --color[=] --suppress-common-lines --strip-trailing-cr
			--label=label --old-line-format=label --new-line-format=label --unchanged-line-format=label
			--changed-group-format=label --unchanged-group-format=label`,
	},

	{
		Command: "od", Effect: Reads, Options: "-[abcdfilosvx] -A= -j= -N= -t= -w[=]",
		Operands: "opens...", Traits: anyName | printsFiles,
	},
	{
		Command: "hexdump", Effect: Reads, Options: "-[bcCdovx] -n= -s= -e=label",
		Operands: "opens...", Traits: anyName | printsFiles,
	},
	{
		Command: "xxd", Effect: Reads, Options: "-[bipu] -l= -s= -c= -g=", Operands: "opens?",
		Traits: optionsFirst | oneDash | printsFiles,
	},
	{Command: "base64", Effect: Reads, Options: "-d|-D|--decode -w|--wrap=", Operands: "opens?", Traits: printsFiles},
	{Command: "iconv", Effect: Reads, Options: "-[cl] -f|--from-code=label -t|--to-code=label", Operands: "opens..."},
	{
		Command: "strings", Effect: Reads, Options: "-a -n= -t= -#",
		Operands: "opens...", Refine: takesNoOptionFile, Traits: printsFiles,
	},
	{Command: "readelf", Effect: Reads, Options: "-[adehlnrsSW]", Operands: "opens...", Refine: takesNoOptionFile},
	{
		Command: "{nm objdump size}", Effect: Reads, Options: "-[CdDfghprStTux]", Operands: "opens...",
		Refine: takesNoOptionFile,
	},
	{
		Command: "{md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum md5}", Effect: Reads,
		Options: "-[bqtz] --tag", Operands: "opens...", Traits: anyName,
	},
	{Command: "shasum", Effect: Reads, Options: "-[bt] -a|--algorithm=", Operands: "opens...", Traits: anyName},
	{Command: "{zcat gzcat bzcat xzcat zstdcat}", Effect: Reads, Options: "-[fq]", Operands: "opens..."},

	{
		Command: "{grep|egrep|fgrep zgrep}", Effect: Reads, Options: grepOptions, Operands: "pattern? opens...",
		Traits: anyName, Refine: searches,
	},
	// It follows symbolic links, which may lead anywhere.
	{
		Command: "grep|egrep|fgrep", With: "-R", Effect: Step, Operands: "pattern? opens...", Traits: anyName,
		Refine: searches,
	},
	{Command: "rg", Effect: Reads, Options: rgOptions, Operands: "pattern? opens...", Refine: searches},
	{Command: "rg", With: "--pre=starts --hostname-bin=starts", Operands: "any..."},

	{
		Command: "sed|gsed", With: "-i|--in-place[=label]", Effect: Step, Options: "-e|--expression=label",
		Operands: "later...", Refine: sedInPlace,
	},
	{
		Command: "sed|gsed", With: "-e|--expression=label", Effect: Reads,
		Operands: "opens...", Refine: sedExpressions, Traits: printsFiles,
	},
	{Command: "sed|gsed", Effect: Reads, Options: sedOptions, Operands: "sed opens...", Traits: scripted | printsFiles},
	{
		Command: "awk|gawk|mawk|nawk", Effect: Reads, Options: "-F=label -v=label", Operands: "awk opens...",
		Traits: scripted | printsFiles,
	},
	{
		Command: "jq", Effect: Reads, Options: jqOptions,
		Operands: "jq opens...", Respell: jqArguments, Traits: printsFiles,
	},
	{Command: "jq", Effect: Reads, Options: jqOptions},
	{Command: "yq", With: "-i|--inplace", Effect: Step, Operands: "jq alters...", Refine: yq},
	{Command: "yq", Effect: Reads, Options: yqOptions, Operands: "jq opens...", Refine: yq, Traits: printsFiles},
	{Command: "yq eval|e", Effect: Reads, Options: yqOptions, Operands: "jq opens...", Refine: yq, Traits: printsFiles},
	{
		Command: "json.tool", Effect: Reads, Options: "--sort-keys --compact --indent= --json-lines --no-ensure-ascii",
		Operands: "opens?", From: "pypi",
	},
	{Command: "xmllint", Effect: Reads, Options: "--noout --format --nonet --xpath=label", Operands: "loads..."},
	{
		Command: "{cloc tokei scc}", Effect: Reads, Options: "--exclude-dir=excluded --exclude=excluded --by-file",
		Operands: "loads...", Traits: inFolder,
	},
}
