package action

const (
	ghFormat = "--json= -q|--jq=jq -t|--template=label "
	ghList   = ghFormat + "-L|--limit= "
	ghBody   = "-b|--body=text -F|--body-file=opens "
	ghCreate = ghBody + `-t|--title=text -a|--assignee=address -l|--label=text -m|--milestone=text -p|--project=name
		-T|--template=label `
	ghEdit = ghBody + `-t|--title=text -m|--milestone=text --add-label=text --remove-label=text --add-assignee=address
		--remove-assignee=address --add-project=name --remove-project=name `
)

// githubRows are the command line clients of GitHub and GitLab.
var githubRows = []row{
	{Command: "gh", Effect: Reads, Inherited: "-R|--repo=repository", Traits: helps},
	{Command: "gh {version status}", Effect: Reads},
	{Command: "gh help", Effect: Reads, Operands: "(pr,issue,run,api,repo,release,workflow,formatting) label?"},
	{
		Command: "gh {pr issue} view", Effect: Reads, Options: ghFormat + "-c|--comments", Operands: "github?",
		Refine: ghPrintsNumber,
	},
	{
		Command: "gh {pr issue} list|ls", Effect: Reads, Refine: ghPrintsNumber,
		Options: ghList + `-s|--state= -A|--author= -a|--assignee= -l|--label=label -S|--search=label -B|--base=
			-H|--head= -d|--draft -m|--milestone=label --mention= --app=`,
	},
	{Command: "gh {pr issue} status", Effect: Reads, Options: ghFormat + "-c|--conflict-status"},
	{
		Command: "gh pr diff", Effect: Reads, Options: "--name-only --patch --color= -e|--exclude=excluded",
		Operands: "github?", Refine: githubDiff,
	},
	{
		Command: "gh pr checks", Effect: Reads, Options: ghFormat + "--required --watch --fail-fast -i|--interval=",
		Operands: "github?",
	},
	{
		Command: "gh run list|ls", Effect: Reads, Refine: ghPrintsNumber,
		Options: ghList + `-a|--all -b|--branch= -c|--commit= -e|--event= -s|--status= -u|--user= -w|--workflow=label
			--created=label`,
	},
	{
		Command: "gh run view", Effect: Reads,
		Options: ghFormat + "-j|--job= -a|--attempt= -v|--verbose --log --log-failed --exit-status", Operands: "github?",
	},
	{Command: "gh run watch", Effect: Reads, Options: "-i|--interval= --exit-status --compact", Operands: "github?"},
	{
		Command: "gh workflow {list|ls view}", Effect: Reads, Options: ghList + "-a|--all -y|--yaml -r|--ref=",
		Operands: "name?",
	},
	{
		Command: "gh release {list|ls view}", Effect: Reads,
		Options: ghList + "--exclude-drafts --exclude-pre-releases -O|--order=", Operands: "name?",
	},
	{Command: "gh repo view", Effect: Reads, Options: ghFormat + "-b|--branch=", Operands: "repository?"},
	{
		Command: "gh repo list|ls", Effect: Reads,
		Options:  ghList + "--source --fork --archived --no-archived -l|--language= --topic= --visibility=",
		Operands: "name?",
	},
	{
		Command: "gh {label cache secret ruleset gist org extension alias project} list|ls", Effect: Reads,
		Options: ghList + "-S|--search=label --sort= --order= -e|--env= --owner= --format=",
	},
	{
		Command: "gh project {view item-list field-list}", Effect: Reads, Options: ghList + "--owner= --format=",
		Operands: "record?",
	},
	{Command: "gh {gist ruleset} view", Effect: Reads, Options: "-r|--raw --files -f|--filename=", Operands: "github"},
	{
		Command: "gh search {prs issues repos code commits}", Effect: Reads, Operands: "label...",
		Options: ghList + `--owner= --state= --author= --assignee= --label=label --language= --filename= --extension=
			--match= --sort= --order= --created=label --updated=label --merged --review-requested= --involves= --topic=
			--stars=label`,
	},
	{Command: "gh auth status", With: "-t|--show-token", Effect: Reads, Traits: showsSecret},
	{Command: "gh auth status", Effect: Reads, Options: "-a|--active"},
	{Command: "gh {auth config} {token git-credential get}", Effect: Reads, Operands: "label?", Traits: showsSecret},
	{
		Command: "gh variable {list|ls get}", Effect: Reads, Options: ghFormat + "-e|--env=", Operands: "name?",
		Traits: showsSecret,
	},
	{
		Command: "gh api", Effect: Reads, Operands: "label...", Refine: ghAPI, Traits: scripted,
		Options: `-X|--method=label -f|--raw-field=label -F|--field=label --input=opens -q|--jq=jq -t|--template=label
			--paginate --slurp --silent -i|--include --cache=
			-H|--header=(Accept:*/*,accept:*/*,X-GitHub-Api-Version:*,Content-Type:*/*)`,
	},

	{
		Command: "gh pr checkout", With: "-f|--force", Effect: Destroy, Width: Forced, Operands: "github",
		Refine: leavesBranch,
	},
	{Command: "gh pr checkout", Effect: Step, Options: "-b|--branch= --detach", Operands: "github", Refine: ghCheckout},
	{
		Command: "gh pr create|new", Effect: Send, Refine: ghPullRequest,
		Options: ghCreate + `-B|--base=label -H|--head=branch -d|--draft -f|--fill --fill-first --fill-verbose
			-r|--reviewer=address --no-maintainer-edit`,
	},
	{
		Command: "gh pr edit", Effect: Send,
		Options: ghEdit + "-B|--base=branch --add-reviewer=address --remove-reviewer=address", Operands: "github?",
		Refine: ghPullRequest,
	},
	{
		Command: "gh pr comment", Effect: Send, Options: ghBody + "--edit-last --create-if-none", Operands: "github?",
		Refine: ghPullRequest,
	},
	{
		Command: "gh pr review", With: "-a|--approve -r|--request-changes", Effect: Send, Operands: "github?",
		Refine: ghPullRequest,
	},
	{Command: "gh pr review", Effect: Send, Options: ghBody + "-c|--comment", Operands: "github?", Refine: ghPullRequest},
	{Command: "gh pr {merge close}", With: "-d|--delete-branch", Effect: Send, Operands: "github?", Refine: ghPullRequest},
	{
		Command: "gh pr merge", Effect: Send,
		Options: ghBody + `-s|--squash -m|--merge -r|--rebase --auto --disable-auto -t|--subject=text
			--match-head-commit=`,
		Forces: "--admin", Operands: "github?", Refine: ghPullRequest,
	},
	{
		Command: "gh pr {close reopen ready update-branch lock unlock revert}", Effect: Send,
		Options: "-c|--comment=text --undo --rebase", Operands: "github?", Refine: ghPullRequest,
	},
	{Command: "gh issue create|new", Effect: Send, Options: ghCreate},
	{Command: "gh issue edit", Effect: Send, Options: ghEdit, Operands: "github..."},
	{Command: "gh issue comment", Effect: Send, Options: ghBody + "--edit-last", Operands: "github"},
	{
		Command: "gh issue {close reopen lock unlock pin unpin transfer develop}", Effect: Send,
		Options: "-c|--comment=text -r|--reason=label", Operands: "github repository?",
	},
	{
		Command: "gh run {rerun cancel}", Effect: Change, Options: "--failed -j|--job=record -d|--debug",
		Operands: "github?",
	},
	{
		Command: "gh {run release} download", Effect: Change,
		Options: "-n|--name=name -p|--pattern=label -D|--dir=alters -O|--output=saves", Forces: "--clobber",
		Operands: "github?",
	},
	{
		Command: "gh workflow {run enable disable}", Effect: Change,
		Options: "-r|--ref=branch -f|--raw-field=any -F|--field=any", Operands: "name",
	},
	{
		Command: "gh release {create|new edit upload}", Effect: Send, Forces: "--clobber", Operands: "name opens...",
		Options: `-t|--title=text -n|--notes=text -F|--notes-file=opens -d|--draft[=] -p|--prerelease[=] --latest[=]
			--generate-notes --notes-from-tag --notes-start-tag= --target=branch --verify-tag`,
	},
	{
		Command: "gh gist create|new", Effect: Send, Options: "-d|--desc=text -f|--filename=label", Forces: "-p|--public",
		Operands: "opens...",
	},
	{Command: "gh repo clone", Effect: Change, Operands: "repository alters?"},
	{Command: "gh repo {create|new fork edit rename archive unarchive}", Effect: Send, Traits: anyOption},
	{Command: "gh repo {sync set-default}", Effect: Change, Traits: anyOption},
	{
		Command: "gh {label project gist} {create edit clone close item-add item-create item-edit}", Effect: Send,
		Traits: anyOption,
	},
	{
		Command: "gh {secret variable} set", Effect: Change,
		Options: "-b|--body=text -e|--env=scope -o|--org=scope -f|--env-file=opens", Operands: "name?",
	},
	{
		Command: `gh {repo release issue run gist label cache secret variable project codespace ssh-key gpg-key}
			{delete|remove delete-asset item-delete}`,
		Effect: Destroy, Options: "-y|--yes", Traits: anyOption,
	},
	{
		Command: `gh {auth extension alias config ssh-key gpg-key} {login logout refresh switch setup-git install upgrade
			set add}`,
		Effect: Change, Traits: global,
	},

	{Command: "gh alias", Traits: scripted},

	{Command: "glab", Effect: Reads, Traits: helps},
	{
		Command: "glab {mr issue ci release} {list|ls view diff status trace}", Effect: Reads,
		Options:  "-A|--all --comments --author= --assignee= --label=label -P|--per-page= -F|--output=",
		Operands: "([0-9]*)?",
	},
	{
		Command: "glab {mr issue release} {create update note merge approve close reopen}", Effect: Send,
		Options: "-t|--title=text -d|--description=text -m|--message=text", Traits: anyOption,
	},
	{Command: "glab * delete", Effect: Destroy, Traits: anyOption},
}
