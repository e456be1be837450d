package action

const (
	tarOptions = `-[ajJvzp] --gzip --bzip2 --xz --zstd --verbose --exclude=excluded --strip-components= --wildcards
		--to-command=starts -I|--use-compress-program=starts -F|--info-script=starts --new-volume-script=starts
		--rsh-command=starts --checkpoint-action=starts `
	copyOptions = "-[ipPv] -n|--no-clobber -T|--no-target-directory --verbose --preserve[=]"
	packers     = "{gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd}"
)

// fileRows are the programs that list, make, move, pack and remove files.
var fileRows = []row{
	{
		Command: "ls", Effect: Reads, Operands: "opens...", Traits: anyName | inFolder | namesOnly,
		Refine: listsNames("-1 -A -d -r -S -t"),
		Options: `-[1@bBcCefgGHiklmnNoOpqQsStuUvxX] -a|--all -A|--almost-all -d|--directory -F|--classify
			-h|--human-readable -r|--reverse -R|--recursive --color[=] --group-directories-first --full-time --sort= --time=
			--time-style=label --format= -I|--ignore=excluded --hide=excluded --block-size=`,
	},
	{
		Command: "eza|exa", Effect: Reads,
		Options:  "-[1adlRT] --long --all --tree --git --git-ignore -L|--level= -I|--ignore-glob=excluded",
		Operands: "opens...", Traits: inFolder,
	},
	{
		Command: "tree", Effect: Reads, Operands: "opens...", Traits: inFolder, Refine: tree,
		Options: `-[aCdDfFghinpqrstuvJ] -L= -I=excluded -P=label --dirsfirst --noreport --du --prune --gitignore
			--charset= --filelimit=`,
	},
	{
		Command: "du", Effect: Reads, Operands: "opens...", Traits: anyName | inFolder,
		Options: `-[0kmSx] -a|--all -b|--bytes -c|--total -h|--human-readable -s|--summarize -B|--block-size=
			-d|--max-depth= -t= --apparent-size --si --time --exclude=excluded`,
	},
	{
		Command: "stat", Effect: Reads, Options: "-[Lx] -t|--terse -c|--format=label --printf=label -f[=label]",
		Operands: "opens...", Traits: anyName | namesOnly,
	},
	{
		Command: "file", Effect: Reads, Options: "-[hiIkL] -b|--brief --mime --mime-type --mime-encoding",
		Operands: "opens...",
	},
	{
		Command: "{readlink realpath}", Effect: Reads, Options: "-[efmnqsvz] --relative-to=opens", Operands: "opens...",
		Traits: anyName,
	},
	{Command: "{basename dirname}", Effect: Reads, Options: "-[az] -s=label", Operands: "text...", Traits: anyName},
	{Command: "find", Effect: Reads, Traits: ownSyntax | wraps | scripted, Refine: find},
	{
		Command: "fd|fdfind", Effect: Reads, Operands: "label? opens...", Traits: inFolder,
		Options: `-[01aFgipsu] -H|--hidden -I|--no-ignore -e|--extension= -t|--type= -d|--max-depth=
			-E|--exclude=excluded -S|--size= --glob --full-path --color= --max-results= --changed-within= --changed-before=`,
	},
	{Command: "fd|fdfind", With: "-x|--exec -X|--exec-batch", Operands: "any...", Refine: fdExec},

	{Command: "mkdir", Effect: Step, Options: "-p|--parents -v", Operands: "alters..."},
	{Command: "mktemp", Effect: Step, Options: "-d|--directory -q --suffix="},
	{Command: "touch", Effect: Step, Options: "-[acm]", Operands: "alters..."},
	{Command: "tee", With: "-a|--append", Effect: Step, Operands: "alters..."},
	{Command: "tee", Effect: Step, Operands: "replaces..."},
	{
		Command: "cp", Effect: Step, Options: copyOptions, Forces: "-f|--force", Recurses: "-r|-R|--recursive -a|--archive",
		Operands: "opens... into", Refine: copies,
	},
	{Command: "cp", With: "-t|--target-directory=into", Effect: Step, Operands: "opens...", Refine: copies},
	{Command: "mv", Effect: Step, Options: copyOptions, Forces: "-f|--force", Operands: "alters... into", Refine: moves},
	{Command: "mv", With: "-t|--target-directory=into", Effect: Step, Operands: "alters...", Refine: moves},
	// Later commands would follow a link, so nod could not tell where they write.
	{Command: "ln", Effect: Change, Options: "-[nrTv] -s|--symbolic", Operands: "touches touches..."},
	{Command: "ln", With: "-f|--force", Effect: Destroy, Width: Forced, Operands: "touches... replaces"},
	{Command: "install", Effect: Change, Options: "-[dDpv] -m|--mode= -o=name -g=name", Operands: "opens... into"},
	{Command: "chmod", Effect: Step, Options: "-v", Operands: "(+x,u+x,a+x,ug+x,755,0755,644,0644) alters..."},
	{Command: "chmod", Effect: Change, Options: "-[fv]", Recurses: "-R|--recursive", Operands: "label alters..."},
	{Command: "{chown chgrp}", Effect: Change, Options: "-[fhv]", Recurses: "-R|--recursive", Operands: "name alters..."},
	{Command: "{dos2unix unix2dos}", Effect: Step, Options: "-[kq]", Operands: "alters..."},
	{Command: "patch", With: "--dry-run", Effect: Reads, Operands: "opens?"},
	{Command: "patch", With: "-R|--reverse", Effect: Destroy, Operands: "replaces?"},
	{
		Command: "patch", Effect: Step, Options: "-[Nsu] -p|--strip= -i|--input=loads", Operands: "alters?",
		Refine: appliesPatch,
	},

	{
		Command: "rm", Effect: Destroy, Options: "-[diI] -v|--verbose", Forces: "-f|--force --no-preserve-root",
		Recurses: "-r|-R|--recursive", Operands: "removes...",
	},
	{
		Command: "{rmdir unlink trash trash-put}", Effect: Destroy, Options: "-[pv] --ignore-fail-on-non-empty",
		Operands: "removes...",
	},
	{
		Command: "{shred srm}", Effect: Destroy, Options: "-[uvz] -n=", Forces: "-f|--force", Recurses: "-r",
		Operands: "removes...",
	},
	{
		Command: "{rimraf del-cli}", Effect: Destroy, Options: "-g|--glob", Width: Recursive | Forced,
		Operands: "removes...", From: "npm",
	},
	{Command: "truncate", Effect: Destroy, Options: "-c -s|--size=label", Operands: "replaces..."},
	{Command: "dd", Effect: Destroy, Operands: "label...", Refine: dd},

	{
		Command: "tar|gtar|bsdtar", With: "-t|--list", Effect: Reads, Options: "-f|--file=opens", Operands: "label...",
		Refine: tar,
	},
	{
		Command: "tar|gtar|bsdtar", With: "--remove-files --delete", Effect: Destroy,
		Options: "-c|--create -f|--file=replaces", Operands: "removes...",
	},
	{
		Command: "tar|gtar|bsdtar", With: "-c|--create", Effect: Step, Options: "-f|--file=replaces", Operands: "opens...",
		Traits: takesFolders, Refine: tar,
	},
	{
		Command: "tar|gtar|bsdtar", With: "-x|--extract", Effect: Change,
		Options: "-[kO] -f|--file=opens -C|--directory=touches", Operands: "name...", Refine: tar,
	},
	{Command: "tar|gtar|bsdtar", Options: tarOptions, Operands: "any...", Respell: tarLetters},
	{Command: "unzip", With: "-[ltv]", Effect: Reads, Operands: "opens label...", Traits: optionsFirst},
	{Command: "unzip", With: "-p", Effect: Reads, Operands: "opens opens...", Traits: optionsFirst},
	{
		Command: "unzip", With: "-o", Effect: Destroy, Width: Forced, Options: "-d=replaces", Operands: "opens name...",
		Refine: (*usage).sweepWritten,
	},
	{
		Command: "unzip", Effect: Change, Options: "-[jnq] -d=touches", Operands: "opens name...",
		Refine: (*usage).sweepWritten,
	},
	{Command: "zipinfo", Effect: Reads, Options: "-[12hlmstv]", Operands: "opens label..."},
	{Command: "zip", With: "-m|--move -d|--delete", Effect: Destroy, Operands: "alters removes..."},
	{
		Command: "zip", Effect: Step, Options: "-[9jqT] -x=excluded -TT|--unzip-command=starts", Recurses: "-r",
		Operands: "alters opens...",
	},
	{Command: packers, With: "-c|--stdout -l|--list -t|--test", Effect: Reads, Operands: "opens..."},
	{Command: packers, With: "-f|--force", Effect: Change, Width: Forced, Operands: "alters..."},
	{Command: packers, Effect: Step, Options: "-[qv] -# -d|--decompress -k|--keep", Operands: "alters..."},
}
