package action

const (
	diffOptions = `-[bMpRuwWz] -U|--unified[=] --stat[=] --shortstat --numstat --name-only --name-status --color[=] --no-color
		--diff-filter= `
	logOptions = diffOptions + `-n|--max-count= -# -S=label -G=label --oneline --graph --decorate[=] --all --reverse --follow
		--since= --author= --grep=label --format=label --pretty[=label] --date= `
)

var gitRows = []row{
	{Command: "git", Effect: Reads, Options: "--version", Before: "-C=folder -P|--no-pager"},
	{Command: "git status", Effect: Reads, Options: "-s|--short -b|--branch -u|--untracked-files[=] --porcelain[=]", Operands: "revision..."},
	{Command: "git diff", Effect: Reads, Options: diffOptions + "--cached --staged", Operands: "revision..."},
	{Command: "git log|show", Effect: Reads, Options: logOptions, Operands: "revision..."},
	{Command: "git merge-base", Effect: Reads, Operands: "revision...", Refine: printsWord("HEAD")},
	{Command: "git ls-files", Effect: Reads, Options: "-[cdmoz]", Operands: "opens...", Traits: inFolder, Refine: listsNames("-c -d -m -o -z")},

	{Command: "git add", Effect: Step, Options: "-A|--all -u|--update", Operands: "opens..."},
	{Command: "git commit", With: "-n|--no-verify", Effect: Change, Width: Forced, Operands: "opens..."},
	{Command: "git commit", Effect: Step, Options: "-a|--all -m|--message=text -q|--quiet", Operands: "opens..."},
	{Command: "git fetch", Effect: Step, Options: "--all -q|--quiet", Operands: "remote? label..."},
	{Command: "git checkout", With: "-b=label", Effect: Step, Operands: "revision?", Refine: gitSwitch},
	{Command: "git checkout", Effect: Step, Options: "-q|--quiet", Operands: "label...", Refine: gitCheckout},
	{Command: "git branch", With: "--show-current", Effect: Reads, Refine: printsBranch},
	{Command: "git branch", With: "-l|--list", Effect: Reads, Operands: "label..."},
	{Command: "git branch", With: "-d|--delete", Effect: Destroy, Forces: "-f|--force", Operands: "branch..."},
	{Command: "git branch", With: "-D", Effect: Destroy, Width: Forced, Operands: "branch..."},
	{Command: "git branch", Effect: Reads, Options: "-a|--all -r|--remotes -v|--verbose"},
	{Command: "git branch", Effect: Step, Operands: "label revision?"},
	{Command: "git stash", Effect: Step, Options: "-u|--include-untracked -m|--message=text"},
	{Command: "git stash list", Effect: Reads},
	{Command: "git stash pop|apply", Effect: Step, Operands: "label?"},
	{Command: "git stash clear", Effect: Destroy},
	{Command: "git stash drop", Effect: Destroy, Operands: "name?"},
	{Command: "git reset", With: "--hard", Effect: Destroy, Width: Forced, Operands: "revision?"},
	{Command: "git clean", Effect: Destroy, Options: "-[dfxX]", Operands: "removes...", Width: Recursive, Traits: inFolder},
	{Command: "git push", With: "-d|--delete", Effect: Destroy, Operands: "remote label...", Refine: gitPush},
	{
		Command: "git push", Effect: Send, Options: "-u|--set-upstream -q|--quiet", Operands: "remote? label...", Refine: gitPush,
		Forces: "-f|--force --force-with-lease[=]", Recurses: "--all --tags",
	},

	{Command: "gh", Effect: Reads, Options: "--version", Inherited: "-R|--repo=scope"},
	{Command: "gh pr view|diff|checks|list", Effect: Reads, Options: "--json= -q|--jq=jq -c|--comments", Operands: "record?"},
	{Command: "gh pr create", Effect: Send, Options: "-t|--title=text -b|--body=text -B|--base=branch -d|--draft"},
	{Command: "gh pr merge", Effect: Send, Options: "-s|--squash", Forces: "--admin", Operands: "record?"},
	{Command: "gh auth token", Effect: Reads, Traits: showsSecret},
}
