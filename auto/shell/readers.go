package shell

// reader describes a program that changes nothing as long as it is given only these options.
// None of them writes, starts a program or takes file names from a file.
type reader struct {
	flags  string // Short options with no value.
	valued string // Short options with a value.
	marks  string // Short options whose value is a separator or a format on every system.
	long   string // Long options. One that ends in = takes a value, which must be attached.

	counts bool // -5 is a count.
	lists  bool // With no operand it may read the current folder.
	// pattern, when set, accepts the first operand, or each value of -e, as a pattern or a script.
	pattern     func(string) bool
	text        bool // Its operands are text, not files.
	noOperands  bool // An operand would make it write.
	oneOperand  bool // A second operand would.
	detached    bool // An option's value is the next word, whatever follows its letter.
	atFiles     bool // It takes more arguments from a file that is named as @FILE.
	expression  bool // Its words are an expression, in which -- is an operand and ends nothing.
	anyFileName bool // No option does harm, so a glob may expand to a name that looks like one.
}

func anyPattern(string) bool { return true }

const (
	grepOptions = `--line-number --ignore-case --count --files-with-matches --files-without-match --fixed-strings
		--word-regexp --line-regexp --invert-match --only-matching --color= --max-count= --context= --after-context=
		--before-context= --with-filename --no-filename --quiet --null --text --no-messages --byte-offset `
	diffOptions = `--stat --stat= --shortstat --numstat --name-only --name-status --summary --patch --no-patch --color
		--color= --no-color --word-diff --unified= --diff-filter= --no-ext-diff --ignore-all-space --ignore-space-change
		--raw --compact-summary --find-renames --no-renames --function-context --dirstat --minimal --patience `
	logOptions = diffOptions + `--oneline --graph --decorate --decorate= --no-decorate --all --branches --tags --remotes
		--reverse --follow --merges --no-merges --first-parent --abbrev-commit --max-count= --skip= --since= --until=
		--after= --before= --author= --committer= --grep= --date= --format= --pretty= --left-right --topo-order `
)

var (
	grep = reader{
		flags: "abcEFGhHiIlLnoPqrsTUvwxzZ", valued: "ABCem", counts: true, lists: true, pattern: anyPattern, anyFileName: true,
		long: grepOptions + `--color --colour --colour= --recursive --extended-regexp --perl-regexp --include= --exclude=
			--exclude-dir= --binary-files= --line-buffered --null-data`,
	}
	awk      = reader{valued: "v", marks: "F", pattern: awkOnlyPrints}
	checksum = reader{flags: "btz", long: "--tag", anyFileName: true}
	unpacker = reader{flags: "fq"}
)

var readers = map[string]reader{
	"pwd":    {flags: "LP", lists: true, noOperands: true},
	"true":   {text: true},
	"false":  {text: true},
	"whoami": {noOperands: true},
	"uname":  {flags: "amnoprsv", noOperands: true},
	"seq":    {flags: "w", marks: "fs", text: true},
	"test":   {flags: "defLrswx", expression: true},

	"basename": {flags: "az", marks: "s", text: true, anyFileName: true},
	"dirname":  {flags: "z", text: true, anyFileName: true},
	"readlink": {flags: "efmnqsvz", anyFileName: true},
	"realpath": {flags: "emqsz", anyFileName: true},
	"stat":     {flags: "Lt", marks: "c", long: "--format= --printf= --terse", anyFileName: true},
	"file":     {flags: "bhikL", long: "--brief --mime --mime-type --mime-encoding"},
	"ls": {
		flags: "1aAbBcCdfFgGhHiklmnNopqQrRsStuUvxX", lists: true, anyFileName: true,
		long: `--all --almost-all --color --color= --group-directories-first --human-readable --reverse --recursive
			--directory --classify --full-time --sort= --time= --time-style= --format= --ignore= --hide= --block-size=`,
	},
	"du": {
		flags: "0abchkmsSx", valued: "Bdt", lists: true, anyFileName: true,
		long: "--max-depth= --all --total --summarize --human-readable --apparent-size --bytes --si --time --exclude= --block-size=",
	},
	"tree": {flags: "aCdDfFghinpqrstuvJ", valued: "LIP", long: "--dirsfirst --noreport --du --prune --gitignore --charset=", lists: true, detached: true},

	"cat":      {flags: "AbEensTtuv", long: "--number --show-all --squeeze-blank", anyFileName: true},
	"tac":      {flags: "br", marks: "s", anyFileName: true},
	"rev":      {anyFileName: true},
	"nl":       {flags: "p", valued: "binvw", marks: "s", anyFileName: true},
	"head":     {flags: "qvz", valued: "cn", long: "--lines= --bytes= --quiet", counts: true, anyFileName: true},
	"tail":     {flags: "qrvz", valued: "cn", long: "--lines= --bytes= --quiet", counts: true, anyFileName: true},
	"wc":       {flags: "cLlmw", long: "--lines --words --bytes --chars --max-line-length", anyFileName: true},
	"cut":      {flags: "nsz", valued: "bcf", marks: "d", long: "--complement --delimiter= --fields= --characters= --output-delimiter=", anyFileName: true},
	"tr":       {flags: "cCdst", long: "--delete --squeeze-repeats --complement", text: true},
	"paste":    {flags: "sz", marks: "d", long: "--serial --delimiters=", anyFileName: true},
	"join":     {flags: "iz", valued: "12ajov", marks: "et", long: "--header --nocheck-order --ignore-case", anyFileName: true},
	"comm":     {flags: "123iz", long: "--nocheck-order --output-delimiter=", anyFileName: true},
	"column":   {flags: "entx", valued: "c", marks: "os", anyFileName: true},
	"fold":     {flags: "bs", valued: "w", counts: true, anyFileName: true},
	"fmt":      {flags: "csu", valued: "w", counts: true, anyFileName: true},
	"expand":   {flags: "i", valued: "t", counts: true, anyFileName: true},
	"unexpand": {flags: "a", valued: "t", anyFileName: true},
	"uniq":     {flags: "cdDiuz", valued: "fsw", long: "--count --repeated --unique --ignore-case", oneOperand: true},
	"sort": {
		flags: "bcCdfghimMnrRsuVz", valued: "k", marks: "t",
		long: `--reverse --unique --numeric-sort --human-numeric-sort --general-numeric-sort --version-sort --random-sort
			--ignore-case --stable --zero-terminated --key= --field-separator=`,
	},
	"shuf": {flags: "z", valued: "n"},
	"cmp":  {flags: "bls", valued: "n", long: "--silent --quiet", anyFileName: true},
	"diff": {
		flags: "abBcdeEiNpqrstTuwyZ", valued: "CIUWx",
		long: `--brief --recursive --unified --unified= --side-by-side --suppress-common-lines --new-file --ignore-case
			--ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr --report-identical-files
			--color --color= --exclude= --width= --old-line-format= --new-line-format= --unchanged-line-format=
			--changed-group-format= --unchanged-group-format=`,
	},

	"od":      {flags: "abcdfilosvx", valued: "AjNt", anyFileName: true},
	"hexdump": {flags: "bcCdovx", valued: "ns", marks: "e", anyFileName: true},
	"xxd":     {flags: "bpu", oneOperand: true},
	"strings": {flags: "a", valued: "nt", counts: true, atFiles: true},
	"readelf": {flags: "adehlnrsSW", atFiles: true},
	"md5sum":  checksum, "sha1sum": checksum, "sha256sum": checksum, "sha512sum": checksum, "cksum": checksum,
	"shasum": {flags: "bt", valued: "a", anyFileName: true},
	"zcat":   unpacker, "bzcat": unpacker, "xzcat": unpacker,

	"grep": grep, "egrep": grep, "fgrep": grep,
	"rg": {
		flags: "0acFHiIlnNopPqsSUvwx", valued: "ABCdegmMtT", lists: true, pattern: anyPattern,
		long: grepOptions + `--no-heading --heading --smart-case --case-sensitive --glob= --iglob= --type= --type-not= --files
			--hidden --no-ignore --json --vimgrep --column --count-matches --multiline --pcre2 --sort= --max-depth=
			--max-columns= --no-line-number --stats --trim`,
	},
	"sed": {flags: "Enrsuz", valued: "e", long: "--quiet --silent --regexp-extended", pattern: sedOnlyPrints},
	"awk": awk, "gawk": awk, "mawk": awk, "nawk": awk,
	"jq": {flags: "acCejMnrRsS", long: "--raw-output --compact-output --slurp --sort-keys --tab", pattern: jqOnlyPrints},

	"git status":     {flags: "bsuvz", long: "--short --branch --porcelain --porcelain= --ignored --untracked-files --untracked-files=", lists: true},
	"git diff":       {flags: "bMpRuwWz", valued: "U", long: diffOptions + "--cached --staged --check --quiet --exit-code --merge-base", lists: true},
	"git log":        {flags: "iMpsw", valued: "nGS", long: logOptions, counts: true, lists: true},
	"git show":       {flags: "Mpsw", long: logOptions, lists: true},
	"git shortlog":   {flags: "ens", long: "--all --no-merges --summary --numbered --email --since= --until=", lists: true},
	"git rev-list":   {valued: "n", long: "--count --all --left-right --max-count= --no-merges --first-parent --since=", counts: true, lists: true},
	"git blame":      {flags: "elsw", valued: "L", long: "--porcelain --line-porcelain --date=", lists: true},
	"git ls-files":   {flags: "cdimostuz", long: "--cached --deleted --modified --others --ignored --stage --exclude-standard", lists: true},
	"git ls-tree":    {flags: "dlrtz", long: "--name-only --long", lists: true},
	"git rev-parse":  {flags: "q", long: "--abbrev-ref --short --show-toplevel --verify --is-inside-work-tree --git-dir", lists: true},
	"git merge-base": {long: "--is-ancestor --all", lists: true},
	"git describe":   {long: "--tags --always --long --abbrev=", lists: true},
	"git grep":       {flags: "cEFhHiIlLnoPqvwz", valued: "ABCe", long: grepOptions + "--cached --name-only", lists: true, pattern: anyPattern},
	"git branch":     {flags: "arv", long: "--all --list --remotes --show-current --merged --no-merged --sort=", lists: true, noOperands: true},
	"git tag":        {flags: "ln", long: "--list --sort=", lists: true, noOperands: true},
	"git remote":     {lists: true, noOperands: true},
}
