package action

const (
	diffOptions = `-[abDmRuz] -p|--patch -s|--no-patch -w|--ignore-all-space -W|--function-context
		-M|--find-renames[=] -C|--find-copies[=] -B[=] -U|--unified[=] -S=label -G=label -I=label --stat[=] --stat-width=
		--shortstat --numstat --dirstat[=] --summary --compact-summary --raw --name-only --name-status --color[=]
		--no-color --color-words[=label] --color-moved[=] --word-diff[=] --word-diff-regex=label --diff-filter=
		--diff-algorithm= --minimal --patience --histogram --no-ext-diff --no-textconv --no-renames --no-prefix
		--ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol --ignore-submodules[=]
		--submodule[=] --check --quiet --exit-code --binary --full-index --abbrev[=] --relative[=] --pickaxe-regex
		--pickaxe-all --patch-with-stat --output=saves --oneline `
	logOptions = diffOptions + `-[cEFPqt] -n|--max-count= -# -i|--regexp-ignore-case -g|--walk-reflogs -L=revision
		--oneline --graph --decorate[=] --no-decorate --all --branches[=label] --tags[=label] --remotes[=label] --not
		--exclude=label --reverse --follow --merges --no-merges --merge --first-parent --abbrev-commit --no-abbrev-commit
		--no-abbrev --skip= --since|--after=label --until|--before=label --author=label --committer=label --grep=label
		--all-match --invert-grep --extended-regexp --format=label --pretty[=label] --date=label --relative-date
		--left-right --left-only --right-only --cherry --cherry-pick --cherry-mark --topo-order --date-order
		--author-date-order --ancestry-path --boundary --full-history --full-diff --simplify-by-decoration --source
		--parents --children --no-walk[=] --cc --diff-merges= --notes[=] --no-notes --root --max-parents= --min-parents=
		--count --objects `
	refListOptions = "-i|--ignore-case --sort=label --format=label --color[=] --no-color --column[=] --no-column "
	refFilters     = "-l|--list --contains[=] --no-contains[=] --merged[=] --no-merged[=] --points-at="
	configScopes   = "--global --local --system --worktree --show-origin --show-scope --bool --int --type= -z|--null "
)

// gitReadRows are git itself, and its subcommands that only show something.
var gitReadRows = []row{
	{
		Command: "git", Effect: Reads, Options: "-v --exec-path", Traits: helps,
		Before: "-C=folder -c=setting -P|--no-pager --no-optional-locks --literal-pathspecs --no-replace-objects",
	},
	{Command: "git help", Effect: Reads, Options: "-a|--all", Operands: "(*)?"},
	{Command: "git version", Effect: Reads},
	{
		Command: "git status", Effect: Reads,
		Options: `-[vz] -s|--short -b|--branch -u|--untracked-files[=] --porcelain[=] --long --ignored[=] --show-stash
			--ahead-behind --no-renames --ignore-submodules[=]`,
		Operands: "revision...", Refine: gitStatus,
	},
	{
		Command: "git diff", Effect: Reads,
		Options:  diffOptions + "--cached|--staged --merge-base --no-index --cc --ours --theirs --base",
		Operands: "revision...", Refine: gitDiff,
	},
	{
		Command: "git {diff-tree diff-index diff-files}", Effect: Reads, Options: logOptions + "-r --cached --no-commit-id",
		Operands: "revision...", Refine: (*usage).sweepPatches,
	},
	{
		Command: "git {log show whatchanged rev-list range-diff}", Effect: Reads, Options: logOptions,
		Operands: "revision...", Refine: gitLog,
	},
	{Command: "git shortlog", Effect: Reads, Options: logOptions + "-e|--email -n|--numbered", Operands: "revision..."},
	{Command: "git reflog", Effect: Reads, Options: logOptions, Operands: "(HEAD,HEAD@*,main,master,stash,*/*)?"},
	{Command: "git reflog {show list}", Effect: Reads, Options: logOptions, Operands: "revision..."},
	{
		Command: "git {blame annotate}", Effect: Reads,
		Options: `-[beflnstw] -M[=] -C[=] -L=label -p|--porcelain --line-porcelain --date= --show-email --since=
			--abbrev[=] --ignore-rev=`,
		Operands: "revision...",
	},
	{
		Command: "git grep", Effect: Reads,
		Options: matchOptions + `-[hILpWz] -# -E|--extended-regexp -G -P|--perl-regexp --cached --name-only --heading
			--break --full-name --color[=] --no-color --all-match --max-depth= -O|--open-files-in-pager=starts`,
		Operands: "pattern? revision...", Refine: searches,
	},
	{
		Command: "git ls-files", Effect: Reads, Operands: "opens...", Traits: inFolder,
		Refine: listsNames("-c -d -m -o -z --exclude-standard"),
		Options: `-[tvz] -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -u|--unmerged
			-x|--exclude=excluded --exclude-standard --error-unmatch --directory --full-name --eol --recurse-submodules`,
	},
	{
		Command: "git ls-tree", Effect: Reads,
		Options:  "-[drtz] -l|--long --name-only --name-status --full-tree --full-name --abbrev[=] --format=label",
		Operands: "revision...",
	},
	{Command: "git cat-file", Effect: Reads, Options: "-[epst]", Operands: "revision..."},
	{
		Command: "git merge-base", Effect: Reads, Options: "-a|--all --is-ancestor --fork-point --octopus",
		Operands: "revision...", Refine: printsWord("HEAD"),
	},
	{
		Command: "git rev-parse", Effect: Reads, Operands: "revision...", Refine: gitRevParse,
		Options: `-q|--quiet --abbrev-ref[=] --short[=] --verify --symbolic --symbolic-full-name --show-toplevel
			--show-prefix --show-cdup --git-dir --git-common-dir --absolute-git-dir --git-path=label --path-format=
			--is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository
			--show-superproject-working-tree --show-object-format --all`,
	},
	{
		Command: "git {describe name-rev}", Effect: Reads,
		Options: `--tags --all --always --long --abbrev[=] --dirty[=] --contains --exact-match --first-parent
			--match=label --exclude=label --name-only`,
		Operands: "revision...",
	},
	{
		Command: "git {show-ref show-branch cherry}", Effect: Reads,
		Options:  "-[adqrsv] --heads --branches --tags --head --hash[=] --verify --quiet --all --abbrev[=]",
		Operands: "revision...",
	},
	{Command: "git for-each-ref", Effect: Reads, Options: refListOptions + refFilters + " --count=", Operands: "label..."},
	{Command: "git symbolic-ref", Effect: Reads, Options: "-q|--quiet --short", Operands: "label"},
	{
		Command: "git {check-ignore check-attr}", Effect: Reads, Options: "-[anqz] -v|--verbose --no-index --all",
		Operands: "label...",
	},
	{Command: "git check-ref-format", Effect: Reads, Options: "--branch --normalize", Operands: "label"},
	{Command: "git count-objects", Effect: Reads, Options: "-[vH]"},
	{
		Command: "git fsck", Effect: Reads,
		Options: `--full --strict --unreachable --dangling --no-dangling --no-reflogs --connectivity-only --no-progress`,
	},
	{Command: "git hash-object", Effect: Reads, Options: "--stdin -t=", Operands: "opens..."},
	{
		Command: "git ls-remote", Effect: Reads,
		Options:  `-[qt] --heads --branches --tags --refs --symref --exit-code --get-url --sort=label --upload-pack=starts`,
		Operands: "remote? label...",
	},

	{Command: "git branch", With: "--show-current", Effect: Reads, Refine: printsBranch},
	{Command: "git branch", With: refFilters, Effect: Reads, Operands: "label..."},
	{
		Command: "git branch", Effect: Reads,
		Options: refListOptions + "-a|--all -r|--remotes -v|--verbose -q|--quiet --abbrev[=] --no-abbrev",
	},
	{Command: "git tag", With: refFilters + " -n[=]", Effect: Reads, Operands: "label..."},
	{Command: "git tag", Effect: Reads, Options: refListOptions},
	{
		Command: "git stash {list show}", Effect: Reads, Options: logOptions + "--include-untracked --only-untracked",
		Operands: "revision...", Refine: (*usage).sweepPatches,
	},
	{Command: "git remote", Effect: Reads, Before: "-v|--verbose"},
	{Command: "git remote {show get-url}", Effect: Reads, Options: "-n --push --all", Operands: "remote..."},
	{Command: "git worktree list", Effect: Reads, Options: "-[vz] --porcelain"},
	{Command: "git submodule", Effect: Reads, Before: "-q|--quiet"},
	{Command: "git submodule {status summary}", Effect: Reads, Options: "--cached --recursive", Operands: "opens..."},
	{Command: "git notes {list show}", Effect: Reads, Operands: "revision?"},
	{Command: "git {bisect rerere} {log status}", Effect: Reads},
	{Command: "git sparse-checkout list", Effect: Reads},
	{Command: "git lfs {ls-files status version}", Effect: Reads},

	{Command: "git config", With: "-l|--list", Effect: Reads, Traits: showsSecret},
	{
		Command: "git config", With: "--get --get-all --get-regexp", Effect: Reads, Operands: "label",
		Refine: gitConfigValue,
	},
	{Command: "git config", Effect: Reads, Options: configScopes, Operands: "(*.*)", Refine: gitConfigValue},
	{Command: "git config get", Effect: Reads, Options: configScopes + "--all", Operands: "label", Refine: gitConfigValue},
	{Command: "git config list", Effect: Reads, Options: configScopes, Traits: showsSecret},
	{Command: "git {credential credential-* var}", Operands: "any...", Traits: showsSecret},
}
