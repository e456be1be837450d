package action

const (
	strategyOptions = "-s|--strategy=(ort,recursive,resolve,octopus) -X|--strategy-option= "
	mergeOptions    = strategyOptions + `-q|--quiet -v|--verbose --ff --no-ff --ff-only --squash --commit --no-commit
		--no-edit --stat --no-stat --autostash --signoff --log[=] --allow-unrelated-histories `
	fetchOptions = `-q|--quiet -v|--verbose --all -p|--prune -t|--tags --no-tags --depth= --deepen= --unshallow
		--dry-run --recurse-submodules[=] --no-recurse-submodules --progress --upload-pack=starts `
	switchOptions = "-q|--quiet -d|--detach -t|--track[=] --no-track --guess --no-guess "
	stashOptions  = "-u|--include-untracked -k|--keep-index --no-keep-index -S|--staged -q|--quiet -m|--message=text"
	configWrites  = `--global --local --system --worktree --add --replace-all --unset --unset-all --remove-section
		--bool --type= -f|--file=alters`
)

// gitRows are git's subcommands that change something.
var gitRows = []row{
	{
		Command: "git add|stage", Effect: Step,
		Options: "-A|--all -u|--update -v|--verbose -n|--dry-run -N|--intent-to-add --renormalize --chmod=",
		Forces:  "-f|--force", Operands: "revision...",
	},
	{Command: "git commit", With: "-n|--no-verify --no-gpg-sign", Effect: Change, Width: Forced, Operands: "revision..."},
	{
		Command: "git commit", Effect: Step, Operands: "revision...",
		Options: `-a|--all -m|--message=text -F|--file=opens -q|--quiet -v|--verbose -s|--signoff -S|--gpg-sign[=]
			-o|--only -i|--include -C|--reuse-message= --amend --no-edit --allow-empty --fixup= --squash= --author=text
			--date=label --reset-author --trailer=text --cleanup= --dry-run`,
	},
	{Command: "git mv", Effect: Step, Options: "-[knv]", Operands: "alters alters..."},
	{Command: "git mv", With: "-f|--force", Effect: Destroy, Width: Forced, Operands: "alters... into"},
	{Command: "git rm", With: "--cached -n|--dry-run", Effect: Step, Operands: "revision..."},
	{
		Command: "git rm", Effect: Destroy, Options: "-q|--quiet --ignore-unmatch", Forces: "-f|--force", Recurses: "-r",
		Operands: "removes...", Refine: matchesGlobs,
	},
	{Command: "git init", Effect: Step, Options: "-q|--quiet -b|--initial-branch=", Operands: "alters?"},
	{
		Command: "git clone", Effect: Change, Operands: "url alters?",
		Options: `-q|--quiet -b|--branch=label --depth= --single-branch --bare --filter= --no-checkout --recursive
			--recurse-submodules -u|--upload-pack=starts -c|--config=setting`,
	},

	{
		Command: "git fetch", Effect: Step, Options: fetchOptions + "--filter= -j|--jobs=", Forces: "-f|--force",
		Operands: "remote? label...", Refine: gitFetch,
	},
	{
		Command: "git pull", Effect: Step, Options: fetchOptions + mergeOptions + "-r|--rebase[=] --no-rebase",
		Operands: "remote? label...", Refine: gitFetch,
	},
	{Command: "git merge", Effect: Step, Options: mergeOptions + "-m=text --continue --abort", Operands: "revision..."},
	{Command: "git rebase", With: "--skip", Effect: Destroy},
	{
		Command: "git rebase", Effect: Step, Operands: "revision...", Refine: leavesBranch,
		Options: strategyOptions + `-q|--quiet -v|--verbose -i|--interactive -r|--rebase-merges --onto= --keep-base
			--root --autosquash --no-autosquash --autostash --update-refs --signoff --continue --abort -x|--exec=starts`,
	},
	{
		Command: "git {cherry-pick revert}", Effect: Step,
		Options: strategyOptions + `-x -n|--no-commit -m|--mainline= --signoff -s --no-edit --ff --allow-empty --continue
			--abort --quit --skip`,
		Operands: "revision...",
	},
	{
		Command: "git merge-tree", Effect: Step, Options: "--write-tree --name-only --no-messages --merge-base=",
		Operands: "revision...",
	},
	{
		Command: "git apply", With: "--check --stat --numstat --summary", Effect: Reads, Options: "-R|--reverse",
		Operands: "opens...",
	},
	{Command: "git apply", With: "-R|--reverse", Effect: Destroy, Operands: "opens..."},
	{
		Command: "git apply", Effect: Step,
		Options:  "-3|--3way -v|--verbose -p= --cached --index --reject --recount --whitespace= --ignore-whitespace",
		Operands: "loads...", Refine: appliesPatch,
	},
	{
		Command: "git am", Effect: Step, Options: "-3|--3way -s|--signoff --continue --abort", Operands: "loads...",
		Refine: appliesPatch,
	},
	{
		Command: "git format-patch", With: "--stdout", Effect: Reads, Operands: "revision...",
		Refine: (*usage).sweepTracked,
	},
	{Command: "git format-patch", Effect: Step, Options: "-# -o|--output-directory=alters", Operands: "revision..."},
	{
		Command: "git archive", Effect: Step,
		Options: "--format=(tar,zip,tgz,tar.gz) --prefix=label -o|--output=replaces --exec=starts", Operands: "revision...",
		Refine: (*usage).sweepTracked,
	},

	{
		Command: "git checkout", With: "-B=branch -f|--force", Effect: Destroy, Width: Forced, Operands: "any...",
		Refine: gitSwitch,
	},
	{
		Command: "git checkout", With: "--ours --theirs -p|--patch", Effect: Destroy, Operands: "replaces...",
		Refine: matchesGlobs,
	},
	{Command: "git checkout", With: "-b=label", Effect: Step, Operands: "revision?", Refine: gitSwitch},
	{Command: "git checkout", Effect: Step, Options: switchOptions, Operands: "label...", Refine: gitCheckout},
	{
		Command: "git switch", With: "-C|--force-create=branch -f|--force|--discard-changes", Effect: Destroy,
		Width: Forced, Operands: "branch?", Refine: gitSwitch,
	},
	{
		Command: "git switch", Effect: Step, Options: switchOptions + "-c|--create=label", Operands: "revision?",
		Refine: gitSwitch,
	},
	{
		Command: "git restore", With: "-W|--worktree", Effect: Destroy, Options: "-S|--staged", Operands: "replaces...",
		Refine: matchesGlobs,
	},
	{Command: "git restore", With: "-S|--staged", Effect: Step, Operands: "revision..."},
	{
		Command: "git restore", Effect: Destroy, Options: "-q|--quiet -s|--source= --ours --theirs",
		Operands: "replaces...", Refine: matchesGlobs,
	},
	{Command: "git reset", With: "--hard --merge", Effect: Destroy, Width: Forced, Operands: "revision?"},
	{Command: "git reset", Effect: Step, Options: "-q|--quiet --soft --mixed -N", Operands: "revision..."},
	{Command: "git clean", With: "-n|--dry-run", Effect: Reads, Operands: "opens..."},
	{
		Command: "git clean", Effect: Destroy, Options: "-[dqX] -f|--force -e|--exclude=excluded", Forces: "-x",
		Operands: "removes...", Width: Recursive, Traits: inFolder, Refine: matchesGlobs,
	},

	{
		Command: "git branch", With: "-d|--delete", Effect: Destroy, Forces: "-f|--force", Operands: "branch...",
		Refine: deletesBranch,
	},
	{Command: "git branch", With: "-D", Effect: Destroy, Width: Forced, Operands: "branch...", Refine: deletesBranch},
	{Command: "git branch", With: "-M -C -f|--force", Effect: Destroy, Width: Forced, Operands: "branch branch?"},
	{Command: "git branch", With: "-m|--move -c|--copy", Effect: Step, Operands: "label label?", Refine: leavesBranch},
	{Command: "git branch", With: "-u|--set-upstream-to= --unset-upstream", Effect: Step, Operands: "label?"},
	{Command: "git branch", Effect: Step, Options: "-t|--track --no-track", Operands: "label revision?"},
	{Command: "git tag", With: "-d|--delete", Effect: Destroy, Operands: "name..."},
	{
		Command: "git tag", With: "-f|--force", Effect: Destroy, Width: Forced, Options: "-a -m=text",
		Operands: "name revision?",
	},
	{Command: "git tag", Effect: Step, Options: "-a|--annotate -s|--sign -m|--message=text", Operands: "label revision?"},

	{Command: "git stash", Effect: Step, Options: stashOptions},
	{Command: "git stash", Effect: Step, Options: stashOptions, Operands: "revision...", Refine: needsDashes},
	{Command: "git stash push", Effect: Step, Options: stashOptions, Operands: "revision..."},
	{Command: "git stash save", Effect: Step, Options: stashOptions, Operands: "text..."},
	{Command: "git stash {pop apply}", Effect: Step, Options: "-q|--quiet --index", Operands: "label?"},
	{Command: "git stash branch", Effect: Step, Operands: "label label?", Refine: leavesBranch},
	{Command: "git stash clear", Effect: Destroy, Width: Recursive},
	{Command: "git stash drop", Effect: Destroy, Options: "-q|--quiet", Operands: "name?"},

	{Command: "git worktree add", Effect: Step, Options: switchOptions + "-b=label", Operands: "alters revision?"},
	{Command: "git worktree remove", Effect: Destroy, Forces: "-f|--force", Operands: "removes"},
	{Command: "git worktree {prune move lock unlock repair}", Effect: Change, Options: "-[nv]", Operands: "touches..."},
	{
		Command: "git submodule {update init sync}", Effect: Change, Options: "--init --recursive --depth= -j|--jobs=",
		Operands: "opens...", Traits: restores,
	},
	{Command: "git submodule add", Effect: Change, Options: "-b=label", Operands: "url alters?"},
	{Command: "git submodule deinit", Effect: Destroy, Forces: "-f|--force", Recurses: "--all", Operands: "removes..."},
	{Command: "git submodule foreach", Options: "-q|--quiet --recursive", Operands: "lines"},
	{
		Command: "git bisect {start good bad old new skip reset}", Effect: Step, Operands: "revision...",
		Refine: leavesBranch,
	},
	{Command: "git bisect run", Effect: Step, Operands: "command", Refine: leavesBranch},
	{Command: "git {difftool mergetool}", Options: "-y -x|--extcmd=starts", Operands: "any..."},
	{Command: "git {config bisect difftool mergetool filter-branch submodule}", Traits: scripted},
	{Command: "git lfs {pull fetch}", Effect: Change, Traits: restores},

	{Command: "git remote update", Effect: Step, Options: "-p|--prune", Operands: "remote..."},
	{Command: "git remote prune", Effect: Step, Options: "-n|--dry-run", Operands: "remote..."},
	{Command: "git remote {add set-url}", Effect: Change, Options: "-f --push --add", Operands: "remote url url?"},
	{Command: "git remote {rename set-head set-branches}", Effect: Change, Traits: anyOption},
	{Command: "git remote remove|rm", Effect: Destroy, Operands: "remote"},
	{Command: "git config", Effect: Change, Options: configWrites, Operands: "name any...", Refine: gitConfigure},
	{
		Command: "git config {set unset}", Effect: Change, Options: configWrites, Operands: "name any...",
		Refine: gitConfigure,
	},
	{Command: "git {update-index sparse-checkout notes replace maintenance}", Effect: Change, Traits: anyOption},
	{Command: "git {gc prune repack update-ref filter-repo checkout-index read-tree}", Effect: Destroy, Traits: anyOption},
	{
		Command: "git filter-branch", Effect: Destroy, Width: Recursive, Forces: "-f|--force",
		Options: `--tree-filter=starts --index-filter=starts --env-filter=starts --msg-filter=starts
			--commit-filter=starts`,
	},
	{Command: "git reflog {expire delete drop}", Effect: Destroy, Traits: anyOption},

	{Command: "git push", With: "-d|--delete", Effect: Destroy, Operands: "remote label...", Refine: gitPush},
	{
		Command: "git push", With: "--mirror --prune", Effect: Destroy, Width: Forced | Recursive,
		Operands: "remote? label...", Refine: gitPush,
	},
	{Command: "git push", With: "--no-verify", Effect: Send, Operands: "remote? label...", Refine: gitPush},
	{
		Command: "git push", Effect: Send, Operands: "remote? label...", Refine: gitPush,
		Recurses: "--all|--branches --tags", Forces: "-f|--force --force-with-lease[=]",
		Options: `-u|--set-upstream -q|--quiet -v|--verbose -n|--dry-run --follow-tags --atomic --porcelain --progress
			--force-if-includes --exec|--receive-pack=starts`,
	},
	{Command: "git {send-email send-pack}", Effect: Send, Traits: anyOption},
	{Command: "git {subtree lfs} push", Effect: Send, Traits: anyOption},
}
